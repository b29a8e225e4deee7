"""Evaluation: giving nodes their values."""

from collections.abc import Callable, Mapping, Sequence

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.roles.evaluators.mixing import Mixed
from engine.sentences.steps import Say
from engine.sentences.template import Phrase, Sentences, Text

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
    return evaluate_with(search, nodes, lambda node, score: search.update(node, value=score))


def reward(search: Search, nodes: Sequence[Node]) -> Steps[None]:
    """The score is a node's reward, and its value until a back-up changes that."""
    return evaluate_with(
        search, nodes, lambda node, score: search.update(node, value=score, reward=score)
    )


def evaluate_with(
    search: Search,
    nodes: Sequence[Node],
    give: Callable[[Node, float | None], None],
    formula: Sentences | None = None,
) -> Steps[None]:
    """`give` puts a score on its node. `formula` says how, if it is not simply the value."""
    # Several particles may stand at one node.
    if not (nodes := in_play([*dict.fromkeys(nodes)])):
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
    if terms or evaluator.uses_a_stand_in(search, nodes):
        formula = formula or Say.FORMULA
    how: Text = formula(evaluator=evaluator.label(search, nodes)) if formula else ""
    cells = {node: [column[i] for column in columns] for i, node in enumerate(nodes)}
    names = [term.label(search, nodes).partition(",")[0] for term in terms]
    yield from report(search, cells, [*names, "value"], how)


def report(
    search: Search, cells: Mapping[Node, Cells], columns: Sequence[str], formula: Text
) -> Steps[None]:
    """The step that shows nodes just valued: each with its `cells`, and then its value."""
    ranked = sorted(cells, key=lambda node: search.rank(node.value))
    rows = [search.row(node, *cells[node], _shown(node)) for node in ranked]
    says = [_summary(search, ranked), formula]
    yield search.step("evaluate", parents_of(ranked), says, columns, rows)


def _shown(node: Node) -> float | str | None:
    return "unparsed" if node.unparsed and not node.pinned else node.value


def _summary(search: Search, ranked: list[Node]) -> Phrase:
    best = ranked[0]
    if best.value is None:
        return Say.UNVALUED(nodes=len(ranked))
    if len(ranked) == 1:
        return Say.VALUED_ONE(node=search.name(best), value=best.value)
    equals = search.level_with(best, ranked) - 1
    return Say.VALUED(nodes=len(ranked), node=search.name(best), value=best.value, equals=equals)


def parents_of(nodes: Sequence[Node]) -> list[Node]:
    return sorted({node.parent or node for node in nodes}, key=lambda node: node.id)


class Weights(dict[Node, tuple[float, float]]):
    """Those of g and h with which each node's f was computed, as a branch may change them."""


def evaluate_f(search: Search, nodes: Sequence[Node], weights: tuple[float, float]) -> Steps[None]:
    """A node's value is a weighted sum of its cost so far, g, and its estimate to go, h."""
    unscored = [node for node in in_play(nodes) if node.h is None] if weights[1] else []
    for node, score in zip(unscored, scores_of(search, unscored), strict=True):
        search.update(node, h=score)
    yield from add_up_f(search, nodes, weights)


def evaluate_h(search: Search, nodes: Sequence[Node]) -> Steps[None]:
    return evaluate_f(search, nodes, (0, 1))


def evaluate_g_plus_h(search: Search, nodes: Sequence[Node]) -> Steps[None]:
    return evaluate_f(search, nodes, (1, 1))


def add_up_f(
    search: Search,
    nodes: Sequence[Node],
    weights: tuple[float, float],
    terms: dict[str, dict[Node, float | None]] | None = None,
    formula: Text = "",
) -> Steps[None]:
    """Make f the value of nodes whose g and h are set. `terms` are what those were made of."""
    (g, h), terms, used = weights, terms or {}, search.own(Weights)
    if not (nodes := in_play(nodes)):
        return
    for node in nodes:
        to_go = node.h if h else 0.0
        search.update(node, value=None if to_go is None else g * node.g + h * to_go)
        used[node] = weights
    ranked = sorted(nodes, key=lambda node: search.rank(node.value))
    name, f = search.name(ranked[0]), explain_f(search, ranked[0])
    if len(nodes) == 1:
        says = Say.F_OF_ONE(node=name, f=f)
    else:
        says = Say.F_OF_SEVERAL(nodes=len(nodes), lowest=search.minimise, node=name, f=f)
    rows = [
        search.row(node, *(term[node] for term in terms.values()), node.g, node.h, _shown(node))
        for node in ranked
    ]
    yield search.step("evaluate", parents_of(nodes), [says, formula], [*terms, "g", "h", "f"], rows)


def explain_f(search: Search, node: Node) -> Phrase:
    g, h = search.own(Weights).get(node, (1, 1))
    if node.pinned:
        return Say.F_YOURS(f=node.value)
    if node.value is None:
        return Say.F_UNREAD() if node.unparsed else Say.F_MISSING()
    if not (g and h):
        return Say.F_TERM(term="g" if g else "h", f=node.value)
    return Say.F_SUM(weighted=h != 1, weight=h, g=node.g, h=node.h, f=node.value)
