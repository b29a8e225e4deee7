"""Turns an algorithm's source into the pseudocode on screen, so the two cannot drift apart."""

import inspect
import re
import textwrap
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from engine.core.settings import Settings, fields_of

CLOSED_LOOP_LINE = "make the plan's first move; observe; plan again"
WIDTH = 58
# Python that a reader of pseudocode does not need.
PLUMBING = [
    (r"\(yield from (\w+\((?:[^()]|\([^()]*\))*\))\)", r"\1"),
    (r"yield from |\bsearch(, |\.|(?=\)))|\bsettings(\.|(?=\)))|\b(?:kit|math)\.", ""),
    (r"(?<=\w): [\w\[\], |]+ = ", " = "),
    (r" :?= ", " ← "),
    (r"return None", "return failure"),
    (r"return float\((.*)\)$", r"return \1"),
    (r"\binf\b", "∞"),
    (r" \*\* ", "^"),
    (r"    ", "  "),
]
SYMBOLS = {
    "g": "the cost of the path so far",
    "h": "the estimated cost from here to the goal",
    "f": "the priority that the frontier is sorted by, computed from g and h",
    "reached": "the node for each state reached so far",
    "frontier": "the nodes that are waiting to be expanded",
    "beam": "the nodes kept at this level",
    "Q": "a node's value: the rewards backpropagated through it",
    "n": "its visits",
    "N": "its parent's visits",
    "c": "the exploration weight",
    "prior": "the policy's probability of the move",
}


QUOTED = r""""[^"]*"|'[^']*'"""


@lru_cache(maxsize=50_000)
def _outside_quotes(pattern: str, replacement: str, line: str) -> str:
    quoted = [range(*found.span()) for found in re.finditer(QUOTED, line)]
    return re.sub(
        pattern,
        lambda m: m[0] if any(m.start() in span for span in quoted) else m.expand(replacement),
        line,
    )


def lines_of(function: Callable[..., Any], with_parameters: bool = False) -> list[str]:
    """Line for line, so that a running function's line can be lit."""
    try:
        lines = textwrap.dedent(inspect.getsource(function)).splitlines()
    except OSError:
        lines = [""]
    body = set(re.findall(r"\w+", "\n".join(lines[1:]))) - {"search", "settings"}
    used = [name for name in inspect.signature(function).parameters if name in body]
    parameters = f"({', '.join(used)})" if used and with_parameters else ""
    for pattern, replacement in PLUMBING:
        lines = [_outside_quotes(pattern, replacement, line) for line in lines]
    return [f"function {function.__name__}{parameters}", *lines[1:]]


def explained(
    algorithm: Callable[..., Any],
    formulas: Sequence[Callable[..., Any]],
    symbols: dict[str, str],
    settings: type[Settings],
) -> list[str]:
    """What follows the algorithm: its formulas, and then what each symbol and setting means."""
    lines = [line for formula in formulas for line in ["", *lines_of(formula, True)]]
    code = (re.sub(QUOTED, "", line) for line in [*lines_of(algorithm)[1:], *lines])
    # The meaning of f is given in terms of g and h.
    words = set(re.findall(r"[^\W_]+|\w+", "\n".join([*code, symbols.get("f", "")])))
    meanings = {name: text for name, text in SYMBOLS.items() if name in words} | symbols
    used = algorithm.__code__.co_names
    meanings |= {
        f.name: f.description.replace("`", "") for f in fields_of(settings) if f.name in used
    }
    legend = [
        line
        for name, text in meanings.items()
        for line in textwrap.wrap(f"# {name}: {text}", WIDTH, subsequent_indent="#   ")
    ]
    return [*lines, "", *legend] if legend else lines
