"""Runs a stored search again from its journal, checking each step against the record."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from engine.core.caller import Journal
from engine.defaults.corrections import corrected_since
from engine.errors import BadInput, Diverged
from engine.record.steps import Step, pack
from engine.registry import PLUGGED_IN
from engine.runner.execution import Execution
from engine.runner.garbage import rare_collections
from engine.runner.specs import refusal_of
from storage.database import Database
from storage.history import packed_changes, reusable_calls, unpack_change
from storage.recorder import Recorder
from storage.runs import RunInfo, ancestry

MAX_PAUSED = 4


@dataclass
class CaughtUp:
    execution: Execution
    later_steps: Generator[Step, None, None]
    recorder: Recorder


# Paused executions, the oldest first, so that the next step of one does not re-execute it.
_paused: dict[tuple[Any, ...], CaughtUp] = {}
_pausing = threading.Lock()


def _key(database: Database, run: RunInfo) -> tuple[Any, ...]:
    """It changes when another process takes the run on, or a plug-in is loaded again."""
    plugged_in = tuple(id(item) for items in PLUGGED_IN.values() for item in items)
    return database.path, run.id, run.created_at, run.digest, plugged_in


def keep_paused(database: Database, run: RunInfo, caught: CaughtUp) -> None:
    """Only between two steps. One that holds a sandbox is dropped: that dies with its thread."""
    caught.execution.caller.host = None
    if caught.execution.draft.resources:
        caught.later_steps.close()
        return
    with _pausing:
        _paused[_key(database, run)] = caught
        while len(_paused) > MAX_PAUSED:
            del _paused[next(iter(_paused))]


def take_paused(database: Database, run: RunInfo) -> CaughtUp | None:
    with _pausing:
        return _paused.pop(_key(database, run), None)


def require_own(run: RunInfo, done: str) -> None:
    if run.display.origin:
        raise BadInput(
            f"Run {run.id} is from {run.display.origin}, whose search SearchLens cannot "
            f"re-execute, so it cannot be {done}. It can be replayed, compared and diagnosed."
        )


def catch_up(
    database: Database,
    run: RunInfo,
    on_step: Callable[[int], object],
    borrowed: Journal | None = None,
) -> CaughtUp:
    """No model is called. Raises Diverged at the first step that comes out differently."""
    with corrections_named(database, run), rare_collections():
        return _catch_up(database, run, on_step, borrowed)


@contextmanager
def corrections_named(database: Database, run: RunInfo) -> Iterator[None]:
    """Adds to a difference what has been corrected since the run was recorded."""
    try:
        yield
    except BadInput:
        if not (corrected_since(run.spec) and (refusal := refusal_of(run.spec))):
            raise
        since = "It was accepted when the run was recorded, and misread"
        raise Diverged(0, f"its input is now refused. {refusal} {since}") from None
    except Diverged as difference:
        line = ancestry(database, run.id)
        recorder = next((r for r in line if (r.fork_step or 0) < difference.step), line[-1])
        if not (corrected := corrected_since(recorder.spec)):
            raise
        since = f"This was corrected after the run was recorded: {'; '.join(corrected)}"
        raise Diverged(difference.step, f"{difference.reason}. {since}") from None


def journal_of(database: Database, run: RunInfo) -> Journal:
    return {(call.model, call.key): call.reply for call in reusable_calls(database, run.id)}


def _catch_up(
    database: Database, run: RunInfo, on_step: Callable[[int], object], borrowed: Journal | None
) -> CaughtUp:
    execution = Execution(run.spec, {**(borrowed or {}), **journal_of(database, run)})
    caught = CaughtUp(execution, iter(execution), Recorder())
    tally = caught.recorder.tally
    for number, recorded in enumerate(packed_changes(database, run.id, run.steps)):
        step = next(caught.later_steps, None)
        if step is None:
            raise Diverged(number, "the search now ends before it")
        if pack(step.change) != recorded:
            was, now = unpack_change(recorded).phase, step.change.phase
            kinds = f"the recorded {was} step is now a {now} step"
            raise Diverged(number, kinds if was != now else f"the {was} step has other results")
        tally.add(step.change, recorded)
        on_step(number + 1)
    if tally.digest != run.digest:
        raise Diverged(tally.steps, "the steps do not add up to the stored digest")
    return caught
