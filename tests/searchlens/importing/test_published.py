"""The logs of PlanBench, AutoHD and Tree of Thoughts' other tasks: samples, and the real ones."""

import json
from collections import Counter

import pytest

import searchlens
from engine.methods.autohd.authors_form import their_arguments
from engine.tasks import make_task
from searchlens.autohd.editor import bench_of, quality_on
from searchlens.cli import main
from searchlens.location import open_database
from storage.runs import find_run
from tests.mirror import PLAN, QUERY
from tests.support import public_data, tree_of


@pytest.fixture
def load(tmp_path):
    def load(content, name="log.txt", **told):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode())
        return searchlens.import_file(tmp_path / name, **told)

    return load


def published(name, **told):
    return searchlens.import_file(public_data(f"published/{name}"), **told)


def verdicts(runs):
    return Counter((s["status"], s["right_by_the_log"]) for s in (run.summary() for run in runs))


def planbench(reply, **more):
    return {"engine": "m_chat", "instances": [{"query": QUERY, "llm_raw_response": reply, **more}]}


def test_a_plan_is_played_to_its_first_wrong_move_and_diagnosed(load):
    [run] = load(planbench(PLAN.replace("2. Put down red\n", ""), llm_correct=False))
    nodes = [*tree_of(run).values()]
    assert nodes[0]["state"] != nodes[1]["state"] == nodes[2]["state"] and not nodes[3]["state"]
    assert nodes[2]["status"] == "rejected" and nodes[2]["fields"] == {"the log’s verdict": "wrong"}
    assert run.summary()["model"] == "m" and "(pick-up blue)" in searchlens.why(run)["explanation"]


def test_an_empty_reply_in_a_log_is_blamed_on_nobody(load):
    log = planbench(PLAN)
    log["instances"] += planbench(" ")["instances"]
    found = searchlens.why(load(log)[1], fix=False)
    assert found["cause"] is None and "is empty" in found["explanation"]


def test_tokens_that_a_log_never_recorded_are_unknown(load, capsys):
    [run] = load(planbench(PLAN))
    [role] = searchlens.stats(run, price="1,2")["roles"]
    assert role["not_recorded"] == ["prompt_tokens", "reply_tokens", "cost", "seconds"]
    # Scripts add these up, so they stay numbers.
    assert [role[name] for name in role["not_recorded"]] == [0] * 4
    assert main(["stats", run.id]) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[-4:] == ["unknown"] * 4


def test_a_verdict_that_differs_from_the_logs_says_why(load, cli, tmp_path):
    [run] = load(planbench(PLAN, llm_correct=False, extracted_llm_plan="(stack b a)"))
    assert run.summary()["message"].endswith(
        "The log calls it wrong. It took another plan from the reply: (stack blue red)."
    )
    assert verdicts([run]) == {("solved", False): 1}


def test_a_log_is_stored_once_under_any_name_until_it_is_deleted(load):
    [first], [again] = load(planbench(PLAN)), load(planbench(PLAN), "renamed.json")
    assert first.id == again.id and len(searchlens.runs()) == 1
    assert load(planbench(PLAN), model="another")[0].id != first.id
    searchlens.delete([first.id])
    assert load(planbench(PLAN))[0].summary()["status"] == "solved"


@pytest.mark.parametrize(
    ("log", "said"),
    [
        (planbench(PLAN) | {"domain": "logistics"}, "Only its plan generation on Blocksworld"),
        (planbench(None), "no replies"),
        (planbench(7), "not a PlanBench instance"),
        (planbench(PLAN, query="Hello"), "states no problem"),
        (planbench(PLAN, query=QUERY.replace("is clear", "is big")), "not a fact about blocks"),
        ([[{"actions": ["h1. a", "h2. b"], "info": {"r_letter": 0, "r_word": 0}}]], "any earlier"),
        ("Generation 0:\nFunction:\ndef calc_heuristic(numbers): 1", "line 2: the log is cut off"),
        ("Generation 0:\nFunction:\ncalc_heuristic\nAccuracy: many", "from 0 to 1"),
        ("Generation 0:\nFunction:\ncalc_heuristic\nAccuracy: 1", "does not show its task"),
    ],
)
def test_a_log_that_cannot_be_read_is_explained(load, log, said):
    with pytest.raises(searchlens.BadInput, match=said):
        load(log)
    assert not searchlens.runs()


