import base64
import csv
import gzip
import json
import re
from xml.etree import ElementTree

import openai
import pytest

import searchlens
from searchlens.demos.__main__ import picture_of
from searchlens.demos.catalogue import DEMOS, run_of
from searchlens.exporting import anonymity
from searchlens.location import open_database
from storage.investigations import read_investigation
from tests.stand_in import error
from tests.support import scripted

pytestmark = pytest.mark.usefixtures("in_bulk")
HOSTILE = '=HYPERLINK("x") </text></script> \\N &amp; "q" \x07'


def held_by(path):
    packed = re.search(r'id="runs">(.*?)</script>', path.read_text("utf-8"))[1]
    return gzip.decompress(base64.b64decode(packed)).decode()


@pytest.fixture
def hostile(server):
    return scripted(
        server, "word-problem", None, "cot", lambda _: f"{HOSTILE} so 2 + 2 = 4\nAnswer: 1"
    )


def test_a_run_of_500_nodes_takes_under_2_mb(tmp_path):
    run = searchlens.run(
        "cube", "R U F2 R' U", method="tot-bfs", settings={"width": 20, "breadth": 12}
    )
    assert run.summary()["nodes"] >= 500
    path = searchlens.export(run, tmp_path / "demo.html")
    assert path.stat().st_size < 2_000_000
    drawn = json.loads(held_by(path))["drawings"][run.id]
    assert set(drawn) == {node["state"] for node in searchlens.show(run)["tree"]}


def test_figures_show_the_tree_as_it_stood(tmp_path):
    run = searchlens.run("game24", method="tot-bfs")
    nodes = searchlens.show(run, 2)["tree"]
    svg = ElementTree.parse(searchlens.export(run, tmp_path / "t.svg", at=2)).getroot()
    assert {g.get("id") for g in svg} - {None} == {f"node-{node['id']}" for node in nodes}
    assert "(simulated) · step 2" in "".join(svg.itertext())
    dot = searchlens.export(run, tmp_path / "t.dot", at=2).read_text("utf-8")
    assert re.findall(r"n(\d+) -> n(\d+)", dot) == [(n["parent"], n["id"]) for n in nodes[1:]]


def test_a_large_trees_figure_keeps_the_solution_and_counts_the_rest(tmp_path):
    run = searchlens.run("game24", method="bfs", model="exact")
    svg = ElementTree.parse(searchlens.export(run, tmp_path / "t.svg")).getroot()
    [goal] = [node["id"] for node in searchlens.show(run)["tree"] if node["status"] == "goal"]
    assert f"node-{goal}" in [g.get("id") for g in svg] and float(svg.get("height")) < 1200
    assert re.search(r"\+\d+ more", "".join(svg.itertext()))


def test_a_reply_stays_text_in_figures_and_tables(tmp_path, hostile):
    svg = ElementTree.parse(searchlens.export(hostile, tmp_path / "t.svg")).getroot()
    assert '=HYPERLINK("x") </text>' in "".join(svg.itertext())
    dot = searchlens.export(hostile, tmp_path / "t.dot").read_text("utf-8")
    assert '=HYPERLINK(\\"x\\") </text></script> \\\\N &amp;amp;' in dot
    for table, column in [("nodes", "action"), ("calls", "reply")]:
        with searchlens.export(hostile, tmp_path / "t.csv", table=table).open(newline="") as file:
            rows = list(csv.DictReader(file))
        assert any(row[column].startswith("'=HYPERLINK") for row in rows)
        assert not any(cell.startswith(("=", "+", "@")) for row in rows for cell in row.values())


