"""The 2x2 cube, in the half-turn metric.

Turning U, R and F solves any 2x2, so the search uses those nine moves and the corner at the
bottom back left never moves. Scrambles and answers may turn all six faces.
"""

import math
import re
from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from operator import itemgetter
from random import Random
from typing import Annotated, Any

from engine.core.picture import Box, Picture
from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.errors import BadInput
from engine.tasks.base import Check, Task, distances

# A state is 24 colours: faces in this order, each read in rows as it lies in the unfolded cube.
FACES = "URFDLB"
SOLVED = "WWWWRRRRGGGGYYYYOOOOBBBB"
# A clockwise quarter turn carries each sticker of a cycle to the next place in it.
CYCLES = {
    "U": [(0, 1, 3, 2), (8, 16, 20, 4), (9, 17, 21, 5)],
    "R": [(4, 5, 7, 6), (9, 1, 22, 13), (11, 3, 20, 15)],
    "F": [(8, 9, 11, 10), (2, 4, 13, 19), (3, 6, 12, 17)],
    "D": [(12, 13, 15, 14), (10, 6, 22, 18), (11, 7, 23, 19)],
    "L": [(16, 17, 19, 18), (0, 8, 12, 23), (2, 10, 14, 21)],
    "B": [(20, 21, 23, 22), (1, 16, 14, 7), (0, 18, 15, 5)],
}
CORNERS = [(0, 16, 21), (1, 5, 20), (2, 8, 17), (3, 4, 9), (10, 12, 19), (6, 11, 13), (7, 15, 22)]
STILL_CORNER = (14, 18, 23)
OPPOSITE = dict(zip("WYROGB", "YWORBG", strict=True))
QUARTERS = {"": 1, "2": 2, "'": 3}
SEARCH_MOVES = [face + suffix for face in "URF" for suffix in ("", "'", "2")]
GODS_NUMBER, TABLE_DEPTH = 11, 6
MAX_SCRAMBLE = 1000
PRIMES = str.maketrans("’′‘´", "''''")
FILLS = dict(zip("WRGYOB", ["white", "red", "green", "yellow", "orange", "blue"], strict=True))
NET = {"U": (1, 0), "L": (0, 1), "F": (1, 1), "R": (2, 1), "B": (3, 1), "D": (1, 2)}


class GeneratorSettings(Settings):
    length: Annotated[int, about("Moves in the scramble.", 1, 50)] = 3


