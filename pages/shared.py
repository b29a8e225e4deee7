"""What all pages and routes share: the database, the workers, and the way to a run."""

import re
import threading
from html import escape
from typing import Any, NoReturn

import streamlit as st

from searchlens.live import LiveRuns
from searchlens.location import open_database
from storage.database import Database

_live: dict[Database, LiveRuns] = {}
_starting = threading.Lock()


def database() -> Database:
    return open_database()


def live() -> LiveRuns:
    with _starting:
        return _live.setdefault(database(), LiveRuns(database()))


def api_key() -> str:
    """The key typed in this browser session. It is never stored."""
    return str(st.session_state.get("api_key", ""))


def visit(
    run_id: str, step: int | None = None, node: int | None = None, play: bool = False, tab: int = 0
) -> None:
    """Have the player open a run the next time it is drawn. `tab` 1 is its Prompts tab."""
    st.session_state["visit"] = st.session_state.get("visit", 0) + 1
    place = {"run": run_id, "step": step, "node": node}
    st.session_state["destination"] = place | {"play": play, "tab": tab}


def go_to(title: str, **link: str) -> NoReturn:
    """Switch to the page of this title."""
    st.session_state.pop("draft_link", None)
    st.switch_page(st.session_state["pages"][title], query_params=link)


def explore(run_id: str, step: int | None = None, play: bool = False) -> NoReturn:
    """Switch to the explorer. The link comes along, or Back would stop at a page without it."""
    visit(run_id, step, play=play)
    go_to("Explorer", run=run_id)


def banner(message: Any, kind: str = "error") -> None:
    """Streamlit's own alerts read Markdown, and a message may quote a server or a file."""
    st.html(f'<div class="banner banner-{kind}" role="alert">{escape(str(message))}</div>')


def as_text(text: str) -> str:
    """For widget labels, which Streamlit reads as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
