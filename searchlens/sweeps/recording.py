"""One run made far from the database: in another process, or on another machine.

Orders and recordings travel as bytes, so no module's path is pickled with them.
"""

import msgspec
from msgspec import Struct

from engine.errors import SearchLensError
from engine.record.calls import Call
from engine.record.spec import Limits, Spec
from engine.record.steps import Outcome, pack
from engine.runner.execution import InMemory
from searchlens.registry.plugins import load_once
from searchlens.running.connection import connect
from searchlens.running.create import new_run
from storage.database import Database
from storage.recorder import Block, Recorder
from storage.runs import RunInfo, progress_of


class Order(Struct):
    """It holds no key. A worker uses that of its own environment."""

    run: str
    name: str
    spec: Spec
    limits: Limits
    base_urls: dict[str, str]
    plugins: list[tuple[str, int]]


class Recording(Struct):
    run: RunInfo
    blocks: list[Block]
    calls: list[Call]


def record(packed: bytes) -> bytes:
    order = msgspec.msgpack.decode(packed, type=Order)
    load_once(order.plugins)
    run, recorder = new_run(order.spec, order.name, order.limits, order.base_urls), Recorder()
    search: InMemory = InMemory(
        order.spec,
        order.limits,
        lambda name, role: connect(name, role, run, search.execution.task, None),
    )
    try:
        for step in search:
            recorder.add(step)
    except SearchLensError as error:
        search.outcome = Outcome("error", str(error))
    told = {
        "id": order.run,
        **msgspec.structs.asdict(search.outcome),
        **progress_of(recorder.tally),
        "grade": search.outcome.grade or run.grade,
    }
    return pack(Recording(msgspec.structs.replace(run, **told), recorder.seal(), search.calls))


def store(database: Database, packed: bytes) -> int:
    """All of it or none. Returns how many calls it made."""
    recording, recorder = msgspec.msgpack.decode(packed, type=Recording), Recorder()
    recorder.blocks = recording.blocks
    with database.writing() as connection:
        recorder.store(connection, recording.run, recording.calls)
    return len(recording.calls)
