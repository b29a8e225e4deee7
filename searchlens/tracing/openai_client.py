"""Listens in on an `openai` client, without changing what it sends or returns."""

import inspect
import json
import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from engine.errors import BadInput
from engine.models.openai.completions import MAX_REPLY_CHARACTERS
from engine.record.calls import Reply

ENDPOINTS = ("/chat/completions", "/completions", "/responses")
# Only these are kept: any other field might hold a credential.
PARAMETERS = (
    *("temperature", "top_p", "n", "seed", "logprobs", "top_logprobs"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens"),
)
NOT_READ = "The reply went to the program as a stream or a raw response, so it is not recorded."


class Exchange(NamedTuple):
    model: str
    prompt: str
    params: dict[str, Any]
    replies: list[Reply]


# Told of a request's key before it is sent; returns what to tell of its outcome.
Listener = Callable[[object], Callable[[Exchange], None]]


def listened(client: Any, listener: Listener) -> Any:
    """A copy of the client. Every resource sends through `post`, so that is all it replaces."""
    if not all(callable(getattr(client, name, None)) for name in ("copy", "post")):
        raise BadInput(
            f"Cannot wrap a {type(client).__name__}. Give an openai.OpenAI or openai.AsyncOpenAI."
        )
    return _tapped(type(client).copy(client), listener)


def _tapped(client: Any, listener: Listener) -> Any:
    send, copy = client.post, client.copy

    def post(path: str, *args: Any, **options: Any) -> Any:
        body = options.get("body")
        if path not in ENDPOINTS or not isinstance(body, dict):
            return send(path, *args, **options)
        tell, began = listener(client.api_key), time.monotonic()

        def heard(response: Any) -> Any:
            tell(_exchange(body, response, round(time.monotonic() - began, 3)))
            return response

        async def heard_later(pending: Awaitable[Any]) -> Any:
            return heard(await pending)

        response = send(path, *args, **options)
        return heard_later(response) if inspect.isawaitable(response) else heard(response)

    client.post = post
    client.copy = client.with_options = lambda **options: _tapped(copy(**options), listener)
    return client


def _exchange(body: dict[str, Any], response: Any, seconds: float) -> Exchange:
    try:
        replies = _replies(response)
    except (AttributeError, TypeError, ValueError, OverflowError):
        # The program must get its response, whatever shape that has.
        replies = []
    replies = replies or [Reply("", notes=[NOT_READ])]
    replies[0].seconds = seconds
    params = {name: body[name] for name in PARAMETERS if isinstance(body.get(name), int | float)}
    return Exchange(str(body.get("model", "")), _prompt(body), params, replies)


def _replies(response: Any) -> list[Reply]:
    """One for each choice. The first carries the tokens of all."""
    if hasattr(response, "choices"):
        replies = list(map(_choice, response.choices))
        counts = ("prompt_tokens", "completion_tokens")
    else:
        cut_off = getattr(response.incomplete_details, "reason", "") == "max_output_tokens"
        replies = [Reply(_text(response.output_text), "length" if cut_off else None)]
        counts = ("input_tokens", "output_tokens")
    for first in replies[:1]:
        first.prompt_tokens, first.reply_tokens = (
            min(int(getattr(response.usage, name, 0) or 0), 10**12) for name in counts
        )
    return replies


def _choice(choice: Any) -> Reply:
    message, ending = getattr(choice, "message", None), _text(choice.finish_reason) or None
    if message is None:
        return Reply(_text(choice.text), ending)
    tools = [call.to_dict() for call in message.tool_calls or []]
    reasoning = getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None)
    return Reply(
        _text(message.content or message.refusal or tools), ending, _text(reasoning) or None
    )


def _prompt(body: dict[str, Any]) -> str:
    given = body.get("messages") or body.get("input") or body.get("prompt")
    parts = given if isinstance(given, list) else [given]
    turns = [
        (part.get("role", ""), _text(part.get("content") or part.get("tool_calls") or part))
        if isinstance(part, dict)
        else ("user", _text(part))
        for part in parts
    ]
    if isinstance(body.get("instructions"), str):
        turns.insert(0, ("instructions", body["instructions"]))
    return (
        turns[0][1] if len(turns) == 1 else "\n\n".join(f"[{who}]\n{text}" for who, text in turns)
    )


def _text(content: Any) -> str:
    if isinstance(content, list):
        content = "\n".join(map(_text, content))
    elif isinstance(content, dict):
        kind = str(content.get("type"))
        is_media = any(word in kind for word in ("image", "audio", "file"))
        content = (
            f"[{kind}]" if is_media else content.get("text") or json.dumps(content, default=str)
        )
    return str(content or "")[:MAX_REPLY_CHARACTERS]
