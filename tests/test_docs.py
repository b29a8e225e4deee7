import re
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import searchlens
from docs import generate
from searchlens import kit
from tests.engine.methods.autohd.cases import evolve, search
from tests.support import COMMAND, ROOT


def page(name):
    return (ROOT / name).read_text("utf-8")


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def test_the_python_example_runs():
    exec(example("README.md", "python"), {})
    assert [run.summary()["parent"] is None for run in searchlens.runs()] == [True, False]


def test_the_sql_example_runs(db):
    searchlens.run("game24", method="tot-bfs")
    with closing(sqlite3.connect(db)) as connection:
        rows = connection.execute(example("docs/reference/storage.md", "sql")).fetchall()
    assert [row[0] for row in rows] == ["evaluator", "policy"]


def test_the_plug_in_examples_are_the_tested_files_and_short():
    shown = re.findall(r"```python\n(.*?)```", page("docs/how-to/plug-ins.md"), re.DOTALL)
    assert shown[:2] == [page("examples/jugs.py"), page("examples/hill_climbing.py")]
    assert all(len(text.splitlines()) < 40 for text in shown)


def test_the_recipe_and_the_inputs_shown_run(tmp_path):
    (recipe := tmp_path / "recipe.toml").write_text(example("docs/how-to/recipes.md", "toml"))
    inputs = re.findall(r"```(?:text|json)\n(.*?)```", page("docs/reference/inputs.md"), re.DOTALL)
    for task, text in zip(["knowledge-graph", "tool-use", "dialogue"], inputs, strict=True):
        settings = {"transition": "imagined"}
        run = searchlens.run(task, text, method=recipe, model="sim:1.0", settings=settings)
        assert run.summary()["status"] == "solved"


def test_the_heuristic_shown_runs_and_autohds_fields_are_listed(tmp_path):
    run = search(tmp_path, example("docs/how-to/heuristics.md", "python"), solutions=2)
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
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/reference/json.md")), field


def test_searchbenchs_fields_are_listed():
    run = searchlens.run("traffic", method="sb-astar", model="sim:1.0")
    shown, found = searchlens.show(run), searchlens.profile(run)
    records = [shown, shown["verdict"], shown["tries"][0], searchlens.scoreboard()[0], found]
    for field in [name for record in [*records, found["program"]] for name in record]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/reference/json.md")), field


def test_the_debuggers_fields_are_listed():
    run = searchlens.run("game24", method="tot-bfs", model="sim:0.3")
    why, stats = searchlens.why(run, repeats=1), searchlens.stats(run)
    records = [why, why["repeats"], stats, stats["roles"][0], stats["calibration"]]
    records += [searchlens.compare(run, why["fix_run"]), searchlens.causes()[0]]
    records += [searchlens.find(run, "4")[0], searchlens.reask(run, 1)[0]]
    for field in [name for record in records for name in record]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/reference/json.md")), field


def test_the_lesson_shown_opens_and_its_fields_are_listed(tmp_path):
    (path := tmp_path / "mine.md").write_text(example("docs/how-to/lessons.md", "markdown"))
    lesson = searchlens.open_lesson(path, seeds=1)
    [asked] = searchlens.run("game24", method="cot", model="you").summary()["questions"]
    row = lesson["frequency"][0]
    assert lesson["shows"]
    for field in [*lesson, *lesson["stops"][0], *row, *row["runs"][0], *asked]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/reference/json.md")), field


def test_the_sweep_shown_is_valid_and_its_fields_are_listed(tmp_path):
    (path := tmp_path / "sweep.toml").write_text(example("docs/how-to/sweeps.md", "toml"))
    told = searchlens.estimate_sweep(path)
    assert (told["runs"], told["skipped"]) == (108, [])
    for field in told:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/reference/json.md")), field


def test_every_file_that_the_manual_names_exists():
    manual = "".join(path.read_text("utf-8") for path in ROOT.glob("docs/**/*.md"))
    named = re.findall(r"`((?:engine|pages|searchlens|storage|viz|tests)/[\w./]*)`", manual)
    assert len(named) > 50 and [path for path in named if not (ROOT / path).exists()] == []


def test_every_link_in_the_manual_leads_somewhere():
    for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        for file, anchor in re.findall(
            r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", path.read_text("utf-8")
        ):
            target = path.parent / file if file else path
            assert target.exists(), (path.name, file)
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                slugs = [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
                slugs += [f"{slug}-1" for slug in slugs if slugs.count(slug) > 1]
                assert anchor in slugs, (path.name, anchor)


def test_the_index_links_every_page():
    docs = ROOT / "docs"
    pages = {path.relative_to(docs).as_posix() for path in docs.rglob("*.md")} - {"README.md"}
    assert [name for name in pages if f"({name})" not in page("docs/README.md")] == []


@pytest.mark.parametrize("name", generate.PAGES)
def test_the_generated_pages_are_up_to_date(name):
    is_fresh = page(f"docs/reference/{name}") == generate.text_of(name)
    assert is_fresh, f"docs/reference/{name} is stale. Run `python -m docs.generate`."


def test_every_public_name_says_what_it_does():
    assert [name for name, value in generate.public_api().items() if not value.__doc__] == []
    assert [name for name in kit.__all__ if f"\n\n{name}\n    " not in kit.__doc__] == []


def follow(tutorial, replacements):
    """Runs a tutorial's `searchlens` commands, in which RUN is the first run."""
    run = "RUN"
    for line in re.findall(r"(?m)^ *searchlens (.*)", page(f"docs/tutorials/{tutorial}.md")):
        words = [(replacements | {"RUN": run}).get(word, word) for word in shlex.split(line)]
        words = [str(ROOT / word) if word.startswith("examples/") else word for word in words]
        done = subprocess.run([*COMMAND, *words], capture_output=True, encoding="utf-8")
        assert done.returncode == 0, (line, done.stderr)
        if run == "RUN":
            run = searchlens.runs()[0].id


def test_the_debugging_tutorial_finds_the_fault_and_repairs_it():
    command = [sys.executable, ROOT / "examples/simulated_server.py", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            follow("debug", {"http://127.0.0.1:8024/v1": url, "python": sys.executable})
        finally:
            server.terminate()
    run, branch = searchlens.runs()
    why = searchlens.why(run)
    assert (why["lost_at"], why["cause"], why["node"], why["call"]) == (6, "evaluator", "4", "5")
    assert (branch.summary()["status"], branch.summary()["calls"]) == ("solved", 23)


def test_the_tutorial_on_showing_a_method_writes_its_files(tmp_path):
    files = {name: str(tmp_path / name) for name in ["demo.html", "tree.svg", "calls.csv"]}
    follow("show", files)
    assert [run.summary()["status"] for run in searchlens.runs()] == ["solved", "failed"]
    assert all((tmp_path / name).exists() for name in files)


def test_the_fields_of_show_are_listed():
    shown = searchlens.show(searchlens.run("game24", method="tot-bfs", pause_at=1))
    for field in [*shown, *shown["tree"][0], *shown["call_log"][0]]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/reference/json.md")), field


def test_the_data_set_example_runs_and_evals_fields_are_listed():
    exec(example("docs/how-to/data-sets.md", "python"), names := {})
    report = names["report"]
    assert len(names["frame"]) == 12
    records = [report, *(report[part][0] for part in ("methods", "differences", "problems"))]
    for field in [name for record in records for name in record]:
        assert re.search(rf"[`{{\s]{field}[`,}}]", page("docs/reference/json.md")), field
