"""Checks a Game of 24 answer that is written as one expression. Nothing is executed."""

import re
from fractions import Fraction

from engine.tasks.game24 import TARGET, Numbers
from engine.tasks.parsing.arithmetic import SYMBOLS, calculate, steps_of

LEAD = re.compile(r"\W{0,8}(?:final )?answer\W{0,4}?:[\s*]*", re.IGNORECASE)
_NUMBER = r"-?\d{1,30}(?:\.\d{1,30})?"
FIRST_STEP = re.compile(
    rf"\A\s*(?:Steps:\s*)?({_NUMBER}) [-+*/] ({_NUMBER}) = ({_NUMBER}) "
    rf"\(left:((?: {_NUMBER}){{3}})\)"
)


def without_lead(line: str) -> str | None:
    """What follows "Answer:"; None if the line does not start so."""
    return line[found.end() :].strip() if (found := LEAD.match(line)) else None


def _expression(line: str) -> str:
    return (without_lead(line) or line).partition("=")[0].translate(SYMBOLS).strip()


def numbers_in(line: str) -> Numbers:
    return tuple(sorted(map(Fraction, re.findall(r"\d{1,30}(?:\.\d{1,30})?", _expression(line)))))


def numbers_before(sample: str) -> Numbers | None:
    """Those that a chain starts from, going by its first step's operands and what it leaves."""
    if not (step := FIRST_STEP.search(sample)):
        return None
    a, b, result, *left = map(Fraction, [*step.groups()[:3], *step[4].split()])
    if result not in left:
        return None
    left.remove(result)
    return tuple(sorted([a, b, *left]))


def flaw_of(line: str, numbers: Numbers) -> str | None:
    """None if the answer is right."""
    value = calculate(_expression(line))
    if value is None:
        return "is not an expression that can be evaluated"
    if numbers_in(line) != numbers:
        return "does not use each of the four numbers once"
    return None if value == TARGET else f"makes {value}"


def moves_of(line: str) -> list[str]:
    return steps_of(_expression(line))
