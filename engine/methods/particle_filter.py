"""Particle filtering: chains are copied or dropped by lot, with the odds of being right."""

from collections.abc import Sequence
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import DepthSettings, about
from engine.methods.method import LEVEL, Method, Result
from engine.procedures.answers import best_answer
from engine.procedures.evaluate import evaluate
from engine.procedures.population import draw_by_weight, move_each
from engine.procedures.select import first_success, next_level
from engine.record.spec import Trait
from engine.roles.evaluators.prompted import Correctness
from engine.roles.policies.moves import SampledPolicy

# No reward counts as nearer than this to 0 or to 1.
MARGIN = 1e-7


class ParticleSettings(DepthSettings):
    particles: Annotated[
        int, about("How many particles (chains) are followed at the same time.", 1, 1000)
    ] = 8


def particle_filter(search: Search, settings: ParticleSettings) -> Result:
    particles = [search.root] * settings.particles
    while next_level(search, particles):
        particles = yield from move_each(search, particles)
        yield from evaluate_new(search, particles)
        if goal := first_success(search, particles):
            return goal
        weights = weigh(particles)
        particles = yield from draw_by_weight(search, particles, weights, settings.particles)
    return (yield from best_answer(search))


def odds(reward: float) -> float:
    return reward / (1 - reward)


def weigh(particles: Sequence[Node]) -> list[float]:
    rewards = (node.value if node.value and node.value > 0 else 0 for node in particles)
    return [odds(min(max(reward, MARGIN), 1 - MARGIN)) for reward in rewards]


def evaluate_new(search: Search, particles: Sequence[Node]) -> Steps[None]:
    """A chain that has ended keeps its last reward."""
    return evaluate(
        search, [node for node in particles if node.value is None and not node.unparsed]
    )


METHODS = [
    Method(
        name="particle-filter",
        title="Particle filtering",
        summary="Each particle (a chain of steps) takes one step. Then the particles are "
        "resampled, with weights from the reward model. So a good chain tends to be copied, but a "
        "poor one can still survive.",
        family="Beam",
        position=105,
        citation="A Probabilistic Inference Approach to Inference-Time Scaling of LLMs using "
        "Particle-Based Monte Carlo Methods (2025)",
        link="https://arxiv.org/abs/2502.01618",
        differs="It follows the authors' library, its-hub 1.2. The reward is the model's own "
        "probability that the last step is correct; evaluator=prm uses a trained process reward "
        "model. Particles with the same steps are scored once. There is no particle Gibbs, and no "
        "annealing.",
        unconfirmed="The paper's own settings were not compared with the library's.",
        home="word-problem",
        algorithm=particle_filter,
        settings=ParticleSettings,
        policy=SampledPolicy(breadth=1),
        evaluator=Correctness(),
        value_name="reward",
        round=LEVEL,
        traits=(Trait.BEAM,),
        formulas=(odds,),
        symbols={"weigh": "the odds of each particle's last reward"},
    )
]
