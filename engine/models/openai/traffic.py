"""What the calls to one server know of each other."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Traffic:
    def __init__(self) -> None:
        self.answered = 0
        self._in_flight = 0
        self._not_before = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def call(self) -> Iterator[None]:
        """It counts as answered unless it raises."""
        with self._changed:
            self._in_flight += 1
        answered = False
        try:
            yield
            answered = True
        finally:
            with self._changed:
                self._in_flight -= 1
                self.answered += answered
                self._changed.notify_all()

    def answered_more_than(self, calls: int) -> bool:
        """Refusals come back sooner than replies, so this waits for the calls in flight."""
        with self._changed:
            self._changed.wait_for(lambda: self.answered > calls or not self._in_flight)
            return self.answered > calls

    def hold_back(self, seconds: float) -> None:
        """One call's Retry-After holds the others back too."""
        with self._changed:
            self._not_before = max(self._not_before, time.monotonic() + seconds)

    def seconds_to_wait(self) -> float:
        return self._not_before - time.monotonic()
