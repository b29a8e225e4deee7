"""OpenAI's APIs, which most other servers speak too."""

import copy
import json
import re
import secrets
from collections import defaultdict
from collections.abc import Iterator

from engine.record.calls import Reply
from searchlens.dialects.base import Dialect, Json
from searchlens.dialects.messages import split_reply, text_in, thoughts_in


def new_id(prefix: str) -> str:
    """Mistral's servers take nine letters and digits, and nothing else."""
    return prefix + secrets.token_hex(5)[:9]


class Completions(Dialect):
    prompt_fields: tuple[tuple[str, str], ...] = (("prompt", "user"),)

    def replies(self, response: Json) -> list[Reply]:
        return [
            Reply(text_in(choice["text"]), text_in(choice.get("finish_reason")) or None)
            for choice in response["choices"]
        ]

    def assemble(self, events: list[Json]) -> Json:
        pieces: dict[int, list[Json]] = defaultdict(list)
        for event in events:
            if event.get("error"):
                raise ValueError("the stream ended in an error")
            for piece in event.get("choices") or []:
                pieces[piece.get("index") or 0].append(piece)
        choices = [
            {"index": index, "finish_reason": _last(own, "finish_reason")} | self._joined(own)
            for index, own in sorted(pieces.items())
        ]
        return events[-1] | {"choices": choices, "usage": _last(events, "usage")}

    def _joined(self, pieces: list[Json]) -> Json:
        return {"text": _all_of(pieces, "text")}

    def with_reply(self, response: Json, index: int, text: str) -> Json:
        response = copy.deepcopy(response)
        response["choices"][index] |= {"logprobs": None} | self._choice(text)
        return response

    def _choice(self, text: str) -> Json:
        return {"text": text, "finish_reason": "stop"}

    def events(self, response: Json) -> Iterator[Json]:
        yield response

    def framed(self, events: Iterator[Json]) -> str:
        return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, events), "[DONE]"])


def _last(pieces: list[Json], name: str) -> object:
    return next((piece[name] for piece in reversed(pieces) if piece.get(name)), None)


def _all_of(pieces: list[Json], name: str) -> str:
    return "".join(text_in(piece.get(name)) for piece in pieces)


class Chat(Completions):
    prompt_fields = (("messages", "user"),)

    def replies(self, response: Json) -> list[Reply]:
        return [
            Reply(
                text_in({"role": "assistant"} | choice["message"]),
                text_in(choice.get("finish_reason")) or None,
                thoughts_in(choice["message"]),
            )
            for choice in response["choices"]
        ]

    def _joined(self, pieces: list[Json]) -> Json:
        deltas = [piece.get("delta") or {} for piece in pieces]
        texts = ("content", "refusal", "reasoning_content", "reasoning")
        message: Json = {name: text for name in texts if (text := _all_of(deltas, name))}
        parts: dict[int, list[Json]] = defaultdict(list)
        for part in (part for delta in deltas for part in delta.get("tool_calls") or []):
            parts[part.get("index") or 0].append(part | (part.get("function") or {}))
        if parts:
            message["tool_calls"] = [
                _tool_call(_last(own, "id"), _last(own, "name"), _all_of(own, "arguments"))
                for own in parts.values()
            ]
        return {"message": {"role": "assistant"} | message}

    def _choice(self, text: str) -> Json:
        words, calls = split_reply(text)
        if not calls:
            return {"message": {"role": "assistant", "content": words}, "finish_reason": "stop"}
        made = [_tool_call(new_id(""), *call) for call in calls]
        message = {"role": "assistant", "content": words or None, "tool_calls": made}
        return {"message": message, "finish_reason": "tool_calls"}

    def events(self, response: Json) -> Iterator[Json]:
        head = {name: value for name, value in response.items() if name != "usage"}
        for choice in response["choices"]:
            delta, index = dict(choice["message"]), choice["index"]
            if calls := delta.get("tool_calls"):
                delta["tool_calls"] = [call | {"index": n} for n, call in enumerate(calls)]
            yield head | {"choices": [{"index": index, "delta": delta, "finish_reason": None}]}
            ending = {"index": index, "delta": {}, "finish_reason": choice["finish_reason"]}
            yield head | {"choices": [ending]}
        if response.get("usage"):
            yield response | {"choices": []}


def _tool_call(id: object, name: object, arguments: str) -> Json:
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


class Responses(Dialect):
    prompt_fields = (("instructions", "instructions"), ("input", "user"))
    token_fields = ("input_tokens", "output_tokens")
    last_event = re.compile(rb"response\.(?:completed|incomplete)")

    def replies(self, response: Json) -> list[Reply]:
        if response.get("error") or response.get("status") in ("queued", "in_progress"):
            raise ValueError("it holds no reply")
        output, details = response["output"], response.get("incomplete_details") or {}
        cut_off = details.get("reason") == "max_output_tokens"
        return [Reply(text_in(output), "length" if cut_off else None, thoughts_in(output))]

    def assemble(self, events: list[Json]) -> Json:
        response: Json = [event["response"] for event in events if "response" in event][-1]
        return response

    def with_reply(self, response: Json, index: int, text: str) -> Json:
        words, calls = split_reply(text)
        part = {"type": "output_text", "text": words, "annotations": []}
        message = {"type": "message", "id": new_id("msg_"), "role": "assistant", "content": [part]}
        items: list[Json] = [message] if words or not calls else []
        items += [
            {"type": "function_call", "id": new_id("fc_"), "call_id": new_id("")} | call._asdict()
            for call in calls
        ]
        done = {"status": "completed"}
        return response | done | {"output": [x | done for x in items], "incomplete_details": None}

    def events(self, response: Json) -> Iterator[Json]:
        for number, (kind, fields) in enumerate(self._events(response)):
            yield {"type": f"response.{kind}", "sequence_number": number} | fields

    def _events(self, response: Json) -> Iterator[tuple[str, Json]]:
        yield "created", {"response": response | {"output": [], "status": "in_progress"}}
        for index, item in enumerate(response["output"]):
            at = {"output_index": index, "item_id": item["id"]}
            if item["type"] == "function_call":
                yield "output_item.added", at | {"item": item | {"arguments": ""}}
                yield "function_call_arguments.delta", at | {"delta": item["arguments"]}
                yield "function_call_arguments.done", at | {"arguments": item["arguments"]}
            else:
                part, within = item["content"][0], at | {"content_index": 0, "logprobs": []}
                yield "output_item.added", at | {"item": item | {"content": []}}
                yield "content_part.added", within | {"part": part | {"text": ""}}
                yield "output_text.delta", within | {"delta": part["text"]}
                yield "output_text.done", within | {"text": part["text"]}
                yield "content_part.done", within | {"part": part}
            yield "output_item.done", at | {"item": item}
        yield "completed", {"response": response}


class Embeddings(Dialect):
    prompt_fields = (("input", "user"),)
    is_text = False

    def replies(self, response: Json) -> list[Reply]:
        return [Reply(f"[embeddings: {len(response['data'])}]")]
