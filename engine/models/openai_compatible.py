"""Chat completions, and plain ones where offered, from any OpenAI-compatible server.

Each sample is its own request, and no stop strings are sent: servers disagree on both `n` and
`stop`, some of them silently.
"""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

from engine.errors import BadInput, ModelFailure
from engine.models.base import Request
from engine.models.logprobs import alternatives, likelihood_of, scored_tokens, tokens_of
from engine.record import Reply
from engine.spec import Limits
from engine.text import count, storable

LONGEST_WAIT = 120.0
MAX_REPLY_CHARACTERS = 200_000
LOGPROB_TOKENS = 6
RETRIED_STATUSES = {408, 409, 429, 500, 502, 503, 504, 529}
NO_SUCH_ENDPOINT = {400, 404, 405, 422, 501}
# A parameter that some servers refuse, and the name to try in its place.
FALLBACKS = {"logprobs": None, "temperature": None, "max_tokens": "max_completion_tokens"}
NO_PLAIN_COMPLETIONS = "The server offers no plain completions, so this went to its chat endpoint."
CANNOT_SCORE = "The server cannot score a given text."
CONTINUE = "Continue this text from exactly where it stops. Reply with the continuation only.\n\n"


def check_base_url(url: str) -> str:
    url = url.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise BadInput("The base URL is not an address. Write it like http://127.0.0.1:8080/v1.")
    if parts.username or parts.password or parts.query:
        raise BadInput(
            "The base URL is stored with the run, so it may hold no password or query. "
            "Put the key in OPENAI_API_KEY."
        )
    return url


