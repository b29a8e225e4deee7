"""The journal's entries: requests and their replies."""

from typing import Any

from msgspec import Struct


class Reply(Struct, omit_defaults=True):
    text: str
    finish_reason: str | None = None
    reasoning: str | None = None
    # For each of the first few tokens, the likeliest alternatives and their log-probabilities.
    logprobs: list[dict[str, float]] = []
    prompt_tokens: int = 0
    reply_tokens: int = 0
    seconds: float = 0.0
    retries: int = 0
    notes: list[str] = []
    # The geometric mean probability of the reply's tokens, or of a text given to be scored.
    likelihood: float | None = None


class Call(Struct):
    """One request and its reply: an entry of the journal."""

    id: int
    step: int
    node: int | None
    role: str
    model: str
    prompt: str
    params: dict[str, Any]
    # Which request this is: a hash of prompt and parameters, and its occurrence number.
    key: str
    # The key before any edit of the prompt; edits are addressed to it.
    slot: str
    # "model", "reused" (an ancestor's reply) or "edited" (written by the user).
    source: str
    reply: Reply

    @property
    def tokens(self) -> int:
        return self.reply.prompt_tokens + self.reply.reply_tokens
