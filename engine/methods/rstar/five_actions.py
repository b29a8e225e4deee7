"""rStar's policy: five kinds of reasoning step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from engine.core.model import Question, Request
from engine.core.node import Node
from engine.core.search import Search
from engine.core.task import Move
from engine.models.simulated.mind import Mind, answers
from engine.record.calls import Reply
from engine.record.steps import Reading
from engine.roles.consult import consult, read_sentence, request
from engine.roles.policies.moves import ask_for_moves, move_request
from engine.roles.policies.plans import ask_for_plans, plan_request
from engine.tasks.chain import Entry
from engine.tasks.parsing.replies import plain_line
from engine.tasks.thoughts import ThoughtTask
from engine.tasks.word_problem import AGAIN, RESTATED
from engine.text import clipped

REPLY_LABEL = re.compile(r"(?i)^\W*(?:reply|answer)\W*?: ?")


@dataclass(frozen=True)
class FiveActions:
    name: ClassVar[str] = "five-actions"
    about: ClassVar[str] = (
        "A1 one thought; A2 all the remaining ones; A3 a sub-question with its answer, but not "
        "after A1; A4 the last sub-question again, after A3 only; A5 the problem restated, at the "
        "start only."
    )

    def propose(
        self, search: Search, nodes: Sequence[Node], limit: int | None = None
    ) -> list[list[Move]]:
        return [
            self._actions(search, node, limit or search.settings.breadth or 1) for node in nodes
        ]

    def _actions(self, search: Search, node: Node, samples: int) -> list[Move]:
        thoughts = ask_for_moves(search, [move_request(search, node, "one_move")] * samples)
        moves = [
            _step(node, "A1", said[0].action, [Entry(said[0].action)]) for said in thoughts if said
        ]
        for plan in ask_for_plans(search, [plan_request(search, node)] * samples):
            if plan:
                moves.append(_step(node, "A2", plan[-1].action, [Entry(m.action) for m in plan]))
        kinds = {} if str(node.action).startswith("A1") else {"A3": "sub_question"}
        kinds |= {"A4": "again"} if str(node.action).startswith("A3") else {}
        kinds |= {} if node.parent else {"A5": "restatement"}
        requests = [
            request(search, node, node, kind, Question(kind, node.state)) for kind in kinds.values()
        ]
        readings = consult(
            search, "policy", requests, _read, lambda said: _shown(said) or "none", _data
        )
        for number, entries in zip(kinds, readings, strict=True):
            moves += [_step(node, number, _shown(entries), entries)] if entries else []
        return moves


def _step(node: Node, number: str, label: str, entries: list[Entry]) -> Move:
    return Move(f"{number}: {clipped(label, 200)}", (*node.state, *entries))


def _shown(entries: list[Entry]) -> str:
    return " ".join(entries[0]).strip() if entries else ""


def _data(entries: list[Entry]) -> Reading:
    return Reading(moves=[_shown(entries)] if entries else [])


def _read(text: str, asked: Request, reply: Reply) -> list[Entry] | None:
    said, state = read_sentence(text, asked, reply), asked.question.state
    if not said:
        return None
    if asked.question.kind == "restatement":
        return [Entry(RESTATED + said)]
    if asked.question.kind == "again":
        return [Entry(AGAIN + state[-1].action, REPLY_LABEL.sub("", said))]
    question, mark, answer = re.sub(r"(?i)^\W*question\W*", "", said).partition("?")
    if mark and (answer := REPLY_LABEL.sub("", answer).strip()):
        return [Entry(plain_line(question) + mark, answer)]
    return [] if said.lower().startswith("none") else None


@answers
def sub_question(mind: Mind, question: Question) -> str:
    assert isinstance(mind.task, ThoughtTask)
    if not (move := mind.task.sub_question(question.state)):
        return "None is left."
    answered = mind.task.slip(question.state, move, mind.rng) if mind.faulty else move
    return f"Question: {move.action}\nReply: {answered.state[-1].observation or 'unclear'}"


@answers
def again(mind: Mind, question: Question) -> str:
    text = sub_question(mind, Question("sub_question", question.state[:-1]))
    return text.rpartition("\n")[2]


@answers
def restatement(mind: Mind, question: Question) -> str:
    assert isinstance(mind.task, ThoughtTask)
    return "; ".join(mind.task.question.split(". "))
