"""Sorting a list of numbers: easy to check, and hard for a model once the list is long."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import Annotated, Any

from engine.core.picture import Box, Caption, Picture, Shape
from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.errors import BadInput
from engine.tasks.base import Check
from engine.tasks.chain import ANSWER, Chain, final_answer
from engine.tasks.thoughts import ThoughtTask
from engine.text import clipped, count

MAX_NUMBERS = 256
NUMBER = r"-?\d{1,9}"
MINUSES = str.maketrans("−–", "--")
WIDTH, BARS, CAPTION = 290, 44, 18


class GeneratorSettings(Settings):
    length: Annotated[int, about("Digits in the list.", 2, MAX_NUMBERS)] = 32


def lists_in(text: str) -> list[list[int]]:
    """Each list in square brackets; with no such list, the numbers of the last line."""
    text = text[-20_000:].translate(MINUSES).strip()
    found = re.findall(r"\[[-\d,\s]+\]", text) or text.splitlines()[-1:]
    return [[*map(int, words)] for each in found if (words := re.findall(NUMBER, each))]


def numbers_in(text: str) -> list[int]:
    """Those of its last list."""
    return [[], *lists_in(text)][-1]


def mistakes(given: list[int], result: list[int]) -> int:
    """Numbers lost or added, and neighbours out of order. It needs no sorted list to go by."""
    lost, added = Counter(given) - Counter(result), Counter(result) - Counter(given)
    return (lost + added).total() + sum(a > b for a, b in pairwise(result))


def slipped(numbers: list[int], rng: Random) -> list[int]:
    """The simulated model's mistake: it loses a number, or repeats one."""
    at = rng.randrange(len(numbers))
    return numbers[:at] + numbers[at : at + 1] * rng.choice([0, 2]) + numbers[at + 1 :]


class Sorting(ThoughtTask):
    name = "sorting"
    title = "Sorting"
    position = 19
    input_help = f"From 2 to {MAX_NUMBERS} whole numbers, with spaces or commas between them."
    example = "5 0 9 3 3 7 1 8 2 6 6 4 9 0 5 2 7 7 1 3 8 4 0 6 2 9 5 1 3 8 6 2"
    generator_settings = GeneratorSettings
    has_judge = True
    move_format = (
        'A step is one line that sorts part of the list. The last step is "Answer: " and then the '
        "whole sorted list, in square brackets."
    )
    answer_format = 'Write only one line: "Answer: " and the sorted list, in square brackets.'

    def __init__(self, text: str, settings: Settings) -> None:
        words = re.findall(r"[^\s,;\[\]()\"']+", text.translate(MINUSES))
        if re.search(r"\d,\d{3}(?!\d)", text) and re.search(r"\d,?[ \t]+-?\d", text):
            raise BadInput(
                "Some commas look like thousands separators. Remove them: 1200, not 1,200."
            )
        if wrong := next((word for word in words if not re.fullmatch(NUMBER, word)), None):
            raise BadInput(
                f"'{wrong[:20]}' is not a whole number of at most nine digits. Give only the list, "
                "such as 3 1 2."
            )
        if not 2 <= len(words) <= MAX_NUMBERS:
            raise BadInput(f"Sorting takes 2 to {MAX_NUMBERS} numbers, and got {len(words):,}.")
        self.numbers = [int(word) for word in words]
        question = f"Sort this list from smallest to largest, keeping every repeat: {self.numbers}"
        super().__init__(question, settings)
        self.caption = clipped(f"{len(words)} numbers: {' '.join(words)}", 60)

    @classmethod
    def generate(cls, rng: Random, settings: GeneratorSettings) -> str:
        return " ".join(str(rng.randrange(10)) for _ in range(settings.length))

    def answer_of(self, moves: Sequence[Move]) -> str:
        return " ".join(map(str, numbers_in(final_answer(moves))))

    def check(self, answer: list[Any]) -> Check:
        if answer and all(type(item) is int for item in answer):
            answer = [f"{ANSWER}{answer}"]
        if not (answer and str(answer[-1]).startswith(ANSWER)):
            return Check(True, False, len(answer), f'Its last step does not start with "{ANSWER}".')
        given, right = numbers_in(str(answer[-1])), sorted(self.numbers)
        if given == right:
            return Check(True, True, len(answer), f"All {len(right)} numbers are in order.")
        pairs = enumerate(zip(given, right, strict=False))
        if (at := next((at for at, (a, b) in pairs if a != b), None)) is None:
            reason = f"The list has {count(len(given), 'number')}, and should have {len(right)}."
        else:
            reason = f"Place {at + 1} holds {given[at]}, and should hold {right[at]}."
        return Check(True, False, len(answer), reason)

    def picture(self, state: Chain) -> Picture:
        """The list as bars, and below it the latest list of the state."""
        latest = numbers_in(state[-1].action)[: 2 * MAX_NUMBERS] if state else []
        shapes = self._bars(self.numbers, 0, "Given", False)
        if latest:
            shapes += self._bars(latest, BARS + CAPTION + 6, "Now", True)
        return Picture(WIDTH, (BARS + CAPTION + 6) * (1 + bool(latest)), shapes)

    def _bars(self, numbers: list[int], top: float, title: str, marked: bool) -> list[Shape]:
        low, high = min(self.numbers), max(self.numbers)
        width = (WIDTH - 2) / max(len(numbers), len(self.numbers))
        shapes: list[Shape] = [Caption(WIDTH / 2, top + 8, f"{title}: {len(numbers)} numbers")]
        for at, number in enumerate(numbers):
            height = 6 + (BARS - 6) * min(1, max(0, (number - low) / (high - low or 1)))
            fill = "red" if marked and at and number < numbers[at - 1] else "blue"
            shapes.append(Box(1 + at * width, top + CAPTION + BARS - height, width, height, fill))
        return shapes

    def ideas(self, state: Chain) -> list[Move]:
        right = sorted(self.numbers)
        lists = [right, *(slipped(right, Random(seed)) for seed in range(3))]
        actions = [] if self.is_goal(state) else dict.fromkeys(f"{ANSWER}{x}" for x in lists)
        return [self.extend(state, action) for action in actions]

    def hunch(self, state: Chain) -> float:
        if not self.is_goal(state):
            return 1
        return 0 if numbers_in(state[-1].action) == sorted(self.numbers) else math.inf


TASKS = [Sorting]
