"""A sweep's progress and its views. In its chart and its table, a point or a row opens its runs."""

from html import escape
from pathlib import Path

import streamlit as st

from engine.core.model import model_caption
from engine.record.spec import Limits
from engine.text import count
from pages.components.following import rerun_when
from pages.components.links import EXPERIMENTS
from pages.components.markup import chart_config, chip, row, show_markup, table
from pages.experiments.data import show_preview
from pages.experiments.form import show_form
from pages.experiments.grid import choose_filter, show_grid
from pages.experiments.losses import show_losses
from pages.experiments.methods import show_methods
from pages.experiments.paper import show_comparison
from pages.experiments.proposal import PREVIEWING, open_sweep, propose, show_proposal
from pages.server.state import banner, database
from searchlens.config.sharing import is_shared
from searchlens.sweeps import background
from searchlens.sweeps.accuracy import columns_of, results_of
from searchlens.sweeps.file import SweepFile, read_sweep
from searchlens.sweeps.plan import limits_of
from searchlens.sweeps.results import (
    Record,
    as_csv,
    rows_with_front,
    settings_words,
    summaries,
    with_interval,
)
from searchlens.sweeps.tables.comparison import comparison_of
from storage.sweeps import SweepInfo, all_sweeps, forget_sweep
from viz.charts.sweeps import success_against

POLL_SECONDS, MAX_LISTED, MAX_BUTTONS = 1.0, 300, 4
INVITATION = (
    "In the side bar, upload your questions or choose tasks, and then methods and models. "
    "Estimate says what they would take. Under Tables are the papers' own experiments."
)
VIEWS = {"problems": "Problems", "methods": "Methods", "causes": "Causes"}
VIEWS |= {"calls": "Calls", "tokens": "Tokens"}
UPLOADED = "experiments/uploaded"


def show_experiments() -> None:
    sweeps = {sweep.id: sweep for sweep in all_sweeps(database())}
    linked = EXPERIMENTS.linked().get("sweep")
    shown = sweeps.get(linked) if linked else next(iter(sweeps.values()), None)
    with st.sidebar:
        if sweeps:
            _choose(sweeps, shown)
        upload = None if is_shared() else show_form(shown)
    # An upload is previewed until a sweep is started or chosen.
    if upload and (upload.name, upload.fields) != st.session_state.get(UPLOADED):
        st.session_state.update({UPLOADED: (upload.name, upload.fields), PREVIEWING: True})
    with st.container(key="experiments"):
        with st.container():
            show_proposal()
        if upload and st.session_state.get(PREVIEWING):
            show_preview(upload)
        elif shown:
            _show_sweep(shown)
        elif linked:
            invitation = "" if is_shared() else INVITATION
            how = "Choose one under On screen." if sweeps else invitation
            banner(f"There is no sweep '{linked[:40]}'. It may have been removed. {how}")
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
        on_change=lambda: open_sweep(st.session_state["sweep"] or ""),
    )


def _show_sweep(sweep: SweepInfo) -> None:
    work = background.latest(sweep.id)
    going = bool(work and work.thread.is_alive())
    file = read_sweep(sweep.text, sweep.name)
    runs = results_of(database(), sweep, limits := limits_of(file))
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
            _show_actions(sweep, limits, done < total)
    if work and going:
        rerun_when(
            lambda: not work.thread.is_alive(), POLL_SECONDS, lambda: _show_progress(work, total)
        )
    elif work and work.problem and done < total:
        banner(work.problem)
    if done:
        _show_results(sweep, file, runs, going)
    if run_id := st.session_state.pop("opening", None):
        EXPERIMENTS.leave_for(run_id)


def _show_results(sweep: SweepInfo, file: SweepFile, runs: list[Record], going: bool) -> None:
    sets = sorted({run["set"] for run in runs if run["complete"]})
    has_gold = any(run["gold"] for run in runs)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        views = {"paper": "Paper"} | VIEWS if file.table else VIEWS
        usual = "paper" if file.table else "problems" if has_gold else "calls"
        view = EXPERIMENTS.choose("view", views, usual)
        chosen = sets[0] if view == "paper" else _choose_set(sets)
        columns = columns_of(runs := [run for run in runs if run["set"] == chosen])
        wanted = choose_filter(columns) if view == "problems" else None
    if wanted:
        show_grid(columns, list(dict.fromkeys(run["instance"] for run in runs)), wanted)
    elif view == "paper":
        show_comparison(comparison_of(database(), sweep, file))
    elif view == "causes" and going:
        banner("The causes are shown once the runs have stopped.", "note")
    elif view == "causes":
        show_losses(sweep.id, columns)
    elif view == "methods":
        show_methods(columns)
    else:
        _show_front(f"picked/{sweep.id}/{chosen}", view, runs)


def _choose_set(sets: list[str]) -> str:
    options = {name: name for name in sets}
    if len(sets) > MAX_BUTTONS:
        return EXPERIMENTS.select("task", options, sets[0], 420)
    return EXPERIMENTS.choose("task", options, sets[0]) if sets[1:] else sets[0]


def _show_actions(sweep: SweepInfo, limits: Limits, unfinished: bool) -> None:
    if unfinished and not is_shared() and st.button("Resume…", icon=":material/play_arrow:"):
        propose(sweep.text, Path(sweep.folder), "resume", sweep.name.replace("/", "-"))
        st.rerun()
    # A download is made outside the page's own thread, which alone knows the visitor.
    stored = database()
    texts = {
        "csv": lambda: as_csv(summaries(stored, sweep, limits, {})),
        "toml": lambda: sweep.text,
    }
    for label, text in texts.items():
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


def _show_front(key: str, cost: str, results: list[Record]) -> None:
    rows, runs, state = (
        rows_with_front(results),
        {run["run_id"]: run for run in results},
        st.session_state,
    )
    left, right = st.columns([5, 2], gap="medium")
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
            config=chart_config(f"success against {cost}"),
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
            "★" if cost in each["pareto"] else "",
            current=place == picked,
        )
        for place, each in enumerate(rows)
    ]
    note = (
        "Whiskers and brackets are 95% intervals. ★ Pareto front: "
        "no other point solves as much at a lower cost."
    )
    return f'{table(["", "runs", "solved", cost, "front"], lines)}<p class="hint">{note}</p>'


def _show_runs(each: Record, runs: dict[str, Record]) -> None:
    own = [runs[run_id] for run_id in each["runs"][:MAX_LISTED]]
    lines = [row(r["run_id"], r["caption"], r["seed"], r["status"], f"{r['calls']:,}") for r in own]
    title = f'<h4 class="label">{escape(_label(each))}</h4>'
    listed = (
        f'{title}<div class="listed">{table(["instance", "seed", "status", "calls"], lines)}</div>'
    )
    show_markup(listed, "its_runs", lambda run_id: st.session_state.update(opening=run_id))
