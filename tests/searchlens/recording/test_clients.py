"""Each API, read by its maker's own client: as recorded, and with an edited reply."""

import json
import sys

import pytest

import searchlens
from tests.searchlens.recording.programs import program, stream

CALL = '[tool call] weather {"city": "Oslo"}'
OPENAI = """
import asyncio, openai
client = openai.OpenAI(api_key="none")
picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
messages = [{"role": "user", "content": [{"type": "text", "text": "What is this?"}, picture]}]

def chat(message):
    calls = [(c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or []]
    print(message.content, calls)

def response(whole):
    calls = [(x.name, json.loads(x.arguments)) for x in whole.output if x.type == "function_call"]
    print(whole.output_text, calls)

chat(client.chat.completions.create(model="m", messages=messages).choices[0].message)
with client.chat.completions.stream(model="m", messages=messages) as events:
    chat(events.get_final_completion().choices[0].message)
response(client.responses.create(model="m", input="Hello?"))
with client.responses.stream(model="m", input="Hello?") as events:
    response(events.get_final_response())
later = openai.AsyncOpenAI(api_key="none").completions.create(model="m", prompt="Once")
print(asyncio.run(later).choices[0].text)
print(client.embeddings.create(model="e", input="Hello").data[0].embedding)
"""
PART = {"type": "output_text", "text": "Hi.", "annotations": []}
MESSAGE = {"type": "message", "id": "msg_1", "role": "assistant", "content": [PART]}
RESPONSE = {"id": "r", "output": [MESSAGE], "usage": {"input_tokens": 3, "output_tokens": 2}}


def openai_server(server):
    def answer(prompt, body):
        path = server.last_path
        if path.endswith("/embeddings"):
            return {"data": [{"embedding": [0.5], "index": 0}]}
        if path.endswith("/responses") and body.get("stream"):
            begun = {"type": "response.created", "response": RESPONSE | {"output": []}}
            return stream(begun, {"type": "response.completed", "response": RESPONSE}, ending=b"")
        if path.endswith("/responses"):
            return RESPONSE
        if "prompt" in body:
            return {"choices": [{"text": " upon", "index": 0, "finish_reason": "stop"}]}
        if not body.get("stream"):
            return "Hi."
        delta = {"index": 0, "delta": {"role": "assistant", "content": "Hi."}}
        chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        return stream(chunk | {"choices": [delta | {"finish_reason": "stop"}]})

    server.answer = answer


def test_openai(server, tmp_path):
    openai_server(server)
    run = searchlens.record(
        [sys.executable, "-Wignore", program(tmp_path, OPENAI)[-1]], base_url=server.url
    )
    shown = searchlens.show(run)
    assert shown["output"].splitlines() == [*["Hi. []"] * 4, " upon", "[0.5]"]
    assert [call["reply"] for call in shown["call_log"]][:5] == [*["Hi."] * 4, " upon"]
    assert shown["call_log"][0]["prompt"] == "What is this?\n[image_url]"
    edits = dict.fromkeys([1, 2, 3, 4], f"Wait.\n{CALL}") | {5: " more"}
    branch = searchlens.show(searchlens.branch(run, replies=edits))
    lines = [*["Wait. [('weather', {'city': 'Oslo'})]"] * 4, " more", "[0.5]"]
    assert branch["output"].splitlines() == lines and len(server.requests) == 6
    with pytest.raises(searchlens.BadInput, match="not JSON"):
        searchlens.branch(run, replies={1: "[tool call] weather Oslo"})


ANTHROPIC = """
import anthropic
client = anthropic.Anthropic(api_key="a-key-for-anthropic")
asked = {"model": "m", "max_tokens": 9, "system": "Be brief."}
asked["messages"] = [{"role": "user", "content": "Hello?"}]

def show(message):
    print([block.text if block.type == "text" else block.input for block in message.content])

show(client.messages.create(**asked))
with client.messages.stream(**asked) as events:
    show(events.get_final_message())
"""


def test_anthropic(server, tmp_path):
    usage, text = {"input_tokens": 7, "output_tokens": 2}, {"type": "text", "text": ""}
    message = {"id": "m1", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    events = [
        {"type": "message_start", "message": message | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": text},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Hi."}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]
    whole = message | {"content": [text | {"text": "Hi."}], "stop_reason": "end_turn"}
    server.answer = lambda _, body: stream(*events, ending=b"") if body.get("stream") else whole
    run = searchlens.record([sys.executable, program(tmp_path, ANTHROPIC)[-1]], base_url=server.url)
    shown = searchlens.show(run)
    assert server.last_path == "/v1/messages" and "a-key-for-anthropic" in str(server.last_headers)
    assert (shown["output"], shown["tokens"]) == ("['Hi.']\n" * 2, 18)
    assert shown["call_log"][1]["prompt"] == "[system]\nBe brief.\n\n[user]\nHello?"
    branch = searchlens.branch(run, replies=dict.fromkeys([1, 2], f"Wait.\n{CALL}"))
    assert searchlens.show(branch)["output"] == "['Wait.', {'city': 'Oslo'}]\n" * 2
    searchlens.branch(run, prompts={1: "[system]\nBe kind.\n\n[user]\nHello?"})
    assert json.dumps(server.requests[-1]["system"]) == '"Be kind."'
