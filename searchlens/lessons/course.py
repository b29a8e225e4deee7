"""Lessons as a static site: one self-contained page for each, and an index."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from engine.errors import BadInput
from searchlens.exporting.choices import Choices
from searchlens.exporting.replay import contents
from searchlens.lessons.frequency import Frequency
from searchlens.lessons.lesson import Lesson
from searchlens.lessons.opening import open_lesson
from searchlens.lessons.outline import course_outline
from searchlens.lessons.page_data import frequency_data, lesson_data, opened_data
from searchlens.lessons.shelf import BUILT_IN
from searchlens.location import open_database
from storage.database import Database
from viz.html.page import Card, index_page, replay_page

INDEX = "index.html"


def file_of(lesson: Lesson) -> str:
    return f"lesson-{lesson.name}.html"


def lesson_page(database: Database, lessons: list[Lesson], index: int, seeds: int | None) -> str:
    """Records what the lesson has not yet run, at every position of its dial."""
    if lessons[index].path.parent != BUILT_IN:
        return _page(database, lessons, index, seeds)
    # Ours need nothing that the user has stored, and their runs would bury the user's own.
    with TemporaryDirectory() as folder, closing(open_database(Path(folder, "runs.db"))) as scratch:
        return _page(scratch, lessons, index, seeds)


def _page(database: Database, lessons: list[Lesson], index: int, seeds: int | None) -> str:
    lesson = lessons[index]
    opened = [open_lesson(database, lesson, position) for position in lesson.positions]
    if (frequency := Frequency(lesson, seeds).measure()).problem:
        raise BadInput(f"In the lesson {lesson.name}: {frequency.problem}")
    runs = {run.id: run for each in opened for run in each.runs}
    _, data = contents(database, list(runs.values()), Choices(branches=False))
    data["lesson"] = {
        "data": lesson_data(lessons, index),
        "start": lesson.position(None),
        "opened": {x.position: opened_data(database, lesson, x, is_live=False) for x in opened},
        "frequency": frequency_data(frequency),
        "files": {each.name: quote(file_of(each)) for each in lessons} | {"": INDEX},
    }
    return replay_page(lesson.title, data)


def course_index(database: Database, lessons: list[Lesson]) -> str:
    sections = {
        heading: [Card(file_of(x.lesson), x.picture, x.title, x.about) for x in cards]
        for heading, cards in course_outline(database, lessons).items()
    }
    return index_page("Lessons in search with language models", sections)
