"""The app's requests for evidence. Each has a thread, so it outlives the page that began it."""

import logging
import threading

from engine.errors import SearchLensError
from searchlens.debugging.investigating import Inquiry


class Background:
    def __init__(self, inquiry: Inquiry, expected_calls: int) -> None:
        self.inquiry, self.expected_calls, self.problem = inquiry, expected_calls, ""
        self.thread = threading.Thread(target=self._work, daemon=True)

    def _work(self) -> None:
        try:
            self.inquiry.work()
        except SearchLensError as error:
            self.problem = f"{error} The replies received so far are saved."
        except Exception as error:
            logging.getLogger(__name__).exception("Rollouts failed")
            self.problem = f"Unexpected {type(error).__name__}. The terminal has the details."


# By the id of the run, or of the sweep.
_latest: dict[str, Background] = {}
_starting = threading.Lock()


def latest(subject: str) -> Background | None:
    return _latest.get(subject)


def is_going(subject: str) -> bool:
    return subject in _latest and _latest[subject].thread.is_alive()


def start(subject: str, inquiry: Inquiry, expected_calls: int) -> None:
    with _starting:
        if not is_going(subject):
            _latest[subject] = Background(inquiry, expected_calls)
            _latest[subject].thread.start()
