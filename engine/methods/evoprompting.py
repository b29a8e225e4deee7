"""EvoPrompting: the model breeds whole programs, and a score chooses the parents."""

import math
from collections.abc import Sequence
from typing import Annotated, cast

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings, about
from engine.core.task import Move
from engine.methods.method import Method, Result
from engine.procedures.evaluate import in_play, report
from engine.procedures.expand import mark_expanded
from engine.procedures.plug_in import random
from engine.procedures.programs import add_program, ask_for_programs, program_request
from engine.procedures.prune import keep_best
from engine.procedures.select import best_first
from engine.record.spec import Trait
from engine.record.steps import Ending
from engine.roles.services import Services
from engine.sentences.methods import Programs
from engine.sentences.steps import Because
from engine.tasks.code import END, Code
from engine.text import number

Seconds = Annotated[float, about("How many seconds one run of a program may take.", 0.05, 3600)]
REPORT = "\n\ndef report():\n    return float(score())\n"


class BreedingSettings(MethodSettings):
    generations: Annotated[
        int, about("How many rounds (generations) of new programs to make.", 1, 1000)
    ] = 3
    children: Annotated[int, about("How many programs to ask for in each round.", 1, 200)] = 4
    survivors: Annotated[int, about("How many programs to keep as parents.", 1, 200)] = 3
    parents: Annotated[int, about("How many programs to show in each prompt.", 1, 10)] = 2
    seconds: Seconds = 5.0


def evoprompting(search: Search, settings: BreedingSettings) -> Result:
    population = yield from your_program(search)
    yield from score(search, population, settings.seconds)
    for _ in range(settings.generations):
        children = yield from cross_and_mutate(search, population, settings.children)
        yield from score(search, children, settings.seconds)
        population = yield from keep_best(search, population + children, settings.survivors)
        if passes_every_test(search, population):
            break
    return (yield from best_of(search, population))


def your_program(search: Search) -> Steps[list[Node]]:
    if not (seed := cast(Code, search.task).seed):
        return []
    lines = [Move(line, None) for line in [*seed.split("\n")[1:], END]]
    programs = add_program(search, [search.root], lines)
    mark_expanded(search, [search.root])
    yield search.step("expand", [search.root], Programs.SEED())
    return programs


def cross_and_mutate(search: Search, population: Sequence[Node], n: int) -> Steps[list[Node]]:
    """A parent stays open, as it stays in the population."""
    search.round += 1
    alive = [node for node in population if node.status == "open"]
    shown = min(len(alive), cast(BreedingSettings, search.settings).parents)
    families = [random(search).sample(alive, shown) or [search.root] for _ in range(n)]
    requests = [
        program_request(search, each[0], "crossover", examples="".join(map(_example, each)))
        if shown
        else program_request(search, search.root, "answer", format="")
        for each in families
    ]
    children = ask_for_programs(search, families, requests)
    mark_expanded(search, [search.root])
    says = Programs.BRED(programs=len(children), parents=shown, several=shown > 1)
    says = says if shown else Programs.WROTE(programs=len(children))
    yield search.step("expand", alive or [search.root], says)
    return children


def _example(node: Node) -> str:
    code = node.state.text.strip("\n")
    return f"This program scores {number(node.value)}:\n```python\n{code}\n```\n\n"


def score(search: Search, programs: Sequence[Node], seconds: float) -> Steps[None]:
    """In the sandbox. A program that cannot be scored is a dead end."""
    task, errors = cast(Code, search.task), []
    if not (programs := in_play(programs)):
        return
    for node in programs:
        services = Services(search, node)
        if task.is_scored:
            result = services.report(task.source(node.state) + REPORT, float, seconds)
        else:
            failed = services.run_tests(task.source(node.state), task.public_tests, seconds)
            result = failed.count(None) / len(failed)
        if isinstance(result, str) or not math.isfinite(result):
            search.update(node, status="dead")
            errors.append(str(result))
        else:
            search.update(node, value=result, reward=result)
    says = [Programs.SCORED(own=task.is_scored)]
    says += [Programs.FAILED(programs=len(errors), error=error) for error in errors[:1]]
    search.draft.why.feedback = True
    yield from report(search, dict.fromkeys(programs, ()), ["score"], says)


def passes_every_test(search: Search, population: Sequence[Node]) -> bool:
    """A score of the user's own has no known best."""
    return not cast(Code, search.task).is_scored and any(node.reward == 1 for node in population)


def best_of(search: Search, population: Sequence[Node]) -> Result:
    scored = [node for node in search.nodes if node.reward is not None]
    if not (ranked := best_first(search, population)):
        if scored or search.root.banned:
            search.stop(Ending.PRUNED, Because.ATTEMPTS_PRUNED())
        else:
            search.stop(Ending.FAILURE, Programs.NONE_RAN())
        return None
    says = [Programs.BEST(node=search.name(best := ranked[0]), score=best.value)]
    if cast(Code, search.task).seed and search.nodes[1] in scored:
        says.append(Programs.YOURS(score=search.nodes[1].reward))
    yield search.step("select", [best], says)
    return best


METHODS = [
    Method(
        name="evoprompting",
        title="EvoPrompting",
        summary="Shows the model a few programs with their scores, and asks for a better one. The "
        "best programs become the next parents. You can score them with your own score() function.",
        family="Search over programs",
        position=193,
        citation="EvoPrompting: Language Models for Code-Level Neural Architecture Search (2023)",
        link="https://arxiv.org/abs/2302.14838",
        differs="It evolves any program, whereas the paper evolves neural networks and scores "
        "them by training. Nothing tunes the model between rounds. With no score() in the input, "
        "the score is the share of public tests passed.",
        unconfirmed="It follows the survey's description. The authors' code was not found.",
        home="code",
        tasks=("code",),
        algorithm=evoprompting,
        settings=BreedingSettings,
        swappable=(),
        branches=False,
        writes="programs",
        value_name="score",
        traits=(Trait.DERIVED,),
        round=("generation", "prune"),
    )
]
