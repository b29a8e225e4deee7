"""The shortest way over a field of trampolines with an exact number of diagonal jumps."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product
from random import Random
from typing import Any

from engine.core.picture import Box, Line, Picture
from engine.tasks.base import distances
from engine.tasks.searchbench.boards import board, in_columns
from engine.tasks.searchbench.overshooting import Overshooting
from engine.tasks.searchbench.problem import Broken, scaled
from engine.tasks.searchbench.published import ProblemSettings, as_record, require, table, whole
from engine.tasks.searchbench.route import CELLS, START, Cell, Route, cell_in
from engine.tasks.searchbench.solving import Successor

# Where the jumper is, and the diagonal jumps made.
State = tuple[Cell, int]
JUMPS = [jump for jump in product((-1, 0, 1), repeat=2) if any(jump)]
EXAMPLE = [[1, 1, 0, 0], [1, 0, 1, 1], [0, 0, 1, 0], [0, 1, 1, 0]]


class TrampolineMatrix(Route[State], Overshooting[State]):
    name = "trampoline_matrix"
    title = "Trampoline matrix"
    position = 211
    published_count = 105
    example = as_record(name, [str(EXAMPLE), [3, 0], [0, 3], 2])
    fields = ("matrix", "start", "end", "diagonals")
    form = CELLS
    opening_cost = 1
    move_format = "Write a move as the cell it lands on, such as: to (2, 1)"
    data_format = (
        "state is ((row, column), diagonal jumps made). "
        f"goal is a dict of the instance: {', '.join(fields)}."
    )
    rules = {
        "inside": "The jumper stays on the field.",
        "neighbour": "Each jump goes to one of the eight cells around. Cells may be revisited.",
        "usable": "A broken trampoline cannot be landed on, but a diagonal jump may pass it.",
    }
    goals = {
        START: "Begin at the start.",
        "end": "Finish at the destination.",
        "diagonals": "Make exactly the required number of diagonal jumps.",
    }
    picture_key = "Orange: the jumper. Yellow: the destination. Blue: the trail. Grey: broken."
    cost_words = "1 for each cell listed, the start included."
    answer_words = "the (row, column) of every cell on the way, both ends included."

    def load(self, *args: Any) -> None:
        rows = table(args[0], "matrix", 2, 30)
        self.matrix = [[whole(cell, "a cell", 0, 1) for cell in row] for row in rows]
        start, self.end = cell_in(args[1], "start", rows), cell_in(args[2], "end", rows)
        self.diagonals = whole(args[3], "diagonals", 0, 30)
        cells = product(range(len(rows)), range(len(rows[0])))
        self.usable = {(row, column) for row, column in cells if not self.matrix[row][column]}
        require({start, self.end} <= self.usable, "start and end must not be broken")
        values = self.matrix, start, self.end, self.diagonals
        self.data = dict(zip(self.fields, values, strict=True))
        self.initial, self.opening = (start, 0), (start,)
        self.caption = f"{len(rows)}×{len(rows[0])}, {start} to {self.end}"
        self.horizon = len(rows) + len(rows[0]) + self.diagonals

    @classmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        size = scaled(difficulty, 5, 9, 15)
        edge = [*range(size // 4), *range(size - size // 4, size)]
        while True:
            matrix = [[int(rng.random() < 0.5) for _ in range(size)] for _ in range(size)]
            start = [rng.choice(edge), rng.choice(edge)]
            matrix[start[0]][start[1]] = 0
            diagonals = max(size // 3, 2)
            record = as_record(cls.name, [matrix, start, start, diagonals])
            if ends := cls(record, ProblemSettings())._far_ends():
                return [str(matrix), start, list(rng.choice(ends)), diagonals]

    def _far_ends(self) -> list[Cell]:
        """Destinations across the field that take as many jumps as published ones do."""
        size, (row, column) = len(self.matrix), self.initial[0]
        jumps = distances([self.initial], lambda now: [each[1] for each in self.successors(now)])
        return [
            cell
            for (cell, made), count in jumps.items()
            if made == self.diagonals
            and size <= count <= size + 4
            and min(abs(cell[0] - row), abs(cell[1] - column)) >= size // 2
        ]

    def legal(self, state: State) -> Iterator[Successor]:
        (row, column), made = state
        for down, right in JUMPS:
            if (cell := (row + down, column + right)) in self.usable:
                yield cell, (cell, made + abs(down * right)), 1

    def is_goal(self, state: State) -> bool:
        return state == (self.end, self.diagonals)

    def is_over(self, state: State) -> bool:
        return state[1] > self.diagonals

    def heuristic(self, state: State) -> float:
        """A jump gains a row or a column, and only the diagonal ones still due gain both."""
        (row, column), due = state[0], self.diagonals - state[1]
        rows, columns = abs(row - self.end[0]), abs(column - self.end[1])
        return math.inf if due < 0 else max(due, rows, columns, rows + columns - due)

    def scene(self) -> str:
        return (
            "A field is a grid of trampolines, each named by (row, column) from (0, 0) at the top "
            f"left. 0 is usable and 1 is broken:\n{in_columns(self.matrix)}\n"
            f"A jumper starts at {self.opening[0]}, and the destination is {self.end}. "
            f"The required number of diagonal jumps is {self.diagonals}."
        )

    def describe(self, state: State) -> str:
        return f"at {state[0]}, diagonal jumps: {state[1]}"

    def read_state(self, text: str) -> State | None:
        cells = CELLS.elements_in(text)
        made = re.search(r"(?i)diagonals?[a-z ]*[:= ]+([0-9]{1,6})|([0-9]{1,6}) diagonal", text)
        if not (cells and made and cells[-1] in self.usable):
            return None
        return cells[-1], int(made[1] or made[2])

    def sketch(self, state: State) -> str:
        rows = [["#" if broken else "." for broken in row] for row in self.matrix]
        rows[self.end[0]][self.end[1]] = "E"
        rows[state[0][0]][state[0][1]] = "J"
        return f"{in_columns(rows)}\nJ jumper, E end, # broken; {self.describe(state)}"

    def picture(self, state: State) -> Picture:
        return self.picture_after([state])

    def picture_after(self, states: Sequence[State]) -> Picture:
        trail = [cell for (cell, _), _ in groupby(states)]
        marks = dict.fromkeys(self.usable, "plain") | dict.fromkeys(trail, "sky")
        marks |= {self.end: "good", trail[-1]: "accent"}
        rows, columns = range(len(self.matrix)), range(len(self.matrix[0]))
        cells = [[(marks.get((row, column), "wall"), "") for column in columns] for row in rows]
        drawn = board(cells, f"diagonal jumps: {states[-1][1]} of {self.diagonals}", numbered=True)
        boxes = [shape for shape in drawn.shapes if isinstance(shape, Box)]
        visited = [boxes[row * len(columns) + column] for row, column in trail]
        centres = [(box.x + box.width / 2, box.y + box.height / 2) for box in visited]
        jumps = [Line(*ends, "blue", 1.5, arrow=True) for ends in pairwise(centres)]
        return drawn._replace(shapes=[*drawn.shapes, *jumps])

    def set_out(self, place: Cell) -> State:
        self._land(place)
        return place, 0

    def _land(self, cell: Cell) -> None:
        row, column = cell
        if not (0 <= row < len(self.matrix) and 0 <= column < len(self.matrix[0])):
            raise Broken("inside", "there is no such cell")
        if self.matrix[row][column]:
            raise Broken("usable", "that trampoline is broken")

    def follow(self, state: State, element: Cell) -> tuple[State, float]:
        self._land(element)
        gaps = sorted(abs(new - old) for new, old in zip(element, state[0], strict=True))
        if gaps[1] != 1:
            raise Broken("neighbour", f"that cell is not next to {state[0]}")
        return (element, state[1] + (gaps == [1, 1])), 1

    def inspect_end(self, state: State) -> None:
        if state[0] != self.end:
            raise Broken("end", f"the path ends at {state[0]}, not at {self.end}")
        if state[1] != self.diagonals:
            raise Broken("diagonals", f"its diagonal jumps are {state[1]}, not {self.diagonals}")


TASKS = [TrampolineMatrix]
