"""Policies that name moves: from the rules, or from a model in one of four styles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from engine.core.model import Question, Request
from engine.core.node import Node
from engine.core.search import Search
from engine.core.task import Move
from engine.offers import Offer
from engine.record.calls import Reply
from engine.roles.consult import (
    LOGPROBS,
    consult,
    consult_or_recall,
    in_groups,
    read_sentence,
    request,
)
from engine.sentences.steps import Flaw

MAX_LISTED = 100


@dataclass(frozen=True)
class AllLegalMoves:
    name: ClassVar[str] = "all-legal"
    about: ClassVar[str] = "Every legal move, with no model (exhaustive action retrieval)."

    def propose(
        self, search: Search, nodes: Sequence[Node], limit: int | None = None
    ) -> list[list[Move]]:
        limit = limit or search.settings.breadth
        return [untried_moves(search, node)[:limit] for node in nodes]


@dataclass(frozen=True)
class BatchPolicy:
    name: ClassVar[str] = "batch"
    about: ClassVar[str] = "One call lists several moves."
    breadth: int

    def propose(
        self, search: Search, nodes: Sequence[Node], limit: int | None = None
    ) -> list[list[Move]]:
        breadth = limit or search.settings.breadth or self.breadth
        template = "one_move" if breadth == 1 else "several_moves"
        requests = [move_request(search, node, template, count=breadth) for node in nodes]
        return [moves or [] for moves in ask_for_moves(search, requests)]


@dataclass(frozen=True)
class SampledPolicy:
    name: ClassVar[str] = "naive"
    about: ClassVar[str] = "Each call gives one move and nothing else."
    breadth: int

    def propose(
        self, search: Search, nodes: Sequence[Node], limit: int | None = None
    ) -> list[list[Move]]:
        samples = limit or search.settings.breadth or self.breadth
        requests = self.requests(search, [node for node in nodes for _ in range(samples)])
        replies = in_groups(ask_for_moves(search, requests), samples)
        return [[moves[0] for moves in group if moves] for group in replies]

    def requests(self, search: Search, nodes: Sequence[Node]) -> list[Request]:
        return [move_request(search, node, "one_move") for node in nodes]


@dataclass(frozen=True)
class ListOrSample:
    """Asked for several free-text steps at once, a model writes one solution, a step to a line."""

    name: ClassVar[str] = "list-or-sample"
    about: ClassVar[str] = (
        "One call lists the moves, and all of them are used unless breadth is set. If steps are "
        "free text, each is sampled in a separate call, and a step that repeats an earlier step "
        "of its path is dropped."
    )
    breadth: int

    def propose(
        self, search: Search, nodes: Sequence[Node], limit: int | None = None
    ) -> list[list[Move]]:
        if Offer.MOVES not in search.task.offers:
            sampled = SampledPolicy(self.breadth).propose(search, nodes, limit)
            return [_new_steps(search, *pair) for pair in zip(nodes, sampled, strict=True)]
        if limit or search.settings.breadth:
            return BatchPolicy(self.breadth).propose(search, nodes, limit)
        requests = [move_request(search, n, "several_moves", count=self.breadth) for n in nodes]
        return [moves or [] for moves in ask_for_moves(search, requests, most=MAX_LISTED)]


def _new_steps(search: Search, node: Node, moves: list[Move]) -> list[Move]:
    """A line of a program may rightly come twice. A step of reasoning does not."""
    if Offer.THOUGHTS not in search.task.offers:
        return moves
    made = {action.casefold() for action in node.actions()}
    new = [move for move in moves if move.action.casefold() not in made]
    for _ in range(len(moves) - len(new)):
        search.draft.note_flaw(Flaw.REPEATED)
    return new


class ReasoningPolicy(SampledPolicy):
    name = "reasoning"
    about = "Each call reasons first, then gives one move."

    def requests(self, search: Search, nodes: Sequence[Node]) -> list[Request]:
        return [move_request(search, node, "reasoned_move", "reasoned_move") for node in nodes]


class ReactPolicy(SampledPolicy):
    name = "react"
    about = "One call thinks, and a second acts on the thought."
    # The prompt that asks for the thought.
    thinking = "thought"

    def requests(self, search: Search, nodes: Sequence[Node]) -> list[Request]:
        kind = self.thinking
        asked = [request(search, n, n, kind, Question(kind, n.state)) for n in nodes]
        thoughts = consult(search, "policy", asked, read_sentence, str)
        return [
            move_request(search, node, "move_after_thought", thought=_unlabelled(thought or "none"))
            for node, thought in zip(nodes, thoughts, strict=True)
        ]


def _unlabelled(thought: str) -> str:
    return re.sub(r"(?i)^\W*thought\W*", "", thought)


def untried_moves(search: Search, node: Node) -> list[Move]:
    moves = search.task.moves(node.state)
    return [move for move in moves if move.action not in node.tried] if node.tried else moves


def move_request(
    search: Search, node: Node, template: str, kind: str = "moves", count: int = 1, **words: str
) -> Request:
    question = Question(kind, node.state, count=count, tried=node.tried)
    tried = f"Already tried, so not these: {'; '.join(node.tried)}\n" if node.tried else ""
    tried += search.task.last_call if node.depth + 1 >= search.depth_limit else ""
    params = LOGPROBS if "likelihood" in search.roles.reads and count == 1 else None
    words |= {"format": search.task.move_format, "count": str(count), "tried": tried}
    return request(search, node, node, template, question, params, **words)


def ask_for_moves(
    search: Search, requests: Sequence[Request], most: int | None = None
) -> list[list[Move] | None]:
    """Of each reply, as many moves as were asked for; or up to `most`."""

    def read(text: str, asked: Request, reply: Reply) -> list[Move] | None:
        count = asked.question.count
        moves = search.task.read_reply(text, asked.question.state, count)
        if not moves and not re.search(r"^\W*none\W*$|\bno (\w+ )?moves?\b", text.lower()):
            return None
        return [move._replace(likelihood=reply.likelihood) for move in moves[: most or count]]

    return consult_or_recall(search, "policy", requests, read, show_moves)


def show_moves(moves: list[Move]) -> str:
    return "; ".join(move.action for move in moves) or "no move"
