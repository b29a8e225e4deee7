"""Asking for rollouts and a judge: the form, what it will cost, and how far it has got."""

from collections.abc import Sequence
from html import escape
from typing import Any

import streamlit as st

from engine.core.model import model_of
from engine.core.params import read_params
from engine.errors import SearchLensError
from engine.record.investigation import Survey
from engine.record.spec import Limits
from engine.text import count
from pages.components.following import rerun_when
from pages.components.forms import model_picker
from pages.components.model_fields import Servers
from pages.debugger.picking import ask_price
from pages.explorer.program import show_command
from pages.server.state import banner, database, keyring
from searchlens.debugging import background
from searchlens.debugging.continuing import Asking, own_models
from searchlens.debugging.investigating import Inquiry, cost_words
from searchlens.debugging.rollouts.budget import Budget
from searchlens.debugging.rollouts.surveying import MOST, USUAL
from searchlens.recording.runs import program_of
from storage.investigations import read_investigation
from storage.runs import RunInfo, runs_by_id

LAST = "inquiry/last"
MOST_HELP = "Sampling stops early when the result is clear. 0 means no rollouts."
JUDGE_HELP = "One call. The model is shown the gold answer, and gives its opinion."


def usual_inquiry(run: RunInfo) -> Inquiry:
    return Inquiry(database(), [run], USUAL, False, Asking(api_key=keyring()), Budget({}))


def _last_asked(survey: Survey | None) -> tuple[str, dict[str, str]]:
    """The model and the address of its rollouts so far; or else those that were last typed."""
    for made in runs_by_id(
        database(), [s.run for s in survey.samples[:1]] if survey else []
    ).values():
        return made.spec.models["default"], made.base_urls
    last: tuple[str, dict[str, str]] = st.session_state.get(LAST, ("openai:", {}))
    return last


def show_form(subject: str, runs: Sequence[RunInfo], can_roll_out: bool = True) -> None:
    """`subject` is the id of the run, or of the sweep."""
    key, first = f"inquiry/{subject}", runs[0]
    program, survey = program_of(database(), first), read_investigation(database(), first).survey
    last_model, last_address = _last_asked(survey)
    servers = Servers(first.base_urls or last_address, key)
    own, asking = bool(own_models(first) or program), Asking(api_key=keyring())
    with st.container(horizontal=True):
        label, usual = "Maximum rollouts per step", survey.most if survey else USUAL
        most = st.number_input(label, 0, MOST, usual, help=MOST_HELP) if can_roll_out else 0
        calls = st.number_input(
            "Maximum calls", 1, 10**7, None, placeholder=str(Limits().max_calls)
        )
    judge = st.checkbox("Ask a judge", not can_roll_out, help=JUDGE_HELP)
    if not own or st.checkbox("Use another model") or (program and judge):
        current = model_of(own_models(first) or {"default": last_model}, "policy")
        asking.model = model_picker(current, servers, key, ["sim", "openai"])
    elif first.base_urls:
        with st.expander("Server and key"):
            servers.fields()
    if survey and survey.params and asking.model in (None, survey.model):
        # They were given in a terminal, and without them no rollout would be found again.
        asking.params = read_params(survey.params)
        st.html(f'<p class="hint">With the parameters {escape(survey.params)}</p>')
    if program and most:
        show_command(program)
    try:
        if asking.model == "openai:" or not (most or judge):
            st.caption("Name a model." if most or judge else "Ask for rollouts, or a judge.")
            return
        inquiry = Inquiry(database(), runs, most, judge, asking, Budget({"max_calls": calls}))
        figures = estimate_of(inquiry, (subject, most, judge, asking.model, calls))
        if not figures["simulated"]:
            with st.expander("Price"):
                price = ask_price()
            figures = inquiry.estimate(price) if price else figures
        st.html(f'<p class="hint cost">{escape(cost_words(figures))}</p>')
        if not figures["calls"]:
            return
        if st.button("Start", type="primary", icon=":material/play_arrow:", width="stretch"):
            asking.base_url = servers.confirm()
            st.session_state[LAST] = asking.model or last_model, asking.base_url
            background.start(subject, inquiry, figures["calls"])
            st.rerun()
    except SearchLensError as error:
        banner(error)


def estimate_of(inquiry: Inquiry, key: tuple[Any, ...]) -> dict[str, Any]:
    """It reads every run, so it is kept while the form stays as it is."""
    key = (*key, background.latest(key[0]), *(run.digest for run in inquiry.runs))
    key += (read_investigation(database(), inquiry.runs[0]).gold,)
    if st.session_state.get("inquiry/estimate", [None])[0] != key:
        st.session_state["inquiry/estimate"] = key, inquiry.estimate()
    figures: dict[str, Any] = st.session_state["inquiry/estimate"][1]
    return figures


def show_progress(subject: str) -> bool:
    """Whether it is under way. The page is drawn again as rollouts come in."""
    if not (work := background.latest(subject)):
        return False
    inquiry, budget = work.inquiry, work.inquiry.budget
    if not work.thread.is_alive():
        if work.problem:
            banner(work.problem)
        elif budget.stopped and inquiry.runs[1:]:
            banner(budget.stopped, "note")
        return False
    is_one = len(inquiry.runs) == 1
    seen = budget.rollouts if is_one else None

    def draw() -> None:
        said = f"{count(budget.rollouts, 'rollout')}, {count(budget.calls, 'new call')}"
        share = (
            budget.calls / max(work.expected_calls, 1)
            if is_one
            else inquiry.done / len(inquiry.runs)
        )
        st.progress(min(share, 0.95), said if is_one else f"{inquiry.done:,} runs done, {said}")

    def has_moved() -> bool:
        return not work.thread.is_alive() or (is_one and budget.rollouts != seen)

    with st.container(horizontal=True, vertical_alignment="center", key="sampling"):
        st.button("Stop", icon=":material/stop:", on_click=budget.halted.set)
        rerun_when(has_moved, 1.0, draw)
    return True
