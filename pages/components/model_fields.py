"""The fields that say where a real model is: its address, its key and its name."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.errors import StreamlitAPIException

from engine.core.model import ROLES, is_real
from engine.errors import BadInput, SearchLensError
from pages.components.connections import choose_connection, manage_connections
from pages.server.state import banner, keyring
from searchlens.config.connections import Connection
from searchlens.config.keys import OPENAI, address_of, default_address
from searchlens.config.server_models import models_at
from searchlens.config.sharing import is_shared
from searchlens.running.ping import ping

KEY_HELP = "It goes only to this address, and is kept in memory until SearchLens stops."


def _rerun() -> None:
    """A dialog is a fragment, and may close if the whole page runs again."""
    try:
        st.rerun(scope="fragment")
    except StreamlitAPIException:
        st.rerun()


def _button_row() -> DeltaGenerator:
    return st.container(horizontal=True, horizontal_alignment="distribute", gap="xxsmall")


class Servers:
    """The addresses and keys of one form. `known` are the addresses that it starts with."""

    def __init__(self, known: Mapping[str, str], key: str, follows_known: bool = True) -> None:
        # An address that was changed elsewhere gets new fields, which show it.
        version = hash(tuple(sorted(known.items()))) if follows_known else ""
        self._known, self._key = known, f"{key}/{version}"
        self.typed: dict[str, str] = {}
        self._keys: dict[str, str] = {}
        self._chosen: Connection | None = None

    def fields(self, role: str = "default") -> None:
        """A role's own fields come after the default's, if the form has those."""
        label = "{}" if role == "default" else f"{role.capitalize()}’s {{}}"
        follows = "default" in self.typed
        known = self._known.get(role, "" if follows else self._known.get("default", ""))
        self.typed[role] = ""
        if not is_shared():
            chosen = choose_connection(f"{self._key}/saved") if role == "default" else None
            self._chosen = chosen or self._chosen
            usual = "empty for OpenAI" if default_address() == OPENAI else default_address()
            self.typed[role] = st.text_input(
                label.format("Base URL" if role == "default" else "base URL"),
                chosen.base_url if chosen else known,
                key=f"{self._key}/{role}/url/{hash(chosen) if chosen else ''}",
                placeholder="same" if follows else usual,
                help="For example `http://127.0.0.1:11434/v1` for Ollama.",
            ).strip()
        # A key that has been used leaves its field, or the next address typed would get it too.
        used = st.session_state.get(f"{self._key}/used", 0)
        self._keys[role] = st.text_input(
            label.format("API key"),
            type="password",
            key=f"{self._key}/{role}/key/{used}",
            placeholder="already known" if self._has_key(role) else "if the server needs one",
            help=KEY_HELP,
            autocomplete="off",
        )

    def role_fields(self, models: Mapping[str, str]) -> None:
        """For each role that has a real model or an address of its own."""
        for role in ROLES:
            if is_real(models.get(role, models["default"] if role in self._known else "")):
                with st.container(horizontal=True):
                    self.fields(role)

    def fields_for(self, models: Mapping[str, str]) -> None:
        if is_real(models["default"]):
            self.fields()
        self.role_fields(models)

    def _has_key(self, role: str) -> bool:
        try:
            return bool(keyring().key_for(address_of(self.typed, role), role))
        except BadInput:
            return False

    def confirm(self) -> dict[str, str]:
        """Call it when the form is sent: only then is a key tied to the address beside it."""
        addresses = {role: address_of(self.typed, role) for role in self.typed}
        for role, key in self._keys.items():
            keyring().add(addresses[role], key)
        if any(self._keys.values()):
            st.session_state[f"{self._key}/used"] = st.session_state.get(f"{self._key}/used", 0) + 1
        own = (role for role, url in self.typed.items() if url or role == "default")
        roles = own if "default" in addresses else addresses
        return {} if is_shared() else {role: addresses[role] for role in roles}

    def name_field(self, name: str, key: str) -> str:
        """The model's name: typed, or chosen from the server's list. It follows `fields()`."""
        state, listed = st.session_state, f"{key}/listed/{self.typed['default']}"

        def pick() -> None:
            state[key], state[f"{key}/pick"] = state[f"{key}/pick"] or state[key], None

        field, below = st.container(), st.container(gap="xxsmall")
        state.setdefault(key, name)
        if self._chosen and self._chosen != state.get(f"{key}/connection"):
            state[key] = self._chosen.model or state[key]
        state[f"{key}/connection"] = self._chosen
        with below:
            place, buttons = st.empty(), _button_row()
            if listed in state:
                place.selectbox(
                    "The server’s models",
                    state[listed],
                    None,
                    key=f"{key}/pick",
                    on_change=pick,
                    placeholder=f"Choose from the server’s {len(state[listed]):,}",
                    label_visibility="collapsed",
                )
            elif buttons.button("List models", type="tertiary", key=f"{key}/list"):
                try:
                    address = address_of(self.confirm(), "default")
                    state[listed] = models_at(address, keyring().key_for(address))
                    if len(state[listed]) == 1 and not state[key].strip():
                        state[key] = state[listed][0]
                    _rerun()
                except BadInput as error:
                    banner(error)
            name = field.text_input("Model name", key=key) or ""
            self.connection_tools(name, buttons)
        return name

    def connection_tools(self, model: str, row: DeltaGenerator | None = None) -> None:
        """Test the connection to this model, or save it. It follows `fields()`."""
        state, key = st.session_state, f"{self._key}/tested"
        tested = (self.typed["default"], model)
        with row or _button_row():
            testing = st.button(
                "Test connection",
                type="tertiary",
                key=f"{key}/button",
                help="Sends the model one request of a few tokens.",
            )
            if not is_shared() and manage_connections(*tested, f"{self._key}/connections"):
                _rerun()
        if testing:
            with st.spinner("Asking the model…"):
                state[key] = tested, self._test(model)
            # So that a key which has been used leaves its field now.
            _rerun()
        if key in state and state[key][0] == tested:
            banner(*state[key][1])

    def _test(self, model: str) -> tuple[str, str]:
        """A banner's message and kind."""
        try:
            seconds = ping(model, address_of(self.confirm(), "default"), keyring())
        except SearchLensError as error:
            return str(error), "error"
        return f"The model replied in {seconds:.2f} s.", "note"
