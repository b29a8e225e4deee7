"""Conditions at which to stop, tested on a recorded step or on one just taken."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.analysis.ground_truth import IMPOSSIBLE, OPTIMAL, Truth
from engine.errors import BadInput
from engine.record.steps import Step
from engine.text import clipped, number

MAX_BREAKPOINTS = 20
PHASES = ("select", "expand", "evaluate", "prune", "simulate", "backup", "act", "observe", "finish")
FORMS = "phase=prune, depth=3, value=0..0.5, text=WORDS, unparsed or wrong-turn"
FIGURE = r"(-?(?:\d{1,12}(?:\.\d{1,12})?|\.\d{1,12}|inf))"


class Breakpoint(NamedTuple):
    kind: str
    text: str = ""
    low: float = -math.inf
    high: float = math.inf


def read_breakpoints(texts: Sequence[str]) -> list[Breakpoint]:
    if len(texts) > MAX_BREAKPOINTS:
        raise BadInput(f"There can be {MAX_BREAKPOINTS} breakpoints at most. Remove some.")
    return [_read(text) for text in texts]


def _read(given: str) -> Breakpoint:
    kind, _, text = (part.strip() for part in given.partition("="))
    kind = kind.lower().replace("_", "-")
    span = re.fullmatch(rf"{FIGURE}? ?\.\. ?{FIGURE}?|{FIGURE}", text.replace("−", "-"))
    if kind in ("unparsed", "wrong-turn") and not text:
        return Breakpoint(kind)
    if kind == "text" and text:
        return Breakpoint(kind, text.casefold())
    if kind == "phase" and (phase := text.lower().replace(" ", "")) in PHASES:
        return Breakpoint(kind, phase)
    if kind in ("depth", "value") and span and any(span.groups()):
        low, high = float(span[1] or span[3] or "-inf"), float(span[2] or span[3] or "inf")
        if low <= high:
            return Breakpoint(kind, "", low, high)
    phases = f" The phases are {', '.join(PHASES)}." if kind == "phase" else ""
    raise BadInput(
        f"'{clipped(given, 40)}' is not a valid breakpoint. Write one like {FORMS}.{phases}"
    )


class Hit(NamedTuple):
    step: int
    node: int | None
    reason: str


class Watch:
    """Its story starts empty and takes one step at a time, so it has no hindsight."""

    def __init__(self, truth: Truth, breakpoints: Sequence[Breakpoint]) -> None:
        self.truth, self.story, self.breakpoints = truth, truth.story, breakpoints
        self._turned = False

    def take(self, step: Step) -> Hit | None:
        self.story.add(step)
        found = [hit for each in self.breakpoints for hit in self._hits(each, step)]
        return Hit(len(self.story.steps) - 1, *found[0]) if found else None

    def _hits(self, stop: Breakpoint, step: Step) -> Iterator[tuple[int | None, str]]:
        change = step.change
        calls = [self.story.calls[id] for id in change.calls if id in self.story.calls]
        if stop.kind == "phase" and change.phase == stop.text:
            yield next(iter(change.focus), None), f"a step of the phase {stop.text}"
        elif stop.kind == "unparsed":
            yield from (
                (c.node, f"the reply to call {c.id} could not be parsed")
                for c in calls
                if c.id in change.unparsed
            )
        elif stop.kind == "text":
            for patch in change.patches:
                if stop.text in f"{patch.action or ''}\n{patch.state or ''}".casefold():
                    yield patch.id, f"node {patch.id} has the text"
            for call in calls:
                if stop.text in call.reply.text.casefold():
                    yield call.node, f"the reply to call {call.id} has the text"
        elif stop.kind in ("depth", "value"):
            for patch in change.patches:
                figure = getattr(patch, stop.kind)
                if isinstance(figure, int | float) and stop.low <= figure <= stop.high:
                    yield patch.id, f"node {patch.id} gets the {stop.kind} {number(figure)}"
        elif stop.kind == "wrong-turn" and not self._turned and (turn := self._wrong_turn(step)):
            self._turned = True
            yield turn

    def _wrong_turn(self, step: Step) -> tuple[int, str] | None:
        """A state is invented, or the search goes on with no node of a cheapest route."""
        change = step.change
        for patch in change.patches:
            if patch.state and self.truth.fact(patch.id).mark == IMPOSSIBLE:
                return patch.id, f"the first wrong turn: node {patch.id} is impossible"
        cut = [patch.id for patch in change.patches if patch.status == "pruned"]
        if change.phase == "prune" and cut and cut == change.focus:
            lost = self.truth.fact(cut[0]).mark == OPTIMAL
            return (cut[0], "the first wrong turn: it prunes an optimal node") if lost else None
        marks = {self.truth.fact(id).mark for id in change.focus}
        chooses = change.phase in ("select", "simulate", "act", "prune")
        if chooses and marks and not marks & {OPTIMAL, None}:
            return change.focus[0], "the first wrong turn: it leaves every optimal path"
        return None
