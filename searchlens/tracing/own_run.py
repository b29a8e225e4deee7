"""A trace that the program itself stores, as a run of its own."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from engine.errors import BadInput
from engine.record.calls import Call
from engine.record.steps import Outcome, Step
from engine.text import clipped
from searchlens.dialects import Dialogue
from searchlens.importing.calls import CallBook
from searchlens.importing.ending import finish
from searchlens.importing.log import shown_fields
from searchlens.importing.subject import TRACED, UNKNOWN, Subject
from searchlens.running.create import model_fields
from searchlens.tracing.declared import Declared
from searchlens.tracing.feed import Feed
from searchlens.tracing.openai_client import listened
from searchlens.tracing.secrets import Secrets
from storage.database import Database
from storage.runs import RunInfo

ORIGIN = "your own program"


@contextmanager
def own_run(
    database: Database,
    name: str,
    subject: Subject,
    lower_is_better: bool,
    stop_at: int | None,
    secrets: Secrets,
) -> Iterator["OwnRun"]:
    spec, caption = subject.spec(TRACED), name or "a traced search"
    display = subject.display(ORIGIN, "Traced program", caption, lower_is_better=lower_is_better)
    run = RunInfo(name=name, spec=spec, display=display, status="running", **model_fields(spec))
    with (feed := Feed(database, run, stop_at)).open():
        host = OwnRun(subject, feed, secrets)
        try:
            yield host
        except BaseException as error:
            host.end(None if isinstance(error, SystemExit) and not error.code else error)
            raise
        host.end(None)


class OwnRun:
    def __init__(self, subject: Subject, feed: Feed, secrets: Secrets) -> None:
        self.id = feed.run.id
        self._subject, self._feed, self._secrets = subject, feed, secrets
        self._recording = subject.recording()
        self._declared = Declared(self._recording, feed.run.display.lower_is_better)
        self._lock = threading.Lock()
        self._ended = False
        self._book = CallBook()
        self._waiting_calls: list[Call] = []

    def declare(self, kind: str, **given: Any) -> Any:
        self._feed.hold()
        with self._lock:
            if self._ended:
                raise BadInput(f"Trace {self.id} has ended. Record inside its `with` block.")
            result = getattr(self._declared, kind)(**given)
            self._send(self._recording.steps[-1])
        self._feed.hold()
        return result

    def wrap(self, client: Any, role: str, current: Callable[[], int | None]) -> Any:
        def before_request(key: object) -> Callable[[Dialogue], None]:
            self._secrets.add(key)
            if not self._ended:
                self._feed.write()
                self._feed.hold()
            node = self._declared.latest if (own := current()) is None else own
            return lambda dialogue: self._keep_calls(dialogue, node, role)

        return listened(client, before_request)

    def _send(self, step: Step) -> None:
        """Calls belong to the step that follows them, as it is what came of them."""
        calls, self._waiting_calls = self._waiting_calls, []
        for call in calls:
            call.step = len(self._recording.steps) - 1
        step.change.calls = [call.id for call in calls]
        self._feed.add(step, calls)

    def _keep_calls(self, dialogue: Dialogue, node: int | None, role: str) -> None:
        dialogue.rewrite(self._secrets.scrub)
        with self._lock:
            if self._ended:
                return
            if self._subject.model == UNKNOWN and dialogue.model:
                self._subject.model = dialogue.model
                self._feed.set(spec=self._subject.spec(TRACED), model=dialogue.model)
            self._waiting_calls += self._book.calls(dialogue, 0, node, role)

    def end(self, error: BaseException | None) -> None:
        with self._lock:
            self._ended, recording, declared = True, self._recording, self._declared
            if not recording.steps:
                recording.add(None)
                self._send(recording.step("start", [0], "The program recorded no node."))
            if error is not None:
                said = clipped(self._secrets.scrub(f"{type(error).__name__}: {error}"), 500)
                status = "interrupted" if isinstance(error, KeyboardInterrupt) else "error"
                outcome = Outcome(status, f"The program stopped with {said.rstrip(':.')}.")
                recording.step("finish", [], outcome.message)
            elif declared.outcome:
                outcome, ends = declared.outcome, [declared.answer]
                recording.step("finish", [end for end in ends if end is not None], outcome.message)
            else:
                outcome = finish(recording, self._subject.task)
            self._send(recording.steps[-1])
            shown = shown_fields(recording, [] if self._book.total else ["prompts"])
            display = msgspec.structs.replace(self._feed.run.display, **shown)
            self._feed.close(display=display, **msgspec.structs.asdict(outcome))
