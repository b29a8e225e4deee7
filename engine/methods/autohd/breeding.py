"""Evolution's new heuristics: a model writes each one, from nothing or from its parents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, cast

from engine.core.model import Question, Request
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings, about
from engine.core.task import Move
from engine.methods.autohd.source import as_reply, name_for, read_reply, short_name
from engine.procedures.expand import mark_expanded
from engine.record.autohd import Fault, Heuristic
from engine.record.calls import Call
from engine.roles.consult import flaw_of, request, send
from engine.roles.parsing import answer_text
from engine.sentences.autohd import Evolution
from engine.sentences.steps import Flaw
from engine.sentences.template import Text
from engine.text import clipped

# Each prompt, and how many parents it shows.
EXPLORATION, MODIFICATION = {"differ": 2, "combine": 2}, {"revise": 1, "tune": 1}
# A prompt and the parents that it shows.
Order = tuple[str, list[Node]]


@dataclass
class Individual:
    heuristic: Heuristic
    # As measured on the validation instances, with the nodes that those searches expanded.
    accuracy: float = 0.0
    effort: int = 0
    # For the best: how it did on the test instances.
    on_unseen: Text = ""


class Individuals(dict[Node, Individual]):
    """What each node of an evolution stands for."""


class BreedingSettings(MethodSettings):
    pool: Annotated[
        int,
        about(
            "b: how many heuristics the first generation has, and how many parents each later one "
            "has.",
            1,
            50,
        ),
    ] = 4
    generations: Annotated[
        int, about("K: how many generations to make after the first.", 0, 50)
    ] = 4
    offspring: Annotated[
        int | None,
        about(
            "How many heuristics to ask for with each of the four prompts. Empty: ¾ of the pool.",
            1,
            50,
        ),
    ] = None


def heuristic_of(search: Search, node: Node) -> Heuristic:
    return search.own(Individuals)[node].heuristic


def propose(search: Search, how_many: int) -> Steps[list[Node]]:
    return _write(search, [("propose", [])] * how_many, Evolution.PROPOSED)


def explore(search: Search, pool: Sequence[Node]) -> Steps[list[Node]]:
    return _breed(search, pool, EXPLORATION, Evolution.EXPLORED)


def modify(search: Search, pool: Sequence[Node]) -> Steps[list[Node]]:
    return _breed(search, pool, MODIFICATION, Evolution.MODIFIED)


def _breed(
    search: Search, pool: Sequence[Node], prompts: dict[str, int], sentence: Evolution
) -> Steps[list[Node]]:
    def can_breed(node: Node) -> bool:
        is_scored = node in search.own(Individuals) and node.value is not None
        return is_scored and node.status in ("open", "expanded")

    settings = cast(BreedingSettings, search.settings)
    each = settings.offspring or math.ceil(settings.pool * 3 / 4)
    parents = [node for node in dict.fromkeys([*pool, *search.forced]) if can_breed(node)]
    if not parents:
        return _write(search, [("propose", []) for _ in range(2 * each)], Evolution.ORPHANED)
    rng = search.random("parents")
    orders = [
        (prompt, rng.sample(parents, min(shown, len(parents))))
        for prompt, shown in prompts.items()
        for _ in range(each)
    ]
    # A forced heuristic leads the next orders.
    for (_, chosen), forced in zip(orders, filter(can_breed, search.forced), strict=False):
        chosen[:] = list(dict.fromkeys([forced, *chosen]))[: len(chosen)]
    search.forced.clear()
    for parent in parents:
        search.update(parent, status="expanded")
    return _write(search, orders, sentence)


def _write(search: Search, orders: list[Order], sentence: Evolution) -> Steps[list[Node]]:
    brood = [
        search.add(parents[0] if parents else search.root, Move("", None)) for _, parents in orders
    ]
    requests = [_request(search, node, *order) for node, order in zip(brood, orders, strict=True)]
    calls = send(search, "evaluator", requests)
    for node, order, call in zip(brood, orders, calls, strict=True):
        _adopt(search, node, order, call)
    mark_expanded(search, [search.root])
    rows = [search.row(n, clipped(heuristic_of(search, n).description, 90)) for n in brood]
    yield search.step("expand", brood, sentence(count=len(brood)), ["description"], rows)
    return brood


def _request(search: Search, node: Node, prompt: str, parents: list[Node]) -> Request:
    task, shown = search.task, [search.own(Individuals)[parent] for parent in parents]
    words = {
        "data": task.data_format,
        "state": clipped(repr(task.as_data(task.initial)), 1000),
        "goal": clipped(repr(task.goal_as_data()), 1000),
        "parents": "\n\n".join(
            as_reply(
                f"{each.heuristic.description} (It solved {each.accuracy:.0%}.)".lstrip(),
                each.heuristic.code,
            )
            for each in shown
        ),
    }
    codes = tuple(each.heuristic.code for each in shown)
    question = Question("heuristic", None, action=prompt, options=codes)
    return request(search, node, search.root, f"heuristic_{prompt}", question, None, **words)


def _adopt(search: Search, node: Node, order: Order, call: Call) -> None:
    (prompt, parents), draft = order, search.draft
    reading = read_reply(answer_text(call.reply))
    description, code = reading or ("", "")
    heuristic = Heuristic(
        id=name_for(code, node.id),
        description=description,
        code=code,
        author="" if call.source == "edited" else call.model,
        generation=search.round,
        parents=[heuristic_of(search, parent).id for parent in parents],
        node=node.id,
        prompt=prompt,
        call=call.id,
    )
    search.own(Individuals)[node] = Individual(heuristic)
    draft.change.heuristics.append(heuristic)
    search.update(node, action=short_name(heuristic.id))
    search.caption(node, description or "No description.")
    draft.note_call(call.id, f"heuristic {node.action}" if reading else None)
    if not reading:
        draft.note_flaw(flaw_of(call.reply))
        draft.why.faults[heuristic.id] = Fault("The reply held no Python function")
        search.update(node, status="dead", unparsed=True)
    elif call.reply.finish_reason == "length":
        draft.note_flaw(Flaw.CUT_OFF)