class OpenAIModel:
    remote = True

    def __init__(self, name: str, base_url: str | None, api_key: str | None, limits: Limits):
        import openai

        self.name, self.limits, self._key = name, limits, (api_key or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelFailure("The API key holds characters that no key has. Paste it again.")
        self._client = openai.OpenAI(
            base_url=base_url, api_key=self._key or "none", timeout=limits.timeout, max_retries=0
        )
        self._address = str(self._client.base_url).rstrip("/")
        self._refused: set[str] = set()
        self._not_before = 0.0

    def complete(self, request: Request, key: str, wait: Callable[[float], None]) -> Reply:
        import openai

        retries = 0
        while True:
            wait(self._not_before - time.monotonic())
            if "score" in request.params and "score" in self._refused:
                return Reply("", notes=[CANNOT_SCORE])
            params, notes = self._accepted(request.params)
            started = time.monotonic()
            try:
                response = self._send(request, dict(params))
            except openai.APIStatusError as error:
                if self._fall_back(error, params):
                    continue
                delay = self._delay(error, retries)
            except openai.APIConnectionError as error:
                if retries >= self.limits.retries:
                    raise self._unreachable(isinstance(error, openai.APITimeoutError)) from None
                delay = 0.5 * 2**retries
            else:
                reply = self._read(response, notes, request)
                if "score" in params and reply.likelihood is None:
                    self._refused.add("score")
                    reply.notes.append(CANNOT_SCORE)
                elif "logprobs" in params and not reply.logprobs:
                    reply.notes.append("The server sent no log-probabilities.")
                reply.seconds, reply.retries = round(time.monotonic() - started, 3), retries
                return reply
            retries += 1
            # Shared by all threads: one request's Retry-After holds the others back too.
            self._not_before = max(self._not_before, time.monotonic() + min(delay, LONGEST_WAIT))

    def _send(self, request: Request, params: dict[str, Any]) -> str:
        """The body of the response."""
        prompt = request.prompt
        if "score" in params:
            prompt += params.pop("score")
            params |= {"echo": True, "max_tokens": 1, "top_logprobs": 1}
        elif not params.pop("raw", False):
            message: Any = {
                "role": "user",
                "content": CONTINUE * ("raw" in request.params) + prompt,
            }
            chat = self._client.chat.completions.with_raw_response
            return chat.create(model=self.name, messages=[message], **params).text
        if "top_logprobs" in params:
            params["logprobs"] = params.pop("top_logprobs")
        body = {"model": self.name, "prompt": prompt, **params}
        return self._client.post("/completions", cast_to=str, body=body)

    def _accepted(self, wanted: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        params, notes = dict(wanted), []
        if "raw" in self._refused and params.pop("raw", False):
            notes.append(NO_PLAIN_COMPLETIONS)
        for name in sorted(self._refused & wanted.keys() & FALLBACKS.keys()):
            value = params.pop(name)
            if substitute := FALLBACKS[name]:
                params[substitute] = value
            notes.append(f"The server refused {name}; sent {substitute or 'none'} instead.")
        if "logprobs" in params:
            params.setdefault("top_logprobs", 5)
        else:
            params.pop("top_logprobs", None)
        return params, notes

    def _fall_back(self, error: Any, params: dict[str, Any]) -> bool:
        if (plain := params.keys() & {"raw", "score"}) and error.status_code in NO_SUCH_ENDPOINT:
            self._refused |= plain
            return True
        if error.status_code not in (400, 403, 422):
            return False
        blamed = {name for name in FALLBACKS if name in params and name in str(error.body)}
        self._refused |= blamed
        return bool(blamed)

    def _delay(self, error: Any, retries: int) -> float:
        """How long to wait before trying again. Raises if trying again cannot help."""
        status = error.status_code
        asked = _retry_after(error.response.headers)
        if status in (401, 403):
            cause = "refused the API key" if self._key else "needs an API key"
            fix = "Set OPENAI_API_KEY to a valid key (in the app, the API key field)"
        elif status == 404:
            cause = f"does not know the model '{self.name}', or this path"
            fix = "Check the model's name, and that the base URL ends in /v1"
        elif error.code == "insufficient_quota":
            cause, fix = "says that the account is out of credit", "Add credit"
        elif status not in RETRIED_STATUSES:
            cause, fix = "rejected the request", "Correct what it names"
        elif asked is not None and asked > LONGEST_WAIT:
            cause, fix = f"asks for a wait of {asked:,.0f} s", "Wait that long"
        elif retries < self.limits.retries:
            return 0.5 * 2.0**retries if asked is None else asked
        else:
            trouble = "limiting the rate" if status == 429 else "failing"
            cause = f"is still {trouble} after {count(retries, 'retry', 'retries')}"
            fix = "Wait, or lower the concurrency" if status == 429 else "Check the server"
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = " ".join(self._scrub(str(said or "")).split())[:300]
        raise ModelFailure(f"{self._address} {cause} (HTTP {status}: {said}). {fix}.") from None

    def _unreachable(self, timed_out: bool) -> ModelFailure:
        if timed_out:
            return ModelFailure(
                f"{self._address} did not answer within {self.limits.timeout:g} s. "
                "Raise the timeout, or lower the concurrency."
            )
        return ModelFailure(
            f"Cannot connect to {self._address}. Start the server, or correct the base URL."
        )

    def _read(self, response: str, notes: list[str], request: Request) -> Reply:
        try:
            body = json.loads(response)
            choice, usage = body["choices"][0], body.get("usage") or {}
            message = {"content": choice["text"]} if "text" in choice else choice["message"]
            text = message.get("content") or message.get("refusal") or ""
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            reasoning = message.get("reasoning_content") or message.get("reasoning")
            tokens = tokens_of(choice.get("logprobs") or {})
            if "score" in request.params:
                text, tokens = "", scored_tokens(tokens, request.prompt, request.params["score"])
            reply = Reply(
                text=self._scrub(text)[:MAX_REPLY_CHARACTERS],
                finish_reason=choice.get("finish_reason") and self._scrub(choice["finish_reason"]),
                reasoning=self._scrub(reasoning)[:MAX_REPLY_CHARACTERS] if reasoning else None,
                likelihood=likelihood_of(tokens),
                logprobs=[alternatives(token) for token in tokens[:LOGPROB_TOKENS]],
                prompt_tokens=int(usage.get("prompt_tokens") or 0),
                reply_tokens=int(usage.get("completion_tokens") or 0),
                notes=notes,
            )
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise ModelFailure(
                f"{self._address} did not send a chat completion; it sent: "
                f"{' '.join(self._scrub(response).split())[:200]!r}. "
                "Check that the base URL is an OpenAI-compatible API, usually ending in /v1."
            ) from None
        if not usage:
            reply.prompt_tokens = len(request.prompt) // 4
            reply.reply_tokens = len(reply.text) // 4
            notes.append("The server sent no usage; tokens are estimated at four characters each.")
        return reply

    def _scrub(self, text: str) -> str:
        """Servers echo keys in errors. A short stand-in key may be an ordinary word: leave it."""
        if len(self._key) >= 8:
            text = text.replace(self._key, "[key]")
        return storable(re.sub(r"\bsk-[\w*-]{8,}", "[key]", text))


def _retry_after(headers: Any) -> float | None:
    with suppress(TypeError, ValueError):
        return float(headers.get("retry-after-ms")) / 1000
    with suppress(TypeError, ValueError):
        return float(headers.get("retry-after"))
    with suppress(TypeError, ValueError):
        moment: datetime = parsedate_to_datetime(headers.get("retry-after"))
        return (moment - datetime.now(UTC)).total_seconds()
    return None
