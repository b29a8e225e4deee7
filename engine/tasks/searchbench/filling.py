"""The types whose answers put a new number into each blank of a square grid."""

import math
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from engine.core.task import Move
from engine.tasks.searchbench.answers import Form
from engine.tasks.searchbench.boards import in_columns
from engine.tasks.searchbench.problem import Broken, Problem
from engine.tasks.searchbench.published import require, table, whole
from engine.tasks.searchbench.solving import NO_WAY, Effort, Solution, Successor

# The cells in reading order, with None for a blank.
Grid = tuple[int | None, ...]
Entry = tuple[int, int, int]
MAX_SIZE, MAX_VALUE, MAX_CHOICES = 5, 999, 100
BLANK = "x"
FIGURE = "-?[0-9]{1,6}"


def _cell(wording: int) -> str:
    return (
        rf"(?:[(\[] ?|\brow )(?P<a{wording}>{FIGURE})(?: ?, ?|\]\[|,? col(?:umn)? )"
        rf"(?P<b{wording}>{FIGURE})(?: ?[)\]]|\b(?! ?, ?[0-9]))"
    )


ENTERING = "(?i)" + "|".join(
    [
        rf"{_cell(1)} ?(?:=|:|<-|←|->|→|to|with|gets|is|becomes)(?: (?:the|a|value|number))* ?"
        rf"(?P<c1>{FIGURE})\b",
        rf"(?<![\w-])(?P<c2>{FIGURE}) (?:goes )?(?:at|in|into|on)(?: (?:the|cell|position))* "
        + _cell(2),
        rf"\( ?(?P<a3>{FIGURE}), ?(?P<b3>{FIGURE}), ?(?P<c3>{FIGURE}) ?\)",
    ]
)


