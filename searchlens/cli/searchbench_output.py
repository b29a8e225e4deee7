"""SearchBench's results as text for people."""

from typing import Any

from engine.core.model import model_caption
from engine.methods.searchbench.harness import QUICK_SECONDS
from engine.text import clipped
from searchlens.cli.tables import table
from searchlens.searchbench.scoreboard import NOT_COMPARABLE, RATES

Record = dict[str, Any]


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def work_rows(result: Record) -> list[list[str]]:
    def cells(work: Record) -> list[str]:
        more = "over " if not work["finished"] and work["seconds"] >= QUICK_SECONDS else ""
        each = duration(work["seconds"] / work["expanded"]) if work["expanded"] else "–"
        nodes = f"{more}{work['expanded']:,}" if work["expanded"] else "–"
        return [nodes, more + duration(work["seconds"]), each]

    solver = result["reference"].get("solver_seconds")
    return [
        ["", "nodes expanded", "time", "per node"],
        ["The model's", *cells(result["program"])],
        ["Reference A*", *cells(result["reference"])],
        *([["Exact solver", "–", duration(solver), "–"]] if solver else []),
    ]


def profile(result: Record) -> str:
    lines = [
        f"  {hot['share']:4.0%}  line {hot['line']}: {clipped(hot['code'], 76)}"
        for hot in result["hot_lines"]
    ]
    parts = [
        f"The program is by {model_caption(result['model'], result['simulated'])}.",
        f"Run here: {result['verdict']['reason']}" if result["verdict"] else "",
        table(work_rows(result)),
        "\n".join(result["findings"]),
        "\n".join(["Where it spends its time:", *lines]) if lines else "",
        f"Its heap is recorded as run {result['run']}. Step through it in the app."
        if result["program"]["expanded"]
        else "",
    ]
    return "\n\n".join(filter(None, parts))


def scoreboard(rows: list[Record]) -> str:
    if not rows:
        return "No SearchBench runs yet. Try: searchlens scoreboard --count 2 --set difficulty=0"
    own, logs = ([row for row in rows if ("log" in row) == wanted] for wanted in (False, True))
    return "\n\n".join(show(some) for show, some in ((_own_runs, own), (_logs, logs)) if some)


def _logs(rows: list[Record]) -> str:
    def cells(row: Record) -> list[Any]:
        log = row["log"]
        rates = (f"{row[r]:.0%}" + ("" if log[r] is None else f" [{log[r]:.0%}]") for r in RATES)
        counts = log["same"], len(log["differences"]), len(log["not_run"])
        return [row["model"], row["variant"], row["task"], len(row["runs"]), *rates, *counts]

    head = ["model", "log", "type", "records", *RATES, "same", "differ", "not run"]
    differences = [
        f"Run {each['run']}: the log says “{each['log']}”, and ours is “{each['ours']}”."
        for row in rows
        for each in row["log"]["differences"]
    ]
    note = "[In brackets: by the log's own verdicts.] `searchlens profile RUN` runs a program."
    return "\n".join([table([head, *map(cells, rows)]), note, *differences])


def _own_runs(rows: list[Record]) -> str:
    def cells(row: Record) -> list[Any]:
        paper = row["paper"]
        rates = (f"{row[r]:.0%}" + (f" [{paper[r]}]" if r in paper else "") for r in RATES)
        failures = ", ".join(f"{n} {name}" for name, n in row["failures"].items() if n)
        name = f"  {row['task']}" if row["task"] else f"{row['method']} {row['variant']}"
        return [name, len(row["runs"]), *rates, failures]

    parts = []
    for model in dict.fromkeys((row["model"], row["simulated"]) for row in rows):
        lines = [cells(row) for row in rows if (row["model"], row["simulated"]) == model]
        head = ["", "runs", *RATES, "failures"]
        parts.append(f"{model_caption(*model)}\n{table([head, *lines])}")
    return "\n\n".join([*parts, f"[In brackets: the paper's figure.] {NOT_COMPARABLE}"])
