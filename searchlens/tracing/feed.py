"""Writes a traced run to the database as it grows, and holds the program while it is paused."""

import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from engine.errors import SearchLensError
from engine.record.calls import Call
from engine.record.steps import Step
from searchlens.running.worker import FLUSH_SECONDS, POLL_SECONDS
from storage import history, runs
from storage.database import Database
from storage.leases import lease, retire_lease
from storage.recorder import Recorder
from storage.runs import RunInfo


class Feed:
    """The run appears with its first step, as one with no node cannot be shown."""

    def __init__(self, database: Database, run: RunInfo, stop_at: int | None) -> None:
        self.database, self.run, self._stop_at = database, run, stop_at
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._recorder = Recorder()
        self._calls: list[Call] = []
        self._fields: dict[str, Any] = {}
        self._stored = self._held = self._announced = False

    @contextmanager
    def open(self) -> Iterator[None]:
        # A step must show even if the program then computes for minutes, hence the thread.
        writer = threading.Thread(target=self._keep_writing, daemon=True)
        try:
            with lease(self.database, self.run.id):
                writer.start()
                try:
                    yield
                finally:
                    self._closed.set()
                    writer.join()
        finally:
            retire_lease(self.database, self.run.id)

    def _keep_writing(self) -> None:
        while not self._closed.wait(FLUSH_SECONDS):
            # What could not be written waits; the last write raises in the user's own thread.
            with suppress(SearchLensError):
                self.write()

    def add(self, step: Step, calls: Sequence[Call]) -> None:
        with self._lock:
            self._recorder.add(step)
            self._calls += calls
            if not self._stored:
                self.write()

    def set(self, **fields: Any) -> None:
        with self._lock:
            self._fields |= fields

    def close(self, **fields: Any) -> None:
        with self._lock:
            self._closed.set()
            self.set(**fields)
            self.write()

    def write(self) -> None:
        """Stores what is new, and reads the app's command."""
        with self._lock:
            if self._recorder.tally.steps < 0:
                return
            if self._recorder.seal() or self._fields:
                self._store()
            self._stop_at = runs.stop_at(self.database, self.run.id)

    def _store(self) -> None:
        run_id, recorder = self.run.id, self._recorder
        with self.database.writing() as connection:
            if not self._stored:
                runs.insert_run(connection, self.run)
                runs.set_fields(connection, run_id, {"stop_at": self._stop_at})
            history.append_calls(connection, run_id, self._calls)
            recorder.write(connection, run_id)
            runs.set_fields(connection, run_id, runs.progress_of(recorder.tally) | self._fields)
            if self._closed.is_set():
                recorder.clear_tables(connection, run_id)
                recorder.derive_tables(connection, run_id)
        recorder.written()
        self._stored, self._calls, self._fields = True, [], {}

    def hold(self) -> None:
        """Returns once the run is not paused."""
        while self._is_held():
            if not self._announced:
                self._announced = True
                print(f"Run {self.run.id} is paused. Press Play in SearchLens.", file=sys.stderr)
            time.sleep(POLL_SECONDS)
            self.write()

    def _is_held(self) -> bool:
        with self._lock:
            if self._closed.is_set() or not self._stored:
                return False
            held = self._stop_at is not None and self._recorder.tally.steps >= self._stop_at
            if held != self._held:
                self._held = held
                self.set(status="paused" if held else "running")
                self.write()
            return held
