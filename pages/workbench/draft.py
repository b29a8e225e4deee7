"""What is on the Workbench, kept here because Streamlit forgets it on a reload or another page."""

import math
import secrets
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from engine.core.model import canonical_model
from engine.errors import BadInput
from engine.methods import find_method
from engine.tasks import find_task
from pages.components.unsaved import Kept
from pages.server.state import banner, database
from searchlens.config.recipes import Recipe
from storage.runs import find_run

MAX_DRAFTS = 20


@dataclass
class Draft:
    recipe: Recipe
    task: str
    input: str
    task_settings: dict[str, Any] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=lambda: {"default": canonical_model("sim")})
    base_urls: dict[str, str] = field(default_factory=dict)
    seed: int = 0
    # It is in the page's link, and in each widget's key, so that a new draft has new widgets.
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    @property
    def key(self) -> str:
        return f"bench/{self.id}"


# Each visitor's drafts by id, the one last seen at the end.
_drafts = Kept[Draft](MAX_DRAFTS)


def current_draft() -> Draft:
    """The draft, run or method that the page link names; else the draft left here before."""
    link, kept = st.query_params.to_dict(), _drafts.mine().copy()
    if draft := kept.get(link.get("draft", "")):
        return keep(draft)
    if "draft" in link:
        banner("That draft is gone: drafts are kept only until SearchLens stops.", "note")
    try:
        if "run" in link:
            return keep(_from_run(link["run"]))
        if "method" in link:
            return keep(_from_method(link["method"], link.get("task")))
    except BadInput as error:
        banner(error)
    if draft := kept.get(st.session_state.get("draft", "")):
        return keep(draft)
    if kept:
        # A copy, as another tab may still be editing it.
        return keep(replace(deepcopy([*kept.values()][-1]), id=secrets.token_hex(4)))
    return keep(_from_method("lats", "game24"))


def keep(draft: Draft) -> Draft:
    """Makes it the draft on screen."""
    _drafts.put(draft.id, draft)
    st.session_state["draft"] = draft.id
    if st.query_params.get("draft") != draft.id:
        st.query_params["draft"] = draft.id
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
