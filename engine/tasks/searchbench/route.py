"""The pathfinding types, whose answers list every place visited, the start included."""

from itertools import groupby
from typing import Any, TypeVar

from engine.core.task import Move
from engine.tasks.searchbench.answers import Form
from engine.tasks.searchbench.problem import Broken, Problem
from engine.tasks.searchbench.published import listed, whole
from engine.tasks.searchbench.solving import Element

Cell = tuple[int, int]
# A state's first item is where the traveller is.
State = TypeVar("State", bound=tuple[Any, ...])

CELLS = Form((int, int), "to ({}, {})", r"[(\[] ?(-?[0-9]{1,6}) ?, ?(-?[0-9]{1,6}) ?[)\]]")
START = "start"


class Route(Problem[State]):
    """Its `goals` include `START`: a path from elsewhere is feasible, and not correct."""

    category = "pathfinding"

    def set_out(self, place: Element) -> State:
        """The state of a path that begins at `place`, or raise Broken."""
        raise NotImplementedError

    def _follow_all(self, answer: list[Any], states: list[State], costs: list[float]) -> None:
        if not answer:
            raise Broken(START, "the path is empty")
        states.append(self.set_out(first := self._element(answer[0])))
        costs.append(costs[0])
        try:
            super()._follow_all(answer, states, costs)
        except Broken as broken:
            if broken.rule not in self.goals or first == self.opening[0]:
                raise
        if first != self.opening[0]:
            raise Broken(START, f"the path begins at {first}, not at {self.opening[0]}")

    def read_moves(self, line: str, state: State) -> list[Move]:
        """In "from A to B", only B is a move."""
        places = self.form.elements_in(line)
        places = places[1:] if len(places) > 1 and places[0] == state[0] else places
        return [Move(self.form.action(place), None) for place in places]

    def read_plan(self, text: str, state: State) -> list[Move]:
        """A plan may name where it sets out from, and each place twice."""
        here = Move(self.form.action(state[0]), None)
        return [move for move, _ in groupby([here, *super().read_plan(text, state)])][1:]

    def read_answer(self, text: str) -> list[Any] | None:
        answer = super().read_answer(text)
        in_prose = answer and "[" not in text
        return [place for place, _ in groupby(answer)] if answer and in_prose else answer


def cell_in(value: Any, name: str, rows: list[list[Any]]) -> Cell:
    row, column = listed(value, name, 2, 2)
    return (
        whole(row, f"the row of {name}", 0, len(rows) - 1),
        whole(column, f"the column of {name}", 0, len(rows[0]) - 1),
    )
