"""The data sets that sweeps name, and those that arrive with no file."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.errors import BadInput
from engine.tasks.parsing.data_sets import MAX_BYTES, read_data_set
from engine.tasks.parsing.records import Record
from engine.tasks.question.reader import USUAL
from engine.text import read_bytes
from storage.database import Database


def records_of(data: bytes, name: str, settings: Mapping[str, Any]) -> list[Record]:
    named = [str(v).lower() for key, v in settings.items() if key.rpartition(".")[2] == "question"]
    return read_data_set(data, name, [*USUAL["question"], *named])


def read_records(path: Path, settings: Mapping[str, Any]) -> list[Record]:
    return records_of(read_bytes(path, MAX_BYTES), path.name, settings)


def keep_data(database: Database, name: str, data: bytes) -> Path:
    """Beside the database, so that a sweep over an upload can be resumed."""
    folder = database.path.with_name(f"{database.path.name}.data")
    plain = re.sub(r"[^\w.-]", "_", name)[-80:].lstrip(".") or "data"
    path = folder / hashlib.sha256(data).hexdigest()[:12] / plain
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise BadInput(
            f"Cannot keep a copy in {folder}: {error.strerror}. Free some disk space."
        ) from None
    return path


def as_file(database: Database, data: Any) -> Path:
    """A path stays. A pandas frame, or anything that yields dicts, is written out."""
    if isinstance(data, str | Path) or hasattr(data, "__fspath__"):
        return Path(data).expanduser().resolve()
    try:
        if hasattr(data, "to_json") and hasattr(data, "iloc"):
            text = data.to_json(orient="records", lines=True, double_precision=15)
        else:
            text = "\n".join(json.dumps(dict(record), default=str) for record in data)
    except (TypeError, ValueError):
        raise BadInput("Give a file's path, a pandas frame, or a list of dicts.") from None
    return keep_data(database, "records.jsonl", text.encode())
