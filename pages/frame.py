"""What surrounds every page: the navigation, the style, and errors turned into messages."""

import logging
from pathlib import Path

import streamlit as st

from engine.errors import SearchLensError
from pages.beliefs.page import show_beliefs
from pages.catalogue import show_catalogue
from pages.debugger.page import show_debugger
from pages.explorer import show_explorer
from pages.heuristics.page import show_heuristics
from pages.runs import show_runs
from pages.searchbench.page import show_searchbench
from pages.shared import banner
from pages.workbench import show_workbench
from searchlens.plugins import load_installed

HERE = Path(__file__).parent
PAGES = [
    ("Explorer", show_explorer, "account_tree"),
    ("Debugger", show_debugger, "troubleshoot"),
    ("Heuristics", show_heuristics, "code"),
    ("Beliefs", show_beliefs, "psychology"),
    ("SearchBench", show_searchbench, "extension"),
    ("Catalogue", show_catalogue, "menu_book"),
    ("Workbench", show_workbench, "build"),
    ("Runs", show_runs, "list"),
]


def show_app() -> None:
    st.set_page_config("SearchLens", HERE / "icon.svg", "wide", initial_sidebar_state=290)
    for sheet in ("style.css", "widgets.css", "searchbench/style.css", "debugger/style.css"):
        st.html(HERE / sheet)
    st.logo(HERE / "logo.svg", icon_image=HERE / "icon.svg")
    pages = st.session_state["pages"] = {
        title: st.Page(
            show, title=title, icon=f":material/{icon}:", url_path=title.lower(), default=not index
        )
        for index, (title, show, icon) in enumerate(PAGES)
    }
    try:
        load_installed()
        st.navigation(list(pages.values()), position="top").run()
    except SearchLensError as error:
        banner(error)
    except Exception as error:
        logging.getLogger(__name__).exception("A page failed")
        banner(
            f"Unexpected {type(error).__name__}. The terminal has the details; your runs are safe.",
            "crash",
        )
