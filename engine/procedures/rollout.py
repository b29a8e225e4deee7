"""Simulation in MCTS: playing on from a leaf, and what the result is worth."""

from typing import Any

from engine.models.base import EXACT
from engine.node import Node
from engine.procedures.evaluate import reward, scores_of
from engine.procedures.expand import expand_in_rollout
from engine.procedures.mcts import is_terminal
from engine.procedures.select import is_goal, is_success, pick_best
from engine.roles.programs import completion_of, run_tests
from engine.roles.reviews import reflect_on
from engine.search import Search, Steps
from engine.tasks.base import Task
from engine.tasks.code import Code
from engine.text import clipped, count, number

KEPT_REFLECTIONS = 3


def random_rollout(
    search: Search, start: Node, length: int, world: Task[Any] | None = None
) -> Steps[Node]:
    """Play random legal moves from `start`, by the rules or in `world`; return where they end."""
    if is_terminal(search, start):
        return start
    task, node, rng = world or search.task, start, search.random("rollout")
    visited = {earlier.state for earlier in search.line(start)}
    while node.depth < min(start.depth + length, search.depth_limit) and not is_goal(search, node):
        if not (moves := [move for move in task.moves(node.state) if move.state not in visited]):
            break
        node = search.add(node, rng.choice(moves), status="rollout")
        visited.add(node.state)
    sentence = (
        f"Played {count(node.depth - start.depth, 'random move')} from {search.name(start)}, "
        f"ending at {'the goal' if is_goal(search, node) else search.name(node)}."
    )
    yield search.step("simulate", [node], sentence)
    return node


def guided_rollout(search: Search, start: Node) -> Steps[Node]:
    """Sample moves, value them and take the best, until the attempt ends. Returns where."""
    node = start
    while _can_go_on(search, node):
        children = yield from expand_in_rollout(search, node)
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


def complete(search: Search, node: Node) -> Steps[Node]:
    """Have the model finish the program. The result hangs off the tree, and is never selected."""
    if node.status == "pruned" or is_goal(search, node):
        return node
    if not (move := completion_of(search, node)):
        yield search.step("simulate", [node], "The model did not complete the program.")
        return node
    program = search.add(node, move)
    program.available = False
    lines = count(len(move.state.text.strip().splitlines()), "line")
    yield search.step("simulate", [program], f"The model completed the program, to {lines}.")
    return program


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
    sentence = (
        f"With no outcome to go by, {search.name(node)} is worth its {label}: {number(score)}."
    )
    yield search.step("evaluate", [node], sentence)
    return score


def feedback(search: Search, node: Node) -> Steps[float | None]:
    """The environment's reward for the attempt that ended at `node`, where it can give one."""
    task, name = search.task, search.name(node)
    reward: float | None = float(is_goal(search, node))
    if node.status == "answered" and isinstance(task, Code) and node.visits:
        reward, result = node.reward, "The program has been tested already"
    elif reward and isinstance(task, Code):
        errors = run_tests(search, node, task.source(node.state), task.public_tests)
        reward = errors.count(None) / len(errors)
        search.update(node, reward=reward)
        first = next((f" ({clipped(error, 80)})" for error in errors if error), "")
        result = f"The program passes {errors.count(None)} of {len(errors)} public tests{first}"
    elif reward and not task.knows_success:
        reward, result = node.reward, f"Nothing can check {name}, so its own value stands"
    else:
        result = f"The attempt ending at {name} {'reaches the goal' if reward else 'fails'}"
    if isinstance(task, Code) or task.knows_success:
        search.note_feedback()
    yield search.step("observe", [node], f"{result}: reward {number(reward)}.")
    return reward


def succeeded(search: Search, node: Node, reward: float | None) -> bool:
    """A goal, a program that passes every public test, or an answer that is valued highly."""
    enough = 1 if isinstance(search.task, Code) else getattr(search.settings, "threshold", 1)
    return is_success(search, node) or (is_goal(search, node) and (reward or 0) >= enough)


def reflect(search: Search, node: Node, with_attempt: bool = False) -> Steps[None]:
    """Have the model draw a lesson from a failed attempt, for later prompts to repeat."""
    if search.model("evaluator") == EXACT or node.state is None:
        return
    if lesson := reflect_on(search, node):
        moves = "; ".join(node.actions(search.root.depth))
        remembered = f"({moves}) {lesson}" if with_attempt else lesson
        kept = getattr(search.settings, "memory", KEPT_REFLECTIONS)
        search.reflections = [*search.reflections, remembered][-kept:]
    sentence = f"Reflected on the failure: “{lesson}”" if lesson else "No reflection came back."
    yield search.step("observe", [node], sentence)
