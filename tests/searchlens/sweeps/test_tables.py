"""The papers' tables, and the evolutions that come before a sweep's AutoHD runs."""

import re
from pathlib import Path

import pytest

import searchlens
from searchlens.cli.sweeps_output import comparison_words
from searchlens.location import open_database
from searchlens.sweeps.file import read_sweep
from searchlens.sweeps.plan import plan_sweep
from searchlens.sweeps.tables.shelf import path_of, table_text
from storage.runs import find_run
from tests.support import ROOT

NAMES = [entry["name"] for entry in searchlens.list_tables()]
PAPERS = {"autohd": "autohd.txt", "align": "align-while-search.txt"}
OWN = """
tasks = [{ name = "blocksworld", settings = { blocks = 3, plan_length = [2, 4] } }]
instances = 2
methods = ["io", { name = "autohd-astar", settings = { heuristic = "evolve" } }]
evolve = { pool = 2, generations = 0, validation = 4, blocks = 3 }

[table]
paper = "A <b>paper</b>"
title = "Ours"
differs = ["Three blocks."]
columns = [{ title = "Short", settings = { plan_length = 2 } }, { title = "All" }]
rows = [
  { title = "IO", method = "io", paper = { Big = [12.5, 10] } },
  { title = "AutoHD", method = "autohd-astar", paper = { Big = [90, 80] } },
  { title = "Tuned", missing = "It is trained.", paper = { Big = [99, 98] } },
]
"""
HEURISTIC = "Nothing.\n```python\ndef heuristic(state, goal):\n    return 0\n```"


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    (path := tmp_path / "own.toml").write_text(OWN)
    return path


def printed(name):
    """The table's lines of figures in the paper's text, from the top. A dash is None."""
    paper, number = name.split("-")
    if not (path := ROOT.parent / "shared" / "papers" / PAPERS[paper]).exists():
        pytest.skip("The paper's text is not here.")
    parts = path.read_text("utf-8").split("\n\n")
    caption = next(i for i, part in enumerate(parts) if part.startswith(f"Table {number}:"))
    lines = parts[caption + (1 if paper == "autohd" else -1)].splitlines()
    cells = ([x for x in line.split("\t") if re.fullmatch(r"[\d.]+|-", x)] for line in lines)
    return [[None if x == "-" else float(x) for x in line] for line in cells if line]


@pytest.mark.parametrize("name", NAMES)
def test_every_figure_is_the_papers(name):
    table = read_sweep(path_of(name).read_text("utf-8"), name).table
    models = list(dict.fromkeys(model for row in table.rows for model in row.paper))
    if len(table.columns) == 1:
        ours = [[row.paper.get(model, [None])[0] for model in models] for row in table.rows]
    else:
        ours = [row.paper[model] for model in models for row in table.rows if model in row.paper]
    assert ours == printed(name)


@pytest.mark.parametrize("name", NAMES)
def test_every_cell_has_runs_planned_and_nothing_is_left_out(name):
    text = table_text(path_of(name), None, None, {"instances": 1, "seeds": 1})
    plan, table = plan_sweep(open_database(), text, Path(name)), read_sweep(text, name).table
    assert plan.skipped == [] and table.differs
    for row in table.rows:
        for column in table.columns:
            assert any(
                job.spec.method in row.methods
                and column.task in ("", job.spec.task)
                and (row.settings | column.settings).items() <= job.varied.items()
                for job in plan.jobs
            ), (row.title, column.title)


