"""Reads verdicts and numbers from replies. What cannot be read is None, never zero."""

import math
import re
from collections.abc import Iterable, Iterator

from engine.record.calls import Reply

MAX_LINE = 2000
MARKUP = re.compile(r"[*_`#>\"“”{}\[\]$]|\\boxed|\\text")
LABEL = r"(?:(?:my |the )?(?:final )?(?:verdict|answer|judge?ment|evaluation|output)(?: is)?:? ?)?"
# Words that turn a verdict into ordinary speech: "not sure", "make sure", "hard to say if likely".
HEDGE = r"(?:not|n't|never|make|making|to be|cannot be|whether|if|un|less)[ -](?:\w+ ){0,2}$"
FIGURE = r"(?<![\w.-])(\d{1,9}(?:\.\d+)?)(?!\d)"
ANSWER_LINE = re.compile(r"(?i)\**(?:final )?answer\**:\** *[^\s*].{0,200}")


def without_thinking(reply: Reply) -> str:
    return reply.text.rpartition("</think>")[2].partition("<think>")[0]


def answer_text(reply: Reply) -> str:
    """The reply without its thinking, and without a last line that was cut short."""
    text = without_thinking(reply)
    if reply.finish_reason == "length":
        text = text.rpartition("\n")[0]
    elif reply.finish_reason == "stop" and not text.strip():
        # A model may write its answer and stop, without closing its thinking.
        last = (reply.reasoning or "").rstrip().rpartition("\n")[2]
        text = last if ANSWER_LINE.fullmatch(last) else ""
    lines = text.rstrip().lstrip("\r\n").splitlines()
    return "\n".join(part for line in lines for part in _wrapped(line))


def _wrapped(line: str) -> Iterator[str]:
    """Parsers get short lines. A long one is broken after a sentence, or else after a word."""
    while len(line) > MAX_LINE:
        end = line.rfind(". ", 0, MAX_LINE) + 1 or line.rfind(" ", 0, MAX_LINE) + 1 or MAX_LINE
        yield line[:end]
        line = line[end:].lstrip()
    yield line


def _plain_lines(text: str) -> list[str]:
    lines = (" ".join(MARKUP.sub("", line).lower().split()) for line in text.splitlines())
    return [line.replace("’", "'") for line in lines if line]


def read_word(text: str, words: Iterable[str]) -> str | None:
    """The last line that is just one of `words`; failing that, the only one the reply uses."""
    choice = f"({'|'.join(words)})"
    lines = _plain_lines(text)
    for line in reversed(lines):
        if alone := re.fullmatch(rf"[-( ]*{LABEL}'?{choice}[.!)' ]*", line):
            return alone[1]
    # "Sure, let me think" is manners, not a verdict.
    prose = re.sub(r"^sure(?:[,!]| thing)", "", "\n".join(lines))
    said = {
        found[1]
        for found in re.finditer(rf"\b{choice}\b", prose)
        if not re.search(
            rf"(?:\b|(?=n't)){HEDGE}", prose[max(0, found.start() - 60) : found.start()]
        )
    }
    return said.pop() if len(said) == 1 else None


def read_yes(text: str, reply: Reply) -> float | None:
    """The probability of yes: from log-probabilities if the server sent them, else 1 or 0."""
    lines = _plain_lines(text)
    opening = re.match(rf"{LABEL}(yes|no)(?:[.,!:;]| -|$)", lines[0]) if lines else None
    # Elsewhere in a sentence "no" is seldom the answer: "there is no way to tell".
    closing = re.fullmatch(rf"{LABEL}(yes|no)[.!]?", lines[-1]) if lines else None
    if not (said := opening or closing):
        return None
    odds = read_odds(reply, ["yes", "no"]) if opening else None
    return odds["yes"] if odds else float(said[1] == "yes")


def read_odds(reply: Reply, words: Iterable[str]) -> dict[str, float] | None:
    """The probability of each word, at the first token where they hold much of the weight."""
    words = list(words)
    for alternatives in reply.logprobs:
        odds = dict.fromkeys(words, 0.0)
        for token, logprob in alternatives.items():
            if (word := token.strip(" *()\n").lower()) in odds:
                odds[word] += math.exp(logprob)
        if (total := sum(odds.values())) > 0.2:
            return {word: round(odd / total, 6) for word, odd in odds.items()}
    return None


def read_letter(text: str, reply: Reply, letters: str) -> dict[str, float] | None:
    """The probability of each lower-case letter of a multiple choice; without logits, 1 or 0."""
    pattern = rf"\W*+(?i:{LABEL}|option |move:? )\W*([A-Z])(?:[).:,*]| -|$)"
    lines = text.splitlines()
    for index in [0, *range(len(lines) - 1, 0, -1)] if lines else []:
        if (said := re.match(pattern, lines[index])) and said[1].lower() in letters:
            certain = {letter: float(letter == said[1].lower()) for letter in letters}
            return (read_odds(reply, letters) if index == 0 else None) or certain
    return None


def read_number(text: str, label: str) -> float | None:
    """The last number that follows `label`, or stands alone on its line. "Impossible" is ∞."""
    figure = rf"(?:{FIGURE}|(impossible|infinite|infinity|inf\b|∞))"
    unit = r"(?: ?/ ?10| out of 10| (?:more )?(?:moves?|steps?))?\.?"
    for line in reversed(_plain_lines(text)):
        found = re.search(rf"\b{label}(?: is| of)? ?[:=]? ?(?:about |~)?{figure}", line)
        if found := found or re.fullmatch(rf"{LABEL}{figure}{unit}", line):
            return float(found[1]) if found[1] else math.inf
    return None
