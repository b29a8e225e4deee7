"""For the pages that show a run without the player: its labels, its buttons, and keeping up."""

from collections.abc import Callable

import streamlit as st

from engine.errors import BadInput
from pages.components.recovery import STUCK, show_recovery
from pages.server.state import database, live
from storage.runs import ENDED, RunInfo, find_run

POLL_SECONDS = 0.7


def is_working(run: RunInfo) -> bool:
    return live().is_working(run.id) or run.status == "running"


def set_going(run_id: str) -> None:
    live().advance(run_id)


def show_pause_button(run: RunInfo) -> None:
    if run.status in (*ENDED, *STUCK) or run.owner != database().owner:
        return
    if is_working(run):
        st.button("Pause", icon=":material/pause:", on_click=live().pause, args=(run.id,))
    else:
        st.button("Resume", icon=":material/play_arrow:", on_click=set_going, args=(run.id,))


def rerun_when(
    changed: Callable[[], bool],
    seconds: float = POLL_SECONDS,
    meanwhile: Callable[[], object] = lambda: None,
) -> None:
    """Asks `changed` on a timer, and draws the page again once it is true.

    `meanwhile` draws on the same timer: of two that fire together, the second is not answered.
    """
    drawn = False

    @st.fragment(run_every=seconds)
    def poll() -> None:
        # While the page is being drawn, a rerun would lose a click on a button further down.
        if drawn and changed():
            st.rerun()
        meanwhile()

    poll()
    drawn = True


def follow(run: RunInfo) -> None:
    """Draws the page again whenever the run has moved on."""
    working = is_working(run)

    def moved_on() -> bool:
        try:
            now = find_run(database(), run.id)
        except BadInput:
            return True
        return (now.steps, now.status, is_working(now)) != (run.steps, run.status, working)

    if run.status not in ENDED:
        rerun_when(moved_on)
    if run.status in STUCK and not working and run.owner == database().owner:
        show_recovery(run, set_going)
