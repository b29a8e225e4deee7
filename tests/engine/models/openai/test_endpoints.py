"""Request parameters, the Responses API, Azure, and reward models."""

import pytest

import searchlens
from tests.support import tree_of

SUM = "What is 2 + 3? #### 5"


def run(server, method="cot", **options):
    options = {"model": "openai:m", "base_url": server.url} | options
    return searchlens.run("question", SUM, method=method, **options)


def test_parameters_go_as_they_are_to_all_roles_or_to_one(server, cli):
    server.answer = lambda prompt, body: "Score: 9" if "Score" in prompt else "Answer: 5"
    params = ["top_p=0.5", "reasoning_effort=low", "evaluator.reasoning_effort=high", "seed=7"]
    params += ["chat_template_kwargs.enable_thinking=false", 'policy.stop=["END"]']
    _, told = cli(
        *("run", "question", "--input", SUM, "--method", "best-of-n", "--set", "attempts=1"),
        *("--model", "openai:m", "--base-url", server.url, "--system", "Be brief."),
        *(word for param in params for word in ("--param", param)),
    )
    policy, evaluator = server.requests
    assert (policy["reasoning_effort"], evaluator["reasoning_effort"]) == ("low", "high")
    assert policy["stop"] == ["END"] and "stop" not in evaluator
    for body in server.requests:
        assert (body["top_p"], body["seed"]) == (0.5, 7)
        assert body["chat_template_kwargs"] == {"enable_thinking": False}
        assert body["messages"][0] == {"role": "system", "content": "Be brief."}
        assert not body.keys() & {"max_tokens", "system"}
    assert searchlens.verify(told["id"])["identical"]
    searchlens.branch(told["id"], 1, params={"evaluator.top_p": 0.1})
    assert [(x["top_p"], x["reasoning_effort"]) for x in server.requests[2:]] == [(0.1, "high")]
    searchlens.reask(told["id"], 1, 1, params={"top_k": 3})
    assert (server.requests[-1]["top_k"], server.requests[-1]["top_p"]) == (3, 0.5)


def test_one_limit_on_a_reply_is_sent_and_not_two(server):
    server.answer = lambda prompt, body: "Answer: 5"
    run(server, settings={"max_reply_tokens": 50})
    run(server, settings={"max_reply_tokens": 50}, params={"max_completion_tokens": 70})
    sent = [{k: v for k, v in body.items() if k.startswith("max")} for body in server.requests]
    assert sent == [{"max_tokens": 50}, {"max_completion_tokens": 70}]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"api_key": "x"}, "OPENAI_API_KEY"),
        ({"extra_headers": {"Authorization": "Bearer x"}}, "OPENAI_API_KEY"),
        ({"n": 5}, "a separate request"),
        ({"policy.stream": True}, "does not stream"),
        ({"api": "soap"}, "chat or responses"),
        ({"top_p": float("nan")}, "JSON object"),
        ({"top_p": object()}, "JSON"),
    ],
)
def test_a_parameter_that_cannot_work_is_refused_before_any_call(server, params, message):
    with pytest.raises(searchlens.BadInput, match=message):
        run(server, params=params)
    assert (server.requests, searchlens.runs()) == ([], [])


def response(text, **fields):
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Adding."}]}
    said = {"type": "message", "content": [{"type": "output_text", "text": text}]}
    usage = {"input_tokens": 11, "output_tokens": 30}
    return {
        "error": None,
        "output": [thought, said] if text else [thought],
        "usage": usage,
    } | fields


@pytest.mark.parametrize("by_address", [False, True])
def test_the_responses_api(server, by_address):
    server.answer = lambda prompt, body: response("Answer: 5")
    params = {"reasoning_effort": "low"} | ({} if by_address else {"api": "responses"})
    address = server.url + ("/responses" if by_address else "")
    done = run(server, params=params, base_url=address, settings={"max_reply_tokens": 900})
    [body], [call] = server.requests, searchlens.show(done)["call_log"]
    assert server.last_path == "/v1/responses" and not body.keys() & {"api", "messages"}
    assert (body["reasoning"], body["max_output_tokens"]) == ({"effort": "low"}, 900)
    assert (call["reasoning"], done.summary()["tokens"]) == ("Adding.", 41)
    assert done.summary()["status"] == "solved"


