"""The lessons as cards, in the parts of a course."""

from typing import NamedTuple

from searchlens.lessons.lesson import Lesson
from searchlens.lessons.opening import runs_so_far
from searchlens.lessons.shelf import BUILT_IN
from storage.database import Database
from storage.history import read_tree
from storage.runs import find_run
from viz.html.prose import plain
from viz.svg.sketch import side_by_side

MAX_SKETCHED_STEPS = 20_000


class LessonCard(NamedTuple):
    lesson: Lesson
    title: str
    about: str
    picture: str
    time: str


def course_outline(database: Database, lessons: list[Lesson]) -> dict[str, list[LessonCard]]:
    """By heading. A part's heading gives its time, if each of its lessons has one."""
    parts: dict[str, list[LessonCard]] = {}
    for number, lesson in enumerate(lessons, 1):
        head, position = lesson.head, lesson.position(None)
        about = plain(head.summary or lesson.worded(lesson.opening, position) or lesson.question)
        time = f"{head.minutes} min" if head.minutes else ""
        card = LessonCard(
            lesson, f"{number}. {lesson.title}", about, _picture(database, lesson), time
        )
        parts.setdefault(head.part or "Your own", []).append(card)
    return {_heading(part, cards): cards for part, cards in parts.items()}


def _heading(part: str, cards: list[LessonCard]) -> str:
    minutes = [card.lesson.head.minutes for card in cards]
    return f"{part} · {sum(minutes)} minutes" if all(minutes) else part


def _picture(database: Database, lesson: Lesson) -> str:
    """Ours are stored, so that the list opens at once. A teacher's has one once it has run."""
    if lesson.path.parent == BUILT_IN:
        return lesson.path.with_suffix(".svg").read_text("utf-8")
    return draw(database, lesson)


def draw(database: Database, lesson: Lesson) -> str:
    """The trees of its first two runs."""
    runs = [find_run(database, run_id) for run_id in runs_so_far(database, lesson)[:2]]
    trees = [read_tree(database, run.id, min(run.steps, MAX_SKETCHED_STEPS)) for run in runs]
    return side_by_side(trees) if trees else ""
