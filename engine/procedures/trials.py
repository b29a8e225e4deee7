"""Trying the whole problem again from its start, with lessons from the trials before."""

from engine.core.model import EXACT, Question
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.procedures.closed_loop import Refusals, new_root
from engine.procedures.select import is_goal
from engine.roles.consult import consult, read_sentence, request
from engine.sentences.methods import Trials
from engine.text import clipped

USES = {"lesson": "choosing moves", "value_lesson": "valuing states"}


def start_again(search: Search, trial: int, lessons: int) -> Steps[None]:
    """Reset the environment. Each trial has a tree of its own."""
    if search.root.status == "open":
        search.update(search.root, status="answered" if is_goal(search, search.root) else "dead")
    new_root(search, search.nodes[0])
    search.update(search.root, action=f"trial {trial}")
    search.root.tried, search.own(Refusals).in_a_row = (), 0
    search.forced.clear()
    yield search.step("observe", [search.root], Trials.RESET(trial=trial, lessons=lessons))


def failure_of(search: Search, end: Node) -> str:
    """How a trial failed, in words for the model."""
    where = search.task.headline
    tried = ((action, where(node.state)) for node in end.path() for action in node.tried)
    refused = dict.fromkeys(f"{action}, at {clipped(place, 80)}" for action, place in tried)
    said = "The answer was judged poor." if is_goal(search, end) else "The goal was not reached."
    return said + (f" These were refused: {'; '.join(refused)}." if refused else "")


def lesson_from(search: Search, feedback: str, template: str = "lesson") -> Steps[list[str]]:
    """What the model learns from a failure at the root: one lesson, or none."""
    here = search.root
    if search.model("evaluator") == EXACT or here.status == "pruned":
        return []
    question = Question("reflection", here.state, tried=tuple(here.actions()))
    asked = request(search, here, here, template, question, feedback=feedback)
    [lesson] = consult(search, "evaluator", [asked], read_sentence, str)
    yield search.step("observe", [here], Trials.LEARNT(use=USES[template], lesson=lesson))
    return [lesson] if lesson else []
