"""The home page's way to a published log: its credit first, and then a download or an upload."""

from html import escape

import streamlit as st

from engine.errors import BadInput
from pages.server.state import banner, database, go_to, visit
from searchlens.config.sharing import is_visitor
from searchlens.location import open_database
from searchlens.published import fetching
from searchlens.published.catalogue import Published


@st.dialog("A paper’s own runs", width="medium")
def offer(log: Published) -> None:
    about = "".join(f"<p>{escape(text)}</p>" for text in (log.about, log.credit()))
    st.html(f'<div class="headline"><h3>{escape(log.title)}</h3></div>{about}')
    lacking, failed = fetching.missing(log), f"published/failed/{log.name}"
    if lacking and is_visitor(database()):
        banner(
            "This server has not downloaded it. Its host can run: searchlens fetch " + log.name,
            "note",
        )
        return
    try:
        label = "Download and open" if lacking else "Open"
        if st.button(label, type="primary", icon=":material/download:" if lacking else None):
            st.session_state[failed] = True
            with st.spinner("Fetching…"):
                fetching.download(log)
            _open(log)
    except BadInput as error:
        banner(str(error).partition(" Get ")[0])
    if st.session_state.get(failed) and lacking:
        _take_upload(log)


def _take_upload(log: Published) -> None:
    links = (f'<a href="{escape(log.url(f))}" target="_blank">{f.name}</a>' for f in log.files)
    st.html(f"<p>Save {' and '.join(links)} on a machine that can, and upload that here.</p>")
    uploads = st.file_uploader("Your copy", accept_multiple_files=True, key=f"copy/{log.name}")
    try:
        for upload in uploads:
            fetching.keep(log, upload.getvalue(), upload.name)
        if not fetching.missing(log):
            _open(log)
    except BadInput as error:
        banner(error)


def _open(log: Published) -> None:
    """The runs are the host's, so that all visitors share them. A failure shows the most."""
    with st.spinner("Importing…"):
        runs = fetching.runs_of(open_database(database().path), log)
    run = next((run for run in runs if run.status == "failed"), runs[0])
    if log.page == "Explorer":
        visit(run.id, 0, play=True)
    go_to(log.page, run=run.id)
