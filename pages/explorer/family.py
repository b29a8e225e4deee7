"""The side bar's tree of a run's branches."""

from collections.abc import Callable

import streamlit as st

from pages.server.state import as_text, database, visit
from storage.runs import RunInfo, family_lines, family_of

ICONS = {
    "solved": "check_circle",
    "finished": "flag",
    "failed": "do_not_disturb_on",
    "error": "error",
    "budget": "hourglass_bottom",
}


def show_family(
    shown: RunInfo, go: Callable[[str], None] = visit, how: str = "Press **Branch here**."
) -> None:
    runs = family_of(database(), shown.id)
    lines = family_lines(runs)
    age = {run_id: index for index, run_id in enumerate(lines)}
    # The many branches that repeat a test of a repair are on the Runs page.
    family = [
        run for run in runs if run.id == shown.id or (run.is_listed and not run.spec.is_a_repeat)
    ]
    family.sort(key=lambda run: [age[run_id] for run_id in lines[run.id]])
    with st.container(key="family"):
        st.caption("Branches" if len(family) > 1 else f"Branches: none yet. {how}")
        if lines[shown.id][0] not in {run.id for run in family}:
            st.caption("(the first run was deleted)")
        for run in family:
            depth = len(lines[run.id]) - 1
            fork = "\u2003" * (depth - 1) + f"└ step {run.fork_step}:  " if depth else ""
            st.button(
                "\u200b" + fork + as_text(run.name or "main"),
                key=f"family/{run.id}",
                icon=f":material/{ICONS.get(run.status, 'pending')}:",
                type="secondary" if run.id == shown.id else "tertiary",
                width="stretch",
                on_click=go,
                args=(run.id,),
            )