def test_options_leave_out_prompts_and_the_author(tmp_path, server, monkeypatch):
    monkeypatch.setattr(anonymity.getpass, "getuser", lambda: "quillon")
    said = (
        "See /home/quillon/x.py, quillon@lab.example or https://lab.example/a. Quillon.\nAnswer: 1"
    )
    run = scripted(server, "word-problem", None, "cot", lambda _: said, "openai:ft:m:our-lab:v1")
    run.annotate("Secret name", "Secret notes")
    run.bookmark(1, "A caption")
    branch = searchlens.branch(run, at=1, name="Secret branch")
    whole = held_by(searchlens.export(run, tmp_path / "whole.html"))
    traces = ["Secret", "uillon", "lab.example", "our-lab", run.id, branch.id]
    assert all(trace in whole for trace in [*traces, "step by step"]) and "127.0.0.1" not in whole
    for name, table in [
        ("b.html", "nodes"),
        ("b.svg", "nodes"),
        ("b.csv", "calls"),
        ("b/", "nodes"),
    ]:
        path = searchlens.export(
            run, f"{tmp_path}/{name}", table=table, anonymous=True, prompts=False
        )
        text = held_by(path) if name == "b.html" else path.read_text("utf-8")
        assert [trace for trace in [*traces, "step by step"] if trace in text] == []
    assert "A caption" in held_by(tmp_path / "b.html")


def test_an_export_without_prompts_holds_no_system_prompt(tmp_path, server):
    run = scripted(server, "word-problem", None, "cot", lambda _: "Answer: 1", system_prompt="Zork")
    branch = searchlens.branch(run, at=0, settings={"system_prompt": "Quux"})
    whole = held_by(searchlens.export(branch, tmp_path / "whole.html"))
    assert "Zork" in whole and "Quux" in whole
    bare = held_by(searchlens.export(branch, tmp_path / "bare.html", prompts=False))
    assert "Zork" not in bare and "Quux" not in bare


def test_anonymity_spares_the_data_and_finds_less_obvious_names(tmp_path, server, monkeypatch):
    monkeypatch.setattr(anonymity.getpass, "getuser", lambda: "value")
    (recipe := tmp_path / "r.toml").write_text('name = "steps"\nbased_on = "tot-bfs"')
    run = searchlens.run("game24", method=recipe)
    [held] = json.loads(held_by(searchlens.export(run, tmp_path / "a.html", anonymous=True)))[
        "runs"
    ]
    assert "value" in held["steps"][2]["change"]["patches"][0]
    assert held["setting"]["display"]["method_title"].startswith("A variant")
    (log := tmp_path / "zedlab.csv").write_text("id,parent,state\n1,,a\n2,1,b\n")
    runs = searchlens.import_file(log)
    for model in ("openai:zedlab/llama", "openai:/scratch/zedlab/llama"):
        runs.append(scripted(server, "word-problem", None, "cot", lambda _: "Answer: 1", model))
    text = held_by(searchlens.export(runs, tmp_path / "b.html", anonymous=True))
    assert "zedlab" not in text and "llama" in text


def all_text_in(path):
    files = sorted(path.parent.iterdir()) if path.name == "index.html" else [path]
    replays = [file for file in files if 'id="runs"' in file.read_text("utf-8")]
    pages = (re.sub(r'id="runs">.*?</script>', "", file.read_text("utf-8")) for file in files)
    return "".join([*pages, *map(held_by, replays)])


def test_no_anonymous_format_holds_a_name_that_its_run_ever_held(tmp_path, server):
    (recipe := tmp_path / "vexfile.toml").write_text('name = "vexrecipe"\nbased_on = "tot-bfs"')
    options = {"base_url": server.url, "settings": {"width": 2, "breadth": 3, "samples": 1}}
    family = [
        searchlens.run(
            "game24", method=recipe, model="openai:vexfirst/a", name="vexname", **options
        )
    ]
    for step, model in [
        (1, "openai:vexmiddle/b"),
        (3, {"evaluator": "openai:ft:c:vextuned:1", "policy": "openai:/data/vexpath/d"}),
        (6, "sim"),
    ]:
        family.append(searchlens.branch(family[-1], step, model=model))
    family[1].annotate("vexrenamed", "vexnotes")
    (log := tmp_path / "vexlog.csv").write_text("id,parent,state\n1,,a\n2,1,b\n")
    [imported] = searchlens.import_file(log, model="vexgiven/e")
    with searchlens.trace(name="vextrace") as t:
        t.node("root")
        client = t.wrap(openai.OpenAI(base_url=server.url, api_key="made-up"))
        messages = [{"role": "user", "content": "Now: 1 2"}]
        client.chat.completions.create(model="vextraced/f", messages=messages)
        t.node("another root")
    traced = searchlens.runs()[-1]
    formats = [(name, {}) for name in ("x.html", "site/", "x.svg", "x.dot", "x.csv")]
    formats += [("x.csv", {"table": "calls"}), ("x.html", {"branches": False})]

    def names(anonymous):
        paths = (
            searchlens.export(run, f"{tmp_path}/{name}", anonymous=anonymous, **choices)
            for run in (family[-1], imported, traced)
            for name, choices in formats
        )
        sought = "|".join(["\\bvex[a-z]{3,}", *(run.id for run in searchlens.runs())])
        return {name for path in paths for name in re.findall(sought, all_text_in(path))}

    held = "first middle tuned path recipe name renamed notes log given trace traced"
    assert names(anonymous=False) >= {f"vex{name}" for name in held.split()}
    assert names(anonymous=True) == set()


