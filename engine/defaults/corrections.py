"""The corrected search rules and readings of replies: all that may stop a run re-executing."""

from typing import NamedTuple

from engine.spec import Spec


class Correction(NamedTuple):
    # The methods or tasks whose runs it can change.
    affects: tuple[str, ...]
    what: str


# Only ever added to at the end: a run stores how many of them applied to it when it began.
CORRECTIONS: list[Correction] = []


def corrections_of(task: str, method: str) -> list[str]:
    return [each.what for each in CORRECTIONS if task in each.affects or method in each.affects]


def corrected_since(spec: Spec) -> list[str]:
    return (
        corrections_of(spec.task, spec.method)[spec.defaults.corrections :] if spec.defaults else []
    )