def test_one_command_evolves_searches_and_sets_the_results_beside_the_papers(own, cli):
    assert cli("table", str(own), "--estimate")[1]["runs"] == 9 and not searchlens.runs()
    code, report = cli("table", str(own), "--model", "sim:1.0")
    assert (code, report["complete"], report["simulated"]) == (0, True, True)
    io, autohd, tuned = report["rows"]
    assert [(cell["value"], cell["runs"]) for cell in autohd["result"]] == [(1, 2), (1, 4)]
    assert io["paper"] == [{"model": "Big", "figures": [0.125, 0.1]}]
    assert (tuned["missing"], tuned["result"]) == ("It is trained.", [None, None])

    specs = {run.id: find_run(open_database(), run.id).spec for run in searchlens.runs()}
    [evolution] = report["evolutions"]
    best = searchlens.open_run(evolution).summary()["results"]["best"]["id"]
    searches = [spec for spec in specs.values() if spec.method == "autohd-astar"]
    assert [spec.settings["heuristic"] for spec in searches] == [best] * 4
    assert searchlens.paper_table(own, model="sim:1.0") == report and len(searchlens.runs()) == 9

    words = comparison_words(report)
    assert re.search(r"IO +Yours: sim:1.0 \(simulated\) +100.0% .*\n +Paper: Big +12.5% ", words)
    assert "Not run: Tuned. It is trained." in words and "- Three blocks." in words
    manual = (ROOT / "docs/reference/json.md").read_text("utf-8")
    for field in [*report, *io, *io["result"][0], *searchlens.list_tables()[0]]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", manual), field


def test_an_evolution_never_validates_on_an_instance_that_is_tested():
    # There are only nine scrambles of one turn.
    text = """tasks = "cube"\ninstances = 6\nmethods = "autohd-greedy"
    settings = { length = 1, heuristic = "evolve" }\nevolve = { length = 1 }"""
    evolution, *searches = plan_sweep(open_database(), text, Path("s")).jobs
    validation = evolution.spec.instances["validation"]
    assert len(validation) == 3 and not {job.spec.input for job in searches} & {*validation}


def test_a_real_model_goes_on_from_a_spent_budget_and_is_not_labelled_simulated(own, server):
    server.answer = lambda prompt, body: HEURISTIC if "heuristic" in prompt else "(pick-up a)"
    given = {"model": "openai:m", "base_url": server.url, "instances": 1, "settings": {"budget": 1}}
    own.write_text(f"budget.calls = 1{OWN}")
    assert not searchlens.paper_table(own, **given)["complete"]
    assert [run.summary()["method"] for run in searchlens.runs()] == ["autohd-evolve"]
    own.write_text(OWN)
    report = searchlens.paper_table(own, **given)
    assert (report["complete"], report["simulated"]) == (True, False)
    assert sum("Write such a heuristic" in str(request) for request in server.requests) == 2


def test_with_no_working_heuristic_the_other_rows_are_still_run(own, server, capsys):
    server.answer = lambda prompt, body: "I cannot."
    report = searchlens.paper_table(own, model="openai:m", base_url=server.url, instances=1)
    io, autohd, _ = report["rows"]
    assert (io["result"][1]["value"], autohd["result"]) == (0, [None, None])
    assert "made no heuristic that runs" in capsys.readouterr().err


def test_steps_are_the_real_moves_of_an_episode():
    report = searchlens.paper_table("align-3", model="sim:1.0", instances=1, seeds=1, workers=1)
    solved, steps = report["rows"][-1]["result"]
    assert (solved["value"], steps["value"]) == (1, searchlens.runs()[-1].summary()["cost"])


def test_one_real_model_is_never_paired_with_the_files_simulated_one():
    def models(*given):
        return read_sweep(table_text(path_of("autohd-6"), *given, {}), "t").models

    small, large = {"default": "openai:s"}, {"default": "openai:l"}
    assert models("openai:s", None) == [small]
    assert models("openai:s", "openai:l") == [small, large | {"evaluator": "openai:s"}, large]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[12.5, 10]", "[12.5]", "Give lists of 2"),
        ('method = "io", ', "", "has no method"),
        ("pool = 2", "pond = 2", r"\[evolve\] sets up: Unknown setting 'pond'"),
        ('"evolve"', '"example"', r"Nothing uses \[evolve\]"),
        (OWN[OWN.index("[table]") :], "", r"has no \[table\]"),
    ],
    ids=["figures", "method", "setting", "unused", "table"],
)
def test_a_faulty_file_names_its_fix(own, old, new, said):
    own.write_text(OWN.replace(old, new))
    with pytest.raises(searchlens.BadInput, match=said):
        searchlens.paper_table(own, estimate_only=True)
