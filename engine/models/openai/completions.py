"""Reads the body of a completion into a reply, with notes on whatever is amiss in it."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from engine.core.model import Request
from engine.models.openai.endpoints import as_completion
from engine.models.openai.logprobs import (
    alternatives,
    answer_tokens,
    likelihood_of,
    scored_tokens,
    tokens_of,
)
from engine.models.openai.server_errors import ServerError
from engine.record.calls import Reply
from engine.text import clipped

MAX_REPLY_CHARACTERS = 200_000
LOGPROB_TOKENS = 6
# Servers count about four characters to a token. Far fewer tokens mean that text was dropped.
CHARACTERS_PER_TOKEN, SLACK = 8, 1000
# What reading JSON of the wrong shape can raise.
MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)

PROMPT_CLIPPED = (
    "The server counted too few tokens for this prompt, so it probably clipped it. "
    "Start the server with a larger context."
)
NO_USAGE = "The server sent no usage; tokens are estimated at four characters each."
REFUSED = "The model refused:"
FILTERED = "The server's content filter stopped the reply."
THOUGHT_TO_LIMIT = "The model was still thinking at the token limit. Increase max_reply_tokens."
OLLAMA = "fp_ollama"
CHAT_TEMPLATE = (
    "Ollama puts a plain completion into the model's chat template, so a chat model answers the "
    "text instead of continuing it. Use a base model, or serve this one with llama.cpp or vLLM."
)
ONLY_THOUGHT = "The reply ended inside its thinking. Check the server's own stop strings."


def prompt_was_clipped(prompt: str, counted: int) -> bool:
    return 0 < counted < (len(prompt) - SLACK) / CHARACTERS_PER_TOKEN


def read_completion(response: str, request: Request, scrub: Callable[[str], str]) -> Reply:
    """Raises ServerError if the body holds an error, and one of MISSHAPEN if it has no text."""
    body = as_completion(json.loads(response), request)
    choice = _choice(body)
    message = {"content": choice["text"]} if "text" in choice else choice["message"]
    text = _after(request.params.get("prefill", ""), _text(message.get("content")))
    reasoning = _string(message.get("reasoning_content")) or _string(message.get("reasoning"))
    reply = Reply(
        text="" if "score" in request.params else scrub(text)[:MAX_REPLY_CHARACTERS],
        finish_reason=scrub(_string(choice.get("finish_reason")))[:100] or None,
        reasoning=scrub(reasoning)[:MAX_REPLY_CHARACTERS] or None,
    )
    # A plain completion is wanted as it is, tags and all.
    tagged = "text" not in choice and ("<think>" in text or "</think>" in text)
    answer = text.rpartition("</think>")[2].partition("<think>")[0] if tagged else text
    # The text is paid for, so it is kept even if what comes with it is unreadable.
    with suppress(*MISSHAPEN):
        tokens = tokens_of(choice.get("logprobs") or {})
        if "score" in request.params:
            tokens = scored_tokens(tokens, request.prompt, request.params["score"])
        elif tagged or reasoning:
            tokens = answer_tokens(tokens, answer)
        odds = [alternatives(token) for token in tokens[:LOGPROB_TOKENS]]
        reply.logprobs, reply.likelihood = odds, likelihood_of(tokens)
    _count_tokens(reply, body.get("usage"), request.prompt)
    hidden = _count(body, "usage", "completion_tokens_details", "reasoning_tokens")
    hidden = hidden or _tokens_only_in_total(body.get("usage"))
    if "raw" in request.params and "text" in choice and body.get("system_fingerprint") == OLLAMA:
        reply.notes.append(CHAT_TEMPLATE)
    if refusal := _string(message.get("refusal")):
        # Not the reply's text, where "I am sure I cannot" would read as a verdict.
        reply.notes.append(f"{REFUSED} {clipped(scrub(refusal), 1000)}")
    elif reply.finish_reason == "content_filter":
        reply.text, _, cut = reply.text.rpartition("\n")
        unread = f" Its last line is not read: {clipped(cut, 1000)}" if cut.strip() else ""
        reply.notes.append(FILTERED + unread)
    elif (tagged or reasoning or hidden) and not answer.strip():
        reply.notes.append(THOUGHT_TO_LIMIT if reply.finish_reason == "length" else ONLY_THOUGHT)
    return reply


def _after(begun: str, text: str) -> str:
    """llama.cpp repeats a prefilled beginning in its reply."""
    rest = text.lstrip().removeprefix(begun.strip())
    return rest.lstrip("\n") if rest != text.lstrip() else text


def _choice(body: Any) -> Any:
    if body.get("object") == "error" or (body.get("error") and not body.get("choices")):
        raise ServerError(200, body.get("error") or body)
    if body["choices"] in ([], None):
        raise ServerError(200, "The reply has no choices")
    choice = body["choices"][0]
    if choice.get("error") or choice.get("finish_reason") in ("error", "abort"):
        raise ServerError(200, choice.get("error") or "The reply was broken off")
    return choice


def _text(content: Any) -> str:
    if isinstance(content, list):
        said = (part for part in content if part.get("type") not in ("thinking", "reasoning"))
        return "".join(part.get("text", "") for part in said)
    if not isinstance(content, str | None):
        raise TypeError
    return content or ""


def _string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _count(value: Any, *path: str) -> int | None:
    """None unless it is a believable count: budgets and the database rely on these."""
    with suppress(*MISSHAPEN):
        for name in path:
            value = value[name]
        if 0 <= int(value) < 10**9:
            return int(value)
    return None


def _tokens_only_in_total(usage: Any) -> int:
    """Gemini counts its thinking there, and nowhere else."""
    total, read = _count(usage, "total_tokens"), _count(usage, "prompt_tokens")
    if total is None or read is None:
        return 0
    return max(0, total - read - (_count(usage, "completion_tokens") or 0))


def _count_tokens(reply: Reply, usage: Any, prompt: str) -> None:
    read, written = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    if unlisted := _tokens_only_in_total(usage):
        written = (written or 0) + unlisted
    if read is None or written is None:
        reply.notes.append(NO_USAGE)
    guess = (len(reply.text) + len(reply.reasoning or "")) // 4
    reply.prompt_tokens = len(prompt) // 4 if read is None else read
    reply.reply_tokens = guess if written is None else written
    if prompt_was_clipped(prompt, reply.prompt_tokens):
        reply.notes.append(PROMPT_CLIPPED)
