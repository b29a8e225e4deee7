"""A run's steps and calls, read through its ancestors; and the storing of calls."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import msgspec
from sqlalchemy import Connection, insert, select, update

from engine.record.calls import Call, Reply
from engine.record.replay import Tree, fold
from engine.record.steps import Change, Step, Tally, Why
from storage.database import Database
from storage.passages import read_passages, store_passages
from storage.runs import EVERY_STEP, RunInfo, ancestry, check_step
from storage.schema import journal, lineage, runs

unpack_change = msgspec.msgpack.Decoder(Change).decode
unpack_why = msgspec.msgpack.Decoder(Why).decode
_unpack_block = msgspec.msgpack.Decoder(list[bytes]).decode

STEPS_PER_READ = 1024
CALL_COLUMNS = ("id", "step", "node", "role", "model", "params", "key", "slot", "source")
REPLY_COLUMNS = tuple(name for name in Reply.__struct_fields__ if name != "text")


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


def packed_in(
    connection: Connection, run_id: str, column: str, first: int, last: int
) -> Iterator[bytes]:
    """The "changes" or "whys" of these steps, through each ancestor's stretch in turn."""
    sources = select(lineage.c.source_id, lineage.c.last_step).where(lineage.c.run_id == run_id)
    query = f"SELECT first, {column} FROM step_blocks WHERE run_id = ? AND last >= ? ORDER BY last"
    cursor, first = connection.connection.cursor(), int(first)
    for source, end in connection.execute(sources.order_by(lineage.c.last_step)).all():
        end = int(min(end, last))
        cursor.execute(query, (source, first))
        while (block := cursor.fetchone()) and block[0] <= end:
            start, packed = block[0], _unpack_block(zlib.decompress(block[1]))
            yield from packed[max(first - start, 0) : end + 1 - start]
    cursor.close()


def packed_changes(
    database: Database, run_id: str, last: int = EVERY_STEP, first: int = 0
) -> list[bytes]:
    with database.reading() as connection:
        return list(packed_in(connection, run_id, "changes", first, last))


def read_steps(database: Database, run_id: str, first: int, last: int) -> list[Step]:
    with database.reading() as connection:
        changes, whys = (packed_in(connection, run_id, x, first, last) for x in ("changes", "whys"))
        # A run that is being recorded may gain a step between the two.
        pairs = zip([*changes], whys, strict=False)
        return [Step(unpack_change(change), unpack_why(why).in_words()) for change, why in pairs]


def stream_steps(database: Database, run_id: str, first: int, last: int) -> Iterator[Step]:
    """A few at a time, for a run that is too long to hold."""
    for start in range(first, last + 1, STEPS_PER_READ):
        yield from read_steps(database, run_id, start, min(start + STEPS_PER_READ - 1, last))


def read_tree(database: Database, run_id: str, at: int) -> Tree:
    return fold(map(unpack_change, packed_changes(database, run_id, at)))


def read_calls(
    database: Database, run_id: str, last_step: int = EVERY_STEP, first_step: int = 0, **equal: int
) -> list[Call]:
    """In request order. Without `last_step`, replies to a step that never ended are included."""
    query = (
        select(journal)
        .select_from(lineage)
        .join(journal, journal.c.run_id == lineage.c.source_id)
        .where(lineage.c.run_id == run_id, journal.c.step <= lineage.c.last_step)
        .where(journal.c.step.between(first_step, last_step))
        .where(*(journal.c[name] == equal[name] for name in equal))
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


def changes_through(database: Database, run: RunInfo, step: int) -> tuple[list[Change], Tally]:
    check_step(run, step)
    changes, tally = [], Tally()
    for packed in packed_changes(database, run.id, int(step)):
        changes.append(unpack_change(packed))
        tally.add(changes[-1], packed)
    return changes, tally
