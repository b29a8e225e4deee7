"""The banner for a run that stopped early, with the means to set it going again."""

from collections.abc import Callable

import msgspec
import streamlit as st

from engine.errors import BadInput
from pages.forms import connection_fields, settings_fields
from pages.shared import api_key, banner, database, live
from searchlens.connection import LimitSettings, with_base_urls, with_limits
from storage.runs import RunInfo, update_run

STUCK = ("error", "budget", "interrupted")


def show_recovery(run: RunInfo, resume: Callable[[str], None] | None = None) -> None:
    """Without `resume`, the player sets the run going."""
    key = f"recovery/{run.id}"
    remote = "openai:" in run.model and run.status != "budget"
    with st.container(horizontal=True, vertical_alignment="center"):
        banner(f"{run.message} What was recorded is kept.")
        with st.popover("Resume…"), st.container(width=620):
            old_url = run.base_urls.get("default", "")
            url = connection_fields(old_url, key) if remote else old_url
            limits = settings_fields(LimitSettings, msgspec.structs.asdict(run.limits), key)
            if st.button("Resume", type="primary"):
                try:
                    urls = run.base_urls if url == old_url else with_base_urls({}, url)
                    changed = with_limits(run.limits, limits)
                except BadInput as error:
                    banner(error)
                    return
                update_run(database(), run.id, limits=changed, base_urls=urls, status="paused")
                live().give_key(run.id, api_key())
                st.session_state["resumes"] = st.session_state.get("resumes", 0) + 1
                if resume:
                    resume(run.id)
                st.rerun()
