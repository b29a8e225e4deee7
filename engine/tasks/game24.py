"""Game of 24: combine four numbers into 24 with + - * /."""

import math
import operator
import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import permutations
from random import Random
from typing import Annotated, Any

from engine.core.picture import Box, Picture
from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.errors import BadInput
from engine.tasks.base import Check, Task
from engine.tasks.parsing.arithmetic import calculate, steps_of

Numbers = tuple[Fraction, ...]

TARGET = Fraction(24)
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
SYMBOLS = str.maketrans({"×": "*", "x": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "≈": "="})
NUMBER = r"-?\d{1,24}(?:\.\d{1,24})?(?:/0*[1-9]\d{0,23})?(?!\d)"
EQUATION = re.compile(rf"(?<![\d./])({NUMBER}) ?([-+*/]) ?({NUMBER}) ?= ?({NUMBER})")
WHOLE_ANSWER = re.compile(r"([\d(][-+*/\d() ]{6,80})= ?24(?![\d/])")
LEFT = re.compile(r"(?:left|remaining|\bnow)[a-z ]{0,12}:?[ \[]*([-\d./, ]+)")
DECORATION = re.compile(r"\(?(?:approx(?:imately)?|about)\.?\)?|[~`$]|\*\*")


class GeneratorSettings(Settings):
    largest: Annotated[int, about("The largest number that a puzzle may have.", 4, 99)] = 13


class Game24(Task[Numbers]):
    name = "game24"
    title = "Game of 24"
    position = 1
    input_help = "Four whole numbers, such as 4 9 10 13."
    example = "4 9 10 13"
    generator_settings = GeneratorSettings
    label = "state"
    move_format = (
        "Write a move as an equation, then the numbers left. For instance, another game, with "
        "2 3 7 11, could begin: 2 + 3 = 5 (left: 5 7 11)"
    )
    state_format = "just the numbers left, with spaces between them"
    data_format = "state is the list of the numbers left, in rising order, and goal is 24."
    horizon = 3

    def __init__(self, text: str, settings: Settings) -> None:
        words = re.findall(r"[^\s,;\[\](){}\"']+", text)
        for word in words:
            if not re.fullmatch(r"\d{1,4}(\.0+)?", word):
                raise BadInput(
                    f"'{word[:20]}' is not a whole number from 0 to 9999. "
                    "Game of 24 takes four, such as 4 9 10 13."
                )
        if len(words) != 4:
            raise BadInput(
                f"Game of 24 takes four numbers, but got {len(words)}. Write them like 4 9 10 13."
            )
        self.initial = tuple(sorted(Fraction(word) for word in words))
        self.caption = self.describe(self.initial)

    @classmethod
    def generate(cls, rng: Random, settings: GeneratorSettings) -> str:
        while True:
            numbers = sorted(rng.randint(1, settings.largest) for _ in range(4))
            if _solvable(tuple(map(Fraction, numbers))):
                return " ".join(map(str, numbers))

    def moves(self, state: Numbers) -> list[Move]:
        return _moves(state)

    def is_goal(self, state: Numbers) -> bool:
        return state == (TARGET,)

    def is_over(self, state: Numbers) -> bool:
        return len(state) == 1

    def heuristic(self, state: Numbers) -> float:
        return math.inf if self.is_over(state) and not self.is_goal(state) else len(state) - 1

    def statement(self) -> str:
        return (
            "This is the Game of 24. A move takes two of the numbers and replaces them with their "
            "sum, difference, product or quotient. The goal is to be left with only the number 24."
        )

    def describe(self, state: Numbers) -> str:
        return " ".join(map(str, state))

    def as_data(self, state: Numbers) -> list[float]:
        return [n.numerator if n.denominator == 1 else float(n) for n in state]

    def goal_in_words(self) -> str:
        return "24"

    def goal_as_data(self) -> int:
        return int(TARGET)

    def read_state(self, text: str) -> Numbers | None:
        plain = _plain(text)
        if left := LEFT.search(plain):
            plain = left[1]
        if not re.fullmatch(r"[-\d./, \[\]()]+", plain):
            return None
        numbers = [_fraction(word) for word in re.findall(NUMBER, plain)]
        return tuple(sorted(numbers)) if 1 <= len(numbers) <= 4 else None

    def read_moves(self, line: str, state: Numbers) -> list[Move]:
        plain = _plain(line)
        found = EQUATION.search(plain)
        # "7 - 3 * 3 = 1" holds an equation, but is not one move.
        if not found or re.search(r"[\d)] ?[-+*/] ?\(?$", plain[: found.start()]):
            return []
        a, symbol, b = _meant(found[1], state), found[2], _meant(found[3], state)
        exact = [] if symbol == "/" and b == 0 else [OPERATORS[symbol](a, b)]
        result = _meant(found[4], exact)
        left = [*_without(state, a, b), result]
        if stated := LEFT.search(plain, found.end()):
            left = [_meant(word, left) for word in re.findall(NUMBER, stated[1])] or left
        if len(left) > 5:
            return []
        return [Move(_action(a, symbol, b, result), tuple(sorted(left)))]

    def read_plan(self, text: str, state: Numbers) -> list[Move]:
        """A reply may give the whole answer as one expression, in place of the moves."""
        plan = super().read_plan(text, state)
        written = WHOLE_ANSWER.findall(_plain(text.replace("\n", ";"))[-2000:])
        expression = written[-1].strip() if written else ""
        if len(plan) >= len(state) - 1 or (calculate(expression) or 0) <= 0:
            return plan
        steps = steps_of(expression)
        return super().read_plan("\n".join(steps), state) if len(steps) == len(state) - 1 else plan

    def is_about(self, stated: Numbers, state: Numbers) -> bool:
        return len(stated) == len(state) and all(
            abs(said - true) < (1e-6 if true.denominator == 1 else 0.01)
            for said, true in zip(stated, state, strict=True)
        )

    def write_move(self, move: Move) -> str:
        return f"{move.action} (left: {self.describe(move.state)})"

    def picture(self, state: Numbers) -> Picture:
        fill = "good" if self.is_goal(state) else "card"
        cards = [Box(4 + 68 * i, 4, 60, 64, fill, str(n)) for i, n in enumerate(state)]
        return Picture(68 * len(state), 72, [*cards])

    def check(self, answer: list[Any]) -> Check:
        pool = list(self.initial)
        for position, step in enumerate(answer, 1):
            found = EQUATION.fullmatch(_plain(re.sub(r"\(left.*", "", str(step))))
            if not found:
                return Check.broken(f"Move {position} is not of the form '13 - 9 = 4'.")
            a, b, claimed = (_fraction(found[group]) for group in (1, 3, 4))
            for operand in (a, b):
                if operand not in pool:
                    return Check.broken(
                        f"Move {position} ({step}) uses {operand}, which is not left."
                    )
                pool.remove(operand)
            if found[2] == "/" and b == 0:
                return Check.broken(f"Move {position} ({step}) divides by zero.")
            if (true := OPERATORS[found[2]](a, b)) != claimed:
                return Check.broken(f"Move {position} ({step}) is wrong: it makes {true}.")
            pool.append(claimed)
        if pool != [TARGET]:
            left = self.describe(tuple(pool))
            return Check(True, False, len(answer), f"The moves leave {left}, not 24 alone.")
        return Check(True, True, len(answer), "Every move is right, and they make 24.")

    def cost_to_go(self, state: Numbers) -> float:
        return len(state) - 1 if _solvable(state) else math.inf

    def meant(self, state: Numbers, action: str) -> Move | None:
        operation = action.partition("=")[:2]
        return next((m for m in _moves(state) if m.action.partition("=")[:2] == operation), None)

    def is_natural(self, move: Move) -> bool:
        return all(n >= 0 and n.denominator == 1 for n in move.state)

    def slip(self, state: Numbers, move: Move, rng: Random) -> Move:
        a, symbol, b, _, result = move.action.split()
        wrong = Fraction(result) + rng.choice([-2, -1, 1, 2])
        left = tuple(sorted([*_without(move.state, Fraction(result)), wrong]))
        return Move(f"{a} {symbol} {b} = {wrong}", left)


