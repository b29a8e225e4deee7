"""ReflAct: ReAct, whose thought is about the state and the goal, and not about the next move."""

from dataclasses import replace

from engine.core.model import Question
from engine.methods.baselines import NO_EXAMPLES, REACT
from engine.models.simulated.mind import Mind, answers
from engine.roles.policies.moves import ReactPolicy


class ReflectingPolicy(ReactPolicy):
    name = "reflact"
    about = "One call compares the state with the goal, and a second call chooses a move."
    thinking = "state_and_goal"


@answers
def state_and_goal(mind: Mind, question: Question) -> str:
    return "(simulated) Part of the goal is still missing."


METHODS = [
    replace(
        REACT,
        name="reflact",
        title="ReflAct",
        summary="Before each real move, the model describes the current state and what is still "
        "missing for the goal.",
        position=207,
        citation="ReflAct: World-Grounded Decision Making in LLM Agents via Goal-State Reflection "
        "(2025)",
        link="https://arxiv.org/abs/2505.15182",
        differs=f"{NO_EXAMPLES} The reflection and the move are two calls, and later prompts do "
        "not repeat the reflection. It gives up after three rejected moves in a row.",
        unconfirmed="It follows the paper's abstract. The authors' code was not found.",
        policy=ReflectingPolicy(breadth=1),
    )
]
