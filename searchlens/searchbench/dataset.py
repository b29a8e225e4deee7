"""A fresh set in the published file's form, and the instances of a file or a seed."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from engine.core.settings import read_values
from engine.errors import BadInput, unknown
from engine.tasks.searchbench import TASKS, published
from engine.tasks.searchbench.problem import HARDEST, GeneratorSettings, Problem
from searchlens.registry.processes import on_all_cores

SET = "searchbench"
KINDS: dict[str, type[Problem[Any]]] = {kind.name: kind for kind in TASKS}


class Order(NamedTuple):
    task: str
    seed: int
    number: int
    difficulty: int


def among(known: Collection[str], names: Sequence[str], noun: str) -> list[str]:
    """Those named, or all if none is."""
    chosen = [name.strip().lower() for name in names]
    for name in set(chosen) - set(known):
        raise unknown(f"SearchBench {noun}", name, known)
    return [name for name in known if name in chosen or not chosen]


def difficulty_in(settings: Mapping[str, Any]) -> int | None:
    difficulty: int | None = read_values(GeneratorSettings, settings).get("difficulty")
    return difficulty


def orders(
    tasks: Sequence[str], count: int | None, seed: int, difficulty: int | None
) -> list[Order]:
    """Without `count`, as many as are published; without `difficulty`, spread from 1 to 10."""
    totals = {name: KINDS[name].published_count if count is None else count for name in tasks}
    return [
        Order(
            name,
            seed,
            index + 1,
            1 + HARDEST * index // total if difficulty is None else difficulty,
        )
        for name, total in totals.items()
        for index in range(total)
    ]


def instance(order: Order) -> str:
    args = KINDS[order.task].invent(Random("/".join(map(str, order))), order.difficulty)
    record = json.loads(published.as_record(order.task, args))
    return json.dumps(record | {published.ID: str(order.number)})


def solved_record(order: Order) -> str:
    """Every value is a string, as in the published file."""
    problem = KINDS[order.task].another(text := instance(order))
    fields = {"problem_category": problem.category, "problem_statement": problem.question()}
    if best := problem.optimum():
        fields["opt_solution"] = json.dumps(best.elements)
        fields[published.COST] = str(round(best.cost))
        fields["solution_depth"] = str(len(best.elements))
    return json.dumps(json.loads(text) | fields | {"difficulty": str(order.difficulty)})


def fresh_set(wanted: Sequence[Order], on_each: Callable[[], object]) -> Iterator[str]:
    for record in on_all_cores(solved_record, wanted, lambda seconds: None):
        on_each()
        yield record


def instances_in(text: str, tasks: Sequence[str], count: int | None) -> list[tuple[str, str]]:
    """Each one's type and input; with `count`, the first so many of each type."""
    records = published.records_in(text)
    found = []
    for name in tasks:
        ours = [record for record in records if published.type_of(record) == name]
        for label, record in list(published.labelled(ours).items())[:count]:
            found.append((name, json.dumps(published.essentials(record))))
            try:
                KINDS[name].another(found[-1][1])
            except BadInput as error:
                raise BadInput(f"{name} record {label[:20]}: {error}") from None
    if not found:
        raise BadInput(f'No record has a "{published.TYPE}" among: {", ".join(tasks)}.')
    return found
