"""What a program may spend, and what came of running it."""

from typing import Any, Literal

from msgspec import Struct

from engine.errors import BadInput

Kind = Literal["syntax", "runtime", "timeout", "memory", "forbidden", "value", "crash"]


class Bounds(Struct, frozen=True):
    # CPU and wall time for the load, for each snippet, and for each batch of calls.
    seconds: float = 2
    memory_mb: int = 512
    # Printed characters kept in each outcome.
    output: int = 2000
    # Printing is a failure, and so is a refused attempt that the program catches.
    strict: bool = False

    def __post_init__(self) -> None:
        if not (0 < self.seconds <= 86_400 and 32 <= self.memory_mb <= 2**20 and self.output >= 0):
            raise BadInput(
                f"The sandbox cannot use {self}. Give it more than 0 seconds and at most a day, "
                "from 32 MB to 1 TB of memory, and 0 or more characters of output."
            )


class Outcome(Struct, frozen=True, omit_defaults=True):
    """Outcomes are stored and compared, so they hold no time, address or path."""

    value: Any = None
    error: str | None = None
    kind: Kind | None = None
    # In the program's source, never in a snippet.
    line: int | None = None
    output: str = ""
