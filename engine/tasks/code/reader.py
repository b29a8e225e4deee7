"""Reads a problem in HumanEval's or MBPP's format, or a scored program. Nothing is run here."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from engine.errors import BadInput
from engine.tasks.parsing.records import (
    Record,
    looks_like_json,
    pick_record,
    text_field,
    texts_field,
)
from engine.text import clipped

MAX_CHARACTERS = 50_000
SCORER = re.compile(r"(?m)^def score ?\(")
DOCSTRING = re.compile(r"(?s)(?:\s|#[^\n]*\n)*+(r?(\"{3}|'{3}).+?\2)")


class Problem(NamedTuple):
    caption: str
    # The text that a program goes on from. It stops short of its line end, because a model's
    # token holds a line end together with the next line's indentation.
    starter: str
    public_tests: list[str]
    hidden_tests: list[str]
    # Run before the tests.
    setup: str
    reference: str
    # Whether `setup` defines score(). Then `reference` is no secret: it is the program to improve.
    is_scored: bool = False


def read_problem(text: str, wanted: str | None) -> Problem:
    problem = _scored(text) if SCORER.search(text) else _record(text, wanted)
    if len(problem.starter) + len(problem.reference) > MAX_CHARACTERS:
        raise BadInput(f"The problem is over {MAX_CHARACTERS:,} characters. Shorten it.")
    lines = [line.rstrip() for line in problem.reference.expandtabs(4).splitlines()]
    return problem._replace(reference="".join(f"\n{line}" for line in lines if line))


def _record(text: str, wanted: str | None) -> Problem:
    if not looks_like_json(text) and re.search(r"(?m)^def \w", text):
        raise BadInput(
            "The Python file has no score(). End it with a function of that name, which returns a "
            "number: the higher, the better the program."
        )
    record = pick_record(text, wanted)
    if "test_list" in record:
        problem = _mbpp(record)
    elif text_field(record, "prompt") and text_field(record, "entry_point"):
        problem = _human_eval(record)
    else:
        raise BadInput(
            "The record is in neither HumanEval's format (prompt, entry_point, test) nor MBPP's "
            "(text, test_list). Add the missing fields."
        )
    tests = texts_field(record, "public_tests") or problem.public_tests
    return problem._replace(public_tests=tests)


def _scored(text: str) -> Problem:
    """A docstring that says what is wanted, then a first program if there is one, then score()."""
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"The program is over {MAX_CHARACTERS:,} characters. Shorten it.")
    text = text.replace("\r\n", "\n")
    scorer = [*SCORER.finditer(text)][-1].start()
    if not (wanted := DOCSTRING.match(text, 0, scorer)):
        raise BadInput(
            "The program has no docstring. Begin the file with one that tells the model what to "
            "write, and names the functions that score() calls."
        )
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise BadInput(f"The program is not valid Python: {error}. Correct it.") from None
    last = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == "score"][-1:]
    if not last or len(last[0].args.args) > len(last[0].args.defaults):
        raise BadInput("score() must take no argument. It calls the program's functions by name.")
    about, first = ast.get_docstring(tree) or "", tree.body[: tree.body.index(last[0])]
    imports = [ast.unparse(x) for x in first if isinstance(x, ast.Import | ast.ImportFrom)]
    _check_needs(first, tree.body[len(first) :], about)
    return Problem(
        caption=clipped(about, 60),
        starter=wanted[1],
        public_tests=["score()"],
        hidden_tests=[],
        # A model's program takes the first one's place, and need not import what score() does.
        setup="\n".join([*(x for x in imports if "__future__" not in x), text[scorer:].strip()]),
        reference=text[wanted.end() : scorer],
        is_scored=True,
    )


def _check_needs(first: list[ast.stmt], scorer: list[ast.stmt], about: str) -> None:
    """What score() takes from the first program, a model's program must be asked to define."""
    defined = {x.name for x in first if isinstance(x, ast.FunctionDef | ast.ClassDef)}
    defined |= {name for x in first if isinstance(x, ast.Assign) for name in _names(x.targets)}
    for name in sorted(defined & _names(scorer) - set(re.findall(r"\w+", about))):
        raise BadInput(
            f"score() uses {name}, which the docstring does not ask the model to write. Name it "
            "there; or, if it belongs to the scoring, move it below score()."
        )


def _names(code: Sequence[ast.AST]) -> set[str]:
    return {node.id for part in code for node in ast.walk(part) if isinstance(node, ast.Name)}


def _human_eval(record: Record) -> Problem:
    starter, function = text_field(record, "prompt"), text_field(record, "entry_point")
    test, name = text_field(record, "test"), text_field(record, "task_id")
    return Problem(
        caption=clipped(function if name in ("", function) else f"{name} {function}", 60),
        starter=starter.strip("\n").rstrip(),
        public_tests=_examples(starter, function) or [f"assert callable({function})"],
        hidden_tests=[f"{test}\ncheck({function})"] if test else [],
        setup="",
        reference=text_field(record, "canonical_solution"),
    )


def _examples(starter: str, function: str) -> list[str]:
    """The docstring's examples, as assertions: `>>> f(1)` and then `2`, or `f(1) => 2`."""
    link = r"[ \t]*(?:\n|#? ?(?:==?>?|->|➞|(?:should )?returns?))\s*"
    tests = []
    for call, result in re.findall(rf"\b({re.escape(function)}\(.*?\)){link}(.+)", starter):
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            result = re.sub(r"(?<=\D)\.$", "", result.strip())
            called = ast.parse(call, mode="eval").body
            if isinstance(called, ast.Call) and not called.keywords:
                for value in [*called.args, ast.parse(result, mode="eval").body]:
                    ast.literal_eval(value)
                tests.append(f"assert {call} == {result}")
    return tests


def _mbpp(record: Record) -> Problem:
    about, tests = text_field(record, "text", "prompt"), texts_field(record, "test_list")
    if not (about and tests):
        raise BadInput('An MBPP record needs a "text" and at least one test in "test_list".')
    setup = [*texts_field(record, "test_imports"), text_field(record, "test_setup_code")]
    shown = f"{about}\n{tests[0]}".replace("\\", "\\\\").replace('"""', "'''")
    return Problem(
        caption=clipped(about, 60),
        starter=f'"""\n{shown}\n"""',
        public_tests=tests[:1],
        hidden_tests=tests,
        setup="\n".join(setup).strip(),
        reference=text_field(record, "code"),
    )
