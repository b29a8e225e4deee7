"""Heuristics in stored runs: finding the one that a setting names, and reporting them as JSON."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from engine.analysis.autohd.lineage import Lineage, Member
from engine.errors import BadInput
from engine.methods.autohd.source import EXAMPLE, check_syntax, from_person
from engine.methods.autohd.trials import EVOLUTION, TEST, VALIDATION
from engine.record.autohd import Heuristic
from engine.record.spec import Spec
from engine.text import read_file
from searchlens.config.sharing import is_visitor
from storage.database import Database
from storage.history import read_steps
from storage.runs import RunInfo, all_runs

MAX_FILE_BYTES = 1_000_000
SEARCHES = ("autohd-greedy", "autohd-astar")


def lineage_of(database: Database, run: RunInfo, at: int | None = None) -> Lineage:
    steps = read_steps(database, run.id, 0, run.steps if at is None else at)
    return Lineage(steps, run.spec.instances)


def evolutions(database: Database) -> list[RunInfo]:
    """Newest first."""
    return all_runs(database, method=[EVOLUTION])[::-1]


def with_heuristic(
    database: Database, spec: Spec, settings: Mapping[str, Any]
) -> tuple[dict[str, Heuristic], dict[str, Any]]:
    """The spec's heuristics with the one that `settings` name, and the settings with its id.

    The code goes into the spec, so the run needs neither the file nor the evolution again.
    """
    name = settings.get("heuristic", EXAMPLE)
    if spec.method not in SEARCHES or name == EXAMPLE or name in spec.heuristics:
        return spec.heuristics, dict(settings)
    found = find_heuristic(database, spec.task, name)
    return spec.heuristics | {found.id: found}, {**settings, "heuristic": found.id}


def find_heuristic(database: Database, task: str, name: str) -> Heuristic:
    """From a file; or by its id; or the best of the evolution whose run id starts this way."""
    if name.lower().endswith((".py", ".txt", ".gz")) or "/" in name:
        if is_visitor(database):
            raise BadInput(
                "A shared server cannot open files. Give the word example, or the id of an "
                "evolved heuristic."
            )
        heuristic = from_person(read_file(name, MAX_FILE_BYTES), Path(name).name)
        check_syntax(heuristic.code, Path(name).name)
        return heuristic
    name, others = name.lower(), set[str]()
    for run in all_runs(database)[::-1]:
        found = run.spec.heuristics.get(name)
        if run.spec.method == EVOLUTION:
            lineage = lineage_of(database, run)
            is_meant = re.fullmatch(r"[0-9a-f]{4,}", name) and run.id.startswith(name)
            member = lineage.best() if is_meant else lineage.members.get(name)
            found = member.heuristic if member else None
        if found and run.spec.task == task:
            return found
        others |= {run.spec.task} if found else set()
    if others:
        raise BadInput(f"{name} was written for {min(others)}, not {task}. Run it on that task.")
    raise BadInput(
        f"No {task} heuristic is called '{name[:60]}'. Give a .py file that defines "
        "heuristic(state, goal), an id that `searchlens show` lists for an evolution (such as "
        "h7-3fa2c1d9), an evolution's own id for its best, or example."
    )


def heuristic_rows(lineage: Lineage) -> list[dict[str, Any]]:
    """In an evolution, those that it bred."""
    return [
        {
            "id": member.heuristic.id,
            "generation": member.heuristic.generation,
            "parents": member.heuristic.parents,
            "description": member.heuristic.description,
            "code": member.heuristic.code,
            "score": member.accuracy(VALIDATION),
            "error": member.fault and str(member.fault),
            "line": member.fault and member.fault.line,
            "test_score": member.accuracy(TEST),
            "author": member.heuristic.author or None,
        }
        for member in lineage.bred() or lineage.members.values()
    ]


def results(lineage: Lineage) -> dict[str, Any]:
    def result(member: Member) -> dict[str, Any]:
        return {
            "id": member.heuristic.id,
            "generation": member.heuristic.generation,
            VALIDATION: member.accuracy(VALIDATION),
            TEST: member.accuracy(TEST),
        }

    return {name: member and result(member) for name, member in lineage.contenders().items()}


def summary_fields(database: Database, run: RunInfo, at: int | None = None) -> dict[str, Any]:
    """What AutoHD adds to a run's summary."""
    if run.spec.method == EVOLUTION:
        return {"results": results(lineage_of(database, run, at))}
    if run.spec.method not in SEARCHES:
        return {}
    last = run.steps if at is None else at
    answers = read_steps(database, run.id, last, last)[0].change.answers
    return {"solutions": msgspec.to_builtins(answers)} if answers else {}


def shown_fields(database: Database, run: RunInfo, at: int | None) -> dict[str, Any]:
    """What AutoHD adds to `show`."""
    if run.spec.method not in (EVOLUTION, *SEARCHES):
        return {}
    rows = heuristic_rows(lineage_of(database, run, at))
    return summary_fields(database, run, at) | {"heuristics": rows}
