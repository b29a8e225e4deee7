"""Where a run was lost: the fate of the last good node, or of the best one that was starved."""

from engine.analysis import finding as causes
from engine.analysis.blame import Blame
from engine.analysis.contests import Contests
from engine.analysis.finding import Finding
from engine.analysis.hopes import IN_PLAY, Hopes
from engine.analysis.reply_faults import server_fault
from engine.analysis.truth import DEAD_END, IMPOSSIBLE, Truth
from engine.text import count, number

CHOOSING = ("select", "simulate")
NO_TRUTH = (
    "Nothing shows which of its nodes were good. Mark a node as good, or give a known solution."
)


class Diagnosis:
    def __init__(self, truth: Truth, status: str, message: str) -> None:
        self.truth, self.status, self.message = truth, status, message
        self.story, self.tree, self.blame = truth.story, truth.story.tree, Blame(truth)
        self.contests = Contests(self.blame)
        self.finish = self.story.finish
        # The last step that is the search's own, and not the judge's.
        self.last = len(self.story.steps) - 1 if self.finish is None else self.finish - 1
        self.hopes = Hopes(truth, self.last)

    def find(self) -> Finding:
        hopes = self.hopes
        if self.status == "solved":
            return Finding(None, "The run was solved, so nothing was lost.")
        if not hopes.good:
            return self._hopeless()
        if hopes.alive:
            return self._ended_with_hope(min(hopes.alive, key=hopes.distance))
        if self.finish is None and self._may_return():
            return self._unfinished(min(hopes.good, key=hopes.distance))
        return self._last_loss()

    def _may_return(self) -> bool:
        """A depth-first search asks an expanded node again, and so does a closed loop."""
        acts = any(step.change.phase == "act" for step in self.story.steps)
        return acts or self.story.display.round_name in ("try", "move") or self.status == "running"

    def _hopeless(self) -> Finding:
        start, limit = self.truth.fact(0), self.truth.limit
        if start.mark == DEAD_END:
            return Finding(causes.UNSOLVABLE, "No sequence of moves solves this instance.", 0, 0)
        if start.mark is None:
            return self._left_speechless() or Finding(None, NO_TRUTH)
        said = f"It needs {count(round(start.to_go), 'move')}, and the depth limit is {limit:g}."
        return Finding(causes.SEARCH, said, 0, 0, setting="depth")

    def _left_speechless(self) -> Finding | None:
        """It takes no truth to see that a search came to no answer for want of a whole reply."""
        if self.finish is None or self.story.steps[self.finish].change.focus:
            return None
        call = [c for c in self.story.calls.values() if c.role == "policy"][-1:]
        if not (call and (fault := server_fault(call[0]))):
            return None
        said = f"The search came to no answer: at its last request for a move, the server {fault}."
        return Finding(causes.SERVER, said, call[0].step, call[0].node, call)

    # Every good node was dropped, or expanded in vain.

    def _last_loss(self) -> Finding:
        closings = {node: self.hopes.closing(node) for node in self.hopes.ends}
        if not closings:
            return self._out_of_moves()
        step = max(closings.values())

        def promise(node: int) -> tuple[int, float, int]:
            return (
                self.tree[node]["depth"],
                self.story.rank(self.story.at(node, "value", step)),
                node,
            )

        latest = sorted((node for node in closings if closings[node] == step), key=promise)
        found = [self._fate(node) for node in latest]
        # Of several lost in one step: what a model got right and the machinery then spoiled.
        spoiled = (causes.ANSWER, causes.PARSER, causes.SERVER, causes.TRANSITION)
        return next((f for cause in spoiled for f in found if f.cause == cause), found[0])

    def _fate(self, node: int, progress: bool = False) -> Finding:
        """With `progress`, only a move towards the goal counts, whatever detours there were."""
        step = self.hopes.closing(node, progress)
        if self.hopes.pruned_by_you(node):
            yours = [
                id for id in self.story.path(node) if id in self.story.steps[step].change.focus
            ]
            node = next(iter(yours), node)
            said = f"You pruned {self.blame.name(node)}, and with it the last way to the goal."
            return Finding(causes.SEARCH, said, step, node, force=node)
        if self.story.expansions(node):
            return self.blame.expansion(node, self.hopes.missed(node, progress))
        if self.hopes.status(node) == "pruned":
            return self._cut(node, step)
        return self.blame.invention(node)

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
        return self.contests.explain(node, weakest, step, "was pruned") or by_lot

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
        return self.contests.explain(ours, rival, step, "was not the move made") or by_visits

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

        hopes = self.hopes
        nearest = min(hopes.good, key=lambda id: (hope(id), hopes.status(id) not in IN_PLAY))
        if hopes.status(nearest) in IN_PLAY or not self.truth.fact(best).to_go:
            return None
        if self.story.expansions(nearest) and self.truth.onward(nearest, progress=True):
            return self._fate(nearest, progress=True) if hopes.missed(nearest, True) else None
        return self._fate(nearest, progress=True)

    def _false_claim(self, claim: int, best: int) -> Finding | None:
        story, name = self.story, self.blame.name
        believed = any(self.tree[id]["imagined"] for id in story.path(claim))
        if self.truth.fact(claim).mark == IMPOSSIBLE and (believed or story.display.origin):
            invented = self.blame.invention(claim)
            invented.explanation += " The search ended on a path that exists only that way."
            return invented
        if self.truth.fact(best).to_go:
            if self.blame.writes_whole_plans:
                return self.blame.stopped_short(best)
            # An unchecked answer that leads its level ends a beam.
            rivals = story.born(best) == story.born(claim) and best != claim
            return (
                self.contests.explain(best, claim, self.last, "was left behind") if rivals else None
            )
        choices = [at for at, step in enumerate(story.steps) if step.change.phase == "select"]
        step, found = max(choices, default=self.last), None
        if story.at(claim, "value", step) is not None:
            found = self.contests.explain(best, claim, step, "was not the answer given")
        said = (
            f"The answer that ends in {name(best)} is right, and {name(claim)} was given instead."
        )
        return found or Finding(causes.ANSWER, said, step, best, force=best)

    def _starved(self, node: int, surely: bool = False) -> Finding | None:
        """The first choice, since the node was last taken up, that its values got wrong."""
        story, line = self.story, self.story.path(node)
        judged = any(call.role == "evaluator" for call in story.calls.values())
        judged |= any(s.change.heuristics or s.change.phase == "intervene" for s in story.steps)
        phases = {step.change.phase for step in story.steps}
        # A log that records no selections still shows what was expanded.
        choosing = CHOOSING if phases & set(CHOOSING) or not story.display.origin else ("expand",)
        choices = [
            (at, step)
            for at, step in enumerate(story.steps[: self.last + 1])
            if at > story.born(node) and step.change.phase in choosing and step.change.focus
        ]
        since = max((at for at, step in choices if node in step.change.focus), default=0)
        descends, underrated = (
            story.display.round_phase == "backup",
            self.contests.is_underrated(node),
        )
        for at, step in choices if judged or story.display.origin else []:
            chosen, listed = step.change.focus[0], {row.node for row in step.why.rows}
            ours = next((id for id in line if id in listed), None) if descends else node
            if at <= since or ours is None or chosen in line:
                continue
            if not (underrated or (self._is_worse(chosen, ours) and not surely)):
                continue
            found = self.contests.explain(ours, chosen, at, "was never taken up again")
            if found and (found.cause != causes.TIE or self._is_worse(chosen, ours)):
                return found
        return None

    def _is_worse(self, one: int, other: int) -> bool:
        """A* may rightly take a node that is further from the goal, if it has cost less so far."""
        display, distance = self.story.display, self.hopes.distance
        adds_costs = display.lower_is_better and display.value_name != "h"
        return not self.truth.is_good(one) or (
            not adds_costs and distance(one)[0] > distance(other)[0]
        )

    def _hope(self, node: int, verb: str) -> str:
        to_go = self.hopes.distance(node)[0]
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
        best = min(self.hopes.good, key=self.hopes.distance) if best is None else best
        hope = self._hope(best, "was")
        if accepted:
            said = f"The search stopped at a wrong answer, while {hope}."
            judging = [c for c in self.story.calls.values() if c.role == "evaluator"][-1:]
            return Finding(causes.ANSWER, said, self.last, best, judging)
        if "depth limit" in self.message:
            said = f"The depth limit stopped the search, while {hope}."
            return Finding(causes.SEARCH, said, self.last, best, setting="depth")
        if self.story.display.origin or "iteration" in self.message or "budget" in self.message:
            if not self.hopes.distance(best)[0]:
                said = f"It made the goal {self.blame.name(best)}, but never took it up."
                return Finding(causes.BUDGET, said, self.last, best, force=best)
            said = f"The search ran out of turns, while {hope}."
            return Finding(causes.BUDGET, said, self.last, best, setting="budget")
        return Finding(causes.SEARCH, f"{self.message} But {hope}.", self.last, best, force=best)
