"""A sweep's results as text for people."""

from textwrap import fill

from engine.core.model import model_caption
from engine.tasks.parsing.records import Record
from searchlens.cli.tables import table
from searchlens.sweeps.estimate import estimate_words
from searchlens.sweeps.results import (
    accuracy_of,
    difference_words,
    rows_of,
    settings_words,
    with_interval,
)
from searchlens.sweeps.tables.layout import lines_of, notes_of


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
        f"{table([head, *lines])}\nIn brackets: 95% intervals. Front: the costs for which the row "
        "is on the problem's Pareto front."
    )


def evaluation_words(report: Record) -> str:
    if "methods" not in report:
        return estimate_words(report)
    if not report["methods"]:
        return "No run is complete."

    def share(figure: float | None) -> str:
        return "" if figure is None else f"{figure:.1%}"

    head = ["method", "problems", "accuracy", "ungraded", "F1", "pass@k", "majority@k"]
    head += ["tokens a run", "never generated", "not chosen"]
    rows = [
        [
            *(x["label"], x["problems"], with_interval(accuracy_of(x), ".1%"), x["ungraded"] or ""),
            share(x["f1"]),
            *(
                share(x[name]) if (x["k"] or 0) > 1 else ""
                for name in ("pass_at_k", "majority_at_k")
            ),
            f"{x['tokens'] / x['runs']:,.0f}",
            *(str(x["lost"][loss]) for loss in ("never_generated", "not_chosen")),
        ]
        for x in report["methods"]
    ]
    used = [column for column in zip(head, *rows, strict=True) if any(column[1:])]
    first = report["methods"][0]
    return "\n".join(
        [
            f"Model: {model_caption(first['model'], first['simulated'])}",
            table([list(line) for line in zip(*used, strict=True)]),
            *map(difference_words, report["differences"]),
            "In brackets: 95% intervals over problems. k is the number of seeds. The last two "
            "columns split the failed runs by whether a right answer was ever generated.",
            f"The grid of problems is in the app, at /experiments?sweep={report['sweep']}",
        ]
    )


def tables_words(entries: list[Record]) -> str:
    listed = table([[entry["name"], entry["summary"]] for entry in entries], has_header=False)
    return f"{listed}\nRun one with: searchlens table NAME --model SPEC"


def comparison_words(report: Record) -> str:
    if "rows" not in report:
        return estimate_words(report)
    cells = [[f"{cell.text} {cell.interval}".strip() for cell in line] for line in lines_of(report)]
    differs = [fill(f"- {each}", 100, subsequent_indent="  ") for each in report["differs"]]
    return "\n".join(
        [
            f"{report['name']}. {report['title']}",
            "",
            table(cells),
            "",
            *(fill(note, 100) for note in notes_of(report)),
            *(["", "How this differs from the paper:", *differs] if differs else []),
            "",
            f"Its runs are in the app, at /experiments?sweep={report['sweep']}",
        ]
    )
