"""Whether a reply ends in a score, a verdict or a vote."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

WORDS = {
    **dict.fromkeys(["sure", "certain", "yes", "true", "correct", "valid", "good"], 1.0),
    **dict.fromkeys(["pass", "passed", "accept", "right", "promising"], 1.0),
    **dict.fromkeys(["likely", "maybe", "possible", "uncertain", "unsure", "neutral"], 0.5),
    **dict.fromkeys(["unlikely"], 0.25),
    **dict.fromkeys(["impossible", "no", "false", "incorrect", "invalid", "bad", "wrong"], 0.0),
    **dict.fromkeys(["fail", "failed", "reject"], 0.0),
}
LABEL = r"score|rating|rate|value|grade|probability|confidence|reward|verdict|judge?ment|judge"
FIGURE = r"-?\d{1,9}(?:\.\d{1,20})?"
DECORATION = re.compile(r"[*`\"'\[\]{}#]|\\boxed|</?\w+>")
ENDING = re.compile(
    rf"(?:.*\b(?:{LABEL})\b[a-z ]{{0,30}}?(?:[:=]| is| of| )? *|.*[.!?] +)?"
    rf"(?P<given>(?P<figure>{FIGURE})(?: ?%| ?/ ?\d+| out of \d+)?|(?P<word>{'|'.join(WORDS)}))"
)
# A model that is asked yes or no often answers first, and explains after.
OPENING = re.compile(r"(yes|no)[.,]")
VOTE = re.compile(r"\b(?:best|winner|vote|choose|prefer)\b\D{0,60}(\d{1,3})\W*$")


class Verdict(NamedTuple):
    # As it was given.
    text: str
    value: float
    is_word: bool = False


def parsed_json(reply: str) -> object:
    text = re.sub(r"\A```\w*|```\Z", "", reply.strip()).strip()
    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


def _last_line(reply: str) -> str:
    lines = DECORATION.sub("", reply[-400:]).strip().lower().splitlines()
    return lines[-1].strip(" .!,") if lines else ""


def verdict_in(reply: str) -> Verdict | None:
    if isinstance(fields := parsed_json(reply), dict):
        named = [value for name, value in fields.items() if re.search(LABEL, name.lower())]
        reply = str(named[0]) if named else ""
    if found := ENDING.fullmatch(_last_line(reply)):
        word = found["word"]
        return Verdict(found["given"], WORDS[word] if word else float(found["figure"]), bool(word))
    opening = OPENING.match(reply.lstrip(" *\n").lower())
    return opening and Verdict(opening[1], WORDS[opening[1]], True)


def vote_in(reply: str) -> int | None:
    """Which of several candidates it chose, counting from 1."""
    found = VOTE.search(_last_line(reply))
    return found and int(found[1])
