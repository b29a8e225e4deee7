"""Deleting runs without breaking the lessons that are built on them."""

from collections.abc import Sequence

from searchlens.lessons.copies import keep_copies
from searchlens.lessons.lesson import Lesson
from searchlens.lessons.shelf import own_lessons
from storage.database import Database
from storage.deleting import delete_runs, trash_runs
from storage.runs import runs_by_id


def delete_for_good(database: Database, ids: Sequence[str]) -> None:
    _protect_lessons(database, ids)
    delete_runs(database, ids)


def move_to_trash(database: Database, ids: Sequence[str]) -> None:
    _protect_lessons(database, ids)
    trash_runs(database, ids)


def lessons_built_on(database: Database, ids: Sequence[str]) -> list[Lesson]:
    lessons = [] if database.owner else own_lessons(database)
    return [lesson for lesson in lessons if any(map(lesson.names, ids))]


def _protect_lessons(database: Database, ids: Sequence[str]) -> None:
    database.require_writable()
    for lesson in lessons_built_on(database, ids):
        named = runs_by_id(database, filter(lesson.names, ids))
        keep_copies(database, lesson.path.parent, named.values())
