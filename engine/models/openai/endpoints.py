"""Which endpoint a request goes to, and the body that it takes there."""

import json
from typing import Any

from engine.core.model import Request

CONTINUE = "Continue this text from exactly where it stops. Reply with the continuation only.\n\n"
BEGUN = (
    "\n\nYour reply has begun as follows. Go on from exactly where it stops. Do not repeat it, and "
    "do not start again.\n\n"
)
# Sent with a prefilled reply. Given as false, it has the reply's beginning quoted in the prompt.
GO_ON = "continue_final_message"
# In a reward model's prompt, between the user's turn and the assistant's.
TURN = "\n\n[The solution]\n"
STEP_TOKEN = "<extra_0>"
# Where plain completions have no limit of ours, servers stop after 16 tokens.
PLAIN_TOKENS = 1000


def path_and_body(request: Request, params: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """It takes the parameters that are ours, and no server's, out of `params`."""
    prompt, system, api = request.prompt, params.pop("system", None), params.pop("api", "chat")
    messages = [{"role": "system", "content": str(system)}] if system else []
    if endpoint := params.pop("reward", None):
        asked, _, solution = prompt.rpartition(TURN)
        messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": solution}]
        return f"/{endpoint}", {"messages": messages, **params}
    if "score" in params:
        prompt += params.pop("score")
        params |= {"echo": True, "max_tokens": 1, "top_logprobs": 1}
    elif not params.pop("raw", False):
        lead = CONTINUE if "raw" in request.params else ""
        messages.append({"role": "user", "content": lead + prompt})
        begun, is_prefilled = params.pop("prefill", ""), params.pop(GO_ON, True)
        if begun and is_prefilled:
            messages.append({"role": "assistant", "content": begun})
            params |= {GO_ON: True, "add_generation_prompt": False}
        elif begun:
            messages[-1]["content"] += BEGUN + begun.removeprefix("<think>").strip()
        if api == "responses":
            return "/responses", {"input": messages, "store": False, **_for_responses(params)}
        return "/chat/completions", {"messages": messages, **params}
    if "top_logprobs" in params:
        params["logprobs"] = params.pop("top_logprobs")
    return "/completions", {"prompt": prompt, "max_tokens": PLAIN_TOKENS, **params}


def _for_responses(params: dict[str, Any]) -> dict[str, Any]:
    for name in ("max_tokens", "max_completion_tokens"):
        if isinstance(most := params.pop(name, None), int):
            # The least that OpenAI takes.
            params["max_output_tokens"] = max(most, 16)
    if effort := params.pop("reasoning_effort", None):
        params.setdefault("reasoning", {})
        params["reasoning"] = {"effort": effort} | dict(params["reasoning"])
    if params.pop("logprobs", False):
        params.setdefault("include", ["message.output_text.logprobs"])
    return params


def as_completion(body: Any, request: Request) -> Any:
    """A body from the Responses API or from a reward model, in the shape of a chat completion."""
    if body.get("error") or "choices" in body:
        return body
    if "reward" in request.params:
        [result] = body["data"]
        scores = json.dumps(result["probs"] if "probs" in result else result["data"])
        choice = {"message": {"content": scores}, "finish_reason": "stop"}
        usage = {"prompt_tokens": (body.get("usage") or {}).get("prompt_tokens")}
        return {"choices": [choice], "usage": usage | {"completion_tokens": 0}}
    if "output" not in body:
        return body

    def parts(kind: str, field: str = "content") -> list[Any]:
        items = (item for item in body["output"] if item["type"] == kind)
        return [part for item in items for part in item.get(field) or []]

    said, thought = parts("message"), parts("reasoning") or parts("reasoning", "summary")
    message = {
        "content": "".join(part.get("text", "") for part in said),
        "refusal": "".join(part.get("refusal", "") for part in said),
        "reasoning": "\n\n".join(part["text"] for part in thought),
    }
    cut = (body.get("incomplete_details") or {}).get("reason")
    usage = body.get("usage") or {}
    choice = {
        "message": message,
        "finish_reason": "length" if cut == "max_output_tokens" else cut or "stop",
        "logprobs": {"content": [x for part in said for x in part.get("logprobs") or []]},
    }
    names = {"prompt_tokens": "input_tokens", "completion_tokens": "output_tokens"}
    names |= {"completion_tokens_details": "output_tokens_details"}
    return {"choices": [choice], "usage": {ours: usage.get(its) for ours, its in names.items()}}
