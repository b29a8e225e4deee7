"""Rewriting one step of a chain or of a model's thinking, and going on from it."""

from typing import Any

import streamlit as st

from engine.analysis.trail import place_of, text_of
from engine.core.model import model_of
from engine.errors import BadInput
from pages.components.forms import model_picker
from pages.components.model_fields import Servers
from pages.server.state import banner, database, keyring, visit
from searchlens.debugging.continuing import Asking, own_models, start_edited
from searchlens.running.evidence import story_of
from storage.runs import RunInfo

HOW = "The steps before it stay. The model writes all that follows, in one call, as a new run."


def close_dialog() -> None:
    st.session_state.pop("branching", None)
    st.session_state.pop("picked_reply", None)


@st.dialog("Edit a step and continue", width="medium", on_dismiss=close_dialog)
def show_step_dialog(run: RunInfo, request: dict[str, Any]) -> None:
    show_step_form(run, request["node"])


def show_step_form(run: RunInfo, node: int | None) -> None:
    story, key = story_of(database(), run), f"step/{run.id}"
    if not node:
        banner("Select a step in the tree first.", "note")
        return
    text = st.text_area(place_of(story, node).capitalize(), text_of(story, node), height=150)
    servers, own = Servers(run.base_urls, key), own_models(run) or {"default": "openai:"}
    model = model_picker(model_of(own, "policy"), servers, key, ["sim", "openai"])
    st.caption(HOW)
    if not st.button("Continue from here", type="primary", icon=":material/call_split:"):
        return
    try:
        new = start_edited(
            database(), run, {node: text}, Asking(model, {}, servers.confirm(), keyring())
        )
    except BadInput as error:
        banner(error)
        return
    close_dialog()
    visit(new.id, play=True)
    st.rerun()
