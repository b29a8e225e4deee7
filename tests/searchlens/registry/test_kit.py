"""Methods that are built from the kit alone."""

import ast
import json
import textwrap

import pytest

import searchlens
from engine.registry import PLUGGED_IN
from tests.support import ROOT, as_a_new_process, plain, steps_of, tree_of

EXAMPLES = {
    "particle_filter.py": ("game24", "my-particles"),
    "merge_thoughts.py": ("my-sorting", "my-merge"),
}
PLUG_IN = """
from typing import Annotated
from searchlens import kit
from searchlens.kit import *

def paid(*arguments):
    with open(__file__ + ".bill", "a") as bill:
        bill.write("x")
    return len(str(arguments)) % 7 / 7

class Paid(Evaluator):
    name = "paid"
    def evaluate(self, search, nodes):
        return [call(search, paid, node.action, node=node) for node in nodes]

class Sum(TextTask):
    name, title, example = "sum", "A sum", "What is 2 + 3?"
    def grade(self, answer):
        paid(answer)
        return answer == "5"

class Own(MethodSettings):
    samples: Annotated[int, about("Mine alone.")] = 13

def mine(search, settings):
    root = search.root
{body}

TASKS, EVALUATORS = [Sum], [Paid()]
METHODS = [Method(name="mine", title="Mine", summary="A test.", algorithm=mine, settings=Own,
                  evaluator=Score())]
"""


@pytest.fixture(autouse=True)
def unplugged(monkeypatch):
    for kind in PLUGGED_IN:
        monkeypatch.setitem(PLUGGED_IN, kind, [])


@pytest.fixture
def plug(tmp_path):
    """Loads a method with this body. Gives a function that counts the paid calls so far."""

    def load(body="yield from step(search, 'Nothing.')"):
        body = textwrap.indent(textwrap.dedent(body), "    ")
        (path := tmp_path / "mine.py").write_text(PLUG_IN.format(body=body))
        (bill := tmp_path / "mine.py.bill").touch()
        searchlens.load_plugin(path)
        return lambda: len(bill.read_text())

    return load


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_short_and_imports_only_the_kit(name):
    source = (ROOT / "examples" / name).read_text("utf-8")
    imports = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Import | ast.ImportFrom)]
    ours = [line for line in map(ast.unparse, imports) if "searchlens" in line or "engine" in line]
    assert len(source.splitlines()) < 60
    assert {line.split(" import ")[0] for line in ours} == {
        "from searchlens",
        "from searchlens.kit",
    }
    assert "from searchlens import kit" in ours


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_pauses_at_any_step_branches_verifies_and_travels(name, tmp_path):
    searchlens.load_plugin(ROOT / "examples" / name)
    task, method = EXAMPLES[name]
    whole = searchlens.run(task, method=method)
    assert whole.summary()["status"] == "solved"
    run = searchlens.run(task, method=method, pause_at=1)
    for at in range(2, whole.summary()["steps"] + 1):
        if at % 2:
            as_a_new_process()
        searchlens.resume(run, pause_at=at)
    assert run.summary()["digest"] == whole.summary()["digest"]
    for at in range(1, whole.summary()["steps"] - 1):
        last = max(tree_of(run, at), key=int)
        for edit in ({"prune": last}, {"values": {last: 0}}, {"force": last}):
            if tree_of(run, at)[last]["status"] == "open":
                assert searchlens.verify(searchlens.branch(run, at, **edit))["identical"]
    searchlens.export(run, tmp_path / "run.json")
    [copy] = searchlens.import_file(tmp_path / "run.json", db=tmp_path / "other.db")
    assert plain(searchlens.show(copy)["tree"]) == plain(searchlens.show(run)["tree"])


def test_resampling_records_weights_and_prunes_what_gets_no_particle():
    searchlens.load_plugin(ROOT / "examples" / "particle_filter.py")
    run = searchlens.run("blocksworld", method="my-particles", settings={"size": 12}, seed=2)
    draws = [(at, e) for at, step in enumerate(steps_of(run)) for e in step.change.events]
    assert len(draws) > 1 and any(0 in event.copies for _, event in draws)
    for at, event in draws:
        assert sum(event.weights) == pytest.approx(1) and sum(event.copies) == 12
        pruned = [tree_of(run, at)[str(id)]["status"] == "pruned" for id in event.nodes]
        assert pruned == [copies == 0 for copies in event.copies]


def test_particles_are_drawn_in_proportion_to_their_weights(plug):
    plug("""
        a, b = (yield from expand(search, [root]))[:2]
        yield from resample(search, [a, b, b], [6, 1, 1], 4000)
    """)
    [event] = steps_of(searchlens.run("game24", method="mine", model="exact"))[2].change.events
    assert event.weights == [0.75, 0.25]
    assert event.copies[0] == pytest.approx(3000, abs=110)


def test_a_merged_thought_has_all_its_sources_and_an_edited_reply_changes_the_grade():
    searchlens.load_plugin(ROOT / "examples" / "merge_thoughts.py")
    run = searchlens.run("my-sorting", "4 3 2 1", method="my-merge", model="sim:1.0", seed=1)
    tree, calls = tree_of(run), searchlens.show(run)["call_log"]
    [answer] = [node for node in tree.values() if node["status"] == "goal"]
    made_from = [tree[id]["action"] for id in (answer["parent"], *answer["sources"])]
    assert made_from == ["One half: [2, 4]", "The other half: [1, 3]"]
    merges = [call for call in calls if call["prompt"].startswith("Merge")]
    wrong = {call["id"]: "[2, 1, 3, 4]" for call in merges}
    branch = searchlens.branch(run, merges[0]["step"] - 1, replies=wrong)
    assert branch.summary()["status"] != "solved"
    assert "“[2, 1, 3, 4]” is graded wrong" in branch.summary()["message"]


