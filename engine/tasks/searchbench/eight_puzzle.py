"""The sliding puzzle whose numbers must end in descending order."""

from bisect import bisect
from functools import lru_cache
from itertools import pairwise
from random import Random
from typing import Any

from engine.tasks.searchbench.answers import Form
from engine.tasks.searchbench.problem import Broken
from engine.tasks.searchbench.published import as_record, require, table, whole
from engine.tasks.searchbench.sliding import (
    BLANK,
    Sliding,
    State,
    Tile,
    find,
    flat,
    has_wrong_parity,
    in_rows,
    slid,
)

EXAMPLE = [[BLANK, 72, 64], [90, 45, 38], [51, 23, 7]]
# From difficulty 0: the columns, and the shortest and longest scramble.
SCRAMBLES = (
    (3, 4, 10),
    (3, 6, 16),
    (3, 16, 22),
    (3, 22, 28),
    (4, 16, 26),
    (4, 26, 34),
    (4, 32, 40),
    (5, 18, 32),
    (6, 22, 32),
    (5, 32, 40),
    (5, 40, 48),
)
PATTERN = (
    r"(?i)\b(?:(?:slide|move|swap|push|shift)s? (?:the )?"
    r"(?:(?:blank|empty|_)(?: \w+)? (?:with|and) (?:the )?)?(?:tile |number )?|tile )"
    r"#?(-?[0-9]{1,6})\b(?!\.[0-9]| ?:| (?:tiles|times|steps|moves|is)\b)"
)


@lru_cache(maxsize=100_000)
def line_cost(line: str, wanted: str) -> int:
    """Tiles cannot pass within their own line, so all but a longest rising run of them have to
    leave it and come back."""
    homes = [wanted.index(tile) for tile in line if tile != BLANK and tile in wanted]
    ends: list[int] = []
    for home in homes:
        length = bisect(ends, home)
        ends[length : length + 1] = [home]
    return 2 * (len(homes) - len(ends))


class EightPuzzle(Sliding):
    name = "8_puzzle"
    title = "8-puzzle"
    position = 201
    published_count = 100
    example = as_record(name, [EXAMPLE])
    fields = ("board",)
    form = Form(int, "slide {}", PATTERN)
    move_format = "Write a move as the tile that slides into the blank, such as: slide 42"
    data_format = (
        f'state is a tuple of rows, each a tuple of numbers, with "{BLANK}" for the blank. '
        "goal is a dict of the instance, whose board is the start."
    )
    rules = {
        "tile": "A move names a tile on the board, which changes places with the blank.",
        "beside": "That tile is directly above, below, left or right of the blank.",
    }
    goals = {
        "corner": "The blank ends at the bottom right.",
        "order": "Read row by row from the top left, the numbers go from largest to smallest.",
    }
    answer_words = "the number on each tile that is moved, in order."
    ways = ((-1, 0), (0, 1), (1, 0), (0, -1))

    def load(self, *args: Any) -> None:
        rows: list[list[Tile]] = [
            [BLANK if tile == BLANK else whole(tile, f"a tile not {BLANK}", 0, 999) for tile in row]
            for row in table(args[0], "board", 2, 6)
        ]
        numbers = [tile for tile in flat(rows) if tile != BLANK]
        require(len(set(numbers)) == len(numbers), "the tiles must all differ")
        self.lay_out(rows, [*sorted(numbers, reverse=True), BLANK])
        self.data = {"board": rows}
        self.caption = f"{self.rows}×{self.columns}, {self.describe(self.initial)}"
        self.horizon = len(self.places) * (self.rows + self.columns)
        self.distances = {
            tile: [abs(row - r) + abs(column - c) for r, c in self.places]
            for tile, (row, column) in zip(self.target_text, self.places, strict=True)
        }
        across = [slice(r * self.columns, (r + 1) * self.columns) for r in range(self.rows)]
        down = [slice(column, None, self.columns) for column in range(self.columns)]
        self.lines = [(line, self.target_text[line]) for line in across + down]

    @classmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        columns, shortest, longest = SCRAMBLES[difficulty]
        numbers = sorted(rng.sample(range(2, 101), 3 * columns - 1), reverse=True)
        solved = cls.of([in_rows([*numbers, BLANK], columns)])
        assert isinstance(solved, Sliding)
        return [solved.scrambled(rng, rng.randint(shortest, longest), 12)]

    def name_move(self, tile: Tile, blank: int, cell: int) -> Tile:
        return tile

    def estimate(self, text: str) -> int:
        """Manhattan distance with linear conflicts."""
        apart = sum(self.distances[tile][cell] for cell, tile in enumerate(text) if tile != BLANK)
        return apart + sum(line_cost(text[line], wanted) for line, wanted in self.lines)

    def change(self, before: str, after: str, source: int, target: int) -> int:
        tile = before[source]
        row, column = self.places[self.target_text.index(tile)]
        # Only the tile's own line can change, and only the one that it moves across.
        line, wanted = self.lines[self.rows + column if abs(source - target) == 1 else row]
        distances = self.distances[tile]
        nearer = distances[target] - distances[source]
        if (old := before[line]) == (new := after[line]):
            return nearer
        return nearer + line_cost(new, wanted) - line_cost(old, wanted)

    def is_hopeless(self, text: str) -> bool:
        blank_moves = self.distances[BLANK][text.index(BLANK)]
        return has_wrong_parity(text, self.target_text, blank_moves)

    def scene(self) -> str:
        return (
            f"Numbered tiles lie on a board of {self.rows} rows and {self.columns} columns. "
            f"One cell, {BLANK}, is blank:\n{self.sketch(self.initial)}"
        )

    def read_state(self, text: str) -> State | None:
        return self.read_tiles(rf"[0-9]+|{BLANK}", text)

    def follow(self, state: State, element: int) -> tuple[State, float]:
        place, blank = find(state, element), find(state, BLANK)
        if not (place and blank):
            raise Broken("tile", "no tile has that number")
        if abs(place[0] - blank[0]) + abs(place[1] - blank[1]) != 1:
            raise Broken("beside", f"that tile is at {place} and the blank at {blank}")
        return slid(state, *place), 1

    def inspect_end(self, state: State) -> None:
        *numbers, last = flat(state)
        if last != BLANK:
            raise Broken("corner", f"the blank ends at {find(state, BLANK)}")
        for first, second in pairwise(numbers):
            if first < second:
                raise Broken("order", f"{first} comes before {second}")


TASKS = [EightPuzzle]
