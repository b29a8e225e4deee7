"""The shapes in which OpenAI, llama.cpp, vLLM and Ollama report limits, refusals and thinking."""

import math

import pytest

import searchlens
from engine.analysis.diagnosis.reply_faults import server_fault
from engine.core.model import Question, Request
from engine.errors import ModelFailure
from engine.models.openai import completions
from engine.models.openai.client import OpenAIModel
from engine.record.calls import Call
from engine.record.spec import Limits
from engine.roles.parsing import answer_text, read_yes
from tests.stand_in import completion

USUAL = {"temperature": 0.7, "max_tokens": 100}


@pytest.fixture
def ask(server):
    """Makes one call, which gets `answers` in turn, and then the last again. It never sleeps."""
    model = OpenAIModel("stand-in", server.url, None, Limits(retries=1))

    def ask(*answers, prompt="Is it?", **params):
        queue = list(answers)
        server.answer = lambda prompt, body: queue.pop(0) if queue[1:] else queue[0]
        request = Request(0, prompt, USUAL | params, Question("verdict", None))
        reply = model.complete(request, "key", ask.waits.append)
        ask.fault = server_fault(Call(1, 1, 0, "", "", prompt, USUAL, "", "", "model", reply))
        return reply

    ask.waits = []
    return ask


def failed(status, message, **fields):
    return status, {"error": {"message": message, **fields}}, {}


def said(content, finish_reason="stop", tokens=(), **message):
    """`tokens` are each certain, but for "Yes", which has 0.6 against 0.4 for "No"."""
    odds = {"Yes": {"Yes": 0.6, "No": 0.4}}
    tops = [
        [{"token": t, "logprob": math.log(p)} for t, p in odds.get(token, {token: 1}).items()]
        for token in tokens
    ]
    listed = [top[0] | {"top_logprobs": top} for top in tops]
    body = completion(content, finish_reason, logprobs={"content": listed})
    body["choices"][0]["message"] |= message
    return body


@pytest.mark.parametrize("params", [{}, {"raw": True}, {"score": " yes"}])
@pytest.mark.parametrize(
    "answer",
    [
        failed(400, "Too many tokens", code="context_length_exceeded"),
        failed(400, "5000 tokens, over the available context size", code=400),
        (400, {"object": "error", "message": "'max_tokens' is over the context length"}, {}),
        (413, b"<html>Too large</html>", {}),
    ],
)
def test_a_full_context_is_named_and_not_taken_for_a_refused_parameter(server, ask, answer, params):
    with pytest.raises(ModelFailure, match=r"cannot fit .* max_reply_tokens.* --max-model-len"):
        ask(answer, **params)
    assert len(server.requests) == 1
    ask("Yes", **params)
    assert server.requests[1].keys() == server.requests[0].keys()


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        (failed(500, "Context size exceeded"), "cannot fit .* Lower the concurrency", 2),
        (failed(503, "Loading model"), "still failing .*Loading model", 2),
        (failed(429, "No quota", code="insufficient_quota"), "out of credit", 1),
        (failed(429, "Request too large for m"), "fewer tokens a minute", 1),
        (failed(429, "Try again in 1h2m3s."), "a wait of 3,723 s", 1),
        ((400, {"error": "plain words"}, {}), r"HTTP 400: plain words\)", 1),
        ((422, {"detail": "bad field"}, {}), r"HTTP 422: bad field\)", 1),
        ((502, b"<h1>Bad\n gateway</h1>", {}), "still failing .*Bad gateway", 2),
        (failed(200, "Slow down", code=429), r"limiting the rate .*HTTP 200: Slow down", 2),
        (failed(200, "Who?", code="401"), "needs an API key", 1),
        ({"error": "out of memory"}, "still failing .*out of memory", 2),
        ({"object": "error", "message": "No", "code": 400}, "rejected the request", 1),
        ({"choices": []}, "has no choices", 2),
        ({"choices": None}, "has no choices", 2),
        (completion("Ye", "abort"), "broken off", 2),
        (completion("Ye", "error", error={"message": "Upstream died"}), "Upstream died", 2),
    ],
)
def test_an_error_is_quoted_and_retried_only_if_it_may_pass(server, ask, answer, message, requests):
    with pytest.raises(ModelFailure, match=message):
        ask(answer)
    assert len(server.requests) == requests