def test_a_servers_error_is_in_no_replay(tmp_path, server):
    with pytest.raises(searchlens.ModelFailure) as failure:
        scripted(server, "game24", None, "cot", lambda _: error(400, "zedlab has no quota"))
    text = held_by(searchlens.export(failure.value.run, tmp_path / "a.html"))
    assert "zedlab" not in text and "127.0.0.1" not in text


def test_several_runs_make_a_site(tmp_path, cli):
    runs = [searchlens.run("game24", method=method).id for method in ("cot", "rap")]
    assert cli("export", *runs, "-o", tmp_path / "site")[1]["path"].endswith("index.html")
    links = re.findall(r'<a href="(.*?)"', (tmp_path / "site/index.html").read_text("utf-8"))
    assert [json.loads(held_by(tmp_path / "site" / x))["first"]["run"] for x in links] == runs


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["-o", "x.png"], "End the name in"),
        (["-o", "x.svg", "--at", "999"], "has no step 999"),
        (["-o", "x.json", "--anonymous"], "nothing left out"),
        (["-o", "missing/x.html"], "Cannot write"),
    ],
)
def test_an_impossible_export_is_explained(cli, tmp_path, monkeypatch, words, said):
    monkeypatch.chdir(tmp_path)
    status, result = cli("export", searchlens.run("game24", method="cot").id, *words)
    assert status == 2 and said in result["error"] and not list(tmp_path.glob("*x.*"))


def test_bookmarks_are_kept_in_order_and_travel_with_the_run(tmp_path, cli):
    run = searchlens.run("game24", method="tot-bfs")
    for step, caption in [(3, "Late"), (1, "Early"), (2, "Gone"), (2, "")]:
        marks = cli("bookmark", run.id, "--at", step, "--caption", caption)[1]
    assert [mark["caption"] for mark in marks] == ["Early", "Late"]
    [copy] = searchlens.import_file(searchlens.export(run, tmp_path / "run.json"))
    assert cli("bookmark", copy.id)[1] == marks
    assert cli("bookmark", run.id, "--at", 0, "--caption", "x", "--node", 5)[0] == 2


@pytest.mark.parametrize("demo", DEMOS.values(), ids=DEMOS)
def test_a_demo_is_as_its_card_says(demo):
    """After a change to a demo, `python -m searchlens.demos` draws the pictures again."""
    run = run_of(open_database(), demo)
    assert demo.picture.read_text("utf-8") == picture_of(open_database(), demo)
    assert run.model.startswith(demo.model) and run.simulated == demo.model.startswith("sim:")
    assert (run.status == "failed") == (demo.diagnosed or demo.name == "real-household")
    assert demo.method or run.display.fixed or searchlens.verify(run.id)["identical"]


def test_a_recording_comes_with_the_rollouts_that_diagnosed_it():
    run, again = (run_of(open_database(), DEMOS["real-rollouts"]) for _ in range(2))
    found = searchlens.why(again.id)
    assert (found["evidence"], found["node"], len(searchlens.runs())) == ("rollouts", "1", 1)
    for sample in read_investigation(open_database(), run).survey.samples:
        assert searchlens.open_run(sample.run).summary()["calls"] == sample.calls


def test_the_demos_have_each_family():
    families = {method["name"]: method["family"] for method in searchlens.list_methods()}
    shown = {
        families.get(demo.method, "Heuristic as code") for demo in DEMOS.values() if demo.method
    }
    assert shown == set(families.values())
