"""Runs a stored search again from its journal, checking each step against the record."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from engine.defaults.corrections import corrected_since
from engine.errors import BadInput, Diverged
from engine.execution import Execution, refusal_of
from engine.models.caller import Journal
from engine.record import Step, Tally, pack
from storage.database import Database
from storage.history import packed_changes, reusable_calls, unpack_change
from storage.runs import RunInfo, ancestry


@dataclass
class CaughtUp:
    execution: Execution
    later_steps: Generator[Step, None, None]
    changes: list[bytes]
    tally: Tally


def require_own(run: RunInfo, done: str) -> None:
    if run.display.origin:
        raise BadInput(
            f"Run {run.id} is from {run.display.origin}, whose search SearchLens cannot "
            f"re-execute, so it cannot be {done}. It can be replayed, compared and diagnosed."
        )


def catch_up(
    database: Database, run: RunInfo, on_step: Callable[[], object], borrowed: Journal | None = None
) -> CaughtUp:
    """No model is called. Raises Diverged at the first step that comes out differently."""
    with corrections_named(database, run):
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


def _catch_up(
    database: Database, run: RunInfo, on_step: Callable[[], object], borrowed: Journal | None
) -> CaughtUp:
    journal = {(call.model, call.key): call.reply for call in reusable_calls(database, run.id)}
    execution = Execution(run.spec, {**(borrowed or {}), **journal})
    caught = CaughtUp(execution, iter(execution), [], Tally())
    for number, recorded in enumerate(packed_changes(database, run.id, run.steps)):
        step = next(caught.later_steps, None)
        if step is None:
            raise Diverged(number, "the search now ends before it")
        if pack(step.change) != recorded:
            was, now = unpack_change(recorded).phase, step.change.phase
            kinds = f"the recorded {was} step is now a {now} step"
            raise Diverged(number, kinds if was != now else f"the {was} step has other results")
        caught.changes.append(recorded)
        caught.tally.add(step.change, recorded)
        on_step()
    if caught.tally.digest != run.digest:
        raise Diverged(caught.tally.steps, "the steps do not add up to the stored digest")
    return caught
