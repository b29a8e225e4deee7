"""Finds the arithmetic on each side of an equals sign in prose. Nothing is executed.

A side is read only if it surely is the whole expression: "half of 8 + 2" and "y + 3 * 2" are not.
"""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from engine.tasks.parsing.arithmetic import UNSIGNED, calculate

PLAIN = r"\d{1,30}(?:\.\d{1,30})?"
TOKEN = re.compile(
    rf"""
    (?P<skip>[ \t]+|\\?\$|[€£¥]|\\[,;! ()]|\\left|\\right|\\boxed\{{|&
        |(?<![\d)])\*\*|\*\*(?![\d(]))
    |(?P<number>(?<![\w.:^_])(?<!\d,)(?:
        \\[dt]?frac\{{{PLAIN}\}}\{{{PLAIN}\}}|\d{{1,9}}\ \d{{1,3}}/\d{{1,3}}
        |\d{{1,9}}\^(?:\d|\{{\d\}})|(?:{UNSIGNED})(?:\ ?\\?%)?
      )(?![\w^!°]|[.,:]\d|\.\.)|(?<![\w.])\d{{1,9}}(?=x\d)|(?<=\dx)\d{{1,9}}(?![\w^]|[.,]\d))
    |(?P<operator>[-+*/×÷·−–]|\\(?:times|cdot|div)(?![a-z])|(?<=\d)x(?=\d)|(?<=\ )x(?=\ [$\d(])
        |(?<=%\ )of(?=\ \$?\d))
    |(?P<open>[(\[])|(?P<close>[)\]])
    |(?P<equals>(?<![<>!=:~])=(?![=>]))
    |(?P<word>\\text\{{[a-zA-Z /]{{2,40}}\}}|(?<!\w)[a-zA-Z][a-zA-Z'’]+(?![\w(^]))
    |(?P<stop>[,;:.](?![\d.])|\n|\\[\[\]]|\}}(?=[\s$.\\]|\Z))
    |(?P<other>\\[a-zA-Z]+|\w+|.)
    """,
    re.VERBOSE,
)
SIGNS = {"×": "*", "·": "*", "x": "*", "\\times": "*", "\\cdot": "*", "÷": "/", "\\div": "/"}
SIGNS |= {"of": "*", "−": "-", "–": "-"}
# Words that are part of the arithmetic, so that what stands beside them is only a part of it.
ARITHMETIC = re.compile(
    r"(?i)\b(?:of|times|plus|minus|by|than|over|from|twice|double|triple|half|thirds?|quarters?|"
    r"fourths?|fifths?|tenths?|root|sqrt|log|ln|sin|cos|tan|pi|squared|cubed|percent|choose|"
    r"dozens?|pairs?|hundreds?|thousands?|millions?|billions?|less|more|and|or|point|remainder)\b"
)
MAX_UNIT_WORDS, MAX_TOKENS = 3, 150


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


class Side(NamedTuple):
    """Numbers, operators and brackets, and the words that stood among them as units."""

    tokens: list[Token]
    units: list[str]
    start: int
    end: int
    # Whether a word stands just before it, of which its first number may be a part: "Day 3".
    is_after_a_word: bool = False

    @property
    def numbers(self) -> list[Token]:
        return [token for token in self.tokens if token.kind == "number"]

    def values(self) -> list[Fraction]:
        """The usual reading first; then 1/2 taken as one number, and 5% as 5."""
        texts = (_plain(self.tokens, tight, share) for tight in (0, 1) for share in (1, 0))
        values = [calculate(text) for text in dict.fromkeys(texts)]
        return [] if values[0] is None else [value for value in values if value is not None]

    def with_numbers(self, numbers: Sequence[Fraction | None]) -> Fraction | None:
        """Its value with these in place of its own."""
        given = iter(numbers)
        tokens = [
            token._replace(kind="given", text=f"({next(given)})")
            if token.kind == "number"
            else token
            for token in self.tokens
        ]
        return calculate(_plain(tokens, 0, 1))


def tokens_of(text: str, start: int, end: int) -> list[Token]:
    found = (Token(m.lastgroup or "", m[0], *m.span()) for m in TOKEN.finditer(text, start, end))
    return [token for token in found if token.kind != "skip"]


def _plain(tokens: Sequence[Token], tight: int, share: int) -> str:
    text = ""
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and before.kind in ("number", "close") and token.kind == "open":
            text += "*"
        is_attached = bool(before and before.end == token.start)
        text += "" if is_attached else " "
        brackets = {"open": "(", "close": ")"}
        own = _number(token.text, share) if token.kind == "number" else token.text
        text += brackets.get(token.kind) or SIGNS.get(own, own)
    text = re.sub(rf"{PLAIN}/{PLAIN}", r"(\g<0>)", text) if tight else text
    return text.replace(" ", "") if not re.search(r"[\d)] \d", text) else ""


