"""The banner for a run that stopped early, with the means to set it going again."""

import math
from collections.abc import Callable

import msgspec
import streamlit as st

from engine.errors import BadInput
from pages.components.forms import settings_fields
from pages.components.model_fields import Servers
from pages.server.state import banner, database
from searchlens.running.connection import LimitSettings, with_base_urls, with_limits
from storage.runs import RunInfo, update_run

STUCK = ("error", "budget", "interrupted")


def show_recovery(run: RunInfo, resume: Callable[[str], None] | None = None) -> None:
    """Without `resume`, the player sets the run going."""
    key = f"recovery/{run.id}"
    with st.container(horizontal=True, vertical_alignment="center"):
        banner(f"{run.message} What was recorded is kept.")
        with st.popover("Resume…"), st.container(width=620):
            servers = Servers(run.base_urls, key)
            if run.status != "budget":
                servers.fields_for(run.spec.models_at(math.inf))
            limits = settings_fields(LimitSettings, msgspec.structs.asdict(run.limits), key)
            if st.button("Resume", type="primary"):
                try:
                    urls = with_base_urls(run.base_urls, servers.confirm())
                    changed = with_limits(run.limits, limits)
                except BadInput as error:
                    banner(error)
                    return
                update_run(database(), run.id, limits=changed, base_urls=urls, status="paused")
                st.session_state["resumes"] = st.session_state.get("resumes", 0) + 1
                if resume:
                    resume(run.id)
                st.rerun()
