"""Evolution's selection among heuristics, and its first and last steps."""

from collections.abc import Sequence
from typing import Any

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.methods.autohd.breeding import Individuals, heuristic_of
from engine.methods.autohd.trials import TEST, VALIDATION
from engine.procedures.judge import last_step
from engine.record.steps import Outcome, Row, Step
from engine.sentences.autohd import Evolution
from engine.sentences.template import Text
from engine.tasks.base import Task

COLUMNS = ("accuracy", "expanded")


def _effort(search: Search, node: Node) -> int:
    return search.own(Individuals)[node].effort


def ranked(search: Search, nodes: Sequence[Node]) -> list[Node]:
    """Those the user forced, then by accuracy, then by fewer nodes expanded."""

    def merit(node: Node) -> tuple[bool, float, int, int]:
        effort = _effort(search, node)
        return node not in search.forced, search.rank(node.value), effort, search.tie_key(node)

    return sorted(nodes, key=merit)


def scored(search: Search) -> list[Node]:
    """The heuristics of all generations that work, but for those that the user pruned."""
    return [
        node
        for node in search.own(Individuals)
        if node.value is not None and node.status != "dead"
        if not any(ancestor.banned for ancestor in node.path())
    ]


def next_generation(search: Search, generations: int) -> bool:
    search.round += (more := search.round < generations)
    return more


def keep_better_half(search: Search, brood: Sequence[Node]) -> Steps[list[Node]]:
    order = ranked(search, _working(brood))
    kept = order[: max(len(brood) // 2, 1)]
    sentence = Evolution.KEPT_WORKING if len(kept) < len(brood) // 2 else Evolution.KEPT_HALF
    merits = [(node.value, _effort(search, node)) for node in order]
    edge = merits[len(kept) - 1 : len(kept) + 1]
    tied = merits.count(edge[0]) if len(edge) == 2 and edge[0] == edge[1] else 0
    yield _cut(search, order, kept, "prune", sentence(kept=len(kept), count=len(brood)), tied)
    return kept


def sample(search: Search, survivors: Sequence[Node], how_many: int) -> Steps[list[Node]]:
    order = ranked(search, _working(survivors))
    forced = [node for node in order if node in search.forced]
    others = order[len(forced) :]
    rng, pool = search.random("pool"), forced
    while others and len(pool) < how_many:
        weights = [1 / (1 + order.index(node)) for node in others]
        pool.append(others.pop(rng.choices(range(len(others)), weights)[0]))
    pool = ranked(search, pool)
    yield _cut(search, order, pool, "select", Evolution.DREW(kept=len(pool), count=len(order)))
    return pool


def _working(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if node.status == "open" and node.value is not None]


def _rows(search: Search, nodes: list[Node], chosen: list[Node]) -> list[Row]:
    return [search.row(n, f"{n.value:.0%}", _effort(search, n), chosen=n in chosen) for n in nodes]


def _cut(
    search: Search, order: list[Node], kept: list[Node], phase: str, says: Text, tied: int = 0
) -> Step:
    for node in order:
        if node not in kept:
            search.update(node, status="pruned")
    return search.step(phase, kept, says, COLUMNS, _rows(search, order, kept), tied)


def best_of_all(search: Search) -> Steps[Node | None]:
    if not (order := ranked(search, scored(search))):
        return None
    search.update(best := order[0], status="goal")
    generation, forced = heuristic_of(search, best).generation, best in search.forced
    says = Evolution.CHOSE(node=search.name(best), generation=generation, forced=forced)
    merits = [(node.value, _effort(search, node)) for node in order]
    rows = _rows(search, order[:10], [best])
    yield search.step("select", [best], says, COLUMNS, rows, merits.count(merits[0]))
    return best


def opening(search: Search) -> Text:
    instances = search.spec.instances
    return Evolution.START(validation=len(instances[VALIDATION]), test=len(instances[TEST]))


def finish(search: Search, task: Task[Any], best: Node | None) -> tuple[Outcome, Step]:
    if best is None:
        says = Evolution.NONE_WORKS(count=len(search.nodes) - 1)
        return last_step(search, None, Outcome("failed", ""), says)
    found = search.own(Individuals)[best]
    says = Evolution.BEST(
        id=found.heuristic.id,
        accuracy=found.accuracy,
        unseen=found.on_unseen,
        pinned=best.pinned,
        value=best.value,
    )
    return last_step(search, best, Outcome("finished", ""), says)
