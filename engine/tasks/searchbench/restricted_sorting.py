"""Sorting blocks by colour, where a block may only join its own kind and stacks have prices."""

from collections.abc import Iterator
from random import Random
from typing import Any

from engine.tasks.searchbench.parking import Parking
from engine.tasks.searchbench.problem import Broken
from engine.tasks.searchbench.published import as_record, require, whole
from engine.tasks.searchbench.solving import NO_WAY, Effort, Solution, Successor
from engine.tasks.searchbench.stacks import (
    COLOURS,
    Sorting,
    Stack,
    State,
    Transfer,
    bottom_run,
    shared_rules,
    transfers,
)

EXAMPLE = [["Red", "Green", "Blue"], [], ["Red", "Blue", "Green"], []]
COLOURS_BY_DIFFICULTY = (3, 4, 4, 4, 5, 5, 5, 6, 6, 7, 7)
MOST_STACKS, MAX_COST = 14, 30


class RestrictedSorting(Sorting):
    name = "restricted_sorting"
    title = "Restricted sorting"
    position = 206
    published_count = 90
    example = as_record(name, [EXAMPLE, 3, {"0": 3, "1": 1, "2": 4, "3": 2}, 2])
    fields = ("stacks", "capacity", "costs", "final_height")
    holder, thing = "stack", "block"
    form = transfers(holder)
    move_format = "Write a move as where a block is taken from and put, such as: stack 0 to stack 2"
    data_format = (
        "state is a tuple of stacks, each a tuple of colour names with the top block first. "
        f"goal is a dict of the instance: {', '.join(fields)}. costs is by stack number."
    )
    rules = shared_rules(holder, thing) | {
        "colour": "The stack it goes to is empty, or holds blocks of that block's colour only."
    }
    goals = {
        "sorted": "No stack mixes colours.",
        "height": "Each stack that is not empty has the final height.",
    }
    cost_words = "For each move, the cost of the stack that the block is put on."
    answer_words = "the (from, to) stack numbers of each move, in order."

    def load(self, *args: Any) -> None:
        self.load_stacks(args[0], args[1], 2, MOST_STACKS)
        numbers = range(len(self.initial))
        given = {str(k): cost for k, cost in args[2].items()} if isinstance(args[2], dict) else {}
        require(
            given.keys() == set(map(str, numbers)),
            f"costs must map each stack's number, 0 to {numbers[-1]}, to its cost",
        )
        self.costs = [whole(given[str(n)], f"the cost of stack {n}", 1, MAX_COST) for n in numbers]
        self.height = whole(args[3], "final_height", 1, self.capacity)
        blocks = sum(self.initial, ())
        require(
            all(blocks.count(colour) <= self.height for colour in self.colours),
            "no colour may have more blocks than final_height",
        )
        self.short_of_blocks = len(blocks) < self.height * len(self.colours)
        stacks = [list(stack) for stack in self.initial]
        values = stacks, self.capacity, dict(enumerate(self.costs)), self.height
        self.data = dict(zip(self.fields, values, strict=True))
        self.caption = f"{len(self.colours)} colours in {len(stacks)} stacks"
        self.horizon = 3 * len(blocks)

    @classmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        """Any deal is solvable: the empty stacks suffice to dig out one, and then every colour
        can have a stack."""
        colours = COLOURS_BY_DIFFICULTY[difficulty]
        height = colours - 1
        blocks = rng.sample(COLOURS[:colours] * height, colours * height)
        stacks = [blocks[n::height] for n in range(height)] + [[] for _ in range(height)]
        rng.shuffle(stacks)
        costs = {str(n): rng.randint(1, len(stacks) + 1) for n in range(len(stacks))}
        return [stacks, colours, costs, height]

    def takes(self, stack: Stack, colour: str) -> bool:
        return stack.count(colour) == len(stack)

    def successors(self, state: State) -> Iterator[Successor]:
        for transfer, after in self.transfers_from(state):
            yield transfer, after, self.costs[transfer[1]]

    def is_goal(self, state: State) -> bool:
        return all(stack == stack[:1] * self.height for stack in state)

    def heuristic(self, state: State) -> float:
        """Each colour gathers where that is cheapest, as if no other were in its way."""
        least = dict.fromkeys(self.colours, self.height * min(self.costs))
        for stack, cost in zip(state, self.costs, strict=True):
            if stack:
                least[stack[-1]] = min(least[stack[-1]], cost * (self.height - bottom_run(stack)))
        return float(sum(least.values()))

    def exact(self, state: State, effort: Effort) -> Solution:
        if self.short_of_blocks or len(self.colours) > len(state):
            return NO_WAY
        return Parking(state, self.costs, self.height, effort).solve()

    def scene(self) -> str:
        costs = ", ".join(f"stack {n} costs {cost}" for n, cost in enumerate(self.costs))
        return (
            f"{self.stacks_in_words()}\nTo put a block on it, {costs}. "
            f"\nIn the end, each stack that is used must be {self.height} blocks high."
        )

    def labels(self) -> list[list[str]]:
        return [*super().labels(), [f"${cost}" for cost in self.costs]]

    def follow(self, state: State, element: Transfer) -> tuple[State, float]:
        after, target = self.carry(state, element), element[1]
        block, *below = after[target]
        if others := [colour for colour in below if colour != block]:
            raise Broken("colour", f"the block is {block}, and stack {target} holds {others[0]}")
        return after, self.costs[target]

    def inspect_end(self, state: State) -> None:
        for number, stack in enumerate(state):
            if len(set(stack)) > 1:
                raise Broken("sorted", f"stack {number} has {len(set(stack))} colours")
        for number, stack in enumerate(state):
            if len(stack) not in (0, self.height):
                raise Broken("height", f"stack {number} is {len(stack)} high, not {self.height}")


TASKS = [RestrictedSorting]
