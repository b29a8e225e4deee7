"""LLM-MCTS: PUCT in worlds that are sampled from the model's guesses of where things are."""

from collections import Counter
from typing import Annotated, Any

from engine.core.model import EXACT, Question, Request
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import about
from engine.core.task import Rules
from engine.methods.mcts import Discount, PuctSettings, Rollout
from engine.methods.method import ITERATION, Method, Result, Table7
from engine.models.simulated.mind import Mind, answers
from engine.offers import Offer
from engine.procedures.answers import most_visited_line
from engine.procedures.backup import back_up
from engine.procedures.expand import news
from engine.procedures.mcts import next_iteration, select_child
from engine.procedures.rollout import estimate, random_rollout
from engine.procedures.sampling import in_tree, set_outcome, weigh_moves
from engine.procedures.select import is_goal
from engine.record.calls import Reply
from engine.record.spec import Trait
from engine.record.steps import Row
from engine.roles.consult import consult, request
from engine.roles.evaluators.measures import FEEDBACK
from engine.roles.policies.distributions import SelfConsistencyPolicy
from engine.roles.transitions import Environment
from engine.sentences.methods import Simulation
from engine.text import mentions

# Added to each place's count of guesses, so that one the model never named is not ruled out.
UNGUESSED = 0.1
Belief = dict[str, dict[str, float]]


class Simulator(Environment):
    name = "simulator"
    about = "The task's rules, in a world sampled from the model's belief."


class WorldSettings(PuctSettings):
    rollout: Rollout = 5
    discount: Discount = 0.95


class BeliefSettings(WorldSettings):
    guesses: Annotated[
        int, about("How many times the model is asked where each object is.", 1, 100)
    ] = 5


def llm_mcts(search: Search, settings: BeliefSettings) -> Result:
    belief = yield from commonsense_belief(search, settings.guesses)
    while next_iteration(search, settings.iterations):
        world = yield from sample_world(search, belief)
        node = search.root
        while in_tree(search, node) and (yield from weigh_moves(search, node)):
            node = yield from select_child(search, node, settings.exploration)
            yield from simulate(search, node, world)
        end = yield from random_rollout(search, node, settings.rollout, world)
        reward = yield from goal_reward(search, end)
        yield from back_up(search, end, reward, settings.backup, settings.discount)
    return (yield from most_visited_line(search))


class Guesses(dict[str, Counter[str]]):
    """For each thing not yet found, how often the model guessed each place."""


def commonsense_belief(search: Search, samples: int) -> Steps[Belief]:
    """Where things may be: the model's guesses, asked once, less the places since ruled out."""
    root, belief, guesses = search.root, Belief(), search.own(Guesses)

    def read(text: str, asked: Request, reply: Reply) -> str | None:
        return next((place for place in asked.question.options if mentions(text, place)), None)

    for thing, places in search.task.unknowns(root.state).items():
        if thing not in guesses and search.model("transition") != EXACT:
            question = Question("whereabouts", root.state, action=thing, options=tuple(places))
            words = {"thing": thing, "options": ", ".join(places)}
            asked = request(search, root, root, "whereabouts", question, None, **words)
            said = consult(search, "transition", [asked] * samples, read, str)
            guesses[thing] = Counter(filter(None, said))
        if counts := {place: guesses.get(thing, Counter())[place] + UNGUESSED for place in places}:
            belief[thing] = {place: n / sum(counts.values()) for place, n in counts.items()}
    if belief:
        odds = [(f"{t}: {place}", p) for t in belief for place, p in belief[t].items()]
        rows = [Row(None, label, [p]) for label, p in sorted(odds, key=lambda pair: -pair[1])]
        says = Simulation.BELIEF(place=rows[0].label)
        yield search.step("observe", [root], says, ["belief"], rows)
    return belief


def sample_world(search: Search, belief: Belief) -> Steps[Rules[Any]]:
    """One world that fits the belief. The real one is never consulted."""
    rng = search.random("world")
    places = {t: rng.choices(list(odds), list(odds.values()))[0] for t, odds in belief.items()}
    if supposed := [Simulation.PLACE(thing=thing, place=place) for thing, place in places.items()]:
        yield search.step("simulate", [search.root], Simulation.WORLD(places=supposed))
    return search.task.supposing(places)


def simulate(search: Search, node: Node, world: Rules[Any]) -> Steps[None]:
    """Make the node's move in a sampled world."""
    if node.status == "pruned" or node is search.root or not node.parent:
        return
    outcome, supposed = world.apply(node.parent.state, str(node.action)), world is not search.task
    if outcome and node.state == outcome.state:
        return
    set_outcome(search, node, outcome and outcome._replace(imagined=supposed))
    name, state = search.name(node), news(search, node) if outcome else ""
    says = Simulation.IN_WORLD(sampled=supposed, node=name, legal=bool(outcome), state=state)
    yield search.step("simulate", [node], says)


def goal_reward(search: Search, end: Node) -> Steps[float | None]:
    """1 at the goal, unless another evaluator has been put in its place."""
    if search.roles.evaluator is FEEDBACK:
        return is_goal(search, end)
    return (yield from estimate(search, end))


@answers
def whereabouts(mind: Mind, question: Question) -> str:
    true = mind.task.whereabouts(question.action)
    return str(mind.rng.choice(question.options) if mind.faulty or not true else true)


METHODS = [
    Method(
        name="llm-mcts",
        title="LLM-MCTS",
        summary="The model guesses where objects are, and each MCTS simulation runs in a world "
        "sampled from that belief. Moves sampled from the model give the prior for PUCT. The "
        "agent acts, observes and plans again.",
        family="MCTS",
        position=142,
        citation="Large Language Models as Commonsense Knowledge for Large-Scale Task Planning "
        "(2023)",
        link="https://arxiv.org/abs/2305.14078",
        differs="A node stands for a sequence of moves, and shows the latest world sampled for it, "
        "not one history of observations. Replies are matched to places and moves by their words, "
        "not by embeddings. A fully observed task has one world, so only the prior is left. "
        "The authors' code (1989Ryan/llm-mcts) keeps one sampled world for all the simulations "
        "of a move. It makes the move with the highest Q, a softmax-weighted mean of the "
        "returns; here it is the most visited, as in the survey, and Q is the plain mean. It "
        "runs 100 simulations, to a depth of 20, with c = 24 for a reward of 10: that is "
        "exploration=2.4.",
        unconfirmed="The search was compared with that code. How it builds the belief and the "
        "prior from replies was not.",
        table7=Table7("both", "yes", "PUCT", "simulator, random", "2023-05"),
        home="household",
        needs=frozenset({Offer.MOVES, Offer.RULES, Offer.WORLDS}),
        algorithm=llm_mcts,
        settings=BeliefSettings,
        policy=SelfConsistencyPolicy(breadth=3),
        transition=Simulator(),
        loop="closed",
        evaluator=FEEDBACK,
        swappable=("policy", "evaluator", "loop"),
        value_name="Q",
        traits=(Trait.BACKS_UP,),
        round=ITERATION,
        part_settings=("selection", "discount"),
    ),
]
