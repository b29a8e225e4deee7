"""Evolution's selection among heuristics, and its first and last steps."""

from collections.abc import Sequence

from engine.heuristics.trials import TEST, VALIDATION
from engine.node import Node
from engine.procedures.breed import heuristic_of
from engine.procedures.ends import Outcome
from engine.record import Step
from engine.search import Search, Steps
from engine.text import count, number

COLUMNS = ("accuracy", "expanded")


def ranked(search: Search, nodes: Sequence[Node]) -> list[Node]:
    """Those the user forced, then by accuracy, then by fewer nodes expanded."""
    return sorted(
        nodes,
        key=lambda n: (n not in search.forced, search.rank(n.value), n.effort, search.tie_key(n)),
    )


def scored(search: Search) -> list[Node]:
    """The heuristics of all generations that work, but for those that the user pruned."""
    return [
        node
        for node in search.nodes
        if node.heuristic and node.value is not None and node.status != "dead"
        if not any(ancestor.banned for ancestor in node.path())
    ]


def next_generation(search: Search, generations: int) -> bool:
    search.round += (more := search.round < generations)
    return more


def keep_better_half(search: Search, brood: Sequence[Node]) -> Steps[list[Node]]:
    order = ranked(search, _working(brood))
    kept = order[: max(len(brood) // 2, 1)]
    sentence = f"Kept the better half: {len(kept)} of {len(brood)}."
    if len(kept) < len(brood) // 2:
        sentence = f"Kept the {len(kept)} of {len(brood)} that work."
    merits = [(node.value, node.effort) for node in order]
    edge = merits[len(kept) - 1 : len(kept) + 1]
    tied = merits.count(edge[0]) if len(edge) == 2 and edge[0] == edge[1] else 0
    yield _cut(search, order, kept, "prune", sentence, tied)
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
    sentence = f"Drew {len(pool)} of the {len(order)} as parents, the better with better odds."
    yield _cut(search, order, pool, "select", sentence)
    return pool


def _working(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if node.status == "open" and node.value is not None]


def _cut(
    search: Search, order: list[Node], kept: list[Node], phase: str, said: str, tied: int = 0
) -> Step:
    for node in order:
        if node not in kept:
            search.update(node, status="pruned")
    rows = [search.row(n, f"{n.value:.0%}", n.effort, chosen=n in kept) for n in order]
    return search.step(phase, kept, said, COLUMNS, rows, tied)


def best_of_all(search: Search) -> Steps[Node | None]:
    if not (order := ranked(search, scored(search))):
        return None
    best = order[0]
    search.update(best, status="goal")
    reason = "as you forced" if best in search.forced else "the best of all generations"
    sentence = f"Chose {search.name(best)} of generation {heuristic_of(best).generation}, {reason}."
    rows = [search.row(n, f"{n.value:.0%}", n.effort, chosen=n is best) for n in order[:10]]
    tied = [(n.value, n.effort) for n in order].count((best.value, best.effort))
    yield search.step("select", [best], sentence, COLUMNS, rows, tied)
    return best


def opening(search: Search) -> str:
    validation, test = (len(search.spec.instances[on]) for on in (VALIDATION, TEST))
    return (
        f"Start with {count(validation, 'validation instance')}, which choose among heuristics, "
        f"and {count(test, 'test instance')}, which stay unseen until the choice is made."
    )


def finish(search: Search, best: Node | None) -> tuple[Outcome, Step]:
    if best is None:
        written = count(len(search.nodes) - 1, "heuristic")
        sentence = f"Of {written}, none is left that works. Each shows why it failed."
        return Outcome("failed", sentence), search.step("finish", [], sentence)
    sentence = (
        f"The best heuristic is {heuristic_of(best).id}. It solves {best.accuracy:.0%} of the "
        f"validation instances{', and ' * bool(search.ending)}{search.ending}."
    )
    if best.pinned:
        sentence += f" You set its score to {number(best.value)}."
    return Outcome("finished", sentence), search.step("finish", [best], sentence)
