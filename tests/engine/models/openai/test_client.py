import time
import zlib
from email.utils import formatdate

import pytest

import searchlens
from engine.roles.evaluators.prompted import Verdict
from tests.stand_in import completion, error, now, play_game24, verdict_on
from tests.support import scripted, steps_of, tree_of

KEY = "k3y-0123456789abcdef"


def first_then_normal(server, *answers):
    queue = list(answers)
    server.answer = lambda prompt, body: queue.pop(0) if queue else play_game24(prompt)


def judging(server, answer):
    server.answer = lambda prompt, body: answer if "sure, likely" in prompt else play_game24(prompt)


def test_replies_out_of_order_land_on_their_own_nodes(server, served):
    in_order = served(concurrency=1)

    def slow(prompt, body):
        time.sleep(zlib.crc32(prompt.encode()) % 7 * 0.02)
        return play_game24(prompt)

    server.answer = slow
    run = served(concurrency=3)
    assert server.most_in_flight == 3
    assert run.summary()["digest"] == in_order.summary()["digest"]
    valued = [n for n in tree_of(run).values() if 0 < n["depth"] < 3]
    assert len({n["value"] for n in valued}) == 3
    assert all(n["value"] == Verdict.values[verdict_on(n["state"])] for n in valued)


def test_terminal_siblings_do_not_shift_scores(server, served):
    lines = [
        "4 + 9 = 13 (left: 7)",
        "4 * 9 = 36 (left: 10 13 36)",
        "9 - 4 = 5 (left: 8)",
        "9 + 10 = 19 (left: 4 13 19)",
    ]
    verdicts = {"10 13 36": "sure", "4 13 19": "likely"}
    server.answer = lambda prompt, body: verdicts.get(now(prompt), "\n".join(lines))
    run = served(pause_at=2)
    values = {n["state"]: n["value"] for n in tree_of(run).values() if n["parent"]}
    assert values == {"7": 0.001, "10 13 36": 20, "8": 0.001, "4 13 19": 1}
    assert list(run.calls().node) == ["0", "2", "4"]


def test_a_run_verifies_with_the_server_stopped(server, served):
    run = served()
    server.stop()
    assert searchlens.verify(run)["identical"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I cannot tell", "could not be parsed"),
        ("", "came back empty"),
        (completion(None), "came back empty"),
        ("<think>It is sure.</think>", "contained only reasoning"),
        (completion("Let me see whether it is sure", "length"), "reached the token limit"),
    ],
)
def test_an_unusable_reply_is_unparsed_not_zero(server, served, reply, cause):
    judging(server, reply)
    run = served(pause_at=2)
    assert [(n["value"], n["unparsed"]) for n in tree_of(run).values()][1:] == [(None, True)] * 4
    assert f"4 replies {cause}" in steps_of(run)[2].why.sentence
    assert run.summary()["unparsed_share"] == 4 / 5
    assert cause in searchlens.resume(run).summary()["message"]


@pytest.mark.parametrize(
    ("thinking", "finish", "status"),
    [
        ("99 + 10 = 109. Seems right.\n\n**Answer: 109**", "stop", "solved"),
        ("99 + 10 = 109. Seems right.\n\n**Answer: 109**", "length", "failed"),
        ("Answer: 109\nOr is it?", "stop", "failed"),
    ],
)
def test_an_answer_that_ends_unclosed_thinking_is_read(server, thinking, finish, status):
    reply = completion("", finish)
    reply["choices"][0]["message"]["reasoning_content"] = thinking
    server.answer = lambda prompt, body: reply
    problem = '{"question": "What is 99 + 10?", "answer": 109}'
    run = searchlens.run("question", problem, method="cot", model="openai:m", base_url=server.url)
    assert run.summary()["status"] == status


def test_a_cut_off_list_keeps_its_whole_lines_and_says_so(server, served):
    first_then_normal(server, completion("4 + 9 = 13\n4 * 9 = 3", "length"))
    run = served(pause_at=1)
    assert (list(run.nodes().action[1:]), run.summary()["unparsed"]) == (["4 + 9 = 13"], 0)
    assert "1 reply lost the last line because of the token limit" in steps_of(run)[1].why.sentence


def test_one_unreadable_sample_does_not_lower_a_value(server, served):
    first_then_normal(server, "4 + 9 = 13", "Sure.", "I cannot tell", "**sure**")
    assert tree_of(served({"samples": 3}, pause_at=2))["1"]["value"] == 20


