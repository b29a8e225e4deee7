"""What the fuzzer found. A pattern of quadratic time hangs for minutes on the long inputs."""

import json
import math
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from engine.errors import BadInput
from engine.record.calls import Reply
from engine.roles import parsing
from engine.tasks.parsing.number_answers import labelled_answer
from searchlens.importing import import_runs
from searchlens.lessons.files import read_lesson
from searchlens.location import open_database
from searchlens.sweeps.plan import plan_sweep
from tests.fuzzing.samples import lesson_seeds, own_export, stored_runs
from tests.support import task

pytestmark = pytest.mark.usefixtures("in_bulk")
BLANK = "\n" * 200_000


def test_a_plan_is_read_past_many_blank_lines():
    grid = task("grid")
    [move] = grid.read_plan(f"north{BLANK}then\n**Plan:**\neast", grid.initial)
    assert move.action == "east"


def test_an_answer_is_read_past_many_blank_lines():
    assert task("water_jug").read_answer(f"Hm{BLANK[:150_000]}so\nSolution: []") == []


def test_a_dialogue_is_read_past_many_blank_lines():
    assert task("dialogue", f"Hm{BLANK}so\n- cause: a school").caption == "a school"


def test_a_long_row_of_marks_is_no_reply():
    assert parsing.read_letter("*" * 100_000, Reply(""), "ab") is None
    assert labelled_answer(f"So the answer is {'(' * 200_000}") is None
    assert task("shop").read_state("a" + ":" * 100_000) is None


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (["display", "label"], "x", "neither state nor action"),
        (["calls", 0, "reply", "seconds"], math.nan, "impossible number"),
        (["calls", 0, "reply", "prompt_tokens"], str(2**63), "impossible number"),
        (["bookmarks", 0, "node"], 999, "a node that it does not have"),
        (["spec", "input"], "", "The map is empty"),
    ],
)
def test_an_export_that_could_not_be_stored_or_shown_is_refused(tmp_path, place, value, cause):
    file = own_export(tmp_path, method="autohd-astar") | {"status": "finished"}
    reduce(getitem, place[:-1], file)[place[-1]] = value
    with pytest.raises(BadInput, match=cause):
        import_runs(open_database(), json.dumps(file).encode(), "run.json")
    assert stored_runs() == 1


def test_a_thing_that_no_house_has_gets_no_posterior():
    house = task("household")
    assert house.posterior(house.initial, "mug")
    assert house.posterior(house.initial, "x") is None


@pytest.mark.parametrize("line", ["seeds = [{}]", "settings.temperature = {}"])
def test_a_sweep_with_a_huge_hexadecimal_number_is_refused(tmp_path, line):
    text = f'tasks = "game24"\nmethods = "cot"\n{line.format("0x" + "f" * 5000)}'
    with pytest.raises(BadInput, match="thousands of digits"):
        plan_sweep(open_database(), text, tmp_path / "sweep.toml")


@pytest.mark.parametrize("name", ["a\\u0000.toml", "~no-such-user/a.toml"])
def test_a_sweep_that_names_an_impossible_path_is_refused(name):
    with pytest.raises(BadInput, match="it is not a valid path"):
        plan_sweep(open_database(), f'tasks = "game24"\nmethods = "{name}"', Path("sweep.toml"))


def test_a_lessons_headings_may_hold_many_spaces():
    text, gap = lesson_seeds()[0], " " * 90_000
    lesson = read_lesson(text.replace("\n# ", f"\n# My{gap}own ", 1), Path("a.md"))
    assert lesson.title.startswith("My own ")
    with pytest.raises(BadInput, match="Unknown heading"):
        read_lesson(f"{text}\n## My{gap}own", Path("a.md"))
