"""What all pages and routes share: the database, the workers, and the way to a run."""

import hashlib
import re
import threading
from contextvars import ContextVar
from html import escape
from typing import Any, NoReturn

import streamlit as st

from engine.errors import BadInput
from searchlens.config.keys import Keyring
from searchlens.config.sharing import is_shared
from searchlens.location import open_database
from searchlens.running.manager import LiveRuns
from storage.database import Database

PREFIX = "/searchlens"
COOKIE = "searchlens_visitor"
# Outside a page's script, the visitor whose request is being answered.
cookie_of_request: ContextVar[str | None] = ContextVar("cookie", default=None)

_live: dict[tuple[Database, str], LiveRuns] = {}
_starting = threading.Lock()


def _owner() -> str:
    """Only a hash is stored, so that the database holds nobody's cookie."""
    if not is_shared():
        return ""
    if (cookie := cookie_of_request.get()) is None:
        cookie = st.context.cookies.get(COOKIE)
    if not cookie:
        raise BadInput(
            "This shared server keeps your runs apart by a cookie. Allow it, and reload."
        )
    return hashlib.sha256(cookie.encode(errors="replace")).hexdigest()[:32]


def database() -> Database:
    """As this visitor may use it. In a callback on another thread, pass it in."""
    return live().database


def live() -> LiveRuns:
    """Each visitor has their own, as it holds their keys."""
    whole, owner = open_database(), _owner()
    with _starting:
        if (whole, owner) not in _live:
            _live[whole, owner] = LiveRuns(whole.for_visitor(owner) if owner else whole)
        return _live[whole, owner]


def keyring() -> Keyring:
    return live().keys


def visit(
    run_id: str,
    step: int | None = None,
    node: int | None = None,
    play: bool = False,
    reveal: dict[str, Any] | None = None,
    practice: bool = False,
) -> None:
    """Have the player open a run the next time it is drawn.

    `reveal` is what to bring into view: a `call`, and a `text` that is `in` its prompt or reply.
    """
    st.session_state["visit"] = st.session_state.get("visit", 0) + 1
    place = {"run": run_id, "step": step, "node": node}
    st.session_state["destination"] = place | {"play": play, "reveal": reveal, "practice": practice}


def go_to(title: str, **link: str) -> NoReturn:
    """Switch to the page of this title."""
    st.switch_page(st.session_state["pages"][title], query_params=link)


def explore(
    run_id: str, step: int | None = None, play: bool = False, practice: bool = False
) -> NoReturn:
    """Switch to the explorer."""
    visit(run_id, step, play=play, practice=practice)
    go_to("Explorer", run=run_id)


def diagnose(run_id: str) -> NoReturn:
    """Switch to the run's diagnosis, at the step that lost it."""
    st.session_state["to_diagnose"] = run_id
    go_to("Explorer", run=run_id, view="diagnose")


def script(name: str) -> str:
    """The JavaScript of a component that viz/player/bundle.js exports under this name."""
    address = f'location.origin + "{PREFIX}/player.js"'
    # On one line, Streamlit would take it for a path.
    return f"export default (it) => {{\nimport({address}).then((all) => all.{name}(it));\n}}"


def banner(message: Any, kind: str = "error") -> None:
    """Streamlit's own alerts read Markdown, and a message may quote a server or a file."""
    st.html(f'<div class="banner banner-{kind}" role="alert">{escape(str(message))}</div>')


def as_text(text: str) -> str:
    """For widget labels, which Streamlit reads as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
