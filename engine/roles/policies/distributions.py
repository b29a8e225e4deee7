"""Stochastic policies: each gives every candidate move a probability."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import ClassVar

from engine.core.model import Question, Request
from engine.core.node import Node
from engine.core.search import Search
from engine.core.task import Move, distinct
from engine.record.calls import Reply
from engine.record.steps import Reading
from engine.roles.consult import LOGPROBS, consult, request
from engine.roles.parsing import read_letter
from engine.roles.policies.moves import BatchPolicy, SampledPolicy, untried_moves
from engine.text import number

# This share of the probability is spread evenly, so that no candidate is ruled out.
SMOOTHING = 0.2
SHORTLIST = 10
Weights = dict[str, float]


@dataclass(frozen=True)
class Distribution:
    """The candidates are the legal moves or, where they cannot be lettered, a model's shortlist."""

    name: ClassVar[str]
    about: ClassVar[str]
    breadth: int

    def propose(
        self, search: Search, nodes: Sequence[Node], limit: int | None = None
    ) -> list[list[Move]]:
        return [self.spread(search, node)[: limit or search.settings.breadth] for node in nodes]

    def spread(self, search: Search, node: Node) -> list[Move]:
        """Likeliest first. If no reply can be read, all are equally likely."""
        moves, weights = self.weigh(search, node)
        total = sum(weights.get(move.action, 0) for move in moves)
        even = (SMOOTHING if total else 1) / max(len(moves), 1)
        priors = [even + (1 - SMOOTHING) * weights.get(m.action, 0) / (total or 1) for m in moves]
        spread = [m._replace(prior=round(p, 6)) for m, p in zip(moves, priors, strict=True)]
        return sorted(spread, key=lambda move: -(move.prior or 0))

    def weigh(self, search: Search, node: Node) -> tuple[list[Move], Weights]:
        moves = _legal(search, node)
        if not 0 < len(moves) <= len(ascii_lowercase):
            listed = BatchPolicy(SHORTLIST).propose(search, [node], SHORTLIST)[0]
            moves = distinct(listed)
        if len(moves) < 2:
            return moves, {}
        actions = dict(zip(ascii_lowercase, (move.action for move in moves), strict=False))
        options = "\n".join(f"{letter.upper()}. {action}" for letter, action in actions.items())

        def show(odds: Weights) -> str:
            return "; ".join(f"{actions[x]}: {number(p)}" for x, p in odds.items() if p)

        def data(odds: Weights) -> Reading:
            return Reading(moves=[actions[letter] for letter, p in odds.items() if p])

        asked = self.ask(search, node, tuple(actions.values()), options)
        odds = consult(search, "policy", [asked], self.read, show, data)[0] or {}
        return moves, {actions[letter]: p for letter, p in odds.items()}

    def ask(self, search: Search, node: Node, actions: tuple[str, ...], options: str) -> Request:
        question = Question("favourite", node.state, options=actions)
        return request(search, node, node, "favourite", question, LOGPROBS, options=options)

    def read(self, text: str, asked: Request, reply: Reply) -> Weights | None:
        return read_letter(text, reply, ascii_lowercase[: len(asked.question.options)])


class LogprobPolicy(Distribution):
    name = "logprobs"
    about = "A distribution from the log-probabilities of the candidates' letters."


class VerbalisedPolicy(Distribution):
    name = "verbalised"
    about = "A distribution that the model writes out in numbers."

    def ask(self, search: Search, node: Node, actions: tuple[str, ...], options: str) -> Request:
        question = Question("odds", node.state, options=actions)
        return request(search, node, node, "odds", question, options=options)

    def read(self, text: str, asked: Request, reply: Reply) -> Weights | None:
        letters = ascii_lowercase[: len(asked.question.options)]
        said = re.findall(r"(?m)^\W*([A-Z])\b.*?(\d{1,3}(?:\.\d+)?|\.\d+) ?(%?)\W*$", text)
        odds = {x.lower(): float(p) / (100 if percent else 1) for x, p, percent in said}
        return {x: p for x, p in odds.items() if x in letters and p} or None


class SelfConsistencyPolicy(Distribution):
    name = "self-consistency"
    about = "A distribution from how often each move is sampled."

    def weigh(self, search: Search, node: Node) -> tuple[list[Move], Weights]:
        sampled = SampledPolicy(self.breadth).propose(search, [node], self.breadth)[0]
        moves = _legal(search, node) or distinct(sampled)
        return moves, dict(Counter(move.action for move in sampled))


class DrawnPolicy(Distribution):
    name = "drawn"
    about = "Several moves sampled from the distribution that the log-probabilities give."

    def propose(
        self, search: Search, nodes: Sequence[Node], limit: int | None = None
    ) -> list[list[Move]]:
        draws, rng = limit or search.settings.breadth or self.breadth, search.random("draw")
        return [
            rng.choices(moves, [move.prior or 0 for move in moves], k=draws) if moves else []
            for moves in (self.spread(search, node) for node in nodes)
        ]


def _legal(search: Search, node: Node) -> list[Move]:
    """Without their outcomes, which are the transition's to give."""
    return [move._replace(state=None) for move in untried_moves(search, node)]
