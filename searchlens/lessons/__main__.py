"""Draws the pictures on the built-in lessons' cards again."""

import tempfile
from pathlib import Path

from searchlens.lessons.opening import open_lesson
from searchlens.lessons.outline import draw
from searchlens.lessons.shelf import BUILT_IN, lesson_in
from searchlens.location import close_databases, open_database

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        database = open_database(Path(folder, "runs.db"))
        for path in BUILT_IN.glob("*.md"):
            open_lesson(database, lesson := lesson_in(path))
            path.with_suffix(".svg").write_text(draw(database, lesson) + "\n", "utf-8")
        close_databases()
