"""The list from which a run is chosen, and the price of a model's tokens."""

from collections.abc import Callable

import streamlit as st

from engine.analysis.costs import Price, read_price
from engine.errors import BadInput
from pages.server.state import banner, database
from storage.runs import RunInfo, newest_runs

MAX_LISTED = 500


def choose_run(label: str, shown: RunInfo, go: Callable[[str], None]) -> None:
    runs = {run.id: run for run in newest_runs(database(), MAX_LISTED)} | {shown.id: shown}
    key = f"debugger/{label}/{shown.id}"

    def caption(id: str) -> str:
        run = runs[id]
        about = [id[:4], run.status, run.name or run.spec.method, run.display.caption]
        return " · ".join(filter(None, about))

    st.session_state[key] = shown.id
    st.selectbox(
        label, runs, format_func=caption, key=key, on_change=lambda: go(st.session_state[key])
    )


def ask_price() -> Price | None:
    """Prices change, so none is built in."""

    def remember() -> None:
        st.session_state["price"] = st.session_state["price_box"]

    typed = st.text_input(
        "Price of a million tokens: prompt, reply",
        st.session_state.get("price", ""),
        key="price_box",
        on_change=remember,
        placeholder="0.15, 0.60",
    )
    try:
        return read_price(typed)
    except BadInput as error:
        banner(error)
        return None
