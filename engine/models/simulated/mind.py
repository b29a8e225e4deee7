"""What the simulated model knows while it writes one reply."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, TypeVar

from engine.core.model import Question
from engine.core.task import Move
from engine.record.calls import Reply
from engine.tasks.base import Task

# A route this much costlier than the best is called impossible rather than likely.
HOPELESS_DETOUR = 4


@dataclass
class Mind:
    task: Task[Any]
    accuracy: float
    faulty: bool
    rng: Random

    def errs(self) -> bool:
        """A fresh draw, for one move of many."""
        return self.rng.random() >= self.accuracy

    def best(self, moves: Sequence[Move]) -> list[Move]:
        costs = [move.cost + self.task.hunch(move.state) for move in moves]
        cheapest = min(costs, default=math.inf) + 1e-9
        return [move for move, cost in zip(moves, costs, strict=True) if cost < cheapest]

    def is_good(self, state: Any, action: str) -> bool:
        return any(move.action == action for move in self.best(self.task.ideas(state)))

    def grade(self, question: Question) -> int:
        """0 on a cheapest route, 1 on a short detour, 2 beyond that."""
        origin = self.task.initial if question.origin is None else question.origin
        to_go = self.task.hunch(question.state)
        detour = question.cost_so_far + to_go - self.task.hunch(origin)
        return 2 if math.isinf(to_go) or detour >= HOPELESS_DETOUR else int(detour > 1e-9)

    def propose(self, state: Any, count: int, tried: Sequence[str], faulty: bool) -> list[Move]:
        """A fault omits every best move, or makes one move wrong, or repeats one."""
        rng = self.rng
        moves = [move for move in self.task.ideas(state) if move.action not in tried]
        if not moves:
            return []
        rng.shuffle(moves)
        moves.sort(key=lambda move: not self.task.is_natural(move))
        best = self.best(moves)
        others = [move for move in moves if move not in best]
        fault = rng.choices(["omit", "wrong", "repeat"], [5, 3, 2])[0] if faulty else None
        if others and (fault == "omit" or (fault == "repeat" and count == 1)):
            chosen = others[:count]
        else:
            lead = (best or moves)[0]
            chosen = [lead, *(move for move in moves if move != lead)][:count]
            rng.shuffle(chosen)
        if fault == "wrong":
            chosen[0] = self._wrong(state, chosen[0])
        if fault == "repeat":
            chosen[-1] = chosen[0]
        return chosen

    def _wrong(self, state: Any, move: Move) -> Move:
        """Wrong arithmetic where a move states its result; elsewhere an illegal move."""
        slipped = self.task.slip(state, move, self.rng)
        if self.task.write_move(slipped) != self.task.write_move(move):
            return slipped
        later = self.task.ideas(move.state)
        return self.rng.choice([m for m in later if not self.task.apply(state, m.action)] or [move])

    def plan(self, state: Any) -> list[Move]:
        """Moves up to the end, each of which may be a fault that it then builds on."""
        plan: list[Move] = []
        while len(plan) < self.task.horizon and not self.task.is_goal(state):
            if not (chosen := self.propose(state, 1, (), self.errs())):
                break
            plan += chosen
            state = chosen[0].state
        return plan

    def first_error(self, state: Any, actions: Sequence[str]) -> int | None:
        """The index of the move at which a plan is lost; None if it works."""
        for index, action in enumerate(actions):
            move = self.task.foresee(state, action)
            if move is None or math.isinf(self.task.hunch(state := move.state)):
                return index
        return None if self.task.is_goal(state) else max(len(actions) - 1, 0)

    def pick(self, said: str, rivals: Sequence[str]) -> Reply:
        """One word with its log-probabilities: as confident when wrong as when right."""
        sure = self.rng.choice([0.7, 0.9, 0.9, 0.99])
        odds = {said: sure} | {rival: (1 - sure) / len(rivals) for rival in rivals}
        return Reply(said, logprobs=[{word: round(math.log(p), 6) for word, p in odds.items()}])


Answer = TypeVar("Answer", bound=Callable[[Mind, Question], str | Reply])
ANSWERS: dict[str, Callable[[Mind, Question], str | Reply]] = {}


def answers(function: Answer) -> Answer:
    """Has the simulated model answer the questions whose kind is the function's name."""
    ANSWERS[function.__name__] = function
    return function
