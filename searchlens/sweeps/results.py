"""A sweep's runs, and its table: a row for each task, method, model and choice of settings."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from engine.analysis.statistics import students_t, wilson
from engine.record.spec import Limits
from engine.strict_json import dumps
from searchlens.exporting.figures import to_csv
from searchlens.viewing.summaries import summary
from storage.database import Database
from storage.runs import ENDED, RunInfo, runs_by_id
from storage.sweeps import SweepInfo

Record = dict[str, Any]
# Student's t at 97.5% where its series is too rough.
FEW = {1: 12.706, 2: 4.303, 3: 3.182}


def is_complete(run: RunInfo | None, limits: Limits) -> bool:
    """It ended, or used a run's whole budget. One cut short by the sweep's budget has not."""
    if not run or run.deleted:
        return False
    names = ("max_steps", "max_calls", "max_tokens")
    had_all = all(getattr(run.limits, name) >= getattr(limits, name) for name in names)
    return run.status in ENDED or (run.status == "budget" and had_all)


def summaries(
    database: Database, sweep: SweepInfo, limits: Limits, new_calls: Mapping[str, int]
) -> list[Record]:
    stored = runs_by_id(database, (cell.run for cell in sweep.cells))
    return [
        summary(run, new_calls.get(run.id, 0))
        | {
            "problem": cell.problem,
            "varied": cell.varied,
            "complete": is_complete(run, limits),
        }
        for cell in sweep.cells
        if (run := stored.get(cell.run)) and not run.deleted
    ]


def _mean(values: Sequence[float]) -> Record:
    mean, degrees = fmean(values), len(values) - 1
    if not degrees:
        return {"value": mean, "low": None, "high": None}
    half = (FEW.get(degrees) or students_t(degrees)) * stdev(values) / math.sqrt(len(values))
    return {"value": mean, "low": max(mean - half, 0), "high": mean + half}


def rows_of(runs: Sequence[Record]) -> list[Record]:
    groups: dict[str, list[Record]] = {}
    for run in (run for run in runs if run["complete"]):
        key = dumps([run[name] for name in ("problem", "method", "model", "varied")])
        groups.setdefault(key, []).append(run)
    rows = [_row(group) for group in groups.values()]
    for row in rows:
        rivals = [other for other in rows if other["problem"] == row["problem"] and other["solved"]]
        row["pareto"] = [
            cost for cost in ("calls", "tokens") if row["solved"] and _unbeaten(row, rivals, cost)
        ]
    return sorted(rows, key=lambda row: row["problem"])


def _row(group: list[Record]) -> Record:
    judged = [run["status"] == "solved" for run in group]
    first, unjudged = group[0], any(run["status"] == "finished" for run in group)
    solved = None if unjudged else wilson(judged)
    return {
        **{name: first[name] for name in ("task", "problem", "model", "simulated", "varied")},
        "method": first["recipe"] or first["method"],
        "runs": [run["id"] for run in group],
        "solved": solved and {"value": solved.value, "low": solved.low, "high": solved.high},
        **{name: _mean([run[name] for run in group]) for name in ("calls", "tokens")},
    }


def _unbeaten(row: Record, rivals: list[Record], cost: str) -> bool:
    """No other solves at least as much for at most as much, and is better in one of the two."""
    own = row["solved"]["value"], -row[cost]["value"]
    others = ((each["solved"]["value"], -each[cost]["value"]) for each in rivals)
    return not any(other != own and other[0] >= own[0] and other[1] >= own[1] for other in others)


def settings_words(row: Record) -> str:
    return ", ".join(f"{name}={value}" for name, value in row["varied"].items())


def with_interval(figure: Record | None, form: str) -> str:
    if not figure:
        return "no judge"
    spread = (
        "" if figure["low"] is None else f" ({figure['low']:{form}} to {figure['high']:{form}})"
    )
    return f"{figure['value']:{form}}{spread}"


def as_csv(runs: list[Record]) -> str:
    """A row for each run, with a column for each setting that the sweep gives."""
    varied = list(dict.fromkeys(name for run in runs for name in run["varied"]))
    fixed = ["id", "task", "instance", "method", "recipe", "model", "simulated", "seed", "status"]
    fixed += ["complete", "cost", "steps", "nodes", "expanded", "calls", "tokens", "digest"]
    rows = [run | {f"set.{name}": value for name, value in run["varied"].items()} for run in runs]
    return to_csv([*fixed, *(f"set.{name}" for name in varied)], rows)
