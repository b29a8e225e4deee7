"""Trained reward models as evaluators: served by vLLM, or behind a function of the user's."""

import json
import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

from engine.core.model import EXACT, Question, Request
from engine.core.node import Node
from engine.core.params import params_for
from engine.core.parts import Evaluator
from engine.core.search import Search
from engine.errors import BadInput
from engine.models.openai.endpoints import STEP_TOKEN, TURN
from engine.roles.consult import consult
from engine.roles.evaluators.reviews import Review
from engine.roles.services import Services
from engine.text import number


def _steps(search: Search, node: Node) -> list[str]:
    return [str(step) for step in search.task.solution(node.moves())]


def _probability(figure: Any) -> float:
    """Of a row of classes, the last is "good". One figure alone is a probability."""
    value = float(figure[-1] if isinstance(figure, list) else figure)
    if not 0 <= value <= 1:
        raise ValueError
    return value


def _sigmoid(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2


class ProcessReward(Evaluator):
    name, about = (
        "prm",
        "The score that a process reward model on your server gives to the last step.",
    )
    values_moves = values_plans = True
    endpoint = "pooling"

    def combine(self, scores: list[Any]) -> float:
        return _probability(scores[-1])

    def written(self, steps: list[str], token: str) -> str:
        # A step that holds the token would be scored as two.
        return "".join(step.replace(token, " ") + token for step in steps)

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        if search.model("evaluator") == EXACT:
            return Review().evaluate(search, nodes)
        params = params_for("evaluator", search.settings.request_params, shared=False)
        token = str(params.pop("step_token", "")) or STEP_TOKEN
        requests = [
            Request(
                node.id,
                search.task.statement() + TURN + self.written(_steps(search, node), token),
                params | {"reward": self.endpoint},
                Question("reward", search.task.initial, tried=tuple(node.actions())),
            )
            for node in nodes
        ]
        return consult(search, "evaluator", requests, self._read, number)

    def _read(self, text: str, *_: object) -> float | None:
        try:
            scores = json.loads(text)
            return round(self.combine(scores if isinstance(scores, list) else [scores]), 9)
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
            return None


class WorstStep(ProcessReward):
    name, about = (
        "prm-min",
        "The lowest score that a process reward model on your server gives to any step on the "
        "path.",
    )

    def combine(self, scores: list[Any]) -> float:
        return min(map(_probability, scores))


class OutcomeReward(ProcessReward):
    name, about = (
        "orm",
        "The probability that the whole solution is good, from a classifier on your server.",
    )
    endpoint = "classify"

    def written(self, steps: list[str], token: str) -> str:
        return "\n\n".join(steps)


class RawReward(OutcomeReward):
    name, about = (
        "orm-logit",
        "The raw score of a reward model on your server, passed through a sigmoid.",
    )
    endpoint = "pooling"

    def combine(self, scores: list[Any]) -> float:
        [logit] = scores[-1] if isinstance(scores[-1], list) else scores[-1:]
        return _probability(_sigmoid(float(logit)))


class RewardFunction(Evaluator):
    """`function(question, steps)` gives a number from 0 to 1, one for each step, or None."""

    values_moves = values_plans = True

    def __init__(self, function: Callable[[str, list[str]], Any], name: str = "") -> None:
        self.function, self.name = function, name or function.__name__.lower().strip("_<>")
        self.about = (function.__doc__ or "A reward function of your own.").strip()

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        question, scores = search.task.statement(), []
        for node in nodes:
            given = Services(search, node).call(self.function, question, _steps(search, node))
            last = given[-1] if isinstance(given, list) and given else given
            if not (last is None or (isinstance(last, Real) and 0 <= float(last) <= 1)):
                raise BadInput(
                    f"The reward function {self.name} gave {str(given)[:60]}. It must return a "
                    "number from 0 to 1, a list of those, or None. Put a logit through a sigmoid."
                )
            scores.append(None if last is None else float(last))
        return scores
