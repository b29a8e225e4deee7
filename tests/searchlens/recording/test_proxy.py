"""What passes through the proxy, and what is kept of it."""

import json
import os
import signal
import sqlite3
import sys
import threading
import zlib

import pytest

import searchlens
from searchlens.cli import main
from tests.searchlens.recording.programs import (
    in_background,
    is_alive,
    program,
    stream,
    the_run,
    until,
)
from tests.stand_in import Raw, completion, error

KEY = "a-key-that-is-secret-123"


def replies(run):
    return [call["reply"] for call in searchlens.show(run)["call_log"]]


def test_json_is_all_that_goes_to_the_standard_output(server, tmp_path, capsys):
    server.answer = lambda prompt, body: "It is 24."
    command = program(tmp_path, "print(ask('What is 4 * 6?'), sys.argv[1])")
    words = [
        "record",
        "--json",
        "--base-url",
        server.url,
        "--expect",
        "24",
        "--",
        *command,
        "--json",
    ]
    assert main(words) == 0
    said = capsys.readouterr()
    summary = json.loads(said.out)
    assert "It is 24. --json" in said.err
    assert (summary["status"], summary["calls"], summary["new_calls"]) == ("solved", 1, 1)
    assert (summary["model"], summary["tokens"], summary["inferred"]) == ("m", 60, True)
    assert searchlens.show(summary["id"])["output"] == "It is 24. --json\n"


def test_a_refusal_reaches_the_program_unchanged_and_is_no_call(record, server, capsys):
    answers = iter([error(429, "Slow down", Retry_After="7"), "fine"])
    server.answer = lambda prompt, body: next(answers)
    run = record("""
        try:
            ask("hello")
        except urllib.error.HTTPError as refusal:
            print(refusal.code, refusal.headers["Retry-After"], refusal.read().decode())
            ask("hello")
    """)
    assert '429 7 {"error": {"message": "Slow down"}}' in capsys.readouterr().out
    assert replies(run) == ["fine"]
    assert searchlens.verify(run)["identical"]


def test_a_refusal_that_the_program_got_over_is_replayed(record, server):
    server.answer = lambda prompt, body: error(400, "Too long") if prompt == "long" else "fine"
    run = record("""
        try:
            ask("long")
        except urllib.error.HTTPError:
            print(ask("short"), ask("last"))
    """)
    assert searchlens.verify(run)["identical"]
    branch = searchlens.branch(run, replies={2: "good"}, fresh=True)
    assert searchlens.show(branch)["output"] == "fine good\n"
    assert len(server.requests) == 3


def test_a_stream_is_passed_on_as_it_comes(record, server, tmp_path):
    seen = tmp_path / "seen"
    pieces = [{"choices": [{"index": 0, "delta": {"content": word}}]} for word in ("one ", "two")]
    server.answer = lambda prompt, body: stream(*pieces, between=lambda: until(seen.exists, 20))
    run = record(f"""
        body = {{"stream": True, "messages": [{{"role": "user", "content": "Count."}}]}}
        for line in post("/chat/completions", body):
            open({str(seen)!r}, "w").close()
            if line.startswith(b"data: {{"):
                print(json.loads(line[6:])["choices"][0]["delta"].get("content", ""), end="")
    """)
    assert replies(run) == ["one two"] == [searchlens.show(run)["output"]]
    assert searchlens.show(searchlens.branch(run, replies={1: "three"}))["output"] == "three"


def test_half_a_stream_is_not_passed_off_as_a_reply(record, server):
    opening = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: 999\r\n\r\n"
    piece = b'data: {"choices": [{"delta": {"content": "half"}}]}\n\n'
    server.answer = lambda prompt, body: Raw([opening + piece])
    with pytest.raises(searchlens.SearchLensError, match="exit status 1") as failure:
        record("post('/chat/completions', {'messages': [{'content': 'Go.'}]}).read()")
    assert replies(failure.value.run) == []


def test_a_server_that_is_down_is_named(record, dead_url, capsys):
    with pytest.raises(searchlens.SearchLensError, match="HTTP status 502"):
        record(
            """
            try:
                ask("hello")
            except urllib.error.HTTPError as refusal:
                sys.exit(refusal.read().decode())
            """,
            base_url=dead_url,
        )
    assert f"no answer from {dead_url}" in capsys.readouterr().err


def test_threads_and_child_processes_are_recorded_and_may_ask_in_any_order(record, server):
    server.answer = lambda prompt, body: prompt.upper()
    run = record("""
        import random, subprocess
        from concurrent.futures import ThreadPoolExecutor
        if sys.argv[1:]:
            sys.exit(ask("child") != "CHILD")
        words = random.sample([f"word {n}" for n in range(40)], 40)
        assert list(ThreadPoolExecutor(8).map(ask, words)) == [word.upper() for word in words]
        subprocess.run([sys.executable, "-S", __file__, "child"], check=True)
    """)
    assert run.summary()["calls"] == 41
    assert searchlens.verify(run)["identical"]
    assert searchlens.branch(run, 20).summary()["calls"] == len(server.requests) == 41


def test_a_client_that_times_out_and_asks_again_pays_once(record, server, tmp_path):
    retried = tmp_path / "retried"
    server.answer = lambda prompt, body: until(retried.exists) and "late"
    run = record(f"""
        try:
            ask("hello", timeout=0.3)
        except OSError:
            time.sleep(0.2)
            open({str(retried)!r}, "w").close()
            print(ask("hello"))
    """)
    assert replies(run) == ["late"] and len(server.requests) == 1


