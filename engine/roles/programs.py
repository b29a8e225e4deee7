"""Roles for programs: the next token, the rest of the text, and running tests."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from engine.models.base import SANDBOX, Question, Request
from engine.models.sandboxed import errors_in, request_to_test
from engine.node import Node
from engine.record import Reply
from engine.roles.consult import consult, request
from engine.roles.policies import show_moves
from engine.search import Search
from engine.tasks.base import Move
from engine.tasks.code import Code

# Where a continuation leaves the program and goes on to something else.
AFTER_THE_PROGRAM = re.compile(r"\n(?:```|print\(|assert |if __name__|>>>|[A-Z][a-z]+ [a-z])")
END_OF_TEXT = re.compile(r"|<\|\w+\|>|</s>")


def _continue(search: Search, node: Node, kind: str, **params: object) -> Request:
    assert isinstance(search.task, Code)
    params |= {"raw": True, "temperature": 0}
    program = search.task.starter + node.state.text
    question = Question(kind, node.state)
    return request(search, node, node, "program", question, params, program=program)


def _wrote_no_code(reply: Reply) -> bool:
    """An empty reply ends the program only if the model itself stopped, and was not thinking."""
    thinking = reply.text.lstrip().startswith("<think>") or (reply.reasoning and not reply.text)
    return bool(thinking) or (not reply.text and reply.finish_reason not in ("stop", None))


@dataclass(frozen=True)
class NextTokens:
    name: ClassVar[str] = "tokens"
    about: ClassVar[str] = "The likeliest next tokens, with their probabilities."
    breadth: int

    def propose(
        self, search: Search, nodes: Sequence[Node], limit: int | None = None
    ) -> list[list[Move]]:
        task = search.task
        assert isinstance(task, Code)

        def read(text: str, asked: Request, reply: Reply) -> list[Move] | None:
            if _wrote_no_code(reply):
                return None
            odds = reply.logprobs[0] if reply.logprobs else {reply.text: 0.0}
            likeliest = sorted(odds, key=lambda token: -odds[token])
            return [
                task.append(asked.question.state, token * (not ends), ends)._replace(
                    prior=round(math.exp(odds[token]), 6)
                )
                for token in likeliest[: limit or search.settings.breadth or self.breadth]
                for ends in [bool(END_OF_TEXT.fullmatch(token))]
            ]

        requests = [_continue(search, n, "next_token", max_tokens=1, logprobs=True) for n in nodes]
        return [moves or [] for moves in consult(search, "policy", requests, read, show_moves)]


def completion_of(search: Search, node: Node) -> Move | None:
    """The rest of the program, decoded greedily."""
    task = search.task
    assert isinstance(task, Code)

    def read(text: str, asked: Request, reply: Reply) -> Move | None:
        if _wrote_no_code(reply):
            return None
        fenced = re.match(r"\s*```\w*(\n.*)", reply.text, re.DOTALL)
        rest = fenced[1] if fenced else reply.text
        if reply.finish_reason == "length":
            rest = rest.rpartition("\n")[0]
        rest = AFTER_THE_PROGRAM.split(rest)[0]
        return task.append(node.state, rest.rstrip(), done=True)

    asked = _continue(search, node, "completion")
    return consult(search, "transition", [asked], read, lambda move: move.action)[0]


def run_tests(search: Search, node: Node, source: str, tests: list[str]) -> list[str | None]:
    """Each test's error, or None where it passed."""
    assert isinstance(search.task, Code)
    asked = request_to_test(node.id, source, tests, search.task.bounds.seconds)
    [call] = search.caller.ask(SANDBOX, SANDBOX, [asked])
    errors = errors_in(call.reply, len(tests))
    search.note_call(call.id, f"{errors.count(None)} of {len(tests)} passed", None)
    return errors
