"""What the two sorting types share: stacks of coloured things, written top first."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, ClassVar

from engine.core.picture import Box, Caption, Picture, Shape
from engine.tasks.searchbench.answers import Form
from engine.tasks.searchbench.boards import CAPTION, WIDTH, in_columns
from engine.tasks.searchbench.problem import Broken, Problem
from engine.tasks.searchbench.published import listed, require, whole

Stack = tuple[str, ...]
State = tuple[Stack, ...]
Transfer = tuple[int, int]

# The colours that can be drawn as themselves, each with its fill and its letter.
PAINTS = {
    "Red": ("red", "R"),
    "Green": ("green", "G"),
    "Blue": ("blue", "B"),
    "Yellow": ("yellow", "Y"),
    "Black": ("wall", "K"),
    "White": ("white", "W"),
    "Pink": ("pink", "P"),
    "Orange": ("orange", "O"),
}
COLOURS = list(PAINTS)
TALLEST = 12
PLACE = r"(?:(?:tube|stack) ?#?)?(-?[0-9]{1,6})"
PATTERN = (
    rf"(?i)(?:\b(?:from|move|tube|stack) |(?<![\w.-])(?=[0-9]+ ?(?:-+>|→))){PLACE}"
    rf"(?: \(\w+\))?(?:,? (?:(?:and (?:put|place|move) it )?(?:(?:on|in) ?)?to|on top of) "
    rf"| ?(?:-+>|→) ?){PLACE}\b(?!\.[0-9]| moves)"
)


def transfers(holder: str) -> Form:
    return Form((int, int), f"{holder} {{}} to {{}}", PATTERN)


def bottom_run(stack: Stack) -> int:
    """How many things of one colour the stack begins with, from the bottom."""
    return len(list(takewhile(lambda colour: colour == stack[-1], reversed(stack))))


class Sorting(Problem[State]):
    category = "sorting"
    # What it calls a stack, and a thing in one.
    holder: ClassVar[str]
    thing: ClassVar[str]

    def load_stacks(self, given: Any, capacity: Any, fewest: int, most: int) -> None:
        """Set `capacity`, `initial` and `colours`."""
        self.capacity = whole(capacity, "capacity", 1, TALLEST)
        stacks = [
            listed(stack, f"each {self.holder}", 0, self.capacity)
            for stack in listed(given, f"{self.holder}s", fewest, most)
        ]
        self.initial = tuple(tuple(str(each).capitalize() for each in stack) for stack in stacks)
        present = {colour for stack in self.initial for colour in stack}
        require(
            present and present <= PAINTS.keys(),
            f"there must be {self.thing}s, each of them one of {', '.join(COLOURS)}",
        )
        self.colours = [colour for colour in COLOURS if colour in present]

    def transfers_from(self, state: State) -> Iterator[tuple[Transfer, State]]:
        """Each way to move a top thing to another stack that has room and `takes` it."""
        for source, stack in enumerate(state):
            for target, other in enumerate(state if stack else ()):
                if target != source and len(other) < self.capacity and self.takes(other, stack[0]):
                    after = list(state)
                    after[source], after[target] = stack[1:], (stack[0], *other)
                    yield (source, target), tuple(after)

    def takes(self, stack: Stack, colour: str) -> bool:
        return True

    def stacks_in_words(self) -> str:
        lines = (f"{self.holder} {n}: {list(stack)}" for n, stack in enumerate(self.initial))
        return (
            f"There are {len(self.initial)} {self.holder}s, numbered from 0, and each has room "
            f"for {self.capacity} {self.thing}s. Each is listed from its top {self.thing} down:\n"
            + "\n".join(lines)
        )

    def describe(self, state: State) -> str:
        return " ".join(f"[{', '.join(stack)}]" for stack in state)

    def read_state(self, text: str) -> State | None:
        found = re.findall(r"[\[(]([^\[\]()]*)[\])]", text)[-len(self.initial) :]
        words = ([word.capitalize() for word in re.findall(r"\w+", each)] for each in found)
        state = tuple(tuple(word for word in each if word != "Empty") for each in words)
        fits = len(state) == len(self.initial) and max(map(len, state)) <= self.capacity
        return state if fits and sorted(sum(state, ())) == sorted(sum(self.initial, ())) else None

    def labels(self) -> list[list[str]]:
        """Rows of text to go under the stacks."""
        return [[str(index) for index in range(len(self.initial))]]

    def sketch(self, state: State) -> str:
        columns = [
            ["."] * (self.capacity - len(stack)) + [PAINTS[colour][1] for colour in stack]
            for stack in state
        ]
        key = ", ".join(f"{PAINTS[colour][1]} = {colour}" for colour in self.colours)
        return f"{in_columns([*zip(*columns, strict=True), *self.labels()])}\n{key}"

    def picture(self, state: State) -> Picture:
        pitch = min(44, WIDTH // len(state))
        size = min(pitch - 6, 24, 200 // self.capacity)
        floor = (size + 1) * self.capacity + 4
        shapes: list[Shape] = []
        for index, stack in enumerate(state):
            middle = pitch * (index + 0.5)
            shapes.append(Box(middle - size / 2 - 2, 1, size + 4, floor - 1, "card"))
            shapes += [
                Box(middle - size / 2, floor - 1 - (size + 1) * level, size, size, *PAINTS[colour])
                for level, colour in enumerate(reversed(stack), 1)
            ]
            shapes += [
                Caption(middle, floor + CAPTION / 2 + 14 * line, row[index])
                for line, row in enumerate(self.labels())
            ]
        return Picture(pitch * len(state), floor + 4 + 14 * len(self.labels()), shapes)

    def carry(self, state: State, element: Transfer) -> State:
        """The judge's move, by the rules that both types have."""
        source, target = element
        for index in element:
            if not 0 <= index < len(state):
                raise Broken("exists", f"there is no {self.holder} {index}")
        if source == target:
            raise Broken("another", f"the {self.thing} stays in {self.holder} {source}")
        if not state[source]:
            raise Broken("top", f"{self.holder} {source} is empty")
        if len(state[target]) >= self.capacity:
            raise Broken("room", f"{self.holder} {target} is full")
        stacks = [list(stack) for stack in state]
        stacks[target].insert(0, stacks[source].pop(0))
        return tuple(map(tuple, stacks))


def shared_rules(holder: str, thing: str) -> dict[str, str]:
    return {
        "exists": f"A move names two of the {holder}s by their numbers.",
        "another": f"It goes from one {holder} to a different one.",
        "top": f"It takes the top {thing} of a {holder} that is not empty.",
        "room": f"It puts that {thing} on top of a {holder} that is not full.",
    }
