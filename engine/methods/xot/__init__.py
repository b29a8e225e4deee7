"""Everything of Thoughts: MCTS with a small network finds the moves, and the model writes them."""

import re
from typing import Annotated, cast

from engine.core.model import Question
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import DepthSettings, about
from engine.methods.mcts import Exploration
from engine.methods.mcts import Selection as SelectionRule
from engine.methods.method import ITERATION, Method, Result
from engine.methods.xot.network import INPUTS_OF, Network, trained_for
from engine.models.simulated.mind import Mind, answers
from engine.procedures.answers import by_visits
from engine.procedures.backup import back_up
from engine.procedures.expand import expand_leaf
from engine.procedures.mcts import Iterations, choices, is_terminal, next_iteration, select_leaf
from engine.procedures.plans import by_the_rules, carry_out, criticise, latest, write
from engine.procedures.select import is_goal
from engine.record.spec import Trait
from engine.record.steps import Rule
from engine.roles.consult import request
from engine.roles.policies.moves import AllLegalMoves
from engine.roles.policies.plans import numbered
from engine.sentences.methods import Network as Says
from engine.sentences.methods import Simulation

# So that a move which the network rules out is still tried in the end.
LEAST_WEIGHT = 0.005


class XotSettings(DepthSettings):
    practice: Annotated[
        int, about("How many other puzzles the network is trained on.", 0, 1000)
    ] = 90
    iterations: Annotated[
        int, about("How many simulations to run before committing to each move.", 1)
    ] = 50
    revisions: Annotated[int, about("The maximum number of times to search again.", 0, 20)] = 1
    exploration: Exploration = 1.0
    selection: SelectionRule = "puct"


def xot(search: Search, settings: XotSettings) -> Result:
    network = yield from train(search, settings.practice)
    thoughts = yield from think(search, search.root, network, settings.iterations)
    answers = yield from write_answer(search, thoughts)
    for _ in range(settings.revisions):
        if not (yield from criticise(search, answers, by_the_rules)):
            break
        if node := (yield from before_wrong_step(search, thoughts)):
            thoughts = yield from think(search, node, network, settings.iterations)
        answers += yield from write_answer(search, thoughts)
    return (yield from carry_out(search, latest(search, answers)))


def train(search: Search, puzzles: int) -> Steps[Network]:
    network = trained_for(search.task, puzzles)
    says = Says.TRAINED(puzzles=network.puzzles, states=network.examples)
    # Its tree is part the network's and part the model's, which no diagnosis knows how to read.
    search.draft.why.rule = Rule.OWN
    yield search.step("observe", [search.root], says if network.examples else Says.UNTRAINED())
    return network


def think(search: Search, start: Node, network: Network, iterations: int) -> Steps[Node]:
    """Simulate, and commit to the most-visited move, up to the end of the game or a goal found."""
    first, search.root = search.root, start
    while not (end := (yield from _simulate(search, network, iterations))):
        if not (ranked := by_visits(search, choices(search.root))):
            end = search.root
            break
        search.root = best = ranked[0]
        rows = [search.row(node, node.visits, node.value, chosen=node is best) for node in ranked]
        says = Simulation.COMMITTED(node=search.name(best))
        yield search.step("select", [best], says, ["visits", "Q"], rows)
    search.root, search.own(Iterations).done, search.ended_early = first, 0, False
    return end


def _simulate(search: Search, network: Network, iterations: int) -> Steps[Node | None]:
    """Returns a goal, as soon as it comes to one."""
    while not _is_last(search, search.root) and next_iteration(search, iterations):
        # The moves of an answer that the model wrote are no part of this search.
        search.forced = [node for node in search.forced if all(n.available for n in node.path())]
        node = yield from select_leaf(search, cast(XotSettings, search.settings).exploration)
        [value] = network.values([node.state])
        if not is_terminal(search, node):
            yield from _expand(search, node, value, network)
        yield from back_up(search, node, value)
        if is_goal(search, node):
            return node
    return None


def _is_last(search: Search, node: Node) -> bool:
    return node.status != "expanded" and is_terminal(search, node)


def _expand(search: Search, node: Node, value: float, network: Network) -> Steps[None]:
    children = yield from expand_leaf(search, node)
    values = network.values([child.state for child in children])
    for child, each in zip(children, values, strict=True):
        child.share = round((each + LEAST_WEIGHT) / (sum(values) + LEAST_WEIGHT * len(values)), 6)
    ranked = sorted(children, key=lambda child: -child.share)
    rows = [search.row(child, child.share) for child in ranked]
    says = Says.VALUED(node=search.name(node), value=value)
    yield search.step("evaluate", [node], says, ["prior"], rows)


def write_answer(search: Search, thoughts: Node) -> Steps[list[Node]]:
    root, task = search.root, search.task
    if is_goal(search, root):
        return [root]
    question = Question("suggested", root.state, options=tuple(thoughts.moves()))
    plan = numbered([task.write_move(move) for move in thoughts.moves()])
    words = {"plan": plan, "format": task.move_format, "how": task.answer_format}
    asked = request(search, root, root, "suggested", question, None, **words)
    made = len(search.nodes)
    ends = yield from write(search, root, [asked], "wrote")
    for node in search.nodes[made:]:
        node.available = False
    return ends


def before_wrong_step(search: Search, thoughts: Node) -> Steps[Node | None]:
    """The node from which the search made the move that the model blames."""
    blamed = re.search(r"\d{1,3}", (yield from criticise(search, [thoughts])) or "")
    if not (blamed and 1 <= int(blamed[0]) <= thoughts.depth):
        return None
    node = thoughts.path()[int(blamed[0]) - 1]
    yield search.step("select", [node], Says.AGAIN(node=search.name(node)))
    return node


@answers
def suggested(mind: Mind, question: Question) -> str:
    """It copies the moves in `options`. A fault leaves the last one out."""
    return mind.task.write_plan(question.options[: -1 if mind.faulty else None])


METHODS = [
    Method(
        name="xot",
        title="XoT",
        summary="MCTS uses the task's real rules and a small trained network to find a path. The "
        "model writes its answer from that path. If the answer is wrong, the model names the step "
        "from which to search again.",
        family="AlphaZero-like MCTS",
        position=154,
        citation="Everything of Thoughts: Defying the Law of Penrose Triangle for Thought "
        "Generation (2024)",
        link="https://arxiv.org/abs/2311.04254",
        differs="It follows the authors' solver for one solution. The network is trained when the "
        "run begins, in seconds, on best-first searches of other puzzles; theirs learns from MCTS "
        "self-play. It has one output, a value, and a move's prior is its outcome's share of the "
        "values. Its inputs are our own. The search stops at the first goal that it finds.",
        unconfirmed="The paper was not compared with that code, and the budgets are our own.",
        home="cube",
        tasks=tuple(INPUTS_OF),
        algorithm=xot,
        settings=XotSettings,
        policy=AllLegalMoves(),
        swappable=(),
        part_settings=("selection",),
        writes="answers",
        value_name="Q",
        traits=(Trait.BACKS_UP,),
        round=ITERATION,
        symbols={"think": "run MCTS, make the most-visited move, and repeat until the end"},
    )
]
