"""TS-LLM: MCTS with a value function in place of rollouts, which commits step by step."""

from typing import Annotated, Literal

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import about
from engine.methods.mcts import UctSettings
from engine.methods.method import ITERATION, PLUGGABLE, Method, Result, Table7
from engine.procedures.answers import aggregate, by_visits, level_in_visits
from engine.procedures.backup import back_up
from engine.procedures.closed_loop import abandon, goes_on, new_root
from engine.procedures.expand import expand_leaf
from engine.procedures.mcts import choices, is_terminal, next_iteration, select_leaf
from engine.procedures.rollout import estimate
from engine.procedures.select import finished
from engine.record.spec import Trait
from engine.roles.evaluators.prompted import Score
from engine.roles.policies.moves import SampledPolicy
from engine.roles.transitions import AsStated
from engine.sentences.methods import Simulation


class TreeSearchSettings(UctSettings):
    iterations: Annotated[
        int, about("How many simulations to run before committing to each step.", 1)
    ] = 6
    searches: Annotated[int, about("Independent searches.", 1, 100)] = 3
    aggregate: Annotated[
        Literal["vote", "sum", "max"],
        about(
            "How to choose the final answer: by the most votes, the highest total reward or the "
            "highest single reward."
        ),
    ] = "sum"


def ts_llm(search: Search, settings: TreeSearchSettings) -> Result:
    trees = Searches(search)
    while trees.another(settings.searches):
        while goes_on(search):
            while next_iteration(search, settings.iterations):
                node = yield from select_leaf(search, settings.exploration)
                if not is_terminal(search, node):
                    yield from expand_leaf(search, node)
                value = yield from estimate(search, node)
                yield from back_up(search, node, value, settings.backup, settings.discount)
            yield from commit(search)
    return (yield from aggregate(search, finished(search, trees.ends), settings.aggregate))


class Searches:
    """Several independent searches from one state, each in a tree of its own."""

    def __init__(self, search: Search) -> None:
        self._search, self._start = search, search.root
        # Where each has ended.
        self.ends: list[Node] = []
        self._begun = False

    def another(self, total: int) -> bool:
        search = self._search
        self.ends += [search.root] * self._begun
        if len(self.ends) >= total:
            return False
        if self._begun:
            new_root(search, self._start)
            if not search.root.parent:
                search.update(search.root, action=f"search {len(self.ends) + 1}")
        self._begun = True
        return True


def commit(search: Search) -> Steps[None]:
    """Make the most-visited child the root, keeping the tree below it."""
    root, search.ended_early = search.root, False
    if root.status == "pruned":
        return
    if not (ranked := by_visits(search, choices(root))):
        search.update(root, status="dead")
        yield search.step("prune", [root], Simulation.NO_MOVE(node=search.name(root)))
        return
    search.root = best = ranked[0]
    search.forced = [node for node in search.forced if node is not best]
    abandon(search, [node for rival in ranked[1:] for node in rival.subtree()])
    rows = [search.row(node, node.visits, node.value, chosen=node is best) for node in ranked]
    says = Simulation.COMMITTED(node=search.name(best))
    yield search.step("prune", [best], says, ["visits", "Q"], rows, level_in_visits(ranked))


METHODS = [
    Method(
        name="ts-llm",
        title="TS-LLM",
        summary="Commits to one step after a few value-guided simulations, as AlphaZero does. It "
        "searches several times, and takes the answer with the most votes or the highest reward.",
        family="AlphaZero-like MCTS",
        position=152,
        citation="AlphaZero-Like Tree-Search can Guide Large Language Model Decoding and Training "
        "(2024)",
        link="https://arxiv.org/abs/2309.17179",
        differs=f"{PLUGGABLE} The same function rewards the final answers. A step is a sentence "
        "or a move, never a token, and selection is UCT, as in the survey. The authors' code "
        "(waterhorse1/LLM_Tree_Search) selects by PUCT, with a c that grows slowly from 1.25; "
        "selection=puct and exploration=1.25 come close. It evaluates every child when it is "
        "created, and expands a leaf at its second visit. It can add noise to the root's priors "
        "and sample the step by its visits; here the most visited is taken, and searches differ "
        "only in what the model samples. Its other searches, such as MCTS-Rollout, are not here.",
        unconfirmed="The tree search was compared with that code. How it aggregates answers, and "
        "its settings for each task, were not.",
        table7=Table7("both", "yes", "UCT", "none", "2023-09"),
        home="word-problem",
        algorithm=ts_llm,
        settings=TreeSearchSettings,
        policy=SampledPolicy(breadth=4),
        transition=AsStated(),
        evaluator=Score(),
        value_name="Q",
        traits=(Trait.BACKS_UP,),
        round=ITERATION,
        part_settings=("selection", "discount"),
    ),
]
