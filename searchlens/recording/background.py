"""Runs a recorded program again for the app, in a thread that outlives the page."""

import logging
import threading
from typing import Any

from engine.errors import SearchLensError
from searchlens.config.keys import Keyring
from searchlens.recording import runs
from storage.database import Database
from storage.programs import Program
from storage.runs import find_run

POLL_SECONDS = 0.02


def run_again(
    database: Database, run_id: str, program: Program, keys: Keyring, **changes: Any
) -> None:
    """Returns once it is under way. Call it only when the user has seen the command."""
    failures: list[SearchLensError] = []

    def attempt() -> None:
        try:
            runs.resume(database, run_id, program, keys, None, **changes)
        except SearchLensError as error:
            failures.append(error)
        except Exception:
            logging.getLogger(__name__).exception("Run %s failed", run_id)

    (thread := threading.Thread(target=attempt, daemon=True)).start()
    while thread.is_alive() and find_run(database, run_id).status != "running":
        thread.join(POLL_SECONDS)
    # One that came after the start is on the run's own page.
    for error in failures:
        if error.run is None:
            raise error
