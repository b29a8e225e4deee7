"""The estimate that comes before a sweep starts or resumes, and its Start button."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import streamlit as st

from engine.core.model import is_real
from engine.errors import BadInput
from pages.components.links import EXPERIMENTS
from pages.components.model_fields import Servers
from pages.server.state import banner, database, keyring
from searchlens.running.connection import check_reachable, last_addresses
from searchlens.sweeps import background
from searchlens.sweeps.estimate import calls_a_real_model, estimate, estimate_words, most_calls
from searchlens.sweeps.file import Budget, with_budget
from searchlens.sweeps.plan import Plan, plan_sweep
from searchlens.sweeps.running import Sweeping
from storage.runs import runs_by_id
from storage.sweeps import save_sweep

# The side bar's budget of calls, once the user has typed one.
TYPED_BUDGET = "experiments/typed_budget"
PREVIEWING = "experiments/previewing"
CHANGED = "The sweep has changed since it was estimated, so nothing was started. Estimate it again."


class Proposal(NamedTuple):
    plan: Plan
    figures: dict[str, Any]
    # Where its text came from: "form", "file", "table" or "resume".
    source: str
    text: str


def propose(text: str, folder: Path, source: str, name: str = "sweep") -> None:
    try:
        with st.spinner("Rehearsing…"):
            plan = plan_sweep(
                database(), text, folder / f"{name}.toml", source not in ("form", "table")
            )
            st.session_state["proposed"] = Proposal(plan, estimate(database(), plan), source, text)
    except BadInput as error:
        st.session_state["proposed"] = error


def drop_if_changed(texts: dict[str, str]) -> None:
    """Start must never run anything but what the side bar shows."""
    proposed = st.session_state.get("proposed")
    if (
        isinstance(proposed, Proposal)
        and texts.get(proposed.source, proposed.text) != proposed.text
    ):
        st.session_state["proposed"] = BadInput(CHANGED)


def show_proposal() -> None:
    if not (proposed := st.session_state.get("proposed")):
        return
    if isinstance(proposed, BadInput):
        banner(proposed, "note" if str(proposed) == CHANGED else "error")
        # The note must outlast a click on the Start that it replaces.
        if str(proposed) != CHANGED:
            del st.session_state["proposed"]
        return
    plan = proposed.plan
    top = st.container(horizontal=True, vertical_alignment="center")
    stored = runs_by_id(database(), (job.run for job in plan.jobs))
    servers = Servers(last_addresses(stored.values()), f"sweep/{plan.info.id}")
    with st.container(horizontal=True):
        if proposed.source == "resume":
            plan = _with_budget_fields(plan)
        if real := any(calls_a_real_model(job.spec) for job in plan.jobs):
            servers.fields()
    if real:
        names = (name for job in plan.jobs for name in job.spec.models.values() if is_real(name))
        servers.connection_tools(next(names).removeprefix("openai:"))
        # Only a role that has an address of its own needs fields: the others use those above.
        servers.role_fields({"default": "openai:"})
    with top:
        banner(
            estimate_words(proposed.figures | {"max_calls": most_calls(database(), plan)}), "note"
        )
        with st.popover("Where"), st.container(width=360):
            cluster = st.text_input("Dask scheduler", placeholder="empty for this machine's cores")
        starting = st.button("Start", type="primary", icon=":material/play_arrow:")
        st.button("Cancel", type="tertiary", on_click=st.session_state.pop, args=("proposed", None))
    try:
        if starting:
            _start(plan, servers.confirm(), cluster.strip())
    except BadInput as error:
        banner(error)


def _with_budget_fields(plan: Plan) -> Plan:
    """A budget is no part of what a run is, so a sweep can go on under another."""
    old, typed = plan.budget, st.session_state.get(TYPED_BUDGET, 0)
    shown = {"calls": None if old.calls is None else max(old.calls, typed), "tokens": old.tokens}
    budget = Budget(**{
        measure: st.number_input(
            f"Budget of {measure}", 0, value=min(most, 2**53 - 1), width=150,
            key=f"sweep/{plan.info.id}/{measure}/{most}",
            help="For all its runs, including those already made",
        )
        for measure, most in shown.items()
        if most is not None
    })  # fmt: skip
    if budget == old:
        return plan
    info = msgspec.structs.replace(plan.info, text=with_budget(plan.info.text, budget))
    return plan._replace(budget=budget, info=info)


def _start(plan: Plan, base_urls: dict[str, str], cluster: str) -> None:
    for job in [] if cluster else plan.jobs:
        check_reachable(job.spec, base_urls, keyring())
    save_sweep(database(), plan.info)
    background.start(Sweeping(database(), plan, base_urls, keyring()), cluster)
    del st.session_state["proposed"]
    open_sweep(plan.info.id)
    st.rerun()


def open_sweep(sweep_id: str) -> None:
    st.session_state[PREVIEWING] = False
    EXPERIMENTS.go(sweep=sweep_id)
