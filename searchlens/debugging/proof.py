"""Runs the branches that test a diagnosis, and says what they show."""

from collections.abc import Callable
from typing import Any

from engine.text import count
from searchlens.config.keys import ApiKey
from searchlens.debugging.diagnosing import as_json, diagnose
from searchlens.debugging.repair import Repair, start_control, start_repair
from searchlens.running.evidence import story_of, truth_of
from storage.database import Database
from storage.runs import RunInfo, find_run

# Takes a stored run to its end.
Work = Callable[[RunInfo], object]


def _finished(database: Database, branch: RunInfo, work: Work) -> RunInfo:
    if branch.status != "budget":
        work(branch)
    return find_run(database, branch.id)


def prove(
    database: Database, run: RunInfo, repair: Repair, work: Work, api_key: ApiKey
) -> dict[str, Any]:
    branch = _finished(database, start_repair(database, run, repair, api_key), work)
    return outcome_of(database, branch)


def outcome_of(database: Database, branch: RunInfo) -> dict[str, Any]:
    later = None
    if branch.status not in ("solved", "finished"):
        later = as_json(diagnose(branch, truth_of(branch, story_of(database, branch))))
    return {"fix_run": branch.id, "fix_status": branch.status, "next": later}


def repeat(
    database: Database, run: RunInfo, repair: Repair, times: int, work: Work, api_key: ApiKey
) -> dict[str, Any]:
    solved = {"repaired": 0, "unrepaired": 0}
    for draw in range(1, times + 1):
        for arm, start in zip(solved, (start_repair, start_control), strict=True):
            branch = _finished(database, start(database, run, repair, api_key, draw), work)
            solved[arm] += branch.status == "solved"
    return {"times": times, **solved}


def outcome_words(what: str, result: dict[str, Any]) -> str:
    if result["fix_status"] == "solved":
        return f"With {what}, the run is solved."
    if not result["next"]:
        return (
            f"With {what}, the run reaches an answer, but there is no grader to say whether it is "
            "right."
        )
    cause, step = result["next"]["cause"], result["next"]["lost_at"]
    then = f"The next fault ({cause}, step {step}): " if cause else ""
    return f"With {what}, it is still not solved. {then}{result['next']['explanation']}"


def repeat_words(result: dict[str, Any]) -> str:
    return (
        f"Repeated {count(result['times'], 'time')} with new replies: {result['repaired']} solved "
        f"with the fix, and {result['unrepaired']} without."
    )
