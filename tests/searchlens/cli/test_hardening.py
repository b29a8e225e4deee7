"""Whatever befalls a run, what was committed stays, and it resumes to the same digest."""

import gzip
import io
import json
import multiprocessing
import os
import random
import re
import signal
import sqlite3
import sys
import threading
import time
from contextlib import closing
from itertools import chain, count, repeat
from pkgutil import iter_modules

import pytest

import searchlens
from engine import methods, tasks
from searchlens.cli import main
from searchlens.location import close_databases, open_database
from storage import history
from tests.stand_in import Raw, completion, head, play_game24
from tests.support import THOROUGH, wait_until

pytestmark = pytest.mark.usefixtures("in_bulk")
resource = pytest.importorskip("resource", reason="needs POSIX processes")

CONCURRENCY = 3
SEARCH = ["run", "game24", "--method", "tot-bfs", "--model", "openai:stand-in"]
SEARCH += ["--set", "width=2", "--set", "breadth=4", "--set", "samples=1"]
# What a command imports only as it goes, and would import again in every process.
PRELOADED = [
    *(__name__, "searchlens.cli.commands", "engine.models.openai.bounded_http", "httpcore2"),
    "sqlalchemy.dialects.sqlite",
    *(m.name for p in (methods, tasks) for m in iter_modules(p.__path__, f"{p.__name__}.")),
]


def command(words, environment, complaints, most_bytes):
    os.environ.update(environment)
    sys.stdout = sys.stderr = said = io.StringIO()
    if most_bytes is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    status = main(words)
    complaints.send(said.getvalue()[-4000:])
    sys.exit(status)


@pytest.fixture
def start():
    """Starts a command in a process of its own, forked from one that has done the importing."""
    context, started = multiprocessing.get_context("forkserver"), []
    context.set_forkserver_preload(PRELOADED)

    def start(words, db, key="none", most_bytes=None):
        environment = {"SEARCHLENS_DB": str(db), "OPENAI_API_KEY": key}
        # A pipe, because a limit on file size would cut a file of output short too.
        heard, said = context.Pipe(duplex=False)
        process = context.Process(target=command, args=(words, environment, said, most_bytes))
        process.start()
        said.close()
        process.output = heard.recv
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()
        process.join()


def stored(db):
    """The run's summary and its calls. The file is closed, so the next process must recover it."""
    runs = searchlens.runs(db=db)
    summary = runs[0].summary() if runs else {"status": None, "steps": 0, "calls": 0}
    close_databases()
    with closing(sqlite3.connect(db)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        calls = set(connection.execute("SELECT id, step, reply, seconds FROM calls"))
    assert len(calls) == summary["calls"]
    return summary, calls


def next_command(server, summary):
    words = ["resume", summary["id"]] if summary["status"] else SEARCH
    return [*words, "--base-url", server.url, "--concurrency", str(CONCURRENCY)]


def sent_with(server, key):
    return sum(request["key"] == f"Bearer {key}" for request in list(server.requests))


def assert_finishes_as(whole, db, server):
    summary, _ = stored(db)
    if summary["status"] is None:
        assert main(["--db", str(db), *next_command(server, summary)]) == 0
    run = searchlens.runs(db=db)[0]
    if run.summary()["status"] != whole["status"]:
        assert searchlens.resume(run).summary()["new_calls"] == whole["calls"] - summary["calls"]
    assert (run.summary()["digest"], run.summary()["calls"]) == (whole["digest"], whole["calls"])
    assert searchlens.verify(run)["identical"]


def test_kills_at_random_moments_lose_only_requests_in_flight(server, served, start, tmp_path):
    whole, chance, lives = served().summary(), random.Random(0), count()
    kills_left = 100 if THOROUGH else 4
    while kills_left:
        db = tmp_path / f"killed-{next(lives)}.db"
        before, kept = {"status": None, "steps": 0, "calls": 0}, set()
        while kills_left and before["status"] != whole["status"]:
            key = f"life-{next(lives)}"
            process = start(next_command(server, before), db, key)
            # With no request to wait for, the kill lands in the migration or the catching up.
            requests = chance.choice([0, 0, 1, 2, 4, 6, 9])
            while sent_with(server, key) < requests and process.is_alive():
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.02 if requests else 0.4))
            process.kill()
            process.join()
            assert process.exitcode in (0, -signal.SIGKILL), process.output()
            kills_left -= process.exitcode != 0

            after, calls = stored(db)
            assert after["status"] in (None, "paused", "interrupted", whole["status"])
            assert calls >= kept and after["steps"] >= before["steps"]
            assert all(step <= after["steps"] + 1 for _, step, *_ in calls)
            assert sent_with(server, key) - len(calls - kept) <= CONCURRENCY
            before, kept = after, calls
        assert_finishes_as(whole, db, server)


