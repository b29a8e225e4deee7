"""OpenTelemetry spans of calls to models, in the GenAI or the OpenInference conventions."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from engine.errors import BadInput
from engine.record.calls import Reply
from searchlens.dialects import Dialogue
from searchlens.dialects.messages import Turn, text_in, thoughts_in, turn_of
from searchlens.importing.attempts import Attempt, logs_of
from searchlens.importing.calls import tokens_in
from searchlens.importing.documents import Document
from searchlens.importing.limits import Allowance
from searchlens.importing.log import Log
from searchlens.importing.subject import Given

Json = dict[str, Any]
# OpenInference wraps each of these in an object of that one name.
WRAPPERS = ("message", "message_content", "tool_call", "prompt", "completion")
CALLING = (None, "chat", "text_completion", "generate_content")
NO_TEXT = (
    "holds no span with a model's prompt and reply. Most instrumentations leave out the text by "
    "default: set OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental and "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only, and trace it again."
)


class Span(NamedTuple):
    trace: str
    id: str
    parent: str
    # Sorts as its time does.
    start: tuple[int, str]
    dialogue: Dialogue


def _spans(value: Any) -> Iterator[Json]:
    """Of OTLP's JSON, or of a list as an SDK's console exporter or Phoenix writes it."""
    if isinstance(value, list):
        for each in value:
            yield from _spans(each)
    elif isinstance(value, dict):
        if value.keys() & {"traceId", "trace_id", "context.trace_id"} or (
            "attributes" in value and "context" in value
        ):
            yield value
        for name in ("resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans"):
            yield from _spans(value.get(name))
        yield from _spans(value.get("spans"))


def is_telemetry(value: Any) -> bool:
    first = next(_spans(value[:20] if isinstance(value, list) else value), {})
    return any(name.startswith("attributes") or name == "spanId" for name in first)


def read_telemetry(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    try:
        spans = list(filter(None, map(_read, _spans(document.value))))
    except (TypeError, AttributeError, LookupError, ValueError, RecursionError):
        problem = "a span is not as OpenTelemetry writes it. Export the trace again."
        raise BadInput(f"In {document.name}, {problem}") from None
    if not spans:
        raise BadInput(f"{document.name} {NO_TEXT}")
    # A framework's span of a call may hold its client's span of the same call.
    parents, traces = {(span.trace, span.parent) for span in spans}, defaultdict(list)
    for span in sorted(spans, key=lambda span: span.start):
        if not span.id or (span.trace, span.id) not in parents:
            traces[span.trace].append(span.dialogue)
    attempts = [Attempt(dialogues) for dialogues in traces.values()]
    if len(attempts) > 1 and all(len(attempt.dialogues) == 1 for attempt in attempts):
        # Where nothing opens a span around them, each call is a trace.
        attempts = [Attempt([attempt.dialogues[0] for attempt in attempts], is_mixed=True)]
    return logs_of(attempts, document.name, "an OpenTelemetry trace", "Trace", given, allowance)


def _plain(value: Any) -> Any:
    """Without the types that OTLP wraps around each value."""
    if isinstance(value, list) and all(isinstance(x, dict) and "key" in x for x in value):
        return {pair["key"]: _plain(pair.get("value")) for pair in value}
    if not (isinstance(value, dict) and len(value) == 1):
        return value
    [(kind, held)] = value.items()
    if kind == "arrayValue":
        return [_plain(each) for each in held.get("values", [])]
    if kind == "kvlistValue":
        return _plain(held.get("values", []))
    return held if kind.endswith("Value") else value


def _nested(value: Any) -> Any:
    """Dotted names as objects, numbered ones as lists, and no wrappers."""
    if isinstance(value, list):
        return [_nested(each) for each in value]
    if not isinstance(value, dict):
        return value
    parts: Json = {}
    for name, held in value.items():
        first, dot, rest = name.partition(".")
        if not dot:
            parts.setdefault(first, dict(held) if isinstance(held, dict) else held)
        elif isinstance(parts.setdefault(first, {}), dict):
            parts[first][rest] = held
    if parts and all(map(str.isdecimal, parts)):
        return [_nested(parts[name]) for name in sorted(parts, key=int)]
    return {name: _nested(held) for name, held in parts.items()}


def _unwrapped(value: Any) -> Any:
    if isinstance(value, list):
        return [_unwrapped(each) for each in value]
    if not isinstance(value, dict):
        return value
    for wrapper in WRAPPERS:
        if isinstance(value.get(wrapper), dict):
            value = {name: x for name, x in value.items() if name != wrapper} | value[wrapper]
    parts = {"content": _unwrapped(value["contents"])} if value.get("contents") else {}
    calls = {"tool_calls": _unwrapped(value["tool_calls"])} if value.get("tool_calls") else {}
    return value | parts | calls


def _messages(*found: Any) -> list[Any]:
    """The first of these that is there. An attribute often holds them as JSON text."""
    messages: Any = next(filter(None, found), [])
    if isinstance(messages, str) and messages.startswith(("[", "{")):
        with suppress(ValueError):
            messages = json.loads(messages)
    listed: list[Any] = _unwrapped(messages if isinstance(messages, list) else [messages])
    return listed


def _read(span: Json) -> Span | None:
    own = _nested(span | {"attributes": _plain(span.get("attributes") or {}), "events": None})
    attributes = own["attributes"]
    genai, llm = attributes.get("gen_ai") or {}, attributes.get("llm") or {}
    events = [
        (event.get("name", ""), _nested(_plain(event.get("attributes") or {})) or {})
        for event in span.get("events") or []
    ]
    for _, fields in events:
        genai = (fields.get("gen_ai") or {}) | genai
    said = [x | {"role": n.split(".")[1]} for n, x in events if n.endswith(".message")]
    asked = _messages(_at(genai, "input", "messages"), genai.get("prompt"), said)
    asked = asked or _messages(llm.get("input_messages"), llm.get("prompts"))
    chosen = [fields.get("message", fields) for name, fields in events if name == "gen_ai.choice"]
    answers = _messages(_at(genai, "output", "messages"), genai.get("completion"), chosen)
    answers = answers or _messages(llm.get("output_messages"), llm.get("choices"))
    if not (asked and answers and _at(genai, "operation", "name") in CALLING):
        return None
    system = text_in(_messages(genai.get("system_instructions")))
    turns = ([Turn("system", system)] if system else []) + [*map(turn_of, asked)]
    replies = [Reply(text_in(answer), reasoning=thoughts_in(answer)) for answer in answers]
    usage, counts = genai.get("usage") or {}, llm.get("token_count") or {}
    replies[0].prompt_tokens, replies[0].reply_tokens = (
        tokens_in(usage.get(f"{new}_tokens") or usage.get(f"{old}_tokens") or counts.get(old))
        for new, old in (("input", "prompt"), ("output", "completion"))
    )
    model = _at(genai, "request", "model") or llm.get("model_name") or ""
    ids = own | (own.get("context") or {})

    def named(*names: str) -> str:
        return str(next(filter(None, map(ids.get, names)), ""))

    start = named("startTimeUnixNano", "start_time_unix_nano", "start_time")
    place = named("traceId", "trace_id"), named("spanId", "span_id")
    parent = named("parentSpanId", "parent_span_id", "parent_id")
    order = len(start) * start.isdecimal(), start
    return Span(*place, parent, order, Dialogue(str(model), turns, replies))


def _at(fields: Json, outer: str, inner: str) -> Any:
    held = fields.get(outer)
    return held.get(inner) if isinstance(held, dict) else None
