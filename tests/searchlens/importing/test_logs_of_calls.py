"""Transcripts, telemetry and Inspect logs."""

import io
import json
import zipfile

import pytest

import searchlens
from searchlens.importing import limits

ASKED = {"role": "user", "content": "What is 4 times 6?"}
TIMES = '[tool call] times {"a": 4, "b": 6}'
TOOL_CALL = {"function": {"name": "times", "arguments": '{"a": 4, "b": 6}'}}
OPENAI = [
    ASKED,
    {"role": "assistant", "content": None, "tool_calls": [TOOL_CALL]},
    {"role": "tool", "content": "24"},
]
USE = {"type": "tool_use", "id": "1", "name": "times", "input": {"a": 4, "b": 6}}
ANTHROPIC = [
    ASKED,
    {"role": "assistant", "content": [USE]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "24"}]},
]


def said(text):
    return {"role": "assistant", "content": text}


def shape(run):
    return [(n["parent"], n["action"], n["visits"], n["status"]) for n in run["tree"][1:]]


@pytest.mark.parametrize("opening", [OPENAI, ANTHROPIC])
def test_attempts_at_one_problem_share_their_common_start(load, opening):
    usage = {"prompt_tokens": 30, "completion_tokens": 4}
    records = [
        {"task_id": 7, "messages": [*opening, said("It is 20.")], "reward": 0.0, "usage": usage},
        {"task_id": 8, "messages": [ASKED, said("No.")], "reward": 0.0},
        {"task_id": 7, "messages": [*opening, said("It is 24.")], "reward": 1.0},
    ]
    first, second = load("\n".join(map(json.dumps, records)), "tries.jsonl")
    assert shape(first) == [
        ("0", TIMES, 2, "expanded"),
        ("1", "It is 20.", 1, "rejected"),
        ("1", "It is 24.", 1, "goal"),
    ]
    assert first["tree"][1]["state"].endswith("24")
    assert (first["name"], first["status"], first["tokens"]) == ("tries.jsonl #7", "solved", 34)
    assert "1 of 2 attempts" in first["message"] and not first["inferred"]
    assert TIMES in first["call_log"][1]["prompt"] and second["status"] == "failed"


def test_a_partial_reward_is_no_verdict(load):
    [run] = load([{"messages": [ASKED, said("24")], "reward": 0.5}])
    assert run["status"] == "finished" and run["tree"][1]["fields"] == {"reward": "0.5"}


def test_a_bare_conversation_is_read_as_is_sharegpts_form(load):
    [bare] = load([ASKED, said("24")])
    turns = [{"from": "human", "value": ASKED["content"]}, {"from": "gpt", "value": "24"}]
    [other] = load({"conversations": turns})
    assert shape(bare) == shape(other) == [("0", "24", 1, "open")]


def test_an_attempt_without_a_reply_is_refused_with_its_line(refusal):
    lines = [{"messages": [ASKED, said("24")]}, {"messages": [ASKED]}]
    message = refusal("\n".join(map(json.dumps, lines)))
    assert "line 2" in message and "no message from the assistant" in message


def test_prompts_past_the_limit_are_refused(refusal, monkeypatch):
    monkeypatch.setitem(limits.MOST, "characters of prompts", 1000)
    assert "1,000 characters of prompts" in refusal([ASKED, said("24")] * 30)


