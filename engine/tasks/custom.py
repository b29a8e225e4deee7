"""Any problem in the user's words, with no ground truth."""

import re
from random import Random
from typing import Any

from engine.tasks.parsing.records import (
    RecordSettings,
    choices_of,
    looks_like_json,
    one_record,
    pick_record,
    question_of,
    refuse_data_set,
)
from engine.tasks.thoughts import ThoughtTask
from engine.tasks.word_problem.reader import SOLUTION

SAMPLES = [
    "Plan a one-hour lesson that shows why A* needs an admissible heuristic.",
    "Why does a mirror seem to swap left and right, but not up and down?",
    "Two ropes each burn, unevenly, for one hour. Measure 45 minutes with them.",
    "A web page takes eight seconds to load. Decide what to measure first, and why.",
    "Estimate how many bicycles a city of a million people repairs in a year.",
    "Write a four-line poem in which every line ends with a different colour.",
]


class Custom(ThoughtTask):
    name = "custom"
    title = "Your own problem"
    position = 90
    family = "Custom"
    input_help = "Any problem, in words or as a JSON record. Only a real model can think about it."
    example = SAMPLES[0]
    settings = RecordSettings

    def __init__(self, text: str, settings: RecordSettings) -> None:
        refuse_data_set(text)
        if _is_data_set(text):
            record = pick_record(text, settings.record)
            text = "\n".join([question_of(record), *choices_of(record)])
        elif re.search(r"#### *-?\$?[\d.,/]+\s*\Z", text):
            text = SOLUTION.split(text, 1)[0]
        super().__init__(text, settings)

    @classmethod
    def excerpt(cls, text: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        return one_record(text, settings) if _is_data_set(text) else (text, settings)

    @classmethod
    def generate(cls, rng: Random, settings: Any) -> str:
        return rng.choice(SAMPLES)


def _is_data_set(text: str) -> bool:
    """Even a damaged one, but not a problem in words that only begins with some JSON."""
    if not looks_like_json(text):
        return False
    named = re.search(r"(?i)[\"'](?:question|problem|answer|solution)[\"'] *:", text)
    return bool(named) or text.rstrip("` \n").endswith(("}", "]"))


TASKS = [Custom]
