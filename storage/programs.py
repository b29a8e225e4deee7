"""How a recorded program is run again. None of this is exported, or shown to a visitor."""

from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, delete, insert, select, update

from storage.database import Database
from storage.schema import exchanges, programs


class Launch(Struct):
    # Empty until its first request has shown which keys to take out of it.
    command: list[str]
    folder: str
    # The variables that say where its interpreter and libraries are.
    variables: dict[str, str]
    # For each variable that held a key, the address that the environment named beside it.
    key_homes: dict[str, str]
    expect: str | None = None
    check: str | None = None


class GroupRow(Struct):
    """Requests of one template."""

    number: int
    role: str
    calls: int
    template: str
    is_corrected: bool


class Program(Struct):
    launch: Launch
    # Patterns for the parts of a request that change from one run to the next.
    ignored: list[str] = []
    corrections: dict[int, str] = {}
    breakpoints: list[str] = []
    groups: list[GroupRow] = []
    output: str = ""
    # How its last rerun departed from the record. This quotes prompts, so it is no run's message.
    difference: str = ""


def _columns(fields: dict[str, Any]) -> dict[str, str]:
    return {name: msgspec.json.encode(value).decode() for name, value in fields.items()}


def insert_program(connection: Connection, run_id: str, program: Program) -> None:
    columns = _columns(msgspec.structs.asdict(program))
    connection.execute(insert(programs).values(run_id=run_id, **columns))


def set_program(connection: Connection, run_id: str, **fields: Any) -> None:
    connection.execute(update(programs).where(programs.c.run_id == run_id).values(_columns(fields)))


def find_program(database: Database, run_id: str) -> Program | None:
    if database.owner:
        return None
    with database.reading() as connection:
        row = connection.execute(select(programs).where(programs.c.run_id == run_id)).first()
    if row is None:
        return None
    fields = msgspec.structs.fields(Program)
    return Program(*(msgspec.json.decode(getattr(row, f.name), type=f.type) for f in fields))


def breakpoints_of(database: Database, run_id: str) -> list[str]:
    with database.reading() as connection:
        text = connection.scalar(select(programs.c.breakpoints).where(programs.c.run_id == run_id))
    return msgspec.json.decode(text or "[]", type=list[str])


def forget_program(connection: Connection, run_id: str) -> None:
    for table in (programs, exchanges):
        connection.execute(delete(table).where(table.c.run_id == run_id))
