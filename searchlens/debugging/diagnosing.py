"""The diagnosis of a stored run, and the causes of many."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from engine.analysis.diagnosis import Diagnosis
from engine.analysis.diagnosis.finding import CAUSES, EVALUATOR, SEARCH, TIE, Finding
from engine.analysis.ground_truth import Truth
from engine.analysis.llm_planner import translation_fault
from engine.analysis.searchbench.diagnosis import whole_answer_fault
from searchlens.importing.inference.verdicts import verdict_in
from searchlens.running.evidence import story_of, truth_of
from storage.database import Database
from storage.runs import RunInfo, all_runs

UNSOLVED = ("failed", "budget", "error")
UNKNOWN = "unknown"
OWN_RANKING = "The cause is unknown: its calls do not show how it ranks nodes."
_known: dict[tuple[str, str, str], str] = {}


def diagnose(run: RunInfo, truth: Truth) -> Finding:
    if run.display.evolution:
        said = "Its nodes are heuristics. Open one of their searches, and diagnose that."
        return Finding(None, said)
    if run.spec.program:
        return Finding(None, "This replays a program's heap. Diagnose the run that it came from.")
    if run.status == "failed" and any(step.change.attempt for step in truth.story.steps):
        return whole_answer_fault(truth.story, run.message)
    if run.status in UNSOLVED and (found := translation_fault(truth)):
        return found
    rounds = run.spec.settings_at(math.inf).get("iterations", math.inf)
    found = Diagnosis(truth, run.status, run.message, rounds).find()
    return _of_inferred_tree(found) if run.display.inferred and found.cause else found


def _of_inferred_tree(found: Finding) -> Finding:
    """A program's rule for ranking is not in its calls. Only what any such rule gives is said."""
    one, other = (
        sorted(verdict.value for call in calls if (verdict := verdict_in(call.reply.text)))
        for calls in (found.calls, found.other_calls)
    )
    signs = {(a > b) - (a < b) for a, b in zip(one, other, strict=False)} - {0}
    is_paired = bool(one) and len(one) == len(other)
    holds = {TIE: is_paired and not signs, EVALUATOR: is_paired and len(signs) == 1, SEARCH: False}
    if not holds.get(found.cause or "", True):
        said = f"Node {found.node} was good, and the program did not go on from it. {OWN_RANKING}"
        found = Finding(None, said, found.lost_at, found.node)
    found.explanation += " This rests on the inferred tree."
    return found


def as_json(found: Finding) -> dict[str, Any]:
    call = found.calls[0] if found.calls else None
    return {
        "lost_at": found.lost_at,
        "fault_at": found.fault_at,
        "node": None if found.node is None else str(found.node),
        "cause": found.cause,
        "call": call and str(call.id),
        "explanation": found.explanation,
    }


def cause_of(database: Database, run: RunInfo) -> str:
    key = run.id, run.digest, run.status
    if key not in _known:
        _known[key] = diagnose(run, truth_of(run, story_of(database, run))).cause or UNKNOWN
    return _known[key]


def unsolved_runs(
    database: Database, task: str = "", method: str = "", branches: bool = False
) -> list[RunInfo]:
    return [
        run
        for run in all_runs(database)
        if run.status in UNSOLVED and not (run.display.evolution or run.spec.program)
        if (branches or not run.parent)
        if task in ("", run.spec.task) and method in ("", run.spec.method)
    ]


def tally(
    database: Database, runs: Sequence[RunInfo], on_each: Callable[[], object]
) -> list[dict[str, Any]]:
    """For each task, method and model, the runs lost to each cause."""
    groups: dict[tuple[str, str, str, bool], dict[str, str]] = {}
    for run in runs:
        key = run.spec.task, run.spec.recipe or run.spec.method, run.model, run.simulated
        groups.setdefault(key, {})[run.id] = cause_of(database, run)
        on_each()
    return [
        dict(zip(("task", "method", "model", "simulated"), key, strict=True))
        | {"causes": {name: Counter(found.values())[name] for name in (*CAUSES, UNKNOWN)}}
        | {"runs": found}
        for key, found in groups.items()
    ]
