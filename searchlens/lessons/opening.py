"""Records a lesson's runs, and finds the steps at which to stop."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from engine.analysis.deviations import deviations_of
from engine.analysis.first_difference import parting
from engine.analysis.story import Story
from engine.core.model import YOU, model_of
from engine.errors import BadInput, SearchLensError
from engine.methods import all_methods
from engine.text import clipped
from searchlens.lessons.copies import copy_of
from searchlens.lessons.frequency import counting_waits, has_effect, trial_of
from searchlens.lessons.lesson import Lesson, Planned
from searchlens.lessons.shelf import shelf
from searchlens.location import open_database
from searchlens.running import planned
from searchlens.running.evidence import story_of, truth_of
from storage.database import Database
from storage.history import roles_asked
from storage.runs import ALL_VISITORS, ENDED, RunInfo, find_run

# So that visitors cannot fill a shared server with a lesson's runs.
OTHER_SEEDS = 40
FAULTS = {
    "policy": "leaves out, repeats or miswrites a move",
    "transition": "predicts a wrong next state",
    "evaluator": "misjudges",
}


class Stop(NamedTuple):
    step: int
    node: int | None
    kind: str
    title: str
    sentence: str


class Opened(NamedTuple):
    position: str
    seed: int
    runs: list[RunInfo]
    stops: list[Stop]
    # Whether these runs show the lesson's effect; None if it names none.
    shows: bool | None
    faults: str


def _title(lesson: Lesson, each: Planned) -> str:
    return clipped(each.named.name or lesson.title, 80)


def _run(database: Database, lesson: Lesson, each: Planned, make: bool) -> RunInfo | None:
    if each.spec:
        find = planned.recorded if make else planned.recorded_already
        return find(database, each.spec, _title(lesson, each), each.limits)
    load = planned.imported if make else planned.imported_already
    if each.named.file:
        return load(database, lesson.path.parent / each.named.file)
    try:
        return find_run(database, each.named.run)
    except BadInput:
        if not (copy := copy_of(lesson.path.parent, each.named.run)):
            raise
    return load(database, copy)


def _hosts_run(database: Database, host: Database, lesson: Lesson, each: Planned) -> RunInfo | None:
    """For a visitor: the run as the host has recorded it, if it has ended."""
    run = _run(host, lesson, each, make=False) if database.owner else None
    return run if run and run.status in (*ENDED, "budget") else None


def roles_to_play(database: Database, run: RunInfo) -> dict[str, str]:
    """The run's models with a person in the simulated one's place, in a role that it was asked."""
    if run.display.fixed or run.display.evolution or run.spec.method not in all_methods():
        return {}
    asked = roles_asked(database, run.id)
    for role in ("evaluator", "policy", "transition"):
        if role in asked and model_of(run.spec.models, role).startswith("sim:"):
            return run.spec.models | {role: YOU}
    return {}


def simulated_faults(runs: list[RunInfo], stories: list[Story]) -> str:
    """Which errors the simulated model was built to make in these runs."""
    calls = (call for story in stories for call in story.calls.values())
    no_model = "" if any(run.calls for run in runs) else "At this setting no model is asked."
    parts = dict.fromkeys((c.role, c.model[4:]) for c in calls if c.model.startswith("sim:"))
    said = [
        f"the {role} "
        + (
            f"{FAULTS[role]} {1 - float(right):.0%} of the time"
            if float(right) < 1
            else "makes no errors"
        )
        for role, right in parts
        if role in FAULTS
    ]
    return f"The model is simulated: {'; '.join(said)}." if said else no_model


def runs_so_far(database: Database, lesson: Lesson) -> list[str]:
    """The ids of its runs, with the dial where it starts; none until it has been opened."""
    try:
        plan = lesson.plan(lesson.position(None), lesson.head.seed)
        runs = [_run(database, lesson, each, make=False) for each in plan]
    except BadInput:
        return []
    return [run.id for run in runs if run] if all(runs) else []


def open_lesson(
    database: Database,
    lesson: Lesson,
    position: str | None = None,
    seed: int | None = None,
    text: str | None = None,
) -> Opened:
    """Visitors share its runs, apart from the host's list, unless `text` gives another input."""
    position, seed = lesson.position(position), lesson.head.seed if seed is None else seed
    if database.owner and not (seed == lesson.head.seed or 0 <= seed < OTHER_SEEDS):
        raise BadInput(f"On a shared server a lesson's seed is from 0 to {OTHER_SEEDS - 1}.")
    host = open_database(database.path)
    keeper = host.for_visitor(ALL_VISITORS) if database.owner and not text else database
    made = [
        _hosts_run(database, host, lesson, each) or _run(keeper, lesson, each, make=True)
        for each in lesson.plan(position, seed, text)
    ]
    runs = [run for run in made if run]
    head = lesson.head
    shown = tuple((run.id, run.digest, run.status) for run in runs[:2])
    stops, shows, faults = _findings(host, keeper.owner, shown, head.deviation, head.effect)
    own = [
        Stop(mark.step, mark.node, "bookmark", "", mark.caption)
        for mark in lesson.stops
        if mark.step <= runs[:2][-1].steps
    ]
    return Opened(position, seed, runs, sorted([*stops, *own], key=lambda s: s.step), shows, faults)


def record_ahead(host: Database) -> None:
    """For a class, which opens its lessons all at once. It calls no real model."""
    lessons, visitors = shelf(host).lessons, host.for_visitor(ALL_VISITORS)
    starts = [(lesson, lesson.position(None)) for lesson in lessons]
    others = [(lesson, at) for lesson, start in starts for at in lesson.positions if at != start]
    with counting_waits:
        for lesson, position in starts + others:
            # A visitor who opens this lesson gets the same error, and is shown it.
            with suppress(SearchLensError):
                if all(each.is_free for each in lesson.plan(position, lesson.head.seed)):
                    open_lesson(visitors, lesson, position)


@lru_cache(maxsize=1000)
def _findings(
    host: Database, owner: str, shown: tuple[tuple[str, str, str], ...], deviation: str, effect: Any
) -> tuple[list[Stop], bool | None, str]:
    """Kept by the owner's name, as no two views of a database are equal."""
    database = host.for_visitor(owner)
    runs = [find_run(database, run_id) for run_id, _, _ in shown]
    stories = [story_of(database, run) for run in runs]
    found = deviations_of(truth_of(runs[-1], stories[-1]), (deviation,))[:1] if deviation else []
    stops = [Stop(*each) for each in found]
    step = parting(*stories) if len(stories) == 2 else None
    # Two different algorithms part at once, which is no news.
    if step and step > 1 and step not in [stop.step for stop in stops]:
        said = f"Both runs make the same choices up to step {step - 1}, and here they differ."
        stops.append(Stop(step, None, "parting", "The runs differ", said))
    trials = [trial_of(run.status, run.cost, each) for run, each in zip(runs, stories, strict=True)]
    shows = has_effect(effect, trials[0], trials[1], bool(found)) if effect else None
    return stops, shows, simulated_faults(runs, stories)
