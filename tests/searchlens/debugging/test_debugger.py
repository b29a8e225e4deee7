"""Breakpoints, finding, asking again, costs and comparison."""

import pytest

import searchlens
from searchlens.cli import main
from tests.searchlens.debugging.test_why import BAD, GOOD, game
from tests.support import steps_of, tree_of

pytestmark = pytest.mark.usefixtures("in_bulk")


def stops(run, *breakpoints):
    return [hit["step"] for hit in searchlens.find(run, breakpoints=breakpoints)]


def test_each_kind_of_breakpoint(server):
    run = game(server, verdicts={"4 6": "Who can say?", "4 14": "likely"})
    assert stops(run, "phase=prune") == [3, 6]
    assert stops(run, "depth=2") == [4]
    assert stops(run, "value=0.5..2") == stops(run, "unparsed") == stops(run, "text=WHO CAN") == [5]
    assert stops(run, "value=10..", "text=10 52") == [1, 2]
    assert stops(run, "wrong-turn") == [6]


@pytest.mark.parametrize("text", ["", "depth", "depth=x", "value=..", "phase=think", "text="])
def test_a_wrong_breakpoint_is_refused(text):
    run = searchlens.run("game24", method="tot-bfs", pause_at=1)
    with pytest.raises(searchlens.BadInput, match="is not a valid breakpoint"):
        searchlens.resume(run, breakpoints=[text])
    assert run.summary()["status"] == "paused"


@pytest.mark.parametrize("wanted", ["phase=backup", "text=No", "wrong-turn", "depth=3.."])
def test_a_live_run_stops_at_the_steps_that_its_recording_shows(wanted, cli):
    options = {"method": "rap", "model": "sim:0.6", "settings": {"iterations": 2}}
    whole = searchlens.run("blocksworld", **options)
    run, paused_at = searchlens.run("blocksworld", pause_at=0, **options), []
    while (now := cli("resume", run.id, "--break", wanted)[1])["status"] == "paused":
        paused_at.append(now["steps"])
    assert paused_at == stops(whole, wanted) != []
    assert now["digest"] == whole.summary()["digest"]


def test_text_is_found_in_states_replies_and_prompts(server):
    found = searchlens.find(game(server), "9  10 52")
    assert [(each["in"], each["step"], each["call"]) for each in found] == [
        ("state", 1, None),
        ("reply", 1, "1"),
        ("prompt", 2, "3"),
    ]
    assert searchlens.find(game(server), ".*") == []


def test_a_prompt_is_asked_again_and_a_reply_is_branched_with(server, cli):
    run = game(server, {"4 4 10": BAD})
    [call] = [c for c in searchlens.show(run)["call_log"] if c["reply"] == BAD]
    replies = iter(["Hm.", GOOD])
    ordinary, server.answer = server.answer, lambda prompt, body: next(replies)
    status, asked = cli("reask", run.id, call["id"], "--times", 2, "--prompt", "Do better.")
    assert status == 0, asked
    assert [(each["reply"], each["read_as"]) for each in asked] == [
        ("Hm.", None),
        (GOOD, "10 - 4 = 6"),
    ]
    assert server.requests[-1]["messages"][-1]["content"] == "Do better."
    server.answer = ordinary
    assert searchlens.branch(run, replies={call["id"]: GOOD}).summary()["status"] == "solved"
    others = searchlens.reask(run, call["id"], 5, model="sim:0.5")
    assert len({each["reply"] for each in others}) > 1 and others[0]["simulated"]
    assert cli("reask", run.id, 99)[0] == cli("reask", run.id, 1, "--times", 0)[0] == 2


def test_usage_and_calibration(server):
    found = searchlens.stats(game(server, verdicts={"4 14": "sure"}), price="$2, $10")
    policy, evaluator = found["roles"]
    assert (policy["calls"], evaluator["calls"], evaluator["prompt_tokens"]) == (3, 4, 200)
    assert evaluator["cost"] == pytest.approx((200 * 2 + 40 * 10) / 1e6)
    bins = [(each["low"], each["nodes"], each["optimal"]) for each in found["calibration"]["bins"]]
    assert bins == [(0.001, 2, 0), (20, 4, 0.75)]
    assert found["calibration"]["auc"] == pytest.approx(2.5 / 3)


def test_two_runs_are_compared_at_their_first_difference(cli):
    run = searchlens.run("game24", method="tot-bfs", model="sim:1.0")
    assert cli("compare", run.id, searchlens.branch(run, 2).id)[1]["first_difference"] is None
    found = searchlens.compare(run, narrow := searchlens.branch(run, 0, settings={"width": 2}))
    assert (found["first_difference"], found["first_effect"]) == (1, [3, 4])
    assert found["sentences"][1] == steps_of(narrow)[4].why.sentence
    assert found["settings"]["width"] == [5, 2]
    found = searchlens.compare(run, edited := searchlens.branch(run, replies={1: "4 + 9 = 13"}))
    assert found["first_difference"] == 1 and len(tree_of(edited, 1)) == 2
    assert found["first_call"]["replies"][1] == "4 + 9 = 13"


def test_a_run_goes_out_as_a_posthoc_trace_and_comes_back(cli, tmp_path):
    run = searchlens.run("grid", method="astar", model="exact", max_steps=12)
    about = ["--task", "grid", "--input", searchlens.list_tasks()[2]["example"]]
    for name in ("run.trace.json", "run.trace.yaml"):
        assert cli("export", run.id, "-o", tmp_path / name)[0] == 0
        _, [back] = cli("import", tmp_path / name, *about)
        assert (back["nodes"], "prompts" in back["lacks"]) == (run.summary()["nodes"], True)
        # The trace does not say why it stopped.
        assert "the log ends, while “(1, 1)”" in cli("why", back["id"])[1]["explanation"]
        assert "cannot re-execute" in cli("verify", back["id"])[1]["error"]


def test_the_commands_speak_to_people(capsys):
    run = searchlens.run("game24", method="tot-bfs", model="sim:0.3")
    other = searchlens.run("game24", method="rap")
    for words, expected in [
        (["why", run.id, "--repeat", "1"], "with new replies"),
        (["causes"], "(simulated)"),
        (["compare", run.id, other.id], "first differ at step 1"),
        (["find", run.id, "13", "--break", "phase=finish"], "phase finish"),
        (["reask", run.id, "1"], "read as"),
        (["stats", run.id], "policy"),
    ]:
        assert main(words) == 0
        assert expected in capsys.readouterr().out
