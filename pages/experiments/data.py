"""An uploaded data set: which of its fields are which, and a preview of what the model will see."""

from html import escape
from typing import Any, NamedTuple

import streamlit as st

from engine.errors import BadInput
from engine.registry import PLUGGED_IN
from engine.tasks.parsing.data_sets import MAX_BYTES
from engine.tasks.parsing.records import Record
from engine.tasks.question import shown_to_the_model
from engine.tasks.question.data_set import DataSet, data_set, found_words
from engine.tasks.question.own import BUILT_IN
from engine.text import clipped
from pages.components.markup import show_markup
from pages.server.state import banner, database
from searchlens.sweeps.data import keep_data, records_of

PREVIEWED, USUAL_LIMIT = 3, 50
PARTS = {"question": "Question", "answer": "Gold answer", "choices": "Choices"}
PARTS |= {"context": "Context", "id": "Id"}


class Upload(NamedTuple):
    name: str
    # A sweep's keys for it.
    fields: dict[str, Any]
    data: DataSet | BadInput


def choose_data() -> Upload | None:
    """The side bar's fields."""
    hint = "JSON Lines, JSON, CSV or Parquet: questions with their gold answers."
    file = st.file_uploader(
        "Your data set", max_upload_size=MAX_BYTES // 10**6, help=hint, key="upload"
    )
    if not file:
        return None
    state = st.session_state
    try:
        if state.get("data/id") != file.file_id:
            records = records_of(file.getvalue(), file.name, {})
            state["data/read"] = records, keep_data(database(), file.name, file.getvalue())
            state["data/id"] = file.file_id
    except BadInput as error:
        return Upload(file.name, {}, error)
    records, path = state["data/read"]
    left, right = st.columns(2, vertical_alignment="bottom")
    most, key = len(records), f"data/{file.file_id}"
    limit = left.number_input("Problems", 1, most, min(most, USUAL_LIMIT), key=f"{key}/limit")
    with right.popover("Fields", width="stretch"), st.container(width=320):
        settings = _mapping(records, key)
    fields = {"file": str(path), "limit": limit, "settings": settings}
    if state.get("data/for") != fields:
        try:
            state["data/set"] = data_set(records, settings, limit)
        except BadInput as error:
            state["data/set"] = error
        state["data/for"] = fields
    return Upload(file.name, fields, state["data/set"])


def _mapping(records: list[Record], key: str) -> dict[str, str]:
    inner = (f"{k}.{name}" for k, v in records[0].items() if isinstance(v, dict) for name in v)
    names = [*records[0], *inner][:500]
    chosen = {
        part: ",".join(
            st.multiselect(
                label,
                names,
                key=f"{key}/{part}",
                placeholder="found by its name",
                max_selections=1 if part in ("answer", "id") else None,
            )
        )
        for part, label in PARTS.items()
    }
    graders = [*BUILT_IN, *(own.name for own in PLUGGED_IN["GRADERS"])]
    chosen["grader"] = st.selectbox("Grader", graders, key=f"{key}/grader").replace("auto", "", 1)
    return {name: value for name, value in chosen.items() if value}


def show_preview(upload: Upload) -> None:
    st.html(f'<div class="headline"><h2>{escape(upload.name)}</h2><span>Preview</span></div>')
    if isinstance(upload.data, BadInput):
        banner(f"{upload.data} {'Choose them under Fields.' if upload.fields else ''}")
        return
    if "proposed" not in st.session_state:
        banner(f"{found_words(upload.data.found())} Press Estimate to go on.", "note")
    rows = "".join(
        f"<tr><td>{escape(problem.id)}</td>"
        f'<td class="prompt">{escape(shown_to_the_model(problem)[:3000])}</td>'
        f'<td class="gold">{escape(clipped(" or ".join(problem.gold), 200) or "none")}</td></tr>'
        for problem in upload.data.problems[:PREVIEWED]
    )
    heads = "<th>id</th><th>what the model is shown</th><th>gold answer, never shown</th>"
    table = f"<table><thead><tr>{heads}</tr></thead><tbody>{rows}</tbody></table>"
    show_markup(f'<div class="problems previewed" tabindex="0">{table}</div>', "preview")
