"""The diagnosis of a stored run, and the causes of many."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from engine.analysis import finding as causes
from engine.analysis.diagnosis import Diagnosis
from engine.analysis.finding import CAUSES, Finding
from engine.analysis.reply_faults import server_fault
from engine.analysis.story import Story
from engine.analysis.truth import GroundTruth, Truth
from engine.searchbench import failures
from engine.tasks.blocksworld import Blocksworld
from searchlens.debugging.evidence import story_of, truth_of
from storage.database import Database
from storage.runs import RunInfo, all_runs

UNSOLVED = ("failed", "budget", "error")
UNKNOWN = "unknown"
_known: dict[tuple[str, str, str], str] = {}


def diagnose(run: RunInfo, truth: Truth) -> Finding:
    if run.display.evolution:
        said = "Its nodes are heuristics. Open one of their searches, and diagnose that."
        return Finding(None, said)
    if run.spec.program:
        return Finding(None, "This replays a program's heap. Diagnose the run that it came from.")
    if run.status == "failed" and any(step.change.attempt for step in truth.story.steps):
        return _of_a_whole_answer(run, truth.story)
    if run.status in UNSOLVED and (found := _of_a_translation(truth)):
        return found
    rounds = run.spec.settings_at(math.inf).get("iterations", math.inf)
    return Diagnosis(truth, run.status, run.message, rounds).find()


def _of_a_translation(truth: Truth) -> Finding | None:
    """A planner is exact, so it can only fail on a problem that the model wrote wrongly."""
    story = truth.story
    if not (isinstance(truth, GroundTruth) and isinstance(truth.task, Blocksworld)):
        return None
    if (
        not story.display.origin
        and len(story.steps) > 1
        and story.steps[1].change.phase == "observe"
    ):
        for call in story.calls_in(1, "policy"):
            if story.reading(call) != truth.task.in_words().replace("\n", " "):
                said = "The model's PDDL is not the problem that was posed."
                if fault := server_fault(call):
                    return Finding(causes.SERVER, f"{said} The server {fault}.", 1, 0, [call])
                return Finding(causes.POLICY, said, 1, 0, [call])
    return None


def _of_a_whole_answer(run: RunInfo, story: Story) -> Finding:
    """SearchBench's methods make no tree of moves: the last reply decides."""
    tries = [(n, step.change.attempt) for n, step in enumerate(story.steps) if step.change.attempt]
    step, attempt = tries[-1]
    verdict = next(step.why.verdict for step in story.steps if step.why.verdict)
    if verdict.best_cost == float("inf"):
        return Finding(causes.UNSOLVABLE, "No sequence of moves solves this instance.", 0, 0)
    # A second stage only copies the instance in, so a wrong answer may be the first's.
    suspects = [story.calls[attempt.call]]
    if attempt.stage == 2:
        parent = story.tree[attempt.node]["parent"]
        suspects += story.calls_about(parent, "policy")
    found = Finding(causes.POLICY, run.message, step, attempt.node, suspects)
    if verdict.failure == failures.INCOMPLETE and (fault := server_fault(suspects[0])):
        found.cause, found.explanation = causes.SERVER, f"{run.message} The server {fault}."
    elif verdict.failure == failures.KILLED:
        found.cause, found.setting = causes.BUDGET, "seconds"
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
