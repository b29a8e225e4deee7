"""Pausing, verifying and branching a recorded program."""

import sys
import threading

import pytest

import searchlens
from searchlens.location import open_database
from searchlens.recording.outcome import holds
from searchlens.running.manager import LiveRuns
from storage.programs import find_program
from tests.searchlens.recording.programs import GREEDY, program, the_run
from tests.stand_in import completion


def output(run):
    return searchlens.show(run)["output"].strip()


def test_the_search_is_a_tree_with_values_and_what_was_dropped(record):
    tree = searchlens.show(record())["tree"]
    name = {node["id"]: node["action"] for node in tree} | {"0": "start"}
    assert [(name[n["parent"]], n["action"], n["value"], n["status"]) for n in tree[1:]] == [
        ("start", "1 + 2 = 3", 3, "expanded"),
        ("start", "1 * 2 = 2", 2, "pruned"),
        ("1 + 2 = 3", "3 + 2 = 5", 5, "pruned"),
        ("1 + 2 = 3", "3 * 2 = 6", 6, "expanded"),
        ("3 * 2 = 6", "6 + 2 = 8", 8, "open"),
        ("3 * 2 = 6", "6 * 2 = 12", 12, "open"),
    ]


def test_an_edited_reply_leads_elsewhere_and_only_new_calls_are_bought(record, server):
    run = record(expect="Reached 24")
    assert (run.summary()["status"], len(server.requests)) == ("failed", 9)
    branch = searchlens.branch(run, replies={4: "3 + 2 = 5\n3 * 4 = 12"})
    summary, calls = branch.summary(), searchlens.show(branch)["call_log"]
    assert (summary["status"], summary["fork_step"], summary["new_calls"]) == ("solved", 3, 4)
    assert [call["source"] for call in calls[2:6]] == ["model", "edited", "reused", "model"]
    assert len(server.requests) == 13
    server.stop()
    assert searchlens.verify(run)["identical"] and searchlens.verify(branch)["identical"]
    run.delete()
    assert searchlens.verify(branch)["identical"]


def test_a_branch_of_a_branch_has_the_edits_before_its_fork_and_no_others(record, server):
    edited = searchlens.branch(record(), replies={4: "3 * 4 = 12"})
    bought = len(server.requests)
    assert output(searchlens.branch(edited, 5)) == "Reached 24"
    assert output(searchlens.branch(edited, 2)) == "Reached 12"
    assert len(server.requests) == bought


def test_an_edited_prompt_is_sent_in_place_of_the_programs(record, server):
    branch = searchlens.branch(record(), prompts={7: "List steps.\nNumber: 50"})
    assert server.requests[9]["messages"][0]["content"] == "List steps.\nNumber: 50"
    assert output(branch) == "Reached 100"
    assert searchlens.verify(branch)["identical"]


def test_one_of_several_choices_can_be_edited(record, server):
    choices = [completion(word)["choices"][0] for word in ("a", "b", "c")]
    server.answer = lambda prompt, body: {"choices": choices}
    branch = searchlens.branch(record("print(*ask_all('Say.', n=3))"), replies={2: "x"})
    assert output(branch) == "a x c"
    assert output(searchlens.branch(branch, replies={3: "y"})) == "a x y"


def test_a_switch_of_model_or_parameter_or_a_fresh_draw_asks_anew(record, server):
    run = record()
    branch = searchlens.branch(run, 6, model="openai:other", params={"temperature": 0})
    assert [(r["model"], r["temperature"]) for r in server.requests[9:]] == [("other", 0)] * 3
    assert branch.summary()["model"] == "other" and searchlens.verify(branch)["identical"]
    assert searchlens.branch(branch, 7).summary()["new_calls"] == 0
    assert searchlens.branch(run, 7, fresh=True).summary()["new_calls"] == 2


