"""Evaluators that ask for no judgement: they measure what the policy or transition already said."""

import math
from collections.abc import Sequence
from itertools import pairwise

from engine.core.model import EXACT, Question
from engine.core.node import Node
from engine.core.parts import Evaluator
from engine.core.search import Search
from engine.record.steps import Reading
from engine.roles.consult import consult, request
from engine.roles.services import Services
from engine.text import number, words_of


class SelfConsistency(Evaluator):
    name = "self-consistency"
    about = "The share of the policy's samples that proposed this move."
    values_moves = True

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        return [node.share for node in nodes]

    def label(self, search: Search, nodes: Sequence[Node]) -> str:
        return "an equal share" if search.roles.exhaustive else "share of samples"


class Likelihood(SelfConsistency):
    name = "likelihood"
    about = "The mean probability of the tokens that the policy wrote for this move."
    needs_figures = frozenset({"likelihood"})

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        return [node.share if node.likelihood is None else node.likelihood for node in nodes]

    def uses_a_stand_in(self, search: Search, nodes: Sequence[Node]) -> bool:
        return any(node.likelihood is None for node in nodes)

    def label(self, search: Search, nodes: Sequence[Node]) -> str:
        if not self.uses_a_stand_in(search, nodes):
            return "likelihood"
        return f"{super().label(search, nodes)}, used because the server gave no likelihood"


class Continuation(Likelihood):
    name = "continuation"
    about = (
        "The probability that the model gives to the move's text when it is asked to score that "
        "text."
    )
    needs_figures = frozenset()

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        moves = {node: node.parent for node in nodes if node.parent}
        if search.model("evaluator") != EXACT:
            requests = [
                request(
                    search,
                    node,
                    parent,
                    self.name,
                    Question(self.name, parent.state, action=str(node.action)),
                    {"score": f" {node.action}", "max_tokens": 1},
                    format=search.task.move_format,
                )
                for node, parent in moves.items()
            ]
            readings = consult(
                search,
                "evaluator",
                requests,
                lambda text, asked, reply: [reply.likelihood],
                lambda read: number(read[0]),
                lambda read: Reading(value=read[0]),
            )
            for node, reading in zip(moves, readings, strict=True):
                node.likelihood = reading[0] if reading else None
        return super().evaluate(search, nodes)


class OutcomeLikelihood(Evaluator):
    name = "outcome-likelihood"
    about = "The mean probability of the tokens of a predicted outcome."
    needs_figures = frozenset({"certainty"})

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        """An outcome that no model imagined is certain."""
        return [node.certainty if node.imagined else 1.0 for node in nodes]


class GoalReached(Evaluator):
    name, about = "goal", "1 at the goal, and 0 elsewhere."
    values_moves = needs_success = True

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        return [float(n.state is not None and search.task.is_goal(n.state)) for n in nodes]


class Heuristic(Evaluator):
    name, about = "heuristic", "The task's own estimate of the cost to the goal, with no model."
    lost, won = math.inf, 0.0
    needs_success = True

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        return [search.task.heuristic(node.state) for node in nodes]


class Consensus(Evaluator):
    name = "consensus"
    about = "A chain's summed n-gram overlap with the other chains sampled, with no model."
    values_moves = True

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        """A chain that was sampled three times counts three times, also for itself."""
        grams = {node: _ngrams(node) for node in nodes}
        return [
            round(sum(n.samples * _overlap(grams[node], grams[n]) for n in nodes) - 1, 6)
            for node in nodes
        ]


def _ngrams(node: Node) -> set[object]:
    words = words_of(" ".join(node.actions()))
    return {*words, *pairwise(words)}


def _overlap(ours: set[object], theirs: set[object]) -> float:
    return len(ours & theirs) / len(ours | theirs) if ours | theirs else 1.0


class Feedback(Evaluator):
    name = "feedback"
    about = "The environment's reward: the share of public tests passed, or else 1 at the goal."

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        return [self._reward(search, node) for node in nodes]

    def _reward(self, search: Search, node: Node) -> float:
        if node.state is None or not search.task.is_goal(node.state):
            return 0.0
        errors = search.task.public_test_errors(node.state, Services(search, node))
        return errors.count(None) / len(errors) if errors else 1.0


FEEDBACK = Feedback()
