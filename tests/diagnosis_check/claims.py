"""Tests each sentence of a diagnosis, and its step. A sentence with no test is an error."""

import math
import re

# Importing them registers their tests.
from tests.diagnosis_check import choice_claims, ending_claims, move_claims  # noqa: F401
from tests.diagnosis_check.sentences import (
    CLAIMS,
    NODE,
    FalseClaim,
    is_whole_attempt,
    node_in,
    require,
)


def check_claims(run, found):
    """Returns the names of the claims that were tested."""
    rest, tested = found["explanation"], []
    rest = rest.removeprefix(run.message).strip() if run.status == "budget" else rest
    while rest:
        for pattern, test in CLAIMS:
            if said := pattern.match(rest):
                parts = [node_in(x) if x and re.fullmatch(NODE, x) else x for x in said.groups()]
                test(run, found, *parts)
                rest = rest[said.end() :]
                tested.append(test.__name__)
                break
        else:
            raise FalseClaim(f"no test for: {rest}")
    _check_the_step(run, found, tested)
    return tested


def _check_the_step(run, found, tested):
    """Unless the diagnosis says what was left, no good line went on after the step."""
    step, node = found["lost_at"], found["node"] and int(found["node"])
    require(0 <= found["fault_at"] <= step < len(run.steps), "the steps are out of order")
    if found["cause"] == "budget":
        rounds = sum(step["phase"] == "backup" for step in run.steps)
        used_up = rounds >= run.spec["settings"].get("iterations", math.inf)
        said = run.status == "budget" or re.search("iteration|budget", run.message)
        require(used_up or said, "no budget ran out")
        require(step >= len(run.steps) - 2, "the budget ran out later")
    says_more = {"further_left", "no_later_move", "ended_on_it", "near", "right_answer"}
    if says_more & set(tested) or is_whole_attempt(run) or found["cause"] == "budget":
        return
    if re.search(
        "never selected again|was abandoned|answer given|led the search", found["explanation"]
    ):
        return
    if {"mistranslated", "too_deep", "stopped_while", "goal_not_taken"} & set(tested):
        return
    for id in filter(run.is_good, run.nodes):
        if not any(map(run.is_good, run.children.get(id, []))):
            just_asked = run.steps[step]["phase"] == "expand" and step in run.taken(id)
            is_open = run.at(id, "status", step, "open") == "open" and not just_asked
            later = run.born[id] > step or is_open
            require(not later, f"node {id} was good, and in play after step {step} (lost: {node})")
