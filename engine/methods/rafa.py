"""Reason for future, act for now: plans ahead in its head, makes one move, and learns from it."""

from dataclasses import dataclass, field
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import about
from engine.methods.beam import Width
from engine.methods.method import Method, Result
from engine.methods.reflexion import TrialSettings
from engine.offers import Offer
from engine.procedures.closed_loop import Refusals, abandon, act, arrived, goes_on, new_root
from engine.procedures.evaluate import evaluate
from engine.procedures.expand import expand
from engine.procedures.prune import keep_best
from engine.procedures.select import best_first, first_success
from engine.procedures.trials import failure_of, lesson_from, start_again
from engine.roles.consult import Reflections
from engine.roles.evaluators.prompted import Verdict
from engine.roles.policies.moves import BatchPolicy
from engine.roles.transitions import Imagined


class RafaSettings(TrialSettings):
    lookahead: Annotated[
        int, about("How many moves to plan ahead before each real move.", 1, 100)
    ] = 2
    width: Width = 1


@dataclass
class Lessons:
    for_moves: list[str] = field(default_factory=list)
    for_values: list[str] = field(default_factory=list)


def rafa(search: Search, settings: RafaSettings) -> Result:
    for trial in range(1, settings.trials + 1):
        if trial > 1:
            yield from learn(search, failure_of(search, search.root), settings.memory)
            yield from reset(search, trial)
        while goes_on(search):
            plan = yield from plan_ahead(search, settings.lookahead, settings.width)
            if surprise := (yield from make_first_move(search, plan)):
                yield from learn(search, surprise, settings.memory)
        if goal := arrived(search):
            return goal
    return None


def plan_ahead(search: Search, lookahead: int, width: int) -> Steps[Node]:
    """A beam search from the real state. Returns the end of the best plan."""
    lessons, in_prompts = search.own(Lessons), search.own(Reflections)
    beam = [best := search.root]
    search.round += 1
    for _ in range(min(lookahead, search.depth_limit - best.depth)):
        in_prompts[:] = lessons.for_moves
        children = yield from expand(search, beam)
        in_prompts[:] = lessons.for_values
        yield from evaluate(search, children)
        if goal := first_success(search, children):
            return goal
        beam = yield from keep_best(search, children, width)
        best = [*beam, *best_first(search, children), best][0]
    return best


def make_first_move(search: Search, plan: Node) -> Steps[str]:
    """Returns what went against the plan, in words for the model; or nothing."""
    here, describe = search.root, search.task.describe
    ways = (node for end in [*search.forced, plan] for node in end.path())
    first = next((node for node in ways if node.parent is here), None)
    abandon(search, [node for node in search.nodes if node.id > here.id])
    if first:
        yield from act(search, str(first.action), first.value)
    else:
        search.own(Refusals).in_a_row += 1
    if search.root is here:
        if goes_on(search):
            new_root(search, here)
        return f"“{first.action}” was refused." if first else ""
    if first and first.state != search.root.state and not arrived(search):
        return f"You misjudged “{first.action}”: it leads here, and not to {describe(first.state)}."
    return ""


def learn(search: Search, feedback: str, memory: int) -> Steps[None]:
    lessons = search.own(Lessons)
    search.own(Reflections).clear()
    lessons.for_moves += yield from lesson_from(search, feedback)
    lessons.for_values += yield from lesson_from(search, feedback, "value_lesson")
    del lessons.for_moves[:-memory], lessons.for_values[:-memory]


def reset(search: Search, trial: int) -> Steps[None]:
    lessons = search.own(Lessons)
    return start_again(search, trial, len(lessons.for_moves) + len(lessons.for_values))


METHODS = [
    Method(
        name="rafa",
        title="RAFA",
        summary="Plans a few moves ahead with beam search, and makes only the first move. After a "
        "failure the model writes two lessons: one for proposing moves, and one for evaluating "
        "states.",
        family="Beam",
        position=107,
        citation="Reason for Future, Act for Now: A Principled Framework for Autonomous LLM Agents "
        "with Provable Sample Efficiency (2023)",
        link="https://arxiv.org/abs/2309.17382",
        differs="The two kinds of lesson are as in the authors' code for the Game of 24. There "
        "the environment also says whether 24 can still be reached, and undoes a bad move. That "
        "is ground truth, so here it only rejects illegal moves, and a lost episode begins again "
        "from the start. That code plays a whole plan up to its first error; this version plans "
        "again after each move. Prompts repeat the last three lessons, not all.",
        unconfirmed="The paper, and the authors' code for other tasks, were not compared.",
        needs=frozenset({Offer.RULES}),
        algorithm=rafa,
        settings=RafaSettings,
        policy=BatchPolicy(breadth=3),
        transition=Imagined(),
        evaluator=Verdict(),
        swappable=("policy", "transition", "evaluator"),
        round=("move", "act"),
        symbols={"surprise": "the move was rejected, or its outcome was not the predicted one"},
    )
]
