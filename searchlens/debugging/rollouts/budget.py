"""One budget for all the rollouts and judgements of a request, and the way to stop them."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from engine.core.caller import Stopped
from engine.core.model import Model, Request
from engine.record.calls import Reply
from engine.record.spec import UNLIMITED, Limits
from engine.tasks.base import Task
from engine.text import count
from searchlens.config.keys import ApiKey
from searchlens.running.connection import SharedModels, with_limits
from storage.runs import RunInfo

SPENT = "The limit of {} was reached. Ask again to continue; no call is repeated."
HALTED = "You stopped it. Ask again to continue; no call is repeated."


class Budget(SharedModels):
    """It counts new calls. A simulated model's are free, so only a given limit stops them."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.given = {name: value for name, value in given.items() if value is not None}
        self.limits, self._when_free = with_limits(Limits(), given), with_limits(UNLIMITED, given)
        super().__init__(self.limits.concurrency)
        self.calls = self.tokens = self.rollouts = 0
        self.halted = threading.Event()
        # Why a call was refused, if one was.
        self.stopped = ""
        self.on_change: Callable[[], object] = lambda: None
        self._counting = threading.Lock()

    @property
    def patience(self) -> dict[str, Any]:
        """The limits that were given, and that hold for each call."""
        return {name: value for name, value in self.given.items() if not name.startswith("max_")}

    def check(self, is_free: bool = False) -> None:
        limits = self._when_free if is_free else self.limits
        if self.halted.is_set():
            self.stopped = HALTED
        elif self.calls >= limits.max_calls:
            self.stopped = SPENT.format(count(limits.max_calls, "call"))
        elif self.tokens >= limits.max_tokens:
            self.stopped = SPENT.format(count(limits.max_tokens, "token"))
        else:
            return
        raise Stopped("paused", self.stopped)

    def take_a_call(self, is_free: bool) -> None:
        with self._counting:
            self.check(is_free)
            self.calls += 1

    def spend(self, calls: int = 0, tokens: int = 0, rollouts: int = 0) -> None:
        with self._counting:
            self.calls += calls
            self.tokens += tokens
            self.rollouts += rollouts
            self.on_change()

    def connect(self, name: str, role: str, run: RunInfo, task: Task[Any], key: ApiKey) -> Model:
        model = super().connect(name, role, run, task, key)
        return _Metered(model, self, False) if name.startswith("sim:") else model

    def real(self, name: str, role: str, run: RunInfo, key: ApiKey) -> Model:
        return _Metered(super().real(name, role, run, key), self, True)


@dataclass
class _Metered:
    model: Model
    budget: Budget
    remote: bool

    def complete(self, request: Request, key: str, wait: Callable[[float], None]) -> Reply:
        def wait_unless_halted(seconds: float) -> None:
            if self.budget.halted.is_set():
                raise Stopped("paused", HALTED)
            wait(seconds)

        self.budget.take_a_call(is_free=not self.remote)
        reply = self.model.complete(request, key, wait_unless_halted)
        self.budget.spend(tokens=reply.prompt_tokens + reply.reply_tokens)
        return reply
