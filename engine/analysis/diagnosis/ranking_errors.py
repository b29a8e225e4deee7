"""Why a good node lost to a worse one: a wrong value, a tie, or a reply that was not read."""

import math
from functools import cached_property

from engine.analysis.diagnosis import finding as causes
from engine.analysis.diagnosis.blame import Blame
from engine.analysis.diagnosis.finding import Finding
from engine.analysis.diagnosis.naming import flaw_of
from engine.analysis.diagnosis.reply_faults import server_fault, unread_approval
from engine.analysis.diagnosis.rollouts import rollout_fault
from engine.analysis.ground_truth import IMPOSSIBLE, OPTIMAL, TOLERANCE
from engine.record.calls import Call
from engine.record.steps import Rule
from engine.text import clipped, count, number


class RankingErrors:
    def __init__(self, blame: Blame) -> None:
        self.truth, self.story, self.tree = blame.truth, blame.story, blame.tree
        self.blame, self.name = blame, blame.name

    def _rival(self, rival: int, node: int) -> str:
        return f"{self.name(rival)}, {flaw_of(self.truth, rival, node)}"

    def rank(self, node: int, step: int) -> float:
        return self.story.rank(self.story.at(node, "value", step))

    def below_threshold(self, node: int, step: int) -> Finding:
        value = self.story.at(node, "value", step)
        how = (
            "and was pruned"
            if value is None
            else f"but it was pruned with a value of {number(value)}"
        )
        said = f"{self.name(node)} was good, {how}."
        return self._misjudged(node, node, step, said)

    def by_value(self, node: int, rival: int, step: int, fate: str) -> Finding | None:
        """None unless the rival is truly worse, and had a value at least as good."""
        story, name = self.story, self.name(node)
        own, other = (story.at(id, "value", step) for id in (node, rival))
        unvalued = own is None and other is None and not self._unreadable(node)
        if unvalued or self.rank(node, step) < self.rank(rival, step):
            return None
        if not flaw_of(self.truth, rival, node):
            return None
        if self.rank(node, step) == self.rank(rival, step) and not self._unreadable(node):
            return self._tie(node, rival, step, fate)
        if (
            self.truth.fact(rival).mark == IMPOSSIBLE
            and self.tree[rival]["imagined"]
            and story.arrival(rival) <= step
            and not self.is_underrated(node)
        ):
            found = self.blame.invention(rival)
            found.explanation += f" It led the search away from {name}, which was good."
            found.lost_at = step
            return found
        figure = story.display.value_name or "value"
        had = "no value could be read for it" if own is None else f"its {figure} was {number(own)}"
        said = f"{name} was good, but {had}, against {number(other)} for {self._rival(rival, node)}"
        if other is None:
            said = f"{name} was good, but {had}. The search preferred {self._rival(rival, node)}"
            said += ", which had no value either"
        said += f". {'The good node' if other is None else 'It'} {fate}."
        if self._is_from_below(node, rival, step):
            return self._by_back_ups(node, step, said)
        blamed = node if self.is_underrated(node) else rival
        found = self._misjudged(node, blamed, step, said)
        found.other_calls = self._judgements(rival if blamed == node else node, step)
        return found

    def _is_from_below(self, node: int, rival: int, step: int) -> bool:
        """Whether the evaluator had ranked the two rightly, and back-ups reversed that."""
        story = self.story
        changes = [n for id in (node, rival) for n, _ in story.history(id, "value") if n <= step]
        phases = {story.steps[n].change.phase for n in changes}
        if "backup" not in phases or "intervene" in phases:
            return False
        return story.rank(story.score(node)) < story.rank(story.score(rival))

    def _by_back_ups(self, node: int, step: int, said: str) -> Finding:
        if found := rollout_fault(self.blame, node, step):
            found.explanation, found.lost_at = f"{said} {found.explanation}", step
            return found
        said += (
            " It had the better score of the two, until values were backpropagated from deeper "
            "nodes."
        )
        return Finding(causes.SEARCH, said, step, node, force=node)

    def _tie(self, node: int, rival: int, step: int, fate: str) -> Finding | None:
        """Equal values are no tie where something else decided, such as UCT's exploration."""
        why, value = self.story.steps[step].why, number(self.story.at(node, "value", step))
        cells = {row.node: row.cells for row in why.rows if why.rule is Rule.UPPER_BOUND}
        if cells.get(node) != cells.get(rival) or not (why.tie or self.story.display.origin):
            return None
        said = f"{self.name(node)} was good, and tied at {value} with {self._rival(rival, node)}"
        said += f". It {fate}; only their order broke the tie."
        if self._judgements(node, step) and self.is_underrated(node):
            said += " The evaluator had also underrated it."
        found = Finding(causes.TIE, said, step, node, self._judgements(node, step), force=node)
        found.other_calls = self._judgements(rival, step)
        return found

    def by_visits(self, node: int, rival: int, step: int) -> Finding:
        """A move was made, or committed to, because it was the most visited."""
        story, fate = self.story, "was not the move made"
        own, other = (story.at(id, "visits", step, 0) for id in (node, rival))
        if own == other and (found := self.by_value(node, rival, step, fate)):
            return found if found.calls or found.cause == causes.TIE else _of_the_search(found)
        said = f"{self.name(node)} was good, and the search continued with {self.name(rival)}."
        found = Finding(causes.SEARCH, said, step, node, force=node)
        if own < other and flaw_of(self.truth, rival, node):
            found.explanation = (
                f"{self.name(node)} was good, but it had {count(own, 'visit')}, against {other:,} "
                f"for {self._rival(rival, node)}. It {fate}."
            )
            if self._judgements(node, step) and self.is_underrated(node):
                found.explanation += " The evaluator had underrated it."
                return self._misjudged(node, node, step, found.explanation)
        return found

    def wrong_answer(self, right: int, given: int, last: int) -> Finding:
        """A right answer was there to be chosen."""
        story = self.story
        step = max(
            (n for n, s in enumerate(story.steps) if s.change.phase == "select"), default=last
        )
        step, found = max(step, story.born(right)), None
        if (
            story.at(given, "value", step) is not None
            and story.steps[step].why.rule is not Rule.VOTE
        ):
            found = self.by_value(right, given, step, "was not the answer given")
        return found or self.answer_passed_over(right, given, step)

    def answer_passed_over(self, right: int, given: int, step: int) -> Finding:
        said = f"The answer that ends in {self.name(right)} is right, and {self.name(given)} was"
        return Finding(causes.ANSWER, f"{said} given instead.", step, right, force=right)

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
        calls.sort(key=lambda call: story.rank(story.reading(call).value), reverse=blamed == node)
        calls.sort(key=lambda call: story.reading(call).unread)
        pinned = any(
            story.steps[n].change.phase == "intervene" for n, _ in story.history(blamed, "value")
        )
        if pinned:
            said += f" You had set the value of {self.name(blamed)}."
            return Finding(causes.SEARCH, said, step, node, force=node)
        found = Finding(causes.EVALUATOR, said, step, node, calls, force=node)
        for call in calls if blamed == node else []:
            if story.reading(call).unread and (fault := server_fault(call, story)):
                found.cause, found.explanation = causes.SERVER, f"{said} The server {fault}."
            elif story.reading(call).unread and (line := unread_approval(call)):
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


def _of_the_search(found: Finding) -> Finding:
    """Values that no reply gave come from the search's own simulations."""
    found.cause = causes.SEARCH if found.cause == causes.EVALUATOR else found.cause
    return found
