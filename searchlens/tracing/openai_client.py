"""Listens in on an `openai` client, without changing what it sends or returns."""

import inspect
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from engine.record.calls import Reply
from searchlens.dialects import Dialect, Dialogue, dialect_of
from searchlens.dialects.base import parameters

NOT_READ = (
    "The reply went to the program as a stream, so it is not recorded. `searchlens record` "
    "records streams."
)

# Told of a request's key before it is sent; returns what to tell of its outcome.
Listener = Callable[[object], Callable[[Dialogue], None]]


def listened(client: Any, listener: Listener) -> Any:
    """A copy of the client. Every resource sends through `post`, so that is all it replaces."""
    return _tapped(type(client).copy(client), listener)


def _tapped(client: Any, listener: Listener) -> Any:
    send, copy = client.post, client.copy

    def post(path: str, *args: Any, **options: Any) -> Any:
        body, dialect = options.get("body"), dialect_of(path)
        if not (dialect and dialect.is_text and isinstance(body, dict)):
            return send(path, *args, **options)
        tell, began = listener(client.api_key), time.monotonic()

        def heard(response: Any) -> Any:
            dialogue = _dialogue(dialect, body, response)
            dialogue.replies[0].seconds = round(time.monotonic() - began, 3)
            tell(dialogue)
            return response

        async def heard_later(pending: Awaitable[Any]) -> Any:
            return heard(await pending)

        response = send(path, *args, **options)
        return heard_later(response) if inspect.isawaitable(response) else heard(response)

    client.post = post
    client.copy = client.with_options = lambda **options: _tapped(copy(**options), listener)
    return client


def _dialogue(dialect: Dialect, body: dict[str, Any], response: Any) -> Dialogue:
    sent = b""
    # The program must get its response, whatever shape that has.
    with suppress(AttributeError, TypeError, ValueError, RuntimeError):
        # LangChain asks for the raw response.
        raw = getattr(response, "http_response", None)
        sent = raw.content if raw else response.to_json(warnings=False).encode()
    unread = [Reply("", notes=[NOT_READ])]
    return dialect.read(body, sent, False) or Dialogue(
        str(body.get("model", "")), dialect.turns(body), unread, parameters(body)
    )
