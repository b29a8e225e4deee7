"""The shapes with which a task draws a state. `viz` turns them into SVG, so text stays text."""

import textwrap
from collections.abc import Iterable
from typing import NamedTuple

LINE_HEIGHT = 14
STACK_WIDTH = 290


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str  # a colour name of viz.drawing.FILLS
    text: str = ""


class Caption(NamedTuple):
    """Text centred on a point."""

    x: float
    y: float
    text: str


class Note(NamedTuple):
    """A card of left-aligned lines. A picture with notes says all that its state's text does."""

    x: float
    y: float
    width: float
    lines: list[str]
    fill: str
    code: bool = False

    @property
    def height(self) -> float:
        return LINE_HEIGHT * len(self.lines) + 8


class Line(NamedTuple):
    start: tuple[float, float]
    end: tuple[float, float]
    colour: str  # a colour name of viz.drawing.FILLS
    thickness: float = 1
    arrow: bool = False


Shape = Box | Caption | Note | Line


class Picture(NamedTuple):
    width: float
    height: float
    shapes: list[Shape]


class Card(NamedTuple):
    """Text for `stack` to wrap and place. `indent` moves it right; a negative one, left."""

    text: str
    fill: str = "card"
    indent: int = 0
    code: bool = False


def stack(cards: Iterable[Card]) -> Picture:
    """Cards one below the other."""
    shapes: list[Shape] = []
    y = 1.0
    for text, fill, indent, code in cards:
        width = STACK_WIDTH - 2 - abs(indent)
        columns = int((width - 12) / (6.6 if code else 5.2))
        lines = [
            part
            for line in text.splitlines() or [""]
            for part in textwrap.wrap(line, columns, subsequent_indent="  " * 3 * code) or [""]
        ]
        shapes.append(note := Note(1 + max(indent, 0), y, width, lines, fill, code))
        y += note.height + 3
    return Picture(STACK_WIDTH, y, shapes)


class Board(NamedTuple):
    """A map on which nodes have places. `#` is a wall."""

    rows: list[str]
    start: tuple[int, int]
    goal: tuple[int, int]
