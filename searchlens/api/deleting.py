"""Deleting runs without breaking the lessons that are built on them."""

from collections.abc import Sequence

from searchlens.lessons.copies import keep_copies
from searchlens.lessons.lesson import Lesson
from searchlens.lessons.shelf import own_lessons
from storage.database import Database
from storage.deleting import delete_runs, trash_runs
from storage.runs import RunInfo


def delete_for_good(database: Database, runs: Sequence[RunInfo]) -> None:
    _protect_lessons(database, runs)
    delete_runs(database, [run.id for run in runs])


def move_to_trash(database: Database, runs: Sequence[RunInfo]) -> None:
    _protect_lessons(database, runs)
    trash_runs(database, [run.id for run in runs])


def lessons_built_on(database: Database, runs: Sequence[RunInfo]) -> list[Lesson]:
    lessons = [] if database.owner else own_lessons(database)
    return [lesson for lesson in lessons if any(lesson.names(run.id) for run in runs)]


def _protect_lessons(database: Database, runs: Sequence[RunInfo]) -> None:
    database.require_writable()
    for lesson in lessons_built_on(database, runs):
        keep_copies(database, lesson.path.parent, [run for run in runs if lesson.names(run.id)])
