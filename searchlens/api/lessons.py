"""The lessons' part of the public Python API."""

from pathlib import Path
from typing import Any

from engine.errors import BadInput
from searchlens.api.handle import FilePath
from searchlens.api.progress import progress_bar
from searchlens.lessons import opening
from searchlens.lessons.frequency import EFFECTS, Frequency
from searchlens.lessons.lesson import Lesson
from searchlens.lessons.shelf import find_lesson, lesson_in, shelf
from searchlens.location import DatabasePath, open_database
from searchlens.viewing.summaries import summary

MAX_SEEDS = 1000


def _entry(lesson: Lesson, position: str) -> dict[str, Any]:
    dial = lesson.head.dial
    return {
        "name": lesson.name,
        "title": lesson.title,
        "question": lesson.prediction(position).question,
        "takeaway": lesson.worded(lesson.takeaway, position),
        "real_model": lesson.real,
        "evidence": lesson.evidence,
        "deviation": lesson.head.deviation or None,
        "effect": EFFECTS.get(lesson.head.effect or ""),
        "dial": dial and {"name": dial.name, "values": list(lesson.positions)},
    }


def list_lessons(*, db: DatabasePath = None) -> list[dict[str, Any]]:
    """List the lessons. One that has been opened also has the ids of its runs."""
    database = open_database(db)
    lessons = shelf(database).lessons
    return [
        _entry(each, each.position(None)) | {"runs": opening.runs_so_far(database, each)}
        for each in lessons
    ]


def open_lesson(
    lesson: FilePath,
    *,
    dial: str | None = None,
    seed: int | None = None,
    seeds: int = 0,
    db: DatabasePath = None,
) -> dict[str, Any]:
    """Record the runs of a lesson, given by name or as a file, and return them with its stops.

    `dial` is a position of the lesson's dial. With `seeds`, the result also says how often the
    lesson's effect occurs over that many seeds.
    """
    if not 0 <= seeds <= MAX_SEEDS:
        raise BadInput(f"Count over 0 to {MAX_SEEDS:,} seeds, not {seeds}.")
    database, path = open_database(db), Path(lesson).expanduser()
    found = lesson_in(path) if path.suffix else find_lesson(database, str(lesson))
    opened = opening.open_lesson(database, found, None if dial is None else str(dial), seed)
    with progress_bar("Counting", "pairs of runs", seeds * len(found.positions)) as bar:
        frequency = Frequency(found, seeds).measure(bar.update)
    if frequency.problem:
        raise BadInput(frequency.problem)
    return _entry(found, opened.position) | {
        "position": opened.position or None,
        "runs": [run.id for run in opened.runs],
        "summaries": [summary(run) for run in opened.runs],
        "stops": [
            stop._asdict() | {"node": None if stop.node is None else str(stop.node)}
            for stop in opened.stops
        ],
        "shows": opened.shows,
        "frequency": frequency.rows(),
    }
