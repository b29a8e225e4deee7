"""Reads hypotheses, observations, distributions and boosts. What cannot be read is None."""

import re
from collections.abc import Collection
from typing import NamedTuple

from engine.methods.align_while_search.projection import NEGATION, type_named
from engine.tasks.household.words import plain, singulars
from engine.text import clipped

MAX_HYPOTHESES, MAX_HYPOTHESIS, MAX_THINGS, MAX_NAME = 8, 240, 20, 40
BULLET = re.compile(r"^\s*(?:(?:[-*•]|\d{1,2}[.)])\s+)+(?:Hypothesis ?\d*: )?")
# A name and its figure, as a line, a table row, JSON or a list in a sentence has them.
FIGURE = re.compile(
    r"([^\W\d_][\w -]{0,39}?)[\"'*]*\s*(?:[:=|(]|\s[-–]\s)[\s*\"~]*"
    r"(\d{1,4}(?:\.\d+)?|\.\d+)\s*(%?)"
)


class Weights(NamedTuple):
    by_type: dict[str, float]
    # Names in the reply that are no type of place here.
    unknown: list[str]


def read_hypotheses(text: str, types: Collection[str]) -> list[str] | None:
    """The items of its list; without one, its sentences that name a type of place."""
    lines = [line for line in text.replace("**", "").splitlines() if line.strip()]
    items = [BULLET.sub("", line) for line in lines if BULLET.match(line)]
    items = items or [line for line in lines if type_named(line, types) and not line.endswith(":")]
    said = dict.fromkeys(clipped(item, MAX_HYPOTHESIS) for item in items if item.strip())
    return list(said)[:MAX_HYPOTHESES] or None


def read_things(text: str, target: str) -> list[str] | None:
    """The things after "You see"; with no such line, those of a short list."""
    said = re.findall(r"(?i)\bsees?\b:?[ *]*(.*)", text)
    items = [BULLET.sub("", line) for line in text.splitlines() if BULLET.match(line)]
    listed = said[-1] if said and said[-1].strip() else ",".join(items)
    if not listed and re.search(r"(?i)\b(?:nothing|empty)\b", text):
        return []
    if not listed and ("," in text or len(text.split()) == 1) and len(text.splitlines()) == 1:
        listed = text
    if not listed or (not said and not items and len(listed.split()) > 2 * listed.count(",") + 2):
        return None
    parts = re.split(r"[,;]|\b(?:and|but)\b", listed.lower().partition(". ")[0])
    names = (_thing(part, target) for part in parts if not NEGATION.search(part))
    return sorted({name for name in names if name not in ("", "nothing", "none")})[:MAX_THINGS]


def _thing(words: str, target: str) -> str:
    if type_named(words, [target]):
        return target
    filler = r"\b(?:\d+|x\d*|one|two|three|several|few)\b| (?:on|in|at) .*"
    name = re.sub(filler, "", plain(words))
    return singulars(clipped(name, MAX_NAME))[0]


def read_distribution(text: str, types: Collection[str]) -> Weights | None:
    """Figures for the instances of one type add up. They need not sum to 1."""
    figures = {name.strip().lower(): (float(p), pc) for name, p, pc in FIGURE.findall(text)}
    weights = Weights({}, [])
    for name, (figure, percent) in figures.items():
        if kind := type_named(name, types):
            weights.by_type[kind] = weights.by_type.get(kind, 0) + figure / (100 if percent else 1)
        elif name not in ("total", "sum"):
            weights.unknown.append(name)
    return weights if any(weights.by_type.values()) else None


def read_boosts(text: str, types: Collection[str]) -> Weights | None:
    """1 for each type after "Boost", and -1 for each after "Suppress"."""
    lists = re.findall(
        r"(?is)\b(boost|suppress)\W*?:(.*?)(?=\b(?:boost|suppress)\W*?:|\n\n|$)", text
    )
    weights = Weights({}, [])
    for verb, listed in lists:
        for part in re.split(r"[,;\n]|\band\b", listed.lower()):
            name = clipped(plain(part), MAX_NAME)
            if kind := type_named(name, types):
                weights.by_type[kind] = 1.0 if verb.lower() == "boost" else -1.0
            elif name not in ("", "none", "nothing"):
                weights.unknown.append(name)
    return weights if lists else None
