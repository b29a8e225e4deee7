"""Word problems: reading GSM8K's format, and writing new ones in it."""

import re
from fractions import Fraction
from random import Random
from typing import NamedTuple

from engine.errors import BadInput
from engine.tasks.parsing.arithmetic import calculate
from engine.tasks.parsing.quantities import read_quantity
from engine.tasks.parsing.records import (
    choices_of,
    looks_like_json,
    pick_record,
    question_of,
    refuse_data_set,
    text_field,
)
from engine.tasks.parsing.replies import answer_in, boxed_in
from engine.text import clipped

# Where the question ends: at a worked solution, or at its answer.
SOLUTION = re.compile(r"(?im)^.*<<|####|(?<=\n)answer: *\S.*\Z")
FIX = (
    "This task grades only numbers: end with a line such as '#### 18', or use the task custom, "
    "which does not grade the answer."
)
GOODS = [
    ("bakery", "rolls", "trays"),
    ("nursery", "seedlings", "racks"),
    ("workshop", "candles", "shelves"),
    ("farm", "eggs", "baskets"),
]


class Calculation(NamedTuple):
    sub_question: str
    expression: str
    result: Fraction


class Problem(NamedTuple):
    question: str
    worked: list[Calculation]
    answer: Fraction | None


def read_problem(text: str, record: str | None) -> Problem:
    if not looks_like_json(text):
        refuse_data_set(text)
        solution = SOLUTION.search(text)
        start = solution.start() if solution else len(text)
        return _problem(text[:start], text[start:])
    fields = pick_record(text, record)
    question = question_of(fields)
    if choices_of(fields):
        raise BadInput(
            "The record is a multiple-choice question, and this task grades only numbers. Use the "
            "task custom, which shows the choices and does not grade the answer."
        )
    if isinstance(fields.get("answer"), list | dict):
        raise BadInput(f'The record\'s "answer" is not one number. {FIX}')
    return _problem(question, text_field(fields, "answer", "solution"))


def _key(solution: str) -> Fraction:
    """The number that a solution marks as its answer, or that is all of it."""
    last_line = solution.strip().rpartition("\n")[2]
    if solution.count("####") > 1:
        raise BadInput("The input has several '####' answers. Give one problem, or JSON Lines.")
    if "####" in solution:
        key = solution.partition("####")[2].replace("```", "")
    else:
        result = re.search(r"(?:>>|\d ?= ?)([^=>]*)$", last_line)
        key = boxed_in(solution) or answer_in(last_line) or (result[1] if result else solution)
    if (value := read_quantity(key[:1000])) is not None:
        return value
    fault = "is not one whole number, decimal or fraction"
    fault = fault if re.search(r"\d", key) else "holds no number"
    raise BadInput(f"The answer, '{clipped(key, 60)}', {fault}. {FIX}")


def _problem(question: str, solution: str) -> Problem:
    worked = [
        Calculation(
            " ".join(line.partition("**")[0].split()) if "**" in line else "", expression, result
        )
        for line in solution.splitlines()
        for expression in re.findall(r"<<([^<>=]+)=[^<>]*>>", line)
        if (result := calculate(expression)) is not None
    ]
    return Problem(question, worked, _key(solution) if solution.strip() else None)


def write_problem(rng: Random, steps: int) -> str:
    """A question, and a solution with a sub-question and a calculation on each line."""
    place, goods, holders = rng.choice(GOODS)
    many, each = rng.randint(3, 9), rng.randint(11, 24)
    story = [f"A {place} has {many} {holders} with {each} {goods} each."]
    total = many * each
    lines = [_line(f"How many {goods} are there at first?", f"{many} * {each}", total)]
    for index in range(steps - 2):
        change = rng.randint(2, min(30, total // 2))
        sign, event = ("+", "gets {} more") if index % 2 else ("-", "gives {} away")
        story.append(f"Then it {event.format(change)}.")
        expression, total = f"{total} {sign} {change}", total + int(sign + str(change))
        asked = f"How many {goods} are there after it {event.format(change)}?"
        lines.append(_line(asked, expression, total))
    price = rng.randint(2, 7)
    story.append(f"It sells the rest for ${price} each. How many dollars does it take in?")
    lines.append(_line("How many dollars do they bring in?", f"{total} * {price}", total * price))
    return "\n".join([" ".join(story), "", *lines, f"#### {total * price}"])


def _line(sub_question: str, expression: str, result: int) -> str:
    return f"{sub_question} ** {expression} = <<{expression}={result}>>{result}"
