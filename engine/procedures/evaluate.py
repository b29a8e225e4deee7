"""Evaluation: giving nodes their values."""

from collections.abc import Callable, Mapping, Sequence

from engine.node import Node
from engine.roles.mixing import Mixed
from engine.search import Search, Steps
from engine.text import count, number

Cells = Sequence[float | str | None]


def scores_of(search: Search, nodes: Sequence[Node]) -> list[float | None]:
    """The evaluator's scores. A node for which none could be read is marked."""
    if not nodes:
        return []
    assert search.roles.evaluator
    scores = search.roles.evaluator.evaluate(search, nodes)
    _mark_unparsed(search, nodes, scores)
    return scores


def _mark_unparsed(search: Search, nodes: Sequence[Node], scores: Sequence[float | None]) -> None:
    for node, score in zip(nodes, scores, strict=True):
        if (score is None) != node.unparsed:
            search.update(node, unparsed=score is None)


def in_play(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if node.status != "pruned"]


def evaluate(search: Search, nodes: Sequence[Node]) -> Steps[None]:
    """A node's value is the evaluator's score."""
    return _evaluate(search, nodes, lambda node, score: search.update(node, value=score))


def reward(search: Search, nodes: Sequence[Node]) -> Steps[None]:
    """The score is a node's reward, and its value until a back-up changes that."""
    return _evaluate(
        search, nodes, lambda node, score: search.update(node, value=score, reward=score)
    )


def evaluate_chain(search: Search, nodes: Sequence[Node]) -> Steps[None]:
    """A node's value is the geometric mean of the scores of all the steps that lead to it."""

    def extend_mean(node: Node, score: float | None) -> None:
        # From the last value, and not the scores, so that one set by the user is passed on.
        earlier = [n.value for n in search.line(node)[1:-1] if n.value is not None]
        share, before = 1 / (len(earlier) + 1), max(earlier[-1], 0) if earlier else 1
        value = None if score is None else round(before ** (1 - share) * score**share, 9)
        search.update(node, reward=score, value=value)

    return _evaluate(search, nodes, extend_mean, "the geometric mean, along the chain, of ")


def _evaluate(
    search: Search,
    nodes: Sequence[Node],
    give: Callable[[Node, float | None], None],
    factor: str = "",
) -> Steps[None]:
    if not (nodes := in_play(nodes)):
        return
    evaluator = search.roles.evaluator
    assert evaluator
    if isinstance(evaluator, Mixed) and len(evaluator.terms) > 1:
        terms, columns = evaluator.terms, evaluator.columns(search, nodes)
        _mark_unparsed(search, nodes, scores := evaluator.combine(search, columns))
    else:
        terms, columns, scores = (), [], scores_of(search, nodes)
    for node, score in zip(nodes, scores, strict=True):
        give(node, score)
    label = evaluator.label(search, nodes)
    formula = f" Value = {factor}{label}." if terms or factor or "standing in" in label else ""
    cells = {node: [column[i] for column in columns] for i, node in enumerate(nodes)}
    names = [term.label(search, nodes).partition(",")[0] for term in terms]
    yield from report(search, cells, [*names, "value"], formula)


def report(
    search: Search, cells: Mapping[Node, Cells], columns: Sequence[str], formula: str
) -> Steps[None]:
    """The step that shows nodes just valued: each with its `cells`, and then its value."""
    ranked = sorted(cells, key=lambda node: search.rank(node.value))
    rows = [search.row(node, *cells[node], _shown(node)) for node in ranked]
    yield search.step(
        "evaluate", _parents(ranked), _summary(search, ranked) + formula, columns, rows
    )


def _shown(node: Node) -> float | str | None:
    return "unparsed" if node.unparsed and not node.pinned else node.value


def _summary(search: Search, ranked: list[Node]) -> str:
    best = ranked[0]
    if best.value is None:
        return f"No value could be read for {count(len(ranked), 'node')}."
    if len(ranked) == 1:
        return f"Valued {search.name(best)} at {number(best.value)}."
    equals = sum(search.rank(node.value) == search.rank(best.value) for node in ranked) - 1
    shared = f", level with {count(equals, 'other')}" if equals else ""
    leader = f"{search.name(best)} at {number(best.value)}"
    return f"Valued {len(ranked)} nodes; the best is {leader}{shared}."


def _parents(nodes: Sequence[Node]) -> list[Node]:
    return sorted({node.parent or node for node in nodes}, key=lambda node: node.id)


def inherit_value(search: Search, nodes: Sequence[Node]) -> Steps[None]:
    """Until its turn comes, a node has its parent's value. No call is made."""
    if not (nodes := in_play(nodes)):
        return
    for node in nodes:
        search.update(node, value=node.parent.value if node.parent else None)
    sentence = f"Gave {count(len(nodes), 'child', 'children')} the parent's value as priority."
    rows = [search.row(node, node.value) for node in nodes]
    yield search.step("evaluate", _parents(nodes), sentence, ["priority"], rows)


def evaluate_f(search: Search, nodes: Sequence[Node], weights: tuple[float, float]) -> Steps[None]:
    """A node's value is a weighted sum of its cost so far, g, and its estimate to go, h."""
    unscored = [node for node in in_play(nodes) if node.h is None] if weights[1] else []
    for node, score in zip(unscored, scores_of(search, unscored), strict=True):
        search.update(node, h=score)
    yield from add_up_f(search, nodes, weights)


def add_up_f(
    search: Search,
    nodes: Sequence[Node],
    weights: tuple[float, float],
    terms: dict[str, dict[Node, float | None]] | None = None,
    formula: str = "",
) -> Steps[None]:
    """Make f the value of nodes whose g and h are set. `terms` are what those were made of."""
    (g, h), terms = weights, terms or {}
    if not (nodes := in_play(nodes)):
        return
    for node in nodes:
        to_go = node.h if h else 0.0
        search.update(node, value=None if to_go is None else g * node.g + h * to_go)
        node.f_weights = weights
    ranked = sorted(nodes, key=lambda node: search.rank(node.value))
    best, extreme = ranked[0], "lowest" if search.minimise else "highest"
    which = f"of {len(nodes)} nodes the {extreme} is" if len(nodes) > 1 else "for"
    sentence = f"Computed f: {which} {search.name(best)}, {explain_f(best)}.{formula}"
    rows = [
        search.row(node, *(term[node] for term in terms.values()), node.g, node.h, _shown(node))
        for node in ranked
    ]
    yield search.step("evaluate", _parents(nodes), sentence, [*terms, "g", "h", "f"], rows)


def explain_f(node: Node) -> str:
    g, h = node.f_weights
    if node.pinned or node.value is None:
        unvalued = "with no readable h" if node.unparsed else "with no f"
        return f"f = {number(node.value)}, set by you" if node.pinned else unvalued
    if not (g and h):
        return f"f = {'g' if g else 'h'} = {number(node.value)}"
    weight = "" if h == 1 else f"{number(h)}·"
    terms = f"{number(node.g)} + {weight}{number(node.h)}"
    return f"f = g + {weight}h = {terms} = {number(node.value)}"
