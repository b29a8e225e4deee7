"""Starting a recorded program's run, going on with it, and verifying it."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from engine.analysis.breakpoints import read_breakpoints
from engine.errors import BadInput, SearchLensError
from engine.record.spec import UNLIMITED, Limits
from engine.text import storable
from searchlens.config.keys import ApiKey
from searchlens.config.sharing import is_shared, refuse_if_shared
from searchlens.importing.subject import RECORDED, Subject
from searchlens.recording.launch import NO_KEY, keys_for_rerun
from searchlens.recording.matching import Matcher
from searchlens.recording.process import Terminal
from searchlens.recording.rerun import Departed
from searchlens.recording.session import Session
from searchlens.recording.steps import Steps
from searchlens.recording.verification import Verification
from searchlens.running.connection import with_limits
from searchlens.running.create import model_fields
from searchlens.running.worker import FLUSH_SECONDS, AlreadyRunning
from storage.database import Database
from storage.leases import is_held, lease, retire_lease
from storage.programs import Program, find_program, insert_program, set_program
from storage.runs import ENDED, RunInfo, find_run, insert_run, set_fields, stop_at

ORIGIN = "a recorded program"
BUDGETS = ("max_calls", "max_tokens")


def program_of(database: Database, run: RunInfo) -> Program | None:
    """None unless this user may run it here."""
    return find_program(database, run.id) if run.display.origin and not is_shared() else None


def with_budgets(limits: Limits, changes: Mapping[str, Any]) -> Limits:
    limits = with_limits(limits, changes)
    for name in (name for name, x in changes.items() if x is not None and name not in BUDGETS):
        raise BadInput(
            f"A recorded program sets its own {name.replace('_', '-')}. Only max-calls and "
            "max-tokens apply to it."
        )
    return limits


def with_ignored(program: Program, more: Sequence[str]) -> Program:
    program = replace(
        program, ignored=list(dict.fromkeys([*program.ignored, *map(storable, more)]))
    )
    Matcher(program.ignored)
    return program


def new_run(
    name: str, subject: Subject, base_urls: dict[str, str], limits: Mapping[str, Any]
) -> RunInfo:
    """It is not named after its command, as a name is exported."""
    refuse_if_shared("Recording a program")
    spec, name = subject.spec(RECORDED), storable(name)
    shown = {"label": "action", "inferred": True}
    display = subject.display(ORIGIN, "Recorded program", name or "a recorded search", **shown)
    about: dict[str, Any] = {"limits": with_budgets(UNLIMITED, limits), "base_urls": base_urls}
    return RunInfo(
        name=name, spec=spec, display=display, status="running", **about, **model_fields(spec)
    )


@contextmanager
def leased(database: Database, run_id: str) -> Iterator[None]:
    with database.explained(), lease(database, run_id, patience=0.5) as held:
        if not held:
            raise AlreadyRunning(f"The program of run {run_id} is running. End it, or wait for it.")
        yield


def record(
    database: Database, run: RunInfo, program: Program, pause_at: int | None, terminal: Terminal
) -> int:
    """Returns how many calls it made."""
    with leased(database, run.id):
        with database.writing() as connection:
            insert_run(connection, run)
            unsaid = replace(program.launch, command=[], check=None)
            insert_program(connection, run.id, replace(program, launch=unsaid))
            Steps(run, {}).rewrite(connection, [])
        return _advance(Session(database, run, program, {}, terminal), pause_at, False)


def resume(
    database: Database,
    run_id: str,
    program: Program,
    api_key: ApiKey,
    terminal: Terminal | None,
    pause_at: int | None = None,
    **changes: Any,
) -> int:
    """Returns how many calls it made. Only at a terminal does its own pause end the program."""
    read_breakpoints(program.breakpoints)
    with leased(database, run_id):
        if (run := replace(find_run(database, run_id), **changes)).status in ENDED:
            return 0
        _require_command(program)
        keys = keys_for_rerun(program.launch, run.base_urls, api_key)
        with database.writing() as connection:
            set_fields(connection, run_id, {"limits": run.limits, "base_urls": run.base_urls})
        return _advance(Session(database, run, program, keys, terminal), pause_at, bool(terminal))


def _advance(session: Session, pause_at: int | None, ends_at_pause: bool) -> int:
    try:
        session.advance(pause_at, ends_at_pause)
    except SearchLensError as error:
        error.run = session.new_calls
        raise
    if find_run(session.database, session.run.id).status in ENDED:
        retire_lease(session.database, session.run.id)
    return session.new_calls


def release(database: Database, run_id: str, to: int | None, breakpoints: Sequence[str]) -> bool:
    """Lets a program that is being held go on, and waits for it to stop. False if there is none."""
    if not is_held(database, run_id, 0.2):
        return False
    read_breakpoints(breakpoints)
    with database.writing() as connection:
        set_fields(connection, run_id, {"stop_at": to})
        set_program(connection, run_id, breakpoints=breakpoints)
    while is_held(database, run_id, 0):
        time.sleep(FLUSH_SECONDS)
        run, limit = find_run(database, run_id), stop_at(database, run_id)
        if run.status == "paused" and limit is not None and run.steps >= limit:
            break
    return True


def verify(
    database: Database, run: RunInfo, program: Program, terminal: Terminal | None
) -> Departed | None:
    """No server is asked, so the program gets no key."""
    _require_command(program)
    keys = dict.fromkeys(program.launch.key_homes, NO_KEY)
    try:
        Verification(database, run, program, keys, terminal).verify()
    except Departed as departure:
        return departure
    return None


def _require_command(program: Program) -> None:
    if not program.launch.command:
        raise BadInput(
            "It was killed before its first call, so nothing is stored. Record it again."
        )