def _action(a: Fraction, symbol: str, b: Fraction, result: Fraction) -> str:
    if symbol in "+*" and a > b:
        a, b = b, a
    return f"{a} {symbol} {b} = {result}"


def _moves(state: Numbers) -> list[Move]:
    moves = {}
    for a, b in permutations(state, 2):
        for symbol, operate in OPERATORS.items():
            if not (symbol == "/" and b == 0) and not (symbol in "+*" and a > b):
                result = operate(a, b)
                action = _action(a, symbol, b, result)
                moves[action] = Move(action, tuple(sorted([*_without(state, a, b), result])))
    return list(moves.values())


@lru_cache(maxsize=100_000)
def _solvable(state: Numbers) -> bool:
    return state == (TARGET,) or any(_solvable(move.state) for move in _moves(state))


def _without(numbers: Numbers, *used: Fraction) -> list[Fraction]:
    rest = list(numbers)
    for number in used:
        if number in rest:
            rest.remove(number)
    return rest


def _plain(text: str) -> str:
    text = text.lower().replace("\\times", "*").replace("\\div", "/")
    text = DECORATION.sub("", text).translate(SYMBOLS)
    return " ".join(re.sub(rf"\(({NUMBER})\)", r"\1", text).split())


def _fraction(word: str) -> Fraction:
    top, _, bottom = word.partition("/")
    return Fraction(top) / int(bottom or 1)


def _meant(word: str, candidates: Iterable[Fraction]) -> Fraction:
    """Read 3.33 as 10/3 when 10/3 is in play: rounding is not an error of arithmetic."""
    value = _fraction(word)
    if "." not in word or "/" in word:
        return value
    slack = Fraction(1, 10 ** min(len(word.partition(".")[2]), 9))
    nearest = min(candidates, key=lambda exact: abs(exact - value), default=value)
    return nearest if abs(nearest - value) < slack else value


TASKS = [Game24]
