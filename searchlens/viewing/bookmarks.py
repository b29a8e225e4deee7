"""A run's bookmarks: steps with the author's captions."""

from engine.errors import BadInput
from engine.record.spec import Bookmark
from engine.text import storable
from storage.database import Database
from storage.history import read_tree
from storage.runs import RunInfo, check_step, update_run

MAX_BOOKMARKS, MAX_CAPTION = 200, 500


def set_bookmark(
    database: Database, run: RunInfo, step: int, caption: str, node: int | str | None = None
) -> list[Bookmark]:
    """A step has one at most, and an empty caption removes it."""
    check_step(run, step)
    marks = [mark for mark in run.bookmarks if mark.step != step]
    if caption := " ".join(storable(caption).split()):
        if len(caption) > MAX_CAPTION:
            raise BadInput(f"A caption may have {MAX_CAPTION} characters. Shorten it.")
        if len(marks) >= MAX_BOOKMARKS:
            raise BadInput(f"A run may have {MAX_BOOKMARKS} bookmarks. Remove one.")
        if node is not None and str(node) not in map(str, read_tree(database, run.id, step)):
            raise BadInput(f"The run has no node '{str(node)[:40]}' at step {step}.")
        marks.append(Bookmark(int(step), caption, None if node is None else int(node)))
    marks.sort(key=lambda mark: mark.step)
    update_run(database, run.id, bookmarks=marks)
    return marks
