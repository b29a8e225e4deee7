"""The quickest drive across a town that passes through each of its three districts."""

import math
import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from engine.core.picture import Picture
from engine.tasks.searchbench.boards import board, in_columns
from engine.tasks.searchbench.problem import FULL_EFFORT, Broken, scaled
from engine.tasks.searchbench.published import as_record, require, table, whole
from engine.tasks.searchbench.route import CELLS, START, Cell, Route, cell_in
from engine.tasks.searchbench.solving import Effort, Successor

# Where the car is, and the districts it has been in, in order of number.
State = tuple[Cell, tuple[int, ...]]
CLOSED = "x"
EXAMPLE = [["2", "1", "x", "4"], ["3", "x", "2", "1"], ["1", "2", "1", "x"], ["x", "3", "2", "5"]]


class Traffic(Route[State]):
    name = "traffic"
    title = "Traffic"
    position = 209
    published_count = 105
    example = as_record(name, [EXAMPLE, [3, 1], [1, 2], 0, 2])
    fields = ("matrix", "start", "end", "first_last_row", "second_last_row")
    form = CELLS
    move_format = "Write a move as the cell it enters, such as: to (2, 1)"
    data_format = (
        "state is ((row, column), districts), with a tuple of the districts (1 to 3) seen so far. "
        f"goal is a dict of the instance: {', '.join(fields)}."
    )
    rules = {
        "inside": "The car stays on the map.",
        "neighbour": "Each move goes one cell up, down, left or right. Cells may be revisited.",
        "open": "A cell marked x is closed.",
    }
    goals = {
        START: "Begin at the start.",
        "end": "Finish at the destination.",
        "districts": "Be in each of the three districts at least once; the start counts.",
    }
    picture_key = "Orange: the car. Yellow: its destination. Blue: its trail. Tinted: district 2."
    cost_words = "The minutes of each cell entered, every time. The start is not charged."
    answer_words = "the (row, column) of every cell on the way, both ends included."

    def load(self, *args: Any) -> None:
        self.matrix: list[list[Any]] = [
            [CLOSED if cell in ("x", "X") else whole(cell, "a cell not x", 1, 999) for cell in row]
            for row in table(args[0], "matrix", 3, 30)
        ]
        start = cell_in(args[1], "start", self.matrix)
        self.end = cell_in(args[2], "end", self.matrix)
        first = whole(args[3], "first_last_row", 0, len(self.matrix) - 3)
        second = whole(args[4], "second_last_row", first + 1, len(self.matrix) - 2)
        self.borders = first, second
        self.minutes = {
            (row, column): cell
            for row, line in enumerate(self.matrix)
            for column, cell in enumerate(line)
            if cell != CLOSED
        }
        require(start in self.minutes and self.end in self.minutes, "start and end must be open")
        self.quickest = min(self.minutes.values())
        values = self.matrix, start, self.end, first, second
        self.data = dict(zip(self.fields, values, strict=True))
        self.initial, self.opening = (start, (self._district(start[0]),)), (start,)
        self.caption = f"{len(self.matrix)}×{len(self.matrix[0])}, {start} to {self.end}"
        self.horizon = 2 * len(self.matrix) + len(self.matrix[0])

    @classmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        size = scaled(difficulty, 4, 9, 15)
        while True:
            matrix = [
                [CLOSED if rng.random() < 0.35 else str(rng.randint(1, 20)) for _ in range(size)]
                for _ in range(size)
            ]
            first = rng.randint(size // 6, size // 2 - 1)
            second = rng.randint(first + 1, size - 2 - size // 6)
            cells = [[r, c] for r in range(size) for c in range(size) if matrix[r][c] != CLOSED]
            if len(cells) > 1:
                args = [matrix, *rng.sample(cells, 2), first, second]
                problem = cls.of(args)
                moves = len(problem.exact(problem.initial, Effort(FULL_EFFORT)).elements)
                if size <= moves <= 2 * size - 1:
                    return args

    def _district(self, row: int) -> int:
        return 1 + (row > self.borders[0]) + (row > self.borders[1])

    def successors(self, state: State) -> Iterator[Successor]:
        (row, column), seen = state
        for cell in ((row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1)):
            if cell in self.minutes:
                now_seen = tuple(sorted({*seen, self._district(cell[0])}))
                yield cell, (cell, now_seen), self.minutes[cell]

    def is_goal(self, state: State) -> bool:
        return state == (self.end, (1, 2, 3))

    def heuristic(self, state: State) -> float:
        """The moves of an open town, by way of the districts not seen, at the quickest rate."""
        (row, column), seen = state
        top = self.borders[0] if 1 not in seen else math.inf
        bottom = self.borders[1] + 1 if 3 not in seen else -math.inf
        low, high = min(row, self.end[0], top), max(row, self.end[0], bottom)
        rows = 2 * (high - low) - abs(row - self.end[0])
        return float(self.quickest * (rows + abs(column - self.end[1])))

    def scene(self) -> str:
        first, second = self.borders
        return (
            "A town is a grid of cells, each named by (row, column) from (0, 0) at the top left. "
            f"Each shows the minutes it takes to enter:\n{in_columns(self.matrix)}\n"
            f"District 1 is {_rows(0, first)}, district 2 {_rows(first + 1, second)}, and "
            f"district 3 {_rows(second + 1, len(self.matrix) - 1)}. A car starts at "
            f"{self.opening[0]}, and its destination is {self.end}."
        )

    def describe(self, state: State) -> str:
        return f"at {state[0]}, districts seen: {' '.join(map(str, state[1]))}"

    def read_state(self, text: str) -> State | None:
        cells, seen = CELLS.elements_in(text), re.search(r"(?i)districts? seen\W*([1-3 ,]+)", text)
        if not (cells and seen and cells[-1] in self.minutes):
            return None
        return cells[-1], tuple(sorted(set(map(int, re.findall(r"\d", seen[1])))))

    def sketch(self, state: State) -> str:
        rows = [list(row) for row in self.matrix]
        rows[self.end[0]][self.end[1]] = "END"
        rows[state[0][0]][state[0][1]] = "CAR"
        return f"{in_columns(rows)}\n{self.describe(state)}"

    def picture(self, state: State) -> Picture:
        return self.picture_after([state])

    def picture_after(self, states: Sequence[State]) -> Picture:
        marks = {cell: "sky" for cell, _ in states} | {self.end: "good", states[-1][0]: "accent"}

        def drawn(row: int, column: int) -> tuple[str, str]:
            if (row, column) not in self.minutes:
                return "wall", ""
            ground = "tint" if self._district(row) == 2 else "plain"
            return marks.get((row, column), ground), str(self.minutes[row, column])

        columns = range(len(self.matrix[0]))
        cells = [[drawn(row, column) for column in columns] for row in range(len(self.matrix))]
        return board(cells, f"districts seen: {' '.join(map(str, states[-1][1]))}", numbered=True)

    def set_out(self, place: Cell) -> State:
        return place, (self._enter(place),)

    def _enter(self, cell: Cell) -> int:
        row, column = cell
        if not (0 <= row < len(self.matrix) and 0 <= column < len(self.matrix[0])):
            raise Broken("inside", "there is no such cell")
        if self.matrix[row][column] == CLOSED:
            raise Broken("open", "that cell is closed")
        return next(n for n, last in enumerate([*self.borders, row], 1) if row <= last)

    def follow(self, state: State, element: Cell) -> tuple[State, float]:
        (row, column), seen = state
        district = self._enter(element)
        if abs(element[0] - row) + abs(element[1] - column) != 1:
            raise Broken("neighbour", f"that cell is not beside {state[0]}")
        return (element, tuple(sorted({*seen, district}))), self.matrix[element[0]][element[1]]

    def inspect_end(self, state: State) -> None:
        if state[0] != self.end:
            raise Broken("end", f"the path ends at {state[0]}, not at {self.end}")
        if missed := {1, 2, 3} - set(state[1]):
            raise Broken("districts", f"the car is never in district {min(missed)}")


def _rows(first: int, last: int) -> str:
    return f"row {first}" if first == last else f"rows {first} to {last}"


TASKS = [Traffic]