@pytest.mark.parametrize("edit", [{"prune": 1}, {"settings": {"width": 2}}, {"model": "sim"}])
def test_only_calls_can_be_changed(record, edit):
    with pytest.raises(searchlens.BadInput, match="recorded program"):
        searchlens.branch(record(), 3, **edit)
    assert len(searchlens.runs()) == 1


def test_a_request_that_changes_is_shown_with_a_pattern_that_gets_past_it(
    record, server, cli, capsys
):
    server.answer = lambda prompt, body: "ok"
    run = record("import uuid; ask(f'Job {uuid.uuid4()}: go.'); print(ask('And now?'))")
    capsys.readouterr()
    status, result = cli("verify", run.id)
    assert (status, result["first_difference"]) == (1, 1)
    assert "recorded: messages.0.content: Job" in result["reason"]
    pattern = result["reason"].partition("--ignore '")[2].removesuffix("'")
    assert cli("verify", run.id, "--ignore", pattern)[1]["identical"]
    status, branch = cli("branch", run.id, "--reply", "2=edited")
    assert (status, branch["status"]) == (1, "error") and pattern in branch["error"]
    assert cli("resume", branch["id"], "--ignore", pattern)[1]["status"] == "finished"
    assert output(branch["id"]) == "edited" and len(server.requests) == 2


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (("range(3)", "range(2)"), "ended, with exit status 0, before"),
        (("print(", "ask('More?'); print("), "one more request"),
        (("Reached", "Got"), "ends differently"),
        (("print(", "sys.exit("), "exit status 1"),
    ],
)
def test_verify_notices_a_changed_program(record, tmp_path, change, said, monkeypatch):
    monkeypatch.setattr("searchlens.recording.verification.PATIENCE", 0.2)
    run = record(expect="Reached 12")
    program(tmp_path, GREEDY.replace(*change))
    result = searchlens.verify(run)
    assert not result["identical"] and said in result["reason"]


def test_pause_step_and_breakpoints_hold_the_program(record, server):
    recorder = threading.Thread(target=record, kwargs={"pause_at": 2})
    recorder.start()
    run, live = the_run(status="paused", steps=2), LiveRuns(open_database())
    try:
        assert len(server.requests) == 2
        live.advance(run.id, 3)
        the_run(status="paused", steps=3)
        assert len(server.requests) == 3
        live.advance(run.id, breakpoints=["value=6"])
        assert "breakpoint" in the_run(status="paused", steps=6).summary()["message"]
        assert output(searchlens.branch(run, replies={6: "0"})) == "Reached 10"
    finally:
        assert searchlens.resume(run).summary()["status"] == "finished"
        recorder.join()
    assert output(run) == "Reached 12"


def test_a_terminals_own_pause_or_a_budget_ends_the_program_for_now(record, server):
    run = record(max_calls=2)
    assert (run.summary()["status"], len(server.requests)) == ("budget", 2)
    assert searchlens.verify(run)["identical"]
    summary = searchlens.resume(run, max_calls=99, pause_at=4).summary()
    assert (summary["status"], summary["steps"], len(server.requests)) == ("paused", 4, 4)
    assert searchlens.resume(run, breakpoints="text=6 + 2").summary()["steps"] == 7
    assert searchlens.resume(run).summary()["digest"] == record().summary()["digest"]


@pytest.mark.parametrize("task", [{}, {"task": "game24", "input": "4 9 10 13"}])
def test_why_says_that_a_program_crashed_and_what_to_do(record, task):
    with pytest.raises(searchlens.SearchLensError):
        record("sys.exit(3)", **task)
    found = searchlens.why(run := searchlens.runs()[0])
    assert found["cause"] is None and "ended with exit status 3" in found["explanation"]
    assert "has not ended" not in found["explanation"]
    assert f"searchlens resume {run.id}" in found["advice"]


