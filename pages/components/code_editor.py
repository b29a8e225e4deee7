"""A box for Python, with line numbers. Ctrl+Enter presses the button whose key is `score`."""

from pathlib import Path

import streamlit as st

from pages.components.unsaved import recall, remember
from pages.server.state import banner
from searchlens.config.sharing import refuse_if_shared
from viz.html.code import highlighted

KEYS = Path(__file__).with_suffix(".js").read_text("utf-8")


def show_locked(code: str) -> None:
    """Not a disabled box: a browser could still send text for that."""
    banner("Code cannot be edited on a shared server. Install SearchLens to try your own.", "note")
    st.html(highlighted(code))


def code_box(key: str, original: str, tall: bool) -> str:
    refuse_if_shared("Editing code")
    box = f"code/{key}"
    with st.container(key="editor"), st.container(key="tall" if tall else None):
        text: str = st.text_area(
            "Code",
            recall(box, original),
            key=box,
            on_change=lambda: remember(box, st.session_state[box]),
            label_visibility="collapsed",
        )
        st.components.v2.component("code_keys", js=KEYS)(key="code_keys")
    return text


def put_code(key: str, code: str) -> None:
    """For a button's callback."""
    st.session_state[f"code/{key}"] = code
    remember(f"code/{key}", code)
