"""Exports, by the ending of the file's name."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from engine.errors import BadInput, unknown
from searchlens import importing
from searchlens.api.handle import FilePath, Run, open_run
from searchlens.exporting import figures, replay
from searchlens.exporting.choices import Choices
from searchlens.location import DatabasePath
from searchlens.running.serialize import export_json
from storage.database import Database
from storage.runs import RunInfo, check_step

POSTHOC = (".trace.json", ".trace.yaml", ".trace.yml")
ENDINGS = (*POSTHOC, ".json", ".html", ".htm", ".svg", ".dot", ".gv", ".csv")


def export(
    run: Run | str | Sequence[Run | str],
    path: FilePath,
    *,
    at: int | None = None,
    table: Literal["nodes", "calls"] = "nodes",
    prompts: bool = True,
    anonymous: bool = False,
    branches: bool = True,
    deviations: bool = True,
    db: DatabasePath = None,
) -> Path:
    """Write one run or several to a file, and return its path.

    The ending chooses the format: `.html`, `.svg`, `.dot`, `.csv`, `.json`, or `.trace.json` for
    Posthoc. A path that ends in a slash gets a static site. `at` is the step to show, and `table`
    the rows of a CSV file. `prompts=False`, `branches=False` and `deviations=False` leave those
    out. `anonymous=True` removes names and addresses, for blind review.
    """
    opened = [open_run(each, db=db) for each in ([run] if isinstance(run, Run | str) else run)]
    if len({each._database.path for each in opened}) != 1:
        raise BadInput("Give one or more runs, all from one database.")
    if table not in ("nodes", "calls"):
        raise unknown("table", str(table), ("nodes", "calls"))
    database, runs = opened[0]._database, list({r.id: r._info() for r in opened}.values())
    target = Path(path).expanduser()
    choices = Choices(at, table, prompts, anonymous, branches, deviations)
    if at is not None:
        check_step(runs[0], at)
    if os.fspath(path).endswith(("/", os.sep)) or (len(runs) > 1 and not target.suffix):
        for name, text in replay.site(database, runs, choices).items():
            write_file(target / name, text, make_folder=True)
        return target / "index.html"
    ending = next((ending for ending in ENDINGS if target.name.lower().endswith(ending)), None)
    if not ending:
        raise BadInput(
            f"Cannot export to '{target.name}'. End the name in .json, .html, .svg, .dot or .csv; "
            "for Posthoc in .trace.json or .trace.yaml; or, for a site, in a slash."
        )
    if target.resolve() == database.path:
        raise BadInput(f"{target} is the database itself. Export to another file.")
    write_file(target, text_of(database, runs, ending, choices))
    return target


def text_of(database: Database, runs: Sequence[RunInfo], ending: str, choices: Choices) -> str:
    if ending in (".html", ".htm"):
        return replay.replay(database, runs, choices)
    if len(runs) > 1:
        raise BadInput(f"A {ending} file holds one run. Export several to .html, or to a folder.")
    if ending == ".csv":
        return figures.table(database, runs[0], choices)
    if ending in (".svg", ".dot", ".gv"):
        return figures.figure(database, runs[0], choices, ending)
    if choices.at is not None or choices.anonymous or not choices.prompts:
        raise BadInput(
            f"A {ending} file is the whole run, with nothing left out. For --at, --no-prompts or "
            "--anonymous, export to .html, .svg, .dot or .csv."
        )
    if ending in POSTHOC:
        return importing.export_posthoc(database, runs[0], yaml=not ending.endswith(".json"))
    return export_json(database, runs[0])


def write_file(target: Path, text: str, make_folder: bool = False) -> None:
    """By way of another file, so that a full disk does not cost an earlier export."""
    partial = target.with_name(f".{target.name}.partial")
    try:
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(text, "utf-8", newline="")
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot write {target}: {error.strerror}. Choose another path.") from None
