"""The debugger's part of the public Python API."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from engine.analysis import costs
from engine.analysis.deviations import deviations_of
from engine.analysis.ground_truth import marks_of
from engine.errors import BadInput, unknown
from searchlens.api.handle import Run, open_run
from searchlens.api.progress import progress_bar, work_on
from searchlens.api.recording import announce
from searchlens.config.keys import ApiKey
from searchlens.debugging import comparing, proof, repair
from searchlens.debugging.advice import advice_on
from searchlens.debugging.causes import tally, unsolved_runs, worth_sampling
from searchlens.debugging.continuing import Asking
from searchlens.debugging.investigating import Inquiry, correct_key, cost_words
from searchlens.debugging.report import report_json, report_on
from searchlens.debugging.requests import ask_again, find_call
from searchlens.debugging.rollouts.budget import Budget
from searchlens.debugging.text_search import find_text
from searchlens.debugging.thinking import open_thinking
from searchlens.location import DatabasePath, open_database
from searchlens.recording.runs import program_of
from searchlens.running.connection import PerRole
from searchlens.running.evidence import story_of, truth_of, watch
from storage.database import Database
from storage.investigations import read_investigation
from storage.runs import RunInfo
from storage.sweeps import all_sweeps

Ids = Sequence[int | str] | int | str


def why(
    run: Run | str,
    *,
    good: Ids = (),
    solution: Sequence[Any] | str | None = None,
    fix: bool | None = None,
    repeats: int = 0,
    rollouts: int = 0,
    judge: bool = False,
    gold: str | None = None,
    model: PerRole = None,
    params: Mapping[str, Any] | None = None,
    estimate_only: bool = False,
    price: Any = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
    **limits: float | None,
) -> dict[str, Any]:
    """Find the step that lost a run and its cause, and test that with a repaired branch.

    Without ground truth, you can name `good` nodes or give a known `solution`. `rollouts=N`
    finishes the run again up to N times from each step that it tests, and `judge=True` asks a model
    for its opinion. `gold` corrects the expected answer. `repeats` makes that many pairs of
    branches, with and without the repair.

    A real model is called only for `rollouts`, for `judge`, or to test a repair with `fix=True`.
    `fix=False` makes no repair.
    """
    run, rate = open_run(run, db=db), costs.read_price(price)
    database, info = run._database, run._info()
    repair.check_repeats(repeats)
    marked = [good] if isinstance(good, int | str) else list(good)
    truth = truth_of(info, story_of(database, info), marked, solution)
    if gold is not None:
        correct_key(database, info, str(gold))
    asking = Asking(model, params or {}, base_url, api_key)
    bought = _inquire(database, [info], rollouts, judge, asking, limits, rate, estimate_only)
    report = report_on(info, truth, read_investigation(database, info))
    planned = repair.plan_repair(database, info, truth, report.finding)
    result = report_json(report) | bought | {"fix": planned and planned.what}
    result["advice"] = advice_on(database, info, report.finding)
    result |= dict.fromkeys(["fix_run", "fix_status", "next", "repeats", "estimate"])
    if not planned or fix is False or estimate_only:
        return result
    if not fix and repair.calls_a_real_model(info):
        return result | {"estimate": repair.estimate(info, truth, planned, 1 + 2 * repeats, rate)}

    def work(branch: RunInfo) -> None:
        work_on(database, branch.id, api_key, stop_at=None)

    result |= proof.prove(database, info, planned, work, api_key)
    if repeats:
        result["repeats"] = proof.repeat(database, info, planned, repeats, work, api_key)
    return result


def _inquire(
    database: Database,
    runs: Sequence[RunInfo],
    rollouts: int,
    judge: bool,
    asking: Asking,
    limits: Mapping[str, Any],
    price: costs.Price | None,
    estimate_only: bool,
) -> dict[str, Any]:
    """States the cost, and then buys the evidence. Returns what was expected and what it took."""
    budget = Budget(limits)
    if not (rollouts or judge):
        if asking.model or asking.params or asking.base_url or estimate_only:
            raise BadInput(
                "--model and --estimate only apply with --rollouts N or --judge. Add one of those."
            )
        return {"expected": None, "new_calls": 0}
    inquiry = Inquiry(database, runs, rollouts, judge, asking, budget)
    if (expected := inquiry.estimate(price))["calls"] or estimate_only:
        print(cost_words(expected), file=sys.stderr)
    if not estimate_only:
        for program in filter(None, (program_of(database, run) for run in runs if rollouts)):
            announce(program)
        with progress_bar("Sampling", "calls") as bar:
            budget.on_change = lambda: bar.update(budget.calls - bar.n)
            try:
                inquiry.work()
            except KeyboardInterrupt as stop:
                stop.add_note("Run the same command again to continue; no call is repeated.")
                raise
        if budget.stopped:
            print(budget.stopped, file=sys.stderr)
    return {"expected": expected, "new_calls": budget.calls}


def causes(
    task: str = "",
    method: str = "",
    *,
    branches: bool = False,
    sweep: str = "",
    rollouts: int = 0,
    judge: bool = False,
    model: PerRole = None,
    params: Mapping[str, Any] | None = None,
    estimate_only: bool = False,
    price: Any = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
    **limits: float | None,
) -> list[dict[str, Any]]:
    """Count why the stored runs failed, by task, method and model.

    `branches=True` includes branches, and `sweep` keeps only the runs of that sweep. `rollouts` and
    `judge` are as in `why`, with one budget for all the runs.
    """
    database = open_database(db)
    runs = unsolved_runs(database, task.strip().lower(), method.strip().lower(), branches)
    if sweep:
        own = _runs_of_sweep(database, sweep.strip())
        runs = [run for run in runs if run.id in own]
    asking, rate = Asking(model, params or {}, base_url, api_key), costs.read_price(price)
    wanted = worth_sampling(database, runs) if rollouts or judge else []
    _inquire(database, wanted, rollouts, judge, asking, limits, rate, estimate_only)
    with progress_bar("Diagnosing", "runs", len(runs)) as bar:
        return tally(database, runs, bar.update)


def _runs_of_sweep(database: Database, reference: str) -> set[str]:
    sweeps = all_sweeps(database)
    for sweep in sweeps:
        if sweep.name == reference or sweep.id.startswith(reference):
            return {cell.run for cell in sweep.cells}
    raise unknown("sweep", reference, [sweep.name for sweep in sweeps])


def thinking(run: Run | str, call: int | str | None = None, *, db: DatabasePath = None) -> Run:
    """Turn the thinking behind one reply into a run whose nodes are its thoughts."""
    run = open_run(run, db=db)
    return Run(run._database, open_thinking(run._database, run._info(), call).id)


def compare(one: Run | str, other: Run | str, *, db: DatabasePath = None) -> dict[str, Any]:
    """Find the first step at which two runs differ, and the settings and prompts that differ."""
    one = open_run(one, db=db)
    other = open_run(other, db=db or one._database.path)
    if one._database.path != other._database.path:
        raise BadInput("The two runs are in different databases. Export one, and import it.")
    return comparing.compare(one._database, one._info(), other._info())


def deviations(run: Run | str, *, db: DatabasePath = None) -> list[dict[str, Any]]:
    """List the steps at which a run behaves differently from textbook search."""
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
    """List the states, replies and prompts that contain `text`, and the steps at breakpoints."""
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
    """Send one call's prompt again `times` times, and show how each reply is read.

    `prompt` and `model` replace the call's own. The replies are not stored: to use one, give it to
    `branch`.
    """
    run = open_run(run, db=db)
    database, info = run._database, run._info()
    asked = find_call(database, info, call)
    return ask_again(database, info, asked, times, prompt, model, base_url, api_key, params=params)


def stats(run: Run | str, *, price: Any = None, db: DatabasePath = None) -> dict[str, Any]:
    """Return calls, tokens, time and cost by role, and the evaluator's scores against the truth."""
    run, rate = open_run(run, db=db), costs.read_price(price)
    truth = truth_of(info := run._info(), story_of(run._database, info))
    return {
        "roles": costs.usage(truth.story.calls.values(), rate),
        "calibration": costs.calibration(truth),
        "truth": {str(id): mark for id, mark in enumerate(marks_of(truth))},
    }
