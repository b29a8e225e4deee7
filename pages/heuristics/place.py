"""What the page shows is in its link, so that it can be shared and reloaded."""

from typing import NoReturn

import streamlit as st

from pages.shared import explore

FIELDS = ("run", "example", "heuristic", "view")


def linked() -> dict[str, str]:
    """Coming from another page there is no link, and the last one seen holds."""
    link = {name: st.query_params[name] for name in FIELDS if name in st.query_params}
    # Leaving for the explorer puts its link on this page too, and Back stops there.
    if link == {"run": st.session_state.get("heuristics_left_for")}:
        link = {}
    if not link and (link := st.session_state.get("heuristics_link", {})):
        st.query_params.from_dict(link)
    st.session_state["heuristics_link"] = link
    return link


def go(**link: str) -> None:
    """To another evolution or example, in the same view."""
    view = {name: value for name, value in linked().items() if name == "view"}
    st.session_state.pop("heuristics_left_for", None)
    st.query_params.from_dict(link | view)


def leave_for(run_id: str, step: int | None = None, play: bool = False) -> NoReturn:
    linked()
    st.session_state["heuristics_left_for"] = run_id
    explore(run_id, step, play)


def select(heuristic: str) -> None:
    st.query_params["heuristic"] = heuristic
