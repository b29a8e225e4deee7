"""One run at one step, for a paper: its tree as SVG or DOT, and its nodes or calls as CSV."""

import csv
import io
from typing import Any

from engine.record.replay import fold
from engine.strict_json import dumps
from searchlens.exporting.choices import Choices, Filter, about, title_of
from searchlens.viewing.summaries import CALL_FIELDS, node_rows
from storage.database import Database
from storage.history import changes_through, read_calls
from storage.runs import RunInfo
from viz.svg import tree_figure

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def figure(database: Database, run: RunInfo, choices: Choices, ending: str) -> str:
    at, keep = run.steps if choices.at is None else choices.at, Filter(database, [run], choices)
    changes, run = changes_through(database, run, at)[0], keep.run(run)
    tree = fold(changes)
    for node in tree.values():
        node["state"], node["action"] = keep.text([node["state"], node["action"]])
    caption = keep.text([title_of(run), f"{about(run)} · step {at:,} of {run.steps:,}"])
    draw = tree_figure.to_svg if ending == ".svg" else tree_figure.to_dot
    return draw(tree, run.display, changes, caption)


def table(database: Database, run: RunInfo, choices: Choices) -> str:
    at, keep = run.steps if choices.at is None else choices.at, Filter(database, [run], choices)
    changes = changes_through(database, run, at)[0]
    if choices.table == "calls":
        unparsed = {call for change in changes for call in change.unparsed}
        calls = read_calls(database, run.id, at)
        rows = [keep.call(call, call.id in unparsed) for call in calls]
        rows = [row | {"simulated": row["model"].startswith("sim:")} for row in rows]
        columns = [*CALL_FIELDS, "simulated"]
    else:
        rows = [row | {"simulated": run.simulated} for row in node_rows(fold(changes))]
        columns = list(rows[0])
    return to_csv(columns, keep.text(rows))


def to_csv(columns: list[str], rows: list[dict[str, Any]]) -> str:
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([columns, *([_cell(row.get(name)) for name in columns] for row in rows)])
    return text.getvalue()


def _cell(value: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, so that gets an apostrophe."""
    if isinstance(value, float) and str(value) == "-inf":
        value = "-inf"
    if isinstance(value, dict | list):
        value = dumps(value)
    if not isinstance(value, str):
        return value
    risky = value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r"))
    return ("'" if risky else "") + value.replace("\0", "")
