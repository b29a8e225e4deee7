"""Equilibrium search: a generator and a discriminator are pulled to agree on an answer."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import exp, log
from typing import Annotated, NamedTuple

from engine.core.model import Question
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings, about
from engine.methods.baselines import IO
from engine.methods.method import Result
from engine.models.simulated.acting import answer
from engine.models.simulated.mind import Mind, answers
from engine.offers import Offer
from engine.procedures.answers import aggregate
from engine.procedures.evaluate import in_play, reward
from engine.procedures.plans import extend_by
from engine.roles.consult import request
from engine.roles.evaluators.prompted import Correctness
from engine.roles.policies.plans import ask_for_plans, plan_request
from engine.sentences.methods import Consensus

# A table has a row for "right" and one for "wrong", and a column for each answer.
Table = list[list[float]]
# No first probability is 0 or 1, as its logarithm is needed.
LEAST = 0.001


class GameSettings(MethodSettings):
    attempts: Annotated[
        int,
        about(
            "How many right answers to ask for. The same number of wrong answers is asked for too.",
            1,
            50,
        ),
    ] = 5
    rounds: Annotated[
        int, about("How many rounds of the game to play. They need no model calls.", 0, 20_000)
    ] = 5000
    pull: Annotated[
        float,
        about(
            "λ: how strongly each player is pulled towards its initial probabilities.", 0.001, 100
        ),
    ] = 0.1
    rate: Annotated[float, about("η: the players' learning rate.", 0.001, 100)] = 0.1


class Players(NamedTuple):
    # P(answer | verdict), whose rows sum to 1; and P(verdict | answer), whose columns do.
    generator: Table
    discriminator: Table


def equilibrium_search(search: Search, settings: GameSettings) -> Result:
    counts = yield from ask_for_right_and_wrong(search, settings.attempts)
    answers = list(counts)
    yield from reward(search, answers)
    yield from play_game(search, counts, settings.rounds, settings.pull, settings.rate)
    return (yield from aggregate(search, answers, "max"))


def new_odds(Q: float, first: float, t: int, λ: float, η: float) -> float:
    return exp((Q + λ * log(first)) / (1 / (η * t) + λ))


def ask_for_right_and_wrong(search: Search, n: int) -> Steps[dict[Node, list[int]]]:
    """A node for each answer given as right, with how often it was; and how often as wrong."""
    root, task = search.root, search.task
    if root.status == "pruned":
        return {}
    search.round += 1
    question = Question("wrong_answer", root.state)
    wrong = request(search, root, root, "wrong_answer", question, how=task.answer_format)
    plans = ask_for_plans(search, [plan_request(search, root, aloud=False)] * n + [wrong] * n)
    nodes: dict[str, Node] = {}
    given: Counter[tuple[str, bool]] = Counter()
    for number, plan in enumerate(plans):
        if plan and task.is_goal(plan[-1].state):
            if (said := task.answer_of(plan)) not in nodes and number < n:
                nodes[said] = extend_by(search, root, plan)
            given[said, number < n] += 1
    counts = {node: [given[said, True], given[said, False]] for said, node in nodes.items()}
    rows = [search.row(node, *pair, chosen=True) for node, pair in counts.items()]
    says = Consensus.SAMPLED(samples=n, answers=len(nodes))
    yield search.step("expand", [*counts] or [root], says, ["as right", "as wrong"], rows)
    return counts


def by_rows(table: Table) -> Table:
    return [[cell / total for cell in row] for row in table for total in [sum(row)]]


def by_columns(table: Table) -> Table:
    return [[cell / (a + b) for cell, a, b in zip(row, *table, strict=True)] for row in table]


def first_odds(counts: list[list[int]], beliefs: list[float]) -> Players:
    """Each player is first normalised the other way, which takes out a liking for one answer."""
    offered = by_rows([[pair[verdict] + 1 for pair in counts] for verdict in (0, 1)])
    right = [min(1 - LEAST, max(LEAST, belief)) for belief in beliefs]
    believed = [right, [1 - belief for belief in right]]
    return Players(by_rows(by_columns(offered)), by_columns(by_rows(believed)))


def games(first: Players, λ: float, η: float) -> Iterator[Players]:
    """The players after 0, 1, 2 … rounds. Each earns Q for agreeing with the other's past."""
    now, t = first, 0
    totals = [[[0.0] * len(row) for row in table] for table in first]
    while True:
        yield now
        t += 1
        for total, table in zip(totals, reversed(now), strict=True):
            for row, more in zip(total, table, strict=True):
                row[:] = map(float.__add__, row, more)
        generator, discriminator = (
            [
                [new_odds(q / (2 * t), p, t, λ, η) for q, p in zip(*rows, strict=True)]
                for rows in zip(total, table, strict=True)
            ]
            for total, table in zip(totals, first, strict=True)
        )
        now = Players(by_rows(generator), by_columns(discriminator))


def play_game(
    search: Search, counts: dict[Node, list[int]], rounds: int, λ: float, η: float
) -> Steps[None]:
    """A step after 0, 10, 100 … rounds, and after the last."""
    if not (nodes := in_play([*counts])):
        return
    beliefs = [node.value if node.value is not None and node.value >= 0 else 0.5 for node in nodes]
    first = first_odds([counts[node] for node in nodes], beliefs)
    for t, (generator, discriminator) in zip(range(rounds + 1), games(first, λ, η), strict=False):
        if t not in (0, 10, 100, 1000, rounds):
            continue
        offered, believed = ([round(p, 6) for p in row[0]] for row in (generator, discriminator))
        for node, belief in zip(nodes, believed, strict=True):
            search.update(node, value=belief, reward=belief)
        leaders = [search.label(nodes[odds.index(max(odds))]) for odds in (offered, believed)]
        says = Consensus.PLAYED(rounds=t, offered=leaders[0], believed=leaders[1])
        rows = [search.row(*cells) for cells in zip(nodes, offered, believed, strict=True)]
        yield search.step("evaluate", [search.root], says, ["generator", "discriminator"], rows)


@answers
def wrong_answer(mind: Mind, question: Question) -> str:
    return answer(replace(mind, accuracy=0.0), question)


METHODS = [
    replace(
        IO,
        name="equilibrium",
        title="Equilibrium search",
        summary="The model plays two roles: a generator that gives right and wrong answers, and a "
        "discriminator that says which are right. They play a game until they agree, while each "
        "stays close to its initial probabilities.",
        family="Game",
        position=190,
        citation="The Consensus Game: Language Model Generation via Equilibrium Search (2024)",
        link="https://arxiv.org/abs/2310.09139",
        differs="Few servers can score a given answer, so the generator's initial probabilities "
        "come from how often it gave each one, plus one. Only answers that it gave as right are "
        "candidates. The final answer is the one that the discriminator rates highest.",
        unconfirmed="The update rule and its three numbers were checked against another person's "
        "copy, and not against the paper. How the initial probabilities are normalised was not "
        "checked.",
        needs=frozenset({Offer.THOUGHTS}),
        algorithm=equilibrium_search,
        settings=GameSettings,
        evaluator=Correctness(),
        value_name="probability",
        order="value",
        formulas=(new_odds,),
        symbols={
            "Q": "half the mean of the other player's probabilities, over the t rounds so far",
            "first": "the player's own probabilities before the game",
        },
    )
]
