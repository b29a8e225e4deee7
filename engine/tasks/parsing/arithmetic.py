"""Exact arithmetic on text that a model or a file supplied. Nothing is executed."""

import ast
import operator
import re
from collections.abc import Callable
from fractions import Fraction

MAX_EXPRESSION = 200
OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
SYMBOLS = str.maketrans({"×": "*", "x": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "$": ""})
UNSIGNED = r"(?:\d{1,3}(?:,\d{3}(?!\d)){1,9}|\d{1,30})(?:\.\d{1,30})?|\.\d{1,30}"
FIGURE = re.compile(rf"(?:(?<![\w)] )(?<![\w)])-|(?<=\bis )-)?\$?(?:{UNSIGNED})")


def calculate(expression: str) -> Fraction | None:
    """The value of + - * / and brackets over numbers, or None."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", expression.translate(SYMBOLS)).strip()
    if len(text) > MAX_EXPRESSION or not re.fullmatch(r"[-+*/(). 0-9]+", text):
        return None
    try:
        return _value(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, LookupError, ZeroDivisionError, MemoryError):
        return None


def _value(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(value=int() | float() as value):
            return Fraction(str(value))
        case ast.UnaryOp(op=sign, operand=operand):
            return OPERATORS[ast.Sub if isinstance(sign, ast.USub) else ast.Add](
                Fraction(0), _value(operand)
            )
        case ast.BinOp(left=left, op=op, right=right):
            return OPERATORS[type(op)](_value(left), _value(right))
    raise ValueError


def figures(text: str) -> list[Fraction]:
    found = FIGURE.findall(text.replace("−", "-"))
    return [Fraction(re.sub("[$,]", "", figure)) for figure in found]


def written(value: Fraction) -> str:
    whole, part = divmod(round(abs(value) * 10_000), 10_000)
    return ("-" if value < 0 else "") + f"{whole}.{part:04}".rstrip("0").rstrip(".")


def steps_of(expression: str) -> list[str]:
    """An expression that `calculate` accepts, as one equation for each operation, on magnitudes."""
    moves: list[str] = []

    def value_of(part: ast.expr) -> Fraction:
        if isinstance(part, ast.UnaryOp):
            return value_of(part.operand) * (-1 if isinstance(part.op, ast.USub) else 1)
        if not isinstance(part, ast.BinOp):
            return Fraction(ast.unparse(part))
        left, right, sign = value_of(part.left), value_of(part.right), SIGNS[type(part.op)]
        result, a, b = OPERATORS[type(part.op)](left, right), abs(left), abs(right)
        if sign in "+-":
            sign, a, b = "+" if abs(result) == a + b else "-", max(a, b), min(a, b)
        moves.append(f"{a} {sign} {b} = {abs(result)}")
        return result

    value_of(ast.parse(expression, mode="eval").body)
    return moves
