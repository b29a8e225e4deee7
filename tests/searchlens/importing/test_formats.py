import json
import math
import pickle

import pytest

import searchlens
from searchlens.importing import export_posthoc, limits
from searchlens.location import open_database
from storage.recorder import Recorder
from storage.runs import find_run

TABLE = "id,parent,state,value\nc,b,4 6,0.5\na,,4 9 10 13,\nb,a,4 4 10,1e-1\nd,c,24,1\n"
TRACE = """\
version: 1.4.0
views: {main: [{$: rect, x: "${{ alert(1) }}"}]}
events:
  - {type: source, id: 0, x: 0, y: 0}
  - {type: destination, id: 3}
  - {type: expanding, id: "0", pId: "null"}
  - &near {type: generating, id: 1, pId: 0, f: 1e-05, x: 1, y: 0}
  - {<<: *near, id: 2, f: high, x: 0, y: 1}
  - {type: generating, id: 3, pId: 2, f: "7", x: 1, y: 1}
  - {type: clear}
  - {type: update, id: 3, pId: 1, f: 2}
  - {type: close, id: 3, pId: null}
  - {type: generating, id: no, pId: 99}
"""


def shape(run):
    states = {node["id"]: node["state"] for node in run["tree"]}
    return {n["state"]: (states.get(n["parent"]), n["depth"], n["value"]) for n in run["tree"]}


def posthoc_of(run_id, yaml):
    return export_posthoc(open_database(), find_run(open_database(), run_id), yaml)


def snapshot(parents, values):
    """As LLM Reasoners writes one. Each node selects its last edge."""
    edges = [
        {"id": n, "source": parent, "target": child, "data": {"Q": values[child], "reward": 0.5}}
        for n, (child, parent) in enumerate(parents.items())
    ]
    selected = {edge["source"]: edge["id"] for edge in edges}
    nodes = {
        node: {"id": node, "data": {"blocks": f"s{node}"}, "selected_edge": selected.get(node)}
        for node in [0, *parents]
    }
    return {"nodes": nodes, "edges": {edge["id"]: edge for edge in edges}}


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        f"```csv\n{TABLE}```\n",
        "\ufeffMy search\r\n\r\nID; Parent ID; State; Value\r\n3;2.0;4 6;0,5\r\n1;NaN;4 9 10 13\r\n"
        ";;;\r\n2;1.0;4 4 10;0,1\r\n4;3.0;24;1\r\n",
        '{"id": 2, "parent": "1", "state": "4 6", "value": 0.5}\n{"id": 0, "state": "4 9 10 13"}\n'
        '\n{"id": 1, "parent": 0, "state": "4 4 10", "value": "0.1"}\n'
        '{"id": 3, "parent": 2.0, "state": 24, "value": 1}',
    ],
    ids=["csv", "fenced", "spreadsheet", "jsonl"],
)
def test_a_table_is_read_in_any_order(load, text):
    [run] = load(text, "nodes.txt")
    assert shape(run) == {
        "4 9 10 13": (None, 0, None),
        "4 4 10": ("4 9 10 13", 1, 0.1),
        "4 6": ("4 4 10", 2, 0.5),
        "24": ("4 6", 3, 1),
    }
    assert (run["task"], run["status"]) == ("unknown", "finished")
    assert {"prompts", "visit counts"} <= set(run["lacks"])


def test_joined_tables_repeat_their_header(load):
    [run] = load("ID,Parent,Value\n0,,0.5\nID,Parent,Value\n1,0,1\n", "nodes.csv")
    assert [node["value"] for node in run["tree"]] == [0.5, 1]


@pytest.mark.parametrize(
    "rows", ["0;;0,5\n1;0;1,234", "0;;0.5\n1;0;1.234", "0;;1\n1;0;1,234", "0\t\t0,5\n1\t0\t1,234"]
)
def test_the_other_figures_show_which_mark_is_the_decimal_one(load, rows):
    [run] = load(rows[1].join(["id", "parent", f"value\n{rows}\n"]), "nodes.csv")
    assert run["tree"][1]["value"] == 1.234


