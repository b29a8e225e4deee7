"""The Explorer's views of one run: the player, with its form or its diagnosis; and the others."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.components.links import choose_view
from pages.debugger.comparison import show_comparison
from pages.debugger.costs import show_costs
from pages.debugger.diagnosis import show_diagnosis
from pages.debugger.picking import choose_run
from pages.debugger.rollouts import show_rollouts
from pages.debugger.tools import show_breakpoints, show_finder
from pages.explorer.imported import show_origin
from pages.explorer.page import current_run, newest_run, show_run
from pages.server.state import go_to, visit
from storage.runs import RunInfo

VIEWS = {
    "setup": "Set up",
    "diagnose": "Diagnose",
    "rollouts": "Rollouts",
    "costs": "Costs",
    "compare": "Compare",
}
WITHOUT_PLAYER = {"rollouts": show_rollouts, "costs": show_costs, "compare": show_comparison}


def show_explorer() -> None:
    with st.sidebar.container(key="explorer-views"):
        view = choose_view("explorer", VIEWS, kept=("run", "step", "node"))
    if view not in WITHOUT_PLAYER:
        show_run(newest_run, side_bar=_diagnosis_side_bar if view == "diagnose" else None)
        return
    with st.container(key="debugger"):
        run, _ = current_run(newest_run, lambda run: True)
        with st.sidebar:
            choose_run("Run A" if view == "compare" else "Run", run, visit)
        WITHOUT_PLAYER[view](run)


def follow_debugger_link() -> None:
    """`/debugger` was a page of its own, and its links still open."""
    link = st.query_params.to_dict()
    if link.get("view") == "causes":
        go_to("Runs", view="causes")
    go_to("Explorer", **link | ({} if link.get("view") in WITHOUT_PLAYER else {"view": "diagnose"}))


def _diagnosis_side_bar(run: RunInfo, banners: DeltaGenerator) -> dict[str, Any]:
    choose_run("Run", run, visit)
    if run.display.origin:
        show_origin(run)
    with banners:
        word = show_diagnosis(run)
    breakpoints = show_breakpoints()
    show_finder(run)
    return {"word": word, "breakpoints": breakpoints}
