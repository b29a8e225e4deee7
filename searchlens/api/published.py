"""The API for the logs that papers' authors published."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.text import read_bytes
from searchlens.api.handle import FilePath, Run
from searchlens.importing import MAX_BYTES
from searchlens.location import DatabasePath, open_database
from searchlens.published import fetching
from searchlens.published.catalogue import PUBLISHED, find_published


def list_published() -> list[dict[str, Any]]:
    """List the papers' published logs that `fetch` can download. This downloads nothing."""
    fields = ("name", "title", "about", "model", "paper", "licence", "size")
    return [
        {name: getattr(log, name) for name in fields}
        | {"urls": [*map(log.url, log.files)], "cached": not fetching.missing(log)}
        for log in PUBLISHED.values()
    ]


def fetch(
    name: str, *, file: FilePath | Sequence[FilePath] = (), db: DatabasePath = None
) -> list[Run]:
    """Download a paper's published log, check its hash, import it, and return its runs.

    With `file`, your own copy is used and nothing is downloaded.
    """
    log, database = find_published(name), open_database(db)
    print(log.credit(), file=sys.stderr)
    paths = [file] if isinstance(file, str) or not isinstance(file, Sequence) else file
    for path in map(Path, paths):
        fetching.keep(log, read_bytes(path, MAX_BYTES), path.name)
    if not paths:
        fetching.download(log)
    return [Run(database, run.id) for run in fetching.runs_of(database, log)]
