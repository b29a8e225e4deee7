"""Graph of Thoughts, on its sorting example: split, sort, merge and improve."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Annotated, cast

from engine.core.model import Question, Request
from engine.core.node import Node
from engine.core.search import Halt, Search, Steps
from engine.core.settings import MethodSettings, about
from engine.core.task import Move
from engine.methods.method import Method, Result
from engine.models.simulated.mind import Mind, answers
from engine.procedures.derive import derive
from engine.procedures.evaluate import in_play, report
from engine.procedures.expand import mark_expanded
from engine.procedures.prune import keep_best
from engine.record.calls import Reply
from engine.record.spec import Trait
from engine.record.steps import Ending
from engine.roles.consult import consult, request
from engine.sentences.methods import Merging
from engine.sentences.steps import Because
from engine.tasks.chain import ANSWER, Entry
from engine.tasks.sorting import Sorting, lists_in, mistakes, numbers_in, slipped


class GraphSettings(MethodSettings):
    size: Annotated[int, about("The maximum count of numbers in one part of the list.", 2, 256)] = (
        16
    )
    sorts: Annotated[int, about("How many replies to ask for when sorting each part.", 1, 50)] = 5
    merges: Annotated[int, about("How many replies to ask for at each merge.", 1, 50)] = 10
    improvements: Annotated[
        int, about("How many replies to ask for when correcting the whole list.", 0, 50)
    ] = 10


class Given(dict[Node, list[int]]):
    """The numbers of the input that each thought should hold."""


def graph_of_thoughts(search: Search, settings: GraphSettings) -> Result:
    thoughts = []
    for part in (yield from split(search, settings.size)):
        tries = yield from sort(search, part, settings.sorts)
        thoughts.append((yield from score_and_keep_best(search, tries)))
    while len(thoughts) > 1:
        tries = yield from merge(search, thoughts.pop(0), thoughts.pop(0), settings.merges)
        thoughts.append((yield from score_and_keep_best(search, tries)))
    tries = yield from improve(search, thoughts[0], settings.improvements)
    return (yield from score_and_keep_best(search, [thoughts[0], *tries]))


def split(search: Search, size: int) -> Steps[list[Node]]:
    numbers, root = cast(Sorting, search.task).numbers, search.root
    lists = [numbers[start : start + size] for start in range(0, len(numbers), size)]
    parts = [_thought(search, [root], f"Part {n}: ", each, each) for n, each in enumerate(lists, 1)]
    mark_expanded(search, [root])
    yield search.step("expand", [root], Merging.SPLIT(parts=len(parts)))
    return parts


def sort(search: Search, part: Node, n: int) -> Steps[list[Node]]:
    tries = _tries(search, [part], "sort_part", [_list(part)], n)
    mark_expanded(search, [part])
    says = Merging.SORTED(tries=n, node=search.name(part), lists=len(tries))
    yield search.step("expand", [part], says)
    return tries


def merge(search: Search, one: Node, other: Node, n: int) -> Steps[list[Node]]:
    tries = _tries(search, [one, other], "merge_parts", [_list(one), _list(other)], n)
    mark_expanded(search, [one, other])
    yield search.step("expand", [one, other], Merging.MERGED(tries=n, lists=len(tries)))
    return tries


def improve(search: Search, whole: Node, n: int) -> Steps[list[Node]]:
    """The list stays open, as a rival of its corrections."""
    if not n:
        return []
    tries = _tries(search, [whole], "correct_list", [search.own(Given)[whole], _list(whole)], n)
    yield search.step("expand", [whole], Merging.IMPROVED(tries=n, lists=len(tries)))
    return tries


def score_and_keep_best(search: Search, tries: Sequence[Node]) -> Steps[Node]:
    for node in in_play(tries):
        search.update(node, value=mistakes(search.own(Given)[node], _list(node)))
    if in_play(tries):
        yield from report(search, dict.fromkeys(in_play(tries), ()), ["errors"], Merging.ERRORS())
    if kept := (yield from keep_best(search, tries, 1)):
        return kept[0]
    if tries:
        raise Halt(Ending.PRUNED, Because.ATTEMPTS_PRUNED())
    raise Halt(Ending.FAILURE, Merging.NO_LIST())


def _list(node: Node) -> list[int]:
    return numbers_in(str(node.action))


def _thought(
    search: Search, parents: list[Node], label: str, numbers: list[int], given: list[int]
) -> Node:
    node = derive(search, parents, Move(text := f"{label}{numbers}", (Entry(text),)))
    search.own(Given)[node] = given
    return node


def _tries(
    search: Search, parents: list[Node], template: str, shown: list[list[int]], n: int
) -> list[Node]:
    if pruned := [node for node in parents if node.status == "pruned"]:
        raise Halt(Ending.PRUNED, Because.PRUNED(node=search.name(pruned[0])))

    inputs = shown[:1] if template == "correct_list" else shown

    def read(text: str, asked: Request, reply: Reply) -> list[int] | None:
        # A reply may end by quoting what it was given.
        lists = lists_in(text)
        return [None, *lists, *(each for each in lists if each not in inputs)][-1]

    search.round += 1
    given = [number for node in parents for number in search.own(Given)[node]]
    words = {name: str(each) for name, each in zip_longest(("first", "second"), shown)}
    question = Question("sorted_list", None, options=tuple(x for each in inputs for x in each))
    asked = request(
        search, parents[0], search.root, template, question, None, length=len(given), **words
    )
    lists = filter(None, consult(search, "policy", [asked] * n, read, str))
    new = {str(each): each for each in lists if template != "correct_list" or each != shown[1]}
    is_whole = len(given) == len(cast(Sorting, search.task).numbers)
    label = ANSWER if is_whole else "Sorted: " if len(parents) == 1 else "Merged: "
    return [_thought(search, parents, label, each, given) for each in new.values()]


@answers
def sorted_list(mind: Mind, question: Question) -> str:
    right = sorted(question.options)
    return str(slipped(right, mind.rng) if mind.faulty else right)


METHODS = [
    Method(
        name="got",
        title="Graph of Thoughts",
        summary="Splits a list, sorts the parts, and merges them, keeping the best of several "
        "tries each time. A merged thought has two parents.",
        family="Graph",
        position=191,
        citation="Graph of Thoughts: Solving Elaborate Problems with Large Language Models (2024)",
        link="https://arxiv.org/abs/2308.09687",
        differs="It is the authors' graph for sorting 32 numbers, with their counts of tries. The "
        "list is split by code, not by the model, and identical replies are one node. A longer "
        "list is corrected only after its last merge. The prompts contain no worked examples.",
        unconfirmed="That graph was read in a public copy of the authors' code, not in the paper.",
        home="sorting",
        tasks=("sorting",),
        algorithm=graph_of_thoughts,
        settings=GraphSettings,
        swappable=(),
        branches=False,
        writes="lists",
        value_name="errors",
        minimise=True,
        traits=(Trait.DERIVED,),
        round=("operation", "prune"),
    )
]
