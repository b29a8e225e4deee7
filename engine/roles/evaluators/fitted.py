"""A small value function learnt from recorded runs: logistic regression on a node's words."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from engine.core.node import Node
from engine.core.parts import Evaluator
from engine.core.search import Search
from engine.core.task import Wording
from engine.roles.evaluators.prompted import settled

Features = dict[str, float]

MAX_FEATURES = 300
FAR = 100.0
EPOCHS, RATE, DECAY = 300, 0.5, 0.003


def features_of(task: Wording[Any], before: Any, action: str, state: Any, depth: int) -> Features:
    """Only what an algorithm may know: no ground truth."""
    h, was = (min(task.heuristic(each), FAR) for each in (state, before))
    features = {
        "bias": 1.0,
        "depth": min(depth / task.horizon, 2),
        "closeness": 1 / (1 + h),
        "gain": max(-1, min(1, was - h)),
        "finished": float(task.is_goal(state)),
    }
    for kind, text in (("move", action), ("state", task.describe(state))):
        words = dict.fromkeys(re.findall(r"\w+|[^\w\s]", text.lower()))
        features |= {f"{kind} {word}": 1 / math.sqrt(len(words)) for word in words}
    return features


def predict(weights: Mapping[str, float], features: Features) -> float:
    total = math.fsum(weights.get(name, 0.0) * value for name, value in features.items())
    return 1 / (1 + math.exp(-max(-30, min(30, total))))


def fit(examples: Sequence[tuple[Features, bool]]) -> dict[str, float]:
    """Gradient descent with weight decay. Both classes count equally, however rare one is."""
    import numpy

    names = [n for n, _ in Counter(n for x, _ in examples for n in x).most_common(MAX_FEATURES)]
    inputs = numpy.array([[x.get(name, 0.0) for name in names] for x, _ in examples])
    labels = numpy.array([float(good) for _, good in examples])
    shares = numpy.where(labels, 0.5 / labels.sum(), 0.5 / (1 - labels).sum())
    weights = numpy.zeros(len(names))
    for _ in range(EPOCHS):
        errors = 1 / (1 + numpy.exp(-inputs @ weights)) - labels
        weights -= RATE * (4 * inputs.T @ (shares * errors) + DECAY * weights)
    return {name: round(float(weight), 4) for name, weight in zip(names, weights, strict=True)}


class Fitted(Evaluator):
    name, about = "fitted", "A small value function fitted to your recorded runs, with no calls."

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        return [self._value(search, node) for node in nodes]

    def _value(self, search: Search, node: Node) -> float:
        if (known := settled(self, search, node)) is not None:
            return known
        before = (node.parent or node).state
        features = features_of(search.task, before, node.action or "", node.state, node.depth)
        return round(predict(search.spec.fitted, features), 4)
