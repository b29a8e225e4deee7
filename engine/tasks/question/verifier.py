"""Compares answers with math-verify: a JSON line in, a JSON line out. It runs as a script."""

import json
import sys
from dataclasses import replace
from functools import lru_cache
from typing import Any

MAX_MEMORY, MAX_SECONDS = 2**31, 60


def serve() -> None:
    from math_verify import LatexExtractionConfig, parse, verify

    # Only its LaTeX grammar: its reader of plain expressions evaluates them as Python.
    usual = LatexExtractionConfig()
    # It would take the m of 2m for metres.
    config = [replace(usual, normalization_config=replace(usual.normalization_config, units=False))]

    @lru_cache(maxsize=1024)
    def read(latex: str) -> Any:
        return parse(f"\\boxed{{{latex}}}", config, "no_fallback", "first_match", None)

    print("ready", flush=True)
    for line in sys.stdin:
        _limit()
        answer, gold = map(read, json.loads(line))
        result: tuple[bool | None, str]
        if not (answer and gold):
            result = None, f"{'it' if gold else 'the gold answer'} cannot be read as maths"
        else:
            try:
                result = verify(gold, answer, timeout_seconds=None, raise_on_error=True), ""
            except Exception:
                result = None, "math-verify cannot compare it"
        print(json.dumps(result), flush=True)


def _limit() -> None:
    """The parent has the time limit. This one ends a computation that has lost its parent."""
    if sys.platform == "linux":
        import resource
        import signal

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
        signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SECONDS)


if __name__ == "__main__":
    serve()
