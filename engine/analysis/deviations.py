"""Where a run departs from textbook search.

The kinds follow section 8 of "A Survey on LLM Test-Time Compute via Search". Each detector reads
recorded steps and the truth, so it serves any run, and says nothing where the truth is unknown.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from engine.analysis import costs
from engine.analysis.ground_truth import (
    DEAD_END,
    IMPOSSIBLE,
    OPTIMAL,
    TOLERANCE,
    GroundTruth,
    Truth,
)
from engine.analysis.story import Story
from engine.core.model import SERVICES
from engine.offers import Offer
from engine.record.replay import node_label
from engine.record.spec import Trait
from engine.record.steps import Rule
from engine.text import clipped, count, number

MOST_OF_A_KIND = 40
FEW_MOVES = 50
# Self-consistency's usual number of chains.
CHAINS = 5
# Scores point the wrong way if an optimal node outranks another less often than this.
INVERTED, ENOUGH_SCORES = 0.3, 8

Found = Iterator[tuple[int, int | None, str]]


class Deviation(NamedTuple):
    step: int
    node: int | None
    kind: str
    title: str
    sentence: str


def _name(story: Story, node: int) -> str:
    label = node_label(story.tree[node], story.display.label)
    return "the start" if story.tree[node]["parent"] is None else f"“{clipped(label, 50)}”"


def _scored_at(story: Story, node: int) -> int | None:
    """The step in which a model scored the node."""
    calls = story.calls_about(node, "evaluator")
    return calls[0].step if calls and story.score(node) is not None else None


def _searches(story: Story) -> bool:
    return Trait.NO_SEARCH not in story.traits


def sampled_actions(truth: Truth) -> Found:
    story = truth.story
    for node in story.tree if _searches(story) else []:
        steps = story.expansions(node)
        calls = [call for call in story.calls_about(node, "policy") if call.step in steps]
        if not (calls and truth.is_good(node) and (wanted := truth.onward(node))):
            continue
        named = [action for call in calls for action in story.moves_read(call)]
        named += [story.tree[child]["action"] or "" for child in story.children(node)]
        meant = {truth.means(node, action) for action in named if action}
        answered = meant or not all(story.reading(call).unread for call in calls)
        if answered and not meant & {move.action for move in wanted}:
            said = f"At {_name(story, node)} the model left out every move that leads to the goal"
            yield steps[-1], node, f"{said}, such as “{clipped(wanted[0].action, 50)}”."


def informed(truth: Truth) -> Found:
    story = truth.story
    names = {Trait.NAMED_BFS: "BFS", Trait.NAMED_DFS: "DFS"}
    name = next((names[trait] for trait in story.traits if trait in names), None)
    asked = (call for call in story.calls.values() if call.role == "evaluator")
    if name and (call := next(asked, None)):
        said = (
            f"Textbook {name} never looks at how good a state is. This version asks a model to "
            "score states."
        )
        yield call.step, call.node, said


def pruned_solution(truth: Truth) -> Found:
    story = truth.story
    for at, step in enumerate(story.steps):
        cut = [patch.id for patch in step.change.patches if patch.status == "pruned"]
        kept = [node for node in step.change.focus if node not in cut]
        if step.change.phase != "prune" or any(truth.fact(n).mark == OPTIMAL for n in kept):
            continue
        for node in cut:
            if _scored_at(story, node) and truth.fact(node).mark == OPTIMAL:
                said = (
                    f"The search prunes {_name(story, node)}, which has a value of "
                    f"{number(story.score(node))}"
                )
                tie = " It lost a tie." if step.why.tie else ""
                yield at, node, f"{said}, although it is on an optimal path to the goal.{tie}"
                break


def overestimate(truth: Truth) -> Found:
    story = truth.story
    for node in story.tree if story.display.lower_is_better else []:
        for step, h in story.history(node, "h")[:1]:
            fact = truth.fact(node)
            if h is not None and fact.mark == OPTIMAL and h > fact.to_go + TOLERANCE:
                said = f"h({_name(story, node)}) = {number(h)}, but the true cost to go is"
                yield (
                    step,
                    node,
                    f"{said} {number(fact.to_go)}. So a costlier path may be found first.",
                )


def wrong_way(truth: Truth) -> Found:
    story, by_step = truth.story, dict[int, list[int]]()
    for node in story.tree:
        if step := _scored_at(story, node):
            by_step.setdefault(step, []).append(node)
    if sum(map(len, by_step.values())) < ENOUGH_SCORES:
        return
    if (auc := costs.calibration(truth)["auc"]) is None or auc >= INVERTED:
        return
    for step, nodes in by_step.items():
        first, *_, last = sorted(nodes * 2, key=lambda node: story.rank(story.score(node)))
        marks = truth.fact(first).mark, truth.fact(last).mark
        if marks[0] not in (OPTIMAL, None) and marks[1] == OPTIMAL:
            good, bad = (f"{_name(story, n)} at {number(story.score(n))}" for n in (last, first))
            better = "lower" if story.display.lower_is_better else "higher"
            yield (
                step,
                last,
                f"The search treats {better} as better, so it ranks {bad} above {good}.",
            )


def not_bellman(truth: Truth) -> Found:
    """A child may not promise more than its parent's score allows for."""
    story = truth.story
    scores = {n: story.score(n) or 0.0 for n in story.tree if _scored_at(story, n)}
    half_the_scale = (max(scores.values(), default=0) - min(scores.values(), default=0)) / 2
    for node, score in scores.items():
        # The score of a move, given before its outcome, is a reward and not a value.
        step = _scored_at(story, node) or 0
        if (parent := story.tree[node]["parent"]) not in scores or story.arrival(node) > step:
            continue
        above, below = _name(story, parent), _name(story, node)
        cost = (story.tree[node]["g"] or 0) - (story.tree[parent]["g"] or 0)
        if story.display.lower_is_better and scores[parent] > cost + score + TOLERANCE:
            said = (
                f"{above} is estimated to be {number(scores[parent])} from the goal, yet a move "
                "of cost"
            )
            yield (
                step,
                node,
                f"{said} {number(cost)} leads to {below}, estimated to be {number(score)}.",
            )
        elif not story.display.lower_is_better and score - scores[parent] > half_the_scale > 0.2:
            said = f"{above} has a value of {number(scores[parent])}, yet its child {below} gets"
            yield (
                step,
                node,
                f"{said} {number(score)}. A true (Bellman) value would be as good as that of the "
                "best child.",
            )


