import asyncio
import runpy
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

import searchlens
from searchlens.location import open_database
from searchlens.running.manager import LiveRuns
from tests.stand_in import completion, error
from tests.support import ROOT, steps_of, wait_until
from tests.test_docs import example

pytestmark = pytest.mark.usefixtures("in_bulk")
KEY = "a-key-of-no-usual-shape"


def ask(client, prompt, **options):
    messages = [{"role": "user", "content": prompt}]
    return client.chat.completions.create(model="stand-in", messages=messages, **options)


def calls_of(t, *fields):
    return [tuple(call[field] for field in fields) for call in searchlens.show(t.id)["call_log"]]


def test_each_call_is_a_step_and_the_task_judges_the_end(tmp_path):
    with searchlens.trace("mine", task="game24", input="4 9 10 13") as t:
        root = t.node("4 9 10 13")
        good, bad = t.node("4 4 10", root), t.node("10 13 13", root, value=0.5)
        t.update(good, value=0.5)
        t.keep([good], among=[good, bad])
        end = t.node("24", t.node(parent=good, action="10 - 4 = 6"))
        t.update(good, value=1, visits=2)
        for wrong in ({"parent": end}, {"value": "high"}, {"valu": 1}, {"parent": 99}):
            with pytest.raises(searchlens.BadInput):
                t.update(good, **wrong)
    run = searchlens.open_run(t.id)
    steps, shown = steps_of(run), searchlens.show(run)
    phases = "start expand expand evaluate prune expand expand backup finish"
    assert [step.change.phase for step in steps] == phases.split()
    assert (steps[4].change.focus, steps[4].why.tie) == ([good], True)
    assert (shown["status"], shown["method"], shown["model"]) == ("solved", "traced", "unknown")
    [copy] = searchlens.import_file(searchlens.export(run, tmp_path / "run.json"))
    assert copy.summary()["digest"] == shown["digest"]
    with pytest.raises(searchlens.BadInput, match="has ended"):
        t.node("late")


def test_calls_are_recorded_against_the_current_node(server):
    server.answer = lambda prompt, body: completion(prompt.upper(), "length")
    plain = openai.OpenAI(base_url=server.url, api_key=KEY)
    with searchlens.trace() as t:
        client, root = t.wrap(plain, role="policy"), t.node("root")
        response = ask(client, "one", temperature=0.5)
        assert response == ask(plain, "one")
        t.node("child", root)
        ask(client.with_options(timeout=5), "two")
        with ask(client, "three", stream=True) as stream:
            assert isinstance(stream, openai.Stream)
    ask(client, "after the end")
    assert calls_of(t, "step", "node", "prompt", "reply", "finish_reason", "reply_tokens") == [
        (1, "0", "one", "ONE", "length", 10),
        (2, "1", "two", "TWO", "length", 10),
        (2, "1", "three", "", None, 0),
    ]
    assert calls_of(t, "role", "model", "params")[0] == ("policy", "stand-in", {"temperature": 0.5})
    assert searchlens.show(t.id)["model"] == "stand-in"


def test_each_async_task_has_its_own_current_node(server):
    server.answer = lambda prompt, body: prompt

    async def search(t):
        async with t.wrap(openai.AsyncOpenAI(base_url=server.url, api_key=KEY)) as client:

            async def grow(name):
                t.node(name, root)
                await asyncio.sleep(0)
                return (await ask(client, name)).choices[0].message.content

            root = t.node("root")
            return await asyncio.gather(grow("a"), grow("b"))

    # Once a browser test has run, Playwright's event loop holds the main thread.
    with searchlens.trace() as t, ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, search(t)).result() == ["a", "b"]
    assert sorted(calls_of(t, "node", "reply")) == [("1", "a"), ("2", "b")]


def test_an_error_propagates_keeps_the_record_and_stores_no_key(server, db):
    server.answer = lambda prompt, body: error(401, KEY) if prompt == "fail" else prompt
    with pytest.raises(openai.AuthenticationError), searchlens.trace() as t:
        client = t.wrap(openai.OpenAI(base_url=server.url, api_key=KEY))
        t.node(ask(client, KEY, extra_body={"token": KEY}).choices[0].message.content)
        ask(client, "fail")
    shown = searchlens.show(t.id)
    assert (shown["status"], shown["nodes"], shown["calls"]) == ("error", 1, 1)
    assert "AuthenticationError" in shown["message"]
    stored = b"".join(path.read_bytes() for path in db.parent.glob("runs.db*") if path.is_file())
    assert b"[key]" in stored and KEY.encode() not in stored


def test_a_step_shows_while_the_program_computes_and_pause_holds_its_next_call(server):
    server.answer = lambda prompt, body: prompt
    live = LiveRuns(open_database())
    with searchlens.trace() as t:
        client = t.wrap(openai.OpenAI(base_url=server.url, api_key=KEY))
        t.node("child", t.node("root"))
        wait_until(lambda: searchlens.show(t.id)["nodes"] == 2)
        live.pause(t.id)
        (asking := threading.Thread(target=ask, args=[client, "held"], daemon=True)).start()
        wait_until(lambda: searchlens.show(t.id)["status"] == "paused")
        assert server.requests == []
        live.advance(t.id)
        asking.join(30)
    assert calls_of(t, "prompt") == [("held",)]


def test_play_says_so_if_the_paused_program_was_killed():
    code = "import searchlens\nwith searchlens.trace(pause_at=0) as t: t.node('root')"
    with subprocess.Popen(
        [sys.executable, "-c", code], stderr=subprocess.PIPE, cwd=ROOT
    ) as program:
        said = program.stderr.readline()
        program.kill()
    assert b"is paused" in said
    [run] = searchlens.runs()
    LiveRuns(open_database()).advance(run.id)
    assert run.summary()["status"] == "interrupted"


def test_the_networkx_example_records_the_path_that_the_library_found():
    names = runpy.run_path(str(ROOT / "examples" / "trace_networkx.py"))
    assert searchlens.show(names["t"].id)["solution"] == [list(cell) for cell in names["path"]]


def test_the_treequest_example_records_the_librarys_tree():
    pytest.importorskip("treequest")
    names = runpy.run_path(str(ROOT / "examples" / "trace_treequest.py"))
    theirs = [(node.depth, node.score) for node in names["tree"].tree.get_nodes() if node.parent]
    ours = [(node["depth"], node["value"]) for node in searchlens.show(names["t"].id)["tree"][1:]]
    assert sorted(ours) == sorted(theirs)


def test_the_manuals_example_runs(server, monkeypatch):
    server.answer = lambda prompt, body: "0.5" if prompt.startswith("Rate") else "one\ntwo"
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    exec(example("docs/how-to/trace.md", "python"), names := {})
    assert calls_of(names["t"], "node") == [("0",), ("1",), ("2",)]
