"""A recorded program's requests and their responses, as they were sent.

A run holds all that it may use. Those without a step wait until the program asks for them.
"""

import zlib
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, delete, update

from storage.database import Database
from storage.runs import ancestry
from storage.schema import journal, lineage, runs, step_blocks

COPY = "INSERT OR REPLACE INTO exchanges SELECT ?, id, {} FROM exchanges WHERE run_id = ? AND {}"


class Exchange(Struct, omit_defaults=True):
    # When it was asked, in nanoseconds. A branch's copy keeps it.
    id: int
    method: str
    path: str
    request: bytes
    # What went to the server instead, if the prompt was edited or the model switched.
    sent: bytes | None = None
    status: int = 0
    media_type: str = ""
    response: bytes | None = None
    seconds: float = 0.0
    # How long the program had been working on its own when it asked.
    quiet: float = 0.0
    role: str = ""
    # Which of its choices the user wrote.
    edited: list[int] = []
    # "model", "reused", "edited", or "failed" for an attempt that brought no reply.
    source: str = "model"

    @property
    def is_stream(self) -> bool:
        return self.media_type.startswith("text/event-stream")


_unpack = msgspec.msgpack.Decoder(Exchange).decode


def _exchange(source: str, data: bytes) -> Exchange:
    exchange = _unpack(zlib.decompress(data))
    exchange.source = source
    return exchange


def save_exchange(connection: Connection, run_id: str, exchange: Exchange) -> None:
    data = zlib.compress(msgspec.msgpack.encode(exchange), 1)
    row = run_id, exchange.id, exchange.source, data
    connection.exec_driver_sql("INSERT OR REPLACE INTO exchanges VALUES (?, ?, NULL, ?, ?)", row)


def mark_steps(connection: Connection, run_id: str, ids: dict[int, int]) -> None:
    """`ids` has the exchange of each step."""
    statement = "UPDATE exchanges SET step = ? WHERE run_id = ? AND id = ?"
    if rows := [(step, run_id, id) for step, id in ids.items()]:
        connection.exec_driver_sql(statement, rows)


def steps_by_exchange(database: Database, run_id: str) -> dict[int, int | None]:
    """In the order that they were asked."""
    query = "SELECT id, step FROM exchanges WHERE run_id = ? ORDER BY id"
    with database.reading() as connection:
        return {row.id: row.step for row in connection.exec_driver_sql(query, (run_id,))}


def taken_ids(database: Database, run_id: str) -> list[int]:
    """The exchanges of steps 1, 2 and so on."""
    steps = {step: id for id, step in steps_by_exchange(database, run_id).items() if step}
    return [steps[step] for step in sorted(steps)]


def read_exchanges(database: Database, run_id: str, ids: Iterable[int]) -> Iterator[Exchange]:
    query = "SELECT source, data FROM exchanges WHERE run_id = ? AND id = ?"
    with database.reading() as connection:
        for id in ids:
            yield _exchange(*connection.exec_driver_sql(query, (run_id, id)).one())


def lenders(database: Database, parent: str) -> list[str]:
    """The runs whose replies a branch of `parent` may use, the nearest last."""
    line = ancestry(database, parent)
    reach = next((index for index, run in enumerate(line) if run.fresh), len(line) - 1)
    return [run.id for run in reversed(line[: reach + 1])]


def inherit(connection: Connection, run_id: str, parent: str, fork: int, lent: list[str]) -> None:
    """The parent's exchanges through the fork; and, to use if asked for, those of `lent`."""
    run = connection.exec_driver_sql
    for lender in lent:
        run(COPY.format("NULL, 'reused', data", "source IN ('model', 'reused')"), (run_id, lender))
    # What was no step, such as a refused request, may have to be answered again before the fork.
    until = "(SELECT max(id) FROM exchanges WHERE run_id = ? AND step <= ?)"
    earlier = f"step <= ? OR run_id = ? AND step IS NULL AND source = 'failed' AND id < {until}"
    run(COPY.format("step, source, data", earlier), (run_id, parent, fork, parent, parent, fork))
    # Its steps are its own, as a correction of its tree rewrites them.
    inherited = update(lineage).where(lineage.c.run_id == run_id, lineage.c.source_id != run_id)
    connection.execute(inherited.values(last_step=-1))


def clear_steps(connection: Connection, run_id: str) -> None:
    """Before they are made anew from the exchanges."""
    for table in (step_blocks, journal):
        connection.execute(delete(table).where(table.c.run_id == run_id))
    connection.execute(update(runs).where(runs.c.id == run_id).values(calls=0, tokens=0))