def test_a_wait_that_only_the_message_names_is_kept(ask):
    assert ask(failed(429, "Limit reached. Try again in 1m40.5s."), "Yes").retries == 1
    assert 50 < ask.waits[-1] <= 100.5


def test_a_reasoning_models_refused_parameters_are_dropped_once(server, ask):
    reply = ask(
        failed(400, "Use max_completion_tokens, not max_tokens", param="max_tokens"),
        failed(400, "Only the default is supported", param="temperature"),
        failed(403, "This model gives no logprobs"),
        "Yes",
        logprobs=True,
    )
    assert (reply.text, reply.retries, len(reply.notes)) == ("Yes", 0, 3)
    ask("Yes", logprobs=True)
    assert len(server.requests) == 5
    assert server.requests[-1].keys() == {"model", "messages", "max_completion_tokens", "key", "at"}


def test_only_the_parameter_at_fault_is_dropped(server, ask):
    ask(failed(400, "Bad input: temperature=0.7, max_tokens=100", param="temperature"), "Yes")
    assert server.requests[-1].keys() & USUAL.keys() == {"max_tokens"}


@pytest.mark.parametrize(
    ("answer", "text", "note", "fault"),
    [
        (said(None, refusal="No. I will not."), "", "No. I will not.", "sent a refusal"),
        (said(None, "content_filter"), "", completions.FILTERED, "content filter"),
        (
            said("1 + 2 = 3\n4 * 9 = 3", "content_filter"),
            "1 + 2 = 3",
            "4 * 9 = 3",
            "content filter",
        ),
        (failed(400, "Flagged", code="content_filter"), "", "Flagged", "content filter"),
        (failed(400, "max_tokens or model output limit was reached"), "", "limit", "token limit"),
        (said(None, "length", reasoning_content="Yes"), "", "still thinking", "token limit"),
        (said("", "length", reasoning="Yes"), "", "still thinking", "token limit"),
        (said("<think>\nYes\nor", "length"), "", "still thinking", "token limit"),
        (said(None, reasoning="Yes"), "", completions.ONLY_THOUGHT, "only reasoning"),
        (
            said("", "length")
            | {
                "usage": {
                    "prompt_tokens": 9,
                    "completion_tokens": 100,
                    "completion_tokens_details": {"reasoning_tokens": 100},
                }
            },
            "",
            completions.THOUGHT_TO_LIMIT,
            "token limit",
        ),
    ],
)
def test_what_is_no_answer_is_not_read_as_one_and_says_why(ask, answer, text, note, fault):
    reply = ask(answer)
    assert answer_text(reply) == text
    assert len(reply.notes) == 1 and note in reply.notes[0]
    assert fault in ask.fault


THINKING = ["<think>", "No", ",", " wait", "</", "think>", "\n\n"]


@pytest.mark.parametrize(
    "answer",
    [
        said("<think>No, wait</think>\n\nYes", tokens=[*THINKING, "Yes"]),
        said("No, wait</think>\n\nYes", tokens=[*THINKING[1:], "Yes"]),
        said("Yes", tokens=[*THINKING, "Yes", "<|end|>"], reasoning_content="No, wait"),
        said("Yes", tokens=["No", " Yes", "<|final|>", "Yes"], reasoning="No Yes"),
        said("Yes", tokens=["Yes"], reasoning="No, wait"),
    ],
)
def test_odds_are_the_answers_and_not_the_thinkings(ask, answer):
    reply = ask(answer, logprobs=True)
    assert (read_yes(answer_text(reply), reply), reply.likelihood) == (0.6, 0.6)


