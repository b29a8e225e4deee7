"""Draws each demo's picture from its run. They are stored, so that the home page opens at once."""

import tempfile
from pathlib import Path

from searchlens.demos.catalogue import DEMOS, Demo, run_of
from searchlens.location import close_databases, open_database
from searchlens.viewing import player_data
from storage.database import Database
from storage.history import read_tree
from viz.svg.sketch import sketch, with_inset


def picture_of(database: Database, demo: Demo) -> str:
    """Its tree, and beside that the first state, unless it is all words."""
    run = run_of(database, demo)
    tree = read_tree(database, run.id, run.steps)
    state = player_data.drawing(database, run, tree[0]["state"] or "")
    whole = sketch(tree, "Its tree")
    return (whole if not state or "data-worded" in state else with_inset(whole, state)) + "\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for each in DEMOS.values():
            each.picture.write_text(
                picture_of(open_database(Path(folder, "runs.db")), each), "utf-8"
            )
        close_databases()
