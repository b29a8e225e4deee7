"""The corrected search rules and readings of replies: all that may stop a run re-executing."""

from typing import NamedTuple

from engine.record.spec import Spec
from engine.registry import PLUGGED_IN


class Correction(NamedTuple):
    # The methods or tasks whose runs it can change.
    affects: tuple[str, ...]
    what: str
    # Whether the task's judge may now reject a solution that it accepted.
    changes_verdicts: bool = False


# The methods that ask for whole plans.
PLANNERS = ("io", "cot", "cot-sc", "best-of-n", "self-refine", "rstar", "q-star", "toolchain-star")
PLUG_IN = "any plug-in's method"
TEXT_TASKS = ("word-problem", "sub-questions", "calculator", "custom")

# Only ever added to at the end: a run stores how many of them applied to it when it began.
CORRECTIONS = [
    Correction(("llm-astar",), "a waypoint is passed whenever it is a neighbour, new or not"),
    Correction(("rest-mcts",), "a step from which the goal is called impossible is worth 0"),
    Correction(("beam-llm",), "a chain's value is the geometric mean of its scores"),
    Correction(("lats",), "rollouts are kept out of the tree"),
    Correction(("rstar",), "no sub-question follows a one-step thought"),
    Correction(("pg-td",), "an empty reply from a model that was thinking does not end a program"),
    Correction(
        ("mcts", "rap", "rstar", "ts-llm", "rest-mcts", "llm-mcts", "mc-dml", "gdp-zero"),
        "a node that you force is part of the answer, however few its visits",
    ),
    Correction(PLANNERS, "a plan is found among a reply's summaries, and is not cut at 200 lines"),
    Correction(("blocksworld",), "more ways of wording a move are read"),
    Correction(
        TEXT_TASKS, "questions and answers are read whole, with fractions and formulas", True
    ),
    Correction(
        ("knowledge-graph",), "names keep their signs, and quotes and headers are read", True
    ),
    Correction(("grid",), "water on a Moving AI map can be crossed from water"),
    Correction(("llm-astar",), "cells in the explanation after the waypoints are not waypoints"),
    Correction(("game24",), "an answer that is one expression is read as its moves"),
    Correction(
        (PLUG_IN,),
        "a plug-in method's own settings, such as samples, reach its parts only if it "
        "lists them in part_settings",
    ),
    Correction(("knowledge-graph",), "more headers are read, and a repeated one is no triple"),
]


def corrections_of(task: str, method: str) -> list[str]:
    names = {task, method, *(PLUG_IN for own in PLUGGED_IN["METHODS"] if own.name == method)}
    return [each.what for each in CORRECTIONS if names.intersection(each.affects)]


def judge_corrected_since(spec: Spec) -> bool:
    since = corrected_since(spec)
    return any(each.changes_verdicts for each in CORRECTIONS if each.what in since)


def corrected_since(spec: Spec) -> list[str]:
    return (
        corrections_of(spec.task, spec.method)[spec.defaults.corrections :] if spec.defaults else []
    )