def test_a_call_can_be_asked_again_without_the_program(record, server):
    run = record()
    drawn = searchlens.reask(run, 1, 2, prompt="List.\nNumber: 5", model="openai:other")
    assert [each["reply"] for each in drawn] == ["5 + 2 = 7\n5 * 2 = 10"] * 2
    assert [request["model"] for request in server.requests[9:]] == ["other"] * 2


def test_a_role_can_be_corrected_and_taken_back(record):
    run = record(expect="12")
    digest = run.summary()["digest"]
    assert [group["role"] for group in searchlens.roles(run)] == ["lines", "values"]
    assert searchlens.roles(run, {2: "ignored"})[1]["is_corrected"]
    assert run.nodes()["value"].isna().all()
    assert (run.summary()["status"], run.summary()["calls"]) == ("solved", 9)
    searchlens.roles(run, {2: "auto"})
    assert run.summary()["digest"] == digest
    with pytest.raises(searchlens.BadInput, match="Unknown role"):
        searchlens.roles(run, {2: "judge"})


@pytest.mark.parametrize(
    ("check", "status"),
    [("grep -q 'Reached 12'", "solved"), ("grep -q 24", "failed"), ("no-such-check", "finished")],
)
def test_a_check_reads_the_output(record, check, status):
    assert record(check=check).summary()["status"] == status


@pytest.mark.parametrize(
    ("printed", "found"),
    [
        *((text, True) for text in ("24", "It is 24.", "= 24, so", "[24]", "24.0", "[1, 24]")),
        *((text, False) for text in ("124", "24.5", "-24", "0.24", "24,000", "game24")),
    ],
)
def test_an_expected_number_is_a_whole_one(printed, found):
    assert holds(printed, "24") == found


@pytest.mark.parametrize(
    ("reply", "status"), [("The answer is 7.", "solved"), ("#### 8", "failed")]
)
def test_a_known_task_judges_what_was_printed(record, server, reply, status):
    server.answer = lambda prompt, body: reply
    question = '{"question": "What is 3 + 4?", "answer": "7"}'
    run = record("print(ask('What is 3 + 4?'))", task="question", input=question)
    assert run.summary()["status"] == status


def test_the_command_is_in_no_export_and_an_import_cannot_run_it(record, tmp_path):
    run = record(check="true # the-check", task="game24", input="4 9 10 13")
    searchlens.branch(run, replies={1: "1 + 5 = 6"})
    for name in ("run.json", "run.html", "run.csv", "run.svg"):
        text = searchlens.export(run, tmp_path / name).read_text()
        assert not any(x in text for x in ("program.py", sys.executable, "the-check", "Reached"))
    [copy] = searchlens.import_file(tmp_path / "run.json")
    assert "command" not in copy.summary()
    for attempt in (searchlens.verify, searchlens.resume, lambda run: searchlens.branch(run, 1)):
        with pytest.raises(searchlens.BadInput, match="cannot"):
            attempt(copy)
    assert find_program(open_database().for_visitor("someone"), run.id) is None


TRACED = """
import searchlens
with searchlens.trace() as t:
    root = t.node("start")
    for word in ask("Give two words.").split():
        node = t.node(word, root, fields={"letters": len(word)})
    t.verdict(word == "right", "The last word counts.", node)
"""


def test_a_trace_takes_the_place_of_the_guess_and_can_be_branched(server, tmp_path):
    server.answer = lambda prompt, body: "far wrong"
    run = searchlens.record([sys.executable, program(tmp_path, TRACED)[-1]], base_url=server.url)
    shown = searchlens.show(run)
    assert (shown["status"], shown["inferred"], len(searchlens.runs())) == ("failed", False, 1)
    assert [(n["state"], n["fields"]) for n in shown["tree"]] == [
        ("start", {}),
        ("far", {"letters": "3"}),
        ("wrong", {"letters": "5"}),
    ]
    branch = searchlens.show(searchlens.branch(run, replies={1: "quite right"}))
    assert (branch["status"], branch["tree"][-1]["status"]) == ("solved", "goal")