def imagined_state(truth: Truth) -> Found:
    story = truth.story
    for id, node in story.tree.items():
        first = node["imagined"] and node["parent"] is not None
        if first and truth.fact(id).mark == IMPOSSIBLE != truth.fact(node["parent"]).mark:
            action, state = (clipped(node[part] or "", 70) for part in ("action", "state"))
            said = f"The model says that “{action}” leads to “{state}”."
            yield story.arrival(id), id, f"{said} By the task's rules, it does not."


def no_way_back(truth: Truth) -> Found:
    story = truth.story
    for at, step in enumerate(story.steps):
        for node in step.change.focus[:1] if step.change.phase == "act" else []:
            parent = story.tree[node]["parent"]
            if parent is not None and truth.fact(node).mark == DEAD_END and truth.is_good(parent):
                said = (
                    f"“{clipped(story.tree[node]['action'] or '', 50)}” is made in the real "
                    "environment"
                )
                yield at, node, f"{said}, and after it the goal can never be reached."


def tied_scores(truth: Truth) -> Found:
    for at, step in enumerate(truth.story.steps):
        rows = [row.cells for row in step.why.rows if len(row.cells) >= 4]
        if step.why.rule is Rule.UPPER_BOUND and step.change.focus and len(rows) > 1:
            visits, values = ([cells[index] for cells in rows] for index in (-4, -3))
            if all(visits) and len(set(values)) == 1:
                said = f"The {len(rows)} children have the same Q, so only the visit counts decide"
                yield at, step.change.focus[0], f"{said}: the search visits them one after another."


