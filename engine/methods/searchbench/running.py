"""The sandbox behind the model interface, so that what a program did is journalled and replayed."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from engine.core.model import Question, Request
from engine.methods.searchbench.own_code import is_own_program
from engine.record.calls import Reply
from engine.sandbox import Bounds, Outcome, Sandbox, confinement
from engine.text import storable

T = TypeVar("T")
MEMORY_MB = 1024
PROFILE_SECONDS = 1.0
# A watched program stops itself, and needs a moment to report.
GRACE_SECONDS = 3


class Printed(Struct, omit_defaults=True):
    values: list[Any] = []
    text: str = ""
    seconds: float = 0.0


class Report(Struct, omit_defaults=True):
    printed: Printed | None = None
    # If it did not finish: as in a sandbox's `Outcome`.
    error: str = ""
    kind: str = ""
    line: int | None = None


class HeapLog(Struct, omit_defaults=True):
    """A push is its priority, its action if that could be told, and the rest of it as text."""

    events: list[tuple[float | None, Any, str] | int] = []
    pushes: int = 0
    pops: int = 0
    peak: int = 0
    seconds: float = 0.0
    printed: Printed | None = None
    # Why it did not finish, as a clause.
    stopped: str = ""
    # Seconds by line, from a second run.
    lines: list[tuple[int, float]] = []


def request_to_run(node: int, code: str, seconds: float, events: int | None = None) -> Request:
    """With `events`, so many of the heap's pushes and pops are recorded."""
    params = {"seconds": seconds} | ({"events": events} if events else {})
    return Request(node, code, params, Question("run", None))


def read_report(reply: Reply) -> Report:
    return _read(reply.text, Report) or Report(error="Its report is unreadable", kind="runtime")


def read_heap_log(reply: Reply) -> HeapLog:
    return _read(reply.text, HeapLog) or HeapLog(stopped="its report is unreadable")


def _read(text: str, kind: type[T]) -> T | None:
    """A user may have edited the report, and a program may have tampered with the harness."""
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.MsgspecError, RecursionError):
        return None


class ProgramRunner:
    # So the steps before a long run are written first, and its report is kept at once.
    remote = True

    def complete(self, request: Request, key: str, wait: Callable[[float], None]) -> Reply:
        code, seconds = request.prompt, request.params["seconds"]
        if events := request.params.get("events"):
            report = _watched(code, events, seconds)
        elif (outcome := _call("execute", seconds, code)).error:
            report = {"error": outcome.error, "kind": outcome.kind, "line": outcome.line}
        else:
            report = {"printed": outcome.value}
        return Reply(storable(msgspec.json.encode(report).decode()))


def _watched(code: str, events: int, seconds: float) -> Any:
    heap = _call("watch_heap", seconds + GRACE_SECONDS, code, events, seconds)
    if heap.error or not isinstance(heap.value, dict):
        return {"stopped": (why := heap.error or "It failed")[0].lower() + why[1:]}
    lines = _call("time_lines", PROFILE_SECONDS + GRACE_SECONDS, code, PROFILE_SECONDS)
    return heap.value | {"lines": lines.value or []}


def _call(function: str, seconds: float, code: str, *arguments: Any) -> Outcome:
    # The check costs a parse, and matters only where there is no sandbox.
    trusted = not confinement() and is_own_program(code)
    with Sandbox("", Bounds(seconds, MEMORY_MB, output=0), trusted=trusted) as sandbox:
        [loaded] = sandbox.run([_harness()])
        return loaded if loaded.error else sandbox.call(function, [(code, *arguments)])[0]


@cache
def _harness() -> str:
    return Path(__file__).with_name("harness.py").read_text("utf-8")


# Its role when it runs a whole program that a model wrote.
PROGRAM = "program"