class Filling(Problem[Grid]):
    """Blanks may be filled in any order. A search fills the first, so as to meet each grid once."""

    category = "underdetermined_system"
    form = Form((int, int, int), "({}, {}) = {}", ENTERING)
    move_format = "Write a move as a blank's (row, column) and its number, such as: (0, 2) = 14"
    rules = {
        "inside": "Each move writes one number in a cell of the grid.",
        "blank": "Only a blank can be written in.",
        "range": "The number must be in the allowed range.",
        "unused": "The number must not be in the grid already.",
        "full": "Every blank must be filled, in any order.",
    }
    answer_words = "(row, column, number) for each blank."

    # How many times each cell counts in the cost.
    weights: list[int]

    @abstractmethod
    def weight(self, row: int, column: int) -> int: ...

    @abstractmethod
    def spoilt(self, state: Grid) -> list[Sequence[int]]:
        """The lines, as indices of cells, that already miss the goal."""

    @abstractmethod
    def cheapest_fill(self, state: Grid, effort: Effort) -> Sequence[int | None] | None:
        """A cheapest full grid that meets the goal, from one with no spoilt line."""

    def load_grid(self, grid: Any, low: Any, high: Any) -> None:
        rows = [
            [
                None if cell in ("", BLANK, None) else whole(cell, "a cell not blank", 0, MAX_VALUE)
                for cell in row
            ]
            for row in table(grid, "grid", 2, MAX_SIZE)
        ]
        require(len(rows) == len(rows[0]), "grid must be square")
        self.size = size = len(rows)
        self.low = whole(low, "low", 0, MAX_VALUE)
        self.high = whole(high, "high", self.low + 1, self.low + MAX_CHOICES)
        self.data = {"grid": rows, "low": self.low, "high": self.high}
        self.initial = tuple(cell for row in rows for cell in row)
        self.rows = [range(row * size, (row + 1) * size) for row in range(size)]
        self.columns = [range(column, size * size, size) for column in range(size)]
        self.weights = [self.weight(*divmod(index, size)) for index in range(size * size)]
        self.opening_cost = sum(w * (self.initial[i] or 0) for i, w in enumerate(self.weights))
        self.horizon = max(1, self.initial.count(None))
        self.caption = f"{size}×{size}, {self.initial.count(None)} to fill"

    def unused(self, state: Grid) -> list[int]:
        taken = set(state)
        return [value for value in range(self.low, self.high) if value not in taken]

    def _entered(self, state: Grid, index: int, value: int) -> Successor:
        after = (*state[:index], value, *state[index + 1 :])
        return (*divmod(index, self.size), value), after, self.weights[index] * value

    def successors(self, state: Grid) -> Iterator[Successor]:
        if not self.is_over(state):
            for value in self.unused(state):
                yield self._entered(state, state.index(None), value)

    def apply(self, state: Grid, action: str) -> Move | None:
        for row, column, value in self.form.elements_in(action)[:1]:
            index = row * self.size + column
            if 0 <= column < self.size and index in blanks(state) and value in self.unused(state):
                entry, after, cost = self._entered(state, index, value)
                return Move(action, after, cost) if self.form.action(entry) == action else None
        return None

    def is_goal(self, state: Grid) -> bool:
        return None not in state and not self.spoilt(state)

    def is_over(self, state: Grid) -> bool:
        return None not in state or bool(self.spoilt(state))

    def heuristic(self, state: Grid) -> float:
        """The smallest unused numbers, the very smallest where they count most."""
        weights = sorted((self.weights[index] for index in blanks(state)), reverse=True)
        unused = self.unused(state)
        if len(unused) < len(weights) or self.spoilt(state):
            return math.inf
        return sum(weight * value for weight, value in zip(weights, unused, strict=False))

    def exact(self, state: Grid, effort: Effort) -> Solution:
        full = None if math.isinf(self.heuristic(state)) else self.cheapest_fill(state, effort)
        if full is None:
            return NO_WAY
        steps = [self._entered(state, index, full[index] or 0) for index in blanks(state)]
        return Solution(sum(cost for _, _, cost in steps), [entry for entry, _, _ in steps])

    def scene(self) -> str:
        return (
            "Each cell of this grid is named by (row, column) from (0, 0) at the top left, and "
            f"{BLANK} is a blank:\n{in_columns(self.written(self.initial))}\n"
            f"The allowed range is the whole numbers from {self.low} to {self.high - 1}, both "
            "included."
        )

    def written(self, state: Grid) -> list[list[str]]:
        return [[BLANK if state[i] is None else str(state[i]) for i in row] for row in self.rows]

    def describe(self, state: Grid) -> str:
        return " / ".join(map(" ".join, self.written(state)))

    def read_state(self, text: str) -> Grid | None:
        text = re.sub(r"(?i)\brow ?[0-9] ?[:=]", "", text)
        cells = re.findall(r"""(?i)[0-9]{1,9}|\b(?:x|_+|none)\b|\?|''|\"\"""", text)
        state = tuple(int(cell) if cell.isdigit() else None for cell in cells)
        return state if len(state) == len(self.initial) else None

    def drawn(self, state: Grid, tinted: set[int]) -> list[list[tuple[str, str]]]:
        """The cells for `board`. A number that was entered shows whether its lines still work."""
        spoilt = {index for line in self.spoilt(state) for index in line}

        def cell(index: int) -> tuple[str, str]:
            text = "" if state[index] is None else str(state[index])
            if state[index] != self.initial[index]:
                return "red" if index in spoilt else "sky", text
            return "tint" if index in tinted else "plain", text

        return [list(map(cell, row)) for row in self.rows]

    def follow(self, state: Grid, element: Entry) -> tuple[Grid, float]:
        row, column, value = element
        if row not in range(self.size) or column not in range(self.size):
            raise Broken("inside", "there is no such cell")
        cells, index = list(state), self.rows[row][column]
        if cells[index] is not None:
            raise Broken("blank", f"that cell holds {cells[index]}")
        if not self.low <= value < self.high:
            raise Broken("range", f"{value} is not from {self.low} to {self.high - 1}")
        if value in cells:
            raise Broken("unused", f"{value} is at {divmod(cells.index(value), self.size)}")
        cells[index] = value
        return tuple(cells), value * self.weight(row, column)

    def full_rows(self, state: Grid) -> list[list[int]]:
        """For the judge: the rows, or raise Broken if a blank is left."""
        if None in state:
            raise Broken("full", f"{divmod(state.index(None), self.size)} is left blank")
        return [[state[index] or 0 for index in row] for row in self.rows]


def blanks(state: Grid) -> list[int]:
    return [index for index, cell in enumerate(state) if cell is None]


def with_blanks(rng: Random, cells: Sequence[int], how_many: int) -> str:
    """A full grid with cells rubbed out at random, encoded as the published ones are."""
    size, hidden = math.isqrt(len(cells)), rng.sample(range(len(cells)), how_many)
    shown = ["" if index in hidden else str(cell) for index, cell in enumerate(cells)]
    return str([shown[at : at + size] for at in range(0, len(cells), size)])


def data_format(fields: Sequence[str]) -> str:
    return (
        "state is a flat tuple of the cells, row by row, with None for a blank. "
        f"goal is a dict of the instance: {', '.join(fields)}."
    )
