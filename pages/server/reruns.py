"""Makes Streamlit answer a browser's clicks one after another, so that none is lost.

By itself, Streamlit abandons the script whenever the browser sends anything: a second click, a
field that lost the focus, or the player's report that a run has stopped. A click counts only in the
script run that it began, so it is lost if that run had not yet reached its button. Streamlit has no
setting against this, so its queue of requests is replaced here. `runner.fastReruns` must be off, or
no request reaches the queue.
"""

import threading
import time
from collections import deque
from dataclasses import replace

from streamlit.delta_generator_singletons import context_dg_stack, get_default_dg_stack_value
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx, script_runner
from streamlit.runtime.scriptrunner_utils.script_requests import (
    RerunData,
    ScriptRequest,
    ScriptRequests,
)

# Going to another page abandons a script that has taken longer than this.
PATIENCE_SECONDS = 3.0


class RequestsInOrder(ScriptRequests):
    """The browser's requests wait for the script to end. The script's own take effect at once."""

    def __init__(self) -> None:
        super().__init__()
        self._order = threading.RLock()
        self.waiting: deque[RerunData] = deque()
        self._stopped = False
        self._page = ""
        self._began: float | None = None

    def request_stop(self) -> None:
        with self._order:
            self._stopped = True
            super().request_stop()

    def request_rerun(self, new_data: RerunData) -> bool:
        """False has Streamlit start another runner for it."""
        with self._order:
            if script := get_script_run_ctx(suppress_warning=True):
                self._page = new_data.page_script_hash
                if self._page != script.page_script_hash:
                    # These were meant for the page that the script is leaving, and would go back.
                    self.waiting = deque(
                        each for each in self.waiting if _leaves(each, script.page_script_hash)
                    )
                return super().request_rerun(new_data)
            slow = self._began is not None and time.monotonic() > self._began + PATIENCE_SECONDS
            if slow and self._page and _leaves(new_data, self._page):
                self.request_stop()
            # A timer will ask again. Answered now, even by another runner, it would have Streamlit
            # drop what is still unsent of the page, and the browser would misplace all after that.
            if new_data.is_auto_rerun and (self.waiting or self._began is not None):
                return True
            if not self._stopped:
                self.waiting.append(new_data)
            return not self._stopped

    def on_scriptrunner_ready(self) -> ScriptRequest:
        with self._order:
            if self.waiting:
                data, script = self.waiting.popleft(), get_script_run_ctx()
                if (
                    self._began is not None
                    and script
                    and not _leaves(data, script.page_script_hash)
                ):
                    # The script may have changed the link since the browser sent this.
                    data = replace(data, query_string=script.query_string)
                # A fragment leaves its own container open. Streamlit closes it only when it
                # abandons the fragment, and the next script would draw the whole page in there.
                context_dg_stack.set(get_default_dg_stack_value())
                self._page, self._began = data.page_script_hash, time.monotonic()
                super().request_rerun(data)
            request = super().on_scriptrunner_ready()
            self._stopped = request.type.name == "STOP"
            return request


def _leaves(data: RerunData, page: str) -> bool:
    return data.is_history_navigation or data.page_script_hash not in (page, "")


def a_click_is_waiting() -> bool:
    """For a script that works for long, and can stop between two parts of its work."""
    requests = (script := get_script_run_ctx()) and script.script_requests
    return isinstance(requests, RequestsInOrder) and bool(requests.waiting)


_clear_queue = AppSession._clear_queue


def _keep_unsent(session: AppSession, fragment_ids: list[str] | None = None) -> None:
    """When a fragment starts, Streamlit drops what is still unsent of it. If a timer starts it just
    after the page was drawn, that is its container, and the browser then shows a blank page."""
    _clear_queue(session, fragment_ids and ["no fragment"])


def answer_in_order() -> None:
    vars(script_runner)["ScriptRequests"] = RequestsInOrder
    AppSession._clear_queue = _keep_unsent  # type: ignore[method-assign, assignment]
