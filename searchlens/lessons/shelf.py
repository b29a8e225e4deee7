"""Where lessons are found: ours, and those in the teacher's folder."""

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from engine.errors import BadInput, unknown
from engine.text import read_file
from searchlens.config.sharing import refuse_if_shared
from searchlens.lessons.copies import keep_copies
from searchlens.lessons.files import MAX_BYTES, name_of, read_lesson, slug
from searchlens.lessons.lesson import Lesson
from storage.database import Database
from storage.runs import all_runs

BUILT_IN = Path(__file__).parent / "built_in"
VARIABLE = "SEARCHLENS_LESSONS"


class Shelf(NamedTuple):
    lessons: list[Lesson]
    # Why each other file could not be read.
    problems: list[str]


def use_folder(folder: str) -> None:
    if not Path(folder).expanduser().is_dir():
        raise BadInput(
            f"{folder} is no folder. Give --lessons the folder that holds your .md files."
        )
    os.environ[VARIABLE] = str(Path(folder).expanduser().resolve())


def folder_of(database: Database) -> Path:
    given = os.environ.get(VARIABLE)
    return Path(given).expanduser() if given else Path(f"{database.path}.lessons")


def _own_files(database: Database) -> dict[str, Path]:
    """Of files that would have one name, the later ones keep their number in front."""
    named: dict[str, Path] = {}
    for path in sorted(folder_of(database).glob("*")):
        if path.suffix.lower() in (".md", ".markdown"):
            names = chain([name_of(path)], _numbered(path.stem))
            named[next(name for name in names if name not in named)] = path
    return named


def _numbered(title: str) -> Iterator[str]:
    yield slug(title)
    for number in count(2):
        # Shortened, so that the number survives the limit on a name's length.
        yield f"{slug(slug(title)[:50])}-{number}"


def _files(database: Database) -> dict[str, Path]:
    """A teacher's lesson replaces ours of the same name."""
    return {name_of(path): path for path in sorted(BUILT_IN.glob("*.md"))} | _own_files(database)


def lesson_in(path: Path) -> Lesson:
    return _parsed(read_file(path, MAX_BYTES), path)


@lru_cache(maxsize=200)
def _parsed(text: str, path: Path) -> Lesson:
    return read_lesson(text, path)


def _shelf_of(files: dict[str, Path]) -> Shelf:
    found = Shelf([], [])
    for name, path in files.items():
        try:
            found.lessons.append(replace(lesson_in(path), name=name))
        except BadInput as error:
            found.problems.append(str(error))
    return found


def shelf(database: Database) -> Shelf:
    return _shelf_of(_files(database))


def own_lessons(database: Database) -> list[Lesson]:
    return _shelf_of(_own_files(database)).lessons


def find_lesson(database: Database, name: str) -> Lesson:
    files = _files(database)
    if slug(name) not in files:
        raise unknown("lesson", name, files)
    return replace(lesson_in(files[slug(name)]), name=slug(name))


def shelve(database: Database, text: str, title: str) -> Lesson:
    """Saves a lesson in the teacher's folder, beside any of the same name."""
    refuse_if_shared("Adding a lesson")
    taken, folder = _files(database), folder_of(database)
    lesson = read_lesson(text, Path(f"{title}.md"))
    keep_copies(database, folder, (run for run in all_runs(database) if lesson.names(run.id)))
    paths = (folder / f"{stem}.md" for stem in _numbered(title))
    path = next(path for path in paths if name_of(path) not in taken and not path.exists())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise BadInput(
            f"Cannot write in {folder}: {error.strerror}. Give --lessons another."
        ) from None
    return lesson_in(path)
