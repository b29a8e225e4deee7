"""Work for the app that has a thread of its own, so that it outlives the page that began it."""

import logging
import threading
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from engine.errors import SearchLensError


class Job(ABC):
    def __init__(self) -> None:
        # Why it stopped early, for the page to show.
        self.problem = ""
        self.thread = threading.Thread(target=self._attempt, daemon=True)

    @abstractmethod
    def work(self) -> None: ...

    def explain(self, error: SearchLensError) -> str:
        return str(error)

    def _attempt(self) -> None:
        try:
            self.work()
        except SearchLensError as error:
            self.problem = self.explain(error)
        except Exception as error:
            logging.getLogger(type(self).__module__).exception("Work in the background failed")
            self.problem = f"Unexpected {type(error).__name__}. The terminal has the details."


J = TypeVar("J", bound=Job)


class Jobs(Generic[J]):
    """The latest job for each run or sweep, by its id."""

    def __init__(self) -> None:
        self._latest: dict[str, J] = {}
        self._starting = threading.Lock()

    def latest(self, subject: str) -> J | None:
        return self._latest.get(subject)

    def is_going(self, subject: str) -> bool:
        return subject in self._latest and self._latest[subject].thread.is_alive()

    def start(self, subject: str, job: J) -> None:
        """Does nothing while the subject's last job is still going."""
        with self._starting:
            if not self.is_going(subject):
                self._latest[subject] = job
                job.thread.start()
