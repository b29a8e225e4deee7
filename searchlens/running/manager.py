"""The app's workers. They run in threads of their own, so a run outlives the page that began it."""

import logging
import threading
from collections.abc import Sequence
from functools import partial

from engine.analysis.breakpoints import read_breakpoints
from engine.errors import SearchLensError
from searchlens.config.keys import Keyring
from searchlens.running.worker import Worker
from storage.database import Database
from storage.leases import lease
from storage.programs import find_program, set_program
from storage.runs import RunInfo, find_run, set_fields, stop_at, update_run

# As a run's `stop_at`. Only a recorded program can be ended.
PAUSE_NOW, END_PROGRAM = -1, -2
PROGRAM_GONE = "The program that was being traced has exited. Run it again for a new trace."


class LiveRuns:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._lock = threading.Lock()
        self._paces: dict[str, float] = {}
        self._breakpoints: dict[str, Sequence[str]] = {}
        self.keys = Keyring()
        self._working: set[str] = set()
        self._wanted: set[str] = set()
        # The steps that each worker has executed, from the run's first.
        self._executed: dict[str, int] = {}
        # Traced runs that were told to go on, and whose programs may not have noticed yet.
        self._released: set[str] = set()

    def is_working(self, run_id: str) -> bool:
        if run_id in self._released:
            limit, run = stop_at(self.database, run_id), find_run(self.database, run_id)
            if run.status == "paused" and (limit is None or run.steps < limit):
                return self._has_program(run_id)
        return run_id in self._working

    def caught_up(self, run: RunInfo) -> float | None:
        """The share of the record that its worker has re-executed; None if none is doing so."""
        executed = self._executed.get(run.id)
        return executed / run.steps if executed and executed < run.steps else None

    def pause(self, run_id: str) -> None:
        """Works on a run in any process that shares the database."""
        update_run(self.database, run_id, stop_at=PAUSE_NOW)

    def advance(
        self,
        run_id: str,
        to_step: int | None = None,
        pace: float = 0.0,
        breakpoints: Sequence[str] = (),
    ) -> None:
        """Go on to `to_step`, a breakpoint or the end, leaving `pace` seconds between steps."""
        read_breakpoints(breakpoints)
        run = find_run(self.database, run_id)
        with self.database.writing() as connection:
            set_fields(connection, run_id, {"stop_at": to_step})
            set_program(connection, run_id, breakpoints=breakpoints)
        if run.display.origin:
            # Its own program takes it forward, at its own pace.
            if run.status == "paused" and self._has_program(run_id):
                self._released.add(run_id)
            return
        with self._lock:
            self._paces[run_id], self._breakpoints[run_id] = pace, breakpoints
            self._wanted.add(run_id)
            if run_id not in self._working:
                self._working.add(run_id)
                threading.Thread(target=self._work, args=[run_id], daemon=True).start()

    def _has_program(self, run_id: str) -> bool:
        """A traced program holds the lease even while paused; if it was killed, say so."""
        with lease(self.database, run_id) as unheld:
            is_traced = not find_program(self.database, run_id)
            if unheld and is_traced and find_run(self.database, run_id).status == "paused":
                update_run(self.database, run_id, status="interrupted", message=PROGRAM_GONE)
        return not unheld

    def _work(self, run_id: str) -> None:
        # A command can arrive just as the worker is stopping; then it must start again.
        while self._take_command(run_id):
            self._executed[run_id] = 0
            try:
                Worker(
                    self.database,
                    run_id,
                    self.keys,
                    partial(self._executed.__setitem__, run_id),
                    pace=lambda: self._paces[run_id],
                    breakpoints=self._breakpoints[run_id],
                ).work()
            except Exception as error:
                # The run holds the message; trying again is the user's choice.
                self._wanted.discard(run_id)
                if not isinstance(error, SearchLensError):
                    logging.getLogger(__name__).exception("Run %s failed", run_id)
            del self._executed[run_id]

    def _take_command(self, run_id: str) -> bool:
        with self._lock:
            if run_id in self._wanted:
                self._wanted.remove(run_id)
                return True
            self._working.remove(run_id)
            return False
