"""Damaged copies of good inputs must give a result or BadInput; a reply must never raise."""

import json
from contextlib import suppress
from functools import cache, partial
from random import Random

import msgspec
import pytest
import tomli_w

import searchlens
from engine.errors import BadInput
from engine.methods.align_while_search import replies as beliefs
from engine.methods.autohd import source
from engine.methods.searchbench import replies as programs
from engine.record.calls import Reply
from engine.record.steps import Change, Tally, pack
from engine.roles import parsing
from engine.roles.templates import built_in
from engine.tasks import all_tasks, find_task, make_task
from searchlens.config.recipes import read_recipe, write_recipe
from searchlens.importing import import_runs
from searchlens.lessons.files import read_lesson
from searchlens.location import open_database
from searchlens.sweeps.plan import plan_sweep
from tests.fuzzing.mutation import fuzz
from tests.fuzzing.samples import LESSON_FOLDER, lesson_seeds, own_export, stored_runs
from tests.support import DATA, ROOT, task

pytestmark = pytest.mark.usefixtures("in_bulk")

# Replies.

PLACES = ["cabinet", "fridge", "countertop"]
REPLIES = [
    "<think>Not sure.</think>\n**Final verdict:** likely\nScore: 7.5 out of 10",
    "Yes, it is.\nOption (B).\nThe answer is \\boxed{18}\nAnswer: 1,200.50",
    "1. Hypothesis 1: Mugs are in the cabinet.\n- You see a mug 2, two apples and no egg.",
    "| cabinet 1 | 40% |\nfridge: 0.25\n**Boost**: cabinet and fridge\nSuppress: countertop",
]


@cache
def real_replies():
    files = [json.loads(path.read_text("utf-8")) for path in sorted(DATA.glob("smollm2_*.json"))]
    return [reply["text"] for file in files for run in file["runs"] for reply in run["replies"]]


def reply_seeds():
    heuristic = source.as_reply("Idea: count.", source.example_for("game24").code)
    return [*real_replies(), *[*REPLIES, heuristic] * 20]


def read_as_any_role(whole):
    reply = Reply(whole, logprobs=[{"Yes": -0.1, " no": -3.0, "B": -1.0}])
    text = parsing.answer_text(reply)
    assert parsing.read_word(text, ["sure", "likely"]) in (None, "sure", "likely")
    assert 0 <= (parsing.read_yes(text, reply) or 0) <= 1
    assert (parsing.read_number(text, "score") or 0) >= 0
    parsing.read_letter(text, reply, "abc")
    beliefs.read_hypotheses(text, PLACES)
    beliefs.read_things(text, "mug")
    beliefs.read_distribution(text, PLACES)
    beliefs.read_boosts(text, PLACES)
    source.read_reply(whole)
    code = programs.code_in(whole)
    programs.has_placeholder(code)
    programs.with_initialize(code, code)


def task_replies(name):
    made = task(name)
    state, moves = made.initial, []
    while len(moves) < 3 and not made.is_goal(state) and (ideas := made.ideas(state)):
        moves.append(ideas[0])
        state = ideas[0].state
    plan = f"Plan:\n{made.write_plan(moves)}"
    answer = f"Answer: {made.solution(moves)}"
    own = [made.describe(made.initial), made.describe(state), plan, answer]
    return [*own, *map(made.write_move, moves), Random(name).choice(real_replies())]


def read_as_task(made, whole):
    text = parsing.answer_text(Reply(whole))
    if (state := made.read_state(text)) is not None:
        made.describe(state)
    for line in text.splitlines()[:20]:
        made.read_moves(line, made.initial)
    made.read_plan(text, made.initial)
    if hasattr(made, "read_answer") and (answer := made.read_answer(text)) is not None:
        made.check(answer)


def test_no_reply_makes_a_role_raise():
    fuzz("replies", reply_seeds(), read_as_any_role, 60)


@pytest.mark.parametrize("name", all_tasks())
def test_no_reply_makes_a_task_raise(name):
    fuzz(name, task_replies(name), partial(read_as_task, task(name)), 5)


# Tasks' inputs.

MOVING_AI = "type octile\nheight 3\nwidth 4\nmap\n..T.\n.@@.\n..S.\n"


def task_inputs(name):
    kind = find_task(name)
    made = kind.generate(Random(0), kind.generator_settings())
    return [kind.example, made, *[MOVING_AI] * (name == "grid")]


def read_input(name, text):
    try:
        made = make_task(name, text, {})
    except BadInput:
        return
    assert made.statement()
    made.describe(made.initial)
    made.picture(made.initial)


@pytest.mark.parametrize("name", all_tasks())
def test_a_task_reads_or_refuses_its_input(name):
    fuzz(name, task_inputs(name), partial(read_input, name), 5)


# Imports.

