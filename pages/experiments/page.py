"""A sweep's progress, its chart and its table. A point or a row opens its runs."""

from html import escape
from pathlib import Path

import streamlit as st

from engine.core.model import model_caption
from engine.text import count
from pages.components.following import rerun_when
from pages.components.links import EXPERIMENTS
from pages.components.markup import chip, row, show_markup, table
from pages.experiments.form import show_form
from pages.experiments.proposal import propose, show_proposal
from pages.server.state import banner, database
from searchlens.config.sharing import is_shared
from searchlens.sweeps import background
from searchlens.sweeps.file import read_sweep
from searchlens.sweeps.plan import limits_of
from searchlens.sweeps.results import (
    Record,
    as_csv,
    rows_of,
    settings_words,
    summaries,
    with_interval,
)
from storage.sweeps import SweepInfo, all_sweeps, forget_sweep
from viz.charts.sweeps import success_against

POLL_SECONDS, MAX_LISTED = 1.0, 300
INVITATION = "Choose tasks, methods and models in the side bar. Estimate says what they would take."


def show_experiments() -> None:
    sweeps = {sweep.id: sweep for sweep in all_sweeps(database())}
    linked = EXPERIMENTS.linked().get("sweep")
    shown = sweeps.get(linked) if linked else next(iter(sweeps.values()), None)
    with st.sidebar:
        if sweeps:
            _choose(sweeps, shown)
        if not is_shared():
            show_form(shown)
    with st.container(key="experiments"):
        with st.container():
            show_proposal()
        if shown:
            _show_sweep(shown)
        elif linked:
            how = "Choose one under On screen." if sweeps else INVITATION * (not is_shared())
            banner(f"There is no sweep '{linked[:40]}'. It may have been forgotten. {how}")
        elif "proposed" not in st.session_state:
            banner("The host has run no sweep." if is_shared() else INVITATION, "note")


def _choose(sweeps: dict[str, SweepInfo], shown: SweepInfo | None) -> None:
    st.session_state["sweep"] = shown.id if shown else None
    st.selectbox(
        "On screen",
        sweeps,
        0 if shown else None,
        format_func=lambda id: f"{sweeps[id].name} · {id[:4]}",
        key="sweep",
        on_change=lambda: EXPERIMENTS.go(sweep=st.session_state["sweep"] or ""),
    )


def _show_sweep(sweep: SweepInfo) -> None:
    work = background.latest(sweep.id)
    going = bool(work and work.thread.is_alive())
    runs = summaries(database(), sweep, limits_of(read_sweep(sweep.text, sweep.name)), {})
    done, total = sum(run["complete"] for run in runs), len(sweep.cells)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        label = chip("SIMULATED", "warn") * any(run["simulated"] for run in runs)
        about = "" if going else f"{done:,} of {count(total, 'run')}"
        st.html(
            f'<div class="headline"><h2>{escape(sweep.name)}</h2>{label}<span>{about}</span></div>'
        )
        if work and going:
            st.button("Stop", icon=":material/stop:", on_click=work.sweeping.stop)
        else:
            _show_actions(sweep, runs, done < total)
    if work and going:
        rerun_when(
            lambda: not work.thread.is_alive(), POLL_SECONDS, lambda: _show_progress(work, total)
        )
    elif work and work.problem and done < total:
        banner(work.problem)
    if rows := rows_of(runs):
        _show_results(sweep, rows, {run["id"]: run for run in runs})


def _show_actions(sweep: SweepInfo, runs: list[Record], unfinished: bool) -> None:
    if unfinished and not is_shared() and st.button("Resume…", icon=":material/play_arrow:"):
        propose(sweep.text, Path(sweep.folder), "resume", sweep.name.replace("/", "-"))
        st.rerun()
    for label, text in (("csv", lambda: as_csv(runs)), ("toml", lambda: sweep.text)):
        icon = ":material/download:"
        st.download_button(label.upper(), text, f"sweep.{label}", icon=icon, type="tertiary")
    if not is_shared() and st.button(
        "Forget", type="tertiary", help="Its runs stay on the Runs page"
    ):
        forget_sweep(database(), sweep.id)
        EXPERIMENTS.forget()
        st.rerun()


def _show_progress(work: background.Background, total: int) -> None:
    st.progress((done := work.sweeping.done) / total, f"{done:,} of {count(total, 'run')}")


def _label(each: Record) -> str:
    model = model_caption(each["model"], each["simulated"])
    return " · ".join(filter(None, [each["method"], settings_words(each), model]))


def _show_results(sweep: SweepInfo, rows: list[Record], runs: dict[str, Record]) -> None:
    tasks, state = list(dict.fromkeys(each["problem"] for each in rows)), st.session_state
    left, right = st.columns([5, 2], gap="medium")
    with left.container(horizontal=True):
        cost = EXPERIMENTS.choose("view", {"calls": "Calls", "tokens": "Tokens"}, "calls")
        task = (
            EXPERIMENTS.choose("task", {t: t for t in tasks}, tasks[0]) if tasks[1:] else tasks[0]
        )
    rows, key = [each for each in rows if each["problem"] == task], f"picked/{sweep.id}/{task}"

    # A new key clears the chart's own selection, so that the same point can be clicked again.
    chart = f"{key}/{cost}/{state.get('rows_picked', 0)}"

    def pick_point() -> None:
        for point in state[chart]["selection"]["points"][:1]:
            state[key] = point["customdata"]

    def pick_row(place: str) -> None:
        state.update({key: int(place), "rows_picked": state.get("rows_picked", 0) + 1})

    if any(each["solved"] for each in rows):
        left.container(height=310, border=False, key="front").plotly_chart(
            success_against(cost, rows, list(map(_label, rows))),
            height="stretch",
            key=chart,
            on_select=pick_point,
            selection_mode="points",
            config={"displayModeBar": False},
        )
    with left:
        picked = state.get(key)
        show_markup(_table(rows, cost, picked), "rows", pick_row)
    with right:
        if picked is None or picked >= len(rows):
            st.html('<p class="hint">Click a point or a row for its runs.</p>')
        else:
            _show_runs(rows[picked], runs)


def _table(rows: list[Record], cost: str, picked: int | None) -> str:
    lines = [
        row(
            str(place),
            _label(each),
            len(each["runs"]),
            with_interval(each["solved"], ".0%"),
            with_interval(each[cost], ",.0f"),
            "★" * (cost in each["pareto"]),
            current=place == picked,
        )
        for place, each in enumerate(rows)
    ]
    note = "Whiskers and brackets are 95% intervals. ★ No other solves as much for less."
    return f'{table(["", "runs", "solved", cost, "front"], lines)}<p class="hint">{note}</p>'


def _show_runs(each: Record, runs: dict[str, Record]) -> None:
    own = [runs[run_id] for run_id in each["runs"][:MAX_LISTED]]
    lines = [row(r["id"], r["instance"], r["seed"], r["status"], f"{r['calls']:,}") for r in own]
    title = f'<h4 class="label">{escape(_label(each))}</h4>'
    listed = (
        f'{title}<div class="listed">{table(["instance", "seed", "status", "calls"], lines)}</div>'
    )
    show_markup(listed, "its_runs", lambda run_id: st.session_state.update(opening=run_id))
    if run_id := st.session_state.pop("opening", None):
        EXPERIMENTS.leave_for(run_id)