@pytest.mark.parametrize("rows", ["0;;0,5\n1;0;2.000", "0;;0.5\n1;0;2,000", '0,,1\n1,0,"2,000"'])
def test_a_figure_that_may_be_in_thousands_is_refused(load, rows):
    with pytest.raises(searchlens.BadInput, match=r"line 3: its value, 2.000, may be in thousands"):
        load(rows[1].join(["id", "parent", f"value\n{rows}\n"]), "nodes.csv")


def test_a_log_tied_to_a_task_is_judged_by_its_rules(load):
    [solved] = load(TABLE, task="game24", input="4 9 10 13", model="mine")
    assert solved["solution"] == ["13 - 9 = 4", "10 - 4 = 6", "4 * 6 = 24"]
    boast = "id,parent,state,status\n0,,4 9 10 13,\n1,0,24,goal\n2,0,4 4 10,pruned\n"
    [failed] = load(boast, task="game24", input="4 9 10 13")
    assert [node["status"] for node in failed["tree"]] == ["expanded", "rejected", "pruned"]
    assert (solved["status"], failed["status"]) == ("solved", "failed")
    with pytest.raises(searchlens.BadInput, match="give the input"):
        load(TABLE, task="game24")


def test_posthoc_repeats_ids_and_changes_parents(load):
    [run] = load(TRACE, "a.trace.yaml")
    assert shape(run) == {
        "(0, 0)": (None, 0, None),
        "(1, 0)": ("(0, 0)", 1, 1e-05),
        "(0, 1)": ("(0, 0)", 1, None),
        "(1, 1)": ("(1, 0)", 2, 2),
        "no": (None, 0, None),
    }
    assert searchlens.show(run["id"], 3)["tree"][3]["parent"] == "2"
    [on_map] = load(TRACE, task="grid", input="S.\n.G")
    assert on_map["solution"] == [[0, 0], [1, 0], [1, 1]]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda events: {"eventList": events, "nodeStructure": []},
        lambda events: {"version": "1.0.5", "render": {}, "events": events},
        lambda events: f"version: 2.0.0\n---\nexample: []\n---\n{json.dumps(events)}\n",
    ],
)
def test_every_posthoc_version_may_pass_through_a_cycle(load, wrap):
    links = [("r", None), ("a", "r"), ("b", "a"), ("a", "b"), ("b", "r")]
    [run] = load(wrap([{"id": id, "pId": parent} for id, parent in links]))
    assert shape(run) == {"r": (None, 0, None), "b": ("r", 1, None), "a": ("b", 2, None)}


@pytest.mark.parametrize(
    ("task", "method", "yaml"), [("grid", "astar", True), ("game24", "tot-bfs", False)]
)
def test_a_posthoc_export_imports_as_the_same_tree(load, task, method, yaml):
    run = searchlens.show(searchlens.run(task, method=method, model="sim:1.0").id)
    [copy] = load(posthoc_of(run["id"], yaml))
    fields = ["parent", "state", "action", "depth", "value", "status"]
    before, after = ([[str(n[f]) for f in fields] for n in each["tree"]] for each in (run, copy))
    assert before == after
    assert json.loads(posthoc_of(run["id"], False))["events"][0]["id"] == "0"


def test_reasoners_snapshots_become_steps(load):
    first = snapshot({1: 0, 2: 0}, {1: 1, 2: -math.inf})
    first["nodes"][1]["data"] = {}
    [run] = load({"logs": [first, snapshot({1: 0, 3: 1, 2: 0}, {1: 4, 2: -math.inf, 3: 2})]})
    assert shape(run) == {
        "s0": (None, 0, None),
        "s1": ("s0", 1, 4),
        "s2": ("s0", 1, -math.inf),
        "s3": ("s1", 2, 2),
    }
    early = searchlens.show(run["id"], 2)["tree"]
    assert [(node["state"], node["value"]) for node in early[1:2]] == [(None, 1)]


