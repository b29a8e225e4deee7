"""The dialog that exports a run, or saves its bookmarks as a lesson."""

import streamlit as st

from engine.errors import BadInput
from pages.server.state import banner, database, go_to
from searchlens.api.exporting import text_of
from searchlens.config.sharing import is_shared
from searchlens.exporting.choices import Choices
from searchlens.lessons.files import from_bookmarks
from searchlens.lessons.shelf import shelve
from storage.runs import RunInfo, all_runs

# Each kind's ending, and what it is for.
KINDS = {
    "Replay": (
        ".html",
        "One file that plays with no server or network, with your bookmarks as its tour.",
    ),
    "SVG": (".svg", "The tree as a figure. Nodes that do not fit are counted."),
    "DOT": (".dot", "The whole tree, for Graphviz."),
    "Nodes": (".csv", "A table with a row for each node."),
    "Calls": (".csv", "A table with a row for each call."),
    "JSON": (".json", "The whole run, to import elsewhere."),
}


def _close() -> None:
    st.session_state.pop("exporting", None)


@st.dialog("Export", width="medium", on_dismiss=_close)
def show_export_dialog(run: RunInfo, step: int) -> None:
    kinds = [*KINDS] if is_shared() else [*KINDS, "Lesson"]
    kind = st.segmented_control(
        "Format",
        kinds,
        default="Replay",
        required=True,
        label_visibility="collapsed",
        width="stretch",
    )
    try:
        if kind in KINDS:
            _show_download(run, kind, min(step, run.steps))
        else:
            _show_lesson_form(run)
    except BadInput as error:
        banner(error)


def _show_download(run: RunInfo, kind: str, step: int) -> None:
    ending, about = KINDS[kind]
    st.caption(about)
    choices = Choices(table="calls" if kind == "Calls" else "nodes")
    if kind not in ("Replay", "JSON"):
        choices = choices._replace(at=st.number_input("After step", 0, run.steps, step, width=180))
    if kind == "Replay":
        choices = choices._replace(branches=st.checkbox("With its branches", True, key="branches"))
        label = "With the notes on where it departs from the textbook"
        choices = choices._replace(deviations=st.checkbox(label, True, key="deviations"))
    if kind in ("Replay", "Calls"):
        choices = choices._replace(prompts=st.checkbox("With the prompts", True, key="prompts"))
    if kind != "JSON":
        hint = "Leaves out names, notes, ids, addresses, and each model's owner. Captions stay."
        label = "Anonymous, for blind review"
        choices = choices._replace(anonymous=st.checkbox(label, help=hint, key="anonymous"))
    # The earlier file's button stays on screen until this one is written. Its key says what it
    # holds, and the style sheet hides it the moment that a box says otherwise.
    flags = ("branches", "deviations", "prompts", "anonymous")
    holds = "".join(f"-{flag}_{getattr(choices, flag)}" for flag in flags).lower()
    with st.spinner("Writing…"):
        data = text_of(database(), [run], ending, choices).encode()
    stem = "run" if choices.anonymous else run.id
    name = f"{stem}-calls{ending}" if kind == "Calls" else f"{stem}{ending}"
    label = f"Download ({max(len(data) // 1000, 1):,} KB)"
    st.download_button(
        label,
        data,
        name,
        type="primary",
        icon=":material/download:",
        on_click="ignore",
        key=f"download{holds}",
    )


def _show_lesson_form(run: RunInfo) -> None:
    st.caption("A Markdown file in your lessons folder, which stops at this run's bookmarks.")
    alike = {
        other.id: other
        for other in all_runs(database(), task=[run.spec.task], input=[run.spec.input])[::-1]
        if other.id != run.id
    }
    title = st.text_input("Title", placeholder=run.display.method_title, max_chars=100)
    title = title or run.display.method_title
    question = st.text_input("A question to predict first")
    takeaway = st.text_area("Takeaway", height=68)
    beside = st.selectbox(
        "Run to show beside it",
        alike,
        list(alike).index(run.parent) if run.parent in alike else None,
        lambda id: f"{alike[id].name or alike[id].display.method_title} · {alike[id].model} · {id}",
        placeholder="no other run",
    )
    if st.button("Save the lesson", type="primary"):
        text = from_bookmarks(run, alike.get(beside or ""), title, question, takeaway)
        lesson = shelve(database(), text, title)
        _close()
        go_to("Lessons", lesson=lesson.name)
