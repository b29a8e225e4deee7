"""Weighted populations, in which several members (particles) may stand at one node."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from numbers import Real

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.task import Move, distinct
from engine.errors import BadInput
from engine.procedures.expand import COLUMNS, NEW, can_expand, mark_expanded, move_label
from engine.procedures.plug_in import random
from engine.procedures.select import finished
from engine.record.steps import Population, Row, Rule
from engine.sentences.steps import Say

Made = dict[tuple[Node, object], Node]


def advance(search: Search, particles: Sequence[Node]) -> Steps[list[Node]]:
    """Each makes one move. One at a goal stays there, and one with no move to make is lost."""
    return _by_its_own_rule(move_each(search, particles))


def _by_its_own_rule(steps: Steps[list[Node]]) -> Steps[list[Node]]:
    """A plug-in's weights need not follow the values, so no diagnosis may suppose that they do."""
    try:
        while True:
            (step := next(steps)).why.rule = Rule.OWN
            yield step
    except StopIteration as end:
        nodes: list[Node] = end.value
        return nodes


def _in_motion(search: Search, members: Sequence[Node]) -> list[Node]:
    moving = [node for node in members if can_expand(search, node)]
    moving += [node for node in search.forced if node not in moving and can_expand(search, node)]
    search.forced.clear()
    return moving


def _child(
    search: Search, parent: Node, move: Move, outcome: Move | str, made: Made, rows: list[Row]
) -> list[Node]:
    """The node that the move leads to, if any. Those in `made` are not made again."""
    if isinstance(outcome, str):
        rows.append(Row(None, move.action, [None, outcome]))
        return []
    if not (child := made.get((parent, outcome.state))):
        child = made[parent, outcome.state] = search.add(parent, outcome)
        rows.append(Row(child.id, move_label(search, child, move), [child.g, NEW], True))
    return [child]


def move_each(search: Search, particles: Sequence[Node]) -> Steps[list[Node]]:
    """Particles that make the same move from one node share its child."""
    moving = _in_motion(search, particles)
    after, parents = finished(search, particles), list(dict.fromkeys(moving))
    if not moving:
        return after
    # Asked for one, a list of the legal moves would give every particle its first.
    proposals = search.roles.policy.propose(search, moving, None if search.roles.exhaustive else 1)
    pairs = [(n, random(search).choice(m)) for n, m in zip(moving, proposals, strict=True) if m]
    made, rows = Made(), list[Row]()
    for pair, outcome in zip(pairs, search.roles.transition.carry_out(search, pairs), strict=True):
        after += _child(search, *pair, outcome, made, rows)
    mark_expanded(search, parents)
    says = Say.ADVANCED(particles=len(moving), nodes=len(made))
    yield search.step("expand", parents, says, COLUMNS, rows)
    return after


def expand_apart(search: Search, heads: Sequence[Node]) -> Steps[list[list[Node]]]:
    """Each gets children of its own, even where several stand at one node."""
    if not (moving := _in_motion(search, heads)):
        return []
    proposals = [distinct(moves) for moves in search.roles.policy.propose(search, moving)]
    pairs = [(head, move) for head, moves in zip(moving, proposals, strict=True) for move in moves]
    outcomes, rows = iter(search.roles.transition.carry_out(search, pairs)), list[Row]()
    families = []
    for head, moves in zip(moving, proposals, strict=True):
        made = Made()
        for move in moves:
            _child(search, head, move, next(outcomes), made, rows)
        families.append([*made.values()])
    mark_expanded(search, parents := list(dict.fromkeys(moving)))
    says = Say.GREW_APART(subtrees=len(moving), nodes=sum(map(len, families)))
    yield search.step("expand", parents, says, COLUMNS, rows)
    return families


def resample(
    search: Search, particles: Sequence[Node], weights: Sequence[float], size: int | None = None
) -> Steps[list[Node]]:
    """Draw `size` particles by weight, with replacement. A node that gets none is pruned."""
    if len(weights) != len(particles) or not all(
        isinstance(weight, Real) and 0 <= weight < math.inf for weight in weights
    ):
        raise BadInput("resample needs one weight for each particle: a finite number, at least 0.")
    return _by_its_own_rule(draw_by_weight(search, particles, weights, size or len(particles)))


def draw_by_weight(
    search: Search, particles: Sequence[Node], weights: Sequence[float], size: int
) -> Steps[list[Node]]:
    pairs = zip(particles, map(float, weights), strict=True)
    if not (alive := [pair for pair in pairs if pair[0].status not in ("pruned", "dead")]):
        return []
    total = math.fsum(weight for _, weight in alive)
    own = [weight / total if total else 1 / len(alive) for _, weight in alive]
    shares: dict[Node, float] = defaultdict(float)
    for (node, _), share in zip(alive, own, strict=True):
        shares[node] += share
    forced = [node for node in search.forced if node in shares][:size]
    drawn = forced + random(search).choices([*shares], [*shares.values()], k=size - len(forced))
    copies = Counter(drawn)
    for node in shares:
        if node not in copies:
            search.update(node, status="pruned")
    nodes = sorted(shares, key=lambda node: -shares[node])
    rounded = [round(shares[node], 9) for node in nodes]
    event = Population([node.id for node in nodes], rounded, [copies[node] for node in nodes])
    search.draft.change.events.append(event)
    effective = 1 / math.fsum(share * share for share in own)
    says = Say.RESAMPLED(particles=size, nodes=len(nodes), kept=len(copies), effective=effective)
    rows = [search.row(n, n.value, shares[n], copies[n], chosen=n in copies) for n in nodes]
    yield search.step("prune", [*copies], says, ["value", "weight", "particles"], rows)
    return drawn
