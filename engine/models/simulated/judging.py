"""The simulated model as an evaluator. Each function answers one kind of question."""

import math
from collections.abc import Sequence
from dataclasses import replace

from engine.core.model import Question
from engine.models.simulated.mind import Mind, answers
from engine.record.calls import Reply
from engine.text import number

STYLES = ["{}", "{}", "**{}**", "Verdict: {}."]


def _word(mind: Mind, words: Sequence[str], true: int) -> str:
    if mind.faulty:
        true = mind.rng.choice([other for other in range(len(words)) if other != true])
    return mind.rng.choice(STYLES).format(words[true])


@answers
def verdict(mind: Mind, question: Question) -> str:
    return _word(mind, ["sure", "likely", "impossible"], mind.grade(question))


@answers
def progress(mind: Mind, question: Question) -> str:
    true = 2 if mind.grade(question) == 2 else int(not mind.task.is_goal(question.state))
    return _word(mind, ["success", "on track", "failure"], true)


@answers
def rating(mind: Mind, question: Question) -> str:
    grade, close = mind.grade(question), mind.task.hunch(question.state) <= 1
    words = ["certain", "positive", "neutral", "negative", "never"]
    return _word(mind, words, [1 - close, 3 - close, 4][grade])


@answers
def score(mind: Mind, question: Question) -> str:
    return _mark(mind, mind.grade(question))


@answers
def review(mind: Mind, question: Question) -> str:
    return _mark(mind, 0 if mind.first_error(question.state, question.tried) is None else 2)


def _mark(mind: Mind, grade: int) -> str:
    marks = [(9, 10), (5, 6), (1, 2)][grade] if not mind.faulty else (8, 9) if grade else (2, 3)
    return f"Score: {mind.rng.choice(marks)}"


@answers
def distance(mind: Mind, question: Question) -> str:
    cost = mind.task.hunch(question.state)
    if mind.faulty and math.isinf(cost):
        cost = mind.rng.randint(1, 3)
    elif mind.faulty:
        cost = max(0, cost + mind.rng.choice([-3, -2, -1, 1, 2, 3, 5]))
    return "Estimate: " + ("impossible" if math.isinf(cost) else number(cost))


@answers
def approval(mind: Mind, question: Question) -> Reply:
    good = mind.is_good(question.state, question.action) != mind.faulty
    return mind.pick("Yes", ["No"]) if good else mind.pick("No", ["Yes"])


@answers
def correctness(mind: Mind, question: Question) -> Reply:
    good = (mind.grade(question) == 0) != mind.faulty
    return mind.pick("A", ["B"]) if good else mind.pick("B", ["A"])


@answers
def continuation(mind: Mind, question: Question) -> Reply:
    liked = mind.is_good(question.state, question.action) != mind.faulty
    return Reply("", likelihood=round(mind.rng.uniform(0.3, 0.6) + 0.3 * liked, 2))


@answers
def choice(mind: Mind, question: Question) -> str:
    """The numbers of the best `count` of `options`, which are questions about a state or a move."""

    def cost(option: Question) -> float:
        if option.action:
            move = mind.task.foresee(option.state, option.action)
            option = replace(option, state=move.state) if move else option
        return option.cost_so_far + mind.task.hunch(option.state)

    order = list(range(len(question.options)))
    mind.rng.shuffle(order)
    if not mind.faulty:
        order.sort(key=lambda index: cost(question.options[index]))
    return "Best: " + ", ".join(str(index + 1) for index in order[: question.count])


@answers
def critique(mind: Mind, question: Question) -> str:
    error = mind.first_error(question.state, question.tried)
    if mind.faulty:
        error = mind.rng.randrange(len(question.tried) or 1) if error is None else None
    return "Correct" if error is None else f"Number {error + 1} is a mistake; go on another way."


@answers
def reflection(mind: Mind, question: Question) -> str:
    blamed = mind.rng.choice(question.tried) if question.tried else "the first move"
    return f"The attempt did not reach the goal. Try something other than {blamed}."


@answers
def reward(mind: Mind, question: Question) -> str:
    """As a reward model's server answers: a figure for the last of the steps `tried`."""
    state = question.state
    for action in question.tried:
        state = (
            move.state if state is not None and (move := mind.task.foresee(state, action)) else None
        )
    good = state is not None and math.isfinite(mind.task.hunch(state))
    return f"[{mind.rng.uniform(*((0.6, 1) if good != mind.faulty else (0, 0.4))):.3f}]"
