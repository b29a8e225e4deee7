"""The side bar's form for a new sweep, and the estimate that comes before it starts."""

from pathlib import Path
from typing import Any

import streamlit as st
import tomli_w

from engine.errors import BadInput
from engine.methods import all_methods
from engine.tasks import all_tasks
from engine.text import clipped, decode
from pages.place import EXPERIMENTS
from pages.servers import Servers
from pages.shared import banner, database, keyring
from searchlens.connection import check_reachable, last_addresses
from searchlens.sweeps import background
from searchlens.sweeps.estimate import calls_a_real_model, estimate, estimate_words
from searchlens.sweeps.file import MAX_BYTES, MAX_RUNS
from searchlens.sweeps.plan import Plan, plan_sweep
from searchlens.sweeps.running import Sweeping
from storage.runs import runs_by_id
from storage.sweeps import SweepInfo, save_sweep


def show_form(shown: SweepInfo | None) -> None:
    text, folder = _chosen(), Path.cwd()
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("As a file"), st.container(width=520):
            upload = st.file_uploader("A sweep's TOML file", max_upload_size=1)
            given = decode(upload.getvalue(), upload.name, MAX_BYTES) if upload else text
            if shown and not upload and st.toggle("Start from the sweep on screen"):
                given, folder = shown.text, Path(shown.folder)
            edited = st.text_area("The sweep", given, height=260)
            from_file = st.button("Estimate this file", type="primary")
        from_form = st.button("Estimate", type="primary", width="stretch")
    if from_form or from_file:
        propose(edited if from_file else text, folder if from_file else Path.cwd())


def propose(text: str, folder: Path, name: str = "sweep") -> None:
    try:
        with st.spinner("Rehearsing…"):
            plan = plan_sweep(database(), text, folder / f"{name}.toml")
            st.session_state["proposed"] = plan, estimate(database(), plan)
    except BadInput as error:
        st.session_state["proposed"] = error


def _chosen() -> str:
    tasks = st.multiselect("Tasks", all_tasks(), ["game24"])
    methods = st.multiselect("Methods", all_methods(), ["cot", "cot-sc", "tot-bfs"])
    hint = "Type another, such as `sim:0.6` or `openai:NAME`."
    models = st.multiselect(
        "Models", ["sim:0.7", "sim:0.9", "exact"], ["sim:0.7"], accept_new_options=True, help=hint
    )
    hint = "One to a line. Each goes to the tasks and methods that have it."
    lines = st.text_area("Settings", placeholder="width = 1, 3, 5", height=68, help=hint)
    left, right = st.columns(2)
    fields: dict[str, Any] = {
        "name": clipped(f"{', '.join(methods)} on {', '.join(tasks)}", 60),
        "tasks": tasks,
        "methods": methods,
        "models": models,
        "instances": left.number_input(
            "Instances", 1, MAX_RUNS, 5, help="Generated, for each task"
        ),
        "seeds": right.number_input("Seeds", 1, MAX_RUNS, 2),
    }
    pairs = (line.partition("=") for line in lines.splitlines() if line.strip())
    settings = {
        key.strip(): values.strip(" []").replace(",", " ").split() for key, _, values in pairs
    }
    left, right = st.columns(2)
    limits = {"max_calls": left.number_input("Calls for a run", 0, 10**9, 1000)}
    budget = right.number_input("Calls in all", 0, 10**9, 20_000)
    return tomli_w.dumps(
        fields | {"settings": settings, "limits": limits, "budget": {"calls": budget}}
    )


def show_proposal() -> None:
    if not (proposed := st.session_state.get("proposed")):
        return
    if isinstance(proposed, BadInput):
        banner(st.session_state.pop("proposed"))
        return
    plan, figures = proposed
    with st.container(horizontal=True, vertical_alignment="center"):
        banner(estimate_words(figures), "note")
        with st.popover("Where"), st.container(width=360):
            stored = runs_by_id(database(), (job.run for job in plan.jobs))
            servers = Servers(last_addresses(stored.values()), "sweep")
            if any(calls_a_real_model(job.spec) for job in plan.jobs):
                servers.fields()
            cluster = st.text_input("Dask scheduler", placeholder="empty for this machine's cores")
        starting = st.button("Start", type="primary", icon=":material/play_arrow:")
        st.button("Cancel", type="tertiary", on_click=st.session_state.pop, args=("proposed",))
    try:
        if starting:
            _start(plan, servers.confirm(), cluster.strip())
    except BadInput as error:
        banner(f"{error} Both are under Where.")


def _start(plan: Plan, base_url: dict[str, str], cluster: str) -> None:
    for job in [] if cluster else plan.jobs:
        check_reachable(job.spec, base_url, keyring())
    save_sweep(database(), plan.info)
    background.start(Sweeping(database(), plan, base_url, keyring()), cluster)
    del st.session_state["proposed"]
    EXPERIMENTS.go(sweep=plan.info.id)
    st.rerun()
