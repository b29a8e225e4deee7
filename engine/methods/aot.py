"""Algorithm of Thoughts: the model writes a whole search in one reply, which is then drawn."""

import re
from dataclasses import replace
from typing import NamedTuple

from engine.core.model import EXACT, Question, Request
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings
from engine.core.task import PLAN_LABEL, Move, Wording
from engine.methods.baselines import IO
from engine.methods.method import Result
from engine.models.simulated.mind import Mind, answers
from engine.offers import Offer
from engine.procedures.plans import carry_out, extend_by, latest, write_attempts
from engine.procedures.select import is_goal
from engine.record.calls import Reply
from engine.record.steps import Ending, Reading
from engine.roles.consult import consult, request
from engine.roles.policies.moves import show_moves
from engine.roles.policies.plans import MAX_PLAN
from engine.sentences.methods import Outline
from engine.sentences.steps import Because

# A space follows the number, and no operator does: "4 + 9 = 13" is a move with no number.
NUMBERED = re.compile(r"[\s*#-]*(\d{1,3}(?:\.\d{1,3})*)[.):*]*\s+(?![-+*/×÷] )(.*)")
REMARK = re.compile(r"(?i)\((?:dead end|goal)\)")


class Written(NamedTuple):
    # The way to each move that the search tried.
    tried: list[list[Move]]
    plan: list[Move]


def algorithm_of_thoughts(search: Search, settings: MethodSettings) -> Result:
    plans = yield from write_a_search(search)
    return (yield from carry_out(search, latest(search, plans)))


def read_outline(task: Wording[object], text: str, start: object) -> Written:
    """With no plan at its end, the way to the move that it marks as the goal is the plan."""
    outline, *closing = PLAN_LABEL.split(text)
    ways: dict[str, list[Move]] = {"": []}
    tried, marked = [], list[Move]()
    for found in filter(None, map(NUMBERED.match, outline.splitlines()[:MAX_PLAN])):
        above = found[1].rpartition(".")[0]
        # Some models number the first moves 1.1, 1.2 and so on, with no line 1 above them.
        if (way := ways.get(above, None if "." in above else [])) is None:
            continue
        state = next((move.state for move in reversed(way) if move.state is not None), start)
        if moves := task.read_moves(REMARK.sub("", found[2]), state):
            tried.append(way := [*way, moves[0]])
            ways[found[1]], marked = way, way if "(goal)" in found[2].lower() else marked
    plan = task.read_plan(closing[-1], start) if closing else []
    return Written(tried, plan[:MAX_PLAN] or marked)


def write_a_search(search: Search) -> Steps[list[Node]]:
    root, task = search.root, search.task
    if search.model("policy") == EXACT or root.status == "pruned" or is_goal(search, root):
        return (yield from write_attempts(search, 1))

    def read(text: str, asked: Request, reply: Reply) -> Written | None:
        return written if any(written := read_outline(task, text, root.state)) else None

    search.round += 1
    words = {"format": task.move_format, "how": task.plan_format}
    asked = request(search, root, root, "outline", Question("outline", root.state), None, **words)
    [written] = consult(
        search,
        "policy",
        [asked],
        read,
        lambda written: show_moves(written.plan),
        lambda written: Reading(moves=[move.action for move in written.plan]),
    )
    tried, plan = written or Written([], [])
    described = {extend_by(search, root, way, merged=True) for way in tried}
    end = extend_by(search, root, plan, merged=True)
    given_up = sorted(described - set(end.path()), key=lambda node: node.id)
    for node in given_up:
        search.update(node, status="pruned")
    if not plan:
        search.stop(Ending.FAILURE, Because.NO_ATTEMPT())
    yield search.step("expand", [end], Outline.WROTE(tried=len(described), moves=len(plan)))
    # A branch may force a line that the model gave up.
    return [node for node in given_up if not node.children] + ([end] if plan else [])


@answers
def outline(mind: Mind, question: Question) -> str:
    """Its plan, with a side branch before some of the moves."""
    task, state, number, lines = mind.task, question.state, "", []
    for move in (plan := mind.plan(state)):
        others = [other for other in task.ideas(state) if other.action != move.action]
        aside = mind.rng.sample(others, min(len(others), mind.rng.randrange(3)))
        for place, other in enumerate(aside, 1):
            lines.append(f"{number}{place} {task.write_move(other)} (dead end)")
        lines.append(f"{number}{len(aside) + 1} {task.write_move(move)}")
        state, number = move.state, f"{number}{len(aside) + 1}."
    return "\n".join(["Search:", *lines, "Plan:", task.write_plan(plan)])


METHODS = [
    replace(
        IO,
        name="aot",
        title="Algorithm of Thoughts",
        summary="Makes one call, whose prompt shows an example of depth-first search. The tree is "
        "the search that the model describes in its reply.",
        position=209,
        citation="Algorithm of Thoughts: Enhancing Exploration of Ideas in Large Language Models "
        "(2023)",
        link="https://arxiv.org/abs/2308.10379",
        differs="The prompt has one short example, of another puzzle, where the paper has several "
        "long ones of the same game. Its lines are numbered as an outline, so that the tree can "
        "be read. Only the final plan is executed.",
        unconfirmed="The authors' prompt was seen only in other people's copies.",
        home="game24",
        needs=frozenset({Offer.RULES}),
        algorithm=algorithm_of_thoughts,
    )
]