@pytest.mark.parametrize("method", ["tot-bfs", "best-of-n", "mcts", "llm-mcts", "greedy"])
def test_an_evaluators_own_requests_are_recorded_counted_and_never_sent_again(plug, method):
    bill = plug()
    run = searchlens.run("cube", method=method, settings={"evaluator": "paid"}, max_steps=60)
    own = [call for call in searchlens.show(run)["call_log"] if call["model"] == "function"]
    assert 0 < len(own) == bill() <= run.summary()["calls"]
    assert searchlens.verify(run)["identical"]
    searchlens.branch(run, 1, pause_at=run.summary()["steps"], name="the same")
    assert bill() == len(own)


def test_own_calls_keep_to_the_budget_and_a_resumed_run_buys_none_twice(plug):
    bill = plug("""
        for n in range(10):
            call(search, paid, n)
        yield from step(search, "Done.")
    """)
    run = searchlens.run("game24", method="mine", max_calls=4)
    assert (run.summary()["status"], bill()) == ("budget", 4)
    searchlens.resume(run, max_calls=100)
    assert (run.summary()["calls"], bill()) == (10, 10)


def test_own_prompts_go_to_the_model_as_written_and_a_text_task_grades_once(plug, server):
    bill = plug("""
        number = ask(search, "Only the number: " + search.task.question, read=int, top_p=0.5)
        node = add_node(search, root, f"Answer: {number}")
        yield from step(search, "<b>Asked</b> {once}.", [node])
        return node
    """)
    bodies = []
    server.answer = lambda prompt, body: bodies.append(body) or "5"
    run = searchlens.run("sum", method="mine", model="openai:m", base_url=server.url)
    assert run.summary()["status"] == "solved"
    assert steps_of(run)[1].why.sentence == "<b>Asked</b> {once}."
    assert searchlens.verify(run)["identical"]
    [body] = bodies
    assert (body["messages"][-1]["content"], body["top_p"], bill()) == (
        "Only the number: What is 2 + 3?", 0.5, 1,
    )  # fmt: skip


def test_a_reply_that_ones_own_reader_refuses_counts_as_unparsed(plug):
    plug("""
        number = ask(search, "A number?", read=int, simulate=lambda prompt, random: "five")
        yield from step(search, f"Got {number}.")
    """)
    run = searchlens.run("game24", method="mine", model="sim:1.0")
    assert run.summary()["unparsed"] == 1
    assert steps_of(run)[1].why.sentence == "Got None. 1 reply could not be parsed."


def test_a_plug_ins_own_setting_does_not_reach_its_parts(plug):
    plug("""
        children = yield from expand(search, [root])
        yield from evaluate(search, children)
    """)
    run = searchlens.run("game24", method="mine", model="sim:1.0")
    assert run.summary()["calls"] == 1 + (run.summary()["nodes"] - 1)


def test_random_numbers_follow_the_seed_and_an_ending_gives_its_reason(plug):
    plug("""
        yield from step(search, str([random(search).random() for _ in range(2)]))
        return end(search, "The moon is full")
    """)
    runs = [searchlens.run("game24", method="mine", seed=seed) for seed in (1, 1, 2)]
    one, same, other = (json.loads(steps_of(run)[1].why.sentence) for run in runs)
    assert one == same != other and one[0] != one[1]
    assert "The moon is full" in runs[0].summary()["message"]


def test_a_nested_search_is_recorded_and_can_be_paused_and_edited_inside(plug):
    plug("""
        [child, *_] = yield from expand(search, [root])
        inner = yield from nested(search, root, "greedy")
        node = root
        for action in inner.actions() if inner else []:
            node = add_node(search, node, action)
        yield from step(search, "Copied its plan.", [node])
        return node
    """)
    run = searchlens.run("blocksworld", method="mine", model="exact")
    assert run.summary()["status"] == "solved"
    opened, closed = (event for step in steps_of(run) for event in step.change.events)
    inner_root = tree_of(run)[str(opened.root)]
    assert (inner_root["parent"], inner_root["sources"]) == (None, ["0"])
    assert tree_of(run)[str(closed.answer)]["status"] == "answered"
    branch = searchlens.branch(run, 3, prune=opened.root)
    assert branch.summary()["status"] != "solved" and searchlens.verify(branch)["identical"]
    assert searchlens.why(branch)["cause"] in (None, "unknown")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("call(search, paid, object())", "cannot be recorded"),
        ("call(search, lambda: {1, object()})", "cannot be recorded"),
        ("call(search, paid, root)", "cannot record a node"),
        ("ask(search, '')", "not empty"),
        ("ask(search, 'x', role='judge')", "Unknown role"),
        ("set_value(search, root, 'high')", "must be a number"),
        ("yield from resample(search, [root], [-1])", "one weight for each"),
        ("yield step(search, 'x')", "yield from"),
        ("yield from nested(search, root, 'mine')", "nested at most 8 levels"),
        ("call(search, lambda: 1 / 0)", r"mine\.py.*ZeroDivisionError"),
    ],
)
def test_a_slip_in_a_plug_in_is_named(plug, body, message):
    with pytest.raises(searchlens.SearchLensError, match=message):
        plug(f"{body}\nyield from step(search, 'Done.')")
        searchlens.run("game24", method="mine")
