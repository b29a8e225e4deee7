"""A sweep's runs, and its table: a row for each task, method, model and choice of settings."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from engine.analysis.statistics import mean_of
from engine.record.spec import Limits
from engine.text import count
from searchlens.exporting.figures import to_csv
from searchlens.sweeps.accuracy import Column, accuracy_in, columns_of
from searchlens.viewing.summaries import summary
from storage.database import Database
from storage.runs import ENDED, RunInfo, runs_by_id
from storage.sweeps import SweepInfo

Record = dict[str, Any]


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
            "case": hashlib.sha256(run.spec.input.encode()).hexdigest()[:12],
            "varied": cell.varied,
            "complete": is_complete(run, limits),
        }
        for cell in sweep.cells
        if (run := stored.get(cell.run)) and not run.deleted
    ]


def _mean(values: Sequence[float]) -> Record:
    if not (found := mean_of(values)):
        return {"value": values[0], "low": None, "high": None}
    return found._replace(low=max(found.low, 0))._asdict()


def rows_of(summaries: Sequence[Record]) -> list[Record]:
    def as_result(run: Record) -> Record:
        verdict = run.get(
            "correct", None if run["status"] == "finished" else run["status"] == "solved"
        )
        named = {"run_id": run["id"], "set": run["problem"], "instance": run["case"]}
        named |= {"method": run["recipe"] or run["method"]}
        return run | named | {"correct": False if run["status"] == "budget" else verdict}

    return rows_with_front([*map(as_result, summaries)])


def rows_with_front(results: Sequence[Record]) -> list[Record]:
    rows = [_row(column) for column in columns_of(results)]
    for row in rows:
        rivals = [other for other in rows if other["problem"] == row["problem"] and other["solved"]]
        row["pareto"] = [
            cost for cost in ("calls", "tokens") if row["solved"] and _unbeaten(row, rivals, cost)
        ]
    return sorted(rows, key=lambda row: row["problem"])


def _row(column: Column) -> Record:
    runs, solved = column.runs, accuracy_in(column)
    return {
        **{name: runs[0][name] for name in ("task", "method", "model", "simulated", "varied")},
        "problem": runs[0]["set"],
        "runs": [run["run_id"] for run in runs],
        "solved": solved and solved._asdict(),
        **{name: _mean([run[name] for run in runs]) for name in ("calls", "tokens")},
    }


def accuracy_of(figures: Record) -> Record | None:
    return None if figures["accuracy"] is None else figures | {"value": figures["accuracy"]}


def difference_words(pair: Record) -> str:
    gap, low, high = (f"{100 * pair[name]:+.1f}" for name in ("difference", "low", "high"))
    return (
        f"{pair['first']} against {pair['second']}: {gap} points ({low} to {high}); better on "
        f"{count(pair['better'], 'problem')}, worse on {pair['worse']:,}."
    )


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
    fixed += (
        ["problem_id", "gold", "predicted", "correct"] if any("gold" in x for x in runs) else []
    )
    rows = [run | {f"set.{name}": value for name, value in run["varied"].items()} for run in runs]
    return to_csv([*fixed, *(f"set.{name}" for name in varied)], rows)
