"""The sliding puzzle whose letters move diagonally until each row spells its word."""

import re
from random import Random
from typing import Any

from engine.tasks.searchbench.answers import Form
from engine.tasks.searchbench.problem import Broken
from engine.tasks.searchbench.published import as_record, listed, require, table
from engine.tasks.searchbench.sliding import (
    BLANK,
    Sliding,
    State,
    Tile,
    find,
    flat,
    has_wrong_parity,
    slid,
)

EXAMPLE = [list("ecat"), list("frrn"), list("_iod"), list("wblf")]
EXAMPLE_WORDS = ["cat", "fern", "bird", "wolf"]
WAYS = {"up-left": (-1, -1), "up-right": (-1, 1), "down-left": (1, -1), "down-right": (1, 1)}
NAMES = {way: name for name, way in WAYS.items()}
# From difficulty 0: the rows and columns, and the shortest and longest scramble.
SCRAMBLES = (
    (4, 4, 3, 9),
    (4, 4, 10, 16),
    (4, 4, 14, 22),
    (5, 4, 6, 18),
    (5, 4, 16, 26),
    (4, 5, 10, 26),
    (4, 6, 10, 22),
    (5, 5, 10, 26),
    (4, 6, 22, 34),
    (5, 5, 22, 32),
    (5, 6, 22, 38),
)
WORDS = (
    "ant bay cup dew elm fox gem hat ink jam key log map net owl pie rug sun toy van web zip "
    "arch bell cave dusk echo farm gold harp iron jump kite lamp moss nest oven pond quiz rain "
    "ship tent vine wave yarn zinc "
    "apple brick cloud dream eagle flute grape house ivory jelly knife lemon maple night ocean "
    "piano queen river stone tiger uncle voice wheat zebra "
    "anchor bridge candle desert engine forest garden hammer island jungle kitten ladder market "
    "needle orange pencil rabbit silver temple valley window yellow"
)
FORM = Form(
    str,
    "{}",
    r"(?i)\b((?:up|down)(?: and(?: to the)? |[-_ ])?(?:left|right))\b",
    r"(?i)(?:up|down)-(?:left|right)",
    lambda words: "-".join(re.findall("up|down|left|right", words.lower())),
)


