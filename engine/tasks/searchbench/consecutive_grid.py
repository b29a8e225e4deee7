"""Fills a grid so that every row and column rises or falls, at the least weighted sum."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import Any

from engine.core.picture import Picture
from engine.tasks.searchbench.boards import board, in_columns
from engine.tasks.searchbench.consecutive_sweep import cheapest_order, may_come_next
from engine.tasks.searchbench.filling import Filling, Grid, data_format, with_blanks
from engine.tasks.searchbench.problem import Broken, scaled
from engine.tasks.searchbench.published import as_record
from engine.tasks.searchbench.solving import Effort

EXAMPLE = [["", "4", "8"], ["3", "", "9"], ["", "7", "10"]]


class ConsecutiveGrid(Filling):
    name = "consecutive_grid"
    title = "Consecutive grid"
    position = 208
    published_count = 96
    example = as_record(name, [str(EXAMPLE), 1, 11])
    fields = ("grid", "low", "high")
    data_format = data_format(fields)
    goals = {
        "rows": "Each row strictly rises or strictly falls, by steps of any size.",
        "columns": "So does each column. Each row and column may go its own way.",
    }
    cost_words = (
        "The sum of the top row, plus that of the rightmost column, plus that of the diagonal from "
        "top left to bottom right. Given numbers count, and a cell in two of these counts twice."
    )

    def load(self, *args: Any) -> None:
        self.load_grid(*args)

    @classmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        size, step = scaled(difficulty, 3, 3, 4), (difficulty - 1) % 5
        if not difficulty:
            low, choices, hidden = rng.randint(1, 9), 12, 4
        elif size == 3:
            low, choices, hidden = rng.randint(5, 50), 33 + 5 * step, rng.randint(4, 6)
        else:
            low, choices, hidden = rng.randint(5, 50), 40 + 5 * step, rng.randint(6, 10 - step // 2)
        values = sorted(rng.sample(range(low, low + choices), size * size))
        cells = [value for _, value in sorted(zip(_rising_order(rng, size), values, strict=True))]
        return [with_blanks(rng, cells, hidden), low, low + choices]

    def weight(self, row: int, column: int) -> int:
        return (row == 0) + (column == self.size - 1) + (row == column)

    def spoilt(self, state: Grid) -> list[Sequence[int]]:
        def in_order(line: range) -> bool:
            values = [value for index in line if (value := state[index]) is not None]
            return sorted(set(values)) in (values, values[::-1])

        return [line for line in self.rows + self.columns if not in_order(line)]

    def cheapest_fill(self, state: Grid, effort: Effort) -> Sequence[int | None] | None:
        return cheapest_order(state, self.weights, self.unused(state), effort)

    def sketch(self, state: Grid) -> str:
        return in_columns(self.written(state))

    def picture(self, state: Grid) -> Picture:
        counted = {index for index, weight in enumerate(self.weights) if weight}
        cost = sum(self.weights[index] * (state[index] or 0) for index in counted)
        return board(self.drawn(state, counted), f"{self.low} to {self.high - 1}, cost {cost}")

    def inspect_end(self, state: Grid) -> None:
        rows = self.full_rows(state)
        for noun, lines in (("row", rows), ("column", list(zip(*rows, strict=True)))):
            for position, line in enumerate(lines):
                steps = [after - before for before, after in pairwise(line)]
                if min(steps) <= 0 <= max(steps):
                    raise Broken(f"{noun}s", f"{noun} {position} is {' '.join(map(str, line))}")


def _rising_order(rng: Random, size: int) -> list[int]:
    """The cells of a random solution, from its smallest number to its largest."""
    while True:
        order, done = [], 0
        while options := [i for i in range(size * size) if may_come_next(i, done, size)]:
            order.append(rng.choice(options))
            done |= 1 << order[-1]
        if len(order) == size * size:
            return order


TASKS = [ConsecutiveGrid]
