"""Problems solved by a chain of free-form thoughts that ends in an answer."""

from collections.abc import Sequence
from typing import Any

from engine.core.settings import Settings
from engine.core.task import Move
from engine.errors import BadInput
from engine.offers import Offer
from engine.tasks.base import Check
from engine.tasks.chain import ANSWER, Chain, ChainTask
from engine.tasks.parsing.replies import ANSWER_LABEL, answer_in, plain_lines
from engine.text import clipped

MAX_CHARACTERS = 50_000
PLACEHOLDER_STEPS = 2
NO_ANSWER = f"{ANSWER}none; a simulated model cannot read the problem"


class ThoughtTask(ChainTask):
    offers = frozenset({Offer.UNDO, Offer.THOUGHTS})
    has_judge = False
    prompt_style = "reasoning"
    move_format = (
        'A step is one sentence of reasoning. The last step is "Answer: " and then the answer.'
    )
    plan_format = (
        'Write one step per line. After the last step, write "Answer: " and the final answer.'
    )
    answer_format = 'Write only one line: "Answer: " and then the answer.'
    last_call = 'This is the last step, so it must be "Answer: " and the answer.\n'
    horizon = 6

    def __init__(self, text: str, settings: Settings) -> None:
        self.question = text.strip()
        if not self.question:
            raise BadInput("The problem is empty. Type a question.")
        if len(self.question) > MAX_CHARACTERS:
            raise BadInput(f"The problem is over {MAX_CHARACTERS:,} characters. Shorten it.")
        self.caption = clipped(self.question, 60)

    def solution(self, moves: Sequence[Move]) -> list[Any]:
        if moves and moves[-1].state:
            return [" ".join(entry).strip() for entry in moves[-1].state]
        return super().solution(moves)

    def statement(self) -> str:
        return f"Problem: {self.question}"

    def read_moves(self, line: str, state: Chain) -> list[Move]:
        line = "".join(plain_lines(line))
        if answer := answer_in(line):
            return [self.extend(state, ANSWER + answer)]
        return [self.extend(state, line)] if " " in line and not line.endswith(":") else []

    def gather(self, text: str) -> str:
        """Only the last answer stands, and it takes in the lines that carry it on."""
        lines = plain_lines(text)
        for index in reversed(range(len(lines))):
            if answer := self._answer_from(lines[index:]):
                steps = [line for line in lines[:index] if not self._answer_from([line])]
                return "\n".join([*steps, ANSWER + answer])
        return "\n".join(lines)

    def _answer_from(self, lines: list[str]) -> str | None:
        first = answer_in(lines[0])
        if not (first or ANSWER_LABEL.search(lines[0])):
            return None
        return " / ".join(filter(None, [first, *lines[1:]]))

    def check(self, answer: list[Any]) -> Check:
        return Check(True, False, len(answer), "There is no known answer to check it against.")

    # With no truth to draw on, the simulated model can only fill the tree, and says so.

    def ideas(self, state: Chain) -> list[Move]:
        if self.is_goal(state):
            return []
        if len(state) >= PLACEHOLDER_STEPS:
            return [self.extend(state, NO_ANSWER)]
        return [self.extend(state, f"Simulated placeholder {len(state) + 1}{x}") for x in "abc"]

    def sub_question(self, state: Chain) -> Move | None:
        """For the simulated model: the next step as a question with its answer."""
        return self.extend(state, f"Simulated question {len(state) + 1}?", "a placeholder")

    def hunch(self, state: Chain) -> float:
        return 0 if self.is_goal(state) else max(1, PLACEHOLDER_STEPS + 1 - len(state))