@pytest.mark.parametrize("kilobytes", range(0, 460, 10) if THOROUGH else [0, 40, 200, 330])
def test_a_full_disk_is_named_and_the_run_resumes(server, served, start, tmp_path, kilobytes):
    whole, db = served().summary(), tmp_path / "full.db"
    process = start(next_command(server, {"status": None}), db, "full", kilobytes * 1000)
    said = process.output()
    process.join()
    assert process.exitcode == 1
    assert "disk is probably full" in said and "Make room" in said
    assert "Traceback" not in said and "Unexpected" not in said

    summary, calls = stored(db)
    lost = sent_with(server, "full") - len(calls)
    admitted = re.search(r"(\d+) repl\w+ could not be stored", said)
    assert lost == (int(admitted[1]) if admitted else 0) <= CONCURRENCY
    assert not calls or f"searchlens resume {summary['id']}" in said
    assert_finishes_as(whole, db, server)


@pytest.mark.parametrize("over_budget", [False, True])
def test_no_request_follows_a_reply_that_cannot_be_stored(server, served, monkeypatch, over_budget):
    whole, run = served().summary(), served(pause_at=1)
    append = history.append_calls
    server.requests.clear()

    def refuse(connection, run_id, calls):
        if calls and (not over_budget or calls[0].id == 2):
            raise OSError(28, "No space left on device")
        append(connection, run_id, calls)

    def first_is_last(prompt, body):
        wait_until(lambda: len(server.requests) >= 2)
        if prompt == slow:
            wait_until(lambda: run.summary()["calls"] == 2)
        return play_game24(prompt)

    limits, at_once = {"concurrency": 1}, server.answer
    if over_budget:
        # The budget stops one thread while the other's reply is still on its way.
        slow = history.read_calls(open_database(), whole["id"], step=2)[0].prompt
        server.answer, limits = first_is_last, {"concurrency": 2, "max_tokens": 100}
    with monkeypatch.context() as patch:
        patch.setattr(history, "append_calls", refuse)
        with pytest.raises(searchlens.SearchLensError, match="1 reply could not be stored"):
            searchlens.resume(run, **limits)
    assert len(server.requests) == limits["concurrency"]
    server.answer = at_once
    assert searchlens.resume(run, max_tokens=10**6).summary()["digest"] == whole["digest"]


def test_eight_writers_and_readers_share_one_new_database(server, served, start, tmp_path):
    db, simulated = tmp_path / "shared.db", ["run", "game24", "--method", "mcts"]
    alone = [served(), searchlens.run("game24", method="mcts")]
    writers = [start(w, db) for w in [next_command(server, {"status": None}), simulated] * 4]
    while any(writer.is_alive() for writer in writers):
        reader = start(["runs", "--json"], db)
        for run in searchlens.runs(db=db):
            shown = searchlens.show(run)
            assert len(shown["tree"]) == shown["nodes"]
            run.annotate(notes="seen")
        said = reader.output()
        reader.join()
        assert reader.exitcode == 0, said
    assert [writer.exitcode for writer in writers] == [0] * 8, [w.output() for w in writers]
    runs = searchlens.runs(db=db)
    assert sorted(run.summary()["digest"] for run in runs) == sorted(
        run.summary()["digest"] for run in alone * 4
    )
    assert all(searchlens.verify(run)["identical"] for run in runs)


