import json
import sqlite3
from contextlib import closing

import pytest

import searchlens
from searchlens.cli import main
from tests.blame_check.simulated import against_the_truth
from tests.chains import SLIP, asked_of, chain, imported, seen_by, solver
from tests.searchlens.recording.programs import program
from tests.stand_in import completion, error

pytestmark = pytest.mark.usefixtures("in_bulk")


@pytest.fixture
def lost(tmp_path, server):
    server.answer = solver()
    return imported(tmp_path)


def stored(db, table):
    with closing(sqlite3.connect(db)) as connection:
        return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_rollouts_name_the_step_after_which_the_model_fails(lost, server, cli):
    words = ["--model", "openai:stand-in", "--base-url", server.url]
    status, found = cli("why", lost.id, "--rollouts", 8, "--no-fix", *words)
    assert (status, found["node"], found["evidence"]) == (0, "4", "rollouts")
    rates = {row["step"]: row["rate"] for row in found["success_by_step"]}
    assert (rates[0], rates[3], rates[4]) == (1, 1, 0)
    assert all(row["low"] <= row["rate"] <= row["high"] for row in found["success_by_step"])
    assert found["new_calls"] == len(server.requests) == found["rollouts"]["calls"]
    assert all("12" not in seen_by(body) for body in server.requests)
    won, failed = (found["rollouts"][f"{kind}_run"] for kind in ("succeeding", "failing"))
    assert searchlens.open_run(failed).summary()["status"] == "failed"
    steps = [node["action"] for node in searchlens.show(won)["tree"][1:]]
    assert steps == [*chain()["steps"][:3], "Then we count them.", "Answer: 12"]
    assert searchlens.verify(won)["identical"]
    # What is stored counts with no flag, and with no call.
    assert cli("why", lost.id, "--no-fix")[1]["node"] == "4"
    assert found["new_calls"] == len(server.requests)


def test_thirty_steps_take_a_fifth_of_the_calls_of_sampling_each(tmp_path, server):
    server.answer = solver()
    found = searchlens.why(imported(tmp_path, chain(30, 19)), rollouts=8, **asked_of(server))
    assert found["node"] == "19"
    assert 5 * len(server.requests) <= 30 * 8


def test_rollouts_are_in_no_list_and_go_with_their_run(lost, server, db):
    searchlens.why(lost, rollouts=4, **asked_of(server))
    assert [run.id for run in searchlens.runs()] == [lost.id]
    assert stored(db, "results") == 1 < stored(db, "runs")
    searchlens.delete(lost)
    assert [stored(db, table) for table in ("runs", "journal", "investigations")] == [0, 0, 0]


def test_the_cost_comes_first_and_an_estimate_buys_nothing(lost, server, capsys):
    found = searchlens.why(lost, rollouts=8, estimate_only=True, price="1,2", **asked_of(server))
    assert found["expected"]["calls"] > 8 and found["expected"]["cost"] > 0
    assert "It will stop at the limit of 3,000 calls" in capsys.readouterr().err
    assert (server.requests, found["success_by_step"]) == ([], [])


def test_a_budget_stops_it_and_asking_again_buys_nothing_twice(lost, server):
    first = searchlens.why(lost, rollouts=8, max_calls=6, **asked_of(server))
    assert (len(server.requests), first["node"], first["evidence"]) == (6, None, None)
    assert "The limit of 6 calls was reached" in first["explanation"]
    rest = searchlens.why(lost, rollouts=8, **asked_of(server))
    assert (rest["node"], rest["rollouts"]["made"]) == ("4", len(server.requests))
    again = searchlens.why(lost, rollouts=8, **asked_of(server))
    assert again["new_calls"] == again["expected"]["calls"] == 0


def test_a_failing_server_is_reported_and_no_reply_is_lost(lost, server):
    works = solver()
    server.answer = lambda p, b: error(401, "no") if len(server.requests) > 8 else works(p, b)
    with pytest.raises(searchlens.ModelFailure):
        searchlens.why(lost, rollouts=8, **asked_of(server))
    server.answer, server.requests = works, []
    assert searchlens.why(lost, rollouts=8, **asked_of(server))["rollouts"]["made"] == 8 + len(
        server.requests
    )


def test_a_wrong_key_shows_in_the_answers_and_can_be_corrected(lost, server):
    server.answer = solver(before=0)
    found = searchlens.why(lost, rollouts=8, **asked_of(server))
    assert (found["node"], found["evidence"], len(server.requests)) == (None, None, 8)
    assert "can hardly solve this even from the start" in found["explanation"]
    assert found["success_by_step"][0]["answers"] == {"7": 8}
    found = searchlens.why(lost, gold="7")
    assert "no failure to explain" in found["explanation"]
    assert (found["success_by_step"][0]["rate"], len(server.requests)) == (1, 8)
    assert searchlens.why(lost, gold="")["success_by_step"][0]["rate"] == 0


