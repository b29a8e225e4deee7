"""Weighted populations, in which several members (particles) may stand at one node."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from numbers import Real

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.errors import BadInput
from engine.procedures.expand import COLUMNS, NEW, can_expand, mark_expanded, move_label
from engine.procedures.plug_in import random
from engine.procedures.select import finished
from engine.record.steps import Population, Row, Rule
from engine.sentences.steps import Say


def advance(search: Search, particles: Sequence[Node]) -> Steps[list[Node]]:
    """Each makes one move. One at a goal stays there, and one with no move to make is lost."""
    moving = [node for node in particles if can_expand(search, node)]
    moving += [node for node in search.forced if node not in moving and can_expand(search, node)]
    search.forced.clear()
    after, parents = finished(search, particles), list(dict.fromkeys(moving))
    if not moving:
        return after
    # Asked for one, a list of the legal moves would give every particle its first.
    proposals = search.roles.policy.propose(search, moving, None if search.roles.exhaustive else 1)
    pairs = [(n, random(search).choice(m)) for n, m in zip(moving, proposals, strict=True) if m]
    made: dict[tuple[Node, object], Node] = {}
    rows = []
    outcomes = search.roles.transition.carry_out(search, pairs)
    for (parent, move), outcome in zip(pairs, outcomes, strict=True):
        if isinstance(outcome, str):
            rows.append(Row(None, move.action, [None, outcome]))
            continue
        if not (child := made.get((parent, outcome.state))):
            child = made[parent, outcome.state] = search.add(parent, outcome)
            rows.append(Row(child.id, move_label(search, child, move), [child.g, NEW], True))
        after.append(child)
    mark_expanded(search, parents)
    search.draft.why.rule = Rule.OWN
    says = Say.ADVANCED(particles=len(moving), nodes=len(made))
    yield search.step("expand", parents, says, COLUMNS, rows)
    return after


def resample(
    search: Search, particles: Sequence[Node], weights: Sequence[float], size: int | None = None
) -> Steps[list[Node]]:
    """Draw `size` particles by weight, with replacement. A node that gets none is pruned."""
    if len(weights) != len(particles) or not all(
        isinstance(weight, Real) and 0 <= weight < math.inf for weight in weights
    ):
        raise BadInput("resample needs one weight for each particle: a finite number, at least 0.")
    pairs = zip(particles, map(float, weights), strict=True)
    if not (alive := [pair for pair in pairs if pair[0].status not in ("pruned", "dead")]):
        return []
    total, size = math.fsum(weight for _, weight in alive), size or len(particles)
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
    search.draft.why.rule = Rule.OWN
    effective = 1 / math.fsum(share * share for share in own)
    says = Say.RESAMPLED(particles=size, nodes=len(nodes), kept=len(copies), effective=effective)
    rows = [search.row(n, n.value, shares[n], copies[n], chosen=n in copies) for n in nodes]
    yield search.step("prune", [*copies], says, ["value", "weight", "particles"], rows)
    return drawn
