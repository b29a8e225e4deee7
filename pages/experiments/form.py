"""The side bar's form for a new sweep."""

from pathlib import Path
from typing import Any

import streamlit as st

from engine.core.settings import MethodSettings, fields_of
from engine.errors import BadInput
from engine.methods import all_methods
from engine.methods.roles import obstacle
from engine.tasks import all_tasks
from engine.tasks.question import Question
from engine.text import clipped, decode
from pages.experiments.data import Upload, choose_data
from pages.experiments.paper import choose_table
from pages.experiments.proposal import TYPED_BUDGET, drop_if_changed, propose
from pages.server.state import banner
from searchlens.sweeps.file import MAX_BYTES, MAX_RUNS, as_text
from storage.sweeps import SweepInfo

REQUESTS = {"system_prompt": "System prompt", "request_params": "Request parameters"}


def show_form(shown: SweepInfo | None) -> Upload | None:
    upload = choose_data()
    (text, missing), folder = _chosen(upload), Path.cwd()
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("As a file", type="tertiary"), st.container(width=520):
            toml = st.file_uploader("A sweep's TOML file", max_upload_size=1)
            try:
                given = decode(toml.getvalue(), toml.name, MAX_BYTES) if toml else text
            except BadInput as error:
                given = ""
                banner(error)
            if shown and not toml and st.toggle("Start from the sweep on screen"):
                given, folder = shown.text, Path(shown.folder)
            edited = st.text_area("The sweep", given, height=260)
            from_file = st.button("Estimate this file", type="primary", disabled=not given)
        table, from_table = choose_table()
        unread = bool(upload and isinstance(upload.data, BadInput))
        from_form = st.button("Estimate", type="primary", width="stretch", disabled=unread)
    drop_if_changed({"form": text, "file": edited, "table": table})
    if from_form and missing:
        banner(f"Choose at least one under {missing}.")
    elif from_form:
        propose(text, Path.cwd(), "form")
    elif from_file:
        propose(edited, folder, "file")
    elif from_table:
        propose(table, Path.cwd(), "table")
    return upload


def _chosen(upload: Upload | None) -> tuple[str, str | None]:
    """The form as a sweep's text, and the name of a list that is empty."""
    tasks = [Question.name] if upload else st.multiselect("Tasks", all_tasks(), ["game24"])
    if upload:
        fitting = [name for name, method in all_methods().items() if not obstacle(method, Question)]
        methods = st.multiselect("Methods", fitting, ["cot", "cot-sc"])
    else:
        methods = st.multiselect("Methods", all_methods(), ["cot", "cot-sc", "tot-bfs"])
    hint = "Type another, such as `sim:0.6` or `openai:NAME`."
    models = st.multiselect(
        "Models", ["sim:0.7", "sim:0.9", "exact"], ["sim:0.7"], accept_new_options=True, help=hint
    )
    hint = "One per line. Each applies to the tasks and methods that have that setting."
    lines = st.text_area("Settings", placeholder="width = 1, 3, 5", height=68, help=hint)
    left, right = st.columns(2, vertical_alignment="bottom")
    fields: dict[str, Any] = {
        "name": clipped(
            f"{', '.join(methods)} on {upload.name if upload else ', '.join(tasks)}", 60
        ),
        "tasks": tasks,
        "methods": methods,
        "models": models,
        "seeds": right.number_input("Seeds", 1, MAX_RUNS, 1 if upload else 2),
    }
    pairs = (line.partition("=") for line in lines.splitlines() if line.strip())
    settings: dict[str, Any] = {
        key.strip(): values.strip(" []").replace(",", " ").split() for key, _, values in pairs
    }
    if upload:
        with left.popover("Requests", width="stretch"), st.container(width=420):
            about = {field.name: field.description for field in fields_of(MethodSettings)}
            typed = {
                name: st.text_area(label, height=68, help=about[name])
                for name, label in REQUESTS.items()
            }
        fields |= upload.fields
        settings |= fields.get("settings", {}) | {k: v for k, v in typed.items() if v.strip()}
    else:
        hint = "Generated, for each task"
        fields["instances"] = left.number_input("Instances", 1, MAX_RUNS, 5, help=hint)
    left, right = st.columns(2)
    limits = {"max_calls": left.number_input("Calls per run", 0, 10**9, 1000)}
    budget = right.number_input(
        "Calls in total",
        0,
        10**9,
        20_000,
        key="calls_in_all",
        on_change=lambda: st.session_state.update({TYPED_BUDGET: st.session_state["calls_in_all"]}),
    )
    lists = {"Tasks": tasks, "Methods": methods, "Models": models}
    text = as_text(fields | {"settings": settings, "limits": limits, "budget": {"calls": budget}})
    return text, next((label for label, chosen in lists.items() if not chosen), None)
