"""Work in the foreground, with a progress bar."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from tqdm import tqdm

from engine.errors import BadInput, Diverged, ModelFailure
from searchlens.api.handle import Run
from searchlens.config.keys import ApiKey
from searchlens.running.worker import Worker
from storage.database import Database

SECONDS_BEFORE_BAR = 1.0
SECONDS_BETWEEN_LOG_LINES = 60.0


class LogLines(tqdm):  # type: ignore[type-arg]
    """Progress for a log file: whole lines, where a bar would redraw itself."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        # tqdm passes an empty message to erase the bar.
        if msg is None:
            total = f" of {self.total:,}" if self.total else ""
            print(f"{self.desc}: {self.n:,}{total}{self.unit} so far", file=sys.stderr, flush=True)


def progress_bar(title: str, unit: str, total: int | None = None) -> "tqdm[Any]":
    """Appears on stderr, and only once the work has taken some time."""
    shared: dict[str, Any] = {"desc": title, "unit": f" {unit}", "total": total, "leave": False}
    # A notebook's stream is not a terminal, but it can redraw a line.
    if sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"):
        return tqdm(delay=SECONDS_BEFORE_BAR, **shared)
    every = SECONDS_BETWEEN_LOG_LINES
    return LogLines(delay=every, mininterval=every, miniters=1, **shared)


def pause_step(pause_at: int | None) -> int | None:
    if pause_at is not None and not 0 <= pause_at <= 10**9:
        raise BadInput(f"Cannot pause at step {pause_at}. Steps count from 0.")
    return None if pause_at is None else int(pause_at)


def moving(bar: "tqdm[Any]") -> Callable[[int], object]:
    return lambda done: bar.update(done - bar.n)


def work_on(
    database: Database,
    run_id: str,
    api_key: ApiKey,
    breakpoints: Sequence[str] = (),
    **changes: Any,
) -> Run:
    with progress_bar(f"Run {run_id}", "steps") as bar:
        worker = Worker(database, run_id, api_key, moving(bar), breakpoints=breakpoints)
        try:
            worker.work(**changes)
        except (ModelFailure, Diverged) as error:
            error.run = Run(database, run_id, worker.new_calls)
            raise
        except KeyboardInterrupt as stop:
            stop.add_note(f"`searchlens resume {run_id}` continues it.")
            raise
    return Run(database, run_id, worker.new_calls)
