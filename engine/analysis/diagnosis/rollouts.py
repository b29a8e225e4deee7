"""Where a rollout from a good node went wrong, and so gave that node a low value."""

from itertools import pairwise

from engine.analysis.diagnosis import finding as causes
from engine.analysis.diagnosis.blame import Blame
from engine.analysis.diagnosis.finding import Finding
from engine.analysis.diagnosis.naming import flaw_of
from engine.analysis.ground_truth import IMPOSSIBLE
from engine.text import number


def rollout_fault(blame: Blame, node: int, before: int) -> Finding | None:
    """In the last rollout through the node that the model steered: its first move off course."""
    story, truth = blame.story, blame.truth
    backups = [n for n, _ in story.history(node, "visits") if n <= before]
    if not backups or not truth.knows_distances:
        return None
    # The step before a back-up names the node at which the rollout ended.
    ends = story.steps[backups[-1] - 1].change.focus[:1]
    path = story.path(ends[0]) if ends else []
    if node not in path:
        return None
    for here, taken in pairwise(path[path.index(node) :]):
        if not _is_on_course(blame, taken):
            return _wrong_turn(blame, here, taken, backups[-1])
    return _wrong_turn(blame, path[-1], None, backups[-1])


def _is_on_course(blame: Blame, node: int) -> bool:
    return blame.truth.fact(node).mark != IMPOSSIBLE and blame.truth.came_by_a_best_move(node)


def _wrong_turn(blame: Blame, here: int, taken: int | None, end: int) -> Finding | None:
    story, truth = blame.story, blame.truth
    asked = [call.step for call in story.calls_about(here, "policy") if call.step < end]
    if not asked or not (best := truth.best_moves(here)):
        return None
    step = asked[-1] if taken is None else story.born(taken)
    calls = [call for call in story.calls_in(step, "policy") if call.node == here]
    if not calls or story.steps[step].change.phase != "simulate":
        return None
    offered = [id for id in story.children(here) if story.born(id) == step]
    start = f"Its Q came from a rollout that went wrong at {blame.name(here)}:"
    if taken is not None and truth.fact(taken).mark == IMPOSSIBLE:
        found = blame.invention(taken)
        found.explanation = f"{start} it continued with an impossible state. {found.explanation}"
        return found
    good = [id for id in offered if _is_on_course(blame, id)]
    if good and taken is not None:
        return _passed_over(blame, start, good, taken)
    named = {truth.means(here, action) for call in calls for action in story.moves_read(call)}
    if named & {move.action for move in best}:
        return None
    said = f"{start} the policy proposed no good move there. {blame.would_do(here, best)}"
    return Finding(causes.POLICY, said, step, here, calls[::-1], move=best[0].action)


def _passed_over(blame: Blame, start: str, good: list[int], taken: int) -> Finding | None:
    story = blame.story
    chosen = (n for n, s in enumerate(story.steps) if s.change.phase == "simulate")
    step = next((n for n in chosen if story.steps[n].change.focus == [taken]), None)
    if step is None:
        return None
    node = min(good, key=lambda id: story.rank(story.at(id, "value", step)))
    own, other = (story.at(id, "value", step) for id in (node, taken))
    calls, others = (story.calls_about(id, "evaluator") for id in (node, taken))
    if not (calls and (flaw := flaw_of(blame.truth, taken, node))):
        return None
    said = (
        f"{start} {blame.name(node)} was the better move, but had {number(own)}, against "
        f"{number(other)} for {blame.name(taken)}, {flaw}."
    )
    cause = causes.TIE if story.rank(own) == story.rank(other) else causes.EVALUATOR
    return Finding(cause, said, step, node, calls, force=node, other_calls=others)
