"""A run re-executes after the prompts and defaults that it ran with have been changed."""

import gzip
from dataclasses import replace

import pytest

import searchlens
from engine.methods import all_methods
from engine.registry import built_in as declared
from engine.roles.templates import built_in
from engine.tasks.game24 import Game24
from engine.tasks.word_problem import WordProblem
from tests.support import DATA, steps_of

OPTIONS = {"method": "rap", "model": "sim:0.7", "seed": 2, "settings": {"iterations": 2}}


def replace_method(monkeypatch, name, **changes):
    methods = declared("engine.methods", "METHODS")
    changed = [replace(each, **changes) if each.name == name else each for each in methods]

    def listed(package, attribute):
        return changed if attribute == "METHODS" else declared(package, attribute)

    monkeypatch.setattr("engine.registry.built_in", listed)


def reword_the_templates(monkeypatch):
    better = {name: f"Be careful. {text}" for name, text in built_in().items()}
    for module in ("engine.defaults.current", "engine.roles.consult"):
        monkeypatch.setattr(f"{module}.built_in", lambda *_: better)


def reword_the_tasks(monkeypatch):
    for kind in (Game24, WordProblem):
        monkeypatch.setattr(kind, "move_format", "Write it neatly.")


def lower_the_depth_limit(monkeypatch):
    for kind in (Game24, WordProblem):
        monkeypatch.setattr(kind, "horizon", 2)


def narrow_the_policy(monkeypatch):
    replace_method(monkeypatch, "rap", policy=replace(all_methods()["rap"].policy, breadth=2))


improvements = pytest.mark.parametrize(
    "improve", [reword_the_templates, reword_the_tasks, lower_the_depth_limit, narrow_the_policy]
)


@improvements
def test_a_run_keeps_what_it_began_with_and_a_new_one_does_not(improve, monkeypatch, tmp_path):
    whole = searchlens.run("word-problem", **OPTIONS).summary()["digest"]
    paused = searchlens.run("word-problem", pause_at=4, **OPTIONS)
    file = searchlens.export(paused, tmp_path / "run.json")
    improve(monkeypatch)
    assert searchlens.run("word-problem", **OPTIONS).summary()["digest"] != whole
    [copy] = searchlens.import_file(file, db=tmp_path / "other.db")
    for run in (searchlens.branch(paused, 2), searchlens.resume(paused), searchlens.resume(copy)):
        assert run.summary()["digest"] == whole


@improvements
def test_runs_of_the_first_release_get_its_defaults(improve, monkeypatch, db):
    db.write_bytes(gzip.decompress((DATA / "releases/0.1.0/runs.db.gz").read_bytes()))
    improve(monkeypatch)
    runs = [run for run in searchlens.runs() if run.summary()["method"] in ("tot-bfs", "rap")]
    assert len(runs) == 4 and all(searchlens.verify(run)["identical"] for run in runs)


def test_no_line_is_lit_in_pseudocode_that_has_been_rewritten(monkeypatch):
    run = searchlens.run("game24", method="tot-bfs", pause_at=2)
    monkeypatch.setattr(type(all_methods()["tot-bfs"]), "pseudocode", lambda *_: ["function new"])
    lines = [step.why.line for step in steps_of(searchlens.resume(run))]
    assert all(lines[1:3]) and len(lines) > 4 and not any(lines[3:])
