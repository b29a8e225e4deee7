"""The popover that imports a file."""

import streamlit as st

from engine.errors import BadInput
from engine.tasks import all_tasks
from engine.text import count
from pages.server.state import banner, database
from searchlens.importing import import_runs, rates_sentence, summary_fields
from searchlens.viewing.summaries import summary
from storage.runs import RunInfo


def show_import() -> None:
    # A new key empties the uploader and closes the popover, which would cover the result.
    key = f"import/{st.session_state.setdefault('imports', 0)}"

    def load() -> None:
        if upload := st.session_state[f"{key}/file"]:
            told = {name: st.session_state[f"{key}/{name}"] for name in ("task", "input", "model")}
            try:
                runs = import_runs(database(), upload.getvalue(), upload.name, **told)
            except BadInput as error:
                st.session_state["import_error"] = str(error)
            else:
                st.session_state["runs_note"] = _imported(runs), "note"
                st.session_state["imports"] += 1
                st.session_state["runs/picked"] = runs[0].id if len(runs) == 1 else None

    with st.popover("Import", icon=":material/upload_file:", key=key), st.container(width=440):
        # On top, as the popover scrolls; in a container, so that what follows keeps its place.
        with st.container():
            if error := st.session_state.pop("import_error", None):
                banner(error)
        st.caption(
            "An exported run; chat transcripts, OpenTelemetry spans or an Inspect log; a Tree of "
            "Thoughts, AutoHD, PlanBench, SearchBench, LLM Reasoners or Posthoc log; or a table of "
            "id, parent, state and value."
        )
        with st.expander("Link it to a task first (optional)"):
            st.selectbox(
                "Its task", list(all_tasks()), None, key=f"{key}/task", placeholder="unknown"
            )
            st.text_area("Its input", key=f"{key}/input", height=68)
            st.text_input("Its model", key=f"{key}/model", placeholder="unknown")
        upload = st.file_uploader("File to import", key=f"{key}/file", on_change=load)
        if upload:
            st.button("Try again", on_click=load)


def _imported(runs: list[RunInfo]) -> str:
    what = f"as run {runs[0].id}" if len(runs) == 1 else count(len(runs), "run")
    source = f" from {origin}" if (origin := runs[0].display.origin) else ""
    rates = rates_sentence([summary(run) | summary_fields(database(), run) for run in runs])
    return f"Imported {what}{source}. {rates}".strip()
