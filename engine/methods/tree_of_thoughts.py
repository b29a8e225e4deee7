"""Tree of Thoughts. Its breadth-first form is a beam search with other roles."""

from collections import Counter
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import DepthSettings, about
from engine.methods.beam import RULE, BeamSettings, Samples, beam_search
from engine.methods.method import LEVEL, Method, Result, Table7
from engine.procedures.evaluate import evaluate
from engine.procedures.expand import can_expand, grow
from engine.procedures.select import is_goal
from engine.record.spec import Trait
from engine.record.steps import Ending
from engine.roles.evaluators.prompted import Verdict
from engine.roles.policies.moves import ListOrSample, SampledPolicy
from engine.roles.transitions import AsStated
from engine.sentences.methods import TreeOfThoughts

TRIES = 4


class ThresholdSettings(DepthSettings):
    threshold: Annotated[
        float,
        about(
            "A node is pruned unless its value is above this threshold. Sure counts as 20, likely "
            "as 1, and impossible as 0.001."
        ),
    ] = 0.001
    samples: Samples = 3


def threshold_depth_first_search(search: Search, settings: ThresholdSettings) -> Result:
    trail = Trail(search, TRIES)
    while node := trail.last():
        if is_goal(search, node):
            return node
        if not trail.may_try(node):
            yield from trail.backtrack()
        elif child := (yield from sample_child(search, node)):
            yield from evaluate(search, [child])
            if (yield from follow_or_prune(search, child, settings.threshold)):
                trail.push(child)
    return None


TREE_OF_THOUGHTS = "Tree of Thoughts: Deliberate Problem Solving with Large Language Models (2023)"


def is_promising(value: float | None, threshold: float) -> bool:
    return value is None or value > threshold


def follow_or_prune(search: Search, node: Node, threshold: float) -> Steps[bool]:
    if node.status == "pruned" or node in search.forced:
        return node in search.forced
    if followed := is_promising(node.value, threshold):
        sentence = TreeOfThoughts.UNVALUED if node.value is None else TreeOfThoughts.FOLLOWED
    else:
        sentence = TreeOfThoughts.PRUNED
        search.update(node, status="pruned")
    says = sentence(node=search.name(node), value=node.value, bar=threshold)
    yield search.step("select" if followed else "prune", [node], says)
    return node.status != "pruned"


def sample_child(search: Search, node: Node) -> Steps[Node | None]:
    """One more child of `node`, by a move not yet tried."""
    children = yield from grow(search, [node], 1)
    return children[0] if children else None


class Trail:
    """The path of a depth-first search, and how often each node on it has been sampled."""

    def __init__(self, search: Search, tries: int) -> None:
        self.search, self._tries = search, tries
        self._nodes = [search.root]
        self._samples: Counter[Node] = Counter()

    def last(self) -> Node | None:
        search = self.search
        while search.forced:
            self.push(forced := search.forced.pop())
            del self._samples[forced]
        self._nodes = [node for node in self._nodes if node.status != "pruned"]
        search.round += 1
        search.stop(Ending.EXHAUSTED, TreeOfThoughts.EXHAUSTED())
        return self._nodes[-1] if self._nodes else None

    def push(self, node: Node) -> None:
        self._nodes.append(node)

    def may_try(self, node: Node) -> bool:
        """Count one more try at `node`, if it has any left."""
        search = self.search
        if not can_expand(search, node) or node.depth >= search.depth_limit:
            return False
        self._samples[node] += 1
        if search.roles.exhaustive and not search.settings.breadth:
            return len(node.tried) < len(search.task.moves(node.state))
        return self._samples[node] <= (search.settings.breadth or self._tries)

    def backtrack(self) -> Steps[None]:
        search, node = self.search, self._nodes.pop()
        sentence = TreeOfThoughts.NO_TRIES
        if node.status == "dead":
            sentence = TreeOfThoughts.DEAD_END
        elif node.depth >= search.depth_limit:
            sentence = TreeOfThoughts.TOO_DEEP
        if node.status == "open":
            search.update(node, status="dead")
        says = sentence(node=search.name(node), limit=search.depth_limit)
        yield search.step("select", self._nodes[-1:] or [node], says)


class ThoughtBeamSettings(BeamSettings):
    samples: Samples = 3


METHODS = [
    Method(
        name="tot-bfs",
        title="Tree of Thoughts (BFS)",
        summary="The model proposes next steps, and rates each one as sure, likely or impossible. "
        "Only the best few are kept at each level.",
        family="Breadth-first",
        position=110,
        citation=TREE_OF_THOUGHTS,
        differs="Verdicts are averaged, not summed, so an unreadable one does not count as zero. "
        "Chains that reach the same state merge, and the first to claim the goal is the answer, "
        "unchecked. The authors keep all such chains, write out each answer and have the model "
        "check it, which can catch made-up numbers. If a move does not state its result, the "
        "environment supplies it. On writing, the paper's five plans and five votes are "
        "evaluator=vote, breadth=5, samples=5 and width=1. A value is then the share of the votes "
        "on the verdicts' scale, identical drafts merge, and no model scores the final passage.",
        table7=Table7("sampled", "yes", "top-k", "none", "2023-05"),
        algorithm=beam_search,
        settings=ThoughtBeamSettings,
        policy=ListOrSample(breadth=8),
        transition=AsStated(),
        evaluator=Verdict(),
        round=LEVEL,
        traits=(Trait.BEAM, Trait.NAMED_BFS),
        part_settings=("samples",),
        symbols=RULE,
    ),
    Method(
        name="tot-dfs",
        title="Tree of Thoughts (DFS)",
        summary="Samples one step at a time, follows it if its value passes a threshold, and "
        "backtracks when a node has no tries left.",
        family="Depth-first",
        position=111,
        citation=TREE_OF_THOUGHTS,
        differs="Follows the survey's threshold selection: siblings are never compared. A node "
        f"gets `breadth` tries ({TRIES} unless set), as sampling until one passes may never end. "
        "The paper's own search of crosswords is nearest with policy=confidence, breadth=3 and "
        "samples=1. Even so, one call checks all the clues, whereas the authors make one for "
        "each. The search ends at the first full grid that passes, and has no limit of 100 "
        "states. If it fills no grid it gives no answer, whereas the paper takes the deepest "
        "state.",
        table7=Table7("sampled", "yes", "threshold", "none", "2023-05"),
        algorithm=threshold_depth_first_search,
        settings=ThresholdSettings,
        policy=SampledPolicy(breadth=1),
        transition=AsStated(),
        evaluator=Verdict(),
        round=("try", "expand"),
        traits=(Trait.NAMED_DFS,),
        part_settings=("samples",),
        formulas=(is_promising,),
        symbols={"trail": "the path from the root to the current node"},
    ),
]