def test_a_drop_within_noise_blames_no_step(lost, server):
    found = searchlens.why(lost, rollouts=2, **asked_of(server))
    assert (found["node"], found["evidence"]) == (None, None)
    assert "could be random noise" in found["explanation"]


def test_a_reply_that_is_cut_off_is_no_failure_of_the_model(lost, server):
    server.answer = lambda prompt, body: completion("Let me think about", "length")
    found = searchlens.why(lost, rollouts=4, **asked_of(server))
    assert "Not counted: 4 rollouts with a reply that was cut off" in found["explanation"]
    assert (found["success_by_step"][0]["ungraded"], found["node"]) == (4, None)


def test_a_simulated_model_blames_no_step_that_it_cannot_read(lost):
    found = searchlens.why(lost, rollouts=8, model="sim:1")
    assert found["node"] is None and "cannot read these steps" in found["explanation"]


def test_the_steps_are_prefilled_and_an_echo_of_them_is_dropped(lost, server):
    works = solver()
    server.answer = lambda p, b: "".join(m["content"] for m in b["messages"][1:]) + works(p, b)
    found = searchlens.why(lost, rollouts=4, **asked_of(server))
    last = server.requests[-1]
    assert (last["messages"][-1]["role"], last["continue_final_message"]) == ("assistant", True)
    assert len(searchlens.show(found["rollouts"]["succeeding_run"])["tree"]) == 6
    assert "quoted" not in found["explanation"]


def test_where_a_server_takes_no_prefill_they_are_quoted_and_it_says_so(lost, server):
    works, refusal = solver(), error(400, "Unrecognized request argument supplied")
    server.answer = lambda p, b: refusal if "add_generation_prompt" in b else works(p, b)
    found = searchlens.why(lost, rollouts=4, **asked_of(server))
    assert found["node"] == "4" and "quoted in the prompt" in found["explanation"]
    assert [message["role"] for message in server.requests[-1]["messages"]] == ["user"]


def test_rollouts_outweigh_a_false_step_that_did_no_harm(tmp_path, server):
    server.answer, record = solver(), chain()
    record["steps"][0] = "By the way, 2 + 2 = 5."
    run = imported(tmp_path, record)
    assert searchlens.why(run)["node"] == "1"
    found = searchlens.why(run, rollouts=4, **asked_of(server))
    assert (found["node"], found["evidence"]) == ("4", "rollouts")
    assert "Step 1 is false" in found["remarks"][0]


def searching(proposes, verdict):
    """For Tree of Thoughts. An attempt from a node succeeds unless it holds the slip."""
    finish = solver()

    def answer(prompt, body):
        seen = seen_by(body)
        if "sure, likely or impossible" in seen:
            return verdict(SLIP in seen)
        if "Solve this step by step" in seen or "The solution so far" in seen:
            return finish(prompt, body).rpartition("\n")[2]
        return proposes()

    return answer


def search(server, answer):
    server.answer = answer
    settings = {"width": 1, "breadth": 2, "samples": 1, "policy": "batch"}
    problem = "How many buns are left? #### 12"
    return searchlens.run(
        "question", problem, method="tot-bfs", settings=settings, **asked_of(server)
    )


BOTH, BAD = f"First, all is well.\n\nFirst, {SLIP}.", f"First, {SLIP}.\n\nNow, {SLIP}."


def fairly(has_slip):
    return "impossible" if has_slip else "sure"


def test_a_good_step_that_was_thrown_away_is_told_from_one_never_proposed(server):
    thrown = search(server, searching(lambda: BOTH, lambda has_slip: fairly(not has_slip)))
    never = search(server, searching(lambda: BAD, fairly))
    server.answer = searching(lambda: BOTH, fairly)
    found = searchlens.why(thrown, rollouts=6, fix=False)
    assert (found["cause"], found["node"], found["evidence"]) == ("evaluator", "1", "rollouts")
    assert "was proposed but discarded" in found["explanation"]
    (good, bad) = found["rollouts"]["siblings"]
    assert (good["rate"], bad["rate"]) == (1, 0) and good["value"] < bad["value"]
    found = searchlens.why(never, rollouts=6, fix=False)
    assert (found["cause"], found["lost_at"]) == ("policy", 1)
    assert "never proposed" in found["explanation"]


AGENT = """
import json, os, urllib.request
said = []
for turn in range(4):
    body = {"model": "m", "messages": [{"role": "user", "content": f"Turn {turn}: {said}"}]}
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    reply = urllib.request.urlopen(url, json.dumps(body).encode())
    said.append(json.load(reply)["choices"][0]["message"]["content"])
print("lost" if "slip" in said else "won")
"""


