"""Facts in the English of PlanBench's prompts, where a block is known by its colour."""

import re
from collections.abc import Iterable

from engine.errors import BadInput

# Of the blocks a, b, c and so on.
COLOURS = ("red blue orange yellow white magenta black cyan green violet silver gold").split()  # noqa: SIM905
PHRASES = {
    "clear": "the {} block is clear",
    "handempty": "the hand is empty",
    "holding": "the hand is holding the {} block",
    "on": "the {} block is on top of the {} block",
    "ontable": "the {} block is on the table",
}

Fact = tuple[str, ...]


def in_english(facts: Iterable[Fact]) -> str:
    ordered = sorted(facts, key=lambda fact: list(PHRASES).index(fact[0]))
    *most, last = [PHRASES[name].format(*blocks) for name, *blocks in ordered] or [""]
    return " and ".join(filter(None, [", ".join(most), last]))


def facts_in(sentence: str) -> list[Fact]:
    return [_fact(part.strip()) for part in re.split(r", | and ", sentence.strip(" ,.\n"))]


def _fact(phrase: str) -> Fact:
    for name, form in PHRASES.items():
        if found := re.fullmatch(form.replace("{}", r"(\w+)"), phrase):
            return name, *found.groups()
    raise BadInput(f"“{phrase[:60]}” is not a fact about blocks.")
