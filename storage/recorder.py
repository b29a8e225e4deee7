"""Writes a run's steps, whatever takes them: the engine, a traced program or an imported log."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import msgspec
from sqlalchemy import Connection, Table, delete

from engine.probability import entropy
from engine.record.align_while_search import Belief
from engine.record.calls import Call
from engine.record.replay import BLANK_NODE
from engine.record.steps import Step, Tally, pack
from storage.history import append_calls, packed_in
from storage.runs import EVERY_STEP, RunInfo, insert_run
from storage.schema import beliefs, nodes, step_blocks

# Steps are compressed together, as each repeats most of the one before.
STEPS_PER_BLOCK = 256
# An old SQLite takes 999 values in a statement, and `nodes` has 14 columns.
ROWS_PER_INSERT = 64
# A larger fold updates fewer rows, and holds more in memory. An import holds its file too.
STEPS_PER_FOLD, STEPS_PER_IMPORT_FOLD = 50_000, 10_000

# The driver binds numbers several times faster than None and False, and SQLite stores NaN as NULL.
BLANK_ROW = {name: {None: math.nan, False: 0}.get(x, x) for name, x in BLANK_NODE.items()}

# Its first and last step, and their changes and explanations.
Block = tuple[int, int, bytes, bytes]


class Recorder:
    def __init__(self) -> None:
        self.tally = Tally()
        self.blocks: list[Block] = []
        self._changes: list[bytes] = []
        self._whys: list[bytes] = []
        # The steps and nodes that `nodes` and `beliefs` are known to hold.
        self._derived = 0, 0

    def add(self, step: Step) -> None:
        self.tally.add(step.change, change := pack(step.change))
        self._changes.append(change)
        self._whys.append(pack(step.why))
        if len(self._changes) == STEPS_PER_BLOCK:
            self.seal()

    def seal(self) -> list[Block]:
        """The blocks that are yet to be written."""
        if self._changes:
            changes, whys = (zlib.compress(pack(each), 1) for each in (self._changes, self._whys))
            last = self.tally.steps
            self.blocks.append((last + 1 - len(self._changes), last, changes, whys))
            self._changes, self._whys = [], []
        return self.blocks

    def write(self, connection: Connection, run_id: str) -> None:
        """Call `written` once the transaction has succeeded."""
        _insert(connection, step_blocks, ((run_id, *block) for block in self.seal()))

    def written(self) -> None:
        self.blocks = []

    def store(self, connection: Connection, run: RunInfo, calls: Sequence[Call] = ()) -> None:
        """A whole run at once."""
        insert_run(connection, run)
        self.write(connection, run.id)
        append_calls(connection, run.id, calls)
        self.derive_tables(connection, run.id, STEPS_PER_IMPORT_FOLD)

    def clear_tables(self, connection: Connection, run_id: str) -> None:
        self._derived = 0, 0
        for table in (nodes, beliefs):
            connection.execute(delete(table).where(table.c.run_id == run_id))

    def derive_tables(
        self, connection: Connection, run_id: str, at_once: int = STEPS_PER_FOLD
    ) -> None:
        """Brings the run's `nodes` and `beliefs` up to the steps that have been written."""
        done, known = self._derived
        if not done:
            self.clear_tables(connection, run_id)
        packed = packed_in(connection, run_id, "changes", done, EVERY_STEP)
        while some := list(islice(packed, at_once)):
            known = _derive(connection, run_id, map(_decode_patches, some), done, known)
            done += len(some)
        self._derived = done, known


class _Patches(msgspec.Struct, gc=False):
    """Of a change, what the derived tables need. As dicts, patches hold just what they set."""

    patches: list[dict[str, Any]] = []
    belief: Belief | None = None


_decode_patches = msgspec.msgpack.Decoder(_Patches).decode


def _derive(
    connection: Connection, run_id: str, changes: Iterable[_Patches], first: int, known: int
) -> int:
    """`known` nodes have their rows already. Returns how many have now."""
    new: list[dict[str, Any]] = []
    changed: dict[int, dict[str, Any]] = defaultdict(dict)
    held, blank, columns = [], BLANK_ROW | {"run_id": run_id}, nodes.columns.keys()
    for step, change in enumerate(changes, first):
        for patch in change.patches:
            if (index := patch["id"] - known) == len(new):
                new.append(blank | patch)
            elif index >= 0:
                new[index] |= patch
            else:
                changed[patch["id"]] |= patch
        if belief := change.belief:
            odds = belief.distribution
            held += [(run_id, step, at, belief.target, p, entropy(odds)) for at, p in odds.items()]
    _insert(connection, nodes, map(itemgetter(*columns), new))
    _insert(connection, beliefs, held)
    cursor = connection.connection.cursor()
    for id, patch in changed.items():
        if names := [name for name in columns if name in patch and name != "id"]:
            fields = ", ".join(f"{name} = ?" for name in names)
            values = [*map(patch.get, names), run_id, id]
            cursor.execute(f"UPDATE nodes SET {fields} WHERE run_id = ? AND id = ?", values)
    return known + len(new)


def _insert(connection: Connection, table: Table, rows: Iterable[Any]) -> None:
    """Straight to the driver, many rows to a statement: this is the hot path of recording."""
    names, marks = ", ".join(table.columns.keys()), ", ".join("?" * len(table.columns))
    cursor, left = connection.connection.cursor(), iter(rows)
    while batch := list(islice(left, ROWS_PER_INSERT)):
        values = ", ".join([f"({marks})"] * len(batch))
        cursor.execute(f"INSERT INTO {table.name} ({names}) VALUES {values}", [*chain(*batch)])
