from random import Random

import pytest

import searchlens
from engine.methods.searchbench import assembly
from engine.methods.searchbench.running import ProgramRunner
from engine.tasks.searchbench import TASKS
from searchlens.cli import searchbench_output
from tests.engine.methods.searchbench.cases import GOOD, changed, fenced
from tests.searchlens.importing.searchbench_samples import (
    BEST,
    CORRECT,
    DETOUR,
    FEASIBLE,
    INFEASIBLE,
    KILLED,
    OPTIMAL,
    TRAFFIC,
    UNREAD,
    in_words,
    record,
    results,
)
from tests.support import public_data, steps_of, task

VERDICT = "the log’s verdict"
WORDS = results(in_words(OPTIMAL, BEST), in_words(INFEASIBLE, BEST[:2] + BEST[3:]))


def logged(run):
    [node] = steps_of(searchlens.open_run(run["id"]))[-1].change.focus
    return run["tree"][node]["fields"].get(VERDICT)


@pytest.fixture
def no_sandbox(in_bulk, monkeypatch):
    monkeypatch.setattr(ProgramRunner, "complete", lambda *_: pytest.fail("a program was run"))


def test_each_record_is_a_run_with_its_reply_and_both_verdicts(load):
    answers = {OPTIMAL: BEST, CORRECT: DETOUR, FEASIBLE: BEST[:3], INFEASIBLE: BEST[:2] + BEST[3:]}
    runs = load(results(*(in_words(*pair) for pair in answers.items())), "text.txt")
    assert [(run["status"], run["verdict"]["optimal"], logged(run)) for run in runs] == [
        ("solved", True, "right, optimal"),
        ("solved", False, "right, not optimal"),
        ("failed", False, "wrong, feasible"),
        ("failed", False, "wrong, not feasible"),
    ]
    assert {(r["task"], r["model"], r["simulated"]) for r in runs} == {
        ("traffic", "some_model", False)
    }
    assert not any("differs" in run["message"] for run in runs)
    broken = runs[-1]
    [call] = broken["call_log"]
    assert call["prompt"] == "Find the way." and call["reply"].startswith("Let us think.")
    assert "Element 3" in broken["message"]
    assert [node["status"] for node in broken["tree"][2:]] == ["expanded", "rejected"]


def test_our_judge_does_not_follow_the_log(load):
    unmarked = record(UNREAD, f"Let us think.\n\nSo the way is {BEST}.")
    runs = load(results(in_words(OPTIMAL, BEST[:3]), unmarked, in_words(OPTIMAL, DETOUR)))
    assert [run["status"] for run in runs] == ["failed", "solved", "solved"]
    assert runs[0]["message"].endswith("it says “right, optimal”, and ours is “wrong, feasible”.")
    [row] = searchlens.scoreboard()
    assert (row["optimal"], row["log"]["optimal"], row["log"]["same"]) == (1 / 3, 2 / 3, 0)
    assert [each["run"] for each in row["log"]["differences"]] == [run["id"] for run in runs]
    assert "ours is “right, not optimal”" in searchbench_output.scoreboard([row])


def test_a_published_cost_that_is_too_high_does_not_make_an_answer_optimal(load):
    [run] = load(results(record(OPTIMAL, f"/answer_list/ {DETOUR}", DETOUR, best=DETOUR)))
    assert run["verdict"]["optimal"] is False and "verdict differs" in run["message"]


@pytest.mark.parametrize("ending", ["[[1, 2],\n [3, 4]", "[[1, 2],\n [3, 4]]", "[1, 2]. Slide"])
def test_a_board_in_a_reply_that_was_cut_off_is_no_answer(load, ending):
    puzzle = task("8_puzzle")
    cut = record(UNREAD, f"Slide 5.\n\nNow it is {ending}", None, puzzle, puzzle.optimum().elements)
    [run] = load(results(cut))
    assert (run["verdict"]["failure"], run["solution"]) == ("unreadable", None)


def test_the_type_is_told_from_the_instance(load):
    for kind in TASKS:
        problem = kind.of(kind.invent(Random(0), 0))
        best = problem.optimum().elements
        [run] = load(results(record(OPTIMAL, f"/answer_list/ {best}", best, problem, best)))
        assert (run["task"], run["status"]) == (kind.name, "solved")