class WordPuzzle(Sliding):
    name = "8_puzzle_words"
    title = "Word puzzle"
    position = 202
    published_count = 100
    example = as_record(name, [EXAMPLE, EXAMPLE_WORDS])
    fields = ("board", "words")
    form = FORM
    move_format = "Write a move as the way that the blank goes, such as: down-left"
    data_format = (
        f'state is a tuple of rows, each a tuple of letters, with "{BLANK}" for the blank. '
        "goal is a dict of the instance: board, which is the start, and words."
    )
    rules = {
        "diagonal": "A move swaps the blank with a diagonal neighbour, and is named by the way "
        f"that the blank goes: {', '.join(WAYS)}.",
        "inside": "The blank stays on the board.",
    }
    goals = {
        "corner": "The blank ends at the top left.",
        "words": "The rows spell the words, in the order given.",
    }
    answer_words = 'the way that the blank goes at each move, such as "down-left".'
    ways = tuple(WAYS.values())

    def load(self, *args: Any) -> None:
        rows = [[str(tile).lower() for tile in row] for row in table(args[0], "board", 3, 6)]
        letters = all(re.fullmatch(f"[a-z{BLANK}]", tile) for tile in flat(rows))
        require(letters, f'each cell of the board must be one letter from a to z, or "{BLANK}"')
        self.words = [str(word).lower() for word in listed(args[1], "words", len(rows), len(rows))]
        lines = [BLANK + self.words[0], *self.words[1:]]
        require(
            all(len(line) == len(rows[0]) for line in lines)
            and re.fullmatch("[a-z]+", "".join(self.words)),
            f"the first word must have {len(rows[0]) - 1} letters, and the others {len(rows[0])}",
        )
        self.lay_out(rows, flat(lines))
        self.data = {"board": rows, "words": self.words}
        self.caption = f"{self.rows}×{self.columns}, {' '.join(self.words)}"
        # The blank keeps to the cells that share the top left's shade on a chessboard.
        self.moving = [cell for cell, place in enumerate(self.places) if sum(place) % 2 == 0]
        self.horizon = len(self.moving) * (self.rows + self.columns)
        self.homes = {
            letter: [self.places[cell] for cell in self.moving if self.target_text[cell] == letter]
            for letter in self.codes.values()
        }
        # For `str.translate`: each turns a board into the pattern of one letter.
        self.sieves = {
            letter: {ord(code): code if code == letter else " " for code in self.homes}
            for letter in self.homes
        }
        self.matched: dict[str, int] = {}

    @classmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        rows, columns, shortest, longest = SCRAMBLES[difficulty]
        words = [rng.choice([word for word in WORDS.split() if len(word) == columns - 1])]
        words += rng.sample([word for word in WORDS.split() if len(word) == columns], rows - 1)
        solved = cls.of([[list(word.rjust(columns, BLANK)) for word in words], words])
        assert isinstance(solved, Sliding)
        return [solved.scrambled(rng, rng.randint(shortest, longest), 14), words]

    def name_move(self, tile: Tile, blank: int, cell: int) -> str:
        (row, column), (to_row, to_column) = self.places[blank], self.places[cell]
        return NAMES[to_row - row, to_column - column]

    def _letter_moves(self, text: str, letter: str) -> int:
        """The least moves that take a letter's tiles to its cells, one to each."""
        if (pattern := text.translate(self.sieves[letter])) not in self.matched:
            tiles = [self.places[cell] for cell in self.moving if text[cell] == letter]
            # By the set of the letter's cells that are taken.
            least = {0: 0}
            for row, column in tiles[: len(self.homes[letter])]:
                before, least = least, {}
                for bit, (r, c) in enumerate(self.homes[letter]):
                    apart = max(abs(row - r), abs(column - c))
                    for taken, moves in before.items():
                        if (now := taken | 1 << bit) != taken:
                            least[now] = min(moves + apart, least.get(now, moves + apart))
            self.matched[pattern] = min(least.values())
        return self.matched[pattern]

    def estimate(self, text: str) -> int:
        return sum(self._letter_moves(text, letter) for letter in set(text) - {BLANK})

    def change(self, before: str, after: str, source: int, target: int) -> int:
        letter = before[source]
        return self._letter_moves(after, letter) - self._letter_moves(before, letter)

    def _out_of_corner(self, text: str) -> str:
        steps = list(self._steps(text, 0))
        return steps[0][0] if len(steps) == 1 else text

    def is_hopeless(self, text: str) -> bool:
        """The blank can only leave a corner as it came, so the corners are as fixed as the cells
        that it never visits."""
        text, target = self._out_of_corner(text), self._out_of_corner(self.target_text)
        free = [cell for cell in self.moving if len(self.neighbours[cell]) > 1]
        if any(text[cell] != target[cell] for cell in range(len(text)) if cell not in free):
            return True
        tiles, wanted = [text[cell] for cell in free], [target[cell] for cell in free]
        if sorted(tiles) != sorted(wanted):
            return True
        blank_moves = self.places[text.index(BLANK)][0] - 1
        return len(set(tiles)) == len(tiles) and has_wrong_parity(tiles, wanted, blank_moves)

    def scene(self) -> str:
        return (
            f"Lettered tiles lie on a board of {self.rows} rows and {self.columns} columns. "
            f"One cell, {BLANK}, is blank:\n{self.sketch(self.initial)}\n"
            f"The words, from the top row down, are: {', '.join(self.words)}."
        )

    def read_state(self, text: str) -> State | None:
        return self.read_tiles(f"[a-z{BLANK}]", text.lower())

    def fill(self, tile: Tile, cell: int) -> str:
        fill = super().fill(tile, cell)
        return "card" if fill == "sky" and cell not in self.moving else fill

    def follow(self, state: State, element: str) -> tuple[State, float]:
        if not (way := re.fullmatch("(up|down)-(left|right)", element)):
            raise Broken("diagonal", "it is not one of the four ways")
        row, column = blank = find(state, BLANK) or (0, 0)
        row += 1 if way[1] == "down" else -1
        column += 1 if way[2] == "right" else -1
        if row not in range(len(state)) or column not in range(len(state[0])):
            raise Broken("inside", f"the blank is at the edge, at {blank}")
        return slid(state, row, column), 1

    def inspect_end(self, state: State) -> None:
        if state[0][0] != BLANK:
            raise Broken("corner", f"the blank ends at {find(state, BLANK)}")
        for number, (row, word) in enumerate(zip(state, self.words, strict=True)):
            if (spelt := "".join(row).lstrip(BLANK)) != word:
                raise Broken("words", f"row {number} spells {spelt}, not {word}")


TASKS = [WordPuzzle]