def genai(prompt, reply):
    def parts(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    return {
        "gen_ai.request.model": "m",
        "gen_ai.input.messages": parts("user", prompt),
        "gen_ai.output.messages": parts("assistant", reply),
        "gen_ai.usage.input_tokens": 5,
        "gen_ai.usage.output_tokens": 2,
    }


def older_genai(prompt, reply):
    return {
        "gen_ai.request.model": "m",
        "gen_ai.prompt.0.role": "user",
        "gen_ai.prompt.0.content": prompt,
        "gen_ai.completion.0.content": reply,
        "gen_ai.usage.prompt_tokens": 5,
        "gen_ai.usage.completion_tokens": 2,
    }


def openinference(prompt, reply):
    return {
        "llm.model_name": "m",
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": prompt,
        "llm.output_messages.0.message.content": reply,
        "llm.token_count.prompt": 5,
        "llm.token_count.completion": 2,
    }


def otlp(spans):
    def typed(value):
        return {"stringValue" if isinstance(value, str) else "intValue": str(value)}

    written = [
        {"traceId": "t", "spanId": f"s{n}", "startTimeUnixNano": str(n + 9)}
        | {"attributes": [{"key": key, "value": typed(x)} for key, x in span.items()]}
        for n, span in enumerate(spans)
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": written[::-1]}]}]}


def console(spans):
    written = [
        {"context": {"trace_id": "t", "span_id": f"s{n}"}, "start_time": f"T{n}", "attributes": x}
        for n, x in enumerate(spans)
    ]
    return "\n".join(json.dumps(span, indent=4) for span in written)


@pytest.mark.parametrize("written", [otlp, console])
@pytest.mark.parametrize("convention", [genai, older_genai, openinference])
def test_spans_become_a_tree_with_their_tokens(load, convention, written):
    calls = [
        ("List the next steps from 1.", "1 + 2 = 3\n1 * 2 = 2"),
        ("Rate this step.\nStep: 1 + 2 = 3\nScore:", "9"),
        ("Rate this step.\nStep: 1 * 2 = 2\nScore:", "4"),
    ]
    [run] = load(written([{"http.method": "GET"}, *(convention(*call) for call in calls)]))
    assert [(n["action"], n["value"]) for n in run["tree"][1:]] == [
        ("1 + 2 = 3", 9),
        ("1 * 2 = 2", 4),
    ]
    assert [(call["prompt"], call["reply"]) for call in run["call_log"]] == calls
    assert (run["tokens"], run["model"], run["inferred"]) == (21, "m", True)


def test_spans_without_text_say_how_to_get_it(refusal):
    assert "CAPTURE_MESSAGE_CONTENT" in refusal(otlp([{"gen_ai.request.model": "m"}]))


def sample(epoch, reply, score):
    def event(prompt, text):
        output = {"choices": [{"message": said(text)}], "usage": {"input_tokens": 3}}
        return {"event": "model", "model": "m", "input": [prompt], "output": output}

    events = [event(ASKED, "attachment://a"), {"event": "span_begin", "type": "scorers"}]
    events.append(event({"role": "user", "content": "Grade it."}, f"GRADE: {score}"))
    about = {"id": 1, "epoch": epoch, "target": "24", "scores": {"match": {"value": score}}}
    return about | {"events": events, "attachments": {"a": reply}}


def archive(**parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as file:
        for name, value in parts.items():
            file.writestr(name, json.dumps(value))
    return data.getvalue()


def test_the_epochs_of_an_inspect_sample_are_its_attempts(load):
    samples = [sample(2, "24", "C"), sample(1, "20", "I")]
    [plain] = load({"eval": {}, "samples": samples})
    [packed] = load(archive(**{f"samples/{n}.json": x for n, x in enumerate(samples)}), "a.eval")
    assert shape(plain) == shape(packed) == [("0", "20", 1, "rejected"), ("0", "24", 1, "goal")]
    assert [call["role"] for call in packed["call_log"]] == ["policy", "scorer"] * 2
    assert (packed["status"], packed["tokens"]) == ("solved", 12)


def test_other_archives_and_damaged_ones_are_refused(refusal):
    assert "not an Inspect log" in refusal(archive(sheet=[]), "a.xlsx")
    assert "damaged" in refusal(archive(sheet=[])[:40], "a.eval")
    assert "not as Inspect writes it" in refusal({"eval": {}, "samples": [{"events": 3}]})


def test_a_table_of_nodes_may_carry_prompts_and_replies(load):
    rows = ["id,parent,state,Prompt,Response,prompt_tokens", "a,,1,,,"]
    rows += ["b,a,2,Go on.,2 or 3,5", "c,a,3,Go on.,2 or 3,5", "d,c,4,And now?,4,6"]
    [run] = load("\n".join(rows), "nodes.csv")
    calls = [(call["node"], call["prompt"], call["reply"]) for call in run["call_log"]]
    assert calls == [("0", "Go on.", "2 or 3"), ("3", "And now?", "4")]
    assert run["tokens"] == 11 and "prompts" not in run["lacks"]


def test_a_log_with_its_own_verdict_survives_an_export(load, tmp_path):
    [run] = load([{"messages": [ASKED, said("24")], "success": True}])
    [again] = searchlens.import_file(searchlens.export(run["id"], tmp_path / "run.json"))
    assert (again.summary()["status"], again.summary()["digest"]) == ("solved", run["digest"])
