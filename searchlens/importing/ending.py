"""The last step of a foreign run that has no verdict of its own. A known task's judge gives one."""

from functools import cache, partial
from typing import Any

from engine.analysis.ground_truth import move_into
from engine.core.task import Move
from engine.errors import BadInput
from engine.offers import Offer
from engine.record.steps import Outcome
from engine.tasks.base import Task
from engine.text import clipped
from searchlens.importing.tree_builder import Recording

MAX_JUDGED = 200
CLAIMS = ("goal", "answered")


def finish(recording: Recording, task: Task[Any] | None, remark: str = "") -> Outcome:
    claimed = [n for status in CLAIMS for n in _having(recording, status)]
    # Judging a program means running it, and an import runs no code.
    if task and task.has_judge and not task.judge_runs_code:
        outcome, focus = _judged(recording, task, claimed)
    else:
        sentence = f"The search ended at {recording.name(claimed[0])}." if claimed else ""
        why_not = "This task's answers are not graded here" if task else "The task is not known"
        sentence = f"{sentence or 'The search ended.'} {why_not}, so there is no verdict."
        outcome, focus = Outcome("finished", sentence), claimed[:1]
    outcome.message = f"{outcome.message} {remark}".strip()
    recording.step("finish", focus, outcome.message)
    return outcome


def _having(recording: Recording, status: str) -> list[int]:
    return [node for node, known in enumerate(recording.nodes) if known["status"] == status]


def _judged(recording: Recording, task: Task[Any], claimed: list[int]) -> tuple[Outcome, list[int]]:
    _check_start(recording, task)
    moves = _true_moves(recording, task)
    # Many logs mark no goal, so a node that really is one counts too.
    reached = [node for node, move in moves.items() if task.is_goal(move.state)]
    ends, reasons = list(dict.fromkeys([*claimed, *reached]))[:MAX_JUDGED], []
    for end in ends:
        if end not in moves:
            reasons.append("A step on the way there is not a legal move, or could not be read.")
        else:
            solution = task.solution([moves[node] for node in _way_to(recording, end)])
            if (check := task.check(solution)).correct:
                recording.update(end, status="goal")
                sentence = f"Solved: the grader accepts the path to {recording.name(end)}."
                return Outcome("solved", sentence, solution, check.cost), [end]
            reasons.append(check.reason)
        recording.update(end, status="rejected")
    if not ends:
        return Outcome("failed", "No solution: no path of legal moves reaches the goal."), []
    sentence = f"The search offers {recording.name(ends[0])}, but the grader rejects it."
    return Outcome("failed", f"{sentence} {reasons[0]}"), ends[:1]


def _check_start(recording: Recording, task: Task[Any]) -> None:
    text = recording.nodes[0]["state"] if Offer.RULES in task.offers else None
    if text and task.read_state(text) not in (None, task.initial):
        raise BadInput(
            f"The log starts from {recording.name(0)}, and the instance given from "
            f"“{clipped(task.describe(task.initial), 60)}”. Give the log's own instance."
        )


def _way_to(recording: Recording, node: int) -> list[int]:
    way = []
    while (parent := recording.nodes[node]["parent"]) is not None:
        way.append(node)
        node = parent
    return way[::-1]


def _true_moves(recording: Recording, task: Task[Any]) -> dict[int, Move]:
    """The move into each node that can really be reached from the start."""
    moves: dict[int, Move] = {}
    read = cache(partial(move_into, task))
    for node, known in sorted(enumerate(recording.nodes), key=lambda pair: pair[1]["depth"]):
        if known["parent"] is None:
            moves[node] = Move("", task.initial)
        elif known["parent"] in moves:
            move = read(moves[known["parent"]].state, known["action"], known["state"])
            if move and move.state is not None:
                moves[node] = move
    return moves
