"""Every method on every task: it runs, replays and branches, or it says why it cannot."""

import zlib
from itertools import combinations

import pytest

import searchlens
from engine.methods import all_methods
from engine.methods.autohd.source import IN_THE_PAPER
from engine.methods.roles import tasks_of
from engine.tasks import all_tasks
from tests.support import EVERY_CASE, THOROUGH, hurried, outer, plain, takes_exact, tree_of

pytestmark = pytest.mark.usefixtures("in_bulk")

PAIRS = [(name, task) for name, method in all_methods().items() for task in tasks_of(method)]


def share_of(task):
    """SearchBench's eleven types are built alike, so fewer of them will do."""
    return 1 if THOROUGH else 6 if all_tasks()[task].family == "SearchBench" else 4


def sample(one_in):
    """Each method's own task and a share of the other pairs, which is larger in CI."""
    return [
        (method, task)
        for method, task in PAIRS
        if task == all_methods()[method].home
        or zlib.crc32(f"{method}/{task}".encode()) % (share_of(task) if EVERY_CASE else one_in) == 0
    ]


NEED_LUCK = {("dfs", "cube"), ("mcts", "cube"), ("mcts", "game24"), ("mcts", "household")}
NEED_LUCK |= {("mcts", "shop"), ("dfs", "8_puzzle"), ("dfs", "color_sorting")}
# Until it is given a heuristic for these, its search is blind.
NEED_LUCK |= {
    (m, t) for m, t in PAIRS if m.startswith("autohd") and t not in (*IN_THE_PAPER, "grid")
}
# Its budget goes on the many orders in which the same words can be written.
NEED_LUCK |= {("best-llm", "crosswords")}
TRUTH = ["cost_to_go", "ideas", "hunch", "foresee", "whereabouts", "slip", "answer_shown"]
TRUTH += ["tokens_left", "sub_question", "posterior", "habits", "draw_sight", "optimum"]
# Something for each parser to take hold of.
MEDLEY = (
    "4 + 9 = 13\n(pick-up b)\nnorth\nR\ngo to desk\nsearch[boots]\ninquiry\nset_day(Monday)\n"
    "start at Kelby\ncalculate[1 + 1]\nWhat is 2 + 2?\nScore: 5\nlikely"
)


@pytest.mark.parametrize(("method", "task"), sample(10))
def test_a_listed_pair_pauses_resumes_verifies_and_branches(method, task):
    options = {"method": method, "model": "sim:0.7", "seed": 1, "max_steps": 30}
    options["settings"] = hurried(method)
    whole = searchlens.run(task, **options)
    middle = whole.summary()["steps"] // 2
    resumed = searchlens.resume(searchlens.run(task, pause_at=middle, **options))
    twin = searchlens.branch(whole, middle)
    assert resumed.summary()["digest"] == twin.summary()["digest"] == whole.summary()["digest"]
    assert twin.summary()["new_calls"] == 0
    nodes = outer(tree_of(whole, middle).values())
    real = [node["id"] for node in nodes if node["status"] in ("open", "expanded")]
    pruned = searchlens.branch(whole, middle, prune=real[-1])
    assert plain(tree_of(pruned, middle)) == plain(tree_of(whole, middle))
    assert tree_of(pruned, middle + 1)[real[-1]]["status"] == "pruned"
    assert searchlens.verify(pruned)["identical"]


@pytest.mark.parametrize(("method", "task"), [pair for pair in sample(4) if pair not in NEED_LUCK])
def test_a_perfect_model_solves_the_example(method, task):
    run = searchlens.run(task, method=method, model="sim:1.0")
    assert run.summary()["status"] == ("finished" if task in ("custom", "writing") else "solved")


@pytest.mark.parametrize(("method", "task"), sample(5))
def test_algorithms_and_real_models_never_see_the_truth(method, task, server, monkeypatch):
    def forbidden(*_):
        raise AssertionError("the ground truth was read")

    kind = all_tasks()[task]
    for name in TRUTH:
        monkeypatch.setattr(kind, name, forbidden, raising=False)
    server.answer = lambda prompt, body: MEDLEY
    for model in ["openai:stand-in"] + ["exact"] * takes_exact(task, method):
        # The last step of SearchBench's methods is the judge's, who needs the optimum.
        steps = 7 if not all_methods()[method].writes else 5 if method == "sb-msmt" else 1
        run = searchlens.run(task, method=method, model=model, base_url=server.url, max_steps=steps)
        assert run.summary()["steps"] >= min(steps, 2)
    # The examples' answers: a sum, a hidden test, a line of the reference program, a doubt.
    for secret in ["282", "[2, 2, 3]", "rises +=", "doubts: trust"]:
        assert secret not in str([r.get("prompt") or r["messages"] for r in server.requests])


@pytest.mark.parametrize("method", searchlens.list_methods(), ids=lambda entry: entry["name"])
def test_every_other_pair_is_refused_with_its_reason_and_stores_nothing(method, cli):
    assert method["tasks"][0] == all_methods()[method["name"]].home
    assert sorted([*method["tasks"], *method["cannot"]]) == sorted(all_tasks())
    for task, reason in method["cannot"].items():
        assert cli("run", task, "--method", method["name"]) == (2, {"error": reason})
        assert task in reason
    assert searchlens.runs() == []


def test_every_family_of_tasks_has_one_and_every_row_of_table_7_a_method():
    assert (
        len({task["family"] for task in searchlens.list_tasks()} - {"Custom", "SearchBench"}) == 11
    )
    assert len({m["citation"] for m in searchlens.list_methods() if m["survey"]}) == 18


def test_no_two_methods_are_one_recipe():
    """They differ in algorithm or parts, not just in numbers; and on one task, in what they do."""

    def recipe(method):
        parts = [method.policy, method.transition, method.evaluator]
        return method.algorithm, [part and part.name for part in parts], method.settings

    digests = {
        (name, task): searchlens.run(task, method=name, max_steps=25).summary()["digest"]
        for name, task in PAIRS
        if task in ("blocksworld", "knowledge-graph", "word-problem")
    }
    for one, other in combinations(all_methods().values(), 2):
        assert recipe(one) != recipe(other)
        shared = [t for name, t in digests if name == one.name and (other.name, t) in digests]
        assert not shared or any(digests[one.name, t] != digests[other.name, t] for t in shared)
