"""A task from its rules alone: everything else has a default, for plug-ins to build on."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from engine.core.picture import Card, Picture, stack
from engine.core.task import Move, State
from engine.tasks.base import Check, Task
from engine.text import mentions

MAX_STATES = 20_000


class Explored(NamedTuple):
    states: dict[str, Any]
    costs: dict[Any, float]
    complete: bool


class Puzzle(Task[State]):
    """Give `name`, `title`, `example`, `__init__`, `statement`, `moves` and `is_goal`."""

    position = 1000
    family = "Your own"
    input_help = "An instance, written like the example."
    move_format = "Write a move exactly as it is listed."
    state_format = "the state, in the same form as above"
    caption = ""
    horizon = 20

    @classmethod
    def generate(cls, rng: Random, settings: Any) -> str:
        return cls.example

    def heuristic(self, state: State) -> float:
        return 0.0

    def describe(self, state: State) -> str:
        return str(state)

    def situation(self, state: State, actions: Sequence[str]) -> str:
        options = "; ".join(move.action for move in self.moves(state))
        return f"{super().situation(state, actions)}\nPossible now: {options or 'nothing'}"

    def read_state(self, text: str) -> State | None:
        states = self._explored.states
        found: State | None = states.get(text, states.get(text.strip(" .*`").removeprefix("Now: ")))
        return found

    def read_moves(self, line: str, state: State) -> list[Move]:
        named = [m for m in self.moves(state) if m.action in line or mentions(line, m.action)]
        named.sort(key=lambda move: (move.action not in line, -len(move.action)))
        return [move._replace(state=None) for move in named[:1]]

    def read_plan(self, text: str, state: State) -> list[Move]:
        """Moves are recognised among the legal ones, so each line is read where it applies."""
        plan = []
        for line in text.rpartition("Plan:")[2].splitlines():
            for move in self.read_moves(line, state):
                plan.append(move)
                state = (self.apply(state, move.action) or Move("", state)).state
        return plan

    def picture(self, state: State) -> Picture:
        return stack([Card(self.describe(state), code=True)])

    def check(self, answer: list[Any]) -> Check:
        state, cost = self.initial, 0.0
        for position, action in enumerate(answer, 1):
            if not (move := self.apply(state, str(action))):
                return Check.broken(f"Move {position}, {str(action)[:60]}, is not legal.")
            state, cost = move.state, cost + move.cost
        if not self.is_goal(state):
            return Check(True, False, cost, f"The moves end at {self.describe(state)}.")
        return Check(True, True, cost, "Every move is legal, and they reach the goal.")

    def cost_to_go(self, state: State) -> float | None:
        return self._explored.costs.get(state, math.inf) if self._explored.complete else None

    def hunch(self, state: State) -> float:
        costs = self._explored.costs
        return costs.get(state, math.inf) if costs else super().hunch(state)

    @cached_property
    def _explored(self) -> Explored:
        states, seen = [self.initial], {self.initial}
        ways_in: dict[State, list[tuple[int, float]]] = defaultdict(list)
        for index, state in enumerate(states):
            if len(states) > MAX_STATES:
                break
            for move in [] if self.is_goal(state) or self.is_over(state) else self.moves(state):
                ways_in[move.state].append((index, move.cost))
                if move.state not in seen:
                    states.append(move.state)
                seen.add(move.state)
        costs: dict[State, float] = {}
        queue = [(0.0, index) for index, state in enumerate(states) if self.is_goal(state)]
        while queue:
            cost, index = heapq.heappop(queue)
            if states[index] not in costs:
                costs[states[index]] = cost
                for before, step in ways_in[states[index]]:
                    heapq.heappush(queue, (cost + step, before))
        return Explored({self.describe(s): s for s in states}, costs, len(states) <= MAX_STATES)
