"""Sends requests, or answers them from the journal. Every model call passes through here."""

import hashlib
import threading
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Protocol

from engine.core.model import FUNCTION, Model, Request
from engine.errors import Diverged, ModelFailure
from engine.record.calls import Call, Reply
from engine.record.spec import AnyIntervention, EditPrompt, EditReply, Limits, Redraw
from engine.record.steps import pack

# Replies by model and request key.
Journal = Mapping[tuple[str, str], Reply]
Unanswered = list[tuple[Call, Request]]
# How often calls that wait to be retried look for a pause.
WATCH_SECONDS = 0.25


class Stopped(Exception):
    """The run stops before its end, and can be resumed."""

    def __init__(self, status: str, message: str = "") -> None:
        self.status, self.message = status, message


def over_budget(limit: int, what: str) -> Stopped:
    return Stopped(
        "budget",
        f"The next step would go over the limit of {limit:,} {what}. Increase max-{what}, and "
        "resume.",
    )


class Host(Protocol):
    """Whoever runs a search: it supplies the models, keeps the calls, and may pause."""

    limits: Limits

    def model(self, name: str, role: str) -> Model: ...

    def keep(self, call: Call, at_once: bool) -> None: ...

    def before_waiting(self, model: str) -> None:
        """Slow calls are about to go out."""

    def wait(self, seconds: float) -> None:
        """Sleep, raising Stopped if the run is paused."""


class Caller:
    def __init__(self, journal: Journal, interventions: Iterable[AnyIntervention]) -> None:
        self.journal = journal
        # Without a host, recorded steps are being re-executed and nothing may be sent.
        self.host: Host | None = None
        self.step = 0
        self.calls = 0
        self.tokens = 0
        self.sent = 0
        self._occurrences: Counter[str] = Counter()
        self._prompts: dict[str, str] = {}
        self._replies: dict[str, str] = {}
        self._redraws: list[Redraw] = []
        self._counting = threading.Lock()
        for edit in interventions:
            if isinstance(edit, EditPrompt):
                self._prompts[edit.slot] = edit.text
                self._replies.pop(edit.slot, None)
            elif isinstance(edit, EditReply):
                self._replies[edit.slot] = edit.text
            elif isinstance(edit, Redraw):
                self._redraws.append(edit)

    def ask(
        self, model: str, role: str, requests: list[Request], service: Model | None = None
    ) -> list[Call]:
        """One call per request, in the requests' order however the replies arrive.

        A `service`, such as the sandbox, answers in place of one of the host's models.
        """
        if self.host and self.calls + len(requests) > self.host.limits.max_calls:
            raise over_budget(self.host.limits.max_calls, "calls")
        calls = [self._prepare(model, role, request) for request in requests]
        unanswered = []
        for call, request in zip(calls, requests, strict=True):
            if call.source == "model":
                unanswered.append((call, replace(request, prompt=call.prompt)))
            else:
                self.tokens += call.tokens
                if self.host:
                    self.host.keep(call, at_once=False)
        if unanswered:
            self.answer(model, role, unanswered, service)
        return calls

    def answer(self, model: str, role: str, unanswered: Unanswered, service: Model | None) -> None:
        """Give each call its reply."""
        if not self.host:
            raise Diverged(self.step, f"the journal has no reply to call {unanswered[0][0].id}")
        self._send(self.host, service or self.host.model(model, role), unanswered)

    def _key(self, prompt: str, request: Request) -> str:
        """Sampling one prompt five times gives five keys."""
        draws = (redraw.number for redraw in self._redraws if redraw.after < self.step)
        asked = pack((prompt, sorted(request.params.items()), *draws))
        digest = hashlib.sha256(asked).hexdigest()[:24]
        self._occurrences[digest] += 1
        return f"{digest}:{self._occurrences[digest]}"

    def _prepare(self, model: str, role: str, request: Request) -> Call:
        key = slot = self._key(request.prompt, request)
        prompt = self._prompts.get(slot, request.prompt)
        if prompt != request.prompt:
            key = self._key(prompt, request)
        if slot in self._replies:
            source, reply = "edited", Reply(self._replies[slot])
        elif (model, key) in self.journal:
            source, reply = "reused", self.journal[model, key]
        else:
            source, reply = "model", Reply("")
        self.calls += 1
        return Call(
            self.calls, self.step, request.node, role, model, prompt, request.params,
            key, slot, source, reply,
        )  # fmt: skip

    def _send(self, host: Host, model: Model, unanswered: Unanswered) -> None:
        abandoned = threading.Event()
        watching = threading.Lock()
        # A plug-in's function may be a paid service, but need not be safe to call from threads.
        if is_slow := model.remote or unanswered[0][0].model == FUNCTION:
            host.before_waiting(unanswered[0][0].model)

        def wait(seconds: float) -> None:
            deadline = time.monotonic() + seconds
            while (left := deadline - time.monotonic()) > 0 and not abandoned.is_set():
                # Asking the host reads the database, so one waiting call asks for them all.
                is_watcher = watching.acquire(blocking=False)
                try:
                    if is_watcher:
                        host.wait(0)
                    abandoned.wait(min(left, WATCH_SECONDS))
                finally:
                    if is_watcher:
                        watching.release()
            if abandoned.is_set():
                raise Stopped("paused")
            host.wait(0)

        def send(call: Call, request: Request) -> None:
            if self.tokens >= host.limits.max_tokens:
                raise over_budget(host.limits.max_tokens, "tokens")
            call.reply = model.complete(request, call.key, wait)
            host.keep(call, at_once=is_slow)
            with self._counting:
                self.sent += 1
                self.tokens += call.tokens

        if not model.remote:
            for call, request in unanswered:
                send(call, request)
            return

        failures: list[Exception] = []

        def attempt(pair: tuple[Call, Request]) -> None:
            try:
                if not abandoned.is_set():
                    send(*pair)
            except Exception as failure:
                failures.append(failure)
                abandoned.set()

        # Leaving the pool waits for requests in flight, so that no paid reply is dropped.
        with ThreadPoolExecutor(host.limits.concurrency) as pool:
            try:
                list(pool.map(attempt, unanswered))
            finally:
                abandoned.set()
        if failures:
            # A reply that could not be kept matters more than whatever stopped the others.
            raise min(failures, key=lambda failure: isinstance(failure, Stopped | ModelFailure))
