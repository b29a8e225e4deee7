"""Sets a comparison out in lines and cells, for the terminal and the page alike."""

from typing import Any, NamedTuple

from engine.core.model import model_caption

Record = dict[str, Any]
SIMULATED = (
    "A simulated model knows the answers and makes mistakes at random, so its figures say nothing "
    "about any real model. Nothing was tuned towards the paper's."
)


class Cell(NamedTuple):
    text: str
    # "yours" or "paper"; empty for a row's title.
    source: str = ""
    interval: str = ""


def lines_of(report: Record) -> list[list[Cell]]:
    """The head first. With one column the models go side by side; otherwise each has a line."""
    models = {row["model"] for row in report["rows"] if row["model"]}
    side_by_side = len(report["columns"]) == 1 and len(models) == 1
    return _side_by_side(report) if side_by_side else _stacked(report)


def notes_of(report: Record) -> list[str]:
    """How to read it, and which rows were not run."""
    counts = sorted({cell["runs"] for row in report["rows"] for cell in row["result"] if cell})
    runs = " to ".join(f"{n:,}" for n in dict.fromkeys(counts[:1] + counts[-1:]))
    notes = [f"The paper's figures are copied from “{report['paper']}”, and are for its models."]
    notes += (
        [f"Runs for each of your figures: {runs}. In brackets: 95% intervals."] if counts else []
    )
    notes += [SIMULATED] if report["simulated"] else []
    missing: dict[str, list[str]] = {}
    for row in report["rows"]:
        if row["missing"]:
            missing.setdefault(row["missing"], []).append(row["title"])
    return notes + [f"Not run: {'; '.join(titles)}. {why}" for why, titles in missing.items()]


def _side_by_side(report: Record) -> list[list[Cell]]:
    rows, [column] = report["rows"], report["columns"]
    theirs = list(dict.fromkeys(each["model"] for row in rows for each in row["paper"]))
    yours = _yours(next(row for row in rows if row["model"]))
    lines = [[Cell(column["title"]), yours, *map(_theirs, theirs)]]
    for row in rows:
        figures = {each["model"]: each["figures"][0] for each in row["paper"]}
        papers = (Cell(_figure(figures.get(model), column), "paper") for model in theirs)
        lines.append([Cell(row["title"]), _result(row, row["result"][0], column), *papers])
    return lines


def _stacked(report: Record) -> list[list[Cell]]:
    columns = report["columns"]
    lines = [[Cell(""), Cell(""), *(Cell(column["title"]) for column in columns)]]
    for row in report["rows"]:
        results = (_result(row, *pair) for pair in zip(row["result"], columns, strict=True))
        lines.append([Cell(row["title"]), _yours(row), *results])
        for each in row["paper"]:
            figures = (Cell(text, "paper") for text in map(_figure, each["figures"], columns))
            lines.append([Cell(""), _theirs(each["model"]), *figures])
    return lines


def _yours(row: Record) -> Cell:
    model = f": {model_caption(row['model'], row['simulated'])}" if row["model"] else ""
    return Cell(f"Yours{model}", "yours")


def _theirs(model: str) -> Cell:
    return Cell(f"Paper: {model}", "paper")


def _figure(value: float | None, column: Record, places: int = 2) -> str:
    """A paper's second decimal is kept, where it prints one."""
    if value is None:
        return "–"
    scale, unit = (100, "%") if column["measure"] == "solved" else (1, "")
    return f"{round(float(scale * value), places)}{unit}"


def _result(row: Record, result: Record | None, column: Record) -> Cell:
    if not result:
        return Cell("not run" if row["missing"] else "no result", "yours")
    ends = [result["low"], result["high"]]
    form = "{:.0f}–{:.0f}" if column["measure"] == "solved" else "{:.1f}–{:.1f}"
    scale = 100 if column["measure"] == "solved" else 1
    interval = "" if None in ends else f"({form.format(*(scale * end for end in ends))})"
    return Cell(_figure(result["value"], column, 1), "yours", interval)
