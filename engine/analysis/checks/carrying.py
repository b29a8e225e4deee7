"""Works a chain again with its false arithmetic corrected, to see what answer that gives."""

from collections.abc import Sequence
from fractions import Fraction

from engine.analysis.checks.equations import Equation, equations_in
from engine.tasks.parsing.arithmetic import figures


def corrected_answer(question: str, steps: Sequence[str], answer: Fraction) -> Fraction | None:
    """A later number is taken for an earlier result if they are equal. None if that is unclear."""
    # What each result should have been; None where it could be either of two things.
    meant: dict[Fraction, Fraction | None] = {abs(x): abs(x) for x in figures(question)}
    for equation in (each for step in steps for each in equations_in(step)):
        left, right = equation.left, equation.right
        own = [left._replace(tokens=[token]).values()[0] for token in left.numbers]
        true = [meant.get(x, x) for x in own]
        stated, is_touched = right.values()[0], equation.is_false or true != own
        # A sign is no part of its number, so a negative result cannot be followed.
        if None in true or stated < 0 or (is_touched and not _is_plain(equation)):
            return None
        value = left.with_numbers(true) if is_touched else stated
        meant[stated] = value if meant.get(stated, value) == value else None
    return None if meant.get(answer, answer) == answer else meant[answer]


def _is_plain(equation: Equation) -> bool:
    """A calculation and its result, with nothing rounded or converted."""
    left, right = equation.left, equation.right
    return len(right.tokens) == 1 and (equation.is_false or left.values()[0] == right.values()[0])
