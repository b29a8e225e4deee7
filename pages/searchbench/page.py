"""The page's frame: which run it shows, and in which view."""

from html import escape

import streamlit as st

from engine.errors import BadInput
from engine.methods.searchbench import NAMES
from engine.offers import Offer
from engine.record.searchbench import Verdict
from engine.text import clipped
from pages.components.following import follow, is_working, set_going, show_pause_button
from pages.components.links import SEARCHBENCH
from pages.components.markup import chip, headline
from pages.explorer.family import show_family
from pages.explorer.setup import show_setup
from pages.searchbench.answer import show_answer
from pages.searchbench.own_search import show_own_search
from pages.searchbench.scores import show_scoreboard
from pages.searchbench.tries import show_tries
from pages.server.state import banner, database
from searchlens.running.create import make_spec, start_run
from searchlens.searchbench.scoreboard import RATES
from searchlens.searchbench.tries import verdict_of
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
        with st.sidebar:
            if started := show_setup(run, banners, "searchbench", Offer.SEARCHBENCH):
                set_going(started)
                SEARCHBENCH.go(run=started)
                st.rerun()
            show_family(run, lambda run_id: SEARCHBENCH.go(run=run_id), "Edit a try's code.")
        with header:
            _show_header(run)
        if verdict := verdict_of(database(), run):
            bar.html(_marks(verdict, run.message))
        try:
            RUN_VIEWS[view](run)
        except BadInput as error:
            banner(error, "note")


def _current_run(linked: str | None) -> RunInfo:
    try:
        if linked and (run := find_run(database(), linked)).spec.method in NAMES:
            return run
        if linked:
            banner(f"Run {run.id} is not of a SearchBench method. This is the newest that is.")
    except BadInput as error:
        banner(f"{error} This is the newest run instead.")
    if not (runs := [run for run in all_runs(database()) if run.spec.method in NAMES]):
        runs = [start_run(database(), make_spec(*EXAMPLE, {}))]
        set_going(runs[0].id)
    SEARCHBENCH.go(run=runs[-1].id)
    return runs[-1]


def _show_header(run: RunInfo) -> None:
    st.html(headline(run, "● running" * is_working(run)))
    show_pause_button(run)
    if st.button("Replay", icon=":material/account_tree:", help="In the Explorer"):
        SEARCHBENCH.leave_for(run.id, step=0, play=True)


def _marks(verdict: Verdict, message: str) -> str:
    signs = {True: ("✓", "yes"), False: ("✗", "no"), None: ("?", "")}
    marks = ((rate, *signs[getattr(verdict, rate)]) for rate in RATES)
    chips = "".join(chip(f"{sign} {rate}", kind) for rate, sign, kind in marks)
    said = f'<span title="{escape(message)}">{escape(clipped(message, 300))}</span>'
    return f'<div class="headline verdict" role="status">{chips}{said}</div>'
