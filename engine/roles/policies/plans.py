"""A policy asked for all the remaining moves at once."""

from collections.abc import Sequence

from engine.core.model import EXACT, Question, Request
from engine.core.node import Node
from engine.core.search import Search
from engine.core.task import Move
from engine.record.calls import Reply
from engine.roles.consult import consult, request
from engine.roles.policies.moves import show_moves
from engine.sentences.steps import Flaw

MAX_PLAN = 1000


def plan_request(search: Search, node: Node, aloud: bool = True) -> Request:
    task, kind = search.task, "plan" if aloud else "answer"
    words = {"format": task.move_format, "how": task.plan_format if aloud else task.answer_format}
    return request(search, node, node, kind, Question(kind, node.state), None, **words)


def ask_for_plans(
    search: Search, requests: Sequence[Request], role: str = "policy"
) -> list[list[Move] | None]:
    task = search.task
    if search.model(role) == EXACT:
        return [_downhill(search, asked.question.state) for asked in requests]

    def read(text: str, asked: Request, reply: Reply) -> list[Move] | None:
        reader = task.read_cut_plan if reply.finish_reason == "length" else task.read_plan
        if len(plan := reader(text, asked.question.state)) > MAX_PLAN:
            search.draft.note_flaw(Flaw.TOO_LONG)
            return []
        return plan or None

    return consult(search, role, requests, read, show_moves)


def _downhill(search: Search, state: object) -> list[Move]:
    """With no model, a plan is to follow the heuristic without ever turning back."""
    task, plan, seen = search.task, list[Move](), {state}
    while len(plan) < task.horizon and not task.is_goal(state):
        if not (moves := [move for move in task.moves(state) if move.state not in seen]):
            break
        plan.append(min(moves, key=lambda move: move.cost + task.heuristic(move.state)))
        seen.add(state := plan[-1].state)
    return plan


def numbered(actions: Sequence[str]) -> str:
    return "\n".join(f"{number}. {action}" for number, action in enumerate(actions, 1))


def play(search: Search, state: object, actions: Sequence[str]) -> object | None:
    """Where a plan leads by the rules; None if one of its moves is illegal."""
    for action in actions:
        if not (move := search.task.apply(state, action)):
            return None
        state = move.state
    return state
