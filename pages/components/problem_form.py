"""The widgets that choose a task, its input and a method."""

import json
import secrets
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.core.settings import fields_of
from engine.errors import BadInput
from engine.offers import Offer
from engine.tasks.base import Task
from engine.tasks.parsing.records import looks_like_json, read_records
from engine.tasks.searchbench.problem import HARDEST
from engine.tasks.searchbench.published import essentials, of_type
from engine.text import decode, tidy
from pages.components.unsaved import recall, remember
from pages.server.state import banner, script
from searchlens.api.searches import generate

SHORT_EXAMPLE = 20
# The last map that was drawn and not yet run: its form's key, which ends in the task, and its text.
DRAWN = "drawn map"


def choose(label: str, options: dict[str, Any], current: str, key: str) -> Any:
    """A task or a method, by its title."""
    names = list(options)
    form, _, drawn_task = _drawn_in().rpartition("/")
    has_map = form == key and drawn_task in names
    current = drawn_task if has_map else current
    index = names.index(current) if current in names else 0
    name = st.selectbox(label, names, index, lambda n: options[n].title, key=f"{key}/{label}")
    if has_map and name != drawn_task:
        remember(DRAWN, None)
    return options[name]


def _drawn_in() -> str:
    return str(recall(DRAWN, [""])[0])


def _starting_text(key: str, text: str) -> str:
    """A drawn map takes the place of `text` after a reload, until a run has it."""
    form, drawn = recall(DRAWN, ("", ""))
    if form and tidy(drawn) == tidy(text):
        remember(DRAWN, None)
    return drawn if form == key else text


def input_field(task: type[Task[Any]], text: str, key: str, banners: DeltaGenerator) -> str:
    # Tasks differ in how many widgets they have. Those below must keep their places, or they are
    # made anew, and a list that was being chosen from closes.
    with st.container():
        return _input_widgets(task, text, key, banners)


def _input_widgets(task: type[Task[Any]], text: str, key: str, banners: DeltaGenerator) -> str:
    box, state = f"{key}/input", st.session_state
    text = _starting_text(key, text)
    graded = Offer.SEARCHBENCH in task.offers

    def deal() -> None:
        shape = {"difficulty": state[f"{key}/difficulty"]} if graded else {}
        state[box] = generate(task.name, 1, secrets.randbits(32), settings=shape)[0]
        state.pop(f"{key}/records", None)

    def pick() -> None:
        state[box] = json.dumps(state[f"{key}/records"][state.get(f"{key}/number", 1) - 1])

    def load() -> None:
        if not (upload := state[f"{key}/file"]):
            return
        try:
            text = decode(upload.getvalue(), upload.name)
            state.pop(f"{key}/records", None)
            if looks_like_json(text) and any(f.name == "record" for f in fields_of(task.settings)):
                records = read_records(text)
                if graded:
                    records = [essentials(each) for each in of_type(records, task.name).values()]
                state[f"{key}/records"], state[f"{key}/number"] = records, 1
                pick()
            else:
                state[box] = text
        except BadInput as error:
            state["upload_error"] = str(error)

    if "\n" in task.example or len(task.example) > SHORT_EXAMPLE:
        height = 68 if len(task.example) < 70 and task.example.count("\n") < 2 else 132
        # A worked solution under the question must be in view, or it would outlive an edit.
        height = 68 if graded else height
        height += 90 * ("####" in task.example)
        with st.container(key="unwrapped" if Offer.MAP in task.offers else None):
            typed = st.text_area("Input", text, key=box, help=task.input_help, height=height)
    else:
        typed = st.text_input("Input", text, key=box, help=task.input_help)
    if (total := len(state.get(f"{key}/records", []))) > 1:
        st.number_input(f"Problem, of {total:,}", 1, total, key=f"{key}/number", on_change=pick)
    if graded:
        about = "0 is small enough for a class. 1 to 10 cover the published sizes."
        label = "Generate one of difficulty"
        st.slider(label, 0, HARDEST, key=f"{key}/difficulty", on_change=deal, help=about)
    if Offer.MAP in task.offers:

        def drawn() -> None:
            state[box] = str(state[f"{key}/drawn"].get("map") or state[box])
            remember(DRAWN, (key, state[box]))

        if _drawn_in() == key:
            remember(DRAWN, (key, typed))

        editor = st.components.v2.component("grid", js=script("gridEditor"), isolate_styles=False)
        editor(
            key=f"{key}/drawn", data={"text": typed, "example": task.example}, on_map_change=drawn
        )
    with st.container(horizontal=True):
        st.button("Random", icon=":material/casino:", type="tertiary", on_click=deal)
        with st.popover("From a file", icon=":material/upload_file:", type="tertiary"):
            st.file_uploader(task.input_help, key=f"{key}/file", on_change=load, max_upload_size=10)
    if problem := state.pop("upload_error", None):
        with banners:
            banner(problem)
    return typed or ""
