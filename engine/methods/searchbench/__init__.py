"""SearchBench's five ways to prompt for a whole answer, and the window into a model's own A*."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from engine.core.search import Search
from engine.core.settings import MethodSettings, about
from engine.methods.method import EXPANSION, Method, Result
from engine.methods.searchbench import verdict
from engine.methods.searchbench.attempts import (
    answer_in_words,
    commented_examples,
    passes_unit_tests,
    worked_examples,
    write_a_star,
    write_initialize,
    write_program,
)
from engine.methods.searchbench.heap import finish, run_the_program
from engine.offers import Offer
from engine.record.spec import Trait
from engine.sentences.searchbench import Trying
from engine.tasks.searchbench.problem import HARDEST

Seconds = Annotated[
    float, about("How many seconds a program may run before it is stopped.", 0.1, 3600)
]
Examples = Annotated[
    Literal["other-categories", "same-category"],
    about(
        "Which problem types the examples come from. same-category includes the other types in "
        "the problem's own category."
    ),
]
Shots = Annotated[int, about("How many worked examples the prompt has.", 1, 4)]


class TextSettings(MethodSettings):
    simulated_reply_tokens: ClassVar[int] = 4000


class ExampleSettings(TextSettings):
    examples: Examples = "other-categories"
    shots: Shots = 4


class CodeSettings(TextSettings):
    seconds: Seconds = 10.0


class AStarSettings(ExampleSettings):
    seconds: Seconds = 10.0


class StageSettings(AStarSettings):
    tries: Annotated[int, about("The maximum number of tries in stage one.", 1, 50)] = 5
    second_tries: Annotated[int, about("The maximum number of tries in stage two.", 1, 50)] = 1
    practice: Annotated[
        int | None,
        about(
            "The difficulty of stage one's instance. Empty: use the instance that is to be solved.",
            0,
            HARDEST,
        ),
    ] = 0


class WatchSettings(MethodSettings):
    seconds: Seconds = 10.0
    events: Annotated[int, about("How many heap pushes and pops to record.", 2, 50_000)] = 2000


def zero_shot_text(search: Search, settings: TextSettings) -> Result:
    return (yield from answer_in_words(search))


def chain_of_thought(search: Search, settings: ExampleSettings) -> Result:
    examples = worked_examples(search)
    return (yield from answer_in_words(search, examples))


def zero_shot_code(search: Search, settings: CodeSettings) -> Result:
    program = yield from write_program(search)
    yield from passes_unit_tests(search, program)
    return program


def a_star_prompting(search: Search, settings: AStarSettings) -> Result:
    examples = commented_examples(search)
    program = yield from write_program(search, examples)
    yield from passes_unit_tests(search, program)
    return program


def multi_stage_multi_try(search: Search, settings: StageSettings) -> Result:
    examples = commented_examples(search)
    for _ in range(settings.tries):
        a_star = yield from write_a_star(search, examples)
        if (yield from passes_unit_tests(search, a_star)):
            break
    else:
        return None
    for _ in range(settings.second_tries):
        program = yield from write_initialize(search, a_star)
        if (yield from passes_unit_tests(search, program)):
            break
    return program


def the_models_own_a_star(search: Search, settings: WatchSettings) -> Result:
    heap = yield from run_the_program(search)
    while node := (yield from heap.pop()):
        yield from heap.push_successors(node)
    return heap.last_popped


OURS = "The prompts and their examples are ours."
LIMIT = "A program is stopped after 10 s by default; the paper allows 2,200 to 3,200 s."
TEXT = Method(
    name="sb-text",
    title="SearchBench, 0-shot text",
    summary="Makes one call, in which the model reasons in words and gives a whole answer.",
    family="SearchBench",
    position=180,
    citation="Navigating the Labyrinth: Evaluating and Enhancing LLMs' Ability to Reason About "
    "Search Problems (2024)",
    differs="The prompt is ours.",
    home="traffic",
    needs=frozenset({Offer.SEARCHBENCH}),
    algorithm=zero_shot_text,
    begin=verdict.opening,
    end=verdict.finish,
    settings=TextSettings,
    swappable=(),
    branches=False,
    writes="answers",
    value_name=None,
    order="shallowest",
    round=("try", "expand"),
)

METHODS = [
    TEXT,
    replace(
        TEXT,
        name="sb-cot",
        title="SearchBench, 4-shot CoT",
        summary="Makes one call. The prompt has four worked examples, which show the state after "
        "every move.",
        position=181,
        differs=OURS,
        algorithm=chain_of_thought,
        settings=ExampleSettings,
    ),
    CODE := replace(
        TEXT,
        name="sb-code",
        title="SearchBench, 0-shot code",
        summary="The model writes any program it likes, which is run in the sandbox.",
        position=182,
        differs=f"{TEXT.differs} {LIMIT}",
        algorithm=zero_shot_code,
        settings=CodeSettings,
        writes="programs",
    ),
    replace(
        CODE,
        name="sb-astar",
        title="SearchBench, A* prompting",
        summary="The model writes an A* program, after seeing four commented A* programs for "
        "other problems.",
        position=183,
        differs=f"{OURS} {LIMIT}",
        algorithm=a_star_prompting,
        settings=AStarSettings,
    ),
    replace(
        CODE,
        name="sb-msmt",
        title="SearchBench, MSMT A*",
        summary="The model writes A* for the problem type until it passes three unit tests, and "
        "then the initialize function for the instance.",
        position=184,
        differs=f"{OURS} {LIMIT} The paper does not say how many tries it allows. Each run has a "
        "stage one of its own, on a small instance of the type.",
        algorithm=multi_stage_multi_try,
        settings=StageSettings,
    ),
]

# It solves nothing itself, so it is not among the methods: `profile` starts it.
WATCH = replace(
    TEXT,
    name="sb-heap",
    title="The model's own A*",
    summary="The pushes and pops of a model-written program's heap, recorded in the sandbox.",
    algorithm=the_models_own_a_star,
    begin=lambda search: Trying.HEAP_START(),
    display=lambda spec: {"fixed": True},
    traits=(Trait.GRAPH_SEARCH,),
    end=finish,
    settings=WatchSettings,
    writes="",
    value_name="priority",
    minimise=True,
    order="value",
    round=EXPANSION,
)
NAMES = [method.name for method in METHODS]
