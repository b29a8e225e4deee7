"""What the two sliding puzzles share: a board of tiles with one blank."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, pairwise
from random import Random
from typing import Any, ClassVar

from engine.core.picture import Picture
from engine.tasks.searchbench.boards import board, in_columns
from engine.tasks.searchbench.buckets import cheapest_path
from engine.tasks.searchbench.problem import Problem
from engine.tasks.searchbench.published import require
from engine.tasks.searchbench.solving import NO_WAY, Effort, Element, Solution, Successor

Tile = Any
State = tuple[tuple[Tile, ...], ...]
BLANK = "_"


def flat(rows: Iterable[Iterable[Tile]]) -> list[Tile]:
    return list(chain.from_iterable(rows))


def in_rows(tiles: Sequence[Tile], columns: int) -> State:
    return tuple(tuple(tiles[start : start + columns]) for start in range(0, len(tiles), columns))


def has_wrong_parity(tiles: Sequence[str], wanted: Sequence[str], blank_moves: int) -> bool:
    """For tiles that all differ. Each move is one swap, so the number of swaps that sort them
    must be odd just if that of the blank's moves is."""
    homes = map(wanted.index, tiles)
    return sum(first > second for first, second in combinations(homes, 2)) % 2 != blank_moves % 2


class Sliding(Problem[State]):
    """Cells are numbered in reading order. The solver's boards are text, a character a cell."""

    category = "puzzle"
    cost_words = "1 for each move."
    # The ways that the blank can go, in rows and columns.
    ways: ClassVar[tuple[tuple[int, int], ...]]

    def lay_out(self, rows: list[list[Tile]], target: list[Tile]) -> None:
        require(flat(rows).count(BLANK) == 1, f'the board must have one blank, "{BLANK}"')
        self.rows, self.columns = len(rows), len(rows[0])
        self.initial, self.target = in_rows(flat(rows), self.columns), in_rows(target, self.columns)
        self.places = [divmod(cell, self.columns) for cell in range(len(target))]
        self.neighbours = [
            [
                (row + down) * self.columns + column + right
                for down, right in self.ways
                if 0 <= row + down < self.rows and 0 <= column + right < self.columns
            ]
            for row, column in self.places
        ]
        tiles = dict.fromkeys([BLANK, *target, *flat(rows)])
        self.codes = {tile: chr(ord(BLANK) + number) for number, tile in enumerate(tiles)}
        self.target_text = self.as_text(self.target)

    def as_text(self, state: State) -> str:
        return "".join(self.codes[tile] for row in state for tile in row)

    @abstractmethod
    def name_move(self, tile: Tile, blank: int, cell: int) -> Element:
        """The element for moving the blank to `cell`, where `tile` is."""

    @abstractmethod
    def estimate(self, text: str) -> int:
        """A consistent estimate that is 0 just at the goal."""

    @abstractmethod
    def change(self, before: str, after: str, source: int, target: int) -> int:
        """What is added to the estimate when a tile slides from `source` to `target`."""

    @abstractmethod
    def is_hopeless(self, text: str) -> bool:
        """Whether parity or counting shows that the goal is out of reach."""

    def successors(self, state: State) -> Iterator[Successor]:
        tiles = flat(state)
        for cell in self.neighbours[blank := tiles.index(BLANK)]:
            after = tiles.copy()
            after[blank], after[cell] = tiles[cell], BLANK
            yield self.name_move(tiles[cell], blank, cell), in_rows(after, self.columns), 1

    def is_goal(self, state: State) -> bool:
        return state == self.target

    def heuristic(self, state: State) -> float:
        return float(self.estimate(self.as_text(state)))

    def _steps(self, text: str, left: int) -> Iterator[tuple[str, int, int]]:
        for cell in self.neighbours[blank := text.index(BLANK)]:
            moved = text.replace(BLANK, text[cell])
            after = f"{moved[:cell]}{BLANK}{moved[cell + 1 :]}"
            yield after, 1, left + self.change(text, after, cell, blank)

    def exact(self, state: State, effort: Effort) -> Solution:
        if self.is_hopeless(start := self.as_text(state)):
            return NO_WAY
        if not (path := cheapest_path(start, self.estimate(start), self._steps, effort, 2)):
            return NO_WAY
        tiles = {code: tile for tile, code in self.codes.items()}
        moves = [
            self.name_move(tiles[after[blank := before.index(BLANK)]], blank, after.index(BLANK))
            for before, after in pairwise(path)
        ]
        return Solution(len(moves), moves)

    def scrambled(self, rng: Random, moves: int, slack: int) -> list[list[Tile]]:
        """The goal after a walk that never turns straight back.

        The walk is at most `slack` longer than the estimate, which keeps the search small.
        """
        while True:
            before, text, left, taken = "", self.target_text, 0, 0
            while taken < moves:
                onward = [
                    (after, then)
                    for after, _, then in self._steps(text, left)
                    if after != before and taken < then + slack
                ]
                if not onward:
                    break
                # The blank has to turn back in a corner that has one neighbour.
                roomy = [step for step in onward if len(self.neighbours[step[0].index(BLANK)]) > 1]
                before, (text, left), taken = text, rng.choice(roomy or onward), taken + 1
            if left and taken == moves:
                tiles = {code: tile for tile, code in self.codes.items()}
                return [list(row) for row in in_rows([tiles[code] for code in text], self.columns)]
            slack += rng.random() < 0.02

    def describe(self, state: State) -> str:
        return " / ".join(" ".join(map(str, row)) for row in state)

    def read_tiles(self, pattern: str, text: str) -> State | None:
        """The board that ends the text, if `pattern` finds this instance's tiles there."""
        named = {str(tile): tile for tile in self.codes}
        words = re.findall(pattern, text.rpartition(":")[2])[-len(self.places) :]
        if sorted(words) != sorted(map(str, flat(self.initial))):
            return None
        return in_rows([named[word] for word in words], self.columns)

    def sketch(self, state: State) -> str:
        return in_columns(state)

    def fill(self, tile: Tile, cell: int) -> str:
        return "sky" if self.codes[tile] == self.target_text[cell] else "orange"

    def picture(self, state: State) -> Picture:
        cells = [
            ("plain", "") if tile == BLANK else (self.fill(tile, cell), str(tile))
            for cell, tile in enumerate(flat(state))
        ]
        misplaced = sum(fill == "orange" for fill, _ in cells)
        return board(in_rows(cells, self.columns), f"{misplaced} out of place")


def find(state: State, tile: Tile) -> tuple[int, int] | None:
    """For the judges."""
    return next(((r, row.index(tile)) for r, row in enumerate(state) if tile in row), None)


def slid(state: State, row: int, column: int) -> State:
    """For the judges: the board once the tile at this place has gone into the blank."""
    rows = [[state[row][column] if tile == BLANK else tile for tile in line] for line in state]
    rows[row][column] = BLANK
    return tuple(map(tuple, rows))
