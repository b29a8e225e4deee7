"""Widgets made from typed settings, and the model picker."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

import streamlit as st

from engine.core.model import DEFAULT_ACCURACY, EXACT, ROLES, YOU
from engine.core.settings import Field, Settings, fields_of
from pages.components.model_fields import Servers

SHARED_SETTINGS = (
    "breadth",
    "ties",
    "temperature",
    "max_reply_tokens",
    "system_prompt",
    "request_params",
)
WIDE = ("system_prompt", "request_params")
PLACEHOLDERS = {"max_reply_tokens": "no limit", "request_params": 'JSON, such as {"top_p": 0.9}'}
MODEL_KINDS = {"sim": "Simulated", EXACT: "Exact", "openai": "Real"}
MODEL_HELP = (
    "**Simulated** knows the answer and makes errors on purpose; it needs no key. **Exact** is the "
    "textbook: all legal moves, true outcomes, an admissible heuristic. **Real** is any "
    "OpenAI-compatible server. With **You**, where it is offered, the run asks you."
)


def settings_fields(
    kind: type[Settings], values: Mapping[str, Any], key: str, skip: Container[str] = ()
) -> dict[str, Any]:
    """Four to a row, the method's own settings first. A long text has a row to itself."""
    fields = [field for field in fields_of(kind) if field.name not in skip]
    fields.sort(key=lambda field: field.name in SHARED_SETTINGS)
    chosen = {}
    for index, field in enumerate(field for field in fields if field.name not in WIDE):
        if index % 4 == 0:
            row = st.columns(4)
        with row[index % 4]:
            chosen[field.name] = _widget(field, values.get(field.name, field.default), key)
    for field in (field for field in fields if field.name in WIDE):
        chosen[field.name] = _widget(field, values.get(field.name, field.default), key)
    return chosen


def _widget(field: Field, value: Any, key: str) -> Any:
    label = field.name.replace("_", " ").capitalize()
    shared: dict[str, Any] = {"key": f"{key}/{field.name}", "help": field.description}
    if field.kind == "choice":
        index = field.choices.index(value) if value in field.choices else 0
        return st.selectbox(label, field.choices, index, **shared)
    if field.name == "system_prompt":
        return st.text_area(label, value, height=68, placeholder="none", **shared)
    # As text, so that an optional number can be emptied and 0.001 is not rounded.
    placeholder = PLACEHOLDERS.get(field.name, "auto" if field.optional else None)
    return st.text_input(
        label, "" if value is None else str(value), placeholder=placeholder, **shared
    )


def model_picker(
    current: str, servers: Servers, key: str, kinds: Sequence[str] = tuple(MODEL_KINDS)
) -> str:
    """The model for all roles."""
    # In one container, so that the widgets below keep their places.
    with st.container():
        return _model_widgets(current, servers, key, kinds)


def _model_widgets(current: str, servers: Servers, key: str, kinds: Sequence[str]) -> str:
    was, _, argument = current.partition(":")
    kind = st.segmented_control(
        "Model",
        kinds,
        default=was if was in kinds else "sim",
        required=True,
        format_func=(MODEL_KINDS | {YOU: "You"}).__getitem__,
        key=f"{key}/kind",
        help=MODEL_HELP,
        width="stretch",
    )
    if kind == "sim":
        accuracy = float(argument) if was == "sim" else DEFAULT_ACCURACY
        shown = round(100 * accuracy)
        percent = st.slider("Accuracy", 0, 100, shown, format="%d%%", key=f"{key}/accuracy")
        return f"sim:{accuracy if percent == shown else percent / 100}"
    if kind in (EXACT, YOU):
        return kind
    servers.fields()
    return "openai:" + servers.name_field(argument if was == "openai" else "", f"{key}/name")


def role_fields(models: Mapping[str, str], main: str, servers: Servers, key: str) -> dict[str, str]:
    """`main`, and models for single roles as on the command line. A real one gets an address."""
    hint = "`exact`, `sim:0.7` or `openai:NAME`. Empty: the main model."
    typed = {
        role: column.text_input(
            f"{role.capitalize()} model",
            models.get(role, ""),
            key=f"{key}/{role}",
            help=hint,
            placeholder="same",
        )
        for role, column in zip(ROLES, st.columns(len(ROLES)), strict=True)
    }
    chosen = {"default": main} | {role: name for role, name in typed.items() if name.strip()}
    # As the run will read them: "OpenAI: name" is a real model too.
    servers.role_fields({role: "".join(name.lower().split()) for role, name in chosen.items()})
    return chosen
