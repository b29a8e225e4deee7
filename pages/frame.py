"""What surrounds every page: the navigation, the style, and errors turned into messages."""

import logging
from pathlib import Path

import streamlit as st

from engine.errors import SearchLensError
from pages.align_while_search.page import show_beliefs
from pages.autohd.page import show_heuristics
from pages.catalogue import show_catalogue
from pages.experiments.page import show_experiments
from pages.explorer.page import DIALOGS
from pages.explorer.views import follow_debugger_link, show_explorer
from pages.home import show_home
from pages.lessons import show_lessons
from pages.runs.page import show_runs
from pages.searchbench.page import show_searchbench
from pages.server.state import banner, script
from pages.workbench.page import show_workbench
from searchlens.registry.plugins import load_installed
from searchlens.viewing.glossary import glossary
from viz.assets import PLAYER

HERE = Path(__file__).parent
STATIC = HERE / "static"
HISTORY = (STATIC / "history.js").read_text("utf-8")
# The top bar. The pages without a heading stand in it, and each heading is a menu.
PAGES = {
    "": {
        "Home": show_home,
        "Lessons": show_lessons,
        "Explorer": show_explorer,
        "Runs": show_runs,
        "Experiments": show_experiments,
    },
    "Methods": {"Catalogue": show_catalogue, "Workbench": show_workbench},
    "Papers": {
        "Heuristics": show_heuristics,
        "Beliefs": show_beliefs,
        "SearchBench": show_searchbench,
    },
}


def show_app() -> None:
    st.set_page_config("SearchLens", STATIC / "icon.svg", "wide", initial_sidebar_state=290)
    for sheet in ("style.css", "widgets.css", "cards.css"):
        st.html(STATIC / sheet)
    for page_folder in ("searchbench", "debugger"):
        st.html(HERE / page_folder / "style.css")
    st.html(PLAYER / "core" / "glossary.css")
    st.components.v2.component("history", js=HISTORY)(key="history")
    st.components.v2.component("glossary", js=script("glossary"))(key="terms", data=glossary())
    st.logo(STATIC / "logo.svg", icon_image=STATIC / "icon.svg")
    bar = {
        heading: [
            st.Page(show, title=title, url_path=title.lower(), default=show is show_home)
            for title, show in pages.items()
        ]
        for heading, pages in PAGES.items()
    }
    st.session_state["pages"] = {page.title: page for pages in bar.values() for page in pages}
    bar[""].append(st.Page(follow_debugger_link, url_path="debugger", visibility="hidden"))
    try:
        load_installed()
        page = st.navigation(bar, position="top")
        if page.title != st.session_state.get("page_title"):
            st.session_state["page_title"] = page.title
            for dialog in DIALOGS:
                st.session_state.pop(dialog, None)
        _mark_menu(page.title)
        page.run()
    except SearchLensError as error:
        banner(error)
    except Exception as error:
        logging.getLogger(__name__).exception("A page failed")
        banner(
            f"Unexpected {type(error).__name__}. The terminal has the details; your runs are safe.",
            "crash",
        )


def _mark_menu(title: str) -> None:
    """Streamlit marks the open page in the top bar, but not the menu that holds it."""
    for place, pages in enumerate(list(PAGES.values())[1:], len(PAGES[""]) + 1):
        if title in pages:
            menu = f".rc-overflow-item:nth-child({place}) [data-testid=stTopNavSection]"
            st.html(f"<style>{menu} {{ background: #8892a633; font-weight: 600; }}</style>")
