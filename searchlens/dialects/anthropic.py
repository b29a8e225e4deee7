"""Anthropic's messages."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from engine.errors import BadInput
from engine.record.calls import Reply
from searchlens.dialects.base import Dialect, Json
from searchlens.dialects.messages import THOUGHTS, split_reply, text_in, thoughts_in
from searchlens.dialects.openai import new_id


class Messages(Dialect):
    prompt_fields = (("system", "system"), ("messages", "user"))
    token_fields = ("input_tokens", "output_tokens")
    last_event = re.compile(rb"message_stop")

    def replies(self, response: Json) -> list[Reply]:
        blocks, reason = response["content"], text_in(response["stop_reason"]) or None
        ending = "length" if reason == "max_tokens" else reason
        return [Reply(text_in(blocks), ending, thoughts_in(blocks))]

    def assemble(self, events: list[Json]) -> Json:
        by_type: dict[str, list[Json]] = defaultdict(list)
        for event in events:
            by_type[event["type"]].append(event)
        blocks = {each["index"]: each["content_block"] for each in by_type["content_block_start"]}
        for event in by_type["content_block_delta"]:
            block = blocks[event["index"]]
            for name in event["delta"].keys() & {"text", "thinking", "signature", "partial_json"}:
                block[name] = block.get(name, "") + event["delta"][name]
        for block in blocks.values():
            if arguments := block.pop("partial_json", ""):
                block["input"] = json.loads(arguments)
        message, ending = by_type["message_start"][0]["message"], by_type["message_delta"][-1]
        counts = {name: n for name, n in (ending.get("usage") or {}).items() if n is not None}
        usage = (message.get("usage") or {}) | counts
        return {**message, **ending["delta"], "content": list(blocks.values()), "usage": usage}

    def with_reply(self, response: Json, index: int, text: str) -> Json:
        words, calls = split_reply(text)
        # The server refuses a tool's result unless the signed thinking before the call comes back.
        blocks = [block for block in response["content"] if block["type"] in THOUGHTS]
        if words or not calls:
            blocks.append({"type": "text", "text": words})
        for name, arguments in calls:
            if not isinstance(given := json.loads(arguments), dict):
                raise BadInput('A tool\'s arguments are a JSON object, such as {"query": "rain"}.')
            blocks.append(
                {"type": "tool_use", "id": new_id("toolu_"), "name": name, "input": given}
            )
        return response | {"content": blocks, "stop_reason": "tool_use" if calls else "end_turn"}

    def events(self, response: Json) -> Iterator[Json]:
        yield {"type": "message_start", "message": response | {"content": [], "stop_reason": None}}
        for index, block in enumerate(response["content"]):
            delta = None
            if block["type"] == "text":
                block, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
            elif block["type"] == "tool_use":
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
                block = block | {"input": {}}
            yield {"type": "content_block_start", "index": index, "content_block": block}
            if delta:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": response["stop_reason"], "stop_sequence": None}
        yield {"type": "message_delta", "delta": ending, "usage": response["usage"]}
        yield {"type": "message_stop"}
