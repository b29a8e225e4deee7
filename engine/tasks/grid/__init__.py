"""Shortest paths on a text grid (four neighbours) or a Moving AI map (eight)."""

import heapq
import math
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import Annotated, Any

from engine.core.picture import Board, Box, Picture
from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.offers import PUZZLE, Offer
from engine.tasks.base import Check, Task
from engine.tasks.grid.reader import Cell, read_board
from engine.text import number

STRAIGHT = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
DIAGONAL = {
    "north-east": (1, -1),
    "south-east": (1, 1),
    "south-west": (-1, 1),
    "north-west": (-1, -1),
}
SYNONYMS = {"up": "north", "right": "east", "down": "south", "left": "west"}
ROOT_TWO = math.sqrt(2)


class GridSettings(Settings):
    start: Annotated[str | None, about("X,Y of the start, if the map has no S.")] = None
    goal: Annotated[str | None, about("X,Y of the goal, if the map has no G.")] = None


class GeneratorSettings(Settings):
    width: Annotated[int, about("Columns.", 2, 200)] = 9
    height: Annotated[int, about("Rows.", 2, 200)] = 6
    walls: Annotated[float, about("The share of cells that are walls.", 0, 0.35)] = 0.25


class Grid(Task[Cell]):
    name = "grid"
    title = "Grid"
    position = 3
    family = "Graph traversal"
    offers = PUZZLE | {Offer.MAP}
    input_help = "Rows of . (free), # (wall), S and G; or a Moving AI .map with start and goal set."
    example = "........\n..###...\nS...#..G\n..###...\n........"
    settings = GridSettings
    generator_settings = GeneratorSettings
    label = "state"
    state_format = "the cell, as (x, y)"
    data_format = "state and goal are cells, each a tuple (x, y)."

    def __init__(self, text: str, settings: GridSettings) -> None:
        self._board, self.diagonals = read_board(text, settings.start, settings.goal)
        self.rows, self.initial, self.goal = self._board
        self.width, self.height = len(self.rows[0]), len(self.rows)
        self.directions = STRAIGHT | DIAGONAL if self.diagonals else STRAIGHT
        self.move_format = f"Write a move as one of: {', '.join(self.directions)}."
        self.caption = f"{self.width}×{self.height}, {self.initial} to {self.goal}"
        self.horizon = 2 * (self.width + self.height)

    @classmethod
    def generate(cls, rng: Random, settings: GeneratorSettings) -> str:
        while True:
            cells = [
                ["#" if rng.random() < settings.walls else "." for _ in range(settings.width)]
                for _ in range(settings.height)
            ]
            rng.choice(cells)[0], rng.choice(cells)[-1] = "S", "G"
            text = "\n".join(map("".join, cells))
            grid = cls(text, GridSettings())
            if math.isfinite(grid.cost_to_go(grid.initial)):
                return text

    def _free(self, x: int, y: int) -> bool:
        return 0 <= x < self.width and 0 <= y < self.height and self.rows[y][x] != "#"

    def moves(self, state: Cell) -> list[Move]:
        x, y = state
        free = self._free
        return [
            Move(name, (x + dx, y + dy), ROOT_TWO if dx and dy else 1.0)
            for name, (dx, dy) in self.directions.items()
            if free(x + dx, y + dy) and (not (dx and dy) or (free(x + dx, y) and free(x, y + dy)))
        ]

    def is_goal(self, state: Cell) -> bool:
        return state == self.goal

    def heuristic(self, state: Cell) -> float:
        dx, dy = abs(state[0] - self.goal[0]), abs(state[1] - self.goal[1])
        return max(dx, dy) + (ROOT_TWO - 1) * min(dx, dy) if self.diagonals else dx + dy

    def solution(self, moves: Sequence[Move]) -> list[Any]:
        cells = [self.initial]
        for move in moves:
            (x, y), (dx, dy) = cells[-1], (STRAIGHT | DIAGONAL)[move.action]
            # A plan that walks into a wall has no states from there on.
            cells.append(move.state or (x + dx, y + dy))
        return [list(cell) for cell in cells]

    def statement(self) -> str:
        diagonals = (
            " A diagonal move costs 1.41 and may not cut a corner." if self.diagonals else ""
        )
        return (
            f"Walk to cell {self.goal} by the shortest route on this map, where # is a wall. Cells "
            "are (x, y), with (0, 0) at the top left; east adds 1 to x and south adds 1 to y."
            f"{diagonals}\n" + "\n".join(self.rows)
        )

    def describe(self, state: Cell) -> str:
        return f"({state[0]}, {state[1]})"

    def as_data(self, state: Cell) -> Cell:
        return state

    def goal_as_data(self) -> Cell:
        return self.goal

    def read_state(self, text: str) -> Cell | None:
        cells = re.findall(r"(?<!\d)(-?\d{1,5}) ?, ?(?:y ?= ?)?(-?\d{1,5})(?!\d)", text)
        return (int(cells[-1][0]), int(cells[-1][1])) if cells else None

    def read_moves(self, line: str, state: Cell) -> list[Move]:
        line = line.lower()
        if len(line.split()) <= 3:  # in a sentence, "right" and "left" seldom mean a direction
            line = re.sub(r"[a-z]+", lambda word: SYNONYMS.get(word[0], word[0]), line)
        found = re.findall(r"\b(?:(north|south)[- ]?(east|west)|(north|south|east|west))\b", line)
        names = [single or f"{vertical}-{horizontal}" for vertical, horizontal, single in found]
        return [Move(name, None, ROOT_TWO if name in DIAGONAL else 1.0) for name in names]

    def picture(self, state: Cell) -> Picture:
        """The map, or on a large one the part around the cell."""
        columns, lines, size = min(self.width, 19), min(self.height, 9), 16
        left = max(0, min(state[0] - columns // 2, self.width - columns))
        top = max(0, min(state[1] - lines // 2, self.height - lines))
        marks = {self.initial: "S", self.goal: "G"}
        picture = Picture(columns * size, lines * size, [])
        for y in range(top, top + lines):
            for x in range(left, left + columns):
                fill = "accent" if (x, y) == state else "card" if self._free(x, y) else "wall"
                corner = (x - left) * size, (y - top) * size
                picture.shapes.append(Box(*corner, size, size, fill, marks.get((x, y), "")))
        return picture

    def board(self) -> Board:
        return self._board

    def place(self, state: Cell) -> Cell:
        return state

    def check(self, answer: list[Any]) -> Check:
        for cell in answer:
            if not (isinstance(cell, list | tuple) and [type(n) for n in cell] == [int, int]):
                return Check.broken(f"{str(cell)[:40]} is not a cell; write [x, y].")
        cells = [(x, y) for x, y in answer]
        if cells[:1] != [self.initial]:
            return Check.broken(f"The route must begin at the start, {self.initial}.")
        for (x, y), (to_x, to_y) in pairwise(cells):
            hop = f"The move from {x, y} to {to_x, to_y}"
            if not self._free(to_x, to_y):
                return Check.broken(f"{hop} ends in a wall or off the map.")
            if not 0 < math.dist((x, y), (to_x, to_y)) < (1.5 if self.diagonals else 1.1):
                return Check.broken(f"{hop} is not to a neighbouring cell.")
            if not (self._free(to_x, y) and self._free(x, to_y)):
                return Check.broken(f"{hop} cuts a corner.")
        cost = math.fsum(math.dist(*hop) for hop in pairwise(cells))
        if cells[-1] != self.goal:
            return Check(True, False, cost, f"The route ends at {cells[-1]}, not at {self.goal}.")
        return Check(True, True, cost, f"The route reaches the goal at a cost of {number(cost)}.")

    def work_before_truth(self) -> int:
        return self.width * self.height * len(self.directions)

    def cost_to_go(self, state: Cell) -> float:
        return self._costs.get(state, math.inf)

    @cached_property
    def _costs(self) -> dict[Cell, float]:
        costs: dict[Cell, float] = {}
        queue = [(0.0, self.goal)]
        while queue:
            cost, cell = heapq.heappop(queue)
            if cell not in costs:
                costs[cell] = cost
                for move in self.moves(cell):
                    if move.state not in costs:
                        heapq.heappush(queue, (cost + move.cost, move.state))
        return costs


TASKS = [Grid]
