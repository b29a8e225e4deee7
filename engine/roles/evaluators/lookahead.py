"""Evaluators that sample further plans or outcomes, and compare."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from engine.core.model import EXACT
from engine.core.node import Node
from engine.core.parts import Evaluator
from engine.core.search import Search
from engine.core.task import Move
from engine.offers import Offer
from engine.roles.consult import in_groups
from engine.roles.evaluators.prompted import settled
from engine.roles.evaluators.reviews import review_plans
from engine.roles.policies.plans import ask_for_plans, plan_request, play

SAMPLES = 3
DISCOUNT = 0.9


def _samples(search: Search) -> int:
    return search.roles.settings.samples or SAMPLES


def _plans(
    search: Search, nodes: Sequence[Node], samples: int, role: str
) -> dict[Node, list[list[Move]]]:
    """The readable plans from each node. From a finished one, the plan is to stop."""
    going = [node for node in nodes if not search.task.is_goal(node.state)]
    requests = [r for node in going for r in [plan_request(search, node)] * samples]
    groups = dict(
        zip(going, in_groups(ask_for_plans(search, requests, role), samples), strict=True)
    )
    return {node: [p for p in groups.get(node, [[]]) if p is not None] for node in nodes}


class StrongPolicy(Evaluator):
    name = "strong-policy"
    about = (
        "The best discounted reward among plans from the evaluator's model, which stands in for "
        "an optimal policy."
    )

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        going = [node for node in nodes if settled(self, search, node) is None]
        plans = _plans(search, going, _samples(search), "evaluator")
        pairs = [(node, [m.action for m in plan]) for node in going for plan in plans[node]]
        given = search.roles.settings.discount
        discount = DISCOUNT if given is None else given
        returns: dict[Node, dict[str, list[float]]] = {node: {} for node in going}
        for (node, actions), reward in zip(pairs, self._rewards(search, pairs), strict=True):
            if reward is not None:
                returns[node].setdefault(str(actions), []).append(discount ** len(actions) * reward)
        # Marks of one plan are averaged; the best is taken only over different plans.
        best = {
            node: max((round(fmean(marks), 6) for marks in by_plan.values()), default=None)
            for node, by_plan in returns.items()
        }
        return [best.get(node, settled(self, search, node)) for node in nodes]

    def _rewards(self, search: Search, plans: list[tuple[Node, list[str]]]) -> list[float | None]:
        """From the rules where plans can be tried out; elsewhere from the model's review."""
        if not {Offer.RULES, Offer.UNDO} <= search.task.offers:
            return review_plans(search, [(node, node, actions) for node, actions in plans])
        if plans and search.model("evaluator") != EXACT:
            search.draft.why.feedback = True
        ends = [play(search, node.state, actions) for node, actions in plans]
        return [float(end is not None and search.task.is_goal(end)) for end in ends]


class Imagination(Evaluator):
    name = "imagination"
    about = "How much of the whole plan that the policy imagines is already done."

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        """An unchecked answer is measured against the plan imagined just before it."""
        starts = {
            node: node.parent if node.parent and search.task.is_goal(node.state) else node
            for node in nodes
            if settled(self, search, node) is None
        }
        plans = _plans(search, list(dict.fromkeys(starts.values())), 1, "policy")
        scores = {
            node: round(node.depth / (start.depth + len(plans[start][0]) or 1), 6)
            if plans[start]
            else None
            for node, start in starts.items()
        }
        return [scores.get(node, settled(self, search, node)) for node in nodes]


class PlanMatch(Evaluator):
    name = "plan-match"
    about = "How far the path agrees with a plan that the policy makes from the root."
    values_moves = True

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        if not (plans := _plans(search, [search.root], 1, "policy")[search.root]):
            return [None] * len(nodes)
        plan = [move.action for move in plans[0]]
        paths = [node.actions(search.root.depth) for node in nodes]
        return [round(common_subsequence(path, plan) / (len(path) or 1), 6) for path in paths]


class Agreement(Evaluator):
    name = "agreement"
    about = (
        "Self-consistency: how well answers sampled from this node agree with each other, or with "
        "the node's own answer if it has one."
    )

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        return [self._share(search, node) for node in nodes]

    def _share(self, search: Search, node: Node) -> float | None:
        if (known := settled(self, search, node)) is not None:
            return known
        task, start, own = search.task, node, None
        if task.is_goal(node.state) and node.parent:
            start, own = node.parent, task.answer_of(node.moves())
        plans = _plans(search, [start], _samples(search), "policy")[start]
        answers = Counter(task.answer_of([*start.moves(), *plan]) for plan in plans)
        if not answers:
            return None
        return round((max(answers.values()) if own is None else answers[own]) / len(plans), 6)


class OutcomeConsistency(Evaluator):
    name = "outcome-consistency"
    about = "How often the transition, asked again, gives the same outcome."

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        samples = _samples(search)
        doubted = {node: node.parent for node in nodes if node.imagined and node.parent}
        asked = [(doubted[n], Move(str(n.action), None)) for n in doubted for _ in range(samples)]
        groups = in_groups(search.roles.transition.carry_out(search, asked), samples)
        scores: dict[Node, float | None] = {}
        for node, group in zip(doubted, groups, strict=True):
            same = [move.state == node.state for move in group if isinstance(move, Move)]
            scores[node] = round(sum(same) / len(same), 6) if same else None
        return [scores.get(node, 1.0) for node in nodes]


def common_subsequence(ours: Sequence[str], theirs: Sequence[str]) -> int:
    """The length of the longest one."""
    row = [0] * (len(theirs) + 1)
    for item in ours:
        above, row = row, [0]
        for index, other in enumerate(theirs):
            row.append(above[index] + 1 if item == other else max(above[index + 1], row[-1]))
    return row[-1]
