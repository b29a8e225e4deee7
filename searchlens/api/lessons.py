"""The lessons' part of the public Python API."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.errors import BadInput
from searchlens.api.exporting import write_file
from searchlens.api.handle import FilePath
from searchlens.api.progress import progress_bar
from searchlens.lessons import course, opening
from searchlens.lessons.frequency import EFFECTS, Frequency
from searchlens.lessons.lesson import Lesson
from searchlens.lessons.shelf import find_lesson, lesson_in, shelf
from searchlens.location import DatabasePath, open_database
from searchlens.viewing.summaries import summary
from storage.database import Database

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
    _check_seeds(seeds)
    database = open_database(db)
    found = _lesson(database, lesson)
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


def export_course(
    folder: FilePath,
    lessons: Sequence[FilePath] = (),
    *,
    seeds: int | None = None,
    db: DatabasePath = None,
) -> Path:
    """Write lessons to a folder as a static site that needs no server, and return its index page.

    `lessons` are names or files; by default, all. Each page holds the runs of every position of
    the dial. Its charts count the effect over `seeds` seeds; by default, the lesson's own number.
    """
    _check_seeds(seeds or 0)
    database, target = open_database(db), Path(folder).expanduser()
    named = [lessons] if isinstance(lessons, str | Path) else lessons
    chosen = [_lesson(database, each) for each in named]
    if not chosen:
        chosen, problems = shelf(database)
        if problems:
            raise BadInput(f"{problems[0]} Mend that file, or name the lessons to export.")
    chosen = list({each.name: each for each in chosen}.values())
    if target.suffix.lower() in (".html", ".htm") or target.is_file():
        raise BadInput(f"A course is a folder of files, and {target} is one file. Name a folder.")
    with progress_bar("Exporting", "lessons", len(chosen)) as bar:
        for index, lesson in enumerate(chosen):
            page = course.lesson_page(database, chosen, index, seeds)
            write_file(target / course.file_of(lesson), page, make_folder=True)
            bar.update()
    write_file(target / course.INDEX, course.course_index(database, chosen))
    return target / course.INDEX


def _lesson(database: Database, name: FilePath) -> Lesson:
    path = Path(name).expanduser()
    return lesson_in(path) if path.suffix else find_lesson(database, str(name))


def _check_seeds(seeds: int) -> None:
    if not 0 <= seeds <= MAX_SEEDS:
        raise BadInput(f"The number of seeds must be from 0 to {MAX_SEEDS:,}, not {seeds}.")