def test_a_recorded_program_is_run_again_and_graded_by_its_check(tmp_path, server):
    server.answer = lambda prompt, body: "slip" if prompt.startswith("Turn 2") else "fine"
    run = searchlens.record(program(tmp_path, AGENT), base_url=server.url, expect="won")
    server.answer, server.requests = lambda prompt, body: "fine", []
    first = searchlens.why(run, rollouts=4, max_calls=6)
    assert (first["node"], len(server.requests)) == (None, 6)
    found = searchlens.why(run, rollouts=4)
    assert (found["lost_at"], found["evidence"]) == (3, "rollouts")
    assert found["rollouts"]["calls"] == len(server.requests) == 6 + found["new_calls"]
    assert len(searchlens.runs()) == 1


def test_with_the_truth_hidden_rollouts_agree_with_it(db):
    found = against_the_truth(8, db)["all"]
    assert found["agreed"] == found["named"] >= 5


@pytest.mark.parametrize(
    "reply, node",
    [
        ("Step 1 is fine.\n\n**First wrong step:** Step 4", "4"),
        ("First wrong step: 2\nOn reflection,\nFirst wrong step: 5.", "5"),
        ("First wrong step: none", None),
        ("First wrong step: 40", None),
        ("First wrong step: 2 or 3", None),
        ("Perhaps the 4th.", None),
    ],
)
def test_a_judge_gives_an_opinion_and_is_asked_once(lost, server, reply, node):
    server.answer = lambda prompt, body: reply
    for _ in range(2):
        found = searchlens.why(lost, judge=True, **asked_of(server))
    assert (found["node"], found["cause"], found["evidence"]) == (node, None, node and "judge")
    assert ("In the opinion of stand-in" in found["explanation"]) == bool(node)
    [request] = server.requests
    assert "The right answer is: 12" in seen_by(request)


def test_an_opinion_never_replaces_measured_evidence(lost, server, capsys):
    works = solver()
    server.answer = lambda p, b: "First wrong step: 2" if "went wrong" in p else works(p, b)
    words = ["--model", "openai:stand-in", "--base-url", server.url]
    assert main(["why", lost.id, "--judge", "--rollouts", "4", *words]) == 0
    said = capsys.readouterr().out
    assert said.startswith("Lost at step 4: policy") and "Evidence: rollouts." in said
    assert "the first wrong step is step 2. This opinion has not been verified." in said


def test_one_budget_serves_many_lost_runs(tmp_path, server):
    server.answer, false_sum = solver(), chain(steps=["So 2 * 6 = 7."])
    imported(tmp_path, chain(wrong=2), chain(wrong=5), false_sum, chain(answer="12"))
    [group] = searchlens.causes(rollouts=4, max_calls=10, **asked_of(server))
    assert (len(server.requests), group["evidence"]) == (10, {"check": 1})
    [group] = searchlens.causes(rollouts=4, **asked_of(server))
    assert [loss["depth"] for loss in group["losses"].values()] == [2, 5, 1]
    assert (group["causes"]["policy"], group["evidence"]["rollouts"]) == (3, 2)


@pytest.mark.parametrize(
    "record, asked, said",
    [
        (chain(), {"rollouts": 4}, "Choose one with --model"),
        (chain(), {"rollouts": -1}, "from 0 to 200"),
        (chain(), {"judge": True, "model": "sim"}, "cannot be a judge"),
        (chain(), {"model": "sim"}, "only apply with --rollouts N or --judge"),
        (chain(target=None), {"rollouts": 4, "model": "sim"}, "Give the gold answer with --gold"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_fix(tmp_path, record, asked, said):
    with pytest.raises(searchlens.BadInput, match=said):
        searchlens.why(imported(tmp_path, record), **asked)


def test_the_key_reaches_its_server_and_is_not_stored(lost, server, db):
    works = solver()
    server.answer = lambda p, b: "First wrong step: 4" if "went wrong" in p else works(p, b)
    found = searchlens.why(lost, rollouts=4, judge=True, api_key="key-0123456", **asked_of(server))
    assert {request["key"] for request in server.requests} == {"Bearer key-0123456"}
    files = b"".join(path.read_bytes() for path in db.parent.glob("runs.db*") if path.is_file())
    assert b"key-0123456" not in files + json.dumps(found).encode()


def test_the_default_servers_key_does_not_follow_a_policy_to_its_own(server, dead_url, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-the-default")
    server.answer = lambda prompt, body: f"First, {SLIP}.\n\nAnswer: 7"
    asked = {"model": "openai:stand-in", "base_url": {"default": dead_url, "policy": server.url}}
    run = searchlens.run("question", "Buns left? #### 12", method="cot", **asked)
    server.answer = solver()
    assert searchlens.why(run, rollouts=4)["node"] == "1"
    assert {request["key"] for request in server.requests} == {"Bearer none"}
