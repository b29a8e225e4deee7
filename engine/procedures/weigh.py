"""Scoring the checks that could come next: by information gain, or as an ablation does."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from engine.beliefs.distribution import entropy, information_gain
from engine.beliefs.lookahead import visit_shares
from engine.beliefs.projection import after_a_miss
from engine.models.base import EXACT
from engine.node import Node
from engine.record import Candidate, Foresight
from engine.roles.believer import (
    Supposal,
    projected,
    revised_hypotheses,
    settings_of,
    simulated_sights,
    unseen_by_type,
    world,
)
from engine.roles.consult import in_groups
from engine.search import Search, Steps
from engine.tasks.base import Move
from engine.text import count, number

# Each observation that a check may give, and its probability.
Sights = dict[tuple[str, ...], float]


def has_converged(search: Search) -> bool:
    settings = settings_of(search)
    recent = search.outlook.alignments[-settings.window :]
    return len(recent) == settings.window and fmean(recent) >= settings.converged


def add_candidates(search: Search, types: Sequence[str]) -> list[Node]:
    """A node for each type of place, beside the real moves."""
    search.round += 1
    search.update(search.root, status="expanded")
    nodes = [search.add(search.root, Move(f"check {kind}", None, 0.0)) for kind in types]
    belief = search.outlook.belief
    search.outlook.candidates = [
        Candidate(node.id, kind, belief[kind]) for node, kind in zip(nodes, types, strict=True)
    ]
    return nodes


def score_checks(search: Search) -> Steps[None]:
    settings, mind, unseen = settings_of(search), search.outlook, unseen_by_type(search)
    types = sorted((kind for kind in unseen if unseen[kind]), key=lambda kind: -mind.belief[kind])
    simulates = settings.variant == "full" and not has_converged(search)
    nodes = add_candidates(search, types[: settings.candidates] if simulates else types)
    if simulates:
        _foresee(search, nodes)
        scores = [candidate.gain for candidate in mind.candidates]
        column = "information gain"
        sentence = f"Simulated what {count(len(nodes), 'check')} might show, and the belief after."
    else:
        by_type, column, sentence = _without_simulation(search, types, unseen)
        scores = [by_type[kind] for kind in types]
    for node, score in zip(nodes, scores, strict=True):
        search.update(node, value=score, unparsed=score is None)
    rows = [
        search.row(node, each.belief, "unparsed" if node.value is None else node.value)
        for node, each in zip(nodes, mind.candidates, strict=True)
    ]
    step = search.step("evaluate", [search.root], sentence, ["belief", column], rows)
    step.change.candidates = mind.candidates
    yield step


def _without_simulation(
    search: Search, types: list[str], unseen: dict[str, float]
) -> tuple[dict[str, float], str, str]:
    settings, belief, rng = settings_of(search), search.outlook.belief, search.random("checks")
    if settings.variant == "random":
        # The highest of a type's lots, so that every place has the same chance.
        lots = {
            kind: round(max(rng.random() for _ in range(int(unseen[kind]))), 6) for kind in types
        }
        return lots, "lot", "Drew a lot for each place not yet seen."
    if settings.variant == "mcts":
        shares = visit_shares(belief, unseen, settings.simulations, rng)
        worlds = count(settings.simulations, "world")
        return (
            shares,
            "visits",
            f"Ran MCTS over orders of checks, in {worlds} drawn from the belief.",
        )
    if settings.variant == "full":
        mean = number(fmean(search.outlook.alignments[-settings.window :]))
        return (
            belief,
            "score",
            f"Its predictions have converged, at {mean}, so belief alone decides.",
        )
    return belief, "score", "Scored each type of place by belief alone."


def _foresee(search: Search, nodes: list[Node]) -> None:
    """Eq. 3: revise and project after each simulated observation, and compare the entropies."""
    mind, task, unseen = search.outlook, world(search), unseen_by_type(search)
    places = task.first_unseen_by_type(search.root.state)
    misses: list[tuple[Foresight, Supposal]] = []
    for node, each, sights in zip(nodes, mind.candidates, _sights(search, nodes), strict=True):
        rest = after_a_miss(mind.belief, each.type, unseen | {each.type: unseen[each.type] - 1})
        each.foresights = []
        for things, share in sights.items():
            seen = Move(f"might see {', '.join(things) or 'nothing'}", None, 0.0)
            child = search.add(node, seen, "discarded")
            each.foresights.append(foresight := Foresight(child.id, list(things), share, 0.0))
            if mind.target not in things:
                misses.append((foresight, Supposal(child, places[each.type], things, rest)))
    supposals = [supposal for _, supposal in misses]
    pairs = zip(supposals, revised_hypotheses(search, supposals), strict=True)
    beliefs = projected(search, [(each.node, each.belief, new) for each, new in pairs])
    for (foresight, _), belief in zip(misses, beliefs, strict=True):
        foresight.entropy = entropy(belief)
    for each in mind.candidates:
        outcomes = [(foresight.share, foresight.entropy) for foresight in each.foresights]
        each.gain = information_gain(entropy(mind.belief), outcomes) if outcomes else None


def _sights(search: Search, nodes: list[Node]) -> list[Sights]:
    mind, task, unseen = search.outlook, world(search), unseen_by_type(search)
    chances = [each.belief / unseen[each.type] for each in mind.candidates]
    if search.model("transition") == EXACT:
        both = ({(mind.target,): p, (): 1 - p} for p in chances)
        return [{things: p for things, p in sights.items() if p} for sights in both]
    places = task.first_unseen_by_type(search.root.state)
    samples = settings_of(search).samples
    checks = [
        (node, each.type, places[each.type], chance)
        for node, each, chance in zip(nodes, mind.candidates, chances, strict=True)
        for _ in range(samples)
    ]
    tallies = (
        Counter(tuple(things) for things in group if things is not None)
        for group in in_groups(simulated_sights(search, checks), samples)
    )
    return [{things: n / tally.total() for things, n in tally.items()} for tally in tallies]
