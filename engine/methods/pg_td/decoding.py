"""PG-TD's questions: the next token, and the rest of the program."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from engine.core.model import Question, Request
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.task import Move
from engine.models.simulated.mind import Mind, answers
from engine.procedures.select import is_goal
from engine.record.calls import Reply
from engine.roles.consult import consult, request
from engine.roles.policies.moves import show_moves
from engine.sentences.methods import Simulation
from engine.tasks.code import SLIPS, Code, mistaken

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
    about: ClassVar[str] = "The most likely next tokens, with their probabilities."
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
                task.append(asked.question.state, token if not ends else "", ends)._replace(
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


@answers
def next_token(mind: Mind, question: Question) -> Reply:
    assert isinstance(mind.task, Code)
    true = next(iter(mind.task.tokens_left(question.state)), "")
    wrong = mistaken(true) if true else " + 1"
    return mind.pick(wrong, [true]) if mind.faulty else mind.pick(true, [wrong])


@answers
def completion(mind: Mind, question: Question) -> str:
    assert isinstance(mind.task, Code)
    tokens = mind.task.tokens_left(question.state)
    lines: list[list[int]] = [[]]
    for index, token in enumerate(tokens):
        if "\n" in token:
            lines.append([])
        if token.strip() in SLIPS:
            lines[-1].append(index)
    for slippery in lines:
        if slippery and mind.errs():
            index = mind.rng.choice(slippery)
            tokens[index] = mistaken(tokens[index])
    return "".join(tokens)


def complete(search: Search, node: Node) -> Steps[Node]:
    """Have the model finish the program. The result hangs off the tree, and is never selected."""
    if node.status == "pruned" or is_goal(search, node):
        return node
    if not (move := completion_of(search, node)):
        yield search.step("simulate", [node], Simulation.INCOMPLETE())
        return node
    program = search.add(node, move)
    program.available = False
    lines = len(move.state.text.strip().splitlines())
    yield search.step("simulate", [program], Simulation.COMPLETED(lines=lines))
    return program
