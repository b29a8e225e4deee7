"""What the page shows is in its link, so that it can be shared and reloaded."""

import streamlit as st

FIELDS = ("run", "example", "heuristic", "view")


def linked() -> dict[str, str]:
    """Coming from another page there is no link, and the last one seen holds."""
    link = {name: st.query_params[name] for name in FIELDS if name in st.query_params}
    if not link and (link := st.session_state.get("heuristics_link", {})):
        st.query_params.from_dict(link)
    st.session_state["heuristics_link"] = link
    return link


def go(**link: str) -> None:
    """To another evolution or example, in the same view."""
    view = {name: value for name, value in linked().items() if name == "view"}
    st.query_params.from_dict(link | view)


def select(heuristic: str) -> None:
    st.query_params["heuristic"] = heuristic
