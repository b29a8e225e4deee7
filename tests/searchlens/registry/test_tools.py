"""`tool-use` with a plug-in's real functions."""

import json

import pytest

import searchlens
from engine.registry import PLUGGED_IN
from tests.support import ROOT, as_a_new_process, scripted, tree_of

PLUG_IN = """
def price(thing):
    with open(__file__ + ".bill", "a") as bill:
        bill.write(thing + "\\n")
    return {"euros": {"tea": 3, "jam": 4}[thing]}

TOOLS = [price]
"""
TOOLS = [{"name": "price", "values": ["tea", "oil"], "real": True}, {"name": "log_in"}]
RECORD = json.dumps({"request": "Price jam.", "tools": TOOLS, "expected": ["price(jam)"]})


@pytest.fixture(autouse=True)
def bill(tmp_path, monkeypatch):
    for kind in PLUGGED_IN:
        monkeypatch.setitem(PLUGGED_IN, kind, [])
    (path := tmp_path / "shop.py").write_text(PLUG_IN)
    (calls := tmp_path / "shop.py.bill").touch()
    searchlens.load_plugin(path)
    return lambda: calls.read_text().splitlines()


def states(run):
    return [node["state"] for node in tree_of(run).values() if node["state"]]


def test_each_call_is_made_once_however_the_run_is_executed_again(bill):
    options = {"method": "tot-bfs", "model": "sim:1.0", "settings": {"policy": "all-legal"}}
    searchlens.estimate_sweep({"tasks": {"name": "tool-use", "inputs": [RECORD]}, "methods": "cot"})
    assert bill() == []
    run = searchlens.run("tool-use", RECORD, pause_at=2, **options)
    as_a_new_process()
    run = searchlens.resume(run)
    assert 'price(tea)\n→ {"euros": 3}' in states(run)
    assert "price(oil)\n→ Error: KeyError: 'oil'" in states(run)
    assert searchlens.branch(run, 1).summary()["digest"] == run.summary()["digest"]
    [call, _] = [c for c in searchlens.show(run)["call_log"] if c["role"] == "function"]
    edited = searchlens.branch(run, replies={call["id"]: '"sold out"'})
    assert "price(tea)\n→ sold out" in states(edited)
    PLUGGED_IN["TOOLS"].clear()
    assert searchlens.verify(run)["identical"] and searchlens.verify(edited)["identical"]
    assert bill() == ["tea", "oil"]


@pytest.mark.parametrize("value", ["jam", "1 + 1; import os"])
def test_the_model_writes_the_value_as_text_and_sees_the_result(server, bill, value):
    def answer(prompt):
        return "Move: finish()" if "→" in prompt else f"Move: price({value})"

    run = scripted(server, "tool-use", RECORD, "react", answer)
    assert bill() == [value]
    assert run.summary()["status"] == ("solved" if value == "jam" else "failed")
    assert ('{"euros": 4}' if value == "jam" else "KeyError") in run.calls().prompt.iloc[-1]


@pytest.mark.parametrize(("loop", "called"), [("open", []), ("closed", ["jam"])])
def test_imagined_moves_call_nothing(bill, loop, called):
    settings = {"transition": "imagined", "loop": loop}
    run = searchlens.run("tool-use", RECORD, method="tot-bfs", model="sim:1.0", settings=settings)
    assert (run.summary()["status"], bill()) == ("solved", called)


def test_without_its_plug_in_a_run_stops_and_can_go_on_later(tmp_path):
    PLUGGED_IN["TOOLS"].clear()
    with pytest.raises(searchlens.BadInput, match=r"TOOLS = \[price\], with --plugin"):
        searchlens.run("tool-use", RECORD, method="react", model="sim:1.0")
    searchlens.load_plugin(tmp_path / "shop.py")
    assert searchlens.resume(searchlens.runs()[0]).summary()["status"] == "solved"


def test_mistakes_name_their_fix(tmp_path):
    (path := tmp_path / "bad.py").write_text("async def wait(): pass\nTOOLS = [wait]")
    with pytest.raises(searchlens.BadInput, match="not with async def"):
        searchlens.load_plugin(path)
    with pytest.raises(searchlens.BadInput, match="true or false"):
        searchlens.run("tool-use", RECORD.replace("true", '"yes"'), method="react")


def test_the_example_runs():
    searchlens.load_plugin(plug_in := ROOT / "examples" / "tools.py")
    file = plug_in.with_suffix(".json")
    run = searchlens.run("tool-use", file=file, method="react", model="sim:1.0")
    assert states(run)[-1] == "weekday(2028-02-29)\n→ Tuesday\nfinish()"
    assert plug_in.read_text("utf-8") in (ROOT / "docs/how-to/plug-ins.md").read_text("utf-8")


def test_a_tool_that_could_never_be_called_rightly_is_explained(server, tmp_path):
    record = json.dumps({"request": "Price jam.", "tools": [{"name": "price", "real": True}]})
    with pytest.raises(searchlens.BadInput, match=r'needs a value.*"values"'):
        scripted(server, "tool-use", record, "react", lambda prompt: "price()")
    (path := tmp_path / "sums.py").write_text("def add(a, b): ...\nTOOLS = [add]")
    with pytest.raises(searchlens.BadInput, match="add needs more"):
        searchlens.load_plugin(path)
