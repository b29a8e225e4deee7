"""The SearchLens app. Start it with `searchlens`, or in a checkout with `streamlit run app.py`."""

from collections.abc import Callable

import streamlit as st
from starlette.middleware import Middleware

from pages.server.gate import Gate
from pages.server.reruns import answer_in_order
from pages.server.routes import ROUTES


def load_pages() -> Callable[[], None]:
    """Not at the top, so that the browser can load while the launcher imports the pages."""
    from pages.frame import show_app

    return show_app


def main() -> None:
    load_pages()()


answer_in_order()
app = st.App(main, routes=ROUTES, middleware=[Middleware(Gate)])
