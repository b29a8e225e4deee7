"""Where a method that writes whole attempts was lost. A detour does such an attempt no harm."""

from engine.analysis.diagnosis import finding as causes
from engine.analysis.diagnosis.finding import Finding
from engine.analysis.diagnosis.good_nodes import GoodNodes
from engine.analysis.diagnosis.ranking_errors import RankingErrors
from engine.analysis.ground_truth import DEAD_END, IMPOSSIBLE


def diagnose_attempts(
    nodes: GoodNodes, ranking: RankingErrors, claim: int | None
) -> Finding | None:
    truth, story, blame = nodes.truth, nodes.story, ranking.blame
    ends = [id for id in story.tree if id and not story.children(id)]
    right = [id for id in ends if id in nodes.good and truth.is_goal(id)]
    if right and (yours := nodes.pruned_by_you(right[0])):
        return blame.your_pruning(right[0], yours)
    if right and claim is not None:
        return ranking.wrong_answer(right[0], claim, nodes.last)
    if not ends:
        return blame.no_attempt()
    if claim is None:
        return None
    if not truth.knows_distances:
        known = [id for id in story.path(claim)[:-1] if id in nodes.good]
        return blame.unmatched(known[-1]) if known else None
    found = _first_fault(nodes, ranking, claim)
    if found and len(ends) > 1:
        found.explanation = (
            "No attempt is right. This is the attempt that was given as the answer. "
            f"{found.explanation}"
        )
    return found


def _first_fault(nodes: GoodNodes, ranking: RankingErrors, end: int) -> Finding | None:
    truth, story, blame = nodes.truth, nodes.story, ranking.blame
    for node in story.path(end)[1:]:
        parent, fact = story.tree[node]["parent"], truth.fact(node)
        if truth.is_goal(parent):
            said = f"The attempt reaches the goal at {blame.name(parent)}, but continues past it."
            return Finding(causes.POLICY, said, story.born(node), node, blame.writer(end))
        if fact.mark in (IMPOSSIBLE, DEAD_END):
            return blame.wrong_step(node, end)
        if fact.mark is None:
            return None
    return blame.stopped_short(end)
