"""Transitions: what a move leads to."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, ClassVar, cast

from engine.core.model import EXACT, Question, Request
from engine.core.node import Node
from engine.core.search import Search
from engine.core.task import Move
from engine.offers import Offer
from engine.record.calls import Reply
from engine.record.steps import Reading
from engine.roles.consult import LOGPROBS, consult, consult_or_recall, read_sentence, request
from engine.roles.services import Services
from engine.tasks.chain import ChainTask

Moves = Sequence[tuple[Node, Move]]
UNREADABLE = "outcome unreadable"


@dataclass(frozen=True)
class Environment:
    name: ClassVar[str] = "environment"
    about: ClassVar[str] = (
        "The move is made in the real environment, which rejects an illegal move."
    )

    def carry_out(self, search: Search, moves: Moves) -> list[Move | str]:
        listed = search.roles.exhaustive
        return [
            move if listed and move.state is not None else self._attempt(search, node, move)
            for node, move in moves
        ]

    def _attempt(self, search: Search, node: Node, move: Move) -> Move | str:
        task = search.task
        only_text = Offer.MOVES not in task.offers and task.concatenate(node.state, move.action)
        if search.model("policy") != EXACT and not only_text:
            search.draft.why.feedback = True
        true = task.apply_in_run(node.state, move.action, Services(search, node))
        return true._replace(action=move.action, likelihood=move.likelihood) if true else "illegal"


@dataclass(frozen=True)
class AsStated:
    name: ClassVar[str] = "stated"
    about: ClassVar[str] = (
        "If a move states its own result, that result is used without checking. Any other move is "
        "made in the real environment."
    )

    def carry_out(self, search: Search, moves: Moves) -> list[Move | str]:
        listed = search.roles.exhaustive
        return [
            search.roles.world.carry_out(search, [(node, move)])[0]
            if listed or move.state is None
            else move._replace(imagined=Offer.RULES in search.task.offers)
            for node, move in moves
        ]


@dataclass(frozen=True)
class Imagined:
    name: ClassVar[str] = "imagined"
    about: ClassVar[str] = (
        "The model predicts the whole next state or, if a state is a history, only what is "
        "observed next. Nothing checks it."
    )

    def carry_out(self, search: Search, moves: Moves) -> list[Move | str]:
        task = search.task
        joined = [task.concatenate(node.state, move.action) for node, move in moves]
        asked = [pair for pair, text in zip(moves, joined, strict=True) if not text]
        predict = _observations if task.is_history else _states
        predicted = iter(predict(search, asked) if asked else [])
        return [
            move._replace(state=text.state) if text else next(predicted)
            for (_, move), text in zip(moves, joined, strict=True)
        ]


def _request(
    search: Search, node: Node, move: Move, kind: str, label: str = "", **words: str
) -> Request:
    question = Question(kind, node.state, action=move.action, options=(label,))
    about = next((c for c in reversed(node.children) if c.action == move.action), node)
    params = LOGPROBS if "certainty" in search.roles.reads else None
    return request(search, about, node, kind, question, params, move=move.action, **words)


def _states(search: Search, moves: Moves) -> list[Move | str]:
    task = search.task

    def read(text: str, asked: Request, reply: Reply) -> tuple[Any, float | None] | None:
        parts = [*reversed(text.splitlines()), " ".join(text.split())]
        states = (task.read_state(part) for part in parts)
        return next(((state, reply.likelihood) for state in states if state is not None), None)

    requests = [_request(search, *pair, "outcome", format=task.state_format) for pair in moves]
    readings = consult_or_recall(
        search,
        "transition",
        requests,
        read,
        lambda said: task.describe(said[0]),
        lambda said: Reading(state=task.describe(said[0])),
    )
    return [
        move._replace(state=said[0], imagined=True, certainty=said[1]) if said else UNREADABLE
        for (_, move), said in zip(moves, readings, strict=True)
    ]


def _observations(search: Search, moves: Moves) -> list[Move | str]:
    """One call for each part of the observation; a later part sees the earlier ones."""
    task = cast(ChainTask, search.task)

    def read(text: str, asked: Request, reply: Reply) -> tuple[str, float | None] | None:
        said = read_sentence(text, asked, reply) or ""
        for label in filter(None, task.observation_parts):
            before, found, after = said.partition(label)
            said = after if found and label == asked.question.options[0] else before or after
        return (said.strip(' "'), reply.likelihood) if said.strip(' "') else None

    seen = dict.fromkeys(range(len(moves)), "")
    certainty: dict[int, float | None] = {}
    for label, ask in task.observation_parts.items():
        requests = [
            _request(search, *moves[index], "observation", label, seen=text, request=ask)
            for index, text in seen.items()
        ]
        readings = consult(
            search, "transition", requests, read, itemgetter(0), lambda said: Reading(seen=said[0])
        )
        for index, said in zip(list(seen), readings, strict=True):
            if said:
                seen[index], certainty[index] = f"{seen[index]}{label}{said[0]}\n", said[1]
            else:
                del seen[index]
    return [
        move._replace(
            state=task.extend(node.state, move.action, seen[index]).state,
            imagined=True,
            certainty=certainty[index],
        )
        if index in seen
        else UNREADABLE
        for index, (node, move) in enumerate(moves)
    ]
