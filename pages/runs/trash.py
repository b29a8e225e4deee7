"""Deleting runs, undoing that, and the trash."""

from collections.abc import Callable
from html import escape
from typing import Literal

import streamlit as st

from engine.errors import SearchLensError
from engine.text import clipped, count
from pages.server.state import banner, database
from searchlens.api.deleting import lessons_built_on, move_to_trash
from storage.deleting import TRASH_DAYS, empty_trash, restore_runs
from storage.listing import ListedRun

MAX_NAMED = 6


def show_delete(picked: list[ListedRun], matching: list[ListedRun]) -> None:
    """`picked` is one run, or those of a group."""
    # A new key closes the popover.
    key = f"delete/{picked[0].id}/{st.session_state.get('runs/changes', 0)}"
    popover = st.popover("Delete…", icon=":material/delete:", width="stretch", key=key)
    with popover, st.container(width=420, gap="xsmall"):
        _name(picked)
        these = f"these {len(picked):,} runs" if len(picked) > 1 else "this run"
        _button(f"Delete {these}", _delete, picked, "primary")
        if len(matching) > len(picked):
            _name(matching)
            _button(f"Delete all {len(matching):,} that match the filter", _delete, matching)
        lessons = lessons_built_on(database(), [run.id for run in [*picked, *matching]])
        copies = "".join(f" The lesson “{lesson.title}” keeps a copy." for lesson in lessons)
        kept = f"Deleted runs stay in the trash for {TRASH_DAYS} days. Their branches still open."
        st.html(f'<p class="hint">{kept}{escape(copies)}</p>')


def show_undo(trashed: list[ListedRun]) -> None:
    last = st.session_state.get("runs/deleted", set())
    if runs := [run for run in trashed if run.id in last]:
        with st.container(horizontal=True, vertical_alignment="center"):
            banner(f"Moved to the trash: {_in_words(runs)}.", "note")
            _button("Undo", _restore, runs)


def show_trash_actions(
    picked: list[ListedRun], matching: list[ListedRun], is_filtered: bool
) -> None:
    _button("Restore", _restore, picked, "primary", wide=True)
    if len(matching) > len(picked):
        _button(f"Restore all {len(matching):,}", _restore, matching, wide=True)
    key = f"empty/{st.session_state.get('runs/changes', 0)}"
    label = "Delete permanently…" if is_filtered else "Empty the trash…"
    popover = st.popover(label, icon=":material/delete_forever:", width="stretch", key=key)
    with popover, st.container(width=420, gap="xsmall"):
        _name(matching)
        _button(f"Delete {count(len(matching), 'run')} permanently", _empty, matching, "primary")
        st.html('<p class="hint">This cannot be undone.</p>')


def _button(
    label: str,
    act: Callable[[list[ListedRun]], None],
    runs: list[ListedRun],
    kind: Literal["primary", "secondary"] = "secondary",
    wide: bool = False,
) -> None:
    """A callback, so that it acts on the runs that were named, even if the list has changed."""

    def pressed() -> None:
        st.session_state["runs/changes"] = st.session_state.get("runs/changes", 0) + 1
        try:
            act(runs)
        except SearchLensError as error:
            st.session_state["runs_note"] = error, "error"

    st.button(label, type=kind, on_click=pressed, width="stretch" if wide else "content")


def _delete(runs: list[ListedRun]) -> None:
    move_to_trash(database(), [run.id for run in runs])
    st.session_state["runs/deleted"] = {run.id for run in runs}


def _restore(runs: list[ListedRun]) -> None:
    restored = restore_runs(database(), [run.id for run in runs])
    told = _in_words(runs) if restored == len(runs) else count(restored, "run")
    st.session_state["runs_note"] = f"Restored {told}.", "note"
    st.session_state["runs/picked"] = runs[0].id


def _empty(runs: list[ListedRun]) -> None:
    empty_trash(database(), [run.id for run in runs])
    st.session_state["runs_note"] = f"Deleted permanently: {_in_words(runs)}.", "note"


def _about(run: ListedRun) -> str:
    parts = [run.name, run.recipe or run.method, run.task, run.caption]
    return " · ".join(clipped(part, 40) for part in parts if part)


def _in_words(runs: list[ListedRun]) -> str:
    return f"run {runs[0].id} ({_about(runs[0])})" if len(runs) == 1 else count(len(runs), "run")


def _name(runs: list[ListedRun]) -> None:
    lines = [f"<code>{run.id}</code> {escape(_about(run))}" for run in runs[:MAX_NAMED]]
    if len(runs) > MAX_NAMED:
        lines.append(f"and {len(runs) - MAX_NAMED:,} more")
    st.html(f'<ul class="named-runs">{"".join(f"<li>{line}</li>" for line in lines)}</ul>')
