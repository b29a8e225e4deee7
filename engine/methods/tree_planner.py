"""Tree-Planner: merges sampled plans into one tree, and walks that for real."""

from collections import Counter
from dataclasses import replace
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings, about
from engine.methods.baselines import IO, NO_EXAMPLES
from engine.methods.method import Result
from engine.offers import Offer
from engine.procedures.plans import play, write
from engine.procedures.select import best_first, is_goal
from engine.record.spec import Trait
from engine.record.steps import Ending, Rule
from engine.roles.evaluators.reviews import choose
from engine.roles.policies.plans import plan_request
from engine.sentences.methods import PlanTree
from engine.sentences.steps import Because, Say


class PlanTreeSettings(MethodSettings):
    attempts: Annotated[int, about("How many whole plans to sample.", 1, 200)] = 8
    votes: Annotated[int, about("How many replies vote at each fork in the tree.", 1, 50)] = 3
    corrections: Annotated[
        int, about("The maximum number of times to continue after a failed move.", 0, 1000)
    ] = 10


def tree_planner(search: Search, settings: PlanTreeSettings) -> Result:
    here = search.root
    failed: list[Node] = []
    yield from sample_and_merge(search, settings.attempts)
    while moves_left(here) and not is_goal(search, here):
        here = yield from vote(search, moves_left(here), settings.votes)
        yield from make_move(search, here)
        if not (is_goal(search, here) or moves_left(here)):
            failed.append(here)
            if too_many(search, failed, settings.corrections):
                break
            here = yield from strike_off_and_back_up(search, here)
    return here if is_goal(search, here) else last_of(search, failed)


def sample_and_merge(search: Search, n: int) -> Steps[None]:
    if not is_goal(search, root := search.root):
        yield from write(search, root, [plan_request(search, root)] * n, "wrote", merged=True)


def moves_left(node: Node) -> list[Node]:
    out = ("dead", "pruned")
    return [] if node.status in out else [c for c in node.children if c.status not in out]


def vote(search: Search, options: list[Node], votes: int) -> Steps[Node]:
    """The model is asked only at a fork."""
    search.round += 1
    wanted = [node for node in options if any(node in each.path() for each in search.forced)]
    if wanted or len(options) == 1:
        best, reason = (wanted[0], Say.FORCED_BELOW()) if wanted else (options[0], Say.ONLY_CHILD())
        yield search.step("select", [best], PlanTree.UNVOTED(node=search.name(best), reason=reason))
        return best
    cast = Counter(ballot[0] for ballot in choose(search, [options] * votes, 1) if ballot)
    for node in options:
        search.update(node, value=cast[node] / votes)
    best = best_first(search, options)[0]
    assert best.parent
    rows = [search.row(node, cast[node], chosen=node is best) for node in options]
    says = PlanTree.VOTED(
        parent=search.name(best.parent), node=search.name(best), votes=cast[best], cast=cast.total()
    )
    search.draft.why.rule = Rule.VOTE
    yield search.step("select", [best], says, ["votes"], rows, search.level_with(best, options))
    return best


def make_move(search: Search, node: Node) -> Steps[None]:
    if node.status != "pruned" and not play(search, node, search.roles.world):
        yield search.step("observe", [node], PlanTree.MADE(action=node.action))


def strike_off_and_back_up(search: Search, failed: Node) -> Steps[Node]:
    """Returns the nearest node above that has a move left; else the start."""
    node = failed
    while node.parent and not moves_left(node):
        if node.status != "pruned":
            search.update(node, status="dead")
        node = node.parent
    says = [PlanTree.STRUCK(node=search.name(failed), refused=failed.state is None)]
    if not moves_left(node):
        says.append(PlanTree.NONE_LEFT())
    elif node is not failed.parent:
        says.append(PlanTree.BACKED(node=search.name(node)))
    yield search.step("observe", [failed], says)
    return node


def too_many(search: Search, failed: list[Node], limit: int) -> bool:
    if len(failed) > limit:
        search.ended_early = True
        search.stop(Ending.BUDGET, PlanTree.CORRECTIONS(limit=limit), limit)
    return len(failed) > limit


def last_of(search: Search, failed: list[Node]) -> Node | None:
    """The attempt that is offered when none has worked."""
    if any(node.banned for node in search.nodes):
        search.stop(Ending.PRUNED, Because.ATTEMPTS_PRUNED())
    return next((node for node in reversed(failed) if node.status != "pruned"), None)


METHODS = [
    replace(
        IO,
        name="tree-planner",
        title="Tree-Planner",
        summary="Merges sampled plans into one tree, and follows it in the real environment. At "
        "each fork, the model votes on the next move. A failed move is removed, and the agent "
        "backtracks when a node has no move left.",
        family="Depth-first",
        position=112,
        citation="Tree-Planner: Efficient Close-loop Task Planning with Large Language Models "
        "(2024)",
        link="https://arxiv.org/abs/2310.08582",
        differs=f"It follows the authors' code. {NO_EXAMPLES} A vote lists the moves that are "
        "left, but does not say why another failed. A plan that ends before the goal is removed, "
        "like a rejected move; the authors' code stops there.",
        unconfirmed="The paper was not compared with that code, and the defaults are our own.",
        home="blocksworld",
        needs=frozenset({Offer.RULES, Offer.UNDO}),
        algorithm=tree_planner,
        settings=PlanTreeSettings,
        value_name="share of votes",
        order="deepest",
        traits=(Trait.WHOLE_PLANS,),
        round=("choice", "select"),
    )
]
