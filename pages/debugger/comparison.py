"""Two runs on one scrubber, and how their settings and prompts differ."""

from html import escape
from typing import Any

import streamlit as st

from engine.errors import BadInput
from engine.text import clipped
from pages.components.markup import table
from pages.debugger.picking import MAX_LISTED, choose_run
from pages.server.state import banner, database, script
from searchlens.debugging.comparing import compare
from storage.runs import RunInfo, family_of, find_run, newest_runs
from viz.html.code import difference

LAYOUTS = ["Side by side", "Merged", "Settings and prompts"]


def show_comparison(run: RunInfo) -> None:
    if not (other := _other(run)):
        banner("There is only one run. Branch it, or start another, and compare the two.", "note")
        return
    with st.sidebar:
        choose_run("Run B", other, lambda run_id: st.query_params.update({"with": run_id}))
    found = compare(database(), run, other)
    with st.container(horizontal=True, vertical_alignment="center"):
        layout = st.segmented_control(
            "Layout", LAYOUTS, default=LAYOUTS[0], required=True, label_visibility="collapsed"
        )
        differing = ", ".join([*found["settings"], *found["prompts"]]) or "nothing"
        said = f"{run.display.task_title} · {run.display.caption}. They differ in: {differing}."
        st.html(f'<div class="headline"><span>{escape(said)}</span></div>')
    if layout == LAYOUTS[2]:
        _show_differences(found)
        return
    data = {"runs": found["runs"], "steps": [run.steps, other.steps], "merge": layout == "Merged"}
    view = st.components.v2.component(
        "searchlens_comparison", js=script("comparison"), isolate_styles=False
    )
    view(key="comparison", data=data | {"parting": found["first_effect"]})


def _other(run: RunInfo) -> RunInfo | None:
    """The one in the link; else its parent, a branch, a run of the same problem, or any."""
    if linked := st.query_params.get("with"):
        try:
            return find_run(database(), linked)
        except BadInput as error:
            banner(error)

    def nearness(other: RunInfo) -> tuple[bool, ...]:
        branch = other.parent == run.id and not other.spec.is_a_repeat
        return other.id == run.parent, branch, other.spec.input == run.spec.input

    near = [*family_of(database(), run.id)[::-1], *newest_runs(database(), MAX_LISTED)]
    others = [other for other in near if other.is_listed and other.id != run.id]
    return max(others, key=nearness, default=None)


def _show_differences(found: dict[str, Any]) -> None:
    def cell(value: Any) -> str:
        return f"<td>{escape(clipped('–' if value in (None, '') else str(value), 200))}</td>"

    rows = [
        f"<tr>{''.join(map(cell, [name, *pair]))}</tr>" for name, pair in found["settings"].items()
    ]
    st.html(
        f'<div class="differing">{table(["", "A", "B"], rows)}</div>'
        if rows
        else "The settings are the same."
    )
    texts = {f"The template {name}": pair for name, pair in found["prompts"].items()}
    if call := found["first_call"]:
        first = f"The first call that differs, {call['id']}"
        texts |= {f"{first}: prompt": call["prompts"], f"{first}: reply": call["replies"]}
    for title, (one, other) in texts.items():
        if one != other:
            changes = difference(one, other, python=False)
            st.html(f'<h4 class="label">{escape(title)} (− A, + B)</h4>{changes}')
    if not texts:
        st.caption("Their templates are the same, and so are the calls that both made.")
