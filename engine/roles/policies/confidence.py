"""Moves ranked by the confidence that a model states, summed over several lists."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from engine.core.model import Request
from engine.core.node import Node
from engine.core.search import Search
from engine.core.task import Move, distinct
from engine.record.calls import Reply
from engine.roles.consult import consult, in_groups
from engine.roles.policies.moves import move_request
from engine.text import number

# As for crosswords in "Tree of Thoughts: Deliberate Problem Solving with Large Language Models".
WEIGHTS = {"certain": 1.0, "high": 0.5, "medium": 0.2, "low": 0.1}
LISTS, LIST_LENGTH = 8, 10
CONFIDENCE = re.compile(rf"(?i)[(\[]\W{{0,2}}(?:confidence:? )?({'|'.join(WEIGHTS)})\b")


class Rankings(dict[Node, list[Move]]):
    """Each node's moves, best first, so that a later try at it makes no call."""


@dataclass(frozen=True)
class ConfidencePolicy:
    name: ClassVar[str] = "confidence"
    about: ClassVar[str] = (
        f"{LISTS} calls each list moves with a confidence: certain, high, medium or low (1, 0.5, "
        "0.2, 0.1). Moves are tried in order of their total confidence."
    )
    breadth: int

    def propose(
        self, search: Search, nodes: Sequence[Node], limit: int | None = None
    ) -> list[list[Move]]:
        rankings = search.own(Rankings)
        new = [node for node in dict.fromkeys(nodes) if node not in rankings]
        for node, lists in zip(new, _sample_lists(search, new), strict=True):
            rankings[node] = _ranked(search, node, [move for each in lists for move in each or []])
        most = limit or search.settings.breadth or self.breadth
        return [[m for m in rankings[node] if m.action not in node.tried][:most] for node in nodes]


def _sample_lists(search: Search, nodes: list[Node]) -> list[list[list[Move] | None]]:
    def read(text: str, asked: Request, reply: Reply) -> list[Move] | None:
        moves = [
            move._replace(prior=WEIGHTS[said[1].lower()])
            for line in text.splitlines()
            if (said := CONFIDENCE.search(line))
            for move in search.task.read_moves(line[: said.start()].strip(), asked.question.state)[
                :1
            ]
        ]
        return distinct(moves) or None

    def show(moves: list[Move]) -> str:
        return "; ".join(f"{move.action} ({number(move.prior)})" for move in moves)

    kind = "confident_moves"
    asked = [move_request(search, node, kind, kind, LIST_LENGTH) for node in nodes]
    requests = [request for request in asked for _ in range(LISTS)]
    return in_groups(consult(search, "policy", requests, read, show) if nodes else [], LISTS)


def _ranked(search: Search, node: Node, moves: list[Move]) -> list[Move]:
    """Where no environment is needed to see that a move breaks the rules, it is left out."""
    task, sums = search.task, dict[str, float]()
    for move in moves:
        sums[move.action] = round(sums.get(move.action, 0) + (move.prior or 0), 6)
    allowed = [
        move._replace(prior=round(sums[move.action] / sum(sums.values()), 6))
        for move in distinct(moves)
        if not task.concatenate(node.state, move.action) or task.apply(node.state, move.action)
    ]
    return sorted(allowed, key=lambda move: -sums[move.action])