class Cube(Task[str]):
    name = "cube"
    title = "2×2 cube"
    position = 4
    input_help = "A scramble, such as R U' F2."
    example = "R U' F2"
    generator_settings = GeneratorSettings
    move_format = f"Write a move as one of: {' '.join(SEARCH_MOVES)}"
    state_format = "all six faces, in the same form as above"
    data_format = (
        "state is a dict that gives, for each face (U, R, F, D, L and B), its four colours as a "
        "string, read in rows. goal is the solved cube, in the same form."
    )

    def __init__(self, text: str, settings: Settings) -> None:
        packed = re.sub(r"[\s,;\[\]\"]", "", text.translate(PRIMES).upper()).replace("2'", "2")
        if not packed or len(packed) > 2 * MAX_SCRAMBLE:
            raise BadInput(f"A scramble must have 1 to {MAX_SCRAMBLE} moves, such as R U' F2.")
        self.scramble = re.findall(r".['2]?", packed)
        state = SOLVED
        for move in self.scramble:
            if move not in TURNS:
                raise BadInput(
                    f"'{move}' is not a cube move. Use U, R, F, D, L or B, alone or followed by "
                    "' or 2, such as R U' F2."
                )
            state = _turn(state, move)
        self.initial = _recoloured(state)
        self.caption = " ".join(self.scramble[:12]) + (" …" if len(self.scramble) > 12 else "")
        self.horizon = min(GODS_NUMBER, len(self.scramble) + 2)

    @classmethod
    def generate(cls, rng: Random, settings: GeneratorSettings) -> str:
        moves = [rng.choice(SEARCH_MOVES)]
        while len(moves) < settings.length:
            moves.append(rng.choice([m for m in SEARCH_MOVES if m[0] != moves[-1][0]]))
        return " ".join(moves)

    def moves(self, state: str) -> list[Move]:
        return [Move(move, _turn(state, move)) for move in SEARCH_MOVES]

    def is_goal(self, state: str) -> bool:
        return state == SOLVED

    def heuristic(self, state: str) -> float:
        """The moves needed to orient the corners, or to place them, whichever is more."""
        return max(_pattern_table(view).get(view(state), 0) for view in (_twists, _places))

    def statement(self) -> str:
        return (
            "This is a 2x2 Rubik's cube. Each face (Up, Right, Front, Down, Left, Back) lists its "
            "four colours in rows. U turns the up face a quarter clockwise, U' a quarter back and "
            "U2 half way. Make every face one colour in as few moves as possible."
        )

    def describe(self, state: str) -> str:
        return " ".join(f"{face}:{colours}" for face, colours in self.as_data(state).items())

    def as_data(self, state: str) -> dict[str, str]:
        return {face: state[4 * i : 4 * i + 4] for i, face in enumerate(FACES)}

    def goal_in_words(self) -> str:
        return "every face one colour"

    def goal_as_data(self) -> dict[str, str]:
        return self.as_data(SOLVED)

    def read_state(self, text: str) -> str | None:
        faces = dict(re.findall(r"\b([URFDLB]) ?[:=] ?([WRGYOB]{4})\b", text.upper()))
        return "".join(faces[face] for face in FACES) if len(faces) == 6 else None

    def read_moves(self, line: str, state: str) -> list[Move]:
        found = re.findall(r"(?<![\w'])[URFDLB]['2]?(?![\w':])", line.translate(PRIMES))
        return [Move(move, None) for move in found]

    def picture(self, state: str) -> Picture:
        picture = Picture(176, 132, [])
        for index, colour in enumerate(state):
            column, line = NET[FACES[index // 4]]
            x, y = 2 + 44 * column + 20 * (index % 2), 2 + 44 * line + 20 * (index % 4 // 2)
            picture.shapes.append(Box(x, y, 20, 20, FILLS[colour], colour))
        return picture

    def check(self, answer: list[Any]) -> Check:
        moves = [str(move).translate(PRIMES).strip().upper() for move in answer]
        for position, move in enumerate(moves, 1):
            if move not in TURNS:
                return Check.broken(f"Move {position}, {move[:20]}, is not a move such as R or U'.")
        if not _solved_in_space(self.scramble + moves):
            return Check(True, False, len(moves), "After these moves some face is still mixed.")
        return Check(True, True, len(moves), "Every face is one colour.")

    def cost_to_go(self, state: str) -> float:
        return _distance(state)

    def work_for_truth(self, state: str) -> int:
        # Each level searched beyond the table is about six times the last.
        return int(10 * 6 ** max(min(_distance(state), GODS_NUMBER) - TABLE_DEPTH, 0))


def _permutation(face: str, quarters: int) -> Callable[[str], tuple[str, ...]]:
    source = list(range(24))
    for cycle in CYCLES[face]:
        for position, sticker in enumerate(cycle):
            source[cycle[(position + quarters) % 4]] = sticker
    return itemgetter(*source)


TURNS = {face + s: _permutation(face, n) for face in FACES for s, n in QUARTERS.items()}


def _turn(state: str, move: str) -> str:
    return "".join(TURNS[move](state))


def _neighbours(state: str) -> list[str]:
    return [_turn(state, move) for move in SEARCH_MOVES]


def _recoloured(state: str) -> str:
    """Rename the colours so that the corner that never moves is at home."""
    names = {state[sticker]: SOLVED[sticker] for sticker in STILL_CORNER}
    names |= {OPPOSITE[old]: OPPOSITE[new] for old, new in names.items()}
    return state.translate(str.maketrans(names))


def _twists(state: str) -> Hashable:
    return tuple(colour in "WY" for colour in state)


def _places(state: str) -> Hashable:
    return tuple(frozenset((state[a], state[b], state[c])) for a, b, c in CORNERS)


@cache
def _pattern_table(view: Callable[[str], Hashable]) -> dict[Hashable, int]:
    example = {view(SOLVED): SOLVED}

    def neighbours(pattern: Hashable) -> list[Hashable]:
        found = {view(state): state for state in _neighbours(example[pattern])}
        example.update(found)
        return list(found)

    return distances([view(SOLVED)], neighbours)


@cache
def _near_solved() -> dict[str, int]:
    return distances([SOLVED], _neighbours, TABLE_DEPTH)


@lru_cache(maxsize=100_000)
def _distance(state: str) -> float:
    """Search outwards until the table of states near the solved one is met."""
    level = {state}
    for depth in range(GODS_NUMBER - TABLE_DEPTH + 1):
        if depth:
            level = {new for old in level for new in _neighbours(old)}
        if met := level & _near_solved().keys():
            return depth + min(_near_solved()[other] for other in met)
    return math.inf


def _solved_in_space(moves: list[str]) -> bool:
    """The judge's own cube: stickers as points in space, turned by rotating them."""
    axes = {"R": (0, 1), "L": (0, -1), "U": (1, 1), "D": (1, -1), "F": (2, 1), "B": (2, -1)}
    stickers = [
        (face, [*pair[:axis], 2 * side, *pair[axis:]])
        for face, (axis, side) in axes.items()
        for pair in [(-1, -1), (-1, 1), (1, -1), (1, 1)]
    ]
    for move in moves:
        axis, side = axes[move[0]]
        a, b = (axis + 1) % 3, (axis + 2) % 3
        for _, point in stickers * QUARTERS[move[1:]]:
            if point[axis] * side > 0:
                point[a], point[b] = side * point[b], -side * point[a]
    sides = {(face, tuple(n if abs(n) == 2 else 0 for n in point)) for face, point in stickers}
    return len(sides) == 6


TASKS = [Cube]
