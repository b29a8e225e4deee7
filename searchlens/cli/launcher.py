"""Starts the app. It goes through uvicorn, as `streamlit run` would put `engine` on the path."""

import gc
import os
import socket
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress

from engine.errors import BadInput
from engine.methods import all_methods
from engine.tasks import all_tasks
from searchlens.config import sharing
from searchlens.lessons.opening import record_ahead
from searchlens.location import open_database

FIRST_PORT = 8501
# At Python's 700, collecting takes nearly half the time of sending a long run.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def launch(
    db: str | None, host: str, port: int | None, open_browser: bool, shared: bool | None
) -> None:
    sharing.settle(host, shared)
    os.environ["SEARCHLENS_DB"] = str(open_database(db).path)
    listener = _listen(host, port)
    port = listener.getsockname()[1]

    gc.disable()  # Until `_preload` has made the last of the imports.
    import uvicorn
    from streamlit.web import bootstrap

    from app import app, load_pages

    bootstrap.load_config_options(
        {
            "server.address": host,
            "server.port": port,
            "server.headless": True,
            "server.fileWatcherType": "none",
            "server.maxUploadSize": 10 if sharing.is_shared() else None,
            "browser.gatherUsageStats": False,
        }
    )
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"
    print(f"SearchLens is at {url} (Ctrl-C stops it)", flush=True)
    if sharing.is_shared():
        print(
            "Shared mode is on: visitors can only read your runs, and your API key is not used.",
            flush=True,
        )
    elif not sharing.is_loopback(host):
        print(
            "Shared mode is OFF: anyone who can reach this address can delete runs and use your "
            "API key.",
            flush=True,
        )
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))

    def prepare() -> None:
        # The browser has its own loading to do between the server's start and the first page.
        while not server.started:
            time.sleep(0.01)
        _preload(load_pages)
        if sharing.is_shared():
            record_ahead(open_database())

    threading.Thread(target=prepare, daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run(sockets=[listener])


def _preload(load_pages: Callable[[], object]) -> None:
    try:
        load_pages(), all_methods(), all_tasks()
    finally:
        # Modules last, so no collection need walk them, and Streamlit runs one after each script.
        gc.freeze()
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(FIRST_PORT, FIRST_PORT + 50) if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family)
        except (OSError, OverflowError) as error:
            cause = str(getattr(error, "strerror", error)).partition(" (")[0]
    raise BadInput(
        f"Cannot listen on {host}:{candidate}: {cause}. Choose another --port or --host."
    )
