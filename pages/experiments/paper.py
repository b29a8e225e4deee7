"""A paper's table: the side bar's choice of one, and its figures beside a sweep's results."""

from html import escape
from typing import Any

import streamlit as st

from engine.errors import BadInput
from pages.components.markup import show_markup
from pages.server.state import banner
from searchlens.sweeps.file import MAX_RUNS
from searchlens.sweeps.tables.layout import Cell, lines_of, notes_of
from searchlens.sweeps.tables.shelf import list_tables, path_of, table_text


def choose_table() -> tuple[str, bool]:
    """The chosen table as a sweep's text, and whether its estimate was asked for."""
    tables = {entry["name"]: entry for entry in list_tables()}
    with st.popover("Tables", type="tertiary"), st.container(width=460):
        name = st.selectbox(
            "A paper's table", tables, format_func=lambda name: tables[name]["title"]
        )
        st.html(f'<p class="hint">{escape(tables[name]["summary"])}</p>')
        hint = "Such as `sim:0.6` or `openai:NAME`. The server is asked for after the estimate."
        with st.container(horizontal=True, gap="small"):
            model = st.text_input("Model", placeholder="simulated", help=hint)
            larger = st.text_input("Larger model", help=hint) if tables[name]["models"] > 1 else ""
            hint = "Of each kind of problem. Empty: the table's own number."
            count = st.number_input("How many problems", 1, MAX_RUNS, None, help=hint)
        try:
            text = table_text(path_of(name), model.strip(), larger.strip(), {"instances": count})
        except BadInput as error:
            text = ""
            banner(error)
        return text, st.button("Estimate this table", type="primary", disabled=not text)


def _cell(tag: str, cell: Cell) -> str:
    interval = f" <small>{escape(cell.interval)}</small>" if cell.interval else ""
    return f'<{tag} class="{cell.source}">{escape(cell.text)}{interval}</{tag}>'


def show_comparison(report: dict[str, Any]) -> None:
    head, *lines = lines_of(report)
    body = "".join(f"<tr>{''.join(_cell('td', cell) for cell in line)}</tr>" for line in lines)
    grid = f"<thead><tr>{''.join(_cell('th', c) for c in head)}</tr></thead><tbody>{body}</tbody>"
    kind = "" if head[1].text else "stacked"
    notes = "".join(f'<p class="hint">{escape(note)}</p>' for note in notes_of(report))
    differs = "".join(f"<li>{escape(each)}</li>" for each in report["differs"])
    differs = (
        differs and f'<h4 class="label">How this differs from the paper</h4><ul>{differs}</ul>'
    )
    show_markup(
        f'<div class="beside-paper"><h4 class="label">{escape(report["title"])}</h4>'
        f'<div class="wide" tabindex="0"><table class="grid {kind}">{grid}</table></div>'
        f"{notes}{differs}</div>",
        "beside_paper",
    )
