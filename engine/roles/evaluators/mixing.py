"""Several evaluators as one (the survey's Table 5), on the scale that a method expects."""

import math
from collections.abc import Sequence

from engine.core.node import Node
from engine.core.parts import Evaluator
from engine.core.search import Search
from engine.text import number

Scores = list[float | None]


def unit(evaluator: Evaluator, score: float | None) -> float | None:
    """From 0 for the worst to 1 for the best. A cost c becomes 1/(1+c)."""
    if score is None:
        return None
    if evaluator.won < evaluator.lost:
        return 1 / (1 + max(score, 0))
    return max(0.0, (score - evaluator.lost) / (evaluator.won - evaluator.lost))


class Mixed(Evaluator):
    """A mean of terms from 0 to 1. If `weighted`, the setting `weight` is the first term's."""

    def __init__(
        self,
        *terms: Evaluator,
        weighted: bool = True,
        geometric: bool = False,
        like: Evaluator | None = None,
    ) -> None:
        self.terms, self.weighted, self.geometric = terms, weighted, geometric
        self.name = "+".join(term.name for term in terms)
        self.about = " ".join(term.about for term in terms)
        self.values_moves = all(term.values_moves for term in terms)
        self.values_plans = all(term.values_plans for term in terms)
        self.needs_figures = frozenset().union(*(term.needs_figures for term in terms))
        if like:
            self.lost, self.won = like.lost, like.won

    def weights(self, search: Search) -> list[float]:
        others = len(self.terms) - 1
        first = 1 / len(self.terms)
        if self.weighted and others and search.roles.settings.weight is not None:
            first = search.roles.settings.weight
        return [first, *[(1 - first) / (others or 1)] * others]

    def columns(self, search: Search, nodes: Sequence[Node]) -> list[Scores]:
        return [[unit(term, x) for x in term.evaluate(search, nodes)] for term in self.terms]

    def combine(self, search: Search, columns: list[Scores]) -> Scores:
        weights = self.weights(search)
        return [self._mean(weights, row) for row in zip(*columns, strict=True)]

    def _mean(self, weights: list[float], row: Sequence[float | None]) -> float | None:
        pairs = [(w, x) for w, x in zip(weights, row, strict=True) if x is not None]
        if len(pairs) < len(row):
            return None
        mean = math.prod(x**w for w, x in pairs) if self.geometric else sum(w * x for w, x in pairs)
        if self.won < self.lost:
            return round(max(1 / mean - 1, 0), 6) if mean else math.inf
        return round(self.lost + mean * (self.won - self.lost), 6)

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> Scores:
        return self.combine(search, self.columns(search, nodes))

    def uses_a_stand_in(self, search: Search, nodes: Sequence[Node]) -> bool:
        return any(term.uses_a_stand_in(search, nodes) for term in self.terms)

    def label(self, search: Search, nodes: Sequence[Node]) -> str:
        names = [term.label(search, nodes) for term in self.terms]
        pairs = list(zip(map(number, self.weights(search)), names, strict=True))
        if len(pairs) == 1:
            return names[0]
        if self.geometric:
            return " × ".join(f"({name})^{weight}" for weight, name in pairs)
        return " + ".join(f"{weight} × {name}" for weight, name in pairs)
