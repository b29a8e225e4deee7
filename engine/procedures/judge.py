"""A run's first step, and its last: the judge's. Only these are given the whole task."""

from itertools import pairwise
from typing import Any

from engine.core.node import Node
from engine.core.search import Search
from engine.core.task import Move
from engine.offers import Offer
from engine.procedures.select import is_goal
from engine.record.steps import Ending, Grade, Outcome, Step, Termination
from engine.roles.services import Services
from engine.sentences.steps import Say
from engine.sentences.template import Text, worded
from engine.tasks.base import Check, Task
from engine.tasks.chain import final_answer
from engine.text import clipped, count


def opening(search: Search) -> Text:
    task = search.task
    if Offer.RULES in task.offers:
        return Say.START(state=clipped(task.describe(search.root.state), 200).rstrip("."))
    return Say.START_ON(question=clipped(task.question_in_words(), 200))


def finish(search: Search, task: Task[Any], end: Node | None) -> tuple[Outcome, Step]:
    return last_step(search, end, *judged(search, task, end))


def last_step(
    search: Search, end: Node | None, outcome: Outcome, says: Text
) -> tuple[Outcome, Step]:
    stopped = search.termination if end is None or search.ended_early else None
    stopped = stopped or Termination(Ending.ANSWER if end else Ending.OWN)
    gave_up = bool(end and end.status == "rejected" and not is_goal(search, end))
    search.draft.why.termination = Termination(stopped.kind, stopped.limit, gave_up)
    outcome.message = worded(says)
    return outcome, search.step("finish", [end] if end else [], says)


def judged(search: Search, task: Task[Any], end: Node | None) -> tuple[Outcome, list[Text]]:
    if end is None:
        says: list[Text] = [Say.NO_SOLUTION(reason=search.reason)]
        for flaw, n in search.draft.flaws.most_common(1):
            says.append(Say.MOST_FLAWED(flawed=n, replies=search.caller.calls, flaw=flaw()))
        return Outcome("failed", "", grade=_grade(search, task, None, None)), says
    outcome = Outcome("finished", "", solution := task.solution(end.moves()))
    check = verdict_on(search, task, end, solution) if task.has_judge else None
    if not check:
        search.update(end, status="answered")
        simulated = search.model("policy").startswith("sim:")
        says = [Say.UNJUDGED(node=search.name(end), simulated=simulated)]
    elif not check.graded:
        says = [Say.UNGRADED(reason=check.reason)]
    elif check.correct:
        outcome.status, outcome.cost = "solved", check.cost
        moves, priced = count(end.depth, task.move_noun), check.cost != end.depth
        solved = Say.SOLVED(moves=moves, priced=priced, cost=check.cost and float(check.cost))
        says = [solved if task.knows_success else Say.ACCEPTED(reason=check.reason)]
    else:
        outcome.status = "failed"
        rejected = Say.REJECTED(claims=is_goal(search, end), reason=check.reason)
        says = [rejected, _first_invention(search, end)]
    outcome.grade = _grade(search, task, end, check)
    return outcome, [*says, Say.STOPPED_EARLY(reason=search.reason) if search.ended_early else ""]


def _grade(search: Search, task: Task[Any], end: Node | None, check: Check | None) -> Grade | None:
    if not task.reports_answers:
        return None
    grade, moves = Grade(task.problem_id, task.gold), end.moves() if end else []
    grade.predicted, grade.vote = final_answer(moves) or None, task.answer_of(moves)
    if check:
        grade.f1 = check.f1
    if task.has_judge:
        grade.generated = bool(check and check.correct) or _any_right(search, task, grade.predicted)
    return grade


def _any_right(search: Search, task: Task[Any], wrong: str | None) -> bool | None:
    """Whether some node holds a right answer, even one that was pruned. None if one is ungraded."""
    ends = (node for node in search.nodes if node.state is not None and task.is_goal(node.state))
    others = {final_answer([Move("", node.state)]): node for node in ends}
    others.pop(wrong or "", None)
    found: bool | None = False
    for node in others.values():
        check = task.check_in_run(task.solution(node.moves()), Services(search, node))
        if check.correct:
            return True
        found = found if check.graded else None
    return found


def verdict_on(search: Search, task: Task[Any], end: Node, solution: list[Any]) -> Check:
    check = task.check_in_run(solution, Services(search, end))
    search.update(
        end, status="goal" if check.correct else "rejected" if check.graded else "answered"
    )
    return check


def _first_invention(search: Search, end: Node) -> Text:
    """Where an imagined path left the real world."""
    if search.task is not search.posed:
        return Say.OTHER_PROBLEM()
    for parent, node in pairwise(end.path()) if Offer.RULES in search.task.offers else []:
        true = search.task.apply(parent.state, str(node.action))
        if node.imagined and (true is None or true.state != node.state):
            return Say.FIRST_INVENTION(id=node.id, depth=node.depth)
        if node.state is None:
            break
    return ""
