"""The side bar's breakpoints, and its search of a run's texts."""

import streamlit as st

from engine.analysis.breakpoints import PHASES, read_breakpoints
from engine.errors import BadInput
from engine.text import clipped, count
from pages.components.markup import row, show_markup, table
from pages.server.state import banner, database, visit
from searchlens.debugging.text_search import MAX_MATCHES, find_text
from searchlens.running.evidence import story_of
from storage.runs import RunInfo

OFFERED = ["wrong-turn", "unparsed", *(f"phase={phase}" for phase in PHASES)]
HOW = (
    "Choose one, or type your own: `depth=3`, `value=0..0.5`, `value=..1` or `text=WORDS` (in a "
    "state or a reply). Play stops at each; **N** and **P** run to the next and the previous."
)
MAX_SHOWN = 100


def show_breakpoints() -> list[str]:
    # Streamlit forgets a widget that is not on screen.
    kept: list[str] = st.session_state.get("breakpoints", [])
    st.session_state.setdefault("breakpoint_box", kept)
    chosen = st.session_state["breakpoints"] = st.multiselect(
        "Breakpoints",
        list(dict.fromkeys([*OFFERED, *kept])),
        key="breakpoint_box",
        accept_new_options=True,
        placeholder="choose, or type depth=3",
        help=HOW,
    )
    try:
        read_breakpoints(chosen)
    except BadInput as error:
        banner(error)
        return []
    return chosen


def show_finder(run: RunInfo) -> None:
    text = st.text_input("Find", placeholder="in states, replies and prompts", max_chars=1000)
    if not text.strip():
        return
    found = find_text(story_of(database(), run), text)

    def go(index: str) -> None:
        match = found[int(index)]
        node = None if match["node"] is None else int(match["node"])
        visit(
            run.id,
            match["step"],
            node,
            reveal={"call": match["call"], "in": match["in"], "text": text},
        )

    rows = [
        row(str(index), clipped(match["excerpt"], 120), match["in"], match["step"])
        for index, match in enumerate(found[:MAX_SHOWN])
    ]
    total = count(len(found), "match", "matches")
    total += " or more" if len(found) >= MAX_MATCHES else ""
    show_markup(f'<div class="found">{table([total, "in", "step"], rows)}</div>', "found", go)
