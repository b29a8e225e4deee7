"""Evolution's new heuristics: a model writes each one, from nothing or from its parents."""

import math
from collections.abc import Sequence
from typing import Any

from engine.heuristics.source import as_reply, name_for, read_reply, short_name
from engine.models.base import Question, Request
from engine.node import Node
from engine.record import Call, Fault, Heuristic
from engine.roles.consult import CUT_OFF, fault_of, request
from engine.roles.parsing import answer_text
from engine.search import Search, Steps
from engine.tasks.base import Move
from engine.text import clipped, count

# Each prompt, and how many parents it shows.
EXPLORATION, MODIFICATION = {"differ": 2, "combine": 2}, {"revise": 1, "tune": 1}
# A prompt and the parents that it shows.
Order = tuple[str, list[Node]]


def heuristic_of(node: Node) -> Heuristic:
    assert node.heuristic
    return node.heuristic


def propose(search: Search, how_many: int) -> Steps[list[Node]]:
    return _write(search, [("propose", [])] * how_many, "from the problem alone")


def explore(search: Search, pool: Sequence[Node]) -> Steps[list[Node]]:
    return _breed(search, pool, EXPLORATION, "that differ from two parents, or combine them")


def modify(search: Search, pool: Sequence[Node]) -> Steps[list[Node]]:
    return _breed(search, pool, MODIFICATION, "that revise or tune one parent")


def _breed(
    search: Search, pool: Sequence[Node], prompts: dict[str, int], how: str
) -> Steps[list[Node]]:
    settings: Any = search.settings
    each = settings.offspring or math.ceil(settings.pool * 3 / 4)
    parents = [node for node in dict.fromkeys([*pool, *search.forced]) if can_breed(node)]
    if not parents:
        return _write(search, [("propose", [])] * 2 * each, "anew, as no parent is left")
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
    return _write(search, orders, how)


def can_breed(node: Node) -> bool:
    return bool(node.heuristic) and node.value is not None and node.status in ("open", "expanded")


def _write(search: Search, orders: list[Order], how: str) -> Steps[list[Node]]:
    brood = [
        search.add(parents[0] if parents else search.root, Move("", None)) for _, parents in orders
    ]
    requests = [_request(search, node, *order) for node, order in zip(brood, orders, strict=True)]
    calls = search.caller.ask(search.model("evaluator"), "evaluator", requests)
    for node, order, call in zip(brood, orders, calls, strict=True):
        _adopt(search, node, order, call)
    if search.root.status == "open":
        search.update(search.root, status="expanded")
    rows = [search.row(node, clipped(heuristic_of(node).description, 90)) for node in brood]
    sentence = f"Asked for {count(len(brood), 'heuristic')} {how}."
    yield search.step("expand", brood, sentence, ["description"], rows)
    return brood


def _request(search: Search, node: Node, prompt: str, parents: list[Node]) -> Request:
    task, shown = search.task, [heuristic_of(parent) for parent in parents]
    words = {
        "data": task.data_format,
        "state": clipped(repr(task.as_data(task.initial)), 1000),
        "goal": clipped(repr(task.goal_as_data()), 1000),
        "parents": "\n\n".join(
            as_reply(f"{each.description} (It solved {parent.accuracy:.0%}.)".lstrip(), each.code)
            for parent, each in zip(parents, shown, strict=True)
        ),
    }
    question = Question("heuristic", None, action=prompt, options=tuple(h.code for h in shown))
    return request(search, node, search.root, f"heuristic_{prompt}", question, None, **words)


def _adopt(search: Search, node: Node, order: Order, call: Call) -> None:
    prompt, parents = order
    reading = read_reply(answer_text(call.reply))
    description, code = reading or ("", "")
    node.heuristic = heuristic = Heuristic(
        id=name_for(code, node.id),
        description=description,
        code=code,
        author="" if call.source == "edited" else call.model,
        generation=search.round,
        parents=[heuristic_of(parent).id for parent in parents],
        node=node.id,
        prompt=prompt,
        call=call.id,
    )
    search.note_heuristic(heuristic)
    search.update(node, action=short_name(heuristic.id), state=description or "No description.")
    if reading:
        cut_off = call.reply.finish_reason == "length"
        search.note_call(call.id, f"heuristic {node.action}", CUT_OFF if cut_off else None)
    else:
        search.note_call(call.id, None, fault_of(call.reply))
        search.note_fault(heuristic, Fault("The reply held no Python function"))
        search.update(node, status="dead", unparsed=True)
