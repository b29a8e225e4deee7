"""Cutting candidates down to a beam: by value, by lot, or by the model's own choice."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.procedures.select import best_first
from engine.roles.evaluators.reviews import choose
from engine.sentences.steps import Say
from engine.sentences.template import Phrase


class Odds(NamedTuple):
    """A node's odds in a draw are exp(weight(value) / τ)."""

    formula: Say
    weight: Callable[[float], float]


class Selection(NamedTuple):
    kind: str
    # For a draw: τ at the first level, and its factor at each further one.
    noise: float
    cooling: float
    odds: Odds = Odds(Say.EXPONENTIAL, lambda value: value)


def keep(search: Search, nodes: Sequence[Node], width: int, rule: Selection) -> Steps[list[Node]]:
    """Keep `width` nodes, and prune the rest."""
    if rule.kind == "model":
        return keep_chosen(search, nodes, width)
    if rule.kind == "stochastic":
        return keep_drawn(search, nodes, width, rule)
    return keep_best(search, nodes, width)


def _candidates(search: Search, nodes: Sequence[Node]) -> list[Node]:
    return best_first(search, [node for node in nodes if node.status == "open"])


def keep_best(search: Search, nodes: Sequence[Node], width: int) -> Steps[list[Node]]:
    """Top-k selection."""
    if len(ranked := _candidates(search, nodes)) <= width:
        says = Say.KEPT_ALL(nodes=len(ranked), width=width)
        return (yield from _cut(search, ranked, ranked, [says]))
    last, out = ranked[width - 1 : width + 1]
    tie = search.rank(last.value) == search.rank(out.value) and last not in search.forced
    says = Say.KEPT(
        kept=width, nodes=len(ranked), last=search.name(last), last_value=last.value,
        out=search.name(out), out_value=out.value,
    )  # fmt: skip
    tied = search.level_with(last, ranked) if tie else 0
    return (yield from _cut(search, ranked, ranked[:width], [says], tied))


def keep_drawn(
    search: Search, nodes: Sequence[Node], width: int, rule: Selection
) -> Steps[list[Node]]:
    """Stochastic beam: draw without replacement, at a temperature τ that cools by level."""
    ranked = _candidates(search, nodes)
    level = max((node.depth for node in ranked), default=0) - search.root.depth
    if len(ranked) <= width or not (tau := rule.noise * rule.cooling ** (level - 1)):
        return (yield from keep_best(search, ranked, width))
    rng, weight = search.random("beam"), rule.odds.weight
    # Sorting by value plus Gumbel noise is the same as drawing one after another.
    keys = {
        node: tau * math.log(rng.expovariate(1) or 1e-300) - weight(-search.rank(node.value))
        for node in ranked
    }
    kept = sorted(ranked, key=lambda node: (node not in search.forced, keys[node]))[:width]
    lucky = sum(search.rank(n.value) > search.rank(ranked[width - 1].value) for n in kept)
    says = Say.DREW(kept=width, nodes=len(ranked), odds=rule.odds.formula(tau=tau), lucky=lucky)
    return (yield from _cut(search, ranked, kept, [says]))


def keep_chosen(search: Search, nodes: Sequence[Node], width: int) -> Steps[list[Node]]:
    """The model picks from all the candidates in one call."""
    return _keep_picks(search, [_candidates(search, nodes)], width, each=False)


def keep_chosen_of_each(search: Search, nodes: Sequence[Node], width: int) -> Steps[list[Node]]:
    """The model picks among each parent's children, in a call for each."""
    families: dict[Node | None, list[Node]] = {}
    for node in _candidates(search, nodes):
        families.setdefault(node.parent, []).append(node)
    return _keep_picks(search, list(families.values()), width, each=True)


def _keep_picks(
    search: Search, groups: list[list[Node]], width: int, each: bool
) -> Steps[list[Node]]:
    ranked = [node for group in groups for node in group]
    crowded = [group for group in groups if len(group) > width]
    kept = [node for group in groups if len(group) <= width for node in group]
    picks = choose(search, crowded, width) if crowded else []
    for group, picked in zip(crowded, picks, strict=True):
        yours = [node for node in group if node in search.forced or node.pinned]
        kept += list(dict.fromkeys([*yours, *(picked or group)]))[:width]
    sentence = Say.PICKED if crowded else Say.UNPICKED
    says = [sentence(kept=len(kept), nodes=len(ranked), width=width, each=each)]
    if None in picks:
        says.append(Say.PICK_UNREAD())
    return (yield from _cut(search, ranked, kept, says))


def _cut(
    search: Search, ranked: list[Node], kept: list[Node], says: list[Phrase], tied: int = 0
) -> Steps[list[Node]]:
    rows, staying = [], set(kept)
    for node in ranked:
        if not (stays := node in staying):
            search.update(node, status="pruned")
        elif node in search.forced:
            says.append(Say.FORCED_IN(node=search.name(node)))
        rows.append(search.row(node, node.value, "kept" if stays else "pruned", chosen=stays))
    if ranked:
        yield search.step("prune", kept, says, ["value", "outcome"], rows, tied)
    return kept
