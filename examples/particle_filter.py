from typing import Annotated

from searchlens import kit
from searchlens.kit import about, advance, end, evaluate, first_goal, next_level, resample


class Settings(kit.MethodSettings):
    size: Annotated[int, about("How many particles are followed at once.", 1, 1000)] = 8
    sharpness: Annotated[float, about("A particle's weight is its value to this power.", 0, 20)] = 2


def particle_filter(search, settings):
    particles = [search.root] * settings.size
    while next_level(search, particles):
        particles = yield from advance(search, particles)
        yield from evaluate(search, particles)
        if goal := first_goal(search, particles):
            return goal
        weights = [max(node.value or 0, 0) ** settings.sharpness for node in particles]
        particles = yield from resample(search, particles, weights, settings.size)
    return end(search, "No particle reached the goal")


METHODS = [
    kit.Method(
        name="my-particles",
        title="My particle filter",
        summary="Every particle makes one move. Good ones are copied, and poor ones die out.",
        algorithm=particle_filter,
        settings=Settings,
        policy=kit.SampledPolicy(breadth=1),
        evaluator=kit.Score(),
    )
]
