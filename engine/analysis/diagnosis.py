"""Where a run was lost: the fate of the last good node, or of the best one that was starved."""

import math

from engine.analysis import finding as causes
from engine.analysis.blame import Blame
from engine.analysis.finding import Finding
from engine.analysis.truth import DEAD_END, IMPOSSIBLE, GroundTruth, Truth
from engine.replay import in_rollout
from engine.text import count, number

IN_PLAY = ("open", "goal", "answered")
CHOOSING = ("select", "simulate")
NO_TRUTH = (
    "Nothing shows which of its nodes were good. Mark a node as good, or give a known solution."
)


class Diagnosis:
    def __init__(self, truth: Truth, status: str, message: str) -> None:
        self.truth, self.status, self.message = truth, status, message
        self.story, self.tree, self.blame = truth.story, truth.story.tree, Blame(truth)
        self.finish = self.story.finish
        # The last step that is the search's own, and not the judge's.
        self.last = len(self.story.steps) - 1 if self.finish is None else self.finish - 1
        self.good = [id for id in self.tree if self._is_a_hope(id)]

    def find(self) -> Finding:
        if self.status == "solved":
            return Finding(None, "The run was solved, so nothing was lost.")
        if not self.good:
            return self._hopeless()
        if alive := [id for id in self.good if self._status(id) in IN_PLAY]:
            return self._ended_with_hope(min(alive, key=self._distance))
        if self.finish is None and self._may_return():
            return self._unfinished(min(self.good, key=self._distance))
        return self._last_loss()

    def _status(self, node: int) -> str:
        history = self.story.history(node, "status")
        since, status = max([(0, "open"), *(each for each in history if each[0] <= self.last)])
        asked_in_vain = status == "open" and max(self.story.expansions(node), default=0) > since
        return "expanded" if asked_in_vain else str(status)

    def _is_a_hope(self, node: int) -> bool:
        """A rollout is thrown away, and a node that is dead with a true state is a repeat."""
        recorded = self.tree[node]
        repeats = (
            recorded["status"] == "dead" and recorded["state"] and recorded["parent"] is not None
        )
        if in_rollout(recorded) or self.story.born(node) > self.last:
            return False
        return self.truth.is_good(node) and not (repeats and not self.story.expansions(node))

    def _distance(self, node: int) -> tuple[float, float, int]:
        fact = self.truth.fact(node)
        return fact.to_go, fact.spent, node

    def _may_return(self) -> bool:
        """A depth-first search asks an expanded node again, and so does a closed loop."""
        acts = any(step.change.phase == "act" for step in self.story.steps)
        return acts or self.story.display.round_name in ("try", "move") or self.status == "running"

    def _hopeless(self) -> Finding:
        start, limit = self.truth.fact(0), self.truth.limit
        if start.mark == DEAD_END:
            return Finding(causes.UNSOLVABLE, "No sequence of moves solves this instance.", 0, 0)
        if start.mark is None:
            return Finding(None, NO_TRUTH)
        said = f"It needs {count(round(start.to_go), 'move')}, and the depth limit is {limit:g}."
        return Finding(causes.SEARCH, said, 0, 0, setting="depth")

    # Every good node was dropped, or expanded in vain.

    def _last_loss(self) -> Finding:
        fates = sorted(
            ((self._closing(id), id) for id in self.good if self._is_leaf(id)), reverse=True
        )
        # A node whose good successor the search holds elsewhere has handed its hope on.
        latest: list[tuple[int, int]] = []
        for step, node in fates:
            if latest and step < latest[0][0]:
                break
            if not self._handed_on(node):
                latest.append((step, node))
        if not latest:
            return self._out_of_moves()
        found = [self._fate(node, step) for step, node in sorted(latest, key=self._promise)]
        # Of several lost in one step: what a model got right and the machinery then spoiled.
        spoiled = (causes.ANSWER, causes.PARSER, causes.SERVER, causes.TRANSITION)
        return next((f for cause in spoiled for f in found if f.cause == cause), found[0])

    def _promise(self, fate: tuple[int, int]) -> tuple[int, float, int]:
        step, node = fate
        return self.tree[node]["depth"], self.story.rank(self.story.at(node, "value", step)), node

    def _is_leaf(self, node: int) -> bool:
        to_go, limited = self.truth.fact(node).to_go, math.isfinite(self.truth.limit)
        return not any(
            self._is_a_hope(child)
            and (limited or self.truth.fact(child).to_go < to_go or not to_go)
            for child in self.story.children(node)
        )

    def _handed_on(self, node: int) -> bool:
        if self._status(node) != "expanded" or not isinstance(self.truth, GroundTruth):
            return False
        since = self.story.born(node) if self.story.display.round_phase != "expand" else -1
        held = {self.truth.fact(id).state for id in self.good if self.story.born(id) > since}
        return any(move.state in held for move in self.truth.onward(node))

    def _closing(self, node: int) -> int:
        """Once expanded, a node's hope is in its children; a later pruning takes nothing more."""
        story = self.story
        if expansions := story.expansions(node):
            good = {move.action for move in self.truth.onward(node)}
            meant = (c for c in story.children(node) if self._action(node, c) in good)
            return max([expansions[-1], *map(story.arrival, meant)])
        return max((n for n, _ in story.history(node, "status") if n <= self.last), default=0)

    def _action(self, node: int, child: int) -> str:
        return self.truth.means(node, self.tree[child]["action"] or "")

    def _fate(self, node: int, step: int) -> Finding:
        by_you = self.story.steps[self._pruned_at(node)].change.phase == "intervene"
        if by_you:
            said = f"You pruned {self.blame.name(node)}, the last good node."
            return Finding(causes.SEARCH, said, self._pruned_at(node), node, force=node)
        if self.story.expansions(node):
            return self.blame.expansion(node)
        return (
            self._cut(node, step) if self._status(node) == "pruned" else self.blame.invention(node)
        )

    def _pruned_at(self, node: int) -> int:
        return next((n for n, to in self.story.history(node, "status") if to == "pruned"), 0)

    def _cut(self, node: int, step: int) -> Finding:
        story, change = self.story, self.story.steps[step].change
        kept = [id for id in change.focus if id != node]
        if change.phase != "prune" or story.display.round_phase == "backup":
            return self._passed_over_for_real(node, step)
        if picks := story.calls_in(step, "evaluator"):
            said = f"{self.blame.name(node)} was good, and the model did not pick it for the beam."
            return Finding(causes.EVALUATOR, said, step, node, picks, force=node)
        weakest = max(kept, key=lambda id: story.rank(story.at(id, "value", step)), default=None)
        said = f"{self.blame.name(node)} was good, and the draw passed it over for a worse value."
        by_lot = Finding(causes.SEARCH, said, step, node, force=node)
        return self.blame.contest(node, weakest, step, "was pruned") or by_lot

    def _passed_over_for_real(self, node: int, step: int) -> Finding:
        """A move was made for real, or committed to, and the rest of the plan's tree set aside."""
        story, focus = self.story, self.story.steps[step].change.focus
        made = story.path(focus[0]) if focus else []
        line = story.path(node)
        ours = next((id for id in line if id not in made), node)
        action = self.tree[made[-1]]["action"] if made else None
        siblings = story.children(self.tree[ours]["parent"])
        rival = next((id for id in siblings if self.tree[id]["action"] == action), None)
        said = f"{self.blame.name(ours)} was good and valued higher, but another was visited more."
        by_visits = Finding(causes.SEARCH, said, step, ours, force=ours)
        return self.blame.contest(ours, rival, step, "was not the move made") or by_visits

    # The search ended while a good node was still in play.

    def _ended_with_hope(self, best: int) -> Finding:
        if self.finish is None:
            starving = self.status == "budget" and self.story.display.round_phase != "prune"
            starving &= not self._may_return()
            found = starving and (self._nearer_loss(best) or self._starved(best, surely=True))
            return found or self._unfinished(best)
        claim = self.story.steps[self.finish].change.focus
        return (
            (self._false_claim(claim[0], best) if claim else None)
            or self._nearer_loss(best)
            or self._starved(best)
            or self._out_of_moves(best, accepted=bool(claim))
        )

    def _nearer_loss(self, best: int) -> Finding | None:
        """The fault that closed a better hope than any that is left."""

        def hope(node: int) -> float:
            return self.truth.fact(node).to_go - 0.5 * bool(self.story.expansions(node))

        nearest = min(self.good, key=lambda id: (hope(id), self._status(id) not in IN_PLAY))
        if self._status(nearest) in IN_PLAY or not self.truth.fact(best).to_go:
            return None
        # It is the move towards the goal that was lost, whatever detours there were.
        self.truth.limit, limit = math.inf, self.truth.limit
        found = self._fate(nearest, self._closing(nearest))
        self.truth.limit = limit
        return found

    def _false_claim(self, claim: int, best: int) -> Finding | None:
        if self.truth.fact(claim).mark == IMPOSSIBLE:
            invented = self.blame.invention(claim)
            invented.explanation += " The search ended on a goal that it had reached only that way."
            return invented
        if self.truth.fact(best).to_go:
            return None
        found = None
        if self.story.at(claim, "value", self.last) is not None:
            found = self.blame.contest(best, claim, self.last, "was not the answer given")
        said = f"{self.blame.name(best)} is right, and {self.blame.name(claim)} was given instead."
        return found or Finding(causes.ANSWER, said, self.last, best, force=best)

    def _starved(self, node: int, surely: bool = False) -> Finding | None:
        """The first choice, since the node was last taken up, that its values got wrong."""
        story, line = self.story, self.story.path(node)
        judged = any(call.role == "evaluator" for call in story.calls.values())
        judged |= any(s.change.heuristics or s.change.phase == "intervene" for s in story.steps)
        choices = [
            (at, step)
            for at, step in enumerate(story.steps[: self.last + 1])
            if at > story.born(node) and step.change.phase in CHOOSING and step.change.focus
        ]
        since = max((at for at, step in choices if node in step.change.focus), default=0)
        descends, underrated = story.display.round_phase == "backup", self.blame.is_underrated(node)
        for at, step in choices if judged or story.display.origin else []:
            chosen, listed = step.change.focus[0], {row.node for row in step.why.rows}
            ours = next((id for id in line if id in listed), None) if descends else node
            if at <= since or ours is None or chosen in line:
                continue
            worse = (
                not self.truth.is_good(chosen)
                or self._distance(chosen)[0] > self._distance(ours)[0]
            )
            found = self.blame.contest(ours, chosen, at, "was never taken up again")
            if found and ((underrated and found.cause != causes.TIE) or (worse and not surely)):
                return found
        return None

    def _hope(self, node: int, verb: str) -> str:
        to_go = self._distance(node)[0]
        near = f"good, and {number(to_go)} from the goal" if to_go else "a true goal"
        return f"{self.blame.name(node)} {verb} {near}"

    def _unfinished(self, best: int) -> Finding:
        hope = f"{self._hope(best, 'is')}."
        hope = hope[0].upper() + hope[1:]
        if self.status == "budget":
            return Finding(
                causes.BUDGET, f"{self.message} {hope}", self.last, best, setting="limits"
            )
        if self.status == "error" and not self.story.display.origin:
            return Finding(causes.SERVER, f"{self.message} {hope}", self.last, best)
        return Finding(None, f"The run is not lost so far. {hope}", node=best)

    def _out_of_moves(self, best: int | None = None, accepted: bool = False) -> Finding:
        best = min(self.good, key=self._distance) if best is None else best
        hope = self._hope(best, "was")
        if accepted:
            said = f"The search stopped at a wrong answer, while {hope}."
            judging = [c for c in self.story.calls.values() if c.role == "evaluator"][-1:]
            return Finding(causes.ANSWER, said, self.last, best, judging, force=best)
        if "depth limit" in self.message:
            said = f"The depth limit stopped the search, while {hope}."
            return Finding(causes.SEARCH, said, self.last, best, setting="depth")
        if self.story.display.origin or "iteration" in self.message or "budget" in self.message:
            said = f"The search ran out of turns, while {hope}."
            return Finding(causes.BUDGET, said, self.last, best, setting="budget")
        return Finding(causes.SEARCH, f"{self.message} But {hope}.", self.last, best, force=best)
