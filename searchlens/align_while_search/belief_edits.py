"""Checks a branch's changes to a belief, or to the world, against the run as it stood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from engine.analysis.align_while_search.belief_quality import real_states
from engine.errors import BadInput, unknown
from engine.methods.align_while_search.replies import MAX_HYPOTHESES, MAX_HYPOTHESIS
from engine.probability import Distribution, normalised
from engine.record.align_while_search import Belief
from engine.record.spec import BeliefEdit, ForceCheck, MoveThing, SetBelief, SetHypotheses, Spec
from engine.record.steps import Change, beliefs_in
from engine.runner.specs import load_task
from engine.tasks.hiding import HidingTask
from engine.text import read_share, storable


@dataclass
class BeliefChanges:
    # New probabilities for some types of place. The others share what is left.
    belief: Mapping[str, float | str] = field(default_factory=dict)
    hypotheses: Sequence[str] | None = None
    check: str = ""
    # For each thing, its new place.
    move: Mapping[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.belief or self.check or self.move) or self.hypotheses is not None


def world_at(spec: Spec, changes: Sequence[Change]) -> tuple[HidingTask[Any], Any]:
    """The task with the things moved by then, and the agent's state after these steps."""
    earlier = [e for e in spec.interventions if getattr(e, "after", 0) < len(changes) - 1]
    task = load_task(msgspec.structs.replace(spec, interventions=earlier))
    if not isinstance(task, HidingTask):
        raise BadInput("This run has no beliefs. Use align-while-search.")
    return task, [*real_states(task, changes).values()][-1][1]


def belief_edits(spec: Spec, changes: Sequence[Change], wanted: BeliefChanges) -> list[BeliefEdit]:
    fork, (task, state) = len(changes) - 1, world_at(spec, changes)
    edits: list[BeliefEdit] = []
    if wanted.hypotheses is not None:
        _held(spec, changes)
        edits.append(SetHypotheses(fork, _hypotheses(wanted.hypotheses)))
    if wanted.belief:
        left = task.unseen_by_type(state)
        edits.append(
            SetBelief(fork, _belief(_held(spec, changes).distribution, wanted.belief, left))
        )
    if wanted.check:
        known = dict.fromkeys([*task.location_types(), *task.all_places()])
        edits.append(ForceCheck(fork, _named("place", wanted.check, list(known))))
    for thing, place in wanted.move.items():
        thing = thing.strip().lower()
        if (source := task.whereabouts(thing)) is None:
            raise BadInput(
                f"There is no '{thing[:40]}' in this world. Name the object that the agent is "
                "looking for."
            )
        if source not in task.unseen(state):
            raise BadInput(f"By step {fork} the agent has seen the {thing}. Branch earlier.")
        place = _named("place not yet seen:", place, task.unseen(state))
        task.relocate(thing, place)
        edits.append(MoveThing(fork, thing, place))
    return edits


def _held(spec: Spec, changes: Sequence[Change]) -> Belief:
    if "variant" not in spec.settings:
        raise BadInput(
            "This agent keeps no belief that could be edited; the belief shown is estimated from "
            "its choices. Force a check instead."
        )
    held = beliefs_in(changes)
    if not held or held[-1].belief.found:
        steps = [str(each.step) for each in held if not each.belief.found][-5:]
        advice = f"such as {', '.join(steps)}" if steps else "which `searchlens show` lists"
        raise BadInput(
            f"At step {len(changes) - 1} the agent is not looking for anything. Branch at a step "
            f"with a belief, {advice}."
        )
    return held[-1].belief


def _named(kind: str, name: str, known: list[str]) -> str:
    if (plain := " ".join(name.lower().split())) not in known:
        raise unknown(kind, name, known)
    return plain


def _hypotheses(given: Sequence[str]) -> list[str]:
    texts = [given] if isinstance(given, str) else given
    lines = [" ".join(line.split()) for text in texts for line in storable(text).splitlines()]
    lines = [line.removeprefix("- ") for line in lines if line]
    if len(lines) > MAX_HYPOTHESES or any(len(line) > MAX_HYPOTHESIS for line in lines):
        raise BadInput(
            f"Give at most {MAX_HYPOTHESES} hypotheses, of at most {MAX_HYPOTHESIS} characters."
        )
    return lines


def _belief(
    held: Distribution, given: Mapping[str, float | str], unseen: Mapping[str, float]
) -> Distribution:
    fixed = {
        _named("type of place", kind, list(held)): _probability(p) for kind, p in given.items()
    }
    if searched := [kind for kind, p in fixed.items() if p and not unseen[kind]]:
        raise BadInput(f"The agent has looked in every {searched[0]}. Give it 0, or force a check.")
    rest = {kind: held[kind] for kind in held if kind not in fixed and unseen[kind]}
    if rest and sum(fixed.values()) > 1 + 1e-9:
        raise BadInput(
            f"These probabilities add up to {sum(fixed.values()):g}. Their sum must be at most 1."
        )
    if not rest and not any(fixed.values()):
        raise BadInput(
            "Every probability is 0. Give at least one type of place a probability above 0."
        )
    spare = max(1 - sum(fixed.values()), 0)
    shared = {kind: spare * p for kind, p in (normalised(rest) if rest else {}).items()}
    return normalised(dict.fromkeys(held, 0.0) | shared | fixed)


def _probability(given: float | str) -> float:
    text = str(given).strip()
    if (value := read_share(text)) is None:
        raise BadInput(f"A probability must be from 0 to 1, such as 0.8 or 80%, not '{text[:20]}'.")
    return value
