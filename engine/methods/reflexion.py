"""Reflexion: plays whole episodes, and carries a lesson from each failure into the next."""

from dataclasses import replace
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import DepthSettings, about
from engine.methods.baselines import NO_EXAMPLES, REACT
from engine.methods.method import Result
from engine.offers import Offer
from engine.procedures.answers import aggregate
from engine.procedures.closed_loop import act, goes_on, next_move
from engine.procedures.evaluate import reward
from engine.procedures.rollout import feedback, succeeded
from engine.procedures.select import finished, is_goal
from engine.procedures.trials import failure_of, lesson_from, start_again
from engine.roles.consult import Reflections
from engine.roles.evaluators.prompted import Score


class TrialSettings(DepthSettings):
    trials: Annotated[int, about("The maximum number of episodes to play.", 1, 100)] = 3
    memory: Annotated[
        int, about("How many of the latest lessons are included in each prompt.", 1, 100)
    ] = 3


class ReflexionSettings(TrialSettings):
    threshold: Annotated[
        float,
        about(
            "If an answer cannot be checked, it counts as a success when its value reaches this "
            "threshold."
        ),
    ] = 0.8


def reflexion(search: Search, settings: ReflexionSettings) -> Result:
    ends: list[Node] = []
    for trial in range(1, settings.trials + 1):
        if trial > 1:
            yield from reflect_and_reset(search, trial, settings.memory)
        while goes_on(search):
            if move := (yield from next_move(search)):
                yield from act(search, move)
        ends.append(search.root)
        if (yield from is_good_enough(search, search.root, settings.threshold)):
            return search.root
    return (yield from best_of(search, ends))


def reflect_and_reset(search: Search, trial: int, memory: int) -> Steps[None]:
    lessons = search.own(Reflections)
    lessons += yield from lesson_from(search, failure_of(search, search.root))
    del lessons[:-memory]
    yield from start_again(search, trial, len(lessons))


def is_good_enough(search: Search, end: Node, threshold: float) -> Steps[bool]:
    """By the environment or the public tests; failing those, by the model's own mark."""
    task = search.task
    if is_goal(search, end) and not (task.knows_success or Offer.TESTS in task.offers):
        yield from reward(search, [end])
    return succeeded(search, end, (yield from feedback(search, end)), threshold)


def best_of(search: Search, ends: list[Node]) -> Result:
    answers = finished(search, ends)
    return (yield from aggregate(search, answers, "max")) if answers else None


METHODS = [
    replace(
        REACT,
        name="reflexion",
        title="Reflexion",
        summary="Plays a whole episode. If it fails, the model writes a lesson, and plays again "
        "from the start with its last three lessons.",
        position=208,
        citation="Reflexion: Language Agents with Verbal Reinforcement Learning (2023)",
        link="https://arxiv.org/abs/2303.11366",
        differs=f"It follows the authors' code for ALFWorld. {NO_EXAMPLES} A lesson is one "
        "sentence. No oracle says whether an answer is right: the model's own score is used "
        "instead, or for code the public tests, whose errors the lesson's prompt does not quote.",
        unconfirmed="The paper was not compared with that code.",
        algorithm=reflexion,
        settings=ReflexionSettings,
        evaluator=Score(),
        swappable=("policy", "evaluator"),
    )
]
