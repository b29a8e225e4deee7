"""Tables for the terminal, and text that is safe to print there."""

import io
import re
import shutil
import sys
from collections.abc import Sequence
from typing import Any

# Laying out each cell by itself takes too long for more rows than this.
MAX_WRAPPED_ROWS = 300
UNLIMITED_WIDTH = 10**6


def printable(text: str) -> str:
    """A model's reply must not be able to drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def table(rows: Sequence[Sequence[Any]], has_header: bool = True) -> str:
    """A terminal gets cells wrapped to its width. A pipe gets one whole line for each row."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    on_terminal = sys.stdout.isatty()
    wraps = on_terminal and len(rows) <= MAX_WRAPPED_ROWS
    grid = Table(
        box=box.SIMPLE_HEAD if on_terminal else None,
        show_header=has_header,
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0) if on_terminal else (0, 1),
    )
    lines = [[printable(re.sub(r"[\n\t\u2028\u2029]", " ", str(x))) for x in row] for row in rows]
    narrowest = 0
    for column in zip(*lines, strict=True):
        # No word is split, so an id can always be copied.
        words = " ".join(column).split() if wraps else []
        longest = max(map(cell_len, words), default=1)
        narrowest += longest + 2
        header = Text(column[0] if has_header else "")
        grid.add_column(header, min_width=longest, overflow="fold", no_wrap=not wraps)
    body = lines[1:] if has_header else lines
    if body and not wraps:
        body = [["\n".join(column) for column in zip(*body, strict=True)]]
    for line in body:
        # `Text` is never read as markup.
        grid.add_row(*map(Text, line))

    width = max(shutil.get_terminal_size().columns, narrowest) if wraps else UNLIMITED_WIDTH
    drawn = io.StringIO()
    console = Console(file=drawn, width=width, height=1, color_system=None, force_jupyter=False)
    console.print(grid, crop=False)
    return "\n".join(line.rstrip() for line in drawn.getvalue().splitlines())
