"""Backpropagation in MCTS: visits, and values by the recipe's rule."""

from collections import Counter
from collections.abc import Sequence

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.procedures.mcts import choices, is_terminal
from engine.procedures.select import is_goal
from engine.record.steps import Row
from engine.sentences.steps import Say
from engine.sentences.template import Phrase

COLUMNS = ("reward", "Q before", "Q now", "visits")
RULES = {"max": Say.BY_MAX, "children": Say.BY_CHILDREN}


class Returns(Counter[Node]):
    """How many rewards each node's value is the mean of."""


def updated_Q(Q: float, reward: float, n: int) -> float:
    return Q + (reward - Q) / n


def back_up(
    search: Search, end: Node, reward: float | None, rule: str = "mean", discount: float = 1
) -> Steps[None]:
    """Bring one reward to every node from `end` up to the root, discounted for each move."""
    path = search.line(end)
    if reward is None:
        return back_up_returns(search, path, [None] * len(path), Say.NO_REWARD(), rule, discount)
    reward, discounted = float(reward), bool(reward and discount != 1)
    returns = [round(reward * discount**n, 9) for n in reversed(range(len(path)))]
    what = Say.ONE_REWARD(reward=reward, discounted=discounted, discount=discount)
    return back_up_returns(search, path, returns, what, rule, discount)


def _new_value(node: Node, reward: float, returns: int, rule: str, discount: float) -> float:
    if rule == "children":
        valued = [(c.visits, c.value) for c in choices(node) if c.visits and c.value is not None]
        if valued:
            return discount * sum(n * value for n, value in valued) / sum(n for n, _ in valued)
    if node.value is None or returns == 1:
        return reward
    return max(node.value, reward) if rule == "max" else updated_Q(node.value, reward, returns)


def back_up_returns(
    search: Search,
    path: list[Node],
    returns: Sequence[float | None],
    what: Phrase,
    rule: str,
    discount: float,
) -> Steps[None]:
    """Each node of the path gets its own return."""
    end, counts, rows = path[-1], search.own(Returns), []
    won, has_rollout = is_goal(search, end), False
    for node, reward in zip(reversed(path), reversed(returns), strict=True):
        if node.status == "rollout":
            has_rollout = True
            search.update(node, status="open" if won else "discarded")
            if not won:
                continue
        before = node.value
        if reward is None:
            search.update(node, visits=node.visits + 1)
        else:
            counts[node] += 1
            value = round(_new_value(node, reward, counts[node], rule, discount), 9)
            search.update(node, value=value, visits=node.visits + 1)
        rows.append(Row(node.id, search.label(node), [reward, before, node.value, node.visits]))
    if won:
        search.update(end, status="goal" if search.task.knows_success else "answered")
    elif end.status == "open" and is_terminal(search, end):
        search.update(end, status="dead")
    says = [Say.BACKED_UP(what=what, nodes=len(rows)), RULES[rule]() if rule in RULES else ""]
    if has_rollout:
        says.append(Say.ROLLOUT_STAYS() if won else Say.ROLLOUT_DROPPED())
    focus = end if won or not has_rollout else path[len(rows) - 1]
    yield search.step("backup", [focus], says, COLUMNS, rows[::-1])
