"""Fills a grid so that some of its lines have given sums, at the least sum of all cells."""

import math
from collections.abc import Sequence
from random import Random
from typing import Any

from engine.core.picture import Box, Caption, Picture, Shape
from engine.tasks.searchbench.boards import board, in_columns
from engine.tasks.searchbench.filling import Filling, Grid, data_format, with_blanks
from engine.tasks.searchbench.magic_bounds import Filler, Sum
from engine.tasks.searchbench.problem import Broken
from engine.tasks.searchbench.published import as_record, listed, whole
from engine.tasks.searchbench.solving import Effort

MAX_SUM, MARGIN = 9_999, 26
EXAMPLE = [["", "7", "3"], ["", "", "9"], ["4", "6", "8"]]


class MagicSquare(Filling):
    name = "magic_square"
    title = "Magic square"
    position = 207
    published_count = 104
    example = as_record(name, [str(EXAMPLE), 1, 11, [1, 2], [1, 2], [18], [15], 12])
    fields = (
        *("grid", "low", "high", "column_range", "row_range"),
        *("column_sums", "row_sums", "diagonal_sum"),
    )
    data_format = data_format(fields)
    goals = {
        "rows": "Each row that has a required sum adds up to it.",
        "columns": "So does each such column.",
        "diagonal": "So does the diagonal from top right to bottom left.",
    }
    cost_words = "The sum of all the cells, the given ones included."

    def load(self, *args: Any) -> None:
        self.load_grid(*args[:3])
        column_range, self.column_sums = self._required("column", args[3], args[5])
        row_range, self.row_sums = self._required("row", args[4], args[6])
        self.diagonal_sum = whole(args[7], "diagonal_sum", 0, MAX_SUM)
        sums = list(self.column_sums.values()), list(self.row_sums.values()), self.diagonal_sum
        self.data.update(zip(self.fields[3:], (column_range, row_range, *sums), strict=True))
        across = [Sum(self.rows[row], total) for row, total in self.row_sums.items()]
        down = [Sum(self.columns[column], total) for column, total in self.column_sums.items()]
        diagonal = Sum([row[-1 - n] for n, row in enumerate(self.rows)], self.diagonal_sum)
        self.sums = [*across, *down, diagonal]
        self.disjoint = across, down, [diagonal]

    def _required(self, noun: str, span: Any, sums: Any) -> tuple[list[int], dict[int, int]]:
        first, end = listed(span, f"{noun}_range", 2, 2)
        first = whole(first, f"the start of {noun}_range", 0, self.size)
        end = whole(end, f"the end of {noun}_range", first, self.size)
        sums = listed(sums, f"{noun}_sums", end - first, end - first)
        totals = (whole(total, f"each of {noun}_sums", 0, MAX_SUM) for total in sums)
        return [first, end], dict(enumerate(totals, first))

    @classmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        if not difficulty:
            size, low, choices, hidden = 3, rng.randint(1, 9), 12, 4
        elif difficulty <= 4:
            size, low, choices, hidden = (
                3,
                rng.randint(6, 50),
                9 + 10 * difficulty,
                rng.randint(7, 8),
            )
        else:
            size, low, choices = 4, rng.randint(6, 50), 6 * difficulty - 4
            hidden = rng.choice([8, 8, 9, 9, 10, 11])
        cells = rng.sample(range(low, low + choices), size * size)
        inner = range(1, size - 1)
        column_sums = [sum(cells[column::size]) for column in inner]
        row_sums = [sum(cells[row * size : (row + 1) * size]) for row in inner]
        sums = column_sums, row_sums, sum(cells[size - 1 : -1 : size - 1])
        span = [inner.start, inner.stop]
        return [with_blanks(rng, cells, hidden), low, low + choices, span, span, *sums]

    def weight(self, row: int, column: int) -> int:
        return 1

    def spoilt(self, state: Grid) -> list[Sequence[int]]:
        def misses(line: Sum) -> bool:
            values = [value for index in line.cells if (value := state[index]) is not None]
            due = line.total - sum(values)
            return due < 0 or (due > 0 and len(values) == self.size)

        return [line.cells for line in self.sums if misses(line)]

    def heuristic(self, state: Grid) -> float:
        """Lines that do not cross cost what they lack, and other blanks the smallest numbers."""
        bound, unused = super().heuristic(state), self.unused(state)
        for lines in self.disjoint if bound < math.inf else ():
            inside = [state[index] for line in lines for index in line.cells]
            lacking = sum(line.total for line in lines) - sum(filter(None, inside))
            bound = max(bound, lacking + sum(unused[: state.count(None) - inside.count(None)]))
        return bound

    def cheapest_fill(self, state: Grid, effort: Effort) -> Sequence[int | None] | None:
        return Filler(state, self.sums, self.unused(state), effort).cheapest()

    def scene(self) -> str:
        sums = [
            *(f"row {row}: {total}" for row, total in self.row_sums.items()),
            *(f"column {column}: {total}" for column, total in self.column_sums.items()),
            f"the diagonal from top right to bottom left: {self.diagonal_sum}",
        ]
        required = f"Counting rows and columns from 0, the required sums are: {'; '.join(sums)}."
        return f"{super().scene()}\n{required}"

    def sketch(self, state: Grid) -> str:
        def mark(total: int | None) -> str:
            return "" if total is None else f"={total}"

        top = [*(mark(self.column_sums.get(n)) for n in range(self.size)), f"/{self.diagonal_sum}"]
        rows = [[*row, mark(self.row_sums.get(n))] for n, row in enumerate(self.written(state))]
        return in_columns([top, *rows])

    def picture(self, state: Grid) -> Picture:
        """Each required sum stands at the top or right end of its line."""
        summed = {index for line in self.sums for index in line.cells}
        grid = board(self.drawn(state, summed))
        boxes = [s._replace(y=s.y + MARGIN) for s in grid.shapes if isinstance(s, Box)]
        middles = [box.x + box.width / 2 for box in boxes[: self.size]]
        top, right, bottom = MARGIN - 10, grid.width + MARGIN / 2, MARGIN + grid.height
        cost = sum(filter(None, state))
        shapes: list[Shape] = [
            *boxes,
            *(Caption(middles[n], top, str(total)) for n, total in self.column_sums.items()),
            *(
                Caption(right, MARGIN + middles[n], str(total))
                for n, total in self.row_sums.items()
            ),
            Caption(right, top, f"↙{self.diagonal_sum}"),
            Caption(right / 2, bottom + 9, f"{self.low} to {self.high - 1}, cost {cost}"),
        ]
        return Picture(grid.width + MARGIN + 8, bottom + 18, shapes)

    def inspect_end(self, state: Grid) -> None:
        rows = self.full_rows(state)
        for row, total in self.row_sums.items():
            if (found := sum(rows[row])) != total:
                raise Broken("rows", f"row {row} adds up to {found}, not to {total}")
        for column, total in self.column_sums.items():
            if (found := sum(line[column] for line in rows)) != total:
                raise Broken("columns", f"column {column} adds up to {found}, not to {total}")
        found = sum(line[n] for n, line in enumerate(reversed(rows)))
        if found != self.diagonal_sum:
            raise Broken("diagonal", f"the diagonal adds up to {found}, not to {self.diagonal_sum}")


TASKS = [MagicSquare]