@pytest.mark.parametrize("text", [TABLE.replace("1e-1", "nan"), TRACE])
def test_an_imported_run_survives_our_own_export(load, tmp_path, text):
    [run] = load(text, model="a model")
    [copy] = load(searchlens.export(run["id"], tmp_path / "run.json").read_bytes())
    assert all(copy[key] == run[key] for key in ("digest", "origin", "lacks", "model", "status"))


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
REFUSED = {
    "line 4: the parents form a cycle (a → b → a)": "id,parent\nr,\na,b\nb,a\n",
    "line 2: the parents form a cycle": '{"id": 0}\n{"id": 1, "parent": 1}',
    "line 14: the parents form a cycle": TRACE + "  - {id: 1, pId: 3}\n",
    "line 4: the parents form": '{"events": [\n{"id":1},\n{"id":2,"pId":1},\n{"id":1,"pId":2}]}',
    "the parents form a cycle (1 → 2 → 1)": {"logs": [snapshot({1: 2, 2: 1}, {1: 0, 2: 0})]},
    "line 2: the JSON is cut off": '{"id": 0}\n{"id": 1, "parent": nu',
    "line 13: the YAML is cut off": TRACE[:-5],
    "line 3: the YAML is cut off": "events:\n- id: 1\n- type: gener",
    "line 5: the last row is cut off": TABLE[:-4],
    "line 3: this row cannot be read": 'id,parent,state\n0,,a\n1,0,"b\nc',
    "line 2: the parent b has no row": TABLE[:32] + "\n",
    "line 6: the id a is on line 3 too": TABLE + "a,,x,1\n",
    "line 2: this row has 4 cells": "id,parent,state\n0,,1,2\n",
    "1,234, may be in thousands": 'id,parent,value\n0,,"1,234"\n',
    "Unknown status 'gaol'": "id,parent,status\n0,,gaol\n",
    "line 6: this looks like a row of totals": TABLE + "Total,,,1.6\n",
    "is a pickle": pickle.dumps({"logs": []}),
    "an import runs no code": "events: !!python/object/apply:builtins.list []",
    "aliases stand for over": BOMB + "events: []",
    "alias *a names nothing": "events: &a [*a]",
    "line 1: it is nested": "events: " + "[" * 100_000,
    "line 2: it is nested": '{"events":\n' + "[" * 101 + "]" * 101 + "}",
    "nor a log that SearchLens reads": "name,age\nAda,36\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(refusal, cause):
    assert cause in refusal(REFUSED[cause])


def test_limits_are_kept(refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DEPTH", 2)
    assert "2 levels of depth" in refusal(TABLE)
    monkeypatch.setitem(limits.MOST, "nodes", 3)
    assert "3 nodes" in refusal(TABLE)
    monkeypatch.setattr(limits, "MAX_LOG_BYTES", 10)
    assert "MB for another program's log" in refusal(TABLE)


def test_a_failure_while_storing_leaves_no_run(load, monkeypatch):
    derive = iter([Recorder.derive_tables])
    monkeypatch.setattr(Recorder, "derive_tables", lambda *args: next(derive)(*args))
    with pytest.raises(StopIteration):
        load([{"idx": 0, "ys": ["a"]}, {"idx": 1, "ys": ["b"]}])
    assert searchlens.runs() == []


@pytest.mark.parametrize("parent", ["parent", "pId"])
def test_a_chain_10_000_deep_imports_children_first(load, parent):
    rows = [{"id": n, parent: n - 1 if n else None} for n in range(10_000, -1, -1)]
    [run] = load(rows if parent == "parent" else {"events": rows})
    assert shape(run)["10000"] == ("9999", 10_000, None)
