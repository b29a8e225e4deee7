"""The errors that users see. Each message names the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class SearchLensError(Exception):
    """The work could not be done."""

    # The stored run that the error stopped, if there is one.
    run: Any = None


class BadInput(SearchLensError):
    """An input, name, setting or file is wrong."""


class ModelFailure(SearchLensError):
    """A model could not be reached, or refused the request."""


class Diverged(SearchLensError):
    """Re-execution did not reproduce a recorded step."""

    def __init__(self, step: int, reason: str) -> None:
        super().__init__(
            f"Re-execution differs from the record at step {step}: {reason}. The record is "
            "unchanged and still replays; to continue searching, start a new run or branch before "
            "that step."
        )
        self.step = step
        self.reason = reason


def unknown(kind: str, name: str, known: Iterable[str]) -> BadInput:
    names = list(known)
    close = get_close_matches(name, names, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    choices = f"Choose from: {', '.join(names)}." if names else "There are none here."
    return BadInput(f"Unknown {kind} '{name[:60]}'.{hint} {choices}")
