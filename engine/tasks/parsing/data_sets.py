"""Reads a whole data set into records: JSON Lines, JSON, CSV or Parquet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from itertools import islice

from engine.errors import BadInput
from engine.tasks.parsing.records import Record, looks_like_json, read_records
from engine.text import count, decode

MAX_BYTES, MAX_RECORDS = 100_000_000, 200_000
PARQUET = b"PAR1"
SEPARATORS = ",\t;|"
# MMLU's own files have no header.
MMLU_COLUMNS = ["question", "a", "b", "c", "d", "answer"]


def read_data_set(data: bytes, name: str, headings: Collection[str]) -> list[Record]:
    """`headings` are names by which a table's header can be told from a title above it."""
    if data.startswith(b"PK\x03\x04"):
        raise BadInput(f"{name} is a workbook or a zip file. Save its table as CSV UTF-8.")
    is_parquet = data.startswith(PARQUET) and len(data) <= MAX_BYTES
    text = "" if is_parquet else decode(data, name, MAX_BYTES)
    try:
        return _parquet(data) if is_parquet else records_in(text, headings)
    except BadInput as error:
        raise BadInput(f"In {name}: {error}") from None


def records_in(text: str, headings: Collection[str]) -> list[Record]:
    text = text.lstrip("\ufeff")
    records = read_records(text) if looks_like_json(text) else _table(text, headings)
    _check_count(len(records))
    # Some sets keep their records in one field of an object, beside a version or a licence.
    lists = [v for v in records[0].values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(records) == len(lists) == 1 and not records[0].keys() & set(headings):
        records = [_lowered(each) for each in lists[0] if isinstance(each, dict)]
        _check_count(len(records))
    return records


def _check_count(records: int) -> None:
    if not records:
        raise BadInput("It holds no problems. Give one record, or one row, for each.")
    if records > MAX_RECORDS:
        raise BadInput(f"It has over {MAX_RECORDS:,} records, which is the limit. Split it.")


def _lowered(record: Record) -> Record:
    return {name.strip().lower(): value for name, value in record.items()}


def _parquet(data: bytes) -> list[Record]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        file, records, size = ParquetFile(io.BytesIO(data)), list[Record](), 0
        _check_count(file.metadata.num_rows)
        for batch in file.iter_batches(batch_size=100):
            if (size := size + batch.nbytes) > 3 * MAX_BYTES:
                raise BadInput(f"It unpacks to over {3 * MAX_BYTES // 10**6} MB. Split it.")
            records += map(_lowered, batch.to_pylist())
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError):
        raise BadInput("It is a damaged Parquet file. Download it again.") from None
    return records


def _separator(text: str) -> str:
    """The one that cuts the most rows into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
            widths.update(len(row) for row in islice(rows, 200) if len(row) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    return max(SEPARATORS, key=regularity)


def _table(text: str, headings: Collection[str]) -> list[Record]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=_separator(text), strict=True)
    try:
        stripped = ([cell.strip() for cell in row] for row in reader)
        rows = [(reader.line_num, row) for row in stripped if any(row)]
    except csv.Error as error:
        raise BadInput(
            f"Line {reader.line_num:,} cannot be read as a row ({error}). Check its quotes, and "
            "that the file is not cut off."
        ) from None
    top = [[cell.lower() for cell in row] for _, row in rows[:20]]
    named = [place for place, row in enumerate(top) if set(row) & set(headings)]
    if not named and rows and all(len(r) == 6 and r[5] in [*"ABCD"] for _, r in rows):
        return [dict(zip(MMLU_COLUMNS, row, strict=True)) for _, row in rows]
    wide = [place for place, row in enumerate(top) if sum(map(bool, row)) > 1]
    if not (starts := [place for place in named if place in wide] or named or wide):
        raise BadInput("It is neither JSON nor a table with a header, such as question,answer.")
    header, body = top[starts[0]], rows[starts[0] + 1 :]
    for name in [name for name, times in Counter(header).items() if name and times > 1]:
        raise BadInput(f"Two columns are called '{name[:40]}'. Rename one.")
    for line, row in body:
        if any(row[len(header) :]) or any(header[len(row) :]):
            raise BadInput(
                f"Line {line:,} has {count(len(row), 'cell')}, and the header has {len(header)}. "
                "Put quotes around a text that holds the separator, or remove the line."
            )
    cells = (row for _, row in body if [cell.lower() for cell in row] != header)
    return [{k: _typed(v) for k, v in zip(header, row, strict=False) if k} for row in cells]


def _typed(cell: str) -> str | int:
    return int(cell) if re.fullmatch(r"0|[1-9][0-9]{0,14}", cell) else cell
