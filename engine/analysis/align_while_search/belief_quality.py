"""An agent's beliefs beside the exact posterior, and beside where the thing really is."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from engine.probability import Distribution, divergence, entropy
from engine.record.replay import fold
from engine.record.steps import Change, beliefs_in
from engine.tasks.hiding import HidingTask

# Changes smaller than these are rounding, and no error.
SHARPER, FURTHER = 0.05, 0.01


class Frame(Struct):
    """One recorded belief, judged."""

    step: int
    checks: int
    entropy: float
    # Where the thing is, and the belief in that type of place.
    place: str | None
    on_truth: float
    # None where the world's own distribution is unknown.
    posterior: Distribution | None = None
    posterior_entropy: float | None = None
    divergence: float | None = None
    confident_error: bool = False


class Stop(Struct):
    """Where the agent stood after a real move, and the places that it had seen."""

    step: int
    position: tuple[float, float]
    seen: dict[str, list[str]]


def real_states(task: HidingTask[Any], changes: Sequence[Change]) -> dict[int, tuple[int, Any]]:
    """For each node that the agent really reached, the step and the state."""
    tree, states = fold(changes), {0: (0, task.initial)}
    for step, change in enumerate(changes):
        for node in (tree[id] for id in change.focus if change.phase == "act" and id not in states):
            before = states.get(node["parent"])
            if move := before and task.apply(before[1], node["action"]):
                states[node["id"]] = step, move.state
    return states


def route_of(task: HidingTask[Any], changes: Sequence[Change]) -> list[Stop]:
    return [
        Stop(
            step,
            task.position_of(state),
            {place: list(things) for place, things in task.sights(state).items()},
        )
        for step, state in real_states(task, changes).values()
    ]


def frames_of(task: HidingTask[Any], changes: Sequence[Change]) -> list[Frame]:
    states, frames, last = real_states(task, changes), list[Frame](), None
    for step, checks, belief in beliefs_in(changes):
        place, held = task.whereabouts(belief.target), belief.distribution
        frame = Frame(step, checks, entropy(held), place, held.get(task.type_of(place) or "", 0))
        if belief.node in states and (
            odds := task.posterior(states[belief.node][1], belief.target)
        ):
            frame.posterior = task.by_type(odds)
            frame.posterior_entropy = entropy(frame.posterior)
            frame.divergence = divergence(held, frame.posterior)
        if last and last.target == belief.target and not (last.found or belief.found):
            frame.confident_error = is_confident_error(frames[-1], frame)
        frames.append(frame)
        last = belief
    return frames


def is_confident_error(before: Frame, now: Frame) -> bool:
    """Entropy fell, to below what the evidence allows, while the belief drifted from the posterior.

    Without a posterior: entropy fell, and so did the belief in the place where the thing is.
    """
    if now.entropy > before.entropy - SHARPER:
        return False
    if now.divergence is None or before.divergence is None or now.posterior_entropy is None:
        return now.place is not None and now.on_truth < before.on_truth - FURTHER
    return (
        now.entropy < now.posterior_entropy - SHARPER
        and now.divergence > before.divergence + FURTHER
    )
