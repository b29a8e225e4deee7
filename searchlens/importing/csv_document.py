"""Reads a table of nodes from CSV, as programs and spreadsheets write it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from searchlens.importing.documents import Document, fault_at
from searchlens.importing.limits import MAX_LOG_BYTES, Allowance
from searchlens.importing.node_table import FIGURES, column_of

LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
DELIMITERS = ",;\t|"
LINES_BEFORE_HEADER = 20
TOTALS = ("total", "totals", "grand total", "sum")
DECIMAL = re.compile(r"[-−+]?\d+([.,])\d+(?:[eE][-+]?\d+)?")
GROUPED = re.compile(r"[-−+]?[1-9]\d{0,2}[.,]\d{3}")


def _lines(text: str) -> Iterator[str]:
    """`io.StringIO` would copy the text, at four bytes a character."""
    return (found[0] for found in LINE.finditer(text))


def _header(text: str) -> tuple[int, str] | None:
    """How many lines come before it, and its delimiter."""
    for above, line in enumerate(islice(_lines(text[:100_000]), LINES_BEFORE_HEADER)):
        for delimiter in DELIMITERS:
            if {"id", "parent"} <= set(map(column_of, line.split(delimiter))):
                return above, delimiter
    return None


def read_csv(text: str, name: str, allowance: Allowance) -> Document | None:
    """None if no line near the top names the columns."""
    if not (found := _header(text)):
        return None
    above, delimiter = found
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LOG_BYTES))
    source = islice(_lines(text), above, None)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    columns: list[str] = []
    rows: list[dict[str, str]] = []
    lines, line = [], above + 1
    try:
        for cells in reader:
            # Files that have been joined repeat their header.
            may_be_header = not columns or [*map(column_of, cells[:1])] == columns[:1]
            named = [column_of(cell) for cell in cells] if may_be_header else []
            if not columns:
                columns = named
                if twice := [c for c in ("id", "parent", "state", *FIGURES) if named.count(c) > 1]:
                    raise fault_at(name, line, f"two columns hold the {twice[0]}. Rename one.")
            elif named != columns and any(cell.strip() for cell in cells):
                if any(cell.strip() for cell in cells[len(columns) :]):
                    counts = f"this row has {len(cells)} cells, and the header {len(columns)}."
                    raise fault_at(name, line, f"{counts} Quote cells that hold {delimiter!r}.")
                rows.append(dict(zip(columns, cells, strict=False)))
                lines.append(line)
                allowance.expect("nodes", len(rows))
                is_short = len(cells) < len(columns)
            line = above + reader.line_num + 1
    except csv.Error as error:
        cause = "the file is cut off inside quotes" if "end of data" in str(error) else error
        problem = f"this row cannot be read: {cause}. Correct it, or copy the whole file again."
        raise fault_at(name, line, problem) from None
    if rows and is_short and not text.endswith(("\n", "\r")):
        problem = (
            "the last row is cut off. Copy the whole file again, or end the row with a newline."
        )
        raise fault_at(name, lines[-1], problem)
    if rows and rows[-1].get("id", "").strip().lower() in TOTALS and not rows[-1].get("state"):
        raise fault_at(
            name, lines[-1], "this looks like a row of totals. Delete it, or give it a state."
        )
    document = Document(name, rows, lambda place: lines[int(place[0])] if place else above + 1)
    _use_points(document, delimiter)
    return document


def _decimals(rows: list[dict[str, str]]) -> Iterator[tuple[int, str, str, str]]:
    """The row, column, text and mark of each figure that has a point or a comma."""
    for place, row in enumerate(rows):
        for column in FIGURES:
            if found := DECIMAL.fullmatch(row.get(column, "").strip()):
                yield place, column, found[0], found[1]


def _use_points(document: Document, delimiter: str) -> None:
    """Whether 1,234 or 1.234 has decimals is told by the other figures, or else the delimiter."""
    marks = {mark for *_, text, mark in _decimals(document.value) if not GROUPED.fullmatch(text)}
    marks = marks or ({",", "."} if delimiter == ";" else {"."})
    for place, column, text, mark in _decimals(document.value):
        if mark not in marks:
            problem = f"its {column}, {text}, may be in thousands or have decimals."
            fix = "Use one decimal mark in the whole file, and no thousands separator."
            raise document.fault([place], f"{problem} {fix}")
        if mark == ",":
            document.value[place][column] = text.replace(",", ".")
