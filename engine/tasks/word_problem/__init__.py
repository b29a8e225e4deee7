"""Word problems, as three kinds of reasoning: by thoughts, by sub-questions, and with a tool."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from random import Random
from typing import Annotated, Any, ClassVar

from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.offers import Offer
from engine.tasks.base import Check
from engine.tasks.chain import ANSWER, Chain, final_answer
from engine.tasks.parsing.arithmetic import UNSIGNED, calculate, figures, written
from engine.tasks.parsing.number_answers import (
    after_second_thoughts,
    closing_answer,
    goes_on_after,
    labelled_answer,
)
from engine.tasks.parsing.quantities import SCALES, exactly, read_quantity, same_number
from engine.tasks.parsing.records import RecordSettings, one_record
from engine.tasks.parsing.replies import ANSWER_LABEL, answer_in, plain_line, plain_lines
from engine.tasks.thoughts import NO_ANSWER, ThoughtTask
from engine.tasks.word_problem.reader import read_problem, write_problem
from engine.text import clipped

# How rStar's steps begin when they answer the last sub-question again, or restate the problem.
AGAIN, RESTATED = "Again: ", "Restated: "
WRONG_OPERATOR = str.maketrans("+-*/", "-++*")


class GeneratorSettings(Settings):
    steps: Annotated[int, about("Calculations that the solution needs.", 2, 6)] = 3


class WordProblem(ThoughtTask):
    name = "word-problem"
    title = "Word problem"
    position = 10
    family = "Reasoning by concatenation"
    input_help = "A question, then '#### ' and its answer if known; or a GSM8K .jsonl file."
    example = write_problem(Random(1), 3)
    settings = RecordSettings
    generator_settings = GeneratorSettings
    move_format = (
        "A step is one short sentence with one calculation and its result. If the steps so far "
        'have already found what the problem asks for, write only "Answer: " and that number.'
    )
    answer_format = 'Write only one line: "Answer: " and the number.'
    horizon = 10
    reports_answers = True

    def __init__(self, text: str, settings: RecordSettings) -> None:
        question, self._worked, self._answer = read_problem(text, settings.record)
        super().__init__(question, settings)
        self.has_judge = self._answer is not None
        self.gold = None if self._answer is None else exactly(self._answer)
        unit = re.search(rf"(?i)\b(?:how many|number of|in) ({'|'.join(SCALES)})s?\b", question)
        self._unit = unit[1] if unit else ""

    @classmethod
    def excerpt(cls, text: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        return one_record(text, settings)

    @classmethod
    def generate(cls, rng: Random, settings: GeneratorSettings) -> str:
        return write_problem(rng, settings.steps)

    def answer_of(self, moves: Sequence[Move]) -> str:
        return final_answer(moves)

    def read_moves(self, line: str, state: Chain) -> list[Move]:
        line = plain_line(line)
        if answer := self._answer_from([line]):
            return [self.extend(state, ANSWER + answer)]
        step = self._step_in(line)
        return [self.concatenate(state, step) or Move(step, None)] if step else []

    def _answer_from(self, lines: list[str]) -> str | None:
        if lines[0] == NO_ANSWER:
            return answer_in(NO_ANSWER)
        carried_on = ANSWER_LABEL.search(lines[0]) and not answer_in(lines[0])
        return labelled_answer(self._without_unit(" ".join(lines[: 1 + bool(carried_on)])))

    def _without_unit(self, line: str) -> str:
        """Asked "how many dozens", a reply of "7 dozen" means 7."""
        return re.sub(rf"(?i)\b{self._unit}s?\b", "", line) if self._unit else line

    def _step_in(self, line: str) -> str | None:
        is_step = figures(line) or line.startswith("Simulated")
        return line if is_step and not line.endswith(":") else None

    def read_plan(self, text: str, state: Chain) -> list[Move]:
        """A reply that never says "Answer" is taken at the number that it ends on."""
        plan = super().read_plan(text, state)
        lines, answers = self._answers_in(text)
        rest = lines[max(answers, default=-1) + 1 :]
        if answers and (answer := after_second_thoughts(lines[max(answers) :])):
            return [*plan[:-1], Move(ANSWER + answer, None)]
        if answers and goes_on_after(list(answers.values()), rest):
            steps = [line for index, line in enumerate(lines) if index not in answers]
            plan = super().read_plan("\n".join(steps), state)
        if not (plan and plan[-1].action.startswith(ANSWER)) and (
            answer := closing_answer([self._without_unit(line) for line in rest])
        ):
            plan.append(Move(ANSWER + answer, None))
        return plan

    def read_cut_plan(self, text: str, state: Chain) -> list[Move]:
        """Its last number is a step's result, and so is the last of several "answers"."""
        plan = super().read_plan(text, state)
        return plan[:-1] if len(set(self._answers_in(text)[1].values())) > 1 else plan

    def _answers_in(self, text: str) -> tuple[list[str], dict[int, str]]:
        """A reply's lines, and the answers that they label, by line."""
        lines = plain_lines(text)
        said = {index: self._answer_from(lines[index : index + 2]) for index in range(len(lines))}
        return lines, {index: answer for index, answer in said.items() if answer}

    def check(self, answer: list[Any]) -> Check:
        last = answer[-1] if answer and isinstance(answer[-1], str | int | float) else ""
        given = str(last).strip()
        value = read_quantity(self._without_unit(given.removeprefix(ANSWER)[:1000]))
        if value is None and given.startswith(ANSWER):
            said = clipped(given.removeprefix(ANSWER), 60)
            return Check.broken(f"“{said}” is not one number, so it cannot be graded.")
        if value is None or self._answer is None:
            return Check.broken("It does not end with a number, such as 'Answer: 18'.")
        true = exactly(self._answer)
        if not same_number(value, self._answer):
            return Check(True, False, len(answer), f"The answer is {true}, not {exactly(value)}.")
        return Check(True, True, len(answer), f"The answer, {true}, is right.")

    # The simulated model follows the worked solution, and carries its own errors forward.

    def ideas(self, state: Chain) -> list[Move]:
        if self._answer is None or self.is_goal(state):
            return super().ideas(state)
        found = _results(state)
        if len(found) >= len(self._worked):
            drift = found[-1] - self._worked[-1].result if self._worked else 0
            finals = [self._answer + drift, self._answer + drift + 10, *found[:-1]]
            write = written if written(self._answer) == exactly(self._answer) else exactly
            return [self.extend(state, ANSWER + x) for x in dict.fromkeys(map(write, finals))]
        sub_question, expression, result = self._worked[len(found)]
        carried = {step.result: value for step, value in zip(self._worked, found, strict=False)}
        expression = re.sub(
            UNSIGNED, lambda n: written(carried.get(v := figures(n[0])[0], v)), expression
        )
        value = calculate(expression)
        steps = self._ways_to_say(
            state, sub_question, expression, result if value is None else value
        )
        wrong = expression.translate(WRONG_OPERATOR)
        if (other := calculate(wrong)) not in (None, value):
            steps += self._ways_to_say(state, "", wrong, other or Fraction(0))[:1]
        return steps + [self.extend(state, ANSWER + written(hasty)) for hasty in found[-1:]]

    def _ways_to_say(
        self, state: Chain, sub_question: str, expression: str, value: Fraction
    ) -> list[Move]:
        sums = [f"{expression} = {written(result)}" for result in (value, value + 10)]
        return [self.extend(state, step) for step in (sums[0], f"So {sums[0]}", sums[1])]

    def sub_question(self, state: Chain) -> Move | None:
        if self._answer is None:
            return super().sub_question(state)
        step = next(iter(self.ideas(state)), None)
        if not step or self.is_goal(step.state) or not (found := _results(step.state)):
            return None
        expression = step.action.partition(" =")[0]
        asked = self._worked[len(found) - 1].sub_question or f"What is {expression}?"
        return self.extend(state, step.action if "?" in step.action else asked, written(found[-1]))

    def hunch(self, state: Chain) -> float:
        if self._answer is None:
            return super().hunch(state)
        if (known := self.cost_to_go(state)) is not None:
            return known
        found = list(map(written, _results(state)))
        on_course = found == [written(step.result) for step in self._worked[: len(found)]]
        return len(self._worked) - len(found) + 1 if on_course else math.inf

    def is_natural(self, move: Move) -> bool:
        """Once astray, carrying on comes more naturally than a second error."""
        return math.isfinite(self.hunch(move.state)) or move == self.ideas(move.state[:-1])[0]

    def slip(self, state: Chain, move: Move, rng: Random) -> Move:
        action, observation = move.state[-1] if move.state else ("", "")
        if not (said := figures(observation)):
            return super().slip(state, move, rng)
        return self.extend(state, action, written(said[-1] + rng.choice([-10, -1, 1, 10])))


