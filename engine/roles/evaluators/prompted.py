"""Evaluators that prompt a model about one node. With `exact`, each uses the task's heuristic."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import ClassVar

from engine.core.model import EXACT, Question, Request
from engine.core.node import Node
from engine.core.parts import Evaluator
from engine.core.search import Search
from engine.record.calls import Reply
from engine.roles.consult import LOGPROBS, about_state, consult_or_recall, in_groups, request
from engine.roles.parsing import read_letter, read_number, read_word, read_yes
from engine.text import number


class PromptedEvaluator(Evaluator):
    """Averages the readable replies about each node. A state that ends the game needs no call."""

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        if search.model("evaluator") == EXACT:
            return [self.exact(search, node) for node in nodes]
        scores = {node: settled(self, search, node) for node in nodes}
        asked = [node for node in nodes if scores[node] is None]
        samples = search.roles.settings.samples or 1
        requests = [r for node in asked for r in [self.ask(search, node)] * samples]
        readings = consult_or_recall(search, "evaluator", requests, self.read, self.show)
        for node, group in zip(asked, in_groups(readings, samples), strict=True):
            readable = [reading for reading in group if reading is not None]
            scores[node] = round(fmean(readable), 6) if readable else None
        return [scores[node] for node in nodes]

    def label(self, search: Search, nodes: Sequence[Node]) -> str:
        return "1/(1+h)" if search.model("evaluator") == EXACT else self.name

    def exact(self, search: Search, node: Node) -> float:
        return closeness(search, node)

    def ask(self, search: Search, node: Node) -> Request:
        return request(search, node, node, self.name, about_state(search, self.name, node))

    def read(self, text: str, asked: Request, reply: Reply) -> float | None:
        raise NotImplementedError

    def show(self, reading: float) -> str:
        return number(reading)


def settled(evaluator: Evaluator, search: Search, node: Node) -> float | None:
    """The score of a node at which the rules say that the game is won or lost."""
    task = search.task
    if node.state is None or not task.knows_success:
        return None
    if task.is_goal(node.state):
        return evaluator.won
    return evaluator.lost if task.is_over(node.state) else None


def closeness(search: Search, node: Node) -> float:
    """1/(1+h), by the task's own heuristic."""
    state = node.state
    if state is None and node.parent:
        move = search.task.apply(node.parent.state, str(node.action))
        state = move and move.state
    return 0.0 if state is None else 1 / (1 + search.task.heuristic(state))


class Classifier(PromptedEvaluator):
    """A word from a fixed list, mapped to a number."""

    values: ClassVar[dict[str, float]]

    def read(self, text: str, asked: Request, reply: Reply) -> float | None:
        word = read_word(text, self.values)
        return self.values[word] if word else None

    def show(self, reading: float) -> str:
        word = next(word for word, value in self.values.items() if value == reading)
        return f"{word} = {number(reading)}"


class Verdict(Classifier):
    name, about = "verdict", "The model rates the state as sure, likely or impossible."
    # The weights of "Tree of Thoughts: Deliberate Problem Solving with Large Language Models".
    values: ClassVar = {"sure": 20.0, "likely": 1.0, "impossible": 0.001}
    lost, won = 0.001, 20.0


class Progress(Classifier):
    name, about = "progress", "The model rates the state as success, on track or failure."
    values: ClassVar = {"success": 1.0, "on track": 0.5, "failure": 0.0}

    def exact(self, search: Search, node: Node) -> float:
        return closeness(search, node) / (1 if search.task.is_goal(node.state) else 2)


class Rating(Classifier):
    name, about = (
        "rating",
        "The model rates the state on a five-point scale, from never to certain.",
    )
    values: ClassVar = {"never": -1, "negative": -0.5, "neutral": 0, "positive": 0.5, "certain": 1}
    lost = -1.0


class Score(PromptedEvaluator):
    name, about = "score", "The model gives a score out of ten."

    def read(self, text: str, asked: Request, reply: Reply) -> float | None:
        mark = read_number(text, "(?:score|rating)")
        return mark / 10 if mark is not None and mark <= 10 else None


class Distance(PromptedEvaluator):
    name, about = "distance", "The model estimates the remaining cost to the goal."
    lost, won = math.inf, 0.0

    def exact(self, search: Search, node: Node) -> float:
        return search.task.heuristic(node.state)

    def read(self, text: str, asked: Request, reply: Reply) -> float | None:
        return read_number(text, "(?:estimate|needs?)")


class ScoreAsCost(Score):
    name = "score-as-cost"
    about = (
        "A score out of ten, wrongly used as a cost. This is a deliberate mistake, kept for "
        "teaching."
    )
    lost, won = math.inf, 0.0

    def exact(self, search: Search, node: Node) -> float:
        return 10 * closeness(search, node)

    def ask(self, search: Search, node: Node) -> Request:
        return request(search, node, node, "score", about_state(search, "score", node))

    def read(self, text: str, asked: Request, reply: Reply) -> float | None:
        share = super().read(text, asked, reply)
        return None if share is None else round(10 * share, 6)


class Correctness(PromptedEvaluator):
    name = "correctness"
    about = "The probability that the model answers (A) correct rather than (B) incorrect."

    def ask(self, search: Search, node: Node) -> Request:
        return request(
            search, node, node, self.name, about_state(search, self.name, node), LOGPROBS
        )

    def read(self, text: str, asked: Request, reply: Reply) -> float | None:
        if odds := read_letter(text, reply, "ab"):
            return odds["a"]
        word = read_word(text, ["correct", "incorrect"])
        return float(word == "correct") if word else None

    def show(self, reading: float) -> str:
        return f"correct with probability {number(reading)}"


class Useful(PromptedEvaluator):
    name, about = "useful", "The model says whether a move is useful: yes is 1, and no is 0."
    values_moves = True
    params: ClassVar[dict[str, bool]] = {}

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        moves = [node for node in nodes if node.parent]
        scores = dict(zip(moves, super().evaluate(search, moves), strict=True))
        return [scores.get(node, self.won) for node in nodes]

    def ask(self, search: Search, node: Node) -> Request:
        assert node.parent and node.action
        question = Question("approval", node.parent.state, action=node.action)
        return request(
            search, node, node.parent, self.name, question, self.params, move=node.action
        )

    def read(self, text: str, asked: Request, reply: Reply) -> float | None:
        return read_yes(text, reply)


class Approval(Useful):
    name, about = "approval", "The probability that the model says yes to a move."
    params: ClassVar = LOGPROBS

    def show(self, reading: float) -> str:
        return f"yes with probability {number(reading)}"
