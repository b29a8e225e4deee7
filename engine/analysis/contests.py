"""Why a good node lost to another: a wrong value, a tie, or a reply that was not read."""

import math
import re
from functools import cached_property

from engine.analysis import finding as causes
from engine.analysis.blame import Blame
from engine.analysis.finding import Finding
from engine.analysis.reply_faults import server_fault, unread_approval
from engine.analysis.truth import (
    DEAD_END,
    IMPOSSIBLE,
    OPTIMAL,
    TOLERANCE,
)
from engine.record import Call
from engine.text import clipped, number


class Contests:
    def __init__(self, blame: Blame) -> None:
        self.truth, self.story, self.tree = blame.truth, blame.story, blame.tree
        self.blame, self.name = blame, blame.name

    def _rival(self, node: int) -> str:
        kinds = {
            DEAD_END: "a dead end",
            IMPOSSIBLE: "an impossible state",
            None: "not known to be good",
        }
        return (
            f"{self.name(node)}, {kinds.get(self.truth.fact(node).mark, 'further from the goal')}"
        )

    def explain(self, node: int, rival: int | None, step: int, fate: str) -> Finding | None:
        """None if it had the better value, so that values did not decide."""
        story, name = self.story, self.name(node)
        own = story.at(node, "value", step)
        if rival is None:
            return self._misjudged(
                node, node, step, f"{name} was good, but at a value of {number(own)} it {fate}."
            )
        figure = story.display.value_name or "value"
        other = story.at(rival, "value", step)
        unvalued = own is None and other is None and not self._unreadable(node)
        if story.rank(own) < story.rank(other) or unvalued:
            return None
        if story.rank(own) == story.rank(other) and not self._unreadable(node):
            said = f"{name} was good, and tied at {number(own)} with {self._rival(rival)}"
            said += f". It {fate}; order alone decided."
            said += " The evaluator had also underrated it." * self.is_underrated(node)
            return Finding(causes.TIE, said, step, node, self._judgements(node, step), force=node)
        if (
            self.truth.fact(rival).mark == IMPOSSIBLE
            and self.tree[rival]["imagined"]
            and not self.is_underrated(node)
        ):
            found = self.blame.invention(rival)
            found.explanation += f" It drew the search away from {name}, which was good."
            return found
        said = (
            f"{name} was good, but its {figure} was {_shown(own)}, against {number(other)} "
            f"for {self._rival(rival)}. So it {fate}."
        )
        return self._misjudged(node, node if self.is_underrated(node) else rival, step, said)

    def _judgements(self, node: int, step: int) -> list[Call]:
        """A node that has had no judgement of its own has inherited its parent's value."""
        story, parent = self.story, self.tree[node]["parent"]
        own, above = (
            [call for call in story.calls_about(id, "evaluator") if call.step <= step]
            for id in (node, parent)
        )
        value = story.at(node, "value", step)
        inherits = None not in (parent, value) and value == story.at(parent, "value", step)
        return own or (above if inherits else [])

    def _unreadable(self, node: int) -> bool:
        return bool(self.tree[node]["unparsed"])

    def _misjudged(self, node: int, blamed: int, step: int, said: str) -> Finding:
        story = self.story
        calls = self._judgements(blamed, step)
        # The reply that erred most comes first: the lowest of a good node, the highest of a bad.
        calls.sort(
            key=lambda call: story.rank(_figure(story.reading(call))), reverse=blamed == node
        )
        calls.sort(key=lambda call: not story.reading(call))
        pinned = any(
            story.steps[n].change.phase == "intervene" for n, _ in story.history(blamed, "value")
        )
        if pinned:
            said, calls = f"{said} You had set the value of {self.name(blamed)}.", []
        found = Finding(causes.EVALUATOR, said, step, node, calls, force=node)
        for call in calls if blamed == node else []:
            if not story.reading(call) and (fault := server_fault(call)):
                found.cause, found.explanation = causes.SERVER, f"{said} The server {fault}."
            elif not story.reading(call) and (line := unread_approval(call)):
                found.cause = causes.PARSER
                found.explanation = f"{said} The parser could not read “{clipped(line, 80)}”."
        return found

    def is_underrated(self, node: int) -> bool:
        """A cost above the true one; or a low score for an optimal node, the lowest for any."""
        story = self.story
        edited = [
            v for n, v in story.history(node, "value") if story.steps[n].change.phase == "intervene"
        ]
        if (score := edited[-1] if edited else story.score(node)) is None:
            return self._unreadable(node)
        if story.display.lower_is_better:
            is_sum = edited or (self.tree[node]["h"] is None and story.display.origin)
            spent = self.truth.fact(node).spent if is_sum else 0
            return not score <= spent + self.truth.fact(node).to_go + TOLERANCE
        lowest, highest = self._range
        is_optimal = self.truth.fact(node).mark == OPTIMAL
        return not score >= (lowest + highest) / 2 and (is_optimal or not score > lowest)

    @cached_property
    def _range(self) -> tuple[float, float]:
        scores = [s for s in map(self.story.score, self.tree) if s is not None and math.isfinite(s)]
        return min(scores, default=0), max(scores, default=0)


def _figure(reading: str) -> float | None:
    found = re.search(r"(-?\d+(?:\.\d+)?(?:e-?\d+)?|∞)$", reading)
    return float(found[1].replace("∞", "inf")) if found else None


def _shown(value: float | None) -> str:
    return "unreadable" if value is None else number(value)
