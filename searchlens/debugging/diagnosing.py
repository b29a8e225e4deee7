"""The diagnosis of a stored run by the truth about its nodes."""

import math
from typing import Any

from engine.analysis.diagnosis import Diagnosis
from engine.analysis.diagnosis.finding import EVALUATOR, SEARCH, TIE, Finding
from engine.analysis.ground_truth import Truth
from engine.analysis.llm_planner import translation_fault
from engine.analysis.searchbench.diagnosis import whole_answer_fault
from engine.record.searchbench import LOG_ORIGIN
from searchlens.importing.inference.verdicts import verdict_in
from storage.runs import RunInfo

UNSOLVED = ("failed", "budget", "error")
OWN_RANKING = "The cause is unknown: the program's calls do not show how it ranks nodes."


def diagnose(run: RunInfo, truth: Truth) -> Finding:
    if run.display.evolution:
        said = (
            "This run's nodes are heuristics, not search states. Open one of the searches that "
            "used them, and diagnose that."
        )
        return Finding(None, said)
    if run.spec.program:
        return Finding(
            None, "This run only replays a program's heap. Diagnose the run that it came from."
        )
    if run.display.origin == LOG_ORIGIN and run.status == "finished":
        return Finding(None, f"{run.message} `searchlens profile {run.id}` runs it.")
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
        said = (
            f"Node {found.node} was good, and the program did not continue from it. {OWN_RANKING}"
        )
        found = Finding(None, said, found.lost_at, found.node)
    found.explanation += (
        " This diagnosis depends on a tree that was inferred from the program's calls."
    )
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
