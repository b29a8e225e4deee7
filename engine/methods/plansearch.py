"""PlanSearch: varies a program's idea, in words, before any code is written."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import Annotated

from engine.core.model import Question, Request
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings, about
from engine.methods.method import Method, Result
from engine.models.simulated.mind import Mind, answers
from engine.offers import Offer
from engine.procedures.derive import derive_text
from engine.procedures.evaluate import in_play
from engine.procedures.expand import mark_expanded
from engine.procedures.programs import ask_for_programs, program_request
from engine.procedures.rollout import feedback
from engine.procedures.select import best_first
from engine.record.calls import Reply
from engine.record.spec import Trait
from engine.record.steps import Ending
from engine.roles.consult import consult, request
from engine.sentences.methods import Ideas, Programs
from engine.sentences.steps import Because
from engine.text import clipped

NUMBERED, BULLETED = re.compile(r"(?m)^[ *#]*\d{1,2}[.):][ *]+"), re.compile(r"(?m)^ *[-•*] +")
# An empty line, and then words that are no part of the list.
CLOSING = re.compile(r"\n\s*\n(?=[^\s*-])")
NONE, MAX_WORDS = "no observation", 1000


class IdeaSettings(MethodSettings):
    observations: Annotated[int, about("How many observations to ask for at each node.", 1, 10)] = 2
    layers: Annotated[
        int,
        about(
            "How many layers of observations to make. Each layer builds on the one before.", 1, 2
        ),
    ] = 2


def plan_search(search: Search, settings: IdeaSettings) -> Result:
    layer, sets = [search.root], []
    for _ in range(settings.layers):
        layer = yield from observe_and_combine(search, layer, settings.observations)
        sets += layer
    ideas = yield from write_ideas(search, sets)
    ideas += yield from criticise_ideas(search, ideas)
    programs = yield from write_programs(search, ideas)
    return (yield from first_to_pass(search, programs))


def _known(node: Node) -> str:
    return f"Observations so far:\n{node.text}\n\n" if node.parent and node.text != NONE else ""


def _request(search: Search, node: Node, kind: str, count: int = 1) -> Request:
    words = {"known": _known(node), "idea": node.text, "count": count}
    question = Question(kind, None, count=count)
    return request(search, node, search.root, kind, question, None, **words)


def observe_and_combine(search: Search, layer: Sequence[Node], n: int) -> Steps[list[Node]]:
    def read(text: str, asked: Request, reply: Reply) -> list[str] | None:
        items = (NUMBERED if NUMBERED.search(text) else BULLETED).split(text)[1:]
        said = (clipped(CLOSING.split(item)[0].replace("**", ""), MAX_WORDS) for item in items)
        return [*dict.fromkeys(filter(None, said))][:n] or None

    search.round += 1
    requests = [_request(search, node, "observations", n) for node in in_play(layer)]
    replies, sets = consult(search, "policy", requests, read, " ".join), []
    for node, seen in zip(in_play(layer), replies, strict=True):
        numbered = [*enumerate(seen or [], 1)]
        for chosen in (each for size in range(3) for each in combinations(numbered, size)):
            label = "observation " + " + ".join(str(number) for number, _ in chosen)
            text = "\n".join(words for _, words in chosen)
            sets.append(derive_text(search, [node], label if chosen else NONE, text or NONE))
    yield search.step("expand", layer, Ideas.OBSERVED(nodes=len(requests), sets=len(sets)))
    return sets


def _ideas(search: Search, nodes: Sequence[Node], kind: str) -> list[Node]:
    def read(text: str, asked: Request, reply: Reply) -> str | None:
        return clipped(text, MAX_WORDS) or None

    search.round += 1
    nodes = in_play(nodes)
    said = consult(search, "policy", [_request(search, node, kind) for node in nodes], read, str)
    label = kind.replace("_", " ")
    return [derive_text(search, [n], label, x) for n, x in zip(nodes, said, strict=True) if x]


def write_ideas(search: Search, sets: Sequence[Node]) -> Steps[list[Node]]:
    ideas = _ideas(search, sets, "idea")
    yield search.step("expand", sets, Ideas.IDEAS(ideas=len(ideas)))
    return ideas


def criticise_ideas(search: Search, ideas: Sequence[Node]) -> Steps[list[Node]]:
    new = _ideas(search, ideas, "second_idea")
    yield search.step("expand", ideas, Ideas.SECOND_IDEAS(ideas=len(new)))
    return new


def write_programs(search: Search, ideas: Sequence[Node]) -> Steps[list[Node]]:
    search.round += 1
    ideas = in_play(ideas)
    asked = [program_request(search, n, "program_from_idea", idea=str(n.text)) for n in ideas]
    programs = ask_for_programs(search, [[idea] for idea in ideas], asked)
    mark_expanded(search, ideas)
    yield search.step("expand", ideas, Programs.WROTE(programs=len(programs)))
    return programs


def first_to_pass(search: Search, programs: Sequence[Node]) -> Result:
    """If none passes every public test, the one that passes most."""
    untested = list(programs)
    while untested := best_first(search, untested):
        passed = yield from feedback(search, node := untested.pop(0))
        search.update(node, value=passed)
        if node.status != "pruned" and (node.value == 1 or node in search.forced):
            return node
    if any(node.banned for node in search.nodes):
        search.stop(Ending.PRUNED, Because.ATTEMPTS_PRUNED())
    else:
        search.stop(Ending.FAILURE, Ideas.NO_PROGRAM())
    return next(iter(best_first(search, programs)), None)


@answers
def observations(mind: Mind, question: Question) -> str:
    numbers = range(1, question.count + 1)
    return "\n".join(f"{number}. (simulated) Observation {number}." for number in numbers)


@answers
def idea(mind: Mind, question: Question) -> str:
    return f"(simulated) Idea {mind.rng.randrange(1000)}."


@answers
def second_idea(mind: Mind, question: Question) -> str:
    return idea(mind, question)


METHODS = [
    Method(
        name="plansearch",
        title="PlanSearch",
        summary="Combines observations about a problem into many ideas, asks for an alternative "
        "to each idea, and turns them all into programs. Nothing is pruned; the public tests "
        "choose the answer.",
        family="Search over programs",
        position=192,
        citation="Planning in Natural Language Improves LLM Search for Code Generation (2025)",
        link="https://arxiv.org/abs/2409.03733",
        differs="It asks for 2 observations whereas the authors' code asks for 10, which would "
        "make thousands of programs. An idea becomes code directly, with no pseudocode between. "
        "The observations are not filtered, and identical programs are one node.",
        unconfirmed="The second ideas follow the survey. The copy of the authors' code that was "
        "read has none.",
        home="code",
        needs=frozenset({Offer.TESTS}),
        algorithm=plan_search,
        settings=IdeaSettings,
        swappable=(),
        branches=False,
        writes="ideas",
        value_name="tests passed",
        traits=(Trait.DERIVED,),
    )
]
