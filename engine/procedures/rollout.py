"""Simulation in MCTS: playing on from a leaf, and what the result is worth."""

from typing import Any

from engine.core.model import EXACT
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.task import Rules
from engine.offers import Offer
from engine.procedures.evaluate import reward, scores_of
from engine.procedures.expand import grow
from engine.procedures.mcts import is_terminal
from engine.procedures.select import is_goal, is_success, pick_best
from engine.roles.consult import Reflections
from engine.roles.evaluators.measures import FEEDBACK
from engine.roles.evaluators.reviews import reflect_on
from engine.roles.services import Services
from engine.sentences.steps import Say

KEPT_REFLECTIONS = 3


def random_rollout(
    search: Search, start: Node, length: int, world: Rules[Any] | None = None
) -> Steps[Node]:
    """Play random legal moves from `start`, by the rules or in `world`; return where they end."""
    if is_terminal(search, start):
        return start
    task, node, rng = world or search.task, start, search.random("rollout")
    visited = {earlier.state for earlier in search.line(start)}
    deepest = min(start.depth + length, search.depth_limit)
    while node.depth < deepest and not is_goal(search, node):
        if not (moves := [move for move in task.moves(node.state) if move.state not in visited]):
            break
        node = search.add(node, rng.choice(moves), status="rollout")
        visited.add(node.state)
    moves_made, won = node.depth - start.depth, is_goal(search, node)
    says = Say.PLAYED(moves=moves_made, start=search.name(start), goal=won, node=search.name(node))
    yield search.step("simulate", [node], says)
    return node


def guided_rollout(search: Search, start: Node) -> Steps[Node]:
    """Sample moves, value them and take the best, until the attempt ends. Returns where."""
    node = start
    while _can_go_on(search, node):
        children = yield from grow(search, [node], rollout=True)
        yield from reward(search, children)
        best = yield from pick_best(search, children)
        for child in children:
            if child is not best and child.status == "rollout":
                search.update(child, status="discarded")
        if not best:
            break
        node = best
    return node


def _can_go_on(search: Search, node: Node) -> bool:
    if node.status not in ("open", "rollout") or node.depth >= search.depth_limit:
        return False
    return not (is_goal(search, node) or search.task.is_over(node.state))


def estimate(search: Search, node: Node) -> Steps[float | None]:
    """1 at a goal and the lowest score at a dead end; anywhere else, the evaluator's guess."""
    evaluator = search.roles.evaluator
    assert evaluator
    if is_success(search, node):
        return evaluator.won
    if node.status in ("dead", "pruned") or node.state is None or search.task.is_over(node.state):
        return evaluator.lost
    if node.status == "answered" and node.reward is not None:
        return node.reward
    [score] = scores_of(search, [node])
    search.update(node, reward=score)
    label = evaluator.label(search, [node])
    says = Say.ESTIMATED(node=search.name(node), evaluator=label, value=node.reward)
    yield search.step("evaluate", [node], says)
    return score


def feedback(search: Search, node: Node) -> Steps[float | None]:
    """The environment's reward for the attempt that ended at `node`, where it can give one."""
    task, name = search.task, search.name(node)
    has_tests = Offer.TESTS in task.offers
    reward: float | None = float(is_goal(search, node))
    if node.status == "answered" and has_tests and node.visits:
        reward, result = node.reward, Say.TESTED_BEFORE()
    elif reward and has_tests:
        errors = task.public_test_errors(node.state, Services(search, node))
        search.update(node, reward=(reward := errors.count(None) / len(errors)))
        first = next(filter(None, errors), "")
        result = Say.TESTED(passed=errors.count(None), tests=len(errors), error=first)
    elif reward and not task.knows_success:
        reward, result = node.reward, Say.UNCHECKED(node=name)
    else:
        result = Say.ATTEMPT_ENDS(node=name, won=bool(reward))
    search.draft.why.feedback |= has_tests or task.knows_success
    yield search.step("observe", [node], Say.REWARDED(result=result, reward=reward))
    return reward


def final_reward(search: Search, node: Node) -> Steps[float | None]:
    """The environment's, unless another evaluator has been put in its place."""
    return (feedback if search.roles.evaluator is FEEDBACK else estimate)(search, node)


def succeeded(search: Search, node: Node, reward: float | None, threshold: float = 1) -> bool:
    """A goal, a program that passes every public test, or an answer that is valued highly."""
    enough = 1 if Offer.TESTS in search.task.offers else threshold
    return is_success(search, node) or (is_goal(search, node) and (reward or 0) >= enough)


def reflect(
    search: Search, node: Node, memory: int = KEPT_REFLECTIONS, with_attempt: bool = False
) -> Steps[None]:
    """Have the model draw a lesson from a failed attempt, for later prompts to repeat."""
    if search.model("evaluator") == EXACT or node.state is None:
        return
    if lesson := reflect_on(search, node):
        moves, lessons = "; ".join(node.actions(search.root.depth)), search.own(Reflections)
        lessons[:] = [*lessons, f"({moves}) {lesson}" if with_attempt else lesson][-memory:]
    yield search.step("observe", [node], Say.REFLECTED(lesson=lesson))
