"""Charts, and HTML of our own that Streamlit's sanitiser would strip: SVG, and things to click."""

from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from typing import Any

import streamlit as st

from engine.record.calls import Call
from engine.text import words_of
from storage.runs import RunInfo

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


def show_markup(html: str, key: str, on_pick: Callable[[str], object] | None = None) -> None:
    """The caller escapes all text. A click on a `data-pick` element calls `on_pick` with it."""

    def picked() -> None:
        if on_pick and (value := st.session_state[key].get("pick")):
            on_pick(value)

    host = '<div class="markup"></div>'
    component = st.components.v2.component("markup", html=host, js=SCRIPT, isolate_styles=False)
    component(key=key, data=html, on_pick_change=picked)


def chart_config(name: str) -> dict[str, Any]:
    """Plotly's tool bar with one button, which downloads the chart as SVG."""
    file = "-".join(["searchlens", *words_of(name)])
    return {
        "displayModeBar": True,
        "displaylogo": False,
        "modeBarButtons": [["toImage"]],
        # Without a size, it is that of the chart on the page.
        "toImageButtonOptions": {"format": "svg", "filename": file, "width": None, "height": None},
    }


def show_chart(figure: dict[str, Any], key: str) -> None:
    """The style sheet sizes it to the window."""
    with st.container(height=200, border=False, key=f"chart-{key}"):
        st.plotly_chart(figure, height="stretch", key=key, config=chart_config(key))


def chip(text: str, kind: str = "") -> str:
    return f'<span class="chip {kind}">{escape(text)}</span>'


def model_chip(model: str, simulated: bool) -> str:
    if not simulated:
        return chip("model unknown" if model == "unknown" else model.removeprefix("openai:"))
    return chip(f"{'' if model.startswith('sim:') else 'PARTLY '}SIMULATED · {model}", "warn")


def headline(run: RunInfo, status: str = "") -> str:
    method = run.display.method_title.removeprefix("SearchBench, ")
    about = " · ".join(filter(None, [run.display.caption, method, run.name]))
    chips = model_chip(run.model, run.simulated) + chip(status or run.status)
    return (
        f'<div class="headline"><h2>{escape(run.display.task_title)}</h2>'
        f"<span>{escape(about)}</span>{chips}</div>"
    )


def exchange(call: Call) -> str:
    """A call's prompt and reply."""
    reply = "Reply, edited in a branch" if call.source == "edited" else "Reply"
    texts = {"Prompt": call.prompt, "Reasoning": call.reply.reasoning, reply: call.reply.text}
    return "".join(
        f'<h4 class="label">{title}</h4><pre class="words" tabindex="0">{escape(text)}</pre>'
        for title, text in texts.items()
        if text is not None
    )


def table(head: list[str], rows: list[str], hints: Mapping[str, str] | None = None) -> str:
    """`rows` are `<tr>` elements. `hints` say what columns mean."""
    titles = {name: f' title="{escape(hint)}"' for name, hint in (hints or {}).items() if hint}
    heads = "".join(f"<th{titles.get(name, '')}>{escape(name)}</th>" for name in head)
    return (
        f'<table class="grid"><thead><tr>{heads}</tr></thead><tbody>{"".join(rows)}</tbody></table>'
    )


def row(pick: str, first: str, *cells: object, current: bool = False) -> str:
    """A row that can be picked. Its first cell is a button, so that the keyboard can too."""
    rest = "".join(f"<td>{escape(str(cell))}</td>" for cell in cells)
    button = f'<button title="{escape(first)}">{escape(first)}</button>'
    return (
        f'<tr data-pick="{escape(pick)}" aria-current="{str(current).lower()}">'
        f"<td>{button}</td>{rest}</tr>"
    )
