"""Takes a run forward: catches up with its record, then records new steps until it must stop."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from inspect import GEN_SUSPENDED, getgeneratorstate
from typing import Any

import msgspec

from engine.analysis.breakpoints import Watch, read_breakpoints
from engine.core.caller import Journal, Stopped, over_budget
from engine.core.model import Model
from engine.errors import BadInput, ModelFailure, SearchLensError
from engine.record.calls import Call
from engine.runner.garbage import rare_collections
from engine.text import count
from searchlens.config import sharing
from searchlens.config.keys import ApiKey
from searchlens.running.connection import SharedModels, connect
from searchlens.running.evidence import watch
from searchlens.running.reexecution import CaughtUp, catch_up, keep_paused, take_paused
from storage import history, runs
from storage.database import Database, StorageFailure
from storage.leases import lease, retire_lease
from storage.runs import RunInfo

# How often steps are written and commands read.
FLUSH_SECONDS = 0.1
POLL_SECONDS = 0.02
MAX_COPIED_NODES = 1000
STOPPED = "It was stopped from the keyboard. Resume it."


class AlreadyRunning(BadInput):
    pass


class Worker:
    """The host of one run. It holds the run's lease while `work` lasts."""

    def __init__(
        self,
        database: Database,
        run_id: str,
        api_key: ApiKey = None,
        on_step: Callable[[int], object] = lambda steps: None,
        pace: Callable[[], float] = lambda: 0.0,
        borrowed: Journal | None = None,
        breakpoints: Sequence[str] = (),
        shared: SharedModels | None = None,
    ) -> None:
        """`pace` gives the seconds to leave between steps, so that a person can follow.

        `on_step` is told how many steps have been executed, counting from the run's start.
        `borrowed` are another run's replies, to use before any model is asked.
        """
        self.database, self.run_id, self._api_key = database, run_id, api_key
        self._on_step, self._pace, self._borrowed = on_step, pace, borrowed
        self._connect = shared.connect if shared else connect
        read_breakpoints(breakpoints)
        self._breakpoints = breakpoints
        self._watch: Watch | None = None
        self.new_calls = 0
        self._models: dict[tuple[str, str], Model] = {}
        self._calls: list[Call] = []
        self._flushed_at = 0.0
        self._lost: list[Call] = []

    def work(self, **changes: Any) -> None:
        """`changes` to the run's stored fields are made once the lease is held."""
        with ExitStack() as stack:
            with self.database.explained():
                held = stack.enter_context(lease(self.database, self.run_id, patience=0.5))
            if not held:
                raise AlreadyRunning(
                    f"Run {self.run_id} is running in another process. Wait for it, or pause it."
                )
            self.run: RunInfo = runs.find_run(self.database, self.run_id)
            if self.run.status not in runs.ENDED:
                runs.update_run(self.database, self.run_id, status="running", message="", **changes)
                self.run = runs.find_run(self.database, self.run_id)
                self.limits = self.run.limits
                if sharing.is_visitor(self.database):
                    self.limits = self.run.limits = sharing.capped(self.limits)
                self._record_in_turn()
            ended = runs.find_run(self.database, self.run_id).status in runs.ENDED
        if ended:
            retire_lease(self.database, self.run_id)

    def _record_in_turn(self) -> None:
        try:
            with sharing.turn_of(self.database) as self._check_size:
                self._record()
        except Stopped as stop:
            runs.update_run(self.database, self.run_id, status=stop.status, message=stop.message)

    def _record(self) -> None:
        try:
            with rare_collections():
                self._take_steps()
        except KeyboardInterrupt:
            # Steps not yet written may be half made, so they are left for `resume` to redo.
            self._mark("interrupted", STOPPED)
            raise
        except StorageFailure as error:
            lost = count(len(self._lost), "reply", "replies")
            message = str(error)
            if self._lost:
                message += f" {lost} could not be stored, and will be asked for again."
            self._mark("error", message)
            raise StorageFailure(
                f"{message} What was recorded is kept; continue with "
                f"`searchlens resume {self.run_id}`."
            ) from error
        except Exception as error:
            bug = (
                "" if isinstance(error, SearchLensError) else f"Unexpected {type(error).__name__}: "
            )
            self._mark("error", f"{bug}{error}")
            raise

    def _mark(self, status: str, message: str) -> None:
        """If even this cannot be written, the run shows as interrupted once its lease is free."""
        with suppress(StorageFailure):
            runs.update_run(self.database, self.run_id, status=status, message=message)

    def _take_steps(self) -> None:
        paused = None if self._borrowed else take_paused(self.database, self.run)
        self._caught = caught = paused or catch_up(
            self.database, self.run, self._on_step, self._borrowed
        )
        caller, kept = caught.execution.caller, False
        caller.host, caller.sent = self, 0
        try:
            self._flush(self._advance(caught))
        except Stopped as stop:
            self._flush({"status": stop.status, "message": stop.message})
            # A stop within a step has ended the generator.
            kept = (
                getgeneratorstate(caught.later_steps) == GEN_SUSPENDED and stop.status == "paused"
            )
        except (BadInput, ModelFailure):
            self._flush({"status": "error"})
            raise
        finally:
            self.new_calls = caller.sent
            if kept:
                self.run.digest = caught.recorder.tally.digest
                keep_paused(self.database, self.run, caught)
            else:
                caught.later_steps.close()

    def _advance(self, caught: CaughtUp) -> dict[str, Any]:
        execution, recorder, tally = caught.execution, caught.recorder, caught.recorder.tally
        unfinished = history.read_calls(self.database, self.run_id, step=tally.steps + 1)
        self._stored = {(call.id, call.key) for call in unfinished}
        self._stop_at = runs.stop_at(self.database, self.run_id)
        # A run shows the pseudocode that it began with, in which today's lines would be wrong.
        today = execution.method.pseudocode(self.run.spec.settings)
        same_pseudocode = today == self.run.display.pseudocode
        if self._breakpoints:
            self._watch, _ = watch(self.database, self.run, self._breakpoints)
        while execution.outcome is None:
            if self._stop_at is not None:
                self._check_pause()
            self._check_size(tally.nodes)
            if tally.steps >= self.limits.max_steps:
                raise over_budget(self.limits.max_steps, "steps")
            began = time.monotonic()
            step = next(caught.later_steps)
            if not same_pseudocode:
                step.why.line = None
            recorder.add(step)
            if self._watch and (hit := self._watch.take(step)) and execution.outcome is None:
                raise Stopped("paused", f"It stopped at a breakpoint: {hit.reason}.")
            if execution.outcome is None and (
                began > self._flushed_at + FLUSH_SECONDS or self._pace()
            ):
                self._check_pause()
                self._flush()
                self.wait(0)
                while (left := began + self._pace() - time.monotonic()) > 0:
                    self.wait(min(left, POLL_SECONDS))
        return msgspec.structs.asdict(execution.outcome)

    def _check_pause(self) -> None:
        if self._stop_at is not None and self._caught.recorder.tally.steps >= self._stop_at:
            raise Stopped("paused")

    def _flush(self, ending: dict[str, Any] | None = None) -> None:
        calls, self._calls, recorder = self._calls, [], self._caught.recorder
        with self.database.writing() as connection:
            history.append_calls(connection, self.run_id, calls)
            recorder.write(connection, self.run_id)
            fields = runs.progress_of(recorder.tally) | (ending or {})
            runs.set_fields(connection, self.run_id, fields)
            if ending and self._would_copy_much(ending):
                recorder.clear_tables(connection, self.run_id)
            elif ending:
                recorder.derive_tables(connection, self.run_id)
        recorder.written()
        self._on_step(recorder.tally.steps + 1)
        self._flushed_at = time.monotonic()

    def _would_copy_much(self, ending: dict[str, Any]) -> bool:
        """A paused branch's rows mostly repeat its parent's."""
        is_paused_branch = bool(self.run.parent) and ending["status"] == "paused"
        return is_paused_branch and self._caught.recorder.tally.nodes > MAX_COPIED_NODES

    # What the engine's caller needs of its host.

    def model(self, name: str, role: str) -> Model:
        if (name, role) not in self._models:
            task = self._caught.execution.task
            self._models[name, role] = self._connect(name, role, self.run, task, self._api_key)
        return self._models[name, role]

    def before_waiting(self, model: str) -> None:
        self._flush()

    def keep(self, call: Call, at_once: bool) -> None:
        if self._watch:
            self._watch.story.add_call(call)
        if (call.id, call.key) in self._stored and call.source != "model":
            return
        if not at_once:
            self._calls.append(call)
            return
        try:
            with self.database.writing() as connection:
                history.append_calls(connection, self.run_id, [call])
        except StorageFailure:
            self._lost.append(call)
            raise

    def wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while True:
            self._stop_at = runs.stop_at(self.database, self.run_id)
            self._check_pause()
            if (left := deadline - time.monotonic()) <= 0:
                return
            time.sleep(min(left, POLL_SECONDS))
