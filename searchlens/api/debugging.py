"""The debugger's part of the public Python API."""

from collections.abc import Mapping, Sequence
from typing import Any

from engine.analysis import costs
from engine.analysis.deviations import deviations_of
from engine.analysis.ground_truth import marks_of
from engine.errors import BadInput
from searchlens.api.handle import Run, open_run
from searchlens.api.progress import progress_bar, work_on
from searchlens.config.keys import ApiKey
from searchlens.debugging import comparing, diagnosing, proof, repair
from searchlens.debugging.requests import ask_again, find_call
from searchlens.debugging.text_search import find_text
from searchlens.location import DatabasePath, open_database
from searchlens.running.connection import PerRole
from searchlens.running.evidence import story_of, truth_of, watch
from storage.runs import RunInfo

Ids = Sequence[int | str] | int | str


def why(
    run: Run | str,
    *,
    good: Ids = (),
    solution: Sequence[Any] | str | None = None,
    fix: bool | None = None,
    repeats: int = 0,
    price: Any = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
) -> dict[str, Any]:
    """Where and by whom a run was lost. Only `fix=True` calls a real model to test it."""
    run, rate = open_run(run, db=db), costs.read_price(price)
    database, info = run._database, run._info()
    repair.check_repeats(repeats)
    marked = [good] if isinstance(good, int | str) else list(good)
    truth = truth_of(info, story_of(database, info), marked, solution)
    found = diagnosing.diagnose(info, truth)
    planned = repair.plan_repair(database, info, truth, found)
    result = diagnosing.as_json(found) | {"fix": planned and planned.what}
    result |= dict.fromkeys(["fix_run", "fix_status", "next", "repeats", "estimate"])
    if not planned or fix is False:
        return result
    if not fix and repair.calls_a_real_model(info):
        return result | {"estimate": repair.estimate(info, truth, planned, 1 + 2 * repeats, rate)}

    def work(branch: RunInfo) -> None:
        work_on(database, branch.id, api_key, stop_at=None)

    result |= proof.prove(database, info, planned, work, api_key)
    if repeats:
        result["repeats"] = proof.repeat(database, info, planned, repeats, work, api_key)
    return result


def causes(
    task: str = "", method: str = "", *, branches: bool = False, db: DatabasePath = None
) -> list[dict[str, Any]]:
    """Why the stored runs failed, by task, method and model."""
    database = open_database(db)
    runs = diagnosing.unsolved_runs(
        database, task.strip().lower(), method.strip().lower(), branches
    )
    with progress_bar("Diagnosing", "runs", len(runs)) as bar:
        return diagnosing.tally(database, runs, bar.update)


def compare(one: Run | str, other: Run | str, *, db: DatabasePath = None) -> dict[str, Any]:
    """Where two runs of one database first differ, and their differing settings and prompts."""
    one = open_run(one, db=db)
    other = open_run(other, db=db or one._database.path)
    if one._database.path != other._database.path:
        raise BadInput("The two runs are in different databases. Export one, and import it.")
    return comparing.compare(one._database, one._info(), other._info())


def deviations(run: Run | str, *, db: DatabasePath = None) -> list[dict[str, Any]]:
    """The steps at which a run departs from textbook search."""
    run = open_run(run, db=db)
    found = deviations_of(truth_of(info := run._info(), story_of(run._database, info)))
    return [
        each._asdict() | {"node": None if each.node is None else str(each.node)} for each in found
    ]


def find(
    run: Run | str,
    text: str | None = None,
    *,
    breakpoints: Sequence[str] | str = (),
    db: DatabasePath = None,
) -> list[dict[str, Any]]:
    """The states, replies and prompts that hold a text, and the steps that meet a breakpoint."""
    run = open_run(run, db=db)
    database, info = run._database, run._info()
    stops = [breakpoints] if isinstance(breakpoints, str) else breakpoints
    found = [] if stops and text is None else find_text(story_of(database, info), text or "")
    return found + [
        {"in": "step", "step": step, "excerpt": reason, "call": None}
        | {"node": None if node is None else str(node)}
        for step, node, reason in (watch(database, info, stops)[1] if stops else [])
    ]


def reask(
    run: Run | str,
    call: int | str,
    times: int = 3,
    *,
    prompt: str | None = None,
    model: str | None = None,
    params: Mapping[str, Any] | None = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
) -> list[dict[str, Any]]:
    """New replies to one call. They are not stored until one is given to `branch`."""
    run = open_run(run, db=db)
    database, info = run._database, run._info()
    asked = find_call(database, info, call)
    return ask_again(database, info, asked, times, prompt, model, base_url, api_key, params=params)


def stats(run: Run | str, *, price: Any = None, db: DatabasePath = None) -> dict[str, Any]:
    """Calls, tokens, time and cost by role; each node's truth; and the scores against it."""
    run, rate = open_run(run, db=db), costs.read_price(price)
    truth = truth_of(info := run._info(), story_of(run._database, info))
    return {
        "roles": costs.usage(truth.story.calls.values(), rate),
        "calibration": costs.calibration(truth),
        "truth": {str(id): mark for id, mark in enumerate(marks_of(truth))},
    }
