"""The questions with which an agent forms, simulates and revises its belief."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, cast

from engine.core.model import EXACT, Question, Request
from engine.core.node import Node
from engine.core.search import Search
from engine.core.settings import DepthSettings, about
from engine.methods.align_while_search.agent import Agent
from engine.methods.align_while_search.projection import by_similarity, reweighted
from engine.methods.align_while_search.replies import (
    Weights,
    read_boosts,
    read_distribution,
    read_hypotheses,
    read_things,
)
from engine.probability import Distribution, normalised
from engine.record.calls import Reply
from engine.roles.consult import consult, request
from engine.sentences.steps import Flaw
from engine.tasks.hiding import HidingTask
from engine.text import number

VARIANTS = (
    "full chooses by information gain. The others are the paper's ablations: random, flat-prior, "
    "greedy and mcts."
)


class BeliefSettings(DepthSettings):
    variant: Annotated[
        Literal["full", "random", "flat-prior", "greedy", "mcts"], about(VARIANTS)
    ] = "full"
    projection: Annotated[
        Literal["similarity", "model"],
        about("How the hypotheses are turned into a probability distribution."),
    ] = "similarity"
    rank: Annotated[
        int,
        about(
            "Choose the check with the k-th best score. If there are fewer than k, choose the "
            "worst.",
            1,
            100,
        ),
    ] = 1
    candidates: Annotated[
        int, about("How many of the most likely types of place to simulate.", 1, 100)
    ] = 5
    samples: Annotated[
        int, about("How many observations to simulate for each type of place.", 1, 50)
    ] = 3
    strength: Annotated[
        float,
        about("Boosting a type of place multiplies its probability by e to this power.", 0, 10),
    ] = 1.0
    floor: Annotated[
        float,
        about("The prior probability of a type of place that the model did not mention.", 0, 1),
    ] = 0.01
    window: Annotated[int, about("How many checks the alignment is averaged over.", 1, 100)] = 2
    converged: Annotated[
        float,
        about(
            "Stop simulating once the mean alignment reaches this value. Above 1: never stop.", 0, 2
        ),
    ] = 0.7
    revisit: Annotated[
        Literal["no", "yes"],
        about("Whether a place that was already seen can be chosen again for its type."),
    ] = "no"
    simulations: Annotated[int, about("How many simulations the mcts variant runs.", 1, 10_000)] = (
        200
    )


class Supposal(NamedTuple):
    """An observation, real or simulated, and the belief once the place itself is ruled out."""

    node: Node
    place: str
    things: Sequence[str]
    belief: Distribution


def world(search: Search) -> HidingTask[Any]:
    return cast(HidingTask[Any], search.task)


def settings_of(search: Search) -> BeliefSettings:
    return cast(BeliefSettings, search.settings)


def unseen_by_type(search: Search) -> dict[str, float]:
    return world(search).unseen_by_type(search.root.state)


def in_words(place: str, things: Sequence[str]) -> str:
    return f"{place} holds {', '.join(things) or 'nothing'}"


def _request(
    search: Search,
    node: Node,
    kind: str,
    hypotheses: Sequence[str],
    facts: Any = None,
    **words: str,
) -> Request:
    task, state, target = world(search), search.root.state, search.own(Agent).target
    sights = [in_words(place, things) for place, things in task.sights(state).items()]
    words |= {
        "thing": target,
        "types": ", ".join(name for name, left in unseen_by_type(search).items() if left),
        "hypotheses": "\n".join(f"- {line}" for line in hypotheses) or "- nothing in particular",
        "seen": f"Seen so far: {'; '.join(sights)}." if sights else "You have seen nothing yet.",
    }
    name = f"belief_{kind}"
    question = Question(name, state, action=target, tried=tuple(hypotheses), options=(facts,))
    return request(search, node, search.root, name, question, None, **words)


def _ask_for_hypotheses(search: Search, requests: list[Request]) -> list[list[str]]:
    """An unreadable reply leaves the hypotheses as they were."""
    if search.model("evaluator") == EXACT:
        return [search.own(Agent).hypotheses] * len(requests)
    said = consult(
        search,
        "evaluator",
        requests,
        lambda text, *_: read_hypotheses(text, world(search).location_types()),
        " | ".join,
    )
    return [lines or search.own(Agent).hypotheses for lines in said]


def first_hypotheses(search: Search) -> list[str]:
    return _ask_for_hypotheses(search, [_request(search, search.root, "hypotheses", [])])[0]


def revised_hypotheses(search: Search, supposals: Sequence[Supposal]) -> list[list[str]]:
    requests = [
        _request(
            search,
            each.node,
            "revision",
            search.own(Agent).hypotheses,
            {each.place: tuple(each.things)},
            observation=in_words(each.place, each.things) + ".",
        )
        for each in supposals
    ]
    return _ask_for_hypotheses(search, requests)


def _ask_for_weights(search: Search, requests: list[Request], reader: Any) -> list[Weights | None]:
    def read(text: str, asked: Request, reply: Reply) -> Weights | None:
        weights: Weights | None = reader(text, world(search).location_types())
        if weights and weights.unknown:
            search.draft.note_flaw(Flaw.UNKNOWN_PLACES)
        return weights

    def show(weights: Weights) -> str:
        ignored = f"; ignored: {', '.join(weights.unknown)}" if weights.unknown else ""
        return (listed(weights.by_type) or "no change") + ignored

    return consult(search, "evaluator", requests, read, show)


def listed(belief: Mapping[str, float]) -> str:
    return ", ".join(f"{kind}: {number(p)}" for kind, p in belief.items() if p)


def prior(search: Search) -> Distribution | None:
    """None if the model gave no distribution, or there is no model."""
    if search.model("evaluator") == EXACT:
        return None
    asked = _request(search, search.root, "prior", search.own(Agent).hypotheses)
    if not (weights := _ask_for_weights(search, [asked], read_distribution)[0]):
        return None
    said, unseen, floor = (
        normalised(weights.by_type),
        unseen_by_type(search),
        settings_of(search).floor,
    )
    return normalised(
        {k: max(said.get(k, 0), floor) * (left > 0) for k, left in unseen.items()}, unseen
    )


def projected(
    search: Search, revisions: Sequence[tuple[Node, Distribution, list[str]]]
) -> list[Distribution]:
    """Each belief, moved to agree with its new hypotheses."""
    settings, mind = settings_of(search), search.own(Agent)
    if settings.projection == "similarity" or search.model("evaluator") == EXACT:
        return [
            by_similarity(belief, mind.target, mind.hypotheses, new, settings.strength)
            for _, belief, new in revisions
        ]
    requests = [
        _request(search, node, "projection", new, belief, belief=listed(belief))
        for node, belief, new in revisions
    ]
    boosts = _ask_for_weights(search, requests, read_boosts)
    return [
        reweighted(belief, weights.by_type if weights else {}, settings.strength)
        for (_, belief, _), weights in zip(revisions, boosts, strict=True)
    ]


def simulated_sights(
    search: Search, checks: Sequence[tuple[Node, str, str, float]]
) -> list[list[str] | None]:
    """For each check (its node, type, place and chance of success), what the model imagines."""
    mind = search.own(Agent)
    requests = [
        _request(
            search, node, "observation", mind.hypotheses, (place, p), type=kind, chance=f"{p:.0%}"
        )
        for node, kind, place, p in checks
    ]
    return consult(
        search,
        "transition",
        requests,
        lambda text, *_: read_things(text, mind.target),
        lambda things: ", ".join(things) or "nothing",
    )
