"""The public handle on a stored run."""

import os
from collections.abc import Iterable
from html import escape
from itertools import chain
from typing import TYPE_CHECKING, Any

from engine.errors import BadInput
from engine.text import storable
from searchlens.api.deleting import delete_for_good
from searchlens.exporting.choices import Choices
from searchlens.exporting.replay import replay
from searchlens.location import DatabasePath, open_database
from searchlens.running import answering
from searchlens.viewing import summaries
from searchlens.viewing.bookmarks import set_bookmark
from storage.database import Database
from storage.runs import RunInfo, all_runs, find_run, update_run

if TYPE_CHECKING:
    import networkx
    import pandas
    from pyvis.network import Network

FilePath = str | os.PathLike[str]
MAX_INLINE_STEPS = 20_000


class Run:
    """A stored run. `id` is its id. Each method reads the database again."""

    def __init__(self, database: Database, run_id: str, new_calls: int = 0) -> None:
        self.id = run_id
        self._database, self._new_calls = database, new_calls

    def _info(self) -> RunInfo:
        return find_run(self._database, self.id)

    def summary(self) -> dict[str, Any]:
        """Return what ran, its status, its answer, and its counts of steps, calls and tokens."""
        told = summaries.full_summary(self._database, info := self._info(), self._new_calls)
        asked = [each.as_json() for each in answering.questions(self._database, info)]
        return told | ({"questions": asked} if asked else {})

    def nodes(self, at: int | None = None) -> "pandas.DataFrame":
        """Return a pandas frame with a row for each node, after step `at` or at the end."""
        import pandas

        frame = pandas.DataFrame(show(self, at)["tree"])
        return frame.astype(dict.fromkeys(["value", "g", "h", "reward"], float))

    def calls(self, at: int | None = None) -> "pandas.DataFrame":
        """Return a pandas frame with a row for each model call, up to step `at` or the end."""
        import pandas

        return pandas.DataFrame(show(self, at)["call_log"], columns=summaries.CALL_FIELDS)

    def to_networkx(self, at: int | None = None) -> "networkx.DiGraph":
        """Return the tree after step `at` as a graph. An edge's `kind` is "parent" or "source"."""
        from searchlens.exporting.graphs import to_graph

        return to_graph(show(self, at)["tree"])

    def to_pyvis(self, at: int | None = None) -> "Network":
        """Return the tree after step `at` as a pyvis drawing, which needs no network to display."""
        from viz.html.pyvis_tree import to_network

        return to_network(self.to_networkx(at), self._info().display.label)

    def annotate(self, name: str | None = None, notes: str | None = None) -> None:
        """Change the run's name, its notes, or both."""
        given = {"name": name, "notes": notes}
        if fields := {key: storable(text) for key, text in given.items() if text is not None}:
            update_run(self._database, self._info().id, **fields)

    def bookmark(self, at: int, caption: str, node: int | str | None = None) -> list[Any]:
        """Give step `at` a caption, and return all the bookmarks. An empty caption removes one."""
        marks = set_bookmark(self._database, self._info(), at, caption, node)
        return summaries.bookmark_rows(marks)

    def delete(self) -> None:
        """Delete the run permanently. Its branches, and lessons that use it, still open."""
        delete(self)

    def __repr__(self) -> str:
        return f"<Run {self.id}>"

    def _repr_html_(self) -> str | None:
        """The player, for Jupyter. A long run would swell the notebook, so it gets `repr`."""
        if (info := self._info()).steps > MAX_INLINE_STEPS:
            return None
        page = escape(replay(self._database, [info], Choices(branches=False)))
        frame = 'sandbox="allow-scripts" style="width:100%;height:680px;border:0"'
        return f'<iframe title="Run {self.id}" {frame} srcdoc="{page}"></iframe>'


def open_run(run: Run | str, *, db: DatabasePath = None) -> Run:
    """Return the stored run with this id. The start of an id is enough, if it is unique."""
    if isinstance(run, Run):
        return run
    database = open_database(db)
    return Run(database, find_run(database, storable(run)).id)


def runs(*, db: DatabasePath = None) -> list[Run]:
    """Return all stored runs, oldest first."""
    database = open_database(db)
    return [Run(database, info.id) for info in all_runs(database)]


def delete(*runs: Run | str | Iterable[Run | str], db: DatabasePath = None) -> dict[str, list[str]]:
    """Delete runs, or lists of them, permanently. If one is unknown or running, none is deleted."""
    listed = ([each] if isinstance(each, Run | str) else each for each in runs)
    opened = [open_run(run, db=db) for run in chain(*listed)]
    if len({run._database for run in opened}) > 1:
        raise BadInput("These runs are in different databases. Delete them one database at a time.")
    found = {run.id: run._info() for run in opened}
    if opened:
        delete_for_good(opened[0]._database, list(found))
    return {"deleted": list(found)}


def show(run: Run | str, at: int | None = None, *, db: DatabasePath = None) -> dict[str, Any]:
    """Return a run's summary, `tree` and `call_log`, after step `at` or at the end."""
    run = open_run(run, db=db)
    return summaries.as_it_stood(run._database, run._info(), at)
