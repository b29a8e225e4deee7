"""Why many runs failed: a chart of their causes, and the runs behind each."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.analysis.diagnosis.finding import CAUSES
from engine.core.model import model_caption
from engine.text import count
from pages.components.markup import row, show_markup, table
from pages.server.state import banner, database, diagnose
from searchlens.debugging.causes import UNKNOWN, tally, unsolved_runs
from searchlens.debugging.comparing import without_copies
from storage.runs import RunInfo
from viz.charts.debugger import causes_chart

MAX_LISTED = 200


def show_causes(bar: DeltaGenerator) -> None:
    """Its filters go in `bar`."""
    runs = unsolved_runs(database(), branches=bar.checkbox("Count branches too"))
    for label, field in (("Tasks", "task"), ("Methods", "method")):
        options = sorted({getattr(run.spec, field) for run in runs})
        if chosen := bar.multiselect(label, options, placeholder="all", width=240):
            runs = [run for run in runs if getattr(run.spec, field) in chosen]
    stored, runs = len(runs), without_copies(runs)
    st.html(f'<div class="headline"><h2>Why {count(len(runs), "run")} failed</h2></div>')
    if not runs:
        banner("No run here has failed. Import a log, or lower a simulated accuracy.", "note")
        return
    if copies := stored - len(runs):
        said = f"Not counted: {count(copies, 'run')} imported a second time."
        banner(f"{said} The Runs page can delete the copies.", "note")
    progress, done = st.empty(), iter(range(1, len(runs) + 1))
    groups = tally(database(), runs, lambda: progress.progress(next(done) / len(runs)))
    progress.empty()
    found = {run_id: cause for group in groups for run_id, cause in group["runs"].items()}
    bars = {
        f"{g['task']} · {g['method']} · {model_caption(g['model'], g['simulated'])}": g["causes"]
        for g in groups
    }
    show_markup(causes_chart(bars), "causes", _narrow)
    wanted = st.session_state.get("cause")
    wanted = wanted if wanted in found.values() else None
    order = [*CAUSES, UNKNOWN]
    listed = sorted(
        (r for r in runs if wanted in (None, found[r.id])), key=lambda r: order.index(found[r.id])
    )
    rows = [_row(run, found[run.id]) for run in listed[:MAX_LISTED]]
    head = ["Diagnose", "cause", "method", "model"]
    show_markup(f'<div class="failures">{table(head, rows)}</div>', "failures", _open)
    if run_id := st.session_state.pop("diagnosing", None):
        diagnose(run_id)


def _row(run: RunInfo, cause: str) -> str:
    name = f"{run.id[:4]} · {run.display.task_title} · {run.display.caption}"
    return row(run.id, name, cause, run.spec.method, model_caption(run.model, run.simulated))


def _narrow(cause: str) -> None:
    st.session_state["cause"] = None if st.session_state.get("cause") == cause else cause


def _open(run_id: str) -> None:
    st.session_state["diagnosing"] = run_id
