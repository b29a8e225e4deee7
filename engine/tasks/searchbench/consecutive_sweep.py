"""Solves Consecutive Grid by handing out the numbers in rising order.

A line rises or falls just if it is thereby filled from one end without a gap. So the cells done
so far tell each line's direction, and they and the last number are all that the rest depends on.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache

from engine.tasks.searchbench.filling import Grid, blanks
from engine.tasks.searchbench.solving import Effort, Successor, a_star

# A bit for each cell done, how many of them are givens, and how many unused numbers are passed.
Sweep = tuple[int, int, int]


@cache
def _runs(size: int) -> list[list[tuple[int, set[int]]]]:
    """For each cell's row and column: its bits, and those of each run from one of its ends."""

    def runs(line: range) -> tuple[int, set[int]]:
        bits = [1 << index for index in line]
        return sum(bits), {sum(way[:n]) for way in (bits, bits[::-1]) for n in range(size + 1)}

    rows = [runs(range(row * size, (row + 1) * size)) for row in range(size)]
    columns = [runs(range(column, size * size, size)) for column in range(size)]
    return [[row, column] for row in rows for column in columns]


def may_come_next(index: int, done: int, size: int) -> bool:
    """Whether this cell can hold the next number up from those in the cells `done`."""
    after = done | 1 << index
    (row, row_runs), (column, column_runs) = _runs(size)[index]
    return after != done and after & row in row_runs and after & column in column_runs


def cheapest_order(
    grid: Grid, weights: list[int], unused: list[int], effort: Effort
) -> Sequence[int | None] | None:
    """Equal givens must not share a line."""
    size, open_cells = math.isqrt(len(grid)), blanks(grid)
    givens = sorted((value, index) for index, value in enumerate(grid) if value is not None)
    # How many unused numbers come before each given, and before the end.
    limits = [*(bisect_right(unused, value) for value, _ in givens), len(unused)]
    heaviest_first = sorted(open_cells, key=weights.__getitem__, reverse=True)

    def successors(sweep: Sweep) -> Iterator[Successor]:
        """A number is skipped only on the way to a given: else the next blank could take it."""
        done, met, passed = sweep
        effort.spend(len(open_cells) // 4)
        if met < len(givens) and may_come_next(index := givens[met][1], done, size):
            yield givens[met], (done | 1 << index, met + 1, limits[met]), 0
        for index in open_cells if passed < limits[met] else ():
            if may_come_next(index, done, size):
                value = unused[passed]
                yield (value, index), (done | 1 << index, met, passed + 1), weights[index] * value

    def bound(sweep: Sweep) -> float:
        done, _, passed = sweep
        due = [weights[index] for index in heaviest_first if not done >> index & 1]
        values = unused[passed : passed + len(due)]
        return sum(map(int.__mul__, due, values)) if len(values) == len(due) else math.inf

    everything = (1 << len(grid)) - 1
    found = a_star((0, 0, 0), successors, lambda sweep: sweep[0] == everything, bound, effort)
    return [value for value, _ in sorted(found.elements, key=lambda each: each[1])] or None
