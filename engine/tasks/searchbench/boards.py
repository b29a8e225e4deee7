"""Draws rows of cells, as a picture and as text."""

from collections.abc import Sequence
from typing import Any

from engine.picture import Box, Caption, Picture, Shape

WIDTH, LARGEST_CELL, CAPTION = 288, 44, 18


def board(cells: Sequence[Sequence[tuple[str, str]]], caption: str = "") -> Picture:
    """Each cell is its fill and its text."""
    size = min(LARGEST_CELL, WIDTH // len(cells[0]))
    width, height = max(size * len(cells[0]), 6 * len(caption)) + 2, size * len(cells) + 2
    left = (width - size * len(cells[0])) / 2
    shapes: list[Shape] = [
        Box(left + size * column, 1 + size * row, size - 2, size - 2, fill, text)
        for row, line in enumerate(cells)
        for column, (fill, text) in enumerate(line)
    ]
    if caption:
        shapes.append(Caption(width / 2, height + CAPTION / 2, caption))
    return Picture(width, height + CAPTION * bool(caption), shapes)


def in_columns(rows: Sequence[Sequence[Any]]) -> str:
    width = max(len(str(cell)) for row in rows for cell in row)
    return "\n".join(" ".join(f"{cell!s:>{width}}" for cell in row).rstrip() for row in rows)
