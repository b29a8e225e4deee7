"""What surrounds every page: the navigation, the style, and errors turned into messages."""

import logging
from pathlib import Path

import streamlit as st

from engine.errors import SearchLensError
from pages.align_while_search.page import show_beliefs
from pages.autohd.page import show_heuristics
from pages.catalogue import show_catalogue
from pages.debugger.page import show_debugger
from pages.experiments.page import show_experiments
from pages.explorer.page import DIALOGS, show_explorer
from pages.gallery import show_gallery
from pages.lessons import show_lessons
from pages.runs.page import show_runs
from pages.searchbench.page import show_searchbench
from pages.server.state import banner
from pages.workbench.page import show_workbench
from searchlens.registry.plugins import load_installed

HERE = Path(__file__).parent
STATIC = HERE / "static"
HISTORY = (STATIC / "history.js").read_text("utf-8")
PAGES = {
    "Gallery": show_gallery,
    "Lessons": show_lessons,
    "Explorer": show_explorer,
    "Debugger": show_debugger,
    "Heuristics": show_heuristics,
    "Beliefs": show_beliefs,
    "SearchBench": show_searchbench,
    "Experiments": show_experiments,
    "Catalogue": show_catalogue,
    "Workbench": show_workbench,
    "Runs": show_runs,
}


def show_app() -> None:
    st.set_page_config("SearchLens", STATIC / "icon.svg", "wide", initial_sidebar_state=290)
    for sheet in ("style.css", "widgets.css", "cards.css"):
        st.html(STATIC / sheet)
    for page_folder in ("searchbench", "debugger"):
        st.html(HERE / page_folder / "style.css")
    st.components.v2.component("history", js=HISTORY)(key="history")
    st.logo(STATIC / "logo.svg", icon_image=STATIC / "icon.svg")
    pages = st.session_state["pages"] = {
        title: st.Page(show, title=title, url_path=title.lower(), default=show is show_gallery)
        for title, show in PAGES.items()
    }
    try:
        load_installed()
        page = st.navigation(list(pages.values()), position="top")
        if page.title != st.session_state.get("page_title"):
            st.session_state["page_title"] = page.title
            for dialog in DIALOGS:
                st.session_state.pop(dialog, None)
        page.run()
    except SearchLensError as error:
        banner(error)
    except Exception as error:
        logging.getLogger(__name__).exception("A page failed")
        banner(
            f"Unexpected {type(error).__name__}. The terminal has the details; your runs are safe.",
            "crash",
        )
