"""Where a tree search was lost: the fate of its last good node, or of the best one left."""

from engine.analysis.diagnosis import finding as causes
from engine.analysis.diagnosis.finding import Finding
from engine.analysis.diagnosis.good_nodes import IN_PLAY, End, GoodNodes
from engine.analysis.diagnosis.naming import flaw_of
from engine.analysis.diagnosis.ranking_errors import RankingErrors
from engine.analysis.ground_truth import IMPOSSIBLE, TOLERANCE
from engine.record.spec import Trait
from engine.record.steps import Ending, Rule

CHOOSING = ("select", "simulate")
# Of several faults in one step: first, what a model got right and the machinery then spoiled.
SPOILED = (causes.ANSWER, causes.PARSER, causes.SERVER, causes.TRANSITION)


class TreeDiagnosis:
    def __init__(
        self, nodes: GoodNodes, ranking: RankingErrors, claim: int | None, used_all_rounds: bool
    ) -> None:
        self.used_all_rounds = used_all_rounds
        self.nodes, self.ranking, self.claim = nodes, ranking, claim
        self.truth, self.story, self.tree = nodes.truth, nodes.story, nodes.tree
        self.blame, self.name, self.last = ranking.blame, ranking.name, nodes.last

    def after_its_end(self) -> Finding:
        if not self.nodes.alive:
            return self.last_loss()
        best = min(self.nodes.alive, key=self.nodes.distance)
        return (
            self._wrong_claim(best)
            or self._nearer_loss(best)
            or self.starved(best)
            or self._ran_out(best)
        )

    # Every good node was dropped, or expanded in vain.

    def last_loss(self) -> Finding:
        nodes = self.nodes
        leaves = nodes.leaves()
        if not (ends := list(filter(None, map(nodes.end_at, leaves)))):
            said = "The cause is unknown: the search's own rules ruled out every shortest path."
            return Finding(None, said)
        step = max(end.step for end in ends)
        found = self._first_of([end for end in ends if end.step == step])
        if not found.cause:
            return found
        if (later := max(map(nodes.closing, leaves))) > step:
            found.explanation += (
                " The good nodes that remained led only to states that it had already visited."
            )
            found.lost_at = later
        if any(self._is_in_play_after(id, max(step, later)) for id in nodes.detours):
            found.explanation += " Only longer paths were left."
        return found

    def _is_in_play_after(self, node: int, step: int) -> bool:
        return self.nodes.status(node) in IN_PLAY or self.nodes.closing(node) > step

    def _first_of(self, ends: list[End]) -> Finding:
        def promise(end: End) -> tuple[float, float, int]:
            return self.truth.fact(end.node).to_go, self.ranking.rank(end.node, end.step), end.node

        found = [self._fate(end) for end in sorted(ends, key=promise)]
        return next((f for cause in SPOILED for f in found if f.cause == cause), found[0])

    def _fate(self, end: End) -> Finding:
        node, step, story = end.node, end.step, self.story
        if self.nodes.pruned_by_you(node):
            node = next((i for i in story.path(node) if i in story.steps[step].change.focus), node)
            return self.blame.your_pruning(node, step)
        if story.expansions(node):
            found = self.blame.expansion(node, end.missed)
        elif self.nodes.status(node) == "pruned":
            found = self._cut(node, step)
        elif self.tree[node]["state"] is None and not story.display.origin:
            found = self.blame.invention(node)
        elif self.tree[node]["depth"] >= self.truth.depth_limit:
            found = self.blame.depth_limit(node, step)
        else:
            said = f"The cause is unknown: {self.name(node)} was good, and the record does not say"
            return Finding(None, f"{said} why the search did not continue from it.", node=node)
        found.lost_at = found.lost_at and max(found.lost_at, step)
        return found

    def _cut(self, node: int, step: int) -> Finding:
        story, name = self.story, self.name(node)
        kept = [id for id in story.steps[step].change.focus if id != node]
        if story.backs_up and kept:
            # It committed to one move, and set the trees of the others aside.
            ours = next(id for id in story.path(node) if id not in story.path(kept[0]))
            if ours in self.nodes.good:
                return self.ranking.by_visits(ours, kept[0], step)
            said = f"{name} was good, and the search continued with {self.name(kept[0])}."
            return Finding(causes.SEARCH, said, step, node, force=ours)
        if picks := story.calls_in(step, "evaluator"):
            said = f"{name} was good, and the model did not pick it for the beam."
            own = [call for call in picks if call.node == self.tree[node]["parent"]]
            return Finding(causes.EVALUATOR, said, step, node, own or picks, force=node)
        if not kept:
            return self.ranking.below_threshold(node, step)
        worse = [id for id in kept if flaw_of(self.truth, id, node)]
        rival = max(worse, key=lambda id: self.ranking.rank(id, step), default=None)
        if rival is None:
            said = f"{name} was good, and was pruned. The nodes kept were as near to the goal."
            return Finding(causes.SEARCH, said, step, node, force=node)
        said = f"{name} was good, and the search continued with {self.name(rival)}."
        otherwise = Finding(causes.SEARCH, said, step, node, force=node)
        return self.ranking.by_value(node, rival, step, "was pruned") or otherwise

    # The search ended while a good node was still in play.

    def _nearer_loss(self, best: int) -> Finding | None:
        """The fault that closed a line nearer to the goal than any good node that is left."""

        def reach(end: End) -> float:
            return self.truth.fact(end.node).to_go - min((m.cost for m in end.missed), default=0)

        left = self.truth.fact(best).to_go
        near = (id for id in self.nodes.leaves() if self.truth.fact(id).to_go <= left)
        ends = [e for e in map(self.nodes.end_at, near) if e and reach(e) < left - TOLERANCE]
        if not ends:
            return None
        nearest = min((reach(end), -end.step) for end in ends)
        found = self._first_of([end for end in ends if (reach(end), -end.step) == nearest])
        if found.cause:
            found.explanation += " The good nodes left at the end were further from the goal."
        return found

    def _wrong_claim(self, best: int) -> Finding | None:
        story, claim = self.story, self.claim
        if claim is None:
            return None
        believed = any(self.tree[id]["imagined"] for id in story.path(claim))
        if self.truth.fact(claim).mark == IMPOSSIBLE and (believed or story.display.origin):
            return self.blame.false_claim(claim)
        if not self.truth.is_goal(best):
            # An unchecked answer that leads its level ends a beam.
            if Trait.BEAM not in story.traits or story.born(best) != story.born(claim):
                return None
            return self.ranking.by_value(best, claim, self.last, "was abandoned")
        gave_no_answer = story.termination.best_attempt
        if gave_no_answer and story.termination.kind is Ending.THRESHOLD:
            return self._taken_for_a_goal(best)
        if story.backs_up and not self._chose_its_answer():
            if not self.used_all_rounds:
                return None if gave_no_answer else self._stopped_early(best, claim)
            return self.ranking.answer_passed_over(best, claim, self.last)
        return self.ranking.wrong_answer(best, claim, self.last)

    def _chose_its_answer(self) -> bool:
        step = self.story.steps[self.last]
        return step.change.phase == "select" and step.why.rule is not Rule.UPPER_BOUND

    def starved(self, node: int, surely: bool = False) -> Finding | None:
        """The first choice of a worse node after which this one's line was never taken up.

        With `surely`, it counts only if the evaluator underrated the line.
        """
        story, line = self.story, self.story.path(node)
        judged = any(call.role == "evaluator" for call in story.calls.values())
        judged |= any(s.change.heuristics or s.change.phase == "intervene" for s in story.steps)
        if not (judged or story.display.origin) or Trait.BEAM in story.traits:
            return None
        # A log that records no selections still shows what was expanded.
        logs_choices = any(step.change.phase in CHOOSING for step in story.steps)
        phases = CHOOSING if logs_choices or not story.display.origin else ("expand",)
        choices = [
            (at, step)
            for at, step in enumerate(story.steps[: self.last + 1])
            if step.change.phase in phases and step.change.focus
        ]
        taken = {step.change.focus[0]: at for at, step in choices}
        # A beam expands a whole level before it scores the children, so they are no rivals yet.
        ready = self._first_scored(node) if story.display.origin else story.born(node)
        # A* may rightly take a node that is further from the goal, if it has cost less so far.
        adds_costs = story.display.lower_is_better and Trait.RANKS_BY_H not in story.traits
        for at, step in choices:
            chosen, ours = step.change.focus[0], node
            if story.backs_up:
                listed = {row.node for row in step.why.rows}
                ours = next((id for id in line if id in listed), -1)
            if ours not in self.nodes.good or at <= max(ready, taken.get(ours, 0)):
                continue
            proved = surely or (adds_costs and self.truth.is_good(chosen))
            if chosen in line or (proved and not self.ranking.is_underrated(ours)):
                continue
            if found := self.ranking.by_value(ours, chosen, at, "was never selected again"):
                return found
        return None

    def _first_scored(self, node: int) -> int:
        """The step that first evaluated it; or the one that made it, if none did."""
        changes = enumerate(step.change for step in self.story.steps)
        scored = (at for at, step in changes if step.phase == "evaluate" and node in step.focus)
        return next(scored, self.story.born(node))

    def _stopped_early(self, best: int, claim: int) -> Finding:
        story = self.story
        said = f"The search stopped at a wrong answer, while {self.blame.how_near(best)}."
        if story.steps[born := story.born(claim)].change.phase == "observe":
            # The model was asked whether it could answer yet, and did.
            return Finding(causes.ANSWER, said, self.last, best, story.calls_in(born, "evaluator"))
        judged = story.calls_about(claim, "evaluator") or story.calls_in(self.last, "evaluator")
        # A tree search that is not stopped comes back to the good node by itself.
        force = None if story.backs_up else best
        return Finding(causes.ANSWER, said, self.last, best, judged, force=force)

    def _taken_for_a_goal(self, best: int) -> Finding | None:
        story = self.story
        for node in reversed(story.path(self.claim or 0)):
            if calls := story.calls_about(node, "evaluator"):
                said = f"{self.name(node)} is not a solution, but was scored as one."
                said += f" The search ended, while {self.blame.how_near(best)}."
                found = Finding(causes.EVALUATOR, said, self.last, node, calls)
                return None if self.truth.is_goal(node) else found
        return None

    def _ran_out(self, best: int) -> Finding:
        near, story = self.blame.how_near(best), self.story
        ending, gave_up = story.termination.kind, story.termination.best_attempt
        gave_up |= self.used_all_rounds
        if self.claim is not None and not gave_up:
            return self._stopped_early(best, self.claim)
        if ending is Ending.THRESHOLD and (found := self._taken_for_a_goal(best)):
            return found
        if ending is Ending.DEPTH_LIMIT:
            return self.blame.depth_limit(best, self.last)
        if story.display.origin:
            return Finding(None, f"The cause is unknown: the log ends, while {near}.", node=best)
        if self.used_all_rounds or ending is Ending.BUDGET:
            if self.truth.is_goal(best):
                said = f"The goal {self.name(best)} was generated but never selected."
                return Finding(causes.BUDGET, said, self.last, best, force=best)
            said = f"The search used up its budget, while {near}."
            return Finding(causes.BUDGET, said, self.last, best, setting="budget")
        said = f"The search ended, while {near}."
        # A tree search that has settled on its last node makes no further choice to force.
        settled = gave_up and story.backs_up and not self._chose_its_answer()
        return Finding(causes.SEARCH, said, self.last, best, force=None if settled else best)
