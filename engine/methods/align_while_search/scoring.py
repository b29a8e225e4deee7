"""Scoring the checks that could come next: by information gain, or as an ablation does."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from engine.core.model import EXACT
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.task import Move
from engine.methods.align_while_search.agent import Agent
from engine.methods.align_while_search.mcts_ablation import visit_shares
from engine.methods.align_while_search.projection import after_a_miss
from engine.methods.align_while_search.questions import (
    Supposal,
    projected,
    revised_hypotheses,
    settings_of,
    simulated_sights,
    unseen_by_type,
    world,
)
from engine.probability import entropy, information_gain
from engine.record.align_while_search import Candidate, Foresight
from engine.roles.consult import in_groups
from engine.sentences.align_while_search import Looking
from engine.sentences.template import Phrase

# Each observation that a check may give, and its probability.
Sights = dict[tuple[str, ...], float]


def has_converged(search: Search) -> bool:
    settings = settings_of(search)
    recent = search.own(Agent).alignments[-settings.window :]
    return len(recent) == settings.window and fmean(recent) >= settings.converged


def add_candidates(search: Search, types: Sequence[str]) -> list[Node]:
    """A node for each type of place, beside the real moves."""
    search.round += 1
    search.update(search.root, status="expanded")
    nodes = [search.add(search.root, Move(f"check {kind}", None, 0.0)) for kind in types]
    belief = search.own(Agent).belief
    search.own(Agent).candidates = [
        Candidate(node.id, kind, belief[kind]) for node, kind in zip(nodes, types, strict=True)
    ]
    return nodes


def score_checks(search: Search) -> Steps[None]:
    settings, mind, unseen = settings_of(search), search.own(Agent), unseen_by_type(search)
    types = sorted((kind for kind in unseen if unseen[kind]), key=lambda kind: -mind.belief[kind])
    simulates = settings.variant == "full" and not has_converged(search)
    nodes = add_candidates(search, types[: settings.candidates] if simulates else types)
    if simulates:
        _foresee(search, nodes)
        scores = [candidate.gain for candidate in mind.candidates]
        column, says = "information gain", Looking.SIMULATED(checks=len(nodes))
    else:
        by_type, column, says = _without_simulation(search, types, unseen)
        scores = [by_type[kind] for kind in types]
    for node, score in zip(nodes, scores, strict=True):
        search.update(node, value=score, unparsed=score is None)
    rows = [
        search.row(node, each.belief, "unparsed" if node.value is None else node.value)
        for node, each in zip(nodes, mind.candidates, strict=True)
    ]
    search.draft.change.candidates = mind.candidates
    yield search.step("evaluate", [search.root], says, ["belief", column], rows)


def _without_simulation(
    search: Search, types: list[str], unseen: dict[str, float]
) -> tuple[dict[str, float], str, Phrase]:
    settings, belief, rng = settings_of(search), search.own(Agent).belief, search.random("checks")
    if settings.variant == "random":
        # The highest of a type's lots, so that every place has the same chance.
        lots = {
            kind: round(max(rng.random() for _ in range(int(unseen[kind]))), 6) for kind in types
        }
        return lots, "lot", Looking.BY_LOT()
    if settings.variant == "mcts":
        shares = visit_shares(belief, unseen, settings.simulations, rng)
        return shares, "visits", Looking.BY_MCTS(worlds=settings.simulations)
    if settings.variant == "full":
        mean = fmean(search.own(Agent).alignments[-settings.window :])
        return belief, "score", Looking.CONVERGED(alignment=mean)
    return belief, "score", Looking.BY_BELIEF()


def _foresee(search: Search, nodes: list[Node]) -> None:
    """Eq. 3: revise and project after each simulated observation, and compare the entropies."""
    mind, task, unseen = search.own(Agent), world(search), unseen_by_type(search)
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
    mind, task, unseen = search.own(Agent), world(search), unseen_by_type(search)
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
