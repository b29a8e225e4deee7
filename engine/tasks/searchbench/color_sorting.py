"""Sorting balls by colour into tubes that have little room to spare."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, permutations
from random import Random
from typing import Any

from engine.tasks.searchbench.buckets import cheapest_path
from engine.tasks.searchbench.problem import Broken, scaled
from engine.tasks.searchbench.published import as_record, require
from engine.tasks.searchbench.solving import NO_WAY, Effort, Solution, Successor
from engine.tasks.searchbench.stacks import (
    COLOURS,
    Sorting,
    State,
    Transfer,
    bottom_run,
    shared_rules,
    transfers,
)

EXAMPLE = [["Green", "Red", "Red"], ["Blue", "Green", "Green"], ["Red", "Blue", "Blue"]]
# Balls per tube and capacity: the classroom's, then the published ones.
SIZES = ((2, 4), (4, 7), (4, 6), (5, 8), (6, 9))
MOST_TUBES = 4
# The solver writes a tube as text, with a digit for each ball.
DIGITS = "0123"


@lru_cache(maxsize=100_000)
def moves_out(tube: str, index: int, tubes: int) -> int:
    """The least moves of one tube's balls, with a byte for each plan.

    A plan gives each tube a colour, and an order in which they are rid of the others. A ball
    that is not already in place moves once if its own tube is ready before this one. If not,
    it has to wait somewhere, and so moves twice.
    """
    counts, least = Counter(tube), []
    for order in permutations(DIGITS[:tubes]):
        by_turn = [
            2 * len(tube.rstrip(own)) - sum(counts[earlier] for earlier in order[:turn])
            for turn, own in enumerate(order)
        ]
        least += [by_turn[turns[index]] for turns in permutations(range(tubes))]
    return int.from_bytes(least)


class ColorSorting(Sorting):
    name = "color_sorting"
    title = "Colour sorting"
    position = 205
    published_count = 100
    example = as_record(name, [EXAMPLE, 5])
    fields = ("tubes", "capacity")
    holder, thing = "tube", "ball"
    form = transfers(holder)
    move_format = "Write a move as where a ball is taken from and put, such as: tube 0 to tube 2"
    data_format = (
        "state is a tuple of tubes, each a tuple of colour names with the top ball first. "
        f"goal is a dict of the instance: {', '.join(fields)}."
    )
    rules = shared_rules(holder, thing)
    goals = {"sorted": "No tube mixes colours. Any tube may have any colour."}
    cost_words = "1 for each move."
    answer_words = "the (from, to) tube numbers of each move, in order."

    def load(self, *args: Any) -> None:
        self.load_stacks(args[0], args[1], 3, MOST_TUBES)
        tubes, balls = len(self.initial), sum(map(len, self.initial))
        require(len(self.colours) == tubes, "there must be as many colours as tubes")
        self.digits = dict(zip(self.colours, DIGITS, strict=False))
        self.plans = math.factorial(tubes) ** 2
        self.spare = tubes * self.capacity - balls
        self.data = {"tubes": [list(tube) for tube in self.initial], "capacity": self.capacity}
        self.caption = f"{balls} balls in {tubes} tubes of {self.capacity}"
        # The less room there is, the more trips it takes to get at a ball.
        self.horizon = balls * max(3, math.ceil(1.5 * balls / max(self.spare, 1)))

    @classmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        """Any deal is solvable, as the other two tubes have room for all of one."""
        height, capacity = SIZES[scaled(difficulty, 0, 1, 4)]
        while True:
            balls = rng.sample(COLOURS[:3] * height, 3 * height)
            tubes = [balls[n::3] for n in range(3)]
            if any(len(set(tube)) > 1 for tube in tubes):
                return [tubes, capacity]

    def successors(self, state: State) -> Iterator[Successor]:
        return ((transfer, after, 1) for transfer, after in self.transfers_from(state))

    def is_goal(self, state: State) -> bool:
        return all(bottom_run(tube) == len(tube) for tube in state)

    def _in_digits(self, state: State) -> list[str]:
        return ["".join(self.digits[ball] for ball in tube) for tube in state]

    def heuristic(self, state: State) -> float:
        """The moves of the best plan, if balls that wait were never in the way."""
        total = sum(moves_out(tube, n, len(state)) for n, tube in enumerate(self._in_digits(state)))
        return float(min(total.to_bytes(self.plans)))

    def _is_stuck(self, state: State) -> bool:
        """Whether a colour fits no tube, or balls too deep ever to move are in the wrong place."""
        depth = self.capacity - self.spare
        deep = [set(tube[-depth:]) for tube in state] if depth > 0 else []
        clash = deep and (max(map(len, deep)) > 1 or len(set().union(*deep)) < len(state))
        return bool(clash) or max(Counter(sum(state, ())).values()) > self.capacity

    def exact(self, state: State, effort: Effort) -> Solution:
        if self._is_stuck(state):
            return NO_WAY
        start, units = " ".join(self._in_digits(state)), 2 if len(state) == 3 else 6
        if not (
            path := cheapest_path(start, int(self.heuristic(state)), self._steps, effort, units)
        ):
            return NO_WAY
        moves = []
        for before, after in pairwise(node.split(" ") for node in path):
            growth = [len(new) - len(old) for old, new in zip(before, after, strict=True)]
            moves.append((growth.index(-1), growth.index(1)))
        return Solution(len(moves), moves)

    def _steps(self, node: str, _: int) -> Iterator[tuple[str, int, int]]:
        tubes = node.split(" ")
        count = len(tubes)
        shares = [moves_out(tube, index, count) for index, tube in enumerate(tubes)]
        total = sum(shares)
        for source, tube in enumerate(tubes):
            if tube:
                lifted = total - shares[source] + moves_out(rest := tube[1:], source, count)
                for target, other in enumerate(tubes):
                    if target != source and len(other) < self.capacity:
                        after = tubes.copy()
                        after[source], after[target] = rest, tube[0] + other
                        dropped = lifted - shares[target] + moves_out(after[target], target, count)
                        yield " ".join(after), 1, min(dropped.to_bytes(self.plans))

    def scene(self) -> str:
        return f"{self.stacks_in_words()}\nA ball may be put on a ball of any colour."

    def follow(self, state: State, element: Transfer) -> tuple[State, float]:
        return self.carry(state, element), 1

    def inspect_end(self, state: State) -> None:
        for number, tube in enumerate(state):
            if len(set(tube)) > 1:
                raise Broken("sorted", f"tube {number} has {len(set(tube))} colours")


TASKS = [ColorSorting]
