"""The Runs page: find, open, rename, annotate, export, import and delete runs."""

from datetime import datetime

import streamlit as st

from engine.core.model import model_caption
from engine.text import count
from pages.runs.importing import show_import
from pages.runs.trash import show_delete, show_trash_actions, show_undo
from pages.server.state import banner, database, explore
from searchlens.api.handle import Run
from searchlens.config.sharing import is_shared
from searchlens.importing import export_posthoc
from searchlens.running.serialize import export_json
from searchlens.viewing.run_search import matcher
from storage.database import Database
from storage.deleting import empty_old_trash, trashed_runs
from storage.runs import RunInfo, all_runs

WIDTHS = {"Name": 125, "Task": 160, "Branch of": 100}


def show_runs() -> None:
    is_writable = not database().is_read_only
    if is_writable:
        empty_old_trash(database())
    trashed = trashed_runs(database()) if is_writable else []
    # An empty trash has no switch to leave it by.
    in_trash = bool(trashed and st.session_state.get("runs/trash"))
    kept = all_runs(database())[::-1]
    runs = trashed if in_trash else kept
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = _filtered(runs, kept + trashed)
        if is_writable and not is_shared():
            show_import()
        if trashed:
            st.toggle(f"Trash ({len(trashed):,})", key="runs/trash")
    with st.container():
        if note := st.session_state.pop("runs_note", None):
            banner(*note)
        elif not in_trash:
            show_undo(trashed)
    if not shown:
        banner("No run matches." if runs else "No runs yet. Start one in the Explorer.", "note")
        return
    table, details = st.columns([7, 1.9])
    with table:
        picked = _table(shown)
        where = " in the trash" if in_trash else ""
        st.caption(f"{len(shown):,} of {count(len(runs), 'run')}{where}. Click one to choose it.")
    with details.container(border=True):
        about = picked.display
        st.text(f"Run {picked.id}\n{about.task_title} · {about.caption}\n{about.method_title}")
        if in_trash:
            show_trash_actions(picked, shown, len(shown) < len(runs))
            return
        is_own = is_writable and picked.owner == database().owner
        _details(picked, is_own)
        if is_own:
            own = [run for run in shown if run.owner == picked.owner]
            show_delete(picked, own if len(shown) < len(runs) else [])


def _filtered(runs: list[RunInfo], known: list[RunInfo]) -> list[RunInfo]:
    """The choices come from all `known` runs, so that deleting does not clear a filter."""
    hint = 'whole words or a "phrase": name, notes, task, method, input, model or id'
    has_words = matcher(st.text_input("Search", placeholder=hint))
    facets = {
        "Task": lambda run: run.spec.task,
        "Method": lambda run: run.spec.method,
        "Status": lambda run: run.status,
    }
    wanted = {
        label: st.multiselect(
            label, sorted(set(map(facet, known))), placeholder="any", width=160, key=f"runs/{label}"
        )
        for label, facet in facets.items()
    }

    def matches(run: RunInfo) -> bool:
        in_facets = (not chosen or facets[label](run) in chosen for label, chosen in wanted.items())
        return all(in_facets) and has_words(run)

    return list(filter(matches, runs))


def _table(runs: list[RunInfo]) -> RunInfo:
    rows = [
        {
            "Id": run.id,
            "Name": run.name,
            "Task": f"{run.spec.task} · {run.display.caption}",
            "Method": run.spec.recipe or run.spec.method,
            "Model": model_caption(run.model, run.simulated),
            "Status": run.status,
            "Steps": run.steps,
            "Calls": run.calls,
            "Branch of": f"{run.parent} @{run.fork_step}" if run.parent else "",
            "Started": datetime.fromisoformat(run.created_at).astimezone().strftime("%d %b %H:%M"),
            "Notes": run.notes,
        }
        for run in runs
    ]
    ids, state = [run.id for run in runs], st.session_state
    # The table's choice is a row number, so it must not outlive the list that it was made in.
    key = f"runs/{hash(tuple(ids))}"

    def pick() -> None:
        """By itself, a click selects only a cell."""
        selection = state[key]["selection"]
        row = next(iter([row for row, _ in selection["cells"]] or selection["rows"]), 0)
        state["runs/picked"] = ids[row]

    chosen = ids.index(state["runs/picked"]) if state.get("runs/picked") in ids else 0
    state["runs/picked"] = ids[chosen]
    state[key] = {"selection": {"rows": [chosen], "cells": []}}
    height = min(35 * len(rows) + 36, 560)
    st.dataframe(
        rows,
        key=key,
        on_select=pick,
        selection_mode=["single-row-required", "single-cell"],
        hide_index=True,
        column_config={
            name: st.column_config.Column(width=width) for name, width in WIDTHS.items()
        },
        height=height,
        row_height=35,
    )
    return runs[chosen]


def _details(run: RunInfo, is_own: bool) -> None:
    if st.button("Open", type="primary", icon=":material/account_tree:", width="stretch"):
        explore(run.id)
    if is_own:
        _annotate(run)
    else:
        st.text(run.notes)
        st.caption("The host's: read-only." if database().owner else "The database is read-only.")
    _downloads(database(), run)


def _annotate(run: RunInfo) -> None:
    with st.form(f"annotate/{run.id}", border=False):
        name = st.text_input("Name", run.name, max_chars=200)
        notes = st.text_area("Notes", run.notes, height=68)
        if st.form_submit_button("Save", width="stretch"):
            Run(database(), run.id).annotate(name, notes)
            st.session_state["runs_note"] = ("Saved.", "note")
            st.rerun()


def _downloads(source: Database, run: RunInfo) -> None:
    st.download_button(
        "Export JSON",
        lambda: export_json(source, run),
        f"run-{run.id}.json",
        "application/json",
        icon=":material/download:",
        width="stretch",
    )
    st.download_button(
        "Export for Posthoc",
        lambda: export_posthoc(source, run, yaml=False),
        f"run-{run.id}.trace.json",
        "application/json",
        icon=":material/download:",
        width="stretch",
    )