def stall(over):
    over.wait(60)
    yield b""


def drip(over):
    """Each byte comes well within the timeout."""
    while not over.wait(0.02):
        yield b" "


def body(data, **headers):
    return lambda over: (
        200,
        data if isinstance(data, bytes) else json.dumps(data).encode(),
        headers,
    )


WHOLE = json.dumps(completion("sure")).encode()
LATE, BROKEN, RUBBISH = (
    "did not answer within",
    "incomplete or corrupted",
    "did not send a chat completion",
)
FAULTS = {
    "silence": (lambda over: Raw(stall(over)), LATE),
    "stall in the body": (lambda over: Raw(chain([head(999), WHOLE[:20]], stall(over))), LATE),
    "dripping body": (lambda over: Raw(chain([head(10**6)], drip(over))), LATE),
    "dripping error": (lambda over: Raw(chain([head(10**6, 500)], drip(over))), LATE),
    "dripping headers": (lambda over: Raw(chain([b"HTTP/1.0 200 X\r\nA:"], drip(over))), LATE),
    "hang-up": (lambda over: Raw([]), BROKEN),
    "hang-up in the body": (lambda over: Raw([head(len(WHOLE)), WHOLE[:20]]), BROKEN),
    "not HTTP": (lambda over: Raw([b"\x00\xffhello\r\n\r\n"]), BROKEN),
    "not gzip": (body(WHOLE, Content_Encoding="gzip"), BROKEN),
    "endless body": (lambda over: Raw(chain([head(10**12)], repeat(b"x" * 10**6))), "over 32 MB"),
    "HTML": (body(b"<html>Log in</html>", Content_Type="text/html"), RUBBISH),
    "not UTF-8": (body(b"\xff\xfe\x80\x00"), RUBBISH),
    "half of the JSON": (body(WHOLE[:40]), RUBBISH),
    "deep JSON": (body(b"[" * 10**5), RUBBISH),
    "a list": (body([1]), RUBBISH),
    "choices as text": (body({"choices": "sure"}), RUBBISH),
    "a number as content": (body(completion(0)), RUBBISH),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_server_is_named_and_the_run_resumes(server, served, fault):
    (answer, cause), over = FAULTS[fault], threading.Event()
    narrow = {"width": 1, "breadth": 1}
    whole, run = served(narrow).summary(), served(narrow, pause_at=1)
    usual, server.answer = server.answer, lambda prompt, body: answer(over)
    try:
        with pytest.raises(searchlens.ModelFailure, match=cause):
            searchlens.resume(run, retries=0, concurrency=1, timeout=0.2 if cause == LATE else 60)
    finally:
        over.set()
    assert (run.summary()["status"], run.summary()["calls"]) == ("error", 1)
    server.answer = usual
    resumed = searchlens.resume(run, timeout=60, concurrency=4).summary()
    assert (resumed["digest"], resumed["new_calls"]) == (whole["digest"], whole["calls"] - 1)


def test_a_reply_that_is_broken_off_is_asked_for_again(server, served):
    answers = [Raw([head(len(WHOLE)), WHOLE[:20]]), "4 + 9 = 13"]
    server.answer = lambda prompt, body: answers.pop(0)
    calls = served(pause_at=1).calls()
    assert (list(calls.reply), list(calls.retries)) == (["4 + 9 = 13"], [1])


def test_a_reply_is_kept_though_all_around_it_is_rubbish(server, served):
    answer = completion("4 + 9 = 13\n@ \ud800" + "x" * 10**6, ["stop"], logprobs={"content": [7]})
    answer["usage"] = {"prompt_tokens": 10**30, "completion_tokens": -5}
    packed = gzip.compress(json.dumps(answer).encode().replace(b"@", b"\xff"))
    server.answer = lambda prompt, body: (200, packed, {"Content_Encoding": "gzip"})
    run = served(pause_at=1)
    assert list(run.nodes().action[1:]) == ["4 + 9 = 13"]
    assert len(run.calls().reply[0]) == 200_000
    assert 0 < run.summary()["tokens"] < 60_000
    assert searchlens.verify(run)["identical"]
