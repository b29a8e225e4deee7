"""A chat message as text, in whichever API's or log's shape it comes; and an edit of that text."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from engine.errors import BadInput
from engine.text import clipped

TOOL_CALL = re.compile(r"^\[tool call\] (\S+) ?(.*)$", re.MULTILINE)
MEDIA = re.compile(r"image|audio|video|file|document|^blob$|^uri$")
CALLS = ("tool_use", "tool_call", "function_call", "function", "custom_tool_call")
RESULTS = ("tool_result", "tool_call_response", "function_call_output", "custom_tool_call_output")
THOUGHTS = ("thinking", "reasoning", "redacted_thinking")
ROLES = {"human": "user", "ai": "assistant", "gpt": "assistant", "model": "assistant"}


class Turn(NamedTuple):
    role: str
    text: str


class ToolCall(NamedTuple):
    name: str
    # As JSON.
    arguments: str


def turn_of(message: Any) -> Turn:
    if not isinstance(message, dict):
        return Turn("user", text_in(message))
    kind = message.get("type")
    usual = "tool" if kind in RESULTS else "assistant" if kind in CALLS + THOUGHTS else kind
    role = str(message.get("role") or message.get("from") or usual or "user").strip().lower()
    return Turn(ROLES.get(role, role), text_in(message))


def text_in(content: Any) -> str:
    """Without the model's reasoning. A tool call takes one line."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_in, content)))
    if not isinstance(content, dict):
        return str(content)
    kind = str(content.get("type", ""))
    if kind in THOUGHTS:
        return ""
    if kind in CALLS and "content" not in content:
        return _call_line(content)
    if kind in RESULTS:
        return text_in(_first(content, "content", "output", "response", "result"))
    if MEDIA.search(kind) and not kind.endswith("_call"):
        return f"[{kind}]"
    said = _first(content, "content", "text", "parts", "refusal", "value")
    calls = [*(content.get("tool_calls") or []), content.get("function_call")]
    lines = [_call_line(call) for call in calls if isinstance(call, dict)]
    if said is None and not lines and content.keys().isdisjoint(["role", "content"]):
        return json.dumps(content, ensure_ascii=False, default=str)
    return text_in([said, *lines])


def thoughts_in(content: Any) -> str | None:
    if isinstance(content, list):
        return "\n".join(filter(None, map(thoughts_in, content))) or None
    if not isinstance(content, dict):
        return None
    if content.get("type") in THOUGHTS:
        return text_in(_first(content, "thinking", "reasoning", "content", "summary")) or None
    own = _first(content, "reasoning_content", "reasoning")
    return text_in(own) or thoughts_in(_first(content, "content", "parts"))


def _first(fields: dict[str, Any], *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "", [])), None)


def _call_line(call: dict[str, Any]) -> str:
    inner = call["function"] if isinstance(call.get("function"), dict) else call
    arguments = _first(inner, "arguments", "input", "args") or {}
    # A client sends the arguments back in its own spacing.
    with suppress(ValueError, RecursionError):
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    written = json.dumps(arguments, ensure_ascii=False, default=str)
    return f"[tool call] {inner.get('name') or inner.get('function')} {written}"


def split_reply(text: str) -> tuple[str, list[ToolCall]]:
    """An edited reply's words, and the tool calls among its lines."""
    calls = [ToolCall(name, given.strip() or "{}") for name, given in TOOL_CALL.findall(text)]
    for call in calls:
        try:
            json.loads(call.arguments)
        except (ValueError, RecursionError):
            raise BadInput(
                f"The arguments of the tool call {clipped(call.name, 40)} are not JSON. Write the "
                'call on one line, like [tool call] search {"query": "rain"}.'
            ) from None
    return (TOOL_CALL.sub("", text).strip() if calls else text), calls


def joined(turns: list[Turn]) -> str:
    if len(turns) == 1:
        return turns[0].text
    return "\n\n".join(f"[{role}]\n{text}" for role, text in turns)


def split_prompt(text: str, turns: list[Turn]) -> list[str]:
    """The text of each turn, in an edit of `joined(turns)`."""
    if len(turns) == 1:
        return [text]
    roles = "|".join({re.escape(turn.role) for turn in turns})
    before, *parts = re.split(rf"(?:\A|\n\n)\[({roles})\]\n", text.replace("\r\n", "\n"))
    if before.strip() or parts[::2] != [turn.role for turn in turns]:
        raise BadInput(
            f"This prompt has {len(turns)} messages, each under a line such as [{turns[0].role}] "
            "with an empty line above it. Keep those lines, and edit the text between them."
        )
    return parts[1::2]


def with_text(message: Any, text: str) -> Any:
    """The message with other words. Its pictures stay."""
    if not isinstance(message, dict):
        return text
    if TOOL_CALL.search(text_in(message)):
        raise BadInput(
            "A message with a tool call cannot be changed in a prompt. Edit the reply that made "
            "the tool call instead."
        )
    if message.get("type") in RESULTS:
        return message | {"output" if "output" in message else "content": text}
    if not isinstance(parts := message.get("content"), list):
        return message | {"content": text}
    kinds = [part.get("type", "") if isinstance(part, dict) else "text" for part in parts]
    if any(kind in RESULTS for kind in kinds):
        if len(parts) > 1:
            raise BadInput("A message with several tools' results cannot be edited. Edit a reply.")
        return message | {"content": [with_text(parts[0], text)]}
    media = [part for part, kind in zip(parts, kinds, strict=True) if MEDIA.search(kind)]
    marks = {text_in(part) for part in media}
    words = "\n".join(line for line in text.split("\n") if line not in marks)
    kind = next((kind for kind in kinds if kind.endswith("text")), "text")
    return message | {"content": [{"type": kind, "text": words}, *media]}
