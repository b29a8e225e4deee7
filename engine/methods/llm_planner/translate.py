"""LLM+P's one call: the model translates the problem into PDDL."""

import re
from typing import cast

from engine.core.model import EXACT, Question, Request
from engine.core.search import Search, Steps
from engine.core.settings import Settings
from engine.core.task import Move
from engine.errors import BadInput
from engine.models.simulated.mind import Mind, answers
from engine.record.calls import Reply
from engine.record.steps import Ending, Reading
from engine.roles.consult import consult, request
from engine.sentences.methods import Planning
from engine.tasks.blocksworld import Blocksworld


def write_pddl(search: Search) -> Steps[bool]:
    """From here on the search runs on the model's problem, from a root of its own."""
    posed, root = cast(Blocksworld, search.task), search.root
    written: Blocksworld | str | None = posed
    if search.model("policy") != EXACT:
        question = Question("pddl", root.state)
        asked = request(search, root, root, "pddl", question, problem=posed.in_words())
        [written] = consult(search, "policy", [asked], _read, _show, _data)
    search.update(root, status="expanded")
    if not isinstance(written, Blocksworld):
        search.stop(Ending.FAILURE, Planning.PDDL_UNREAD())
        yield search.step("observe", [root], Planning.PDDL_REFUSED(error=written))
        return False
    search.task = written
    search.root = search.add(None, Move("", written.initial, imagined=written is not posed))
    search.update(search.root, action="the model's PDDL")
    yield search.step("observe", [search.root], Planning.PDDL_TAKEN(problem=written.caption))
    return True


def _read(text: str, asked: Request, reply: Reply) -> Blocksworld | str | None:
    """The problem, or why it is not one."""
    if not (start := re.search(r"(?i)\(\s*define\s*\(\s*problem", text)):
        return None
    depth, end = 0, len(text)
    for index in range(start.start(), len(text)):
        if not (depth := depth + (text[index] == "(") - (text[index] == ")")):
            end = index + 1
            break
    try:
        return Blocksworld(text[start.start() : end].partition("```")[0], Settings())
    except BadInput as error:
        return str(error)


def _data(written: Blocksworld | str) -> Reading:
    return Reading(state=_show(written))


def _show(written: Blocksworld | str) -> str:
    return written if isinstance(written, str) else written.in_words().replace("\n", " ")


@answers
def pddl(mind: Mind, question: Question) -> str:
    """A fault drops a fact, turns a goal upside down, or leaves a bracket open."""
    assert isinstance(mind.task, Blocksworld)
    problem = mind.task.problem
    init, goal = sorted(problem.init), sorted(problem.goal)
    fault = mind.rng.choice(["init", "goal", "upside down", "bracket"]) if mind.faulty else None
    if fault in ("init", "goal") and (facts := init if fault == "init" else goal):
        facts.remove(mind.rng.choice(facts))
    if fault == "upside down" and goal:
        goal[0] = (goal[0][0], *goal[0][:0:-1])
    start, end = (" ".join(f"({' '.join(fact)})" for fact in part) for part in (init, goal))
    return (
        f"(define (problem simulated)\n  (:domain blocksworld)\n"
        f"  (:objects {' '.join(problem.blocks)})\n  (:init {start})\n  (:goal (and {end}))"
    ) + ")" * (fault != "bracket")
