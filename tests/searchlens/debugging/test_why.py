"""Each cause, by a hand-made case; and the branch that tests it."""

from collections import Counter

import pytest

import searchlens
from engine.methods import all_methods
from tests.stand_in import completion, error, now
from tests.support import hurried, public_data, scripted, tree_of

pytestmark = pytest.mark.usefixtures("in_bulk")

# For 4 9 10 13: from each state a good move, and then a bad one.
MOVES = {
    "4 9 10 13": ["13 - 9 = 4 (left: 4 4 10)", "4 * 13 = 52 (left: 9 10 52)"],
    "4 4 10": ["10 - 4 = 6 (left: 4 6)", "4 + 10 = 14 (left: 4 14)"],
    "4 6": ["4 * 6 = 24 (left: 24)", "4 + 6 = 10 (left: 10)"],
}
GOOD, BAD = MOVES["4 4 10"]


def game(server, moves=None, verdicts=None, **settings):
    """A right model, but for `moves` and `verdicts` by state. Steps 4 to 6 are level two."""

    def answer(prompt):
        state = now(prompt)
        if "sure, likely or impossible" in prompt:
            return (verdicts or {}).get(state, "sure" if state in MOVES else "impossible")
        return (moves or {}).get(state, "\n".join(MOVES.get(state, ["none"])))

    settings = {"width": 1, "breadth": 2, "samples": 1} | settings
    return scripted(server, "game24", "4 9 10 13", "tot-bfs", answer, **settings)


def reasoning_only():
    reply = completion("")
    reply["choices"][0]["message"]["reasoning_content"] = GOOD
    return reply


@pytest.mark.parametrize(
    ("faults", "cause", "lost_at", "reply"),
    [
        ({"moves": {"4 4 10": BAD}}, "policy", 4, BAD),
        ({"moves": {"4 4 10": "10 - 4 = 6 (left: 6 10)"}}, "policy", 4, "(left: 6 10)"),
        ({"verdicts": {"4 6": "impossible", "4 14": "likely"}}, "evaluator", 6, "impossible"),
        ({"moves": {"4 4 10": f"{BAD}\n{GOOD}"}, "verdicts": {"4 14": "sure"}}, "tie", 6, "sure"),
        ({"moves": {"4 4 10": f"{BAD}\nTake 10 minus 4, giving 6."}}, "parser", 4, "minus"),
        ({"verdicts": {"4 6": "It is solvable."}}, "parser", 6, "solvable"),
        ({"moves": {"4 4 10": completion(f"{BAD}\n10 - 4", "length")}}, "server", 4, BAD),
        ({"moves": {"4 4 10": reasoning_only()}}, "server", 4, ""),
        ({"verdicts": {"4 6": completion("Let me", "length")}}, "server", 6, "Let me"),
        ({"moves": {"4 4 10": f"{BAD}\n4 * 4 = 16\n{GOOD}"}}, "search", 4, GOOD),
        ({"moves": {"4 4 10": f"{GOOD}\n4 + 10 = 24 (left: 24)"}}, "transition", 4, "= 24"),
    ],
    ids=range(11),
)
def test_a_fault_is_named_with_its_reply_and_its_repair_solves_the_run(
    server, faults, cause, lost_at, reply
):
    run = game(server, **faults)
    found = searchlens.why(run, fix=True)
    assert (found["cause"], found["lost_at"]) == (cause, lost_at), found["explanation"]
    assert reply in run.calls().set_index("id").reply[found["call"]]
    assert found["fix_status"] == "solved"
    assert searchlens.open_run(found["fix_run"]).summary()["parent"] == run.id


def test_a_clipped_prompt_is_the_servers_fault(server):
    run = game(server, {"4 4 10": BAD})
    [call] = [c for c in searchlens.show(run)["call_log"] if c["reply"] == BAD]
    padded = searchlens.branch(run, prompts={call["id"]: "Hello. " * 300 + call["prompt"]})
    found = searchlens.why(padded)
    assert found["cause"] == "server" and "truncated the prompt" in found["explanation"]


def test_a_server_that_fails_is_named(server):
    with pytest.raises(searchlens.ModelFailure) as failure:
        game(server, {"4 4 10": error(400, "no such model")})
    assert searchlens.why(failure.value.run)["cause"] == "server"


def test_the_next_fault_is_reported_when_one_repair_is_not_enough(server):
    found = searchlens.why(game(server, {"4 4 10": BAD, "4 6": MOVES["4 6"][1]}), fix=True)
    assert (found["lost_at"], found["fix_status"]) == (4, "failed")
    assert (found["next"]["cause"], found["next"]["lost_at"]) == ("policy", 7)