def test_odds_of_the_thinking_alone_are_dropped(ask):
    reply = ask(said("Yes", tokens=THINKING[:4], reasoning="No, wait"), logprobs=True)
    assert (reply.logprobs, reply.likelihood) == ([], None)
    assert reply.notes == ["The server sent no log-probabilities."]


def test_content_in_parts_leaves_out_the_thinking(ask):
    parts = [{"type": "reasoning", "text": "No"}, {"type": "text", "text": "Yes"}]
    assert ask(said(parts)).text == "Yes"


@pytest.mark.parametrize(("counted", "clipped"), [(2048, True), (9000, False), (0, False)])
def test_a_clipped_prompt_is_noted_as_the_diagnosis_would_find_it(ask, counted, clipped):
    answer = completion("Yes") | {"usage": {"prompt_tokens": counted, "completion_tokens": 1}}
    assert ask(answer, prompt="word " * 8000).notes == [completions.PROMPT_CLIPPED] * clipped
    assert ("truncated the prompt" in ask.fault) == clipped


def from_gemini(status, message):
    return status, [{"error": {"code": status, "message": message}}], {}


def test_geminis_errors_are_read_from_their_list(server, ask):
    assert ask(from_gemini(429, "Over quota.\nPlease retry in 91.25s."), "Yes").retries == 1
    assert 61 < ask.waits[-1] <= 91.25
    reply = ask(from_gemini(400, "Logprobs is not enabled for this model"), "Yes", logprobs=True)
    assert reply.text == "Yes" and "logprobs" not in server.requests[-1]
    with pytest.raises(ModelFailure, match=r"needs an API key \(HTTP 400: API key not valid\)"):
        ask(from_gemini(400, "API key not valid"))


def test_thinking_that_is_counted_only_in_the_total_is_counted(ask):
    usage = {"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 507}
    reply = ask(completion("Yes") | {"usage": usage})
    assert (reply.prompt_tokens, reply.reply_tokens, reply.notes) == (7, 500, [])
    reply = ask(completion(None, "length") | {"usage": {"prompt_tokens": 7, "total_tokens": 107}})
    assert (reply.reply_tokens, reply.notes) == (100, [completions.THOUGHT_TO_LIMIT])


@pytest.mark.parametrize("status", [403, 200])
def test_a_prompt_that_moderation_flags_is_filtered_and_no_wrong_key(ask, status):
    reply = ask(failed(status, 'Your input was flagged for "violence".', code=403))
    assert reply.finish_reason == "content_filter" and "flagged" in reply.notes[0]


def test_a_gateways_timeout_is_retried(ask):
    assert ask((524, b"<h1>A timeout occurred</h1>", {}), "Yes").retries == 1


def test_ollamas_plain_completion_is_noted_as_templated(ask):
    body = {"choices": [{"text": "Sure!", "finish_reason": "stop"}]}
    assert completions.CHAT_TEMPLATE not in ask(body, raw=True).notes
    from_ollama = body | {"system_fingerprint": "fp_ollama"}
    assert completions.CHAT_TEMPLATE in ask(from_ollama, raw=True).notes


def test_azures_api_version_is_sent_and_its_key_follows_no_redirect(server):
    path = "/deployments/d/chat/completions?api-version=2025-04-01-preview"
    options = {"method": "io", "model": "openai:m", "api_key": "azure-secret"}
    server.answer = lambda prompt, body: "Answer: 1"
    searchlens.run("word-problem", base_url=server.url + path, **options)
    assert (server.last_path, server.last_headers["api-key"]) == (f"/v1{path}", "azure-secret")
    server.answer = lambda prompt, body: (307, {}, {"Location": f"{server.url}/elsewhere"})
    with pytest.raises(ModelFailure, match="HTTP 307"):
        searchlens.run("word-problem", base_url=server.url + path, seed=1, **options)
    with pytest.raises(searchlens.BadInput, match="not contain a password or a query"):
        searchlens.run("word-problem", base_url=f"{server.url}{path}&key=secret", **options)