def _number(text: str, share: int) -> str:
    parts = [part.lstrip("0") or "0" for part in re.findall(r"[\d.]+", text.replace(",", ""))]
    if "^" in text:
        return str(int(parts[0]) ** int(parts[1]))
    if len(parts) > 1:
        return "({}+{}/{})".format(*["0", *parts][-3:])
    return f"({parts[0]}/100)" if "%" in text and share else parts[0]


def _is_unit(token: Token) -> bool:
    return token.kind == "word" and not ARITHMETIC.search(token.text)


def _without_units(tokens: Sequence[Token]) -> Iterator[tuple[Token, str]]:
    """Each token with the unit that follows it, as in "5 miles/hour"."""
    at = 0
    while at < len(tokens):
        token, words = tokens[at], list[Token]()
        at += 1
        while token.kind == "number" and at < len(tokens) and len(words) < MAX_UNIT_WORDS:
            per = tokens[at].text == "/" and at + 1 < len(tokens)
            if not _is_unit(tokens[at + per]):
                break
            words.append(tokens[at + per])
            at += 1 + per
        yield token, " ".join(word.text for word in words)


def _side(pairs: Sequence[tuple[Token, str]]) -> Side | None:
    tokens = [token for token, _ in pairs]
    if not 0 < len(tokens) <= MAX_TOKENS:
        return None
    units = [unit for token, unit in pairs if token.kind == "number"]
    side = Side(tokens, units, tokens[0].start, tokens[-1].end)
    return side if side.values() else None


def _joins(first: Token, second: Token) -> bool:
    """Whether one can follow the other in an expression."""
    if first.kind in ("operator", "open"):
        return second.kind in ("number", "open") or second.text in "-−–+"
    is_product = second.kind == "open" and first.end == second.start
    return first.kind in ("number", "close") and (
        second.kind in ("operator", "close") or is_product
    )


def ending_of(tokens: Sequence[Token]) -> Side | None:
    """The expression that these tokens end with."""
    pairs = list(_without_units(tokens))
    first = len(pairs) - 1
    while first > 0 and _joins(pairs[first - 1][0], pairs[first][0]):
        first -= 1
    if first < 0:
        return None
    kinds = [token.kind for token, _ in pairs[first:]]
    first += kinds[0] == "open" and kinds.count("open") == kinds.count("close") + 1
    if 0 < first < len(pairs):
        (before, unit), lead = pairs[first - 1], pairs[first][0]
        is_prose = _is_unit(before) or before.text.lower() == "and" or bool(unit)
        # After a word, a sign is a subtraction unless it is attached to its number.
        next_starts = [token.start for token, _ in pairs[first + 1 : first + 2]]
        is_loose = lead.kind == "operator" and next_starts != [lead.end]
        if not (before.kind in ("stop", "open") or (is_prose and not is_loose)):
            return None
        if is_prose and _follows_an_operator(pairs[:first]):
            return None
    side = _side(pairs[first:])
    return side and side._replace(is_after_a_word=first > 0 and pairs[first - 1][0].kind == "word")


def _follows_an_operator(before: Sequence[tuple[Token, str]]) -> bool:
    """As "2 + 3" does in "4 * the cost of the 2 + 3", whose first operand is in words."""
    for token, _ in reversed(before):
        if token.kind in ("stop", "operator"):
            return token.kind == "operator" and token is not before[0][0]
    return False


def beginning_of(tokens: Sequence[Token]) -> Side | None:
    """The expression that these tokens begin with."""
    pairs, end, depth = list(_without_units(tokens)), 0, 0
    while end < len(pairs) and (not end or _joins(pairs[end - 1][0], pairs[end][0])):
        depth += {"open": 1, "close": -1}.get(pairs[end][0].kind, 0)
        if depth < 0:
            break
        end += 1
    if 0 < end < len(pairs):
        after, has_unit = pairs[end][0], bool(pairs[end - 1][1])
        is_prose = _is_unit(after) or after.text.lower() in ("and", "from")
        rest = {token.kind for token, _ in pairs[end:]}
        # "6 slices of pie" is 6, but "2 packs of 10" is not 2; and nor is "2 (l + w)".
        is_part = after.text == "of" and has_unit and "number" not in rest
        is_remark = after.kind == "open" and not rest & {"operator", "other"}
        if not (after.kind in ("stop", "close") or is_prose or is_part or is_remark):
            return None
    return _side(pairs[:end])
