import re
import sqlite3
from contextlib import closing

import pytest

import searchlens
from searchlens import kit
from tests.engine.methods.autohd.cases import evolve, search
from tests.support import ROOT


def page(name):
    return (ROOT / name).read_text("utf-8")


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


@pytest.mark.parametrize("name", ["README.md", "docs/python.md"])
def test_the_python_examples_run(name):
    exec(example(name, "python"), {})
    assert [run.summary()["parent"] is None for run in searchlens.runs()] == [True, False]


def test_the_sql_example_runs(db):
    searchlens.run("game24", method="tot-bfs")
    with closing(sqlite3.connect(db)) as connection:
        rows = connection.execute(example("docs/storage.md", "sql")).fetchall()
    assert [row[0] for row in rows] == ["evaluator", "policy"]


def test_the_plug_in_examples_are_the_tested_files_and_short():
    shown = re.findall(r"```python\n(.*?)```", page("docs/plugins.md"), re.DOTALL)
    assert shown[:2] == [page("examples/jugs.py"), page("examples/hill_climbing.py")]
    assert all(len(text.splitlines()) < 40 for text in shown)


def test_the_recipe_and_the_inputs_shown_run(tmp_path):
    (recipe := tmp_path / "recipe.toml").write_text(example("docs/parts.md", "toml"))
    inputs = re.findall(r"```(?:text|json)\n(.*?)```", page("docs/language-tasks.md"), re.DOTALL)
    for task, text in zip(["knowledge-graph", "tool-use", "dialogue"], inputs, strict=True):
        settings = {"transition": "imagined"}
        run = searchlens.run(task, text, method=recipe, model="sim:1.0", settings=settings)
        assert run.summary()["status"] == "solved"


def test_the_heuristic_shown_runs_and_autohds_fields_are_listed(tmp_path):
    run = search(tmp_path, example("docs/heuristics.md", "python"), solutions=2)
    evolution = searchlens.show(evolve(pause_at=2))
    assert run.summary()["status"] == "solved"
    results = evolution["results"]
    for field in [
        *run.summary(),
        *evolution,
        *evolution["heuristics"][0],
        *results,
        *results["best"],
    ]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/cli.md")), field


def test_searchbenchs_fields_are_listed():
    run = searchlens.run("traffic", method="sb-astar", model="sim:1.0")
    shown, found = searchlens.show(run), searchlens.profile(run)
    records = [shown, shown["verdict"], shown["tries"][0], searchlens.scoreboard()[0], found]
    for field in [name for record in [*records, found["program"]] for name in record]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/cli.md")), field


def test_the_debuggers_fields_are_listed():
    run = searchlens.run("game24", method="tot-bfs", model="sim:0.3")
    why, stats = searchlens.why(run, repeats=1), searchlens.stats(run)
    records = [why, why["repeats"], stats, stats["roles"][0], stats["calibration"]]
    records += [searchlens.compare(run, why["fix_run"]), searchlens.causes()[0]]
    records += [searchlens.find(run, "4")[0], searchlens.reask(run, 1)[0]]
    for field in [name for record in records for name in record]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/cli.md")), field


def test_the_lesson_shown_opens_and_its_fields_are_listed(tmp_path):
    (path := tmp_path / "mine.md").write_text(example("docs/lessons.md", "markdown"))
    lesson = searchlens.open_lesson(path, seeds=1)
    [asked] = searchlens.run("game24", method="cot", model="you").summary()["questions"]
    row = lesson["frequency"][0]
    assert lesson["shows"]
    for field in [*lesson, *lesson["stops"][0], *row, *row["runs"][0], *asked]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/cli.md")), field


def test_the_sweep_shown_is_valid_and_its_fields_are_listed(tmp_path):
    (path := tmp_path / "sweep.toml").write_text(example("docs/sweeps.md", "toml"))
    told = searchlens.estimate_sweep(path)
    assert (told["runs"], told["skipped"]) == (108, [])
    for field in told:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/cli.md")), field


def test_every_file_that_the_manual_names_exists():
    manual = "".join(path.read_text("utf-8") for path in ROOT.glob("docs/*.md"))
    named = re.findall(r"`((?:engine|pages|searchlens|storage|viz|tests)/[\w./]*)`", manual)
    assert len(named) > 50 and [path for path in named if not (ROOT / path).exists()] == []


def test_every_link_in_the_manual_leads_somewhere():
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(
            r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", path.read_text("utf-8")
        ):
            target = path.parent / file if file else path
            assert target.exists(), (path.name, file)
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                slugs = [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
                assert anchor in slugs, (path.name, anchor)


def test_every_task_method_and_part_is_in_the_manual():
    for name, entries in [
        ("tasks", searchlens.list_tasks()),
        ("methods", searchlens.list_methods()),
        ("parts", searchlens.list_parts()),
        ("plugins", [{"name": name} for name in kit.__all__]),
    ]:
        for entry in entries:
            assert re.search(rf"`{entry['name']}[`(]", page(f"docs/{name}.md")), entry["name"]


def test_the_public_surface_is_listed():
    for name in searchlens.__all__:
        assert getattr(searchlens, name)
        assert re.search(rf"`{name}\b", page("docs/python.md"))
    shown = searchlens.show(searchlens.run("game24", method="tot-bfs", pause_at=1))
    for field in [*shown, *shown["tree"][0], *shown["call_log"][0]]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/cli.md")), field


def test_the_data_set_example_runs_and_evals_fields_are_listed():
    exec(example("docs/data-sets.md", "python"), names := {})
    report = names["report"]
    assert len(names["frame"]) == 12
    records = [report, *(report[part][0] for part in ("methods", "differences", "problems"))]
    for field in [name for record in records for name in record]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/cli.md")), field
