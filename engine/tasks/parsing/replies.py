"""Finds steps and final answers in the prose of a reply."""

import re

from engine.text import clipped

MAX_LINE = 4000
LIST_MARK = re.compile(
    r"^(?:[\s>→•]|#{1,3} |[-*] |\d{1,3}[.)] |(?:next )?(?:step|move|action|thought) ?\d{0,3} ?:)+",
    re.IGNORECASE,
)
ANSWER_LABEL = re.compile(
    r"(?i)^(?:final )?answer ?(?:[:=]|$)|^####|\bthe (?:final )?answer is\b:?"
)
BOXED = re.compile(r"\\(?:boxed|fbox) ?\{")
BRACE = re.compile(r"\\.|[{}]")
# Between digits, ** is a power.
EMPHASIS = re.compile(r"(?<!\d)\*\*|\*\*(?!\d)|`")
MANNERS = re.compile(
    r"(?i)(?:sure|certainly|of course|absolutely|okay|ok|great|good question)\b(?:[!.]|,.*[!:]$)"
    r"|i(?:'d|’d| would| am|'m|’m) (?:be )?(?:happy|glad)|let me know|i hope|hope this|feel free"
    r"|would you like|here(?:'s|’s| is| are) (?:the|my|a|some) (?:next|first|possible|step)"
)


def plain_line(line: str) -> str:
    """One line of a reply, without list marks or emphasis."""
    return clipped(LIST_MARK.sub("", EMPHASIS.sub("", line)), MAX_LINE)


def plain_lines(text: str) -> list[str]:
    """Those that say something, without the greetings and offers around them."""
    lines = map(plain_line, text.splitlines())
    return [line for line in lines if re.search(r"\w", line) and not MANNERS.match(line)]


def boxes(text: str) -> list[str]:
    """What each \\boxed{…} holds, inner braces and all. One that never closes holds the rest."""
    found, position = [], 0
    while opening := BOXED.search(text, position):
        depth, position = 1, len(text)
        for brace in BRACE.finditer(text, opening.end()):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if not depth:
                position = brace.start()
                break
        found.append(text[opening.end() : position].strip())
    return [box for box in found if box]


def boxed_in(text: str) -> str:
    """Several different boxes are the parts of one answer."""
    return ", ".join(dict.fromkeys(boxes(text)))


def answer_in(line: str) -> str | None:
    """The final answer that a plain line gives, if it gives one."""
    if boxed := boxed_in(line):
        return boxed
    if not (label := ANSWER_LABEL.search(line)):
        return None
    # The point of ".5" is no full stop.
    return re.sub(r"^(?:[ \"']|\.(?!\d))+", "", line[label.end() :]).rstrip(" .\"'") or None
