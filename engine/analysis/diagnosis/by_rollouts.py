"""What a survey's rollouts show: the chance of success at each point, and who lowered it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from engine.analysis.bisection import Count, Drop, Shape, exceeds, locate
from engine.analysis.checks import writers_of
from engine.analysis.diagnosis import finding as causes
from engine.analysis.diagnosis.finding import Finding
from engine.analysis.diagnosis.naming import name_of, sentence
from engine.analysis.story import Story
from engine.analysis.trail import place_of, text_of
from engine.core.model import ROLES, SERVICES
from engine.record.calls import Call
from engine.record.investigation import Sample, Survey
from engine.record.replay import in_rollout
from engine.text import clipped, count

MAX_RIVALS = 48
# How surely a node that was thrown away must be better than those that were kept.
SURELY = 0.95
BLIND = "A simulated model cannot read these steps, so its rollouts say nothing about them."
QUOTED = "The earlier steps were quoted in the prompt, and not prefilled in the reply."


def count_of(samples: Iterable[Sample]) -> Count:
    ends = [sample.right for sample in samples]
    return Count(ends.count(True), ends.count(False), len(ends))


def by_point(samples: Iterable[Sample]) -> dict[int, list[Sample]]:
    found: dict[int, list[Sample]] = defaultdict(list)
    for sample in samples:
        found[sample.point].append(sample)
    return found


def counts_of(survey: Survey) -> list[Count]:
    found = by_point(survey.samples)
    return [count_of(found[point]) for point in survey.points]


def share(counted: Count) -> str:
    return f"{counted.right} of {counted.right + counted.wrong}"


def drawn_in(story: Story, step: int) -> list[Call]:
    """The calls of a step that chance decided. The chance of success changes only at those."""
    calls = (story.calls.get(id) for id in story.steps[step].change.calls)
    return [c for c in calls if c and c.model not in SERVICES and c.source != "edited"]


class Rivals(NamedTuple):
    """The nodes that one step made, with their parents; or else those that it valued."""

    nodes: list[int]
    parents: list[int]


def rivals_at(story: Story, survey: Survey, point: int) -> Rivals:
    tree = story.tree
    if not survey.by_step:
        others = story.tree_children(tree[point]["parent"])
        return Rivals([] if story.writes_whole_plans or not others[1:] else others[:MAX_RIVALS], [])
    own = [
        patch.id for patch in story.steps[point].change.patches if not in_rollout(tree[patch.id])
    ]
    if any(call.role == "policy" for call in drawn_in(story, point)):
        asked = [call.node for call in story.calls_in(point, "policy") if call.node is not None]
        new = [id for id in own if story.born(id) == point]
        parents = [id for id in dict.fromkeys(asked) if not in_rollout(tree[id])]
        return Rivals(new[:MAX_RIVALS], parents[:MAX_RIVALS])
    return Rivals([id for id in own if id][:MAX_RIVALS], [])


class ByRollouts:
    def __init__(self, story: Story, survey: Survey) -> None:
        self.story, self.survey, self.counts = story, survey, counts_of(survey)
        self.drop: Drop = locate(self.counts)
        # Whether a simulated model went on from steps in words that it cannot read.
        self.is_blind = False
        self.measured = {id: count_of(own) for id, own in by_point(survey.siblings).items()}

    def place(self, index: int) -> str:
        point = self.survey.points[index]
        return f"step {point}" if self.survey.by_step and index else place_of(self.story, point)

    def find(self) -> Finding:
        if not self.survey.finished:
            made = count(len(self.survey.samples), "rollout")
            found = Finding(None, f"Sampling stopped after {made}. {self.survey.stopped}".strip())
        elif self.is_blind:
            found = Finding(None, BLIND)
        elif self.drop.shape is Shape.DROP:
            found = self._at_a_step() if self.survey.by_step else self._at_a_node()
        else:
            found = Finding(None, f"{self._no_drop()} So no single step can be blamed.")
        if any(sample.quoted for sample in self.survey.samples):
            found.explanation += f" {QUOTED}"
        if cut_off := sum(sample.cut_off for sample in self.survey.samples):
            found.explanation += (
                f" Not counted: {count(cut_off, 'rollout')} with a reply that was cut off or empty."
            )
        return found

    def _no_drop(self) -> str:
        start, most = self.counts[0], self.survey.most
        if not start.right + start.wrong:
            return "None of the rollouts from the start could be graded."
        if self.drop.shape is Shape.HOPELESS:
            said = (
                f"The model can hardly solve this even from the start: {share(start)} rollouts "
                "succeed."
            )
            return f"{said}{self._usual_answer()}"
        if self.drop.shape is Shape.STEADY:
            every = count_of(self.survey.samples)
            return (
                f"No step before the last one clearly lowers the success rate: {share(every)} "
                "rollouts succeed in total. The last step may just have been an unlucky sample."
            )
        return (
            f"The drop could be random noise: with up to {count(most, 'rollout')} from each step, "
            "it is not clear that the success rate falls at one step. The most likely step is "
            f"{self.place(self.drop.point)}."
        )

    def _usual_answer(self) -> str:
        own = by_point(self.survey.samples)[self.survey.points[0]]
        [(answer, times)] = Counter(sample.answer for sample in own).most_common(1)
        if not answer or times < 3 or 2 * times <= len(own):
            return ""
        return (
            f" {times} of them answered “{clipped(answer, 60)}”. If that is right, correct the "
            "gold answer."
        )

    def _fall(self) -> str:
        index = self.drop.point
        before = f"{share(self.counts[index - 1])} rollouts succeed"
        if index == len(self.counts) - 1:
            return f"Before {self.place(index)}, {before}. After it, the run has failed."
        return f"Before {self.place(index)}, {before}; after it, {share(self.counts[index])}."

    def _at_a_node(self) -> Finding:
        story, node = self.story, self.survey.points[self.drop.point]
        said = f"{self._fall()} It says: “{clipped(text_of(story, node), 160)}”"
        found = Finding(causes.POLICY, said, story.born(node), node, writers_of(story, node))
        return self._thrown_away(found, [node]) or found

    def _at_a_step(self) -> Finding:
        story, step = self.story, self.survey.points[self.drop.point]
        calls, rivals = drawn_in(story, step), rivals_at(story, self.survey, step)
        roles = [role for role in ROLES if any(call.role == role for call in calls)]
        only = rivals.nodes if len(rivals.nodes) == 1 else []
        asked = [call.node for call in calls if call.node is not None]
        found = Finding(None, self._fall(), step, next(iter([*only, *asked]), None), calls)
        if len(roles) == 1:
            found.cause = roles[0]
            found.explanation += f" Only the {roles[0]} replied in that step."
        elif roles:
            found.explanation += (
                f" The {' and the '.join(roles)} replied in that step; it is not known which one "
                "made the error."
            )
        if rivals.parents:
            return self._never_proposed(found, rivals) or found
        kept = [id for id in rivals.nodes if self.was_taken_up(id, step)]
        return self._thrown_away(found, kept) or found

    def was_taken_up(self, node: int, step: int) -> bool:
        is_answer = self.story.tree[node]["status"] in ("goal", "rejected", "answered")
        return is_answer or any(later > step for later in self.story.expansions(node))

    def _best(self, nodes: Iterable[int]) -> int | None:
        hopeful = [id for id in nodes if self.measured.get(id, Count()).right]
        return max(hopeful, key=lambda id: exceeds(self.measured[id], Count()), default=None)

    def _pooled(self, nodes: Iterable[int]) -> Count:
        return Count(*map(sum, zip(*(self.measured.get(id, Count()) for id in nodes), strict=True)))

    def _never_proposed(self, found: Finding, rivals: Rivals) -> Finding | None:
        parent, proposed = self._best(rivals.parents), self._pooled(rivals.nodes)
        if parent is None or proposed.right or (found.cause or causes.POLICY) != causes.POLICY:
            return None
        if rivals.nodes and exceeds(self.measured[parent], proposed) < SURELY:
            return None
        its_moves = f"{share(proposed)} from the {count(len(rivals.nodes), 'move')} proposed"
        found.explanation = (
            f"{self._fall()} A good move was never proposed: {share(self.measured[parent])} "
            f"attempts succeed from {name_of(self.story, parent)}, and "
            f"{its_moves if rivals.nodes else 'the step made no move from it'}."
        )
        found.calls.sort(key=lambda call: (call.role != "policy", call.node != parent))
        if len(rivals.nodes) != 1:
            found.node = parent
        return found

    def _thrown_away(self, found: Finding, kept: list[int]) -> Finding | None:
        story, others = self.story, self._pooled(kept)
        node = self._best(id for id in self.measured if id not in kept)
        if node is None or (kept and exceeds(self.measured[node], others) < SURELY):
            return None
        ranks = [story.rank(story.score(id)) for id in (node, *kept)]
        if kept and story.score(node) is not None:
            worst = max(ranks[1:])
            found.cause = causes.TIE if ranks[0] == worst else found.cause
            found.cause = causes.EVALUATOR if ranks[0] > worst else found.cause
        if not self.survey.by_step and found.cause == causes.POLICY:
            found.cause = causes.SEARCH
        instead = f", and {share(others)} from what was kept" if kept else ""
        found.explanation = (
            f"{self._fall()} {sentence(name_of(story, node))} was proposed but discarded: "
            f"{share(self.measured[node])} attempts succeed from it{instead}."
        )
        if self.survey.by_step:
            found.node = found.force = node
            found.calls.sort(key=lambda call: call.node != node)
        else:
            found.calls = story.calls_about(node, "evaluator")
        return found
