"""Says how a rerun's request differs from the record, and what to ignore to get past that."""

import re
import shlex
from collections.abc import Iterable
from os.path import commonprefix

from engine.text import clipped, storable
from searchlens.recording.matching import IGNORED, Matcher
from storage.exchanges import Exchange

MAX_SHOWN_LINES, CONTEXT = 3, 50
# What usually changes from run to run, the narrowest first.
USUAL = (
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?",
    r"\d\d?:\d\d:\d\d(?:\.\d+)?",
    r"\b1\d{9,18}(?:\.\d+)?",
    r"\b(?:0x)?[0-9a-f]{12,}\b",
    r"^seed: .*",
)


def difference(matcher: Matcher, asked: Exchange, owed: Iterable[Exchange]) -> tuple[Exchange, str]:
    """The closest of the requests that are still expected, and how this one departs from it."""
    now = matcher.text(asked)
    closest = max(owed, key=lambda exchange: _shared(matcher.text(exchange), now))
    before = matcher.text(closest)
    said = ["the program asked something else"]
    lines = zip([*before.split("\n"), ""], [*now.split("\n"), ""], strict=False)
    pairs = [(old, new) for old, new in lines if old != new]
    for old, new in pairs[:MAX_SHOWN_LINES]:
        start = max(len(commonprefix([old, new])) - CONTEXT, 0)
        for title, line in (("recorded:", old), ("now:     ", new)):
            said.append(f"  {title} {'…' if start else ''}{clipped(line[start:], 3 * CONTEXT)}")
    if patterns := _bridging(before, now, pairs):
        flags = " ".join(f"--ignore {shlex.quote(pattern)}" for pattern in patterns)
        mend = "If the program or its environment has changed, change it back."
        said.append(f"{mend} If that part does not matter, add {flags}")
    else:
        said.append(
            "If the program or its files have changed, change them back. If it uses random "
            "numbers, fix its seed. To ignore a part of a request, add --ignore PATTERN"
        )
    return closest, storable("\n".join(said))


def _shared(one: str, other: str) -> int:
    head = len(commonprefix([one, other]))
    return head + len(commonprefix([one[head:][::-1], other[head:][::-1]]))


def _bridging(before: str, now: str, pairs: list[tuple[str, str]]) -> list[str]:
    """Patterns that make the two the same; or none."""
    patterns = []
    for pattern in [*USUAL, *(_after_its_label(*pair) for pair in pairs[:MAX_SHOWN_LINES])]:
        if (
            before != now
            and pattern
            and re.findall(p := f"(?m){pattern}", before) != re.findall(p, now)
        ):
            patterns.append(pattern)
            before, now = re.sub(p, IGNORED, before), re.sub(p, IGNORED, now)
    return patterns if before == now else []


def _after_its_label(old: str, new: str) -> str:
    """For the one word that differs, known by the words before it."""
    start = commonprefix([old, new]).rpartition(" ")[0]
    label = " ".join(start.split(" ")[-2:])
    return re.escape(label).replace("\\ ", " ") + r" \S+" if label.strip() else ""
