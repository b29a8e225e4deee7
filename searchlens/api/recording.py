"""The API for recording a program as it is, and for running it again."""

import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec

from engine.analysis.breakpoints import read_breakpoints
from engine.errors import BadInput, SearchLensError
from searchlens.api.handle import Run, open_run
from searchlens.api.progress import pause_step
from searchlens.config.keys import ApiKey
from searchlens.importing.subject import Given, Subject
from searchlens.location import DatabasePath, open_database
from searchlens.recording import runs
from searchlens.recording.launch import new_launch, upstreams
from searchlens.recording.process import Terminal
from searchlens.recording.roles import correct_roles
from searchlens.running.connection import PerRole
from storage.database import Database
from storage.programs import Program
from storage.runs import ENDED

Texts = Sequence[str] | str


def listed(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _terminal() -> Terminal:
    return Terminal(sys.stdout, sys.stderr)


def record(
    command: Sequence[str],
    *,
    base_url: PerRole = None,
    expect: str | None = None,
    check: str | None = None,
    task: str | None = None,
    input: Any = None,
    name: str = "",
    ignore: Texts = (),
    breakpoints: Texts = (),
    pause_at: int | None = None,
    db: DatabasePath = None,
    **limits: float | None,
) -> Run:
    """Run a program unchanged, record its calls to models as a search, and return the `Run`.

    `command` is a list of words. The run is solved if the program prints `expect`, if the command
    `check` succeeds, or if the judge of `task` accepts its answer to `input`.
    """
    launch = new_launch(command, None if expect is None else str(expect), check)
    program = runs.with_ignored(Program(launch, breakpoints=listed(breakpoints)), listed(ignore))
    info = runs.new_run(name, Subject(Given(task, input)), upstreams(base_url), limits)
    database, pause_at = open_database(db), pause_step(pause_at)
    database.require_writable()
    read_breakpoints(program.breakpoints)
    print(f"Recording run {info.id}.", file=sys.stderr)
    return _worked(
        database, info.id, lambda: runs.record(database, info, program, pause_at, _terminal())
    )


def _worked(database: Database, run_id: str, work: Callable[[], int]) -> Run:
    try:
        return Run(database, run_id, work())
    except SearchLensError as error:
        error.run = None if error.run is None else Run(database, run_id, error.run)
        raise
    except KeyboardInterrupt as stop:
        stop.add_note(f"`searchlens resume {run_id}` continues it.")
        raise


def program_of(run: Run, ignore: Texts = ()) -> Program | None:
    if program := runs.program_of(run._database, run._info()):
        return runs.with_ignored(program, listed(ignore))
    if ignore:
        raise BadInput("--ignore is for a recorded program's requests. Leave it out.")
    return None


def announce(program: Program) -> None:
    launch = program.launch
    print(f"Running again, in {launch.folder}: {shlex.join(launch.command)}", file=sys.stderr)


def resume_program(
    run: Run,
    program: Program,
    breakpoints: Texts,
    pause_at: int | None,
    base_url: PerRole,
    api_key: ApiKey,
    limits: Mapping[str, Any],
) -> Run:
    database, info = run._database, run._info()
    changes: dict[str, Any] = {"limits": runs.with_budgets(info.limits, limits)}
    changes["base_urls"] = upstreams(base_url, info.base_urls)
    program.breakpoints = listed(breakpoints)
    if info.status in ENDED or runs.release(database, run.id, pause_at, program.breakpoints):
        return Run(database, run.id)
    announce(program)
    return _worked(
        database,
        run.id,
        lambda: runs.resume(database, run.id, program, api_key, _terminal(), pause_at, **changes),
    )


def verify_program(run: Run, program: Program) -> tuple[int, str] | None:
    """The step that differs, and how."""
    announce(program)
    departure = runs.verify(run._database, run._info(), program, _terminal())
    return (departure.step, departure.reason) if departure else None


def roles(
    run: Run | str, corrections: Mapping[Any, str] | None = None, *, db: DatabasePath = None
) -> list[dict[str, Any]]:
    """List the groups of a recorded program's requests, and the role inferred for each.

    `corrections` maps a group's number to the right role. The tree is then inferred again.
    """
    run = open_run(run, db=db)
    if not (program := program_of(run)):
        raise BadInput(
            f"Run {run.id} was not made with `searchlens record`, so it has no roles to correct. "
            "Choose a run that was."
        )
    if corrections:
        correct_roles(run._database, run._info(), program, corrections)
        return roles(run)
    return [msgspec.structs.asdict(group) for group in program.groups]
