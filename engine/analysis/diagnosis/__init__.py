"""Where a run was lost. Whatever it says is checked against the truth, or it says "unknown"."""

import math

from engine.analysis.diagnosis import finding as causes
from engine.analysis.diagnosis.attempts import diagnose_attempts
from engine.analysis.diagnosis.blame import Blame
from engine.analysis.diagnosis.closed_loop import diagnose_real_moves
from engine.analysis.diagnosis.finding import Finding
from engine.analysis.diagnosis.good_nodes import IN_PLAY, GoodNodes
from engine.analysis.diagnosis.naming import sentence
from engine.analysis.diagnosis.ranking_errors import RankingErrors
from engine.analysis.diagnosis.reply_faults import server_fault
from engine.analysis.diagnosis.tree import TreeDiagnosis
from engine.analysis.ground_truth import DEAD_END, IMPOSSIBLE, Truth
from engine.text import count

ASK_FOR_GOOD_NODES = "Mark a node as good, or give a known solution."
NO_TRUTH = (
    f"The cause is unknown: there is no way to tell which nodes were good. {ASK_FOR_GOOD_NODES}"
)
OWN_RULES = "The cause is unknown: this method creates, evaluates or prunes nodes by its own rules."
ONLY_ITS_END = (
    "An earlier step may already have lost the solution. This is unknown, because the method has "
    "its own rules."
)
TOO_COSTLY = "the ground truth is too expensive to compute for this instance"
UNLOGGED = "the log does not contain the moves or states of all its nodes"


class Diagnosis:
    def __init__(self, truth: Truth, status: str, message: str, rounds: float = math.inf) -> None:
        """`rounds` is how many iterations the method was allowed."""
        self.truth, self.status, self.message, self.rounds = truth, status, message, rounds
        self.story, self.tree, self.blame = truth.story, truth.story.tree, Blame(truth)
        self.finish = self.story.finish
        # The last step that is the search's own, and not the judge's.
        self.last = len(self.story.steps) - 1 if self.finish is None else self.finish - 1
        focus = [] if self.finish is None else self.story.steps[self.finish].change.focus
        # The node that the search gave as its answer.
        self.claim = focus[0] if focus else None

    def find(self) -> Finding:
        if self.status == "solved":
            return Finding(None, "The run was solved, so there is no failure to explain.")
        if self.story.has_own_rules:
            end = self._stopped() or Finding(None, OWN_RULES)
            end.explanation += f" {ONLY_ITS_END}" if end.cause else ""
            return end
        found = None if self.truth.too_costly else self._by_the_truth()
        # The limit of work can be met at any point, and then what was found is not proved.
        if found is None or self.truth.too_costly:
            found = self._without_distances(TOO_COSTLY if self.truth.too_costly else UNLOGGED)
        found.explanation = sentence(found.explanation)
        return found

    def _by_the_truth(self) -> Finding | None:
        self.nodes = nodes = GoodNodes(self.truth, self.last)
        if self.truth.too_costly or self._has_unlogged_nodes():
            return None
        if not nodes.good:
            return self._hopeless()
        ranking = RankingErrors(self.blame)
        tree = TreeDiagnosis(nodes, ranking, self.claim, self._used_all_rounds())
        if self.finish is None:
            return self._before_its_end(tree)
        if self.story.writes_whole_plans:
            return diagnose_attempts(nodes, ranking, self.claim) or Finding(None, NO_TRUTH)
        if self.story.acts_for_real:
            return diagnose_real_moves(nodes, ranking)
        return tree.after_its_end()

    def _used_all_rounds(self) -> bool:
        """Not if it stopped at an answer that its last round found."""
        backups = [n for n, step in enumerate(self.story.steps) if step.change.phase == "backup"]
        stopped = backups[-1:] == [self.last] and self.story.steps[self.last].change.focus
        return len(backups) == self.rounds and stopped != [self.claim]

    def _has_unlogged_nodes(self) -> bool:
        """Whether a node that cannot be read may have been good."""
        fact = self.truth.fact
        if not (self.truth.has_rules and self.story.display.origin):
            return False
        parents = (node["parent"] for id, node in self.tree.items() if not fact(id).mark)
        return any(id is not None and 0 < fact(id).to_go < math.inf for id in parents)

    def _hopeless(self) -> Finding:
        start, limit = self.truth.fact(0), self.truth.limit
        if start.mark == DEAD_END and self.truth.is_exact:
            return Finding(causes.UNSOLVABLE, "No sequence of moves solves this instance.", 0, 0)
        if start.mark in (None, DEAD_END):
            return self._stopped() or self._no_whole_reply() or Finding(None, NO_TRUTH)
        said = (
            f"The solution needs {count(round(start.to_go), 'move')}, and the depth limit is "
            f"{limit:g}."
        )
        return Finding(causes.SEARCH, said, 0, 0, setting="depth")

    def _without_distances(self, reason: str) -> Finding:
        """What is certain though it is not known which nodes were good."""
        unknown = (
            "An earlier step may already have lost the solution. This is unknown, because "
            f"{reason}."
        )
        found = self._stopped()
        claim = self.claim
        if not found and claim is not None and self.truth.fact(claim).mark == IMPOSSIBLE:
            found = self.blame.false_claim(claim)
        if not found:
            return Finding(None, f"The cause is unknown: {reason}. {ASK_FOR_GOOD_NODES}")
        found.explanation += f" {unknown}" if found.cause else ""
        return found

    def _no_whole_reply(self) -> Finding | None:
        """It takes no truth to see that a search came to no answer for want of a whole reply."""
        call = [c for c in self.story.calls.values() if c.role == "policy"][-1:]
        if self.claim is not None or not (call and (fault := server_fault(call[0], self.story))):
            return None
        said = f"The search found no answer: at its last request for a move, the server {fault}."
        return Finding(causes.SERVER, said, call[0].step, call[0].node, call)

    def _stopped(self, node: int | None = None) -> Finding | None:
        """Why it is not at its end; None if it is."""
        if self.finish is not None:
            return None
        near = "" if node is None else f" {sentence(self.blame.how_near(node, 'is'))}."
        if self.status == "budget":
            return Finding(causes.BUDGET, self.message + near, self.last, node, setting="limits")
        if self.status == "error" and not self.story.display.origin:
            return Finding(causes.SERVER, self.message + near, self.last, node)
        if self.status == "error":
            said = "The run stopped with an error, so its search has no result to diagnose."
            return Finding(None, f"{said} {self.message}".strip(), node=node)
        return Finding(None, f"The run has not ended, so it has not failed yet.{near}", node=node)

    def _before_its_end(self, tree: TreeDiagnosis) -> Finding | None:
        nodes, story = self.nodes, self.story
        best = min(nodes.alive, key=nodes.distance, default=None)
        # Another program, or a search that asks a node again, may yet go anywhere.
        if not (story.display.origin or story.may_ask_again or self.status == "running"):
            detours = any(nodes.status(id) in IN_PLAY for id in nodes.detours)
            if best is None and (self.status == "budget" or not detours):
                return tree.last_loss()
            if best is not None and self.status == "budget":
                return tree.starved(best, surely=True) or self._stopped(best)
        return self._stopped(best)