def test_a_program_is_judged_by_its_logged_output_and_is_not_run(load, no_sandbox):
    raised = (
        "LLM  program returned the following error: Traceback (most recent call last):\n"
        '  File "a.py", line 2\nKeyError: 1\n\nDuring handling of it:\n\n'
        "Traceback (most recent call last):\nTypeError: no\n"
    )
    runs = load(
        results(
            record(CORRECT, fenced(GOOD), DETOUR),
            record(raised, fenced(GOOD)),
            record("Program returned None", fenced(GOOD)),
            record("Incorrect solution type", fenced(GOOD), 13),
            record("Incomplete generation by the LLM.", f"```python\n{GOOD[:300]}"),
            record(KILLED, fenced(GOOD)),
        )
    )
    assert [run["verdict"]["failure"] for run in runs[:-1]] == [
        *(None, "run-time error", "returned None", "wrong type", "incomplete")
    ]
    assert runs[1]["message"] == "Run-time error. TypeError: no."
    assert runs[1]["call_log"][0]["reply"] == fenced(GOOD)
    killed = runs[-1]
    assert (killed["status"], killed["verdict"], logged(killed)) == (
        *("finished", None, "wrong, killed"),
    )
    assert searchlens.scoreboard()[0]["log"]["not_run"] == [killed["id"]]


def test_profile_runs_a_second_stage_with_the_first_stages_search(load):
    first = changed("start = (3, 1)", "start = (0, 0)")
    second = record(KILLED, fenced(assembly.initialize(TRAFFIC.data)))
    [run] = load(results(second, header=f"Astar code for this problem \n\n{first}\n"))
    found = searchlens.profile(run["id"])
    assert found["verdict"]["optimal"] and found["program"]["expanded"] > 5
    assert (found["model"], found["simulated"]) == ("openai:some_model", False)
    [row] = searchlens.scoreboard()
    assert row["log"]["not_run"] == [] and row["log"]["differences"] == [
        {"run": run["id"], "log": "wrong, killed", "ours": "right, optimal"}
    ]


def test_a_first_stage_that_passed_its_tests_has_no_verdict_in_the_log(load):
    totals = {"model used": "some_model", "number of calls made to the model": 2}
    tries = [
        record("Program returned None", fenced(GOOD)),
        record("Code passed constraints!!", fenced(GOOD), BEST[:3]),
    ]
    runs = load(results(*tries, totals=totals))
    assert [(run["status"], logged(run)) for run in runs] == [
        ("failed", "wrong, returned None"),
        ("failed", None),
    ]
    assert searchlens.scoreboard()[0]["log"]["correct"] is None


def test_a_shared_server_runs_no_imported_program(load, no_sandbox, monkeypatch):
    [run] = load(results(record(KILLED, fenced(GOOD))))
    monkeypatch.setenv("SEARCHLENS_SHARED", "1")
    with pytest.raises(searchlens.BadInput, match="cannot run code"):
        searchlens.profile(run["id"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_like_the_clean_one(load, encoding):
    [clean, _] = load(WORDS)
    [saved, _] = load(f"\n{WORDS}\n".replace("\n", "\r\n").encode(encoding), "other.txt")
    assert saved["digest"] == clean["digest"]
    assert saved["call_log"][0]["reply"] == clean["call_log"][0]["reply"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (WORDS[:200], "line 5: it is cut off"),
        (WORDS[: WORDS.index("ID: 2")], "it is cut off"),
        (WORDS[:-60], "it is cut off"),
        (WORDS.replace(OPTIMAL, CORRECT), "say that 1 of 2 are optimal, but it holds 0"),
        (WORDS.replace(f"ID: 1\n{in_words(OPTIMAL, BEST)}", ""), "holds 0 of 1 record"),
        (WORDS.replace("ID: 2\n", ""), "line 4: record 1 needs one line"),
        (WORDS.replace(OPTIMAL, "Fine"), "line 6: “Fine” is not one of"),
        (WORDS.replace("'Find the way.'", "print('x')"), "line 5: the dict of record 1 is not"),
        (WORDS.replace("'opt'", "'best'"), "needs a statement"),
        (
            WORDS.replace("'is_correct': [", "'is_correct': [1, "),
            "not an instance of a SearchBench",
        ),
        (
            WORDS.replace("'is_correct': [", "'is_correct': [{1}, "),
            "not an instance of a SearchBench",
        ),
    ],
    ids=range(11),
)
def test_a_cut_off_or_altered_file_is_refused(refusal, text, said):
    assert said in refusal(text, "results.txt")


def test_another_task_or_an_input_is_refused(refusal):
    assert "it is of traffic, not of 'game24'" in refusal(WORDS, task="game24")
    assert "Leave out the input" in refusal(WORDS, input="4 9 10 13")


def test_the_published_files_get_the_authors_verdicts(no_sandbox):
    for name in ("8puzzle-text", "traffic-astar", "color-msmt-stage1", "color-msmt-stage2"):
        searchlens.import_file(public_data(f"published/searchbench-{name}.txt"))
    rows = searchlens.scoreboard()
    assert {(row["model"], row["simulated"]) for row in rows} == {("gpt-4", False)}
    assert [
        (row["variant"], log["same"], len(log["differences"]), len(log["not_run"]))
        for row in rows
        for log in [row["log"]]
    ] == [
        ("A* program", 104, 0, 1),
        ("Answer in text", 99, 1, 0),
        ("MSMT A*, stage 1", 1, 0, 0),
        ("MSMT A*, stage 2", 95, 0, 5),
    ]