def test_only_the_secret_path_is_served_and_a_redirect_is_not_followed(record, server, capsys):
    server.answer = lambda prompt, body: error(307, "Moved", Location=f"{server.url}/elsewhere")
    record("""
        import http.client, urllib.parse
        place = urllib.parse.urlsplit(os.environ["OPENAI_BASE_URL"])
        print(place.hostname)
        for path in ["/v1", place.path + "/../..", place.path + "/%2e%2e", place.path]:
            link = http.client.HTTPConnection(place.netloc)
            link.request("POST", path + "/chat/completions", '{"messages": [{"content": "a"}]}')
            print(link.getresponse().status)
    """)
    assert capsys.readouterr().out.split() == ["127.0.0.1", "404", "404", "404", "307"]
    assert len(server.requests) == 1


def test_no_key_is_stored_wherever_it_turns_up(server, tmp_path, db):
    server.answer = lambda prompt, body: error(401, f"Bad {KEY}") if prompt == "b" else f"Got {KEY}"
    source = """
        os.environ["OPENAI_API_KEY"] = sys.argv[1]
        print(ask(f"My key is {sys.argv[1]}"), sys.argv[1])
        ask("b")
    """
    with pytest.raises(searchlens.SearchLensError):
        searchlens.record([*program(tmp_path, source), KEY], base_url=server.url)
    assert server.requests[0]["key"] == f"Bearer {KEY}"
    with sqlite3.connect(db) as connection:
        stored = [zlib.decompress(x) for (x,) in connection.execute("SELECT data FROM exchanges")]
    stored += [path.read_bytes() for path in tmp_path.glob("runs.db*") if path.is_file()]
    assert b"[key]" in stored[0] and not any(KEY.encode() in data for data in stored)
    assert KEY not in str(searchlens.show(searchlens.runs()[0]))


def test_a_rerun_keeps_another_servers_key_back(record, server, dead_url, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    run = record()
    searchlens.branch(run, 8, fresh=True)
    assert server.requests[-1]["key"] == f"Bearer {KEY}"
    monkeypatch.setenv("OPENAI_BASE_URL", dead_url)
    searchlens.branch(run, 8, fresh=True)
    assert KEY not in server.requests[-1]["key"]


def test_an_address_in_a_dotenv_file_has_to_be_given(record, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("OPENAI_BASE_URL=http://127.0.0.1:1/v1\n")
    with pytest.raises(searchlens.BadInput, match="--base-url"):
        record("pass", base_url=None)


def test_a_program_that_makes_no_call_is_told_why(record):
    assert "OPENAI_BASE_URL" in record("print('cached')").summary()["message"]


def test_a_server_can_be_given_as_an_argument(server, tmp_path):
    server.answer = lambda prompt, body: "yes"
    command = program(tmp_path, "os.environ['OPENAI_BASE_URL'] = sys.argv[1][6:]; ask('a')")
    assert replies(searchlens.record([*command, "--url={base_url}"], base_url=server.url)) == [
        "yes"
    ]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "two dashes"),
        (["--", "python run.py"], "no quotes"),
        (["--base-url", "localhost", "--", sys.executable], "not a valid URL"),
        (["--ignore", "(", "--", sys.executable], "no regular expression"),
        (["--task", "game24", "--", sys.executable], "give the input"),
        (["--expect", "", "--", sys.executable], "is empty"),
    ],
)
def test_bad_arguments_store_nothing(words, said, capsys):
    assert main(["record", *words]) == 2
    assert said in capsys.readouterr().err and not searchlens.runs()


@pytest.mark.parametrize("victim", ["searchlens", "program", "Ctrl-C"])
def test_a_kill_loses_no_reply_and_resume_buys_none_twice(victim, server, tmp_path):
    gate = tmp_path / "gate"
    server.answer = lambda prompt, body: completion(f"{prompt}!")
    command = program(
        tmp_path,
        f"""
        for n in range(6):
            ask(f"question {{n}}")
            if n == 3 and not os.path.exists({str(gate)!r}):
                open({str(gate)!r} + ".new", "w").write(str(os.getpid()))
                os.rename({str(gate)!r} + ".new", {str(gate)!r})
                time.sleep(120)
        """,
    )
    with in_background("record", "--base-url", server.url, "--", *command) as recorder:
        until(gate.exists)
        pid = int(gate.read_text())
        how = signal.SIGINT if victim == "Ctrl-C" else signal.SIGKILL
        os.kill(pid if victim == "program" else recorder.pid, how)
        assert "Traceback" not in recorder.communicate()[1].rpartition("KeyboardInterrupt")[2]
    until(lambda: not is_alive(pid))
    summary = searchlens.resume(
        the_run(status="error" if victim == "program" else "interrupted")
    ).summary()
    assert (summary["status"], summary["calls"], summary["new_calls"]) == ("finished", 6, 2)
    assert len(server.requests) == 6


def test_a_reply_that_arrives_after_the_program_died_is_kept(record, server, tmp_path):
    gate, arrived = tmp_path / "gate", threading.Event()

    def answer(prompt, body):
        gate.touch()
        os.kill(pid := int(body["user"]), signal.SIGKILL)
        until(lambda: not is_alive(pid))
        arrived.set()
        return "paid for"

    server.answer = answer
    with pytest.raises(searchlens.SearchLensError, match="signal 9") as failure:
        record("print(ask('hello', user=str(os.getpid())))", ignore="^user: .*")
    assert replies(searchlens.resume(failure.value.run)) == ["paid for"]
    assert arrived.is_set() and len(server.requests) == 1
