"""What is on the Workbench, kept here because Streamlit forgets the widgets of a page left."""

import math
import secrets
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from engine.errors import BadInput
from engine.methods import find_method
from engine.models.base import canonical_model
from engine.tasks import find_task
from pages.shared import banner, database
from searchlens.recipes import Recipe
from storage.runs import find_run


@dataclass
class Draft:
    recipe: Recipe
    task: str
    input: str
    task_settings: dict[str, Any] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=lambda: {"default": canonical_model("sim")})
    base_urls: dict[str, str] = field(default_factory=dict)
    seed: int = 0
    # Part of each widget's key, so that a new draft starts with new widgets.
    key: str = field(default_factory=lambda: f"bench/{secrets.token_hex(4)}")


def current_draft() -> Draft:
    """The method or the run that the page link names; else the draft left here before."""
    link = st.query_params.to_dict()
    if link != st.session_state.get("draft_link"):
        st.session_state["draft_link"] = link
        try:
            if "run" in link:
                st.session_state["draft"] = _from_run(link["run"])
            elif "method" in link:
                st.session_state["draft"] = _from_method(link["method"], link.get("task"))
        except BadInput as error:
            banner(error)
    draft: Draft = st.session_state.setdefault("draft", _from_method("lats", "game24"))
    return draft


def _from_method(name: str, task_name: str | None) -> Draft:
    method = find_method(name)
    task = find_task(task_name or method.home)
    return Draft(Recipe(method.name), task.name, task.example)


def _from_run(run_id: str) -> Draft:
    run = find_run(database(), run_id)
    spec = run.spec
    recipe = Recipe(
        find_method(spec.method).name, spec.recipe, spec.settings_at(math.inf), spec.prompts
    )
    problem = find_task(spec.task).name, spec.input, spec.task_settings
    return Draft(recipe, *problem, spec.models_at(math.inf), run.base_urls, spec.seed)
