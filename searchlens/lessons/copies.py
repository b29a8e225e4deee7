"""Exports of the stored runs that lessons name, so that a lesson outlives its runs."""

from collections.abc import Iterable
from pathlib import Path

from engine.errors import BadInput
from searchlens.running.serialize import export_json
from storage.database import Database
from storage.runs import RunInfo

FOLDER = "runs"


def keep_copies(database: Database, lessons_folder: Path, runs: Iterable[RunInfo]) -> None:
    folder = lessons_folder / FOLDER
    for run in runs:
        # Written aside first, so that a full disk does not spoil an earlier copy.
        partial = folder / f"{run.id}.partial"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            partial.write_text(export_json(database, run), "utf-8")
            partial.replace(folder / f"{run.id}.json")
        except OSError as error:
            raise BadInput(
                f"A lesson needs a copy of run {run.id}, which cannot be written in {folder}: "
                f"{error.strerror}. Nothing was changed. Make that folder writable."
            ) from None


def copy_of(lessons_folder: Path, reference: str) -> Path | None:
    """`reference` is a run's id, or the start of it."""
    start = reference.strip().lower()
    found = list((lessons_folder / FOLDER).glob(f"{start}*.json")) if start.isalnum() else []
    return found[0] if len(found) == 1 else None