@pytest.mark.parametrize("header", ["seconds", "date"])
def test_a_429_is_retried_no_sooner_than_retry_after(server, served, header):
    served(pause_at=1)  # the client is imported, so the date below is still ahead when it is read
    server.requests.clear()
    wait = "1.2" if header == "seconds" else formatdate(time.time() + 3.5, usegmt=True)
    first_then_normal(server, error(429, "slow down", Retry_After=wait))
    run = served(pause_at=1)
    assert server.requests[1]["at"] - server.requests[0]["at"] >= 1.2
    assert list(run.calls().retries) == [1]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "refused the API key"),
        (error(404, "no such model"), "does not know the model 'stand-in'"),
        (error(429, "slow down", Retry_After="0"), "still limiting the rate after 1 retry"),
        (error(429, "slow down", Retry_After="3600"), "asks for a wait of 3,600 s"),
        (error(500, "oops", Retry_After="0"), "still failing"),
        (error(400, "context length exceeded"), "context length exceeded"),
        ((200, b"<html>Welcome</html>", {}), "did not send a chat completion"),
        ({"choices": []}, "has no choices"),
    ],
)
def test_a_failure_names_its_cause_keeps_what_arrived_and_resumes(
    server, served, answer, cause, db
):
    whole = served().summary()
    server.requests.clear()
    server.answer = lambda prompt, body: answer if len(server.requests) > 3 else play_game24(prompt)
    with pytest.raises(searchlens.ModelFailure, match=cause) as failure:
        served(api_key=KEY, retries=1, concurrency=1)
    run = failure.value.run
    assert (run.summary()["status"], run.summary()["calls"]) == ("error", 3)
    assert cause in run.summary()["message"]

    server.answer = lambda prompt, body: play_game24(prompt)
    resumed = searchlens.resume(run).summary()
    assert (resumed["digest"], resumed["new_calls"]) == (whole["digest"], whole["calls"] - 3)
    assert KEY not in str(failure.value)
    assert not any(
        KEY.encode() in file.read_bytes() for file in db.parent.glob("runs.db*") if file.is_file()
    )


def test_a_dead_endpoint_is_named_and_another_can_take_over(server, served, dead_url):
    with pytest.raises(searchlens.ModelFailure, match=f"Cannot connect to {dead_url}") as failure:
        served(base_url=dead_url, retries=0)
    assert searchlens.resume(failure.value.run, base_url=server.url).summary()["status"] == "failed"


def test_a_stalled_server_times_out(server, served):
    server.answer = lambda prompt, body: time.sleep(3) or "late"
    with pytest.raises(searchlens.ModelFailure, match=r"did not answer within 0\.2 s"):
        served(timeout=0.2, retries=0)


def test_refused_parameters_fall_back_and_the_call_says_so(server, served):
    def picky(prompt, body):
        refused = [name for name in ("max_tokens", "temperature") if name in body]
        return (
            error(400, f"Unsupported parameter: '{refused[0]}'") if refused else play_game24(prompt)
        )

    server.answer = picky
    run = served({"max_reply_tokens": 1000}, pause_at=1)
    assert server.requests[-1]["max_completion_tokens"] == 1000
    assert len(run.calls().notes[0]) == 2


def test_each_role_can_have_its_own_model_and_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY_EVALUATOR", KEY)
    model = {"default": "sim:1.0", "evaluator": "openai:judge"}
    run = searchlens.run(
        "game24", method="tot-bfs", model=model, base_url={"evaluator": server.url}, pause_at=2
    )
    assert set(zip(run.calls().role, run.calls().model, strict=True)) == {
        ("policy", "sim:1.0"),
        ("evaluator", "openai:judge"),
    }
    assert {(request["model"], request["key"]) for request in server.requests} == {
        ("judge", f"Bearer {KEY}")
    }
    assert run.summary()["simulated"]


@pytest.mark.parametrize(
    ("limit", "amount"), [("max_steps", 2), ("max_calls", 7), ("max_tokens", 200)]
)
def test_a_budget_stops_the_run_and_a_higher_one_finishes_it(served, limit, amount):
    run = served(concurrency=1, **{limit: amount})
    stopped = run.summary()
    assert stopped["status"] == "budget"
    assert stopped[limit[4:]] <= amount + (60 if limit == "max_tokens" else 0)
    assert (
        searchlens.resume(run, **{limit: 10**5}).summary()["digest"] == served().summary()["digest"]
    )


def test_a_key_is_refused_in_a_base_url(served, server):
    with pytest.raises(searchlens.BadInput, match="not contain a password") as failure:
        served(base_url=server.url.replace("//", f"//me:{KEY}@"))
    assert KEY not in str(failure.value)


def test_a_real_model_with_no_key_and_no_server_is_refused_before_it_starts():
    with pytest.raises(searchlens.BadInput, match="OPENAI_API_KEY"):
        searchlens.run("game24", method="tot-bfs", model="openai:any", pause_at=0)


def test_a_run_whose_prompts_were_clipped_warns_of_it(server):
    long = "A farmer counts sheep. " * 100 + "How many?\n#### 3"
    run = scripted(server, "word-problem", long, "cot", lambda prompt: "Answer: 3")
    assert "probably clipped" in run.summary()["warnings"][0]
    assert "probably truncated" in steps_of(run)[1].why.sentence
    assert not scripted(server, "word-problem", None, "cot", lambda _: "3").summary()["warnings"]
