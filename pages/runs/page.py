"""The Runs page: find, open, rename, annotate, export, import and delete runs."""

from operator import attrgetter

import streamlit as st

from engine.text import count
from pages.components.links import choose_view
from pages.runs.causes import show_causes
from pages.runs.importing import show_import
from pages.runs.table import show_table
from pages.runs.trash import show_delete, show_trash_actions, show_undo
from pages.server.state import banner, database, diagnose, explore, go_to
from searchlens.api.handle import Run
from searchlens.config.sharing import is_shared
from searchlens.importing import export_posthoc
from searchlens.running.serialize import export_json
from searchlens.viewing.run_groups import Group
from searchlens.viewing.run_search import matcher
from storage.database import Database
from storage.deleting import empty_old_trash
from storage.listing import ListedRun, listed_runs, listed_trash
from storage.runs import RunInfo, find_run
from storage.sweeps import all_sweeps

VIEWS = {"list": "All runs", "causes": "Causes"}
NO_RUNS = (
    "No runs yet. Import a log, start a search in the Explorer, or record your own program in a "
    "terminal: searchlens record -- python run.py"
)


def show_runs() -> None:
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar, st.container(width=180, key="runs-views"):
        view = choose_view("runs", VIEWS)
    if view == "causes":
        with st.container(key="debugger"):
            show_causes(bar)
        return
    is_writable = not database().is_read_only
    if is_writable:
        empty_old_trash(database())
    trashed = listed_trash(database()) if is_writable else []
    # An empty trash has no switch to leave it by.
    in_trash = bool(trashed and st.session_state.get("runs/trash"))
    kept = listed_runs(database())
    runs = trashed if in_trash else kept
    with bar:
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
        banner("No run matches." if runs else NO_RUNS, "note")
        return
    table, details = st.columns([7, 1.9])
    with table:
        picked = show_table(shown, all_sweeps(database()))
        where = " in the trash" if in_trash else ""
        st.caption(f"{len(shown):,} of {count(len(runs), 'run')}{where}. Click one to choose it.")
    chosen, is_filtered = (
        picked.runs if isinstance(picked, Group) else [picked],
        len(shown) < len(runs),
    )
    with details.container(border=True):
        st.text(_about(picked))
        if in_trash:
            show_trash_actions(chosen, shown, is_filtered)
            return
        if isinstance(picked, Group):
            _group_details(picked)
        else:
            _details(find_run(database(), picked.id))
        if is_writable and (own := _own(chosen)):
            show_delete(own, _own(shown) if is_filtered else [])


def _own(runs: list[ListedRun]) -> list[ListedRun]:
    owner = database().owner
    return [run for run in runs if run.owner == owner]


def _filtered(runs: list[ListedRun], known: list[ListedRun]) -> list[ListedRun]:
    """The choices come from all `known` runs, so that deleting does not clear a filter."""
    hint = 'words or a "phrase": name, notes, task, method, input, model or id'
    has_words = matcher(st.text_input("Search", placeholder=hint))
    for label in ("Task", "Method", "Status"):
        facet = attrgetter(label.lower())
        options = sorted(set(map(facet, known)))
        if chosen := st.multiselect(
            label, options, placeholder="any", width=140, key=f"runs/{label}"
        ):
            runs = [run for run in runs if facet(run) in chosen]
    return list(filter(has_words, runs))


def _about(picked: ListedRun | Group) -> str:
    if isinstance(picked, Group):
        return f"{picked.title}\nThe {count(len(picked.members), 'run')} of one {picked.kind}"
    about = f"Run {picked.id}\n{picked.task_title} · {picked.caption}\n{picked.method_title}"
    return (
        f"{about}\nBranch of {picked.parent} at step {picked.fork_step}" if picked.parent else about
    )


def _group_details(group: Group) -> None:
    if st.button("Open", type="primary", icon=":material/account_tree:", width="stretch"):
        if group.kind == "experiment":
            go_to("Experiments", sweep=group.key)
        explore(min(group.runs, key=attrgetter("created_at")).id)


def _details(run: RunInfo) -> None:
    if st.button("Open", type="primary", icon=":material/account_tree:", width="stretch"):
        explore(run.id)
    has_failed = run.status in ("failed", "budget") and not run.display.evolution
    if has_failed and st.button("Diagnose", icon=":material/troubleshoot:", width="stretch"):
        diagnose(run.id)
    if run.owner == database().owner and not database().is_read_only:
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
