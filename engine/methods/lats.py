"""Language Agent Tree Search: MCTS that acts in the real environment, and reflects on failure."""

from typing import Annotated

from engine.core.search import Search
from engine.core.settings import about
from engine.methods.mcts import UctSettings
from engine.methods.method import ITERATION, Method, Result, Table7
from engine.procedures.answers import best_answer
from engine.procedures.backup import back_up
from engine.procedures.evaluate import reward
from engine.procedures.expand import expand_leaf
from engine.procedures.mcts import choices, is_terminal, next_iteration, select_leaf
from engine.procedures.rollout import feedback, guided_rollout, reflect, succeeded
from engine.procedures.select import pick_best
from engine.record.spec import Trait
from engine.roles.evaluators.measures import SelfConsistency
from engine.roles.evaluators.mixing import Mixed
from engine.roles.evaluators.prompted import Score
from engine.roles.policies.moves import SampledPolicy


class LatsSettings(UctSettings):
    weight: Annotated[
        float,
        about(
            "The weight of the model's score in a node's value. The rest of the weight goes to "
            "self-consistency.",
            0,
            1,
        ),
    ] = 0.5
    threshold: Annotated[
        float,
        about(
            "If an answer cannot be checked, it counts as a success when its value reaches this "
            "threshold."
        ),
    ] = 0.8


def language_agent_tree_search(search: Search, settings: LatsSettings) -> Result:
    while next_iteration(search, settings.iterations):
        node = yield from select_leaf(search, settings.exploration)
        if not is_terminal(search, node):
            children = yield from expand_leaf(search, node)
            yield from reward(search, children)
            node = (yield from pick_best(search, choices(node))) or node
        end = yield from guided_rollout(search, node)
        result = yield from feedback(search, end)
        yield from back_up(search, end, result, settings.backup, settings.discount)
        if succeeded(search, end, result, settings.threshold):
            return end
        yield from reflect(search, end)
    return (yield from best_answer(search))


METHODS = [
    Method(
        name="lats",
        title="LATS",
        summary="MCTS that tries sampled moves in the real environment, evaluates the results, "
        "reflects on each failure, and stops at the first success.",
        family="MCTS",
        position=141,
        citation="Language Agent Tree Search Unifies Reasoning, Acting, and Planning in Language "
        "Models (2024)",
        differs="The policy gives a move without a thought before it (policy=react adds one). "
        "Prompts repeat the last three reflections, not the failed attempts. No oracle says "
        "whether an answer is right: the model's own score is used instead, or for code the "
        "public tests. A rollout that reaches an answer stays in the tree, so that the best can "
        "be chosen. A rollout backpropagates its final reward, not the mean of the values along "
        "it.",
        table7=Table7("both", "yes", "UCT", "environment, TES", "2023-10"),
        home="shop",
        algorithm=language_agent_tree_search,
        settings=LatsSettings,
        policy=SampledPolicy(breadth=5),
        evaluator=Mixed(Score(), SelfConsistency()),
        value_name="Q",
        traits=(Trait.BACKS_UP,),
        round=ITERATION,
        part_settings=("selection", "discount", "weight"),
    ),
]
