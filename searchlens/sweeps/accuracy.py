"""A sweep's results by problem: accuracy, pass@k, paired differences, and how runs were lost."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from operator import ge
from statistics import fmean
from typing import Any

from engine.analysis.statistics import Estimate, accuracy, difference, majority_at, pass_at
from engine.record.spec import Limits
from storage.database import Database
from storage.results import read_results
from storage.runs import ENDED
from storage.sweeps import SweepInfo

Record = dict[str, Any]
LOSSES = {False: "never_generated", True: "not_chosen", None: "unknown"}


def results_of(database: Database, sweep: SweepInfo, limits: Limits) -> list[Record]:
    """Of the runs that have begun. One that used up its own budget has not solved its problem."""
    stored, results = read_results(database, (cell.run for cell in sweep.cells)), []
    for cell in sweep.cells:
        if run := stored.get(cell.run):
            had = (run[f"had_{name}"] for name in ("steps", "calls", "tokens"))
            wanted = limits.max_steps, limits.max_calls, limits.max_tokens
            spent = run["status"] == "budget" and all(map(ge, had, wanted))
            run |= {"set": cell.problem, "varied": cell.varied}
            run["complete"] = spent or run["status"] in ENDED
            results.append(run | {"correct": False} if spent else run)
    return results


@dataclass
class Column:
    """The complete runs of one method, with one model and one choice of settings."""

    label: str = ""
    by_problem: dict[str, list[Record]] = field(default_factory=lambda: defaultdict(list))

    @property
    def runs(self) -> list[Record]:
        return [run for runs in self.by_problem.values() for run in runs]

    def graded(self) -> dict[str, list[Record]]:
        known = (
            (p, [r for r in x if r["correct"] is not None]) for p, x in self.by_problem.items()
        )
        return {problem: runs for problem, runs in known if runs}

    def shares(self) -> dict[str, float]:
        return {p: sum(r["correct"] for r in runs) / len(runs) for p, runs in self.graded().items()}


def columns_of(results: Sequence[Record]) -> list[Column]:
    """Each is labelled with its method, and with what else tells it from the others."""
    found: dict[str, Column] = defaultdict(Column)
    for run in results:
        if run["complete"]:
            key = f"{run['set']}/{run['method']}/{run['model']}/{run['varied']}"
            found[key].by_problem[run["instance"]].append(run)
    firsts = [column.runs[0] for column in found.values()]
    for column, own in zip(found.values(), firsts, strict=True):
        alike = [run["varied"] for run in firsts if run["method"] == own["method"]]
        parts = [own["method"]]
        parts += [f"{k}={v}" for k, v in own["varied"].items() if any(x.get(k) != v for x in alike)]
        parts += [own[name] for name in ("model",) if any(x[name] != own[name] for x in firsts)]
        column.label = " · ".join(parts)
    return list(found.values())


def accuracy_in(column: Column) -> Estimate | None:
    return accuracy([[run["correct"] for run in own] for own in column.graded().values()])


def curve_of(column: Column) -> list[Record]:
    """For each k that every graded problem has seeds for. Ungraded tries count as misses here."""
    problems = [column.by_problem[problem] for problem in column.graded()]
    tries = [
        [(run["vote"] or run["predicted"] or "", bool(run["correct"])) for run in x]
        for x in problems
    ]
    most = min(map(len, tries), default=0)
    tokens = fmean(run["tokens"] for run in column.runs)
    return [
        {
            "k": k,
            "pass_at_k": fmean(pass_at(k, [right for _, right in own]) for own in tries),
            "majority_at_k": fmean(majority_at(k, own) for own in tries),
            "tokens": k * tokens,
        }
        for k in range(1, most + 1)
        if k <= 8 or k == most or k.bit_count() == 1
    ]


def figures_of(column: Column) -> Record:
    runs, found, curve = column.runs, accuracy_in(column), curve_of(column)
    lost = Counter(LOSSES[run["generated"]] for run in runs if run["correct"] is False)
    overlaps = [run["f1"] for run in runs if run["f1"] is not None]
    return {
        **{name: runs[0][name] for name in ("method", "model", "simulated")},
        "label": column.label,
        "problems": len(column.by_problem),
        "runs": len(runs),
        "ungraded": sum(run["correct"] is None for run in runs),
        **dict(zip(("accuracy", "low", "high"), found or [None] * 3, strict=True)),
        **{
            name: curve[-1][name] if curve else None for name in ("k", "pass_at_k", "majority_at_k")
        },
        "f1": _mean_f1(runs) if overlaps else None,
        **{name: sum(run[name] for run in runs) for name in ("calls", "tokens")},
        "lost": {loss: lost[loss] for loss in LOSSES.values()},
        "curve": curve,
    }


def _mean_f1(runs: Sequence[Record]) -> float:
    """An answer that is not compared by its words counts as 1 or 0, as in HotpotQA."""
    graded = (run for run in runs if run["correct"] is not None)
    return fmean(float(run["correct"]) if run["f1"] is None else run["f1"] for run in graded)


def differences_of(columns: Sequence[Column]) -> list[Record]:
    """For each two columns, on the problems that both have graded."""
    found, shares = [], [(column.label, column.shares()) for column in columns]
    for (first, one), (second, other) in combinations(shares, 2):
        if pairs := [(share, other[problem]) for problem, share in one.items() if problem in other]:
            gap = difference(pairs)
            found.append(
                {"first": first, "second": second, "problems": len(pairs)}
                | {"difference": gap.value, "low": gap.low, "high": gap.high}
                | {"better": sum(a > b for a, b in pairs), "worse": sum(a < b for a, b in pairs)}
            )
    return found


def report_of(results: Sequence[Record]) -> Record:
    columns = columns_of(results)
    fields = ("problem", "method", "seed", "gold", "predicted", "correct")
    return {
        "methods": [figures_of(column) for column in columns],
        "differences": differences_of(columns),
        "problems": [
            {name: run[name] for name in (*fields, "f1", "generated", "status", "calls", "tokens")}
            | {"run": run["run_id"]}
            for run in results
        ],
    }