def test_a_real_model_is_not_called_until_its_cost_has_been_shown(server, cli):
    run = game(server, {"4 4 10": BAD})
    sent = len(server.requests)
    _, found = cli("why", run.id, "--repeat", 2, "--price", "1,2")
    assert (found["fix_run"], len(server.requests), len(searchlens.runs())) == (None, sent, 1)
    assert found["estimate"]["calls"] == 5 * sent
    assert found["estimate"]["cost"] == pytest.approx(5 * sent * (50 * 1 + 10 * 2) / 1e6)
    _, found = cli("why", run.id, "--repeat", 2, "--yes")
    assert found["repeats"] == {"times": 2, "repaired": 2, "unrepaired": 0}
    sent, stored = len(server.requests), len(searchlens.runs())
    assert cli("why", run.id, "--repeat", 2, "--yes")[1] == found
    assert (len(server.requests), len(searchlens.runs())) == (sent, stored)


def test_repeats_draw_a_simulated_models_replies_afresh_and_verify():
    runs = (searchlens.run("game24", method="tot-bfs", model="sim:0.6", seed=n) for n in range(30))
    run = next(run for run in runs if searchlens.why(run, fix=False)["lost_at"] == 1)
    searchlens.why(run, repeats=4)
    draws = [r for r in searchlens.runs() if r.summary()["name"].startswith("repaired, draw")]
    assert len({draw.summary()["digest"] for draw in draws}) == 4
    assert searchlens.verify(draws[0])["identical"]


@pytest.mark.parametrize(
    ("task", "text", "options", "cause", "status"),
    [
        ("game24", "1 1 1 1", {"method": "tot-bfs"}, "unsolvable", None),
        ("game24", None, {"method": "tot-bfs", "settings": {"depth": 2}}, "search", "solved"),
        ("grid", None, {"method": "astar", "model": "exact", "max_steps": 20}, "budget", None),
        ("cube", None, {"method": "astar", "model": "exact", "max_steps": 3}, "budget", "solved"),
        (
            "game24",
            None,
            {"method": "bfs", "model": "exact", "settings": {"breadth": 1}},
            "search",
            "solved",
        ),
        ("game24", None, {"method": "tot-bfs"}, None, None),
        ("game24", None, {"method": "tot-bfs", "pause_at": 3}, None, None),
    ],
)
def test_causes_that_are_no_models_fault(task, text, options, cause, status):
    found = searchlens.why(searchlens.run(task, text, **{"model": "sim:1.0"} | options))
    assert (found["cause"], found["call"]) == (cause, None)
    assert not status or found["fix_status"] == status


def test_a_run_with_a_value_of_nan_is_repaired():
    run = searchlens.run("game24", method="tot-bfs", model="sim:1.0", max_steps=4)
    assert searchlens.why(searchlens.branch(run, 2, values={1: "nan"}))["fix_status"] == "solved"


def test_a_right_answer_that_loses_the_vote_is_the_answers_fault(server):
    replies = iter(["Answer: 7", "Answer: 282", "Answer: 7"])
    run = scripted(server, "word-problem", None, "cot-sc", lambda _: next(replies), attempts=3)
    found = searchlens.why(run, fix=True)
    assert (found["cause"], found["fix_status"]) == ("answer", "solved")


def test_a_starved_node_is_lost_at_the_choice_that_passed_it_over():
    solved = searchlens.run("grid", "........S..G", method="astar", model="exact", max_steps=18)
    assert tree_of(solved)["1"]["action"] == "east"
    # Step 4 values the start's two children; after your change, step 6 takes the western one.
    found = searchlens.why(searchlens.branch(solved, 4, values={1: 99}))
    assert (found["cause"], found["node"], found["lost_at"]) == ("search", "1", 6)
    assert "You had set" in found["explanation"] and found["fix_status"] == "solved"


@pytest.mark.parametrize("method", ["tot-bfs", "rap", "astar"])
def test_a_move_back_to_where_the_search_has_been_is_no_lost_hope(method):
    run = searchlens.run("blocksworld", method=method, model="sim:1.0")
    [way] = [id for id, n in tree_of(run).items() if n["depth"] == 1 and "unstack" in n["action"]]
    calls = searchlens.show(run)["call_log"]
    asked = [call for call in calls if (call["node"], call["role"]) == (way, "policy")]
    silent = searchlens.why(searchlens.branch(run, replies={c["id"]: "Hm." for c in asked}))
    assert (silent["cause"], silent["node"], silent["fix_status"]) == ("policy", way, "solved")
    pruned = searchlens.why(searchlens.branch(run, asked[0]["step"], prune=way))
    assert (pruned["cause"], pruned["node"], pruned["fix_status"]) == ("search", way, "solved")


