"""What an evolution of heuristics records."""

from typing import Any

from msgspec import Struct


class Heuristic(Struct, omit_defaults=True):
    """Python code that defines `heuristic(state, goal)`."""

    id: str
    description: str
    code: str
    # The model that wrote it; empty if a person did.
    author: str = ""
    # Its place in an evolution, and the prompt's name and the call that it came from.
    generation: int | None = None
    parents: list[str] = []
    node: int | None = None
    prompt: str = ""
    call: int | None = None


class Trial(Struct, omit_defaults=True):
    """How one search with a heuristic went."""

    solved: bool
    expanded: int
    cost: float | None = None


class Score(Struct):
    """A heuristic's searches of the "validation" or "test" instances, up to its first fault."""

    heuristic: str
    on: str
    trials: list[Trial]


class Fault(Struct, omit_defaults=True):
    """Why a heuristic could not be used."""

    error: str
    line: int | None = None

    def __str__(self) -> str:
        return self.error + (f" (line {self.line})" if self.line else "")


class Answer(Struct):
    """One of several solutions, and whether the judge accepts it."""

    solution: list[Any]
    correct: bool | None
