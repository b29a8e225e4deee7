"""How much one file may hold. docs/reference/logs.md states these figures."""

from collections import Counter

from engine.errors import BadInput
from searchlens.running.serialize import MAX_IMPORT_BYTES

MAX_BYTES = MAX_IMPORT_BYTES
MAX_LOG_BYTES = 100_000_000
MAX_YAML_BYTES = 20_000_000
MAX_NESTING = 100
MAX_ALIASED_CHARACTERS = 5_000_000
MAX_DEPTH = 50_000
MAX_TEXT = 20_000
MOST = {"runs": 2_000, "nodes": 200_000, "events": 500_000, "changes to nodes": 2_000_000}
MOST |= {"calls": 100_000, "characters of prompts": 200_000_000}


def over_limit(name: str, limit: str) -> BadInput:
    return BadInput(f"{name} is over the limit of {limit}. Split it, or log a shorter search.")


class Allowance:
    """What the runs of one file have used, between them."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._used: Counter[str] = Counter()

    def expect(self, what: str, amount: int) -> None:
        """Refuses before the work is done."""
        if self._used[what] + amount > MOST[what]:
            raise over_limit(self._name, f"{MOST[what]:,} {what}")

    def spend(self, what: str, amount: int = 1) -> None:
        self.expect(what, amount)
        self._used[what] += amount

    def reach(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise over_limit(self._name, f"{MAX_DEPTH:,} levels of depth")
