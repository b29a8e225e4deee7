"""A heuristic against the true cost to go: whether it is admissible, and consistent."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple, cast

from engine.core.caller import Stopped
from engine.core.task import Move
from engine.methods.autohd.program import Program
from engine.methods.autohd.trials import trial_of
from engine.offers import Offer
from engine.record.autohd import Fault, Heuristic, Trial
from engine.record.spec import Limits, Spec
from engine.runner.execution import InMemory
from engine.runner.specs import load_task
from engine.tasks.base import Task

MAX_INSTANCES, STATES_PER_INSTANCE, LONGEST_WALK = 20, 30, 3
MAX_BASELINE_STEPS = 15_000
TOLERANCE = 1e-6


class Point(NamedTuple):
    task: Task[Any]
    state: Any
    h: float
    truth: float | None

    @property
    def excess(self) -> float:
        """By how much h overestimates."""
        return 0.0 if self.truth is None or self.h == self.truth else self.h - self.truth


class Edge(NamedTuple):
    start: Point
    move: Move
    h_after: float

    @property
    def excess(self) -> float:
        """By how much more than the move's cost h falls."""
        return 0.0 if self.start.h == self.h_after else self.start.h - self.h_after - self.move.cost


@dataclass
class Quality:
    points: list[Point] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    # It may fail on a state that its searches never reached.
    fault: Fault | None = None

    def solvable(self) -> list[Point]:
        """Only these can be overestimated: at a dead end the true cost is infinite."""
        return [p for p in self.points if p.truth is not None and math.isfinite(p.truth)]

    def overestimates(self) -> list[Point]:
        """The worst first."""
        return sorted((p for p in self.solvable() if p.excess > TOLERANCE), key=lambda p: -p.excess)

    def inconsistencies(self) -> list[Edge]:
        """The worst first."""
        return sorted((e for e in self.edges if e.excess > TOLERANCE), key=lambda e: -e.excess)


def can_analyse(task: Task[Any]) -> bool:
    return task.offers >= {Offer.MOVES, Offer.RULES}


def quality_of(heuristic: Heuristic, searches: Sequence[Spec]) -> Quality:
    quality = Quality()
    for search in searches[:MAX_INSTANCES]:
        task = load_task(search)
        with closing(Program(heuristic, task, search.settings["seconds"])) as program:
            for state in sample_states(task):
                moves = _moves(task, state)
                values = program.values([state, *(move.state for move in moves)])
                if isinstance(values, Fault):
                    quality.fault = values
                    return quality
                quality.points.append(here := Point(task, state, values[0], task.cost_to_go(state)))
                quality.edges += [Edge(here, *pair) for pair in zip(moves, values[1:], strict=True)]
    return quality


def _moves(task: Task[Any], state: Any) -> list[Move]:
    return [] if task.is_goal(state) or task.is_over(state) else task.moves(state)


def sample_states(task: Task[Any]) -> list[Any]:
    """A cheapest route, and short random walks off it. They do not depend on the heuristic."""
    rng, route = Random(0), [task.initial]
    while len(route) <= task.horizon and (moves := _moves(task, route[-1])):
        route.append(min(moves, key=lambda move: move.cost + task.hunch(move.state)).state)
    stride = math.ceil(2 * len(route) / STATES_PER_INSTANCE)
    states = dict.fromkeys(route[::-stride])
    for _ in range(3 * STATES_PER_INSTANCE):
        state = rng.choice(route)
        for _ in range(rng.randint(1, LONGEST_WALK)):
            state = rng.choice(moves).state if (moves := _moves(task, state)) else state
        states[state] = None
    return list(states)[:STATES_PER_INSTANCE]


def exact_baseline(search: Spec) -> Trial | None:
    """Textbook A* with the task's admissible heuristic. None if that takes too long."""
    spec = Spec(
        search.task,
        search.input,
        "astar",
        search.task_settings,
        {},
        {"default": "exact"},
        search.seed,
    )
    try:
        return cast(Trial, trial_of(InMemory(spec, Limits(max_steps=MAX_BASELINE_STEPS))))
    except Stopped:
        return None