class SubQuestions(WordProblem):
    name = "sub-questions"
    title = "Word problem by sub-questions"
    position = 11
    family = "Reasoning by sub-questions"
    offers = frozenset({Offer.UNDO})
    move_format = (
        "A step is one simpler question whose answer helps, ending in a question mark. When the "
        'answers so far settle the problem, the step is "Answer: " and the number.'
    )
    observation_parts: ClassVar = {"": "Answer that question in one sentence, the number last."}
    observed_by_model = True
    plan_format = 'Write one question and its answer per line, and end with a line "Answer: …".'

    def awaits(self, action: str) -> bool:
        return action.endswith("?")

    def _step_in(self, line: str) -> str | None:
        asked = re.sub(r"(?i)^(?:sub-?)?question ?[\d.]*: ?", "", line)
        return asked[: asked.index("?") + 1] if "?" in asked else super()._step_in(line)

    def _ways_to_say(
        self, state: Chain, sub_question: str, expression: str, value: Fraction
    ) -> list[Move]:
        questions = filter(None, [sub_question, f"What is {expression}?"])
        return [self.extend(state, question, written(value)) for question in questions]

    def foresee(self, state: Chain, action: str) -> Move | None:
        return next((idea for idea in self.ideas(state) if idea.action == action), None)


class Calculator(WordProblem):
    name = "calculator"
    title = "Word problem with a calculator"
    position = 12
    family = "Reasoning with tools"
    offers = frozenset({Offer.UNDO})
    move_format = (
        "A step is calculate[EXPRESSION], with only numbers, brackets and + - * /, and the "
        'calculator replies. When the result is known, the step is "Answer: " and the number.'
    )
    observation_parts: ClassVar = {"": "What does the calculator reply? Give only the number."}
    plan_format = 'No calculator is at hand: work each step out, and end with a line "Answer: …".'

    def awaits(self, action: str) -> bool:
        return action.startswith("calculate[")

    def observe(self, state: Chain, action: str) -> str:
        if not self.awaits(action):
            return ""
        value = calculate(action.removeprefix("calculate[")[:-1])
        return "error: not arithmetic" if value is None else written(value)

    def _step_in(self, line: str) -> str | None:
        call = re.search(r"(?i)calculate ?(?:\[([^\]]+)\]|\((.+)\))", line)
        if not call:
            return super()._step_in(line)
        return f"calculate[{(call[1] or call[2]).partition('=')[0].strip()}]"

    def _ways_to_say(
        self, state: Chain, sub_question: str, expression: str, value: Fraction
    ) -> list[Move]:
        return [self.extend(state, f"calculate[{expression}]", written(value))]


def _results(state: Chain) -> list[Fraction]:
    """What each calculation of a chain came to."""
    results: list[Fraction] = []
    for action, observation in state:
        said = figures(observation or (action.rpartition("=")[2] if "=" in action else ""))
        if said and not action.startswith(RESTATED):
            results[len(results) - action.startswith(AGAIN) :] = said[-1:]
    return results


TASKS = [WordProblem, SubQuestions, Calculator]
