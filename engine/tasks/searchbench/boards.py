"""Draws rows of cells, as a picture and as text."""

from collections.abc import Sequence
from typing import Any

from engine.core.picture import Box, Caption, Picture, Shape

WIDTH, LARGEST_CELL, CAPTION = 288, 44, 18


def board(
    cells: Sequence[Sequence[tuple[str, str]]], caption: str = "", numbered: bool = False
) -> Picture:
    """Each cell is its fill and its text."""
    margin, columns = CAPTION * numbered, len(cells[0])
    size = min(LARGEST_CELL, (WIDTH - margin) // columns)
    width, height = (
        max(margin + size * columns, 6 * len(caption)) + 2,
        margin + size * len(cells) + 2,
    )
    left = (width + margin - size * columns) / 2
    shapes: list[Shape] = [
        Box(left + size * column, margin + 1 + size * row, size - 2, size - 2, fill, text)
        for row, line in enumerate(cells)
        for column, (fill, text) in enumerate(line)
    ]
    if numbered:
        every = 1 if size > 15 else 5
        across, down = range(0, columns, every), range(0, len(cells), every)
        shapes += [Caption(left + size * (n + 0.5) - 1, margin / 2, str(n)) for n in across]
        shapes += [Caption(left - margin / 2, margin + size * (n + 0.5), str(n)) for n in down]
    if caption:
        shapes.append(Caption(width / 2, height + CAPTION / 2, caption))
    return Picture(width, height + CAPTION * bool(caption), shapes)


def in_columns(rows: Sequence[Sequence[Any]]) -> str:
    width = max(len(str(cell)) for row in rows for cell in row)
    return "\n".join(" ".join(f"{cell!s:>{width}}" for cell in row).rstrip() for row in rows)
