"""Runs as HTML that plays anywhere: one file, or a folder of them with an index."""

from collections.abc import Iterator, Sequence
from typing import Any

from engine.errors import BadInput
from engine.record.calls import Call
from engine.record.older_runs import add_types
from engine.record.steps import Step
from searchlens.exporting.choices import Choices, Filter, about, title_of
from searchlens.exporting.formulas import formulas
from searchlens.viewing import player_data
from searchlens.viewing.glossary import glossary
from searchlens.viewing.summaries import summary
from storage.database import Database
from storage.history import read_calls, read_tree, stream_steps
from storage.runs import RunInfo, ancestry, family_lines, family_of
from viz.html.page import Card, index_page, replay_page
from viz.svg.sketch import sketch

MAX_STEPS, MAX_RUNS, MAX_DRAWINGS = 300_000, 200, 5_000
UNUSED = ("created_at", "digest", "recipe", "parent")


def _with_branches(database: Database, runs: Sequence[RunInfo]) -> list[RunInfo]:
    """Each with its ancestors and all that branch off it, parents first."""
    relatives = {other.id: other for run in runs for other in family_of(database, run.id)}
    lines, known = family_lines(relatives.values()), [r for r in relatives.values() if r.is_listed]
    found = {
        other.id: other
        for run in runs
        for other in known
        if other.id in lines[run.id] or (run.id in lines[other.id] and not other.spec.is_a_repeat)
    }
    return list(found.values())


def replay(database: Database, runs: Sequence[RunInfo], choices: Choices, home: str = "") -> str:
    """It opens on the first of `runs`. `home` is a page to link back to."""
    return replay_page(*contents(database, runs, choices, home))


def contents(
    database: Database, runs: Sequence[RunInfo], choices: Choices, home: str = ""
) -> tuple[str, dict[str, Any]]:
    """A file's title, and the data that its player reads."""
    held = _with_branches(database, runs) if choices.branches else list(runs)
    if sum(run.steps for run in held) > MAX_STEPS or len(held) > MAX_RUNS:
        raise BadInput(
            f"One file holds up to {MAX_RUNS} runs and {MAX_STEPS:,} steps. Export fewer, or "
            "give --no-branches."
        )
    keep, drawings = Filter(database, held, choices), dict[str, dict[str, str]]()
    data = [_data(database, run, keep, [run.id for run in held], drawings) for run in held]
    first = {"run": runs[0].id, "step": choices.at}
    whole = keep.text({"runs": iter(data), "first": first, "home": home, "drawings": drawings})
    whole |= {"formulas": formulas(database, held, keep), "glossary": glossary()}
    return keep.text(title_of(keep.run(runs[0]))), whole


def _data(
    database: Database,
    stored: RunInfo,
    keep: Filter,
    ids: list[str],
    drawings: dict[str, dict[str, str]],
) -> dict[str, Any]:
    run, calls = keep.run(stored), {call.id: call for call in read_calls(database, stored.id)}
    # A branch holds only what comes after its fork, if its parent is there too. A recorded
    # program's holds all, as its parent's tree may have been corrected since.
    parent = run.parent if run.parent in ids and not run.display.origin else None
    shared = (run.fork_step or 0) + 1 if parent else 0
    family = next(each.id for each in ancestry(database, stored.id)[::-1] if each.id in ids)
    drawn = drawings.setdefault(family, {})
    changes = (step.change for step in stream_steps(database, run.id, 0, run.steps))
    states: set[str] = set()
    for state in (patch.state for change in changes for patch in change.patches if patch.state):
        states.add(state)
        if len(states) > MAX_DRAWINGS:
            break
        if state not in drawn and (svg := player_data.drawing(database, run, state)):
            drawn[state] = svg.replace(' xmlns="http://www.w3.org/2000/svg"', "")
    survey = player_data.beliefs(database, run) if run.display.beliefs else None
    return {
        "summary": {name: value for name, value in summary(run).items() if name not in UNUSED},
        "setting": player_data.setting(database, run, False)
        | {"read_only": True, "family": family},
        "parent": parent,
        "is_branch": family != run.id,
        "steps": _steps(database, run, shared, calls),
        "calls": (keep.call(c) for c in calls.values() if shared <= c.step <= run.steps),
        **player_data.truth_marks(database, stored),
        "deviations": player_data.flags(database, stored) if keep.choices.deviations else [],
        "beliefs": survey and survey | {"label": run.name or run.display.method_title},
    }


def _steps(database: Database, run: RunInfo, first: int, calls: dict[int, Call]) -> Iterator[Step]:
    for step in stream_steps(database, run.id, first, run.steps):
        if run.display.traits is None:
            add_types(step, calls)
        yield step


def site(database: Database, runs: Sequence[RunInfo], choices: Choices) -> dict[str, str]:
    """The text of each file, by name."""
    keep, files, cards = Filter(database, runs, choices), {}, []
    for number, run in enumerate(map(keep.run, runs), 1):
        name = f"run-{number}.html"
        files[name] = replay(database, [runs[number - 1]], choices, "index.html")
        title, line = keep.text(
            [title_of(run), " · ".join(filter(None, [run.name, about(run), run.status]))]
        )
        cards.append(
            Card(name, sketch(read_tree(database, run.id, run.steps), "Its tree"), title, line)
        )
    return files | {"index.html": index_page("Recorded searches", {"": cards})}