@pytest.mark.parametrize(
    ("reply", "cause", "words"),
    [
        ("13 - 9 = 4\n10 - 4 = 6", "policy", "stops at"),
        (completion("13 - 9 = 4\n10 - 4 = 6\n4 *", "length"), "server", "cut the reply off"),
        ("13 - 9 = 4\n10 - 4 = 7\n4 * 7 = 24", "policy", "“10 - 4 = 6” is right"),
        ("4 * 13 = 52\n13 - 9 = 4", "policy", "only “4 * 13 = 52”"),
    ],
)
def test_a_chain_of_thought_is_lost_in_its_one_reply(server, reply, cause, words):
    found = searchlens.why(scripted(server, "game24", None, "cot", lambda _: reply), fix=True)
    assert [found[key] for key in ("cause", "lost_at", "call")] == [cause, 1, "1"]
    assert words in found["explanation"] and found["fix_status"] == "solved"


def test_a_table_of_nodes_shows_what_the_evaluator_starved(tmp_path):
    rows = [
        "id,parent,state,value",
        "a,,4 9 10 13,",
        "b,a,4 4 10,0.1",
        "c,a,9 10 52,0.9",
        "d,c,19 52,0.5",
    ]
    (file := tmp_path / "nodes.csv").write_text("\n".join(rows))
    [run] = searchlens.import_file(file, task="game24", input="4 9 10 13")
    assert searchlens.why(run)["cause"] == "evaluator"
    with pytest.raises(searchlens.BadInput, match="starts from"):
        searchlens.import_file(file, task="game24", input="1 2 3 4")


def test_without_ground_truth_a_marked_node_or_a_known_solution_serves(server, cli):
    def answer(prompt):
        if "sure, likely or impossible" in prompt:
            return "impossible" if "Boil" in prompt else "likely"
        return "Answer: cold tea" if "Pour" in prompt else "Boil the water\nPour the water"

    run = scripted(server, "custom", "Make tea.", "tot-bfs", answer, width=1, policy="batch")
    assert "Mark a node as good" in searchlens.why(run)["explanation"]
    for told in (["--good", 1], ["--solution", '["boil the water.", "Answer: tea"]']):
        _, found = cli("why", run.id, *told)
        assert [found[key] for key in ("cause", "lost_at", "node")] == ["evaluator", 3, "1"]
    # The step that the run took may say the same in other words.
    found = searchlens.why(run, solution="Pour the water\nAdd the leaves")
    assert (found["cause"], found["node"]) == (None, "2")
    assert "unknown" in found["explanation"] and "Add the leaves" in found["explanation"]
    assert cli("why", run.id, "--good", 99)[0] == cli("why", run.id, "--solution", "[1,")[0] == 2


def test_each_node_is_marked_with_the_truth(server):
    moves = {"4 4 10": f"{GOOD}\n4 + 10 = 15 (left: 4 15)"}
    run = game(server, moves)
    marks = {node["state"]: searchlens.stats(run)["truth"][id] for id, node in tree_of(run).items()}
    assert [marks[state] for state in ("4 6", "9 10 52", "4 15")] == [
        "optimal",
        "dead end",
        "impossible",
    ]
    detours = searchlens.stats(searchlens.run("blocksworld", method="bfs", model="exact"))
    assert set(detours["truth"].values()) == {"optimal", "solvable"}


OWN_RULES = ["xot", "got", "plansearch", "evoprompting", "aflow", "code-world-model"]


@pytest.mark.parametrize("method", OWN_RULES)
def test_a_method_with_rules_of_its_own_gets_no_guess_at_a_cause(method):
    options = {"method": method, "model": "sim:0.2", "settings": hurried(method)}
    runs = (searchlens.run(all_methods()[method].home, seed=n, **options) for n in range(20))
    found = searchlens.why(next(run for run in runs if run.summary()["status"] == "failed"))
    assert found["cause"] is None and "its own rules" in found["explanation"]


@pytest.mark.parametrize("method", [name for name in all_methods() if name not in OWN_RULES])
def test_every_methods_failure_gets_a_cause_and_a_step(method):
    options = {"method": method, "model": "sim:0.2", "settings": hurried(method), "max_steps": 60}
    runs = (searchlens.run(all_methods()[method].home, seed=n, **options) for n in range(20))
    run = next(run for run in runs if run.summary()["status"] != "solved")
    found = searchlens.why(run, fix=run.summary()["status"] == "failed")
    assert found["cause"] and 0 <= found["fault_at"] <= found["lost_at"] <= run.summary()["steps"]


def test_the_real_gpt4_log_has_the_published_causes(cli):
    runs = searchlens.import_file(public_data("tot-gpt4-game24.json"))
    [group] = cli("causes")[1]
    assert +Counter(group["causes"]) == {"policy": 7, "tie": 6, "evaluator": 1, "answer": 1}
    failed = next(run for run in runs if run.id in group["runs"])
    assert searchlens.why(failed)["fix_run"] is None
