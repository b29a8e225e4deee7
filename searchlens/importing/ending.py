"""A foreign run's last step. Only a known task's judge can call the run solved."""

from functools import cache, partial
from typing import Any

from engine.procedures.ends import Outcome
from engine.tasks.base import Move, Offer, Task
from searchlens.importing.recording import Recording

MAX_JUDGED = 200
CLAIMS = ("goal", "answered")


def finish(recording: Recording, task: Task[Any] | None, remark: str = "") -> Outcome:
    claimed = [n for status in CLAIMS for n in _having(recording, status)]
    # Judging a program means running it, and an import runs no code.
    if task and task.has_judge and Offer.TESTS not in task.offers:
        outcome, focus = _judged(recording, task, claimed)
    else:
        sentence = f"The search ended at {recording.name(claimed[0])}." if claimed else ""
        why_not = "This task's answers are not judged here" if task else "The task is not known"
        sentence = f"{sentence or 'The search ended.'} {why_not}, so there is no verdict."
        outcome, focus = Outcome("finished", sentence), claimed[:1]
    outcome.message = f"{outcome.message} {remark}".strip()
    recording.step("finish", focus, outcome.message)
    return outcome


def _having(recording: Recording, status: str) -> list[int]:
    return [node for node, known in enumerate(recording.nodes) if known["status"] == status]


def _judged(recording: Recording, task: Task[Any], claimed: list[int]) -> tuple[Outcome, list[int]]:
    moves = _true_moves(recording, task)
    # Many logs mark no goal, so a node that really is one counts too.
    reached = [node for node, move in moves.items() if task.is_goal(move.state)]
    ends, reasons = list(dict.fromkeys([*claimed, *reached]))[:MAX_JUDGED], []
    for end in ends:
        if end not in moves:
            reasons.append("A step on the way there is no legal move, or could not be read.")
        else:
            solution = task.solution([moves[node] for node in _way_to(recording, end)])
            if (check := task.check(solution)).correct:
                recording.update(end, status="goal")
                sentence = f"Solved: the judge accepts the way to {recording.name(end)}."
                return Outcome("solved", sentence, solution, check.cost), [end]
            reasons.append(check.reason)
        recording.update(end, status="rejected")
    if not ends:
        return Outcome("failed", "No solution: no line of legal moves reaches the goal."), []
    sentence = f"The search offers {recording.name(ends[0])}, but the judge rejects it."
    return Outcome("failed", f"{sentence} {reasons[0]}"), ends[:1]


def _way_to(recording: Recording, node: int) -> list[int]:
    way = []
    while (parent := recording.nodes[node]["parent"]) is not None:
        way.append(node)
        node = parent
    return way[::-1]


def _true_moves(recording: Recording, task: Task[Any]) -> dict[int, Move]:
    """The move into each node that can really be reached from the start."""
    moves: dict[int, Move] = {}
    read = cache(partial(_move_into, task))
    for node, known in sorted(enumerate(recording.nodes), key=lambda pair: pair[1]["depth"]):
        if known["parent"] is None:
            moves[node] = Move("", task.initial)
        elif known["parent"] in moves:
            move = read(moves[known["parent"]].state, known["action"], known["state"])
            if move and move.state is not None:
                moves[node] = move
    return moves


def _move_into(task: Task[Any], before: Any, action: str | None, text: str | None) -> Move | None:
    """A log may word its moves loosely, or give only their outcomes."""
    if action:
        if move := task.foresee(before, action):
            return move
        for read in task.read_moves(action, before)[:1]:
            return task.foresee(before, read.action)
    if Offer.RULES not in task.offers or (state := task.read_state(text or "")) is None:
        return None
    return next((move for move in task.moves(before) if move.state == state), None)
