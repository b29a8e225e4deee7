"""The page's two views, and the runs whose entropy curves are overlaid."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.align_while_search.statistics import show_statistics
from pages.components.links import choose_view
from pages.explorer.page import show_run, show_side_bar
from pages.server.state import database
from searchlens.align_while_search.study import ALIGN, agent_name
from searchlens.running.create import make_spec, start_run
from searchlens.running.worker import Worker
from storage.runs import RunInfo, all_runs, find_run

VIEWS = {"one": "One episode", "many": "Many"}
USUAL_OVERLAYS, MAX_OVERLAYS, MAX_OFFERED = 3, 6, 200
# The example stops at its second decision, with most of the search still to come.
EXAMPLE, EXAMPLE_STEPS = "examine a book under the lamp", 8


def show_beliefs() -> None:
    with st.sidebar:
        view = choose_view("beliefs", VIEWS)
    if view == "many":
        show_statistics()
    else:
        show_run(_newest, _has_beliefs, _side_bar)


def _has_beliefs(run: RunInfo) -> bool:
    return run.display.beliefs


def _newest() -> RunInfo:
    if runs := all_runs(database(), beliefs=[True]):
        return runs[-1]
    spec = make_spec("household", EXAMPLE, ALIGN, "sim", 0, {"layout": "rooms"})
    run = start_run(database(), spec)
    Worker(database(), run.id).work(stop_at=EXAMPLE_STEPS)
    return find_run(database(), run.id)


def _side_bar(run: RunInfo, banners: DeltaGenerator) -> dict[str, Any]:
    return show_side_bar(run, banners, "beliefs") | {"overlays": _choose_overlays(run)}


def _choose_overlays(shown: RunInfo) -> list[str]:
    """At first, the other runs of the same problem: its parent, other agents, and branches."""

    def same_problem(run: RunInfo) -> bool:
        one, other = run.spec, shown.spec
        return all(getattr(one, x) == getattr(other, x) for x in ("input", "task_settings", "seed"))

    others = [run for run in all_runs(database(), beliefs=[True])[::-1] if run.id != shown.id]
    others.sort(key=lambda run: (run.id != shown.parent, not same_problem(run), bool(run.parent)))
    labels = {
        run.id: " · ".join([run.name or agent_name(run), run.id[:4], run.display.caption])
        for run in others[:MAX_OFFERED]
    }
    if not labels:
        return []
    return st.multiselect(
        "Overlay the curves of",
        list(labels),
        [run.id for run in others if same_problem(run)][:USUAL_OVERLAYS],
        labels.__getitem__,
        max_selections=MAX_OVERLAYS,
        key=f"overlays/{shown.id}/{len(others)}",
        placeholder="other runs",
    )
