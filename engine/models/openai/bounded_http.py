"""An HTTP client that bounds a whole response, in time and in size.

It loads `openai`, which is slow, so import it inside a function.
"""

import threading
import time
from concurrent.futures import Future
from contextlib import closing
from typing import Any

import openai

MAX_BODY_BYTES = 32_000_000


class TooLarge(openai.OpenAIError):
    pass


class BoundedClient(openai.DefaultHttpxClient):
    """The library's timeout is for each read, so a server that drips would never meet it."""

    def __init__(self, seconds: float, follow_redirects: bool = True) -> None:
        super().__init__(timeout=seconds, follow_redirects=follow_redirects)
        self._seconds = seconds

    def send(self, request: Any, **options: Any) -> Any:
        deadline = time.monotonic() + self._seconds
        outcome: Future[Any] = Future()

        def fetch() -> None:
            try:
                outcome.set_result(self._whole(request, options | {"stream": True}, deadline))
            except Exception as error:
                outcome.set_exception(error)

        # A read cannot be interrupted, so a late one is left behind, to end at its next chunk.
        threading.Thread(target=fetch, daemon=True).start()
        try:
            return outcome.result(self._seconds)
        except TimeoutError:
            raise openai.APITimeoutError(request) from None

    def _whole(self, request: Any, options: dict[str, Any], deadline: float) -> Any:
        body = bytearray()
        with closing(super().send(request, **options)) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise TooLarge(f"a response of over {MAX_BODY_BYTES // 10**6} MB")
                if time.monotonic() > deadline:
                    raise TimeoutError
        headers = response.headers.copy()
        # The body is already unpacked, and JSON is UTF-8 whatever the server calls it.
        headers.pop("content-encoding", None)
        headers["content-type"] = "application/json"
        return type(response)(
            response.status_code, headers=headers, content=bytes(body), request=request
        )
