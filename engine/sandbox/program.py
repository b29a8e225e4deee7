"""A loaded program, and the snippets and calls that are run against it."""

import marshal
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from engine.errors import SearchLensError
from engine.sandbox.interpreter import portable
from engine.sandbox.outcome import Bounds, Kind, Outcome
from engine.sandbox.process import REPLY_MB, Broken, Flooded, Late, Process
from engine.sandbox.system import select_sandbox

DEFAULT_BOUNDS = Bounds()
ERROR_CHARACTERS = 300
# The failures that cost a child, and how many of each one request may have.
PATIENCE: dict[Kind | None, tuple[int, str]] = {
    "timeout": (3, "ran out of time"),
    "memory": (3, "ran out of memory"),
    "crash": (20, "crashed"),
}


class Sandbox:
    """One confined child that has loaded `source`. Use it from one thread at a time."""

    def __init__(
        self, source: str, bounds: Bounds = DEFAULT_BOUNDS, *, trusted: bool = False
    ) -> None:
        self.source = source
        self.bounds = bounds
        self._isolation = select_sandbox(trusted)
        self._process: Process | None = None
        self.loaded = self._load()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def run(self, snippets: Sequence[str]) -> list[Outcome]:
        """Execute each snippet in the program's namespace, with a time limit of its own."""
        return self._complete("run", None, list(snippets))

    def call(self, function: str, batch: Sequence[Sequence[Any]]) -> list[Outcome]:
        """Call a function on each list of arguments, in one round trip and one time limit."""
        items = list(batch)
        try:
            marshal.dumps(items)
        except ValueError:
            # Named tuples, enums and the like go as their plain equivalents.
            items = msgspec.to_builtins(items)
        return self._complete("call", function, items)

    def numbers(self, function: str, batch: Sequence[Sequence[Any]]) -> Outcome:
        """As `call`, on plain data, with one outcome: a list of numbers, or the first failure."""
        return self._complete("numbers", function, [batch])[0]

    def _load(self) -> Outcome:
        try:
            self._process = Process(self._isolation, self.bounds)
        except OSError as failure:
            raise SearchLensError(f"The sandbox could not start: {failure}.") from failure
        [loaded] = self._attempt("load", None, [self.source])
        if loaded.error:
            self.close()
        return loaded

    def _complete(self, verb: str, function: str | None, items: list[Any]) -> list[Outcome]:
        """One outcome per item, however many children it takes."""
        outcomes: list[Outcome] = []
        failures: Counter[Kind | None] = Counter()
        rest = self.loaded
        while len(outcomes) < len(items) and not rest.error:
            if not self._process:
                rest = self._load()
                continue
            outcomes += self._attempt(verb, function, items[len(outcomes) :])
            if (kind := outcomes[-1].kind) in PATIENCE:
                failures[kind] += 1
                limit, what = PATIENCE[kind]
                if failures[kind] == limit:
                    rest = Outcome(error=f"Not run, because {limit} before it {what}", kind=kind)
        return outcomes + [rest] * (len(items) - len(outcomes))

    def _attempt(self, verb: str, function: str | None, items: list[Any]) -> list[Outcome]:
        """Outcomes up to and including the first that costs the child."""
        process = self._process
        assert process
        outcomes = []
        try:
            process.allow(self.bounds.seconds)
            process.send(verb, function, items)
            for _ in items:
                outcomes.append(outcome := self._receive(process))
                if outcome.kind in PATIENCE:
                    self.close()
                    break
                if verb == "run":
                    process.allow(self.bounds.seconds)
            process.allow(math.inf)
        except BaseException:
            # Unread replies must not be taken for the next request's.
            self.close()
            raise
        return outcomes

    def _receive(self, process: Process) -> Outcome:
        """Printed text arrives as it is written, so it survives a timeout or a crash."""
        output = ""
        try:
            while isinstance(message := process.receive(), str):
                output = (output + message)[: self.bounds.output]
            outcome = _outcome(message)
        except Late as late:
            error = f"It ran past the limit of {self.bounds.seconds:g} s"
            outcome = Outcome(error=error, kind="timeout", line=late.line)
        except Flooded:
            outcome = Outcome(error=f"It sent back more than {REPLY_MB} MB", kind="memory")
        except Broken:
            outcome = Outcome(error="It ended or broke the interpreter", kind="crash")
        if output:
            return replace(outcome, output=portable(output)[: self.bounds.output])
        return outcome


def _outcome(message: Any) -> Outcome:
    if isinstance(message, list) and len(message) == 1:
        return Outcome(message[0])
    try:
        error, kind, line = msgspec.convert(message, tuple[str, Kind, int | None])
    except msgspec.ValidationError:
        raise Broken from None
    return Outcome(error=portable(error)[:ERROR_CHARACTERS] or "It failed", kind=kind, line=line)


def run_tests(
    source: str, tests: Sequence[str], bounds: Bounds = DEFAULT_BOUNDS, *, trusted: bool = False
) -> list[Outcome]:
    """One outcome per test. If the source does not load, each carries that error."""
    with Sandbox(source, bounds, trusted=trusted) as sandbox:
        return sandbox.run(tests)
