"""Corrects what a group of requests was taken to be, and infers the tree anew."""

from collections.abc import Mapping
from typing import Any

from engine.errors import BadInput, unknown
from engine.record.steps import Outcome
from searchlens.importing.inference import ROLES
from searchlens.recording.runs import leased
from searchlens.recording.steps import Steps
from storage import exchanges
from storage.database import Database
from storage.programs import Program, set_program
from storage.runs import ENDED, RunInfo, set_fields

# The role that takes a correction back.
INFERRED = "auto"


def correct_roles(
    database: Database, run: RunInfo, program: Program, roles: Mapping[Any, str]
) -> None:
    """No program is run, and no verdict changes. Node ids do, so bookmarks lose theirs."""
    numbers = {str(group.number): group.number for group in program.groups}
    corrections = dict(program.corrections)
    for given, role in roles.items():
        if (number := numbers.get(str(given).strip())) is None:
            raise BadInput(
                f"The run has no group '{str(given)[:40]}'. See `searchlens roles {run.id}`."
            )
        if (role := str(role).strip().lower()) not in (*ROLES, INFERRED):
            raise unknown("role", role, [*ROLES, INFERRED])
        corrections[number] = role
    corrections = {number: role for number, role in corrections.items() if role != INFERRED}
    for mark in run.bookmarks:
        mark.node = None
    with leased(database, run.id), database.writing() as connection:
        steps, ids = Steps(run, corrections), exchanges.taken_ids(database, run.id)
        steps.rewrite(connection, exchanges.read_exchanges(database, run.id, ids))
        if run.status in ENDED:
            steps.finish(Outcome(run.status, run.message), is_users=True)
        steps.write(connection)
        steps.write_for_readers(connection)
        set_fields(connection, run.id, {"bookmarks": run.bookmarks})
        set_program(connection, run.id, corrections=corrections)
