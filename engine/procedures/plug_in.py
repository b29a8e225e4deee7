"""What a plug-in builds a method of its own from. searchlens/kit.py describes each function."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from numbers import Real
from random import Random
from typing import Any

from msgspec import UNSET

from engine.core.model import EXACT, OWN_PROMPT, ROLES, Question, Request
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.task import Move
from engine.errors import BadInput, unknown
from engine.procedures.derive import derive
from engine.procedures.expand import mark_expanded
from engine.record.steps import Ending, Rule
from engine.roles.consult import consult, sampling
from engine.roles.services import Services
from engine.text import clipped, storable

MAX_SENTENCE = 2000


def ask(
    search: Search,
    prompt: str | Sequence[str],
    node: Node | None = None,
    *,
    role: str = "policy",
    read: Callable[[str], Any] = str,
    simulate: Callable[[str, Random], str] | None = None,
    **params: Any,
) -> Any:
    """What `read` makes of the reply, or None; for a list of prompts, a list of those."""
    if role not in ROLES:
        raise unknown("role", role, ROLES)
    if search.model(role) == EXACT:
        raise BadInput(
            "The exact model answers no prompts. Use a simulated model (sim) or a real model "
            "(openai:NAME)."
        )
    prompts = [prompt] if isinstance(prompt, str) else list(prompt)
    if not all(isinstance(text, str) and text.strip() for text in prompts):
        raise BadInput(
            "ask takes a prompt, or a list of prompts. Each must be text, and not empty."
        )
    about, params = (node or search.root).id, sampling(search) | params
    requests = [
        Request(about, text, params, Question(OWN_PROMPT, None, options=(simulate, text)))
        for text in map(storable, prompts)
    ]

    def reading(text: str, *_: object) -> Any:
        # So that `int` and `json.loads` can serve as `read`.
        with suppress(ValueError):
            return read(text) if text else None

    readings = consult(search, role, requests, reading, _shown)
    return readings[0] if isinstance(prompt, str) else readings


def _shown(reading: Any) -> str:
    return clipped(storable(str(reading)), 300) or "nothing"


def call(
    search: Search, function: Callable[..., Any], *arguments: Any, node: Node | None = None
) -> Any:
    if any(isinstance(argument, Node) for argument in arguments):
        raise BadInput("call cannot record a node. Pass its action or its state, and node=node.")
    return Services(search, node).call(function, *arguments)


def add_node(
    search: Search, parents: Node | Sequence[Node], action: str, state: Any = None
) -> Node | None:
    """A child of the first of `parents`, made from them all. None if the move is illegal."""
    parent, *others = dict.fromkeys([parents] if isinstance(parents, Node) else parents)
    if not (search.holds(parent) and parent.state is not None):
        raise BadInput("The first parent of a new node must have a state, and be of this search.")
    action = storable(str(action))
    move: Move | None = Move(action, state)
    if state is None:
        move = search.task.apply_in_run(parent.state, action, Services(search, parent))
    if move is None:
        return None
    mark_expanded(search, [node for node in (parent, *others) if search.holds(node)])
    return derive(search, [parent, *others], move)


def set_value(search: Search, node: Node, value: float | None) -> None:
    if not isinstance(value, Real | None):
        raise BadInput(f"A node's value must be a number or None, not {str(value)[:40]!r}.")
    search.update(node, value=value)
    search.draft.why.rule = Rule.OWN


def prune(search: Search, nodes: Sequence[Node]) -> None:
    for node in nodes:
        if node not in search.forced:
            search.update(node, status="pruned")
    search.draft.why.rule = Rule.OWN


def step(search: Search, sentence: str, nodes: Sequence[Node] = ()) -> Steps[None]:
    """Record all that was done since the last step. Its phase follows from what that was."""
    patches, nodes = search.draft.patches.values(), [node for node in nodes if node]
    phases = {
        "expand": any(patch.parent is not UNSET for patch in patches),
        "prune": any(patch.status == "pruned" for patch in patches),
        "evaluate": any(patch.value is not UNSET for patch in patches),
    }
    phase = next(filter(phases.get, phases), "observe")
    rows = [search.row(node, node.value) for node in nodes if node.value is not None]
    said = clipped(storable(str(sentence)), MAX_SENTENCE)
    yield search.step(phase, nodes, said, ["value"] if rows else [], rows)


class _Draws(list[Random]):
    pass


def random(search: Search) -> Random:
    """One generator for the whole search, so no two draws repeat each other."""
    if not (draws := search.own(_Draws)):
        draws.append(Random(f"{search.spec.seed}/plug-in/{search.nodes[0].id}"))
    return draws[0]


def end(search: Search, reason: str, node: Node | None = None) -> Node | None:
    search.stop(Ending.OWN, clipped(storable(str(reason)), MAX_SENTENCE).rstrip("."))
    search.ended_early = True
    return node