def search_overhead(truth: Truth) -> Found:
    story = truth.story
    calls = sum(call.role == "policy" or call.role == "evaluator" for call in story.calls.values())
    solved = any(node["status"] in ("goal", "answered") for node in story.tree.values())
    if _searches(story) and story.finish and not solved and calls > CHAINS:
        # The header counts every call: the transition's too, and the sandbox's.
        total, asked = len(story.calls), sum(c.model not in SERVICES for c in story.calls.values())
        spent = f"{asked:,} calls to a model, of {total:,} in total," if asked < total else None
        said = f"{spent or count(total, 'call')} did not produce a right answer."
        yield (
            story.finish,
            None,
            f"{said} The same number of calls could sample {asked:,} whole chains of thought.",
        )


def repeated_call(truth: Truth) -> Found:
    story, first, flagged = truth.story, dict[tuple[str | None, ...], int](), set[int]()
    unparsed = {call for step in story.steps for call in step.change.unparsed}
    # Where nodes are not moves, equal texts need not be one state.
    has_states = _searches(story) and Trait.DERIVED not in story.traits
    for call in story.calls.values() if has_states else []:
        # An unreadable reply is worth asking for again.
        if call.node not in story.tree or call.role == "transition" or call.id in unparsed:
            continue
        if not (state := story.at(call.node, "state", call.step)):
            continue
        if (
            first.setdefault((call.role, state), call.node) != call.node
            and call.step not in flagged
        ):
            flagged.add(call.step)
            said = f"The {call.role} is asked about “{clipped(state, 70)}” again"
            yield (
                call.step,
                call.node,
                f"{said}. Node {first[call.role, state]} had the same state.",
            )


def needless_policy(truth: Truth) -> Found:
    story = truth.story
    if not (isinstance(truth, GroundTruth) and Offer.MOVES in truth.task.offers):
        return
    for step in story.expansions(0)[:1] if _searches(story) else []:
        calls, moves = story.calls_in(step, "policy"), len(truth.task.moves(truth.task.initial))
        if calls and moves <= FEW_MOVES:
            said = f"The search spends {count(len(calls), 'call')} asking for moves."
            yield (
                step,
                0,
                f"{said} The task's rules can list the {count(moves, 'legal move')} with no call.",
            )


DETECTORS: dict[str, tuple[str, Callable[[Truth], Found]]] = {
    "sampled-actions": ("Sampling missed every good move", sampled_actions),
    "informed": ("An “uninformed” search uses scores", informed),
    "pruned-solution": ("A solution is pruned", pruned_solution),
    "overestimate": ("The heuristic is not admissible", overestimate),
    "wrong-way": ("The scores point the wrong way", wrong_way),
    "not-bellman": ("Not a Bellman value", not_bellman),
    "imagined-state": ("An imagined transition", imagined_state),
    "no-way-back": ("A move that cannot be undone", no_way_back),
    "tied-scores": ("The scores tie", tied_scores),
    "search-overhead": ("The search was not worth its calls", search_overhead),
    "repeated-call": ("A repeated call", repeated_call),
    "needless-policy": ("A model lists moves that the rules could list", needless_policy),
}


def deviations_of(truth: Truth, kinds: tuple[str, ...] = tuple(DETECTORS)) -> list[Deviation]:
    """In order of step."""
    story = truth.story
    if story.display.evolution:
        return []
    if not (story.calls or any(step.change.heuristics for step in story.steps)):
        # With no model and no written heuristic only this can apply, and it needs no truth.
        kinds = tuple(kind for kind in kinds if kind == "tied-scores")
    found = [
        Deviation(step, node, kind, DETECTORS[kind][0], sentence)
        for kind in kinds
        for step, node, sentence in islice(DETECTORS[kind][1](truth), MOST_OF_A_KIND)
        if step < len(story.steps)
    ]
    return sorted(found, key=lambda deviation: deviation.step)