TABLE = "id,parent,state,action,value,visits,status\na,,4 9 10 13,,,3,\nb,a,4 4 10,x,0.1,1,goal\n"
LINES = '{"id": 0, "state": "4 9 10 13"}\n{"id": 1, "parent": 0, "value": 0.5, "visits": 2}\n'
TRACE = """\
version: 1.4.0
events:
  - {type: source, id: 0, x: 0, y: 0}
  - {type: destination, id: 2}
  - &near {type: generating, id: 1, pId: 0, f: 1.5, g: 1, x: 1, y: 0}
  - {<<: *near, id: 2, pId: 1, y: 1}
  - {type: close, id: 2}
"""
EVENTS = [{"type": "source", "id": 0, "x": 0, "y": 0}, {"id": 1, "pId": 0, "f": 2, "x": 1, "y": 0}]
SNAPSHOT = {
    "nodes": {n: {"id": n, "data": {"state": f"s{n}"}, "selected_edge": None} for n in (0, 1)},
    "edges": {0: {"id": 0, "source": 0, "target": 1, "data": {"Q": 1, "reward": 0.5}}},
}
FIRST = "1 + 2 = 3 (left: 3 3 8)\n"
LAST = f"{FIRST}Answer: 8 * 3 * (2 - 1) = 24\n"
LEVELS = [
    {"x": "1 2 3 8", "new_ys": [y], "values": [1], "select_new_ys": [y]} for y in (FIRST, LAST)
]
LOGS = [
    TABLE,
    LINES,
    TRACE,
    json.dumps([json.loads(line) for line in LINES.splitlines()]),
    json.dumps({"version": "1.4.0", "events": EVENTS}),
    json.dumps({"logs": [SNAPSHOT, SNAPSHOT]}),
    json.dumps([{"idx": 7, "steps": LEVELS, "ys": [LAST], "infos": [{"r": 1}]}]),
]


def resealed(text):
    """With the digest made right again, so that damage to a step gets past it."""
    with suppress(ValueError, TypeError, LookupError, OverflowError, RecursionError):
        file, tally = json.loads(text), Tally()
        for step in file["steps"]:
            change = msgspec.convert(step["change"], Change, strict=False)
            tally.add(change, pack(change))
        return json.dumps(file | {"digest": tally.digest})
    return text


def read_import(folder, text, **told):
    before = stored_runs()
    try:
        runs = import_runs(open_database(), resealed(text).encode(errors="replace"), "log", **told)
    except BadInput:
        assert stored_runs() == before
        return
    for run in runs[:2]:
        searchlens.show(run.id)
        for ending in ("html", "svg", "csv"):
            searchlens.export(run.id, folder / f"run.{ending}")


def test_a_log_is_imported_whole_or_not_at_all(tmp_path):
    fuzz("logs", LOGS, partial(read_import, tmp_path), 25)
    fuzz("on a map", LOGS[2:5], partial(read_import, tmp_path, task="grid", input="S.\n.G"), 5)


def test_our_own_export_is_imported_whole_or_not_at_all(tmp_path):
    files = [own_export(tmp_path), own_export(tmp_path, "game24", "4 6 1 1", "cot")]
    fuzz("exports", list(map(json.dumps, files)), partial(read_import, tmp_path), 25)


# Sweeps, lessons and recipes.

SWEEPS = [
    (ROOT / "examples/sweep.toml").read_text("utf-8"),
    """tasks = [{name = "grid", inputs = ["S.G"]}, {name = "game24", instances = 1}]
methods = [{name = "tot-bfs", settings = {width = [2, 3], temperature = 0.5}}, "autohd-astar"]
models = [{default = "sim:0.9", evaluator = "exact"}]
seeds = [1, 2]
settings = {heuristic = "example"}
limits = {max_calls = 50, timeout = 1.5}
""",
]


def recipe_seeds():
    settings = {"width": 3, "temperature": 0.5, "depth": "auto", "ties": "first"}
    recipe = {"based_on": "tot-bfs", "name": "Mine", "settings": settings}
    return [tomli_w.dumps(recipe | {"prompts": dict([min(built_in().items())])})]


def read_sweep(folder, text):
    with suppress(BadInput):
        assert plan_sweep(open_database(), text, folder / "sweep.toml").jobs
    assert stored_runs() == 0


def read_as_lesson(text):
    with suppress(BadInput):
        read_lesson(text, LESSON_FOLDER / "lesson.md")


def read_as_recipe(text):
    try:
        recipe = read_recipe(text, "mine.toml")
    except BadInput:
        return
    assert read_recipe(write_recipe(recipe), "mine.toml").settings == recipe.settings


def test_a_sweep_is_planned_or_refused(tmp_path):
    fuzz("sweeps", SWEEPS, partial(read_sweep, tmp_path), 25)


def test_a_lesson_is_read_or_refused():
    fuzz("lessons", lesson_seeds(), read_as_lesson, 25)


def test_a_recipe_is_read_or_refused():
    fuzz("recipes", recipe_seeds(), read_as_recipe, 40)
