"""What a server's error means: whether to try again, and else its cause and its fix."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from engine.text import count

LONGEST_WAIT = 120.0
# 520 to 524 are Cloudflare's, for a server behind it that is down or slow.
RETRIED_STATUSES = {408, 409, 429, 500, 502, 503, 504, *range(520, 525), 529}
# After a 429 that names no wait. Most limits are by the minute, so the last is a whole one.
RATE_LIMIT_WAITS = (5.0, 20.0, 60.0)
# Servers share no code for this, so it is known by its words.
CONTEXT = re.compile(
    r"(?i)context[ _](?:length|size|window)|max(?:imum)?[ _]model[ _]len"
    r"|(?:prompt|input) is too long|input token count .{0,20}exceeds"
)
FILTER_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")
WAIT_IN_WORDS = re.compile(
    r"(?i)(?:try again|retry) (?:in|after) ((?:\d{1,9}(?:\.\d+)? ?(?:ms|[hms]))+)"
)
FLAGGED = re.compile(r"(?i)\b(?:was flagged|requires moderation)\b")
BAD_KEY = re.compile(r"(?i)API key (?:not valid|expired)|pass a valid API key")
SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
ENLARGE = (
    "start the server with a larger context (llama.cpp: -c, vLLM: --max-model-len, "
    "Ollama: OLLAMA_CONTEXT_LENGTH)"
)


class ServerError(Exception):
    """An error in any server's shape, whether its HTTP status admits it or not."""

    def __init__(self, http_status: int, body: Any, headers: Mapping[str, str] | None = None):
        # Gemini sends a list of errors.
        if isinstance(body, list) and body and isinstance(body[0], dict):
            body = body[0].get("error", body[0])
        fields = body if isinstance(body, dict) else {}
        self.http_status = self.status = http_status
        self.code, self.param = fields.get("code"), fields.get("param")
        self.said = str(fields.get("message") or fields.get("detail") or body or "")[:10_000]
        if http_status < 300:
            # A gateway that has already sent 200 puts the real status in the body.
            self.status = int(str(self.code)) if re.fullmatch(r"[45]\d\d", str(self.code)) else 500
        self.wait = _retry_after(headers or {}, self.said)

    @property
    def over_context(self) -> bool:
        return self.status == 413 or bool(CONTEXT.search(f"{self.code} {self.said}"))

    @property
    def finish_reason(self) -> str | None:
        """Set if this is one prompt's outcome, which would stop every resume if it were a fault."""
        if self.code in FILTER_CODES or (self.status == 403 and FLAGGED.search(self.said)):
            return "content_filter"
        return "length" if "model output limit was reached" in self.said else None

    def blames(self, name: str) -> bool:
        """Some messages list every parameter that was sent, so the field that names one leads."""
        return name in (str(self.param) if self.param else self.said).lower()

    def delay(self, retries: int) -> float:
        """The seconds to wait before another try."""
        if self.wait is not None:
            return self.wait
        if self.status == 429:
            return RATE_LIMIT_WAITS[min(retries, len(RATE_LIMIT_WAITS) - 1)]
        return 0.5 * 2.0**retries

    def verdict(self, model: str, has_key: bool, retries: int, most: int) -> tuple[str, str] | None:
        """The cause and the fix; None if another try may help."""
        if self.status == 403 and has_key and not re.search(r"(?i)key|token|auth", self.said):
            return "refused access", "Check that this account may use this model, from your region"
        if self.status in (401, 403) or (self.status == 400 and BAD_KEY.search(self.said)):
            cause = "refused the API key" if has_key else "needs an API key"
            return cause, "Set OPENAI_API_KEY to a valid key (in the app, the API key field)"
        if self.status == 404:
            return (
                f"does not know the model '{model}', or this path",
                "Check the model's name, and that the base URL ends in /v1",
            )
        if self.code == "insufficient_quota" or self.status == 402:
            return "says that the account is out of credit", "Add credit"
        if self.status == 429 and "request too large" in self.said.lower():
            return (
                "allows fewer tokens a minute than this one request needs",
                "Increase the account's limit, or branch with a lower max_reply_tokens",
            )
        passing = self.status in RETRIED_STATUSES
        if passing and self.wait is not None and self.wait > LONGEST_WAIT:
            return f"asks for a wait of {self.wait:,.0f} s", "Wait that long"
        if passing and retries < most:
            return None
        if self.over_context:
            # llama.cpp answers 500 when requests that each fit fill a context that they share.
            first = "Lower the concurrency" if passing else "Branch with a lower max_reply_tokens"
            return (
                "cannot fit the prompt and its reply in the model's context",
                f"{first}, or {ENLARGE}",
            )
        if not passing:
            return "rejected the request", "Correct what the server's message names"
        tried = count(retries, "retry", "retries")
        if self.status == 429:
            return f"is still limiting the rate after {tried}", "Wait, or lower the concurrency"
        return f"is still failing after {tried}", "Check the server"


def _retry_after(headers: Mapping[str, str], said: str) -> float | None:
    with suppress(ValueError):
        return float(headers.get("retry-after-ms", "")) / 1000
    with suppress(ValueError):
        return float(headers.get("retry-after", ""))
    with suppress(TypeError, ValueError, OverflowError):
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
        return (moment - datetime.now(UTC)).total_seconds()
    if named := WAIT_IN_WORDS.search(said):
        parts = re.findall(r"([\d.]+) ?(ms|[hms])", named[1].lower())
        return sum(float(amount) * SECONDS[unit] for amount, unit in parts)
    return None
