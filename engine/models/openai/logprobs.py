"""Reads token log-probabilities, in the chat endpoint's shape and the plain one's."""

import math
from statistics import fmean
from typing import Any

from engine.text import storable

Token = dict[str, Any]


def tokens_of(logprobs: dict[str, Any]) -> list[Token]:
    if "tokens" not in logprobs:
        return list(logprobs.get("content") or [])
    rivals = logprobs.get("top_logprobs") or [None] * len(logprobs["tokens"])
    return [
        {
            "token": token,
            "logprob": logprob,
            "top_logprobs": [{"token": t, "logprob": p} for t, p in (top or {}).items()],
        }
        for token, logprob, top in zip(
            logprobs["tokens"], logprobs["token_logprobs"], rivals, strict=False
        )
    ]


def scored_tokens(tokens: list[Token], prompt: str, continuation: str) -> list[Token]:
    """Those of `continuation`, if the server echoed what it was sent; else none."""
    start = "".join(token["token"] for token in tokens).rfind(prompt[-20:] + continuation)
    if start < 0:
        return []
    return _covering(tokens, start + len(prompt[-20:]), len(continuation))


def answer_tokens(tokens: list[Token], answer: str) -> list[Token]:
    """Those of `answer`. Some servers list the thinking's too, even when they send it apart."""
    whole, answer = "".join(token["token"] for token in tokens), answer.strip()
    thinking, end, rest = whole.rpartition("</think>")
    if answer and (start := rest.rfind(answer)) >= 0:
        return _covering(tokens, len(thinking + end) + start, len(answer))
    # A character that is split between tokens keeps them from spelling the answer.
    return _covering(tokens, len(whole) - len(rest.lstrip()), len(rest)) if answer and end else []


def _covering(tokens: list[Token], start: int, length: int) -> list[Token]:
    covering, end = [], 0
    for token in tokens:
        begin, end = end, end + len(token["token"])
        if end > start and begin < start + length:
            covering.append(token)
    return covering


def likelihood_of(tokens: list[Token]) -> float | None:
    if not (tokens and all("logprob" in token for token in tokens)):
        return None
    return round(math.exp(fmean(map(_logprob, tokens))), 6)


def alternatives(token: Token) -> dict[str, float]:
    options = token.get("top_logprobs") or [token]
    return {storable(option["token"]): _logprob(option) for option in options}


def _logprob(token: Token) -> float:
    return max(-9999.0, min(0.0, float(token["logprob"] or 0)))
