"""What all APIs have in common."""

import copy
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from engine.errors import BadInput
from engine.models.openai.completions import MAX_REPLY_CHARACTERS
from engine.record.calls import Reply
from searchlens.dialects.messages import Turn, joined, split_prompt, text_in, turn_of, with_text

Json = dict[str, Any]
# Numbers are kept too. Any other field might hold a credential, or say who is asking.
WORDED_PARAMETERS = ("stop", "stop_sequences", "reasoning_effort", "reasoning", "tool_choice")
DATA = re.compile(rb"^data: ?(\{.*)$", re.MULTILINE)


@dataclass
class Dialogue:
    """One request and its replies, in no API's shape. The first reply has the tokens of all."""

    model: str
    turns: list[Turn]
    replies: list[Reply]
    params: Json = field(default_factory=dict)
    # Where the server keeps the conversation: this reply's id, and the one that it goes on from.
    id: str = ""
    follows: str = ""
    # An embedding is not.
    is_text: bool = True
    # As the program wrote them, where a branch sent others in their place.
    own_turns: list[Turn] | None = None

    @property
    def prompt(self) -> str:
        return joined(self.turns)

    def rewrite(self, clean: Callable[[str], str]) -> None:
        """Passes every text in it through `clean`."""
        self.model = clean(self.model)[:100]
        self.turns = [Turn(clean(role), clean(text)) for role, text in self.turns]
        self.own_turns = self.own_turns and [Turn(*map(clean, turn)) for turn in self.own_turns]
        self.params = _cleaned(self.params, clean)
        for reply in self.replies:
            reply.text = clean(reply.text)
            reply.reasoning = reply.reasoning and clean(reply.reasoning)
            reply.finish_reason = reply.finish_reason and clean(reply.finish_reason)


def _cleaned(value: Any, clean: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {clean(str(name)): _cleaned(x, clean) for name, x in value.items()}
    if isinstance(value, list | tuple):
        return [_cleaned(x, clean) for x in value]
    return value if _is_figure(value) else clean(str(value))


def _is_figure(value: Any) -> bool:
    """One that the database and a browser can hold."""
    return type(value) in (int, float) and abs(value) < 2**53


class Dialect:
    # The fields of a request that hold its prompt, each with the role of a plain text in it.
    prompt_fields: tuple[tuple[str, str], ...] = ()
    token_fields = ("prompt_tokens", "completion_tokens")
    # What a stream's last event holds.
    last_event = re.compile(rb"data: ?\[DONE\]")
    is_text = True

    def replies(self, response: Json) -> list[Reply]:
        raise NotImplementedError

    def assemble(self, events: list[Json]) -> Json:
        """A stream as one response."""
        raise ValueError("this API does not stream")

    def with_reply(self, response: Json, index: int, text: str) -> Json:
        raise BadInput("An embedding cannot be edited. Edit the text that was sent instead.")

    def events(self, response: Json) -> Iterator[Json]:
        """A response as a stream."""
        raise NotImplementedError

    def framed(self, events: Iterator[Json]) -> str:
        return "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)

    def whole(self, sent: bytes, is_stream: bool) -> Json:
        if is_stream:
            return self.assemble([json.loads(data) for data in DATA.findall(sent)])
        response: Json = json.loads(sent)
        return response

    def written(self, response: Json, is_stream: bool) -> bytes:
        return (self.framed(self.events(response)) if is_stream else json.dumps(response)).encode()

    def read(self, request: Json, sent: bytes, is_stream: bool) -> Dialogue | None:
        """None if the response holds no reply: an error under the status 200, or half a stream."""
        try:
            return self.dialogue(request, self.whole(sent, is_stream))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            return None

    def dialogue(self, request: Json, response: Json) -> Dialogue:
        replies, usage = self.replies(response), response.get("usage") or {}
        first = replies[0]
        first.prompt_tokens, first.reply_tokens = (
            min(int(usage.get(name) or 0), 10**12) for name in self.token_fields
        )
        for reply in replies:
            reply.text = reply.text[:MAX_REPLY_CHARACTERS]
        return Dialogue(
            str(request.get("model") or response.get("model") or ""),
            self.turns(request),
            replies,
            parameters(request),
            str(response.get("id") or ""),
            str(request.get("previous_response_id") or ""),
            self.is_text,
        )

    def _places(self, request: Json) -> Iterator[tuple[Turn, Any, Any]]:
        """Each turn, what holds it, and under which key."""
        for name, role in self.prompt_fields:
            given = request.get(name)
            is_listed = isinstance(given, list) and given and isinstance(given[0], dict | str)
            if is_listed and role == "user":
                turns = ((turn_of(message), given, n) for n, message in enumerate(given or []))
                yield from (place for place in turns if place[0].text)
            elif given:
                yield Turn(role, text_in(given)), request, name

    def turns(self, request: Json) -> list[Turn]:
        return [turn for turn, _, _ in self._places(request)]

    def with_prompt(self, request: Json, text: str) -> Json:
        places = list(self._places(request := copy.deepcopy(request)))
        texts = split_prompt(text, [turn for turn, _, _ in places])
        for (turn, holder, key), new in zip(places, texts, strict=True):
            if new.splitlines() != turn.text.splitlines():
                holder[key] = with_text(holder[key], new)
        return request


def parameters(request: Json) -> Json:
    kept = {
        name: value
        for name, value in request.items()
        if _is_figure(value) or (value and name in WORDED_PARAMETERS)
    }
    tools = [tool for tool in request.get("tools") or [] if isinstance(tool, dict)]
    names = [(tool.get("function") or tool).get("name") or tool.get("type") for tool in tools]
    return kept | ({"tools": names} if names else {})
