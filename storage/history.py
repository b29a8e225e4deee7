"""A run's steps and calls: appending to them, and reading them through its ancestors."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import msgspec
from sqlalchemy import Connection, Table, delete, insert, select, update

from engine.beliefs.distribution import entropy
from engine.beliefs.history import beliefs_in
from engine.record import Belief, Call, Change, Reply, Step, Why
from engine.replay import BLANK_NODE, Tree, fold
from storage.database import Database
from storage.passages import read_passages, store_passages
from storage.runs import EVERY_STEP, ancestry
from storage.schema import beliefs, journal, lineage, nodes, runs, steps

# A step's number, its packed change and its packed explanation.
PackedStep = tuple[int, bytes, bytes]

unpack_change = msgspec.msgpack.Decoder(Change).decode
unpack_why = msgspec.msgpack.Decoder(Why).decode

# An old SQLite takes 999 values in a statement, and `nodes` has 14 columns.
ROWS_PER_INSERT = 64
CALL_COLUMNS = ("id", "step", "node", "role", "model", "params", "key", "slot", "source")
REPLY_COLUMNS = tuple(name for name in Reply.__struct_fields__ if name != "text")


def append_steps(connection: Connection, run_id: str, packed: Sequence[PackedStep]) -> None:
    _insert(connection, steps, [(run_id, *step) for step in packed])


def append_calls(connection: Connection, run_id: str, calls: Sequence[Call]) -> None:
    if not calls:
        return
    hashes = store_passages(connection, run_id, (call.prompt for call in calls))
    rows = [
        {"run_id": run_id, "passages": json.dumps(hashes[call.prompt]), "reply": call.reply.text}
        | {name: getattr(call, name) for name in CALL_COLUMNS}
        | {name: getattr(call.reply, name) for name in REPLY_COLUMNS}
        for call in calls
    ]
    connection.execute(insert(journal).prefix_with("OR REPLACE"), rows)
    totals = {
        "calls": runs.c.calls + len(calls),
        "tokens": runs.c.tokens + sum(call.tokens for call in calls),
    }
    connection.execute(update(runs).where(runs.c.id == run_id).values(totals))


class _Patches(msgspec.Struct, gc=False):
    """Of a change, what the derived tables need. As dicts, patches hold just what they set."""

    patches: list[dict[str, Any]] = []
    belief: Belief | None = None


def derive_tables(connection: Connection, run_id: str, packed: Sequence[bytes]) -> None:
    """Writes the run's `nodes` and `beliefs` afresh."""
    tree: list[dict[str, Any]] = []
    has_beliefs, blank = False, BLANK_NODE | {"run_id": run_id}
    for change in map(msgspec.msgpack.Decoder(_Patches).decode, packed):
        has_beliefs |= change.belief is not None
        for patch in change.patches:
            if patch["id"] < len(tree):
                tree[patch["id"]] |= patch
            else:
                tree.append(blank | patch)
    columns = nodes.columns.keys()
    for table in (nodes, beliefs):
        connection.execute(delete(table).where(table.c.run_id == run_id))
    _insert(connection, nodes, map(itemgetter(*columns), tree))
    rows = (
        (run_id, step, kind, belief.target, p, entropy(belief.distribution))
        for step, _, belief in beliefs_in(map(unpack_change, packed if has_beliefs else []))
        for kind, p in belief.distribution.items()
    )
    _insert(connection, beliefs, rows)


def _insert(connection: Connection, table: Table, rows: Iterable[Any]) -> None:
    """Straight to the driver, many rows to a statement: this is the hot path of recording."""
    names, marks = ", ".join(table.columns.keys()), ", ".join("?" * len(table.columns))
    cursor, left = connection.connection.cursor(), iter(rows)
    while batch := list(islice(left, ROWS_PER_INSERT)):
        values = ", ".join([f"({marks})"] * len(batch))
        cursor.execute(f"INSERT INTO {table.name} ({names}) VALUES {values}", [*chain(*batch)])


def _read(database: Database, run_id: str, first: int, last: int, columns: str) -> list[Any]:
    """Each ancestor's stretch in turn, which the index gives in order, with no sorting."""
    sources = select(lineage.c.source_id, lineage.c.last_step).where(lineage.c.run_id == run_id)
    query = f"SELECT {columns} FROM steps WHERE run_id = ? AND step BETWEEN ? AND ? ORDER BY step"
    with database.reading() as connection:
        stretches = connection.execute(sources.order_by(lineage.c.last_step)).all()
        cursor, rows = connection.connection.cursor(), list[Any]()
        for source, end in stretches:
            cursor.execute(query, (source, int(first), int(min(end, last))))
            rows += cursor.fetchall()
    return rows


def packed_changes(
    database: Database, run_id: str, last: int = EVERY_STEP, first: int = 0
) -> list[bytes]:
    return [change for (change,) in _read(database, run_id, first, last, "change")]


def read_steps(database: Database, run_id: str, first: int, last: int) -> list[Step]:
    rows = _read(database, run_id, first, last, "change, why")
    return [Step(unpack_change(change), unpack_why(why)) for change, why in rows]


def read_tree(database: Database, run_id: str, at: int) -> Tree:
    return fold(map(unpack_change, packed_changes(database, run_id, at)))


def read_calls(
    database: Database, run_id: str, last_step: int = EVERY_STEP, **equal: int
) -> list[Call]:
    """In request order. Without `last_step`, replies to a step that never ended are included."""
    query = (
        select(journal)
        .select_from(lineage)
        .join(journal, journal.c.run_id == lineage.c.source_id)
        .where(lineage.c.run_id == run_id, journal.c.step <= lineage.c.last_step)
        .where(journal.c.step <= last_step, *(journal.c[name] == equal[name] for name in equal))
        .order_by(journal.c.id)
    )
    with database.reading() as connection:
        # One snapshot, in case the run is deleted between the two reads.
        connection.exec_driver_sql("BEGIN")
        rows = connection.execute(query).mappings().all()
        prompts = [json.loads(row["passages"]) for row in rows]
        texts = read_passages(connection, set(chain(*prompts)))
    return [
        Call(
            prompt="".join(map(texts.__getitem__, hashes)),
            reply=Reply(row["reply"], **{name: row[name] for name in REPLY_COLUMNS}),
            **{name: row[name] for name in CALL_COLUMNS},
        )
        for row, hashes in zip(rows, prompts, strict=True)
    ]


def roles_asked(database: Database, run_id: str) -> set[str]:
    query = (
        select(journal.c.role)
        .join_from(lineage, journal, journal.c.run_id == lineage.c.source_id)
        .where(lineage.c.run_id == run_id, journal.c.step <= lineage.c.last_step)
    )
    with database.reading() as connection:
        return set(connection.scalars(query.distinct()))


def reusable_calls(database: Database, run_id: str) -> Iterable[Call]:
    """The calls whose replies a run may use, nearer runs last so that theirs win.

    These are its ancestors' whole histories, even past the fork, back to the nearest fresh branch.
    """
    line = ancestry(database, run_id)
    reach = next((index for index, run in enumerate(line) if run.fresh), len(line) - 1)
    for run in reversed(line[: reach + 1]):
        yield from (call for call in read_calls(database, run.id) if call.source != "edited")