def test_planbenchs_verdicts_are_ours_but_for_a_plan_that_it_misread():
    assert verdicts(published("planbench-gpt4-pddl.json")) == {
        ("solved", True): 47,
        ("failed", False): 453,
    }
    runs = published("planbench-r1.json")
    assert verdicts(runs) == {("solved", True): 99, ("solved", False): 1}
    thinking = searchlens.thinking(runs[1]).summary()
    assert thinking["nodes"] > 5 and thinking["status"] == "solved"


def test_the_crosswords_have_the_papers_four_wins_and_need_their_own_puzzles():
    puzzles = json.loads(public_data("published/tot-crosswords-puzzles.json").read_text("utf-8"))
    runs = published("tot-crosswords-dfs.json", input=json.dumps(puzzles))
    assert verdicts(runs) == {("solved", True): 4, ("failed", False): 16}
    with pytest.raises(searchlens.BadInput, match="does not fit the puzzle"):
        published("tot-crosswords-dfs.json", input=json.dumps(puzzles[::-1]))
    told = [searchlens.why(run)["explanation"] for run in runs]
    assert not any("no value" in said or "proposed no good" in said for said in told)
    assert any("no move tried" in said for said in told)
    assert "the clues" in published("tot-crosswords-dfs.json")[0].summary()["lacks"]


def test_the_writing_log_has_votes_and_no_verdict():
    runs = published("tot-writing-10.json")
    assert {run.summary()["status"] for run in runs} == {"finished"} and len(runs) == 10
    passages = [node for node in tree_of(runs[0]).values() if node["depth"] == 2]
    assert [node["value"] for node in passages] == [0, 4, 0, 0, 1]
    assert [node["status"] for node in passages].index("answered") == 1


def test_xots_reruns_of_tree_of_thoughts_are_judged_as_it_judged_them():
    runs = published("xot-tot-game24-20.json")
    assert verdicts(runs) == {("solved", True): 16, ("failed", False): 4}


EVOLUTION = """Generation 0:\r
Function: \r
def calc_heuristic(numbers):\r
    return abs(24 - sum(numbers))\r
print(calc_heuristic([1]))\r
Accuracy: 0.25 \r
Generation 1:
Function:
def calc_heuristic(numbers): raise SystemExit
Accuracy: 0.5
"""


def test_an_evolution_is_read_without_running_it_and_its_functions_run_when_asked(
    load, monkeypatch, tmp_path
):
    with monkeypatch.context() as patch:
        patch.setattr("engine.sandbox.program.Process", None)
        [run] = load(EVOLUTION)
        rows = searchlens.show(run)["heuristics"]
    assert [(row["generation"], row["score"]) for row in rows] == [(0, 0.25), (1, 0.5)]
    settings = {"heuristic": rows[0]["id"], "budget": 1}
    search = searchlens.run(
        "game24", "1 2 3 4", method="autohd-greedy", model="exact", settings=settings
    )
    assert tree_of(search)["0"]["h"] == 14
    with pytest.raises(searchlens.BadInput):
        searchlens.branch(run, 1, prune=1)
    [copy] = searchlens.import_file(searchlens.export(run, tmp_path / "copy.json"))
    assert searchlens.show(copy)["heuristics"] == rows


def test_the_authors_functions_get_their_own_kinds_of_state():
    blocks, cube = (
        make_task("blocksworld", searchlens.list_tasks()[1]["example"], {}),
        make_task("cube", "U", {}),
    )
    assert their_arguments(blocks, blocks.initial) == (
        "the blue block is clear, the orange block is clear, the hand is empty, the orange block "
        "is on top of the red block, the red block is on the table and the blue block is on the "
        "table",
        "the red block is on top of the blue block and the blue block is on top of the orange "
        "block",
    )
    assert their_arguments(cube, cube.initial)[0][:12] == [0, 0, 0, 0, 5, 5, 1, 1, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("task", "functions", "winner", "tested"),
    [("blocksworld", 55, 12, [98, 96]), ("game24", 84, 17, [70, 7]), ("cube", 148, 12, [83, 92])],
)
def test_gpt_4os_evolutions_import_and_their_best_function_runs(task, functions, winner, tested):
    [run] = published(f"autohd-{task}-gpt4o.log")
    bench = bench_of(open_database(), find_run(open_database(), run.id))
    assert (bench.spec.task, len(bench.lineage.bred())) == (task, functions)
    best, last, *_ = bench.lineage.contenders().values()
    assert best.heuristic.node == winner
    assert [round(100 * each.accuracy("test")) for each in (best, last)] == tested
    quality = quality_on(best.heuristic.code, bench.searches(best)[:1])
    assert quality.points and not quality.fault
