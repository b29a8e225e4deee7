"""From hypotheses in words to a distribution over types of place."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from engine.probability import Distribution, normalised
from engine.text import words_of

NEGATION = re.compile(r"\b(?:not|no|never|unlikely|rarely|seldom|empty|without)\b|n['’]t\b")
CLAUSE_END = re.compile(r"[.;]|\b(?:but|however|instead|so)\b")
# Words this alike are one word: "cabinets" and "cabinet", but not "table" and "cabinet".
SAME_WORD = 0.82
# A hypothesis that does not name the target is about the household, and says less.
GENERAL = 0.5
MAX_EXPONENT = 20


@lru_cache(maxsize=65_536)
def similarity(name: str, text: str) -> float:
    """The share of a name's words that the text has."""
    wanted, words = words_of(name), words_of(text.replace("shelves", "shelf"))
    # ALFWorld writes "diningtable" where a model writes "dining table".
    words += map("".join, list(pairwise(words)))
    alike = (any(SequenceMatcher(None, a, b).ratio() >= SAME_WORD for b in words) for a in wanted)
    return sum(alike) / max(len(wanted), 1)


def support(kind: str, target: str, hypotheses: Sequence[str]) -> float:
    """Positive if the hypotheses point to this type of place, and negative if away from it."""
    return math.fsum(
        (-1 if NEGATION.search(clause) else 1)
        * (1 if similarity(target, hypothesis) == 1 else GENERAL)
        * similarity(kind, clause)
        for hypothesis in hypotheses
        for clause in CLAUSE_END.split(hypothesis.lower())
    )


def by_similarity(
    belief: Distribution, target: str, old: Sequence[str], new: Sequence[str], strength: float
) -> Distribution:
    """Only what changed counts, or a hypothesis would be evidence for itself at every step."""
    change = {kind: support(kind, target, new) - support(kind, target, old) for kind in belief}
    return reweighted(belief, change, strength)


def reweighted(belief: Distribution, change: Mapping[str, float], strength: float) -> Distribution:
    def factor(kind: str) -> float:
        return math.exp(max(-MAX_EXPONENT, min(strength * change.get(kind, 0), MAX_EXPONENT)))

    return normalised({kind: p * factor(kind) for kind, p in belief.items()})


def after_a_miss(belief: Distribution, kind: str, unseen: Mapping[str, float]) -> Distribution:
    """One empty cabinet rules out its own share of the cabinets. `unseen` counts those left."""
    kept = {name: float(unseen[name] > 0) for name in belief}
    kept[kind] = unseen[kind] / (unseen[kind] + 1)
    return normalised({name: p * kept[name] for name, p in belief.items()}, unseen)


def type_named(text: str, types: Iterable[str]) -> str | None:
    """The longest type that the text names in full."""
    return max((kind for kind in types if similarity(kind, text) == 1), key=len, default=None)
