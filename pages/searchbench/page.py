"""The page's frame: which run it shows, and in which view."""

from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.errors import BadInput
from engine.methods.searchbench import NAMES
from engine.offers import Offer
from engine.record.searchbench import LOG_ORIGIN, Verdict
from engine.text import clipped
from pages.components.following import follow, is_working, set_going, show_pause_button
from pages.components.links import SEARCHBENCH
from pages.components.markup import chip, headline
from pages.explorer.family import show_family
from pages.explorer.setup import show_setup
from pages.searchbench.answer import show_answer
from pages.searchbench.logs import log_chip, show_records
from pages.searchbench.own_search import show_own_search
from pages.searchbench.scores import show_scoreboard
from pages.searchbench.tries import show_tries
from pages.server.state import banner, database
from searchlens.running.create import make_spec, start_run
from searchlens.searchbench.logs import Compared, compared
from searchlens.searchbench.profiling import all_heaps
from searchlens.searchbench.scoreboard import RATES
from searchlens.searchbench.tries import has_tries, verdict_of
from storage.runs import RunInfo, all_runs, find_run

VIEWS = {"tries": "Tries", "answer": "Answer", "search": "Its own A\\*", "scores": "Scoreboard"}
RUN_VIEWS = {"tries": show_tries, "answer": show_answer, "search": show_own_search}
# The first visit's run, chosen because it needs more than one try.
EXAMPLE = "color_sorting", None, "sb-msmt", "sim:0.7", 14


def show_searchbench() -> None:
    with st.container(key="searchbench"):
        link = SEARCHBENCH.linked()
        header = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        bar = st.container(horizontal=True, vertical_alignment="center")
        banners = st.container()
        with bar:
            view = SEARCHBENCH.choose("view", VIEWS, "tries")
        if view == "scores":
            header.html('<div class="headline"><h2>SearchBench scoreboard</h2></div>')
            show_scoreboard(bar, banners)
            return
        with banners:
            follow(run := _current_run(link.get("run")))
        logged = compared(database(), run, all_heaps(database())) if run.display.origin else None
        with st.sidebar:
            _show_side_bar(run, logged, banners)
        with header:
            _show_header(run)
        if logged:
            bar.html(_both_verdicts(logged))
        elif verdict := verdict_of(database(), run):
            bar.html(_marks(verdict, run.message))
        try:
            RUN_VIEWS[view](run)
        except BadInput as error:
            banner(error, "note")


def _current_run(linked: str | None) -> RunInfo:
    try:
        if linked and has_tries(run := find_run(database(), linked)):
            return run
        if linked:
            banner(f"Run {run.id} is not of a SearchBench method. This is the newest that is.")
    except BadInput as error:
        banner(f"{error} This is the newest run instead.")
    runs = all_runs(database(), method=NAMES) + all_runs(database(), origin=[LOG_ORIGIN])
    runs.sort(key=lambda run: run.created_at)
    if not runs:
        runs = [start_run(database(), make_spec(*EXAMPLE, {}))]
        set_going(runs[0].id)
    SEARCHBENCH.go(run=runs[-1].id)
    return runs[-1]


def _show_side_bar(run: RunInfo, logged: Compared | None, banners: DeltaGenerator) -> None:
    if logged:
        show_records(logged)
        if st.button("Set up a run of your own", type="tertiary", icon=":material/add:"):
            _go_to_own_run(run)
        return
    if started := show_setup(run, banners, "searchbench", Offer.SEARCHBENCH):
        set_going(started)
        SEARCHBENCH.go(run=started)
        st.rerun()
    show_family(run, lambda run_id: SEARCHBENCH.go(run=run_id), "Edit a try's code.")


def _go_to_own_run(run: RunInfo) -> None:
    """The simulated model on the same instance, from which the side bar's form starts."""
    own = start_run(database(), make_spec(run.spec.task, run.spec.input, "sb-text", "sim", 0, {}))
    set_going(own.id)
    SEARCHBENCH.go(run=own.id, view="tries")
    st.rerun()


def _show_header(run: RunInfo) -> None:
    st.html(headline(run, "● running" if is_working(run) else ""))
    show_pause_button(run)
    if st.button("Replay", icon=":material/account_tree:", help="In the Explorer"):
        SEARCHBENCH.leave_for(run.id, step=0, play=True)


def _both_verdicts(shown: Compared) -> str:
    message = shown.run.message
    if shown.ours and shown.run.status == "finished":
        message = f"Run here: {shown.ours.reason}"
    return _marks(shown.ours, message, log_chip(shown))


def _marks(verdict: Verdict | None, message: str, more: str = "") -> str:
    signs = {True: ("✓", "yes"), False: ("✗", "no"), None: ("?", "")}
    marks = ((rate, *signs[getattr(verdict, rate, None)]) for rate in RATES)
    chips = "".join(chip(f"{sign} {rate}", kind) for rate, sign, kind in marks)
    said = f'<span title="{escape(message)}">{escape(clipped(message, 300))}</span>'
    return f'<div class="headline verdict" role="status">{chips}{more}{said}</div>'
