"""A sweep's results as text for people."""

from engine.core.model import model_caption
from engine.tasks.parsing.records import Record
from searchlens.cli.output import table
from searchlens.sweeps.results import rows_of, settings_words, with_interval


def results_words(runs: list[Record]) -> str:
    if not (rows := rows_of(runs)):
        return "No run is complete."
    head = ["task", "method", "settings", "model", "runs", "solved", "calls", "tokens", "front"]
    lines = [
        [
            *(row["task"], row["method"], settings_words(row)),
            *(model_caption(row["model"], row["simulated"]), len(row["runs"])),
            with_interval(row["solved"], ".0%"),
            *(with_interval(row[cost], ",.0f") for cost in ("calls", "tokens")),
            ", ".join(row["pareto"]),
        ]
        for row in rows
    ]
    return (
        f"{table([head, *lines])}\nIn brackets: 95% intervals. Front: the problem's Pareto front."
    )
