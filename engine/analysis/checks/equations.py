"""Equations that are false however they are read."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from engine.analysis.checks.expressions import Side, Token, beginning_of, ending_of, tokens_of
from engine.analysis.checks.names import Names
from engine.tasks.parsing.arithmetic import written
from engine.text import clipped

SENTENCE = re.compile(r"(?:[^\n.!?]|[.!?](?!\s+[^-+*/×÷=\s]))++[.!?]?")
# The equation is only supposed, or is being refuted, or is not about ordinary numbers.
NOT_ASSERTED = re.compile(
    r"(?i)\b(?:false|wrong|incorrect|mistake|contradict\w*|impossible|absurd|not|never|whether|"
    r"suppose|fails|p?mod|modulo|base|binary|carry|borrowing|loss|deficit|o'clock|[ap]\.?m)\b"
    r"|n['’]t\b|\?|[✗❌≠]|% off\b"
    r"|(?-i:\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* \d{1,2} ?[-+])"
)
CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# GSM8K writes a calculator's work inside its sentences.
CALCULATOR = re.compile(r"<<[^<>\n]*>>")
CONVERSIONS = (7, 12, 16, 24, 60, 100, 1000, 3600)
SMALL_UNIT = re.compile(r"(?i)(?:cents?|pence|min\w*|sec\w*|inch\w*|ounces?|oz|[cm]m|ml|grams?)\b")
MAX_SENTENCE = 2000


class Equation(NamedTuple):
    left: Side
    right: Side
    is_false: bool

    def reason(self, text: str) -> str:
        """Why it is false. `text` is where it was found."""
        one, other = (clipped(text[side.start : side.end], 70) for side in self[:2])
        said = f"“{one}” is {written(self.left.values()[0])}"
        if len(self.right.numbers) == 1:
            return f"{said}, not {other}"
        return f"{said}, and “{other}” is {written(self.right.values()[0])}"


def equations_in(text: str, names: Names | None = None) -> Iterator[Equation]:
    """`names` carries values from one step to the next."""
    names = names or Names()

    def blank(found: re.Match[str]) -> str:
        return " " * len(found[0])

    text = CALCULATOR.sub(blank, CODE.sub(blank, text))
    for sentence in SENTENCE.finditer(text):
        words = sentence[0]
        if "=" in words and len(words) <= MAX_SENTENCE and not NOT_ASSERTED.search(words):
            yield from _among(tokens_of(text, *sentence.span()), "$" in words, names)


def _among(tokens: list[Token], has_money: bool, names: Names) -> Iterator[Equation]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == "equals":
            parts.append([])
        else:
            parts[-1].append(token)
    for place, (before, after) in enumerate(pairwise(parts)):
        left, right = ending_of(names.filled_in(before)), beginning_of(after)
        is_a_link = bool(left and place and left.tokens == before)
        if left and right and _is_a_calculation(left, is_a_link):
            is_loose = not is_a_link and _is_loose_talk(left, right)
            yield Equation(left, right, not (is_loose or _may_be_equal(left, right, has_money)))
    if parts[1:]:
        names.note(parts)


def _is_a_calculation(left: Side, is_a_link: bool) -> bool:
    """One number before the sign is a label or a rate, as in "1 hour = 60 minutes"."""
    is_a_fraction = len(left.tokens) == 3 and left.tokens[1].text == "/" and any(left.units)
    if left.tokens[0].text == "+":
        # It goes on from an earlier line.
        return False
    # In "taking 4 gives -5", the words are no unit and the sign is no subtraction.
    pairs = pairwise(left.tokens)
    has_sign = any(left.units) and any(a.text in "-−" and a.end == b.start for a, b in pairs)
    return is_a_link or (len(left.numbers) > 1 and not (is_a_fraction or has_sign))


def _is_loose_talk(left: Side, right: Side) -> bool:
    """The sign means "stands for": "days 1-3 = $45", "2/3 = 40 students", "80% = $64"."""
    tokens, is_amount = left.tokens, not any("%" in token.text for token in right.numbers)
    if is_amount and all("%" in token.text for token in left.numbers):
        return True
    if len(tokens) != 3 or tokens[1].text not in "-–/" or tokens[0].end != tokens[1].start:
        return False
    return is_amount and left.values()[0] < 1 <= right.values()[0]


def _adds_unlike_things(left: Side) -> bool:
    """As in "2 hours + 30 minutes", or "$2 + 50 cents"."""
    signs = {token.text for token in left.tokens if token.kind == "operator"}
    units = {unit.rstrip("s") for unit in left.units}
    is_mixed = len(units - {""}) > 1 or (len(units) > 1 and any(map(SMALL_UNIT.match, left.units)))
    return is_mixed and signs <= set("+-−–")


def _may_be_equal(left: Side, right: Side, has_money: bool) -> bool:
    if _adds_unlike_things(left):
        return True
    lefts, rights = left.values(), [right]
    if left.is_after_a_word and left.tokens[2:] and left.tokens[1].text in "-–":
        # A label and a dash: "Day 3 - 20 + 5".
        lefts += left._replace(tokens=left.tokens[2:]).values() if left.numbers[2:] else []
    if left.tokens[0].kind == "operator" and left.tokens[0].end < left.tokens[1].start:
        # A list's bullet.
        lefts += left._replace(tokens=left.tokens[1:]).values()
    if right.tokens[0].kind == "number":
        # "3 + 4 = 7 * 2 = 14" is a running total.
        rights.append(right._replace(tokens=right.tokens[:1]))
    if has_money or any(left.units) or any(right.units):
        lefts += [x * k for x in lefts for n in CONVERSIONS for k in (n, Fraction(1, n))]
    if any("%" in token.text for token in (*left.numbers, *right.numbers)):
        lefts += _with_a_share_added(left)
    is_exact = lefts[0].denominator == 1 and not any("." in t.text for t in left.numbers)
    pairs = ((x, y, side) for x in lefts for side in rights for y in side.values())
    return any(x == y or (not is_exact and _is_rounded(x, y, left, side)) for x, y, side in pairs)


def _with_a_share_added(left: Side) -> list[Fraction]:
    """People write "50 + 10%" for 55."""
    *head, sign, last = [*left.tokens[:1], *left.tokens]
    if not (head[1:] and sign.text in "+-" and "%" in last.text):
        return []
    share = left._replace(tokens=[sign, last]).values()[0]
    return [x * (1 + share) for x in left._replace(tokens=head[1:]).values()]


def _is_rounded(x: Fraction, y: Fraction, left: Side, right: Side) -> bool:
    """Up or down, to the digits shown; or made from a number that had itself been rounded."""
    numbers = (*left.numbers, *right.numbers)
    digits = [sum(map(str.isdigit, token.text.partition(".")[2])) for token in numbers]
    if max(digits) > 1 and math.isclose(x, y, rel_tol=0.002 if max(digits) > 2 else 0.0005):
        return True
    if len(right.numbers) > 1 and not max(digits[len(left.numbers) :]):
        return False
    is_share = "%" in right.numbers[-1].text and y == right.values()[0]
    return abs(x - y) < Fraction(1, 10 ** (digits[-1] + 2 * is_share))
