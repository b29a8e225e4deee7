"""The step that is being made, and what else the searches of one run share."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from typing import Protocol

from engine.core.caller import Caller
from engine.core.node import Node
from engine.record.spec import Spec
from engine.record.steps import Change, Outcome, Patch, Reading, Step, Why
from engine.sentences.steps import Flaw, Say


class Unrecorded(Protocol):
    outcome: Outcome

    def __iter__(self) -> Iterator[Step]: ...


class Draft:
    """A method records what is its own by setting fields of `change` and `why`."""

    def __init__(
        self, spec: Spec, caller: Caller, unrecorded: Callable[[Spec, Caller], Unrecorded]
    ) -> None:
        """`unrecorded` runs another whole search within one step of this run."""
        self.spec, self.caller, self.unrecorded = spec, caller, unrecorded
        self.models: Mapping[str, str] = spec.models
        # By id, those of nested searches too.
        self.nodes: list[Node] = []
        self.flaws: Counter[Flaw] = Counter()
        # What must be closed when the run ends or is dropped. None while there is nothing.
        self.resources: ExitStack | None = None
        self.patches: dict[int, Patch] = {}
        self.change, self.why = Change(""), Why()
        # Questions of this step that the cache answered.
        self.recalled = 0
        self._new_flaws: list[Flaw] = []

    def patch(self, node: Node) -> Patch:
        return self.patches.get(node.id) or self.patches.setdefault(node.id, Patch(node.id))

    def note_call(self, call: int, shown: str | None, reading: Reading | None = None) -> None:
        """`shown` is what the reply was read as, in words; None if it could not be read."""
        self.change.calls.append(call)
        self.why.readings.append(shown or "")
        self.why.parsed.append(reading := reading or Reading())
        reading.unread = not shown
        if shown is None:
            self.change.unparsed.append(call)

    def note_flaw(self, flaw: Flaw) -> None:
        self._new_flaws.append(flaw)
        self.flaws[flaw] += 1

    def close(self) -> Step:
        """The finished step. The next one begins empty."""
        change, why = self.change, self.why
        if self._new_flaws or self.recalled:
            flaws = Counter(self._new_flaws).items()
            why.says = [why.says, *(Say.FLAWED(replies=n, flaw=flaw()) for flaw, n in flaws)]
            why.says.append(Say.CACHED(calls=self.recalled) if self.recalled else "")
            self._new_flaws, self.recalled = [], 0
        if self.patches:
            change.patches, self.patches = list(self.patches.values()), {}
        self.change, self.why = Change(""), Why()
        return Step(change, why)
