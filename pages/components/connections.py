"""The widgets that choose, save and forget named connections."""

import streamlit as st

from engine.errors import BadInput
from pages.server.state import as_text, banner, database
from searchlens.config.connections import (
    Connection,
    forget_connection,
    save_connection,
    saved_connections,
)
from searchlens.config.keys import address_of


def _saved() -> dict[str, Connection]:
    try:
        return saved_connections(database())
    except BadInput:
        # Saving says what is wrong with the file. The rest of the form works without it.
        return {}


def choose_connection(key: str) -> Connection | None:
    """It takes no room until one has been saved."""
    if not (saved := _saved()):
        return None
    name = st.selectbox("Saved connection", saved, None, key=key, placeholder="none")
    return saved.get(name or "")


def manage_connections(base_url: str, model: str, key: str) -> bool:
    """Whether it has just saved or forgotten one."""
    with st.popover("Save", type="tertiary", key=f"{key}/popover"), st.container(width=340):
        st.caption("Keeps the base URL and the model’s name. The key is never saved.")
        try:
            with st.form(f"{key}/form", border=False):
                name = st.text_input("Connection name", key=f"{key}/name")
                if st.form_submit_button("Save connection"):
                    address = address_of({"default": base_url}, "default")
                    save_connection(database(), name, address, model)
                    return True
            for name in _saved():
                label, icon = f"Forget {as_text(name)}", ":material/delete:"
                if st.button(label, icon=icon, type="tertiary", key=f"{key}/forget/{name}"):
                    forget_connection(database(), name)
                    return True
        except BadInput as error:
            banner(error)
    return False
