import json
import math
import os

import pytest

import searchlens
from tests.stand_in import completion
from tests.support import DATA, public_data, scripted, steps_of

RECORDED = json.loads((DATA / "smollm2_replies.json").read_text("utf-8"))["runs"]
PROGRAMS = json.loads((DATA / "smollm2_searchbench.json").read_text("utf-8"))["runs"]


def as_sent(reply):
    each = {"logprob": math.log(reply["likelihood"])} if "likelihood" in reply else {}
    tokens = [
        each | {"top_logprobs": [{"token": token, "logprob": p} for token, p in options.items()]}
        for options in reply.get("logprobs", [])
    ]
    return completion(reply["text"], reply["finish_reason"], logprobs={"content": tokens})


@pytest.mark.parametrize("recorded", RECORDED, ids=lambda run: f"{run['task']}-{run['method']}")
def test_a_real_models_recorded_replies_are_read(recorded, server):
    replies = map(as_sent, recorded["replies"])
    server.answer = lambda prompt, body: next(replies)
    run = searchlens.run(
        recorded["task"],
        recorded.get("input"),
        method=recorded["method"],
        settings=recorded["settings"],
        model="openai:recorded",
        base_url=server.url,
        concurrency=1,
        max_calls=len(recorded["replies"]) + recorded.get("sandbox_runs", 0),
    )
    readings = [reading for step in steps_of(run) for reading in step.why.readings]
    asked = [
        read for read, role in zip(readings, run.calls().role, strict=False) if role != "sandbox"
    ]
    assert asked == [reply["read_as"] for reply in recorded["replies"]]
    assert run.summary()["status"] == recorded["status"]


@pytest.mark.parametrize("recorded", PROGRAMS, ids=lambda run: run["method"])
def test_a_real_models_recorded_programs_fail_in_their_classes(recorded, server):
    replies = map(as_sent, recorded["replies"])
    task, method = recorded["task"], recorded["method"]
    run = scripted(server, task, None, method, lambda _: next(replies), **recorded["settings"])
    assert [each["failure"] for each in searchlens.show(run)["tries"]] == recorded["failures"]


def test_a_real_models_chains_of_thought_are_graded_as_they_read(server, in_bulk):
    problems = public_data("gsm8k-60.jsonl").read_text("utf-8").splitlines()
    for reply in json.loads((DATA / "smollm3_gsm8k.json").read_text("utf-8"))["replies"]:
        problem = problems[reply["line"] - 1]
        key = int(json.loads(problem)["answer"].rpartition("#### ")[2])
        run = scripted(server, "word-problem", problem, "cot", lambda _, r=reply: r["text"])
        assert steps_of(run)[1].why.readings[0].endswith(f"Answer: {reply['answer']}")
        assert run.summary()["status"] == ("solved" if reply["answer"] == key else "failed")


@pytest.mark.real_model
@pytest.mark.skipif("SEARCHLENS_TEST_BASE_URL" not in os.environ, reason="needs a real server")
@pytest.mark.parametrize("method", ["tot-bfs", "rap"])
def test_a_live_server(method):
    small = {"width": 1, "samples": 1} if method == "tot-bfs" else {"iterations": 1}
    run = searchlens.run(
        "game24",
        method=method,
        model=f"openai:{os.environ.get('SEARCHLENS_TEST_MODEL', 'default')}",
        base_url=os.environ["SEARCHLENS_TEST_BASE_URL"],
        settings={"breadth": 3, "depth": 2, "max_reply_tokens": 60, **small},
        timeout=600,
    )
    summary = run.summary()
    assert summary["status"] in ("solved", "failed")
    assert not summary["simulated"]
    assert summary["unparsed"] < summary["calls"]
    assert searchlens.verify(run)["identical"]