def test_a_response_that_thought_up_to_its_limit_says_so(server):
    cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    server.answer = lambda prompt, body: response("", **cut)
    assert "token limit" in run(server, params={"api": "responses"}).summary()["message"]


@pytest.mark.parametrize(
    ("api", "path"), [("chat", "/deployments/m/chat/completions"), ("responses", "/responses")]
)
def test_an_azure_resource_gets_its_own_key_and_no_other_server_does(
    servers, server, monkeypatch, api, path
):
    resource = server.url.removesuffix("/v1")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", resource)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "key-of-azure")
    server.answer = lambda prompt, body: "Answer: 5"
    run(server, base_url=f"{resource}/?api-version=2025-04-01-preview", params={"api": api})
    assert server.last_path == f"/openai{path}?api-version=2025-04-01-preview"
    assert server.last_headers["api-key"] == "key-of-azure"
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", servers[0].url)
    run(server)
    assert "key-of-azure" not in str(server.last_headers)


def chains_and_rewards(server, reward):
    """Two attempts, of which the reward model likes the second, which is right."""
    attempts = iter(["Guess.\n\nAnswer: 6", "Add <extra_0> them.\n\nAnswer: 5"])

    def answer(prompt, body):
        if body["model"] == "m":
            return next(attempts)
        return {"data": [reward(prompt)], "usage": {"prompt_tokens": 1000, "total_tokens": 1000}}

    server.answer = answer


@pytest.mark.parametrize(
    ("evaluator", "path", "reward", "values"),
    [
        (
            "prm",
            "/pooling",
            lambda p: {"data": [[0.6, 0.4], [0.1, 0.9] if "5" in p else [0.8, 0.2]]},
            [0.2, 0.9],
        ),
        (
            "prm-min",
            "/pooling",
            lambda p: {"data": [[0.6, 0.4], [0.1, 0.9] if "5" in p else [0.8, 0.2]]},
            [0.2, 0.4],
        ),
        (
            "orm",
            "/classify",
            lambda p: {"probs": [0.3, 0.7] if "5" in p else [0.9, 0.1]},
            [0.1, 0.7],
        ),
        ("orm-logit", "/pooling", lambda p: {"data": [[9], [0 if "5" in p else -800]]}, [0, 0.5]),
    ],
)
def test_a_served_reward_model_ranks_and_is_counted(server, evaluator, path, reward, values):
    chains_and_rewards(server, reward)
    models = {"default": "openai:m", "evaluator": "openai:rm"}
    settings = {"attempts": 2, "evaluator": evaluator}
    done = run(
        server, "best-of-n", model=models, settings=settings, params={"top_p": 0.5}, concurrency=1
    )
    told, body = done.summary(), server.requests[-1]
    assert (told["status"], told["calls"], server.last_path) == ("solved", 4, path)
    assert [n["value"] for n in tree_of(done).values() if n["value"] is not None] == values
    assert told["tokens"] > 2000 and body.keys() == {"model", "messages", "key", "at"}
    assert body["messages"][0] == {"role": "user", "content": "What is 2 + 3?"}
    assert body["messages"][1]["content"].count("<extra_0>") == (2 if "prm" in evaluator else 1)
    assert searchlens.verify(done)["identical"] and len(server.requests) == 4


def test_a_raw_score_is_not_taken_for_a_probability(server):
    chains_and_rewards(server, lambda prompt: {"data": [3.5]})
    models = {"default": "openai:m", "evaluator": "openai:rm"}
    done = run(server, "best-of-n", model=models, settings={"attempts": 2, "evaluator": "prm"})
    assert done.summary()["unparsed"] == 2
