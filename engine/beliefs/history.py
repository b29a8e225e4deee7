"""The beliefs that a run's steps recorded."""

from collections.abc import Iterable
from typing import NamedTuple

from engine.record import Belief, Change


class Held(NamedTuple):
    step: int
    # How many checks had been made by then.
    checks: int
    belief: Belief


def beliefs_in(changes: Iterable[Change]) -> list[Held]:
    held, checks = [], 0
    for step, change in enumerate(changes):
        checks += bool(change.look)
        if change.belief:
            held.append(Held(step, checks, change.belief))
    return held
