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
    """A stored run. Each method reads the database afresh."""

    def __init__(self, database: Database, run_id: str, new_calls: int = 0) -> None:
        self.id = run_id
        self._database, self._new_calls = database, new_calls

    def _info(self) -> RunInfo:
        return find_run(self._database, self.id)

    def summary(self) -> dict[str, Any]:
        told = summaries.full_summary(self._database, info := self._info(), self._new_calls)
        asked = [each.as_json() for each in answering.questions(self._database, info)]
        return told | ({"questions": asked} if asked else {})

    def nodes(self, at: int | None = None) -> "pandas.DataFrame":
        """One row per node, as it stood after step `at`."""
        import pandas

        frame = pandas.DataFrame(show(self, at)["tree"])
        return frame.astype(dict.fromkeys(["value", "g", "h", "reward"], float))

    def calls(self, at: int | None = None) -> "pandas.DataFrame":
        """One row per model call, up to step `at`."""
        import pandas

        return pandas.DataFrame(show(self, at)["call_log"], columns=summaries.CALL_FIELDS)

    def to_networkx(self, at: int | None = None) -> "networkx.DiGraph":
        """The tree after step `at`. Each edge's `kind` is "parent" or "source"."""
        from searchlens.exporting.graphs import to_graph

        return to_graph(show(self, at)["tree"])

    def to_pyvis(self, at: int | None = None) -> "Network":
        """The tree after step `at`, laid out from left to right. Edges from sources are dashed."""
        from viz.html.pyvis_tree import to_network

        return to_network(self.to_networkx(at), self._info().display.label)

    def annotate(self, name: str | None = None, notes: str | None = None) -> None:
        given = {"name": name, "notes": notes}
        if fields := {key: storable(text) for key, text in given.items() if text is not None}:
            update_run(self._database, self._info().id, **fields)

    def bookmark(self, at: int, caption: str, node: int | str | None = None) -> list[Any]:
        """Caption a step for the run's tour; an empty caption removes it. Returns them all."""
        marks = set_bookmark(self._database, self._info(), at, caption, node)
        return summaries.bookmark_rows(marks)

    def delete(self) -> None:
        """For good. Its branches still open, and so do the lessons built on it."""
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
    """The run with this id, or the only one whose id starts this way."""
    if isinstance(run, Run):
        return run
    database = open_database(db)
    return Run(database, find_run(database, storable(run)).id)


def runs(*, db: DatabasePath = None) -> list[Run]:
    """All runs, oldest first."""
    database = open_database(db)
    return [Run(database, info.id) for info in all_runs(database)]


def delete(*runs: Run | str | Iterable[Run | str], db: DatabasePath = None) -> dict[str, list[str]]:
    """Delete runs, or lists of them, for good. If one is unknown or running, none is deleted."""
    listed = ([each] if isinstance(each, Run | str) else each for each in runs)
    opened = [open_run(run, db=db) for run in chain(*listed)]
    if len({run._database for run in opened}) > 1:
        raise BadInput("These runs are in different databases. Delete each database's apart.")
    found = {run.id: run._info() for run in opened}
    if opened:
        delete_for_good(opened[0]._database, list(found.values()))
    return {"deleted": list(found)}


def show(run: Run | str, at: int | None = None, *, db: DatabasePath = None) -> dict[str, Any]:
    """The summary, `tree` and `call_log` as they stood after step `at`."""
    run = open_run(run, db=db)
    return summaries.as_it_stood(run._database, run._info(), at)
