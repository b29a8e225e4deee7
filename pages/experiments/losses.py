"""Why an experiment's lost problems were lost, and at which steps."""

from collections import defaultdict

import streamlit as st

from engine.text import clipped, count
from pages.components.links import EXPERIMENTS
from pages.components.markup import row, show_chart, show_markup, table
from pages.debugger.inquiry import show_form, show_progress
from pages.server.state import banner, database, diagnose
from searchlens.config.sharing import is_shared
from searchlens.debugging.causes import UNKNOWN, Loss, loss_of, worth_sampling
from searchlens.debugging.diagnosing import UNSOLVED
from searchlens.debugging.report import CHECK, EVIDENCE, JUDGE, ROLLOUTS, TRUTH
from searchlens.sweeps.accuracy import Column
from storage.runs import runs_by_id
from viz.charts.debugger import CAUSE_COLOURS, causes_chart
from viz.charts.rollouts import depths_chart

MAX_LISTED = 200


def show_losses(sweep_id: str, columns: list[Column]) -> None:
    labels = {
        run["run_id"]: column.label
        for column in columns
        for runs in column.by_problem.values()
        for run in runs
        if run["status"] in UNSOLVED
    }
    if not (runs := runs_by_id(database(), labels)):
        banner("No problem here was lost.", "note")
        return
    if show_progress(sweep_id):
        return
    with st.spinner("Checking each lost run…"):
        losses = {id: loss_of(database(), runs[id]) for id in labels if id in runs}
    with st.container(horizontal=True, vertical_alignment="center"):
        named = sum(loss.evidence not in (None, JUDGE) for loss in losses.values())
        st.html(
            f"<p class='hint'>A step is found in {named:,} of {count(len(runs), 'lost run')}.</p>"
        )
        if (left := worth_sampling(database(), list(runs.values()))) and not is_shared():
            label = f"Diagnose {len(left):,} by rollouts…"
            with (
                st.popover(label, icon=":material/troubleshoot:"),
                st.container(width=380, gap="xsmall"),
            ):
                show_form(sweep_id, left)
    _show_charts(labels, losses)
    wanted = st.session_state.get("cause")
    listed = [id for id, loss in losses.items() if loss.cause == wanted] or list(losses)
    rows = [
        _row(id, runs[id].display.caption, labels[id], losses[id]) for id in listed[:MAX_LISTED]
    ]
    html = table(["problem", "method", "cause", "evidence", "finding"], rows)
    show_markup(f'<div class="losses">{html}</div>', "losses", _open)
    if run_id := st.session_state.pop("diagnosing", None):
        EXPERIMENTS.linked()
        diagnose(run_id)


def _show_charts(labels: dict[str, str], losses: dict[str, Loss]) -> None:
    bars: dict[str, dict[str, int]] = defaultdict(
        lambda: dict.fromkeys([*CAUSE_COLOURS, UNKNOWN], 0)
    )
    depths: dict[str, list[int]] = {
        f"by {EVIDENCE[x]}": [] for x in (TRUTH, CHECK, ROLLOUTS, JUDGE)
    }
    for id, loss in losses.items():
        bars[labels[id]][loss.cause] += 1
        if loss.evidence and loss.depth is not None:
            depths[f"by {EVIDENCE[loss.evidence]}"].append(loss.depth)
    left, right = st.columns(2, gap="medium")
    with left:
        show_markup(causes_chart(bars), "causes", _narrow)
    with right:
        if any(depths.values()):
            show_chart(depths_chart(depths), "steps lost")


def _row(id: str, caption: str, method: str, loss: Loss) -> str:
    basis = EVIDENCE.get(loss.evidence or "", "")
    return row(id, caption, method, loss.cause, basis, clipped(loss.explanation, 200))


def _narrow(cause: str) -> None:
    st.session_state["cause"] = None if st.session_state.get("cause") == cause else cause


def _open(run_id: str) -> None:
    st.session_state["diagnosing"] = run_id
