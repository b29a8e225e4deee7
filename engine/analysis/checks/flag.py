"""What a check finds."""

from typing import NamedTuple

ARITHMETIC, ILLEGAL, TOOL_ERROR, REPEAT = "arithmetic", "illegal move", "tool error", "repeat"


class Flag(NamedTuple):
    kind: str
    node: int
    # The step's text, and the place of the words at fault in it.
    text: str
    start: int
    end: int
    # It completes "Step 3 …".
    reason: str
    # False if the run got over it.
    lasts: bool = True

    @property
    def words(self) -> str:
        return self.text[self.start : self.end]
