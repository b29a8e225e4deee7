"""The table of runs. Branches hang under their run, and an experiment or a log is one row."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from html import escape
from itertools import islice
from typing import Any

import streamlit as st

from engine.text import count
from pages.components.markup import show_markup
from searchlens.viewing.run_groups import Group, grouped
from storage.listing import ListedRun
from storage.sweeps import SweepInfo

ROWS_AT_ONCE, MAX_INDENT = 100, 6
# Each column, and what it sorts by.
COLUMNS: dict[str, Callable[[ListedRun], Any]] = {
    "Run": lambda run: run.name.casefold(),
    "Task": lambda run: (run.task, run.caption),
    "Method": lambda run: run.recipe or run.method,
    "Model": lambda run: run.model,
    "Status": lambda run: run.status,
    "Steps": lambda run: run.steps,
    "Calls": lambda run: run.calls,
    "Started": lambda run: run.created_at,
}
NEWEST_FIRST = ("Started", True)


def show_table(runs: list[ListedRun], sweeps: list[SweepInfo]) -> ListedRun | Group:
    """Returns the run or the group that is chosen."""
    state = st.session_state
    column, descending = state.get("runs/order", NEWEST_FIRST)
    if (column, descending) != NEWEST_FIRST:
        runs = sorted(runs, key=COLUMNS[column], reverse=descending)
    groups = grouped(runs, sweeps)
    choices: dict[str, ListedRun | Group] = {run.id: run for run in runs}
    choices |= {_pick_of(group): group for group in groups if _folds(group)}
    if state.get("runs/picked") not in choices:
        state["runs/picked"] = _pick_of(groups[0]) if _folds(groups[0]) else groups[0].runs[0].id
    limit = state.get("runs/rows", ROWS_AT_ONCE)
    rows = list(islice(_rows(groups, state["runs/picked"]), limit + 1))
    more = '<button class="more" data-pick="more:">Show more</button>' if rows[limit:] else ""
    head = "".join(_heading(name, descending if name == column else None) for name in COLUMNS)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows[:limit])}</tbody></table>"
    show_markup(f'<div class="runs">{table}{more}</div>', "runs/table", _clicked)
    return choices[state["runs/picked"]]


def _folds(group: Group) -> bool:
    return group.kind != "run" and len(group.members) > 1


def _pick_of(group: Group) -> str:
    return f"{group.kind}:{group.key}"


def _clicked(pick: str) -> None:
    state, (kind, is_special, name) = st.session_state, pick.partition(":")
    if kind == "more":
        state["runs/rows"] = 2 * state.get("runs/rows", ROWS_AT_ONCE)
    elif kind == "sort" and name in COLUMNS:
        state["runs/order"] = name, state.get("runs/order", NEWEST_FIRST) == (name, False)
    else:
        state["runs/picked"] = pick
        if is_special:
            state["runs/unfolded"] = state.get("runs/unfolded", set()) ^ {pick}


def _heading(name: str, descending: bool | None) -> str:
    order = {None: "none", True: "descending", False: "ascending"}[descending]
    return f'<th aria-sort="{order}" data-pick="sort:{name}"><button>{name}</button></th>'


def _rows(groups: list[Group], picked: str) -> Iterator[str]:
    for group in groups:
        if folds := _folds(group):
            is_open = _pick_of(group) in st.session_state.get("runs/unfolded", ())
            yield _group_row(group, is_open, picked)
            if not is_open:
                continue
        yield from (
            _run_row(run, depth, group if folds else None, picked) for run, depth in group.members
        )


def _group_row(group: Group, is_open: bool, picked: str) -> str:
    def one_or_many(values: set[str], noun: str) -> str:
        return next(iter(values)) if len(values) == 1 else count(len(values), noun)

    runs = group.runs
    title = f"<b>{escape(group.title)}</b> <small>{group.kind} · {len(runs):,} runs</small>"
    status, most = Counter(run.status for run in runs).most_common(1)[0]
    solved = sum(run.status == "solved" for run in runs)
    models = {(run.model, run.simulated) for run in runs}
    cells = [
        one_or_many({run.task for run in runs}, "task"),
        one_or_many({run.recipe or run.method for run in runs}, "method"),
        one_or_many({_model(*model) for model in models}, "model"),
        f"{solved:,} solved" if solved else f"{most:,} {status}",
        f"{sum(run.steps for run in runs):,}",
        f"{sum(run.calls for run in runs):,}",
        _when(max(run.created_at for run in runs)),
    ]
    button = f'<button aria-expanded="{str(is_open).lower()}">{title}</button>'
    return _row(_pick_of(group), picked, button, cells)


def _run_row(run: ListedRun, depth: int, group: Group | None, picked: str) -> str:
    fork = "└" if depth else f"from {run.parent}" if run.parent else ""
    name = run.name.removesuffix(group.title).removesuffix(" of ") if group else run.name
    title = f"<code>{run.id}</code> <small>{fork}</small> {escape(name)}"
    indent = min(depth + bool(group), MAX_INDENT)
    hint = escape(" · ".join(filter(None, [run.name, run.notes])))
    cells = [
        f"{run.task} · {run.caption}",
        run.recipe or run.method,
        _model(run.model, run.simulated),
        run.status,
        f"{run.steps:,}",
        f"{run.calls:,}",
        _when(run.created_at),
    ]
    button = f'<button style="--indent:{indent}" title="{hint}">{title}</button>'
    return _row(run.id, picked, button, cells)


def _row(pick: str, picked: str, button: str, cells: list[str]) -> str:
    rest = "".join(f'<td title="{escape(cell)}">{escape(cell)}</td>' for cell in cells)
    current = str(pick == picked).lower()
    return f'<tr data-pick="{escape(pick)}" aria-current="{current}"><td>{button}</td>{rest}</tr>'


def _model(model: str, simulated: bool) -> str:
    """The warning comes first, as the cell may be cut short."""
    return f"simulated · {model}" if simulated else model


def _when(time: str) -> str:
    return datetime.fromisoformat(time).astimezone().strftime("%d %b %H:%M")
