"""Writing a program, by lines or by tokens. A search may run the public tests, never the hidden."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Annotated, Any, NamedTuple

from engine.core.picture import Card, Picture, stack
from engine.core.settings import about
from engine.core.task import Move, Services
from engine.offers import Offer
from engine.sandbox import Bounds, run_tests
from engine.tasks.base import Check, Task
from engine.tasks.chain import EMPTY
from engine.tasks.code.reader import read_problem
from engine.tasks.code.samples import SAMPLES
from engine.tasks.parsing.records import RecordSettings, one_record
from engine.text import clipped, count

END = "END"
TOKEN = re.compile(r"\s*(?:\w+|[-+<>=!]=|//|\S)")
TOP_LEVEL = re.compile(r"(def|class|import|from) |@|#")
# The simulated model's slips: each token, and one that it is mistaken for.
PAIRS = ["+ -", "< <=", "> >=", "== !=", "0 1", "+= -=", "* +", "// %", "min max", "True False"]
SLIPS = {a: b for pair in PAIRS for a, b in (pair.split(), pair.split()[::-1])}

# Runs a program against tests, and gives each test's error, or None where it passed.
Runner = Callable[[str, list[str]], list[str | None]]


class CodeSettings(RecordSettings):
    test_seconds: Annotated[
        float, about("The time that a program may take for one test.", 0.05, 600)
    ] = 2.0


class Program(NamedTuple):
    text: str = ""
    done: bool = False


class Code(Task[Program]):
    name = "code"
    title = "Code generation"
    position = 15
    family = "Code generation"
    offers = frozenset({Offer.UNDO, Offer.TESTS})
    knows_success = False
    judge_runs_code = True
    input_help = (
        "A problem from a HumanEval or MBPP file (.jsonl, .json or .gz), or a Python file that "
        "ends with a score() function."
    )
    example = SAMPLES[0]
    settings = CodeSettings
    state_format = ""
    move_noun = "line"
    move_format = f"Write a line of Python with its indentation; or {END} if nothing is missing."
    plan_format = answer_format = "Write the rest of the program in one code block."
    initial = Program()
    horizon = 40

    def __init__(self, text: str, settings: CodeSettings) -> None:
        self._problem = problem = read_problem(text, settings.record)
        self.caption, self.starter = problem.caption, problem.starter
        self.public_tests, self.has_judge = problem.public_tests, bool(problem.hidden_tests)
        self.is_scored = problem.is_scored
        # The user's own first program, if the input has one to improve.
        self.seed = problem.reference if problem.is_scored else ""
        self.bounds = Bounds(settings.test_seconds)

    @classmethod
    def excerpt(cls, text: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        return one_record(text, settings)

    @classmethod
    def generate(cls, rng: Random, settings: Any) -> str:
        return rng.choice(SAMPLES)

    def source(self, state: Program) -> str:
        """The whole program, ready for tests."""
        return f"{self.starter}{state.text}\n{self._problem.setup}".rstrip() + "\n"

    def append(self, state: Program, text: str, done: bool = False) -> Move:
        """A move that adds a token, or with `done` the rest of the program."""
        label = text.replace("\n", "↵").replace(" ", "·").replace("····", "→")
        if done:
            label = f"… {clipped(text, 60)}" if text.strip() else END
        return Move(label, Program(state.text + text, done))

    def apply(self, state: Program, action: str) -> Move | None:
        if state.done:
            return None
        if action == END:
            return Move(END, state._replace(done=True))
        return Move(action, Program(f"{state.text}\n{action}"))

    def concatenate(self, state: Program, action: str) -> Move | None:
        return self.apply(state, action)

    def moves(self, state: Program) -> list[Move]:
        return []

    def is_goal(self, state: Program) -> bool:
        return state.done

    def heuristic(self, state: Program) -> float:
        return float(not state.done)

    def solution(self, moves: Sequence[Move]) -> list[Any]:
        state = self.initial
        for move in moves:
            state = move.state or (self.apply(state, move.action) or Move("", state)).state
        return state.text.rstrip().lstrip("\n").split("\n")

    def answer_of(self, moves: Sequence[Move]) -> str:
        return "\n".join(self.solution(moves))

    def statement(self) -> str:
        return "Complete this Python program so that it does what it says."

    def goal_as_data(self) -> str:
        return self.starter

    def describe(self, state: Program) -> str:
        return state.text + (f"\n{END}" if state.done else "") or EMPTY

    def situation(self, state: Program, actions: Sequence[str]) -> str:
        return f"```python\n{(self.starter + state.text).rstrip()}\n```"

    def read_state(self, text: str) -> Program:
        body = text.removesuffix(f"\n{END}")
        return Program() if text == EMPTY else Program(body, body != text)

    def read_moves(self, line: str, state: Program) -> list[Move]:
        line, bare = line.expandtabs(4).rstrip(), line.strip().strip("`*")
        if bare.upper().rstrip(".") == END:
            line = END
        elif not bare or line.lstrip().startswith("```") or _is_prose(line):
            return []
        elif line[0] != " " and not TOP_LEVEL.match(bare):
            # Many servers trim the start of a reply.
            line = self._indent(state) + line.strip("`")
        return [move] if (move := self.apply(state, line)) else []

    def _indent(self, state: Program) -> str:
        last = (self.starter + state.text).rstrip().rpartition("\n")[2]
        return " " * (len(last) - len(last.lstrip()) + 4 * last.endswith(":"))

    def read_plan(self, text: str, state: Program) -> list[Move]:
        blocks = re.findall(r"```[^\n]*\n(.*?)(?:```|\Z)", text, re.DOTALL)
        lines = max(blocks, key=len).split("\n") if blocks else text.split("\n")
        lines = [
            line.expandtabs(4).rstrip()
            for line in lines
            if line.strip() not in ("", END) and (blocks or not _is_prose(line))
        ]
        if lines and not TOP_LEVEL.match(lines[0]) and lines[0][0] != " ":
            trimmed = not blocks and all(line[0] == " " for line in lines[1:])
            shifted = 1 if trimmed else len(lines)
            lines[:shifted] = [self._indent(state) + line for line in lines[:shifted]]
        return [Move(line, None) for line in [*lines, END]] if lines else []

    def write_plan(self, moves: Sequence[Move]) -> str:
        return "\n".join(["```python", *(m.action for m in moves if m.action != END), "```"])

    def picture(self, state: Program) -> Picture:
        written = Card(
            state.text.rstrip().lstrip("\n") or "…", "tint" if state.done else "card", code=True
        )
        return stack([Card(self.starter[-900:].rstrip(), "plain", code=True), written])

    def public_test_errors(self, state: Program, services: Services) -> list[str | None]:
        return services.run_tests(self.source(state), self.public_tests, self.bounds.seconds)

    def check(self, answer: list[Any]) -> Check:
        def errors(source: str, tests: list[str]) -> list[str | None]:
            return [outcome.error for outcome in run_tests(source, tests, self.bounds)]

        return self._check(answer, errors)

    def check_in_run(self, answer: list[Any], services: Services) -> Check:
        return self._check(answer, partial(services.run_tests, seconds=self.bounds.seconds))

    def _check(self, answer: list[Any], runner: Runner) -> Check:
        if not (answer and all(isinstance(line, str) for line in answer)):
            return Check.broken("A solution is a list of the program's lines.")
        tests = self._problem.hidden_tests
        errors = runner(self.source(Program("\n".join(["", *answer]))), tests)
        if error := next(filter(None, errors), None):
            runs = not error.startswith(("SyntaxError", "IndentationError", "TabError"))
            fix = " If it is only slow, raise test_seconds." if "past the limit" in error else ""
            reason = f"A hidden test fails: {clipped(error, 200)}.{fix}"
            return Check(runs, False, len(answer), reason)
        passed = "the hidden tests" if len(tests) == 1 else f"all {count(len(tests), 'test')}"
        return Check(True, True, len(answer), f"The program passes {passed}.")

    def cost_to_go(self, state: Program) -> None:
        """Unknown: a program unlike the reference may be right too."""

    # The simulated model copies the reference solution, with slips that are then really run.

    def tokens_left(self, state: Program) -> list[str]:
        return TOKEN.findall(self._reference)[len(TOKEN.findall(state.text)) :]

    def ideas(self, state: Program) -> list[Move]:
        lines = self._reference.split("\n")[state.text.count("\n") + 1 :]
        options = [END]
        if lines:
            tokens = TOKEN.findall(lines[0])
            slips = [
                "".join([*tokens[:i], mistaken(token), *tokens[i + 1 :]])
                for i, token in enumerate(tokens)
                if token.strip() in SLIPS
            ]
            options = [lines[0], *slips[:3], END]
        return [move for line in options if (move := self.apply(state, line))]

    def hunch(self, state: Program) -> float:
        written, true = "".join(state.text.split()), "".join(self._reference.split())
        if not true.startswith(written) or (state.done and written != true):
            return math.inf
        return self._reference.count("\n") - state.text.count("\n") + (not state.done)

    def is_natural(self, move: Move) -> bool:
        return move.action in self._reference.splitlines()

    def slip(self, state: Program, move: Move, rng: Random) -> Move:
        return rng.choice(self.ideas(state) or [move])

    @property
    def _reference(self) -> str:
        filler = f"\n{self._indent(self.initial)}pass  # simulated, with no reference to copy"
        return self._problem.reference or filler


def mistaken(token: str) -> str:
    """The token with a believable slip."""
    word = token.strip()
    return token.replace(word, SLIPS.get(word, "None"))


def _is_prose(line: str) -> bool:
    return bool(re.match(r"(?!None|True|False)[A-Z][a-z',]*,? [a-z]+\b(?! ?[=(])", line))


TASKS = [Code]
