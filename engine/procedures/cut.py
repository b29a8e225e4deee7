"""Cutting candidates down to a beam: by value, by lot, or by the model's own choice."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.node import Node
from engine.procedures.select import best_first
from engine.roles.reviews import choose
from engine.search import Search, Steps
from engine.text import count, number


class Odds(NamedTuple):
    """A node's odds in a draw are exp(weight(value) / τ)."""

    formula: str
    weight: Callable[[float], float]


EXPONENTIAL = Odds("exp(value / {})", lambda value: value)
BY_POWER = Odds("value^(1 / {})", lambda value: math.log(value) if value > 0 else -math.inf)


def keep(
    search: Search, nodes: Sequence[Node], width: int, odds: Odds = EXPONENTIAL
) -> Steps[list[Node]]:
    """Keep `width` nodes by the recipe's selection, and prune the rest."""
    rule = getattr(search.settings, "selection", "top-k")
    if rule == "model":
        return keep_chosen(search, nodes, width)
    if rule == "stochastic":
        return keep_drawn(search, nodes, width, odds)
    return keep_best(search, nodes, width)


def _candidates(search: Search, nodes: Sequence[Node]) -> list[Node]:
    return best_first(search, [node for node in nodes if node.status == "open"])


def keep_best(search: Search, nodes: Sequence[Node], width: int) -> Steps[list[Node]]:
    """Top-k selection."""
    ranked = _candidates(search, nodes)
    if len(ranked) <= width:
        return (yield from _keep_all(search, ranked, width))
    last, first_out = ranked[width - 1 : width + 1]
    tie = search.rank(last.value) == search.rank(first_out.value) and last not in search.forced
    tied = search.level_with(last, ranked) if tie else 0
    sentence = (
        f"Kept {width} of {len(ranked)}: the last place went to {search.name(last)} "
        f"({number(last.value)}), ahead of {search.name(first_out)} ({number(first_out.value)})."
    )
    return (yield from _cut(search, ranked, ranked[:width], sentence, tied))


def keep_drawn(search: Search, nodes: Sequence[Node], width: int, odds: Odds) -> Steps[list[Node]]:
    """Stochastic beam: draw without replacement, at a temperature τ that cools by level."""
    ranked = _candidates(search, nodes)
    level = max((node.depth for node in ranked), default=0) - search.root.depth
    tau = getattr(search.settings, "noise", 0) * getattr(search.settings, "cooling", 1) ** (
        level - 1
    )
    if len(ranked) <= width or not tau:
        return (yield from keep_best(search, ranked, width))
    rng = search.random("beam")
    # Sorting by value plus Gumbel noise is the same as drawing one after another.
    keys = {
        node: tau * math.log(rng.expovariate(1) or 1e-300) - odds.weight(-search.rank(node.value))
        for node in ranked
    }
    kept = sorted(ranked, key=lambda node: (node not in search.forced, keys[node]))[:width]
    lucky = sum(search.rank(n.value) > search.rank(ranked[width - 1].value) for n in kept)
    sentence = (
        f"Drew {width} of {len(ranked)} with odds {odds.formula.format(number(tau))}; "
        f"{lucky or 'none'} of them passed a better node."
    )
    return (yield from _cut(search, ranked, kept, sentence))


def keep_chosen(search: Search, nodes: Sequence[Node], width: int) -> Steps[list[Node]]:
    """The model picks from all the candidates in one call."""
    return _keep_picks(search, [_candidates(search, nodes)], width, "in all")


def keep_chosen_of_each(search: Search, nodes: Sequence[Node], width: int) -> Steps[list[Node]]:
    """The model picks among each parent's children, in a call for each."""
    families: dict[Node | None, list[Node]] = {}
    for node in _candidates(search, nodes):
        families.setdefault(node.parent, []).append(node)
    return _keep_picks(search, list(families.values()), width, "for each parent")


def _keep_picks(
    search: Search, groups: list[list[Node]], width: int, how: str
) -> Steps[list[Node]]:
    ranked = [node for group in groups for node in group]
    crowded = [group for group in groups if len(group) > width]
    if not ranked:
        return []
    kept = [node for group in groups if len(group) <= width for node in group]
    picks = choose(search, crowded, width) if crowded else []
    for group, picked in zip(crowded, picks, strict=True):
        yours = [node for node in group if node in search.forced or node.pinned]
        kept += list(dict.fromkeys([*yours, *(picked or group)]))[:width]
    sentence = f"Kept {len(kept)} of {len(ranked)}: the model picked up to {width} {how}."
    if not crowded:
        sentence = (
            f"Kept {count(len(kept), 'node')} with no call: the model may pick {width} {how}."
        )
    if None in picks:
        sentence += " Where its pick was unreadable, the first in order stay."
    return (yield from _cut(search, ranked, kept, sentence))


def _keep_all(search: Search, ranked: list[Node], width: int) -> Steps[list[Node]]:
    if not ranked:
        return []
    sentence = f"Kept {count(len(ranked), 'node')} and dropped none: the beam holds {width}."
    return (yield from _cut(search, ranked, ranked, sentence))


def _cut(
    search: Search, ranked: list[Node], kept: list[Node], sentence: str, tied: int = 0
) -> Steps[list[Node]]:
    rows, staying = [], set(kept)
    for node in ranked:
        if not (stays := node in staying):
            search.update(node, status="pruned")
        elif node in search.forced:
            sentence += f" You forced {search.name(node)} in."
        rows.append(search.row(node, node.value, "kept" if stays else "pruned", chosen=stays))
    yield search.step("prune", kept, sentence, ["value", "outcome"], rows, tied)
    return kept
