"""Chat completions, and plain ones where offered, from any OpenAI-compatible server.

Each sample is its own request, and no stop strings are sent: servers disagree on both `n` and
`stop`, some of them silently.
"""

import re
import time
import weakref
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from engine.core.model import Request
from engine.errors import BadInput, ModelFailure
from engine.models.openai.completions import MISSHAPEN, read_completion
from engine.models.openai.endpoints import GO_ON, path_and_body
from engine.models.openai.server_errors import LONGEST_WAIT, ServerError
from engine.models.openai.traffic import Traffic
from engine.record.calls import Reply
from engine.record.spec import Limits
from engine.text import clipped, storable

AZURE = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
REWARD_PATHS = ("/pooling", "/classify")
NO_SUCH_ENDPOINT = {400, 404, 405, 422, 501}
# The HTTP library's errors for a connection that was made, and then failed.
BROKEN_OFF = {"RemoteProtocolError", "ReadError", "WriteError", "DecodingError"}
# A parameter that some servers refuse, and the name to try in its place.
FALLBACKS = {"logprobs": None, "temperature": None, "max_tokens": "max_completion_tokens"}
NO_PLAIN_COMPLETIONS = "The server offers no plain completions, so this went to its chat endpoint."
QUOTED = "The reply was not prefilled: its beginning was quoted in the prompt."
CANNOT_SCORE = "The server cannot score a given text."
API_VERSION = re.compile(r"api-version=(?:\d{4}-\d\d-\d\d(?:-preview)?|preview|latest|v\d)")


def check_base_url(url: str) -> str:
    address, _, query = url.strip().partition("?")
    address = address.rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise BadInput("The base URL is not a valid URL. Write it like http://127.0.0.1:8080/v1.")
    if parts.username or parts.password or (query and not API_VERSION.fullmatch(query)):
        raise BadInput(
            "The base URL is stored with the run, so it must not contain a password or a query "
            "string, other than Azure's ?api-version=…. Put the key in OPENAI_API_KEY."
        )
    return f"{address}?{query}" if query else address


class OpenAIModel:
    remote = True

    def __init__(self, name: str, base_url: str | None, api_key: str | None, limits: Limits):
        import openai

        from engine.models.openai.bounded_http import BoundedClient

        self.name, self.limits, self._key = name, limits, (api_key or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelFailure(
                "The API key contains characters that an API key cannot have. Paste it again."
            )
        address, _, query = (base_url or "").partition("?")
        self._api = {"api": "responses"} if address.endswith("/responses") else {}
        address = address.removesuffix("/responses")
        # With an API version and no deployment, the address is that of a whole Azure resource.
        self._is_azure_resource = bool(query) and urlsplit(address).path in ("", "/openai")
        if self._is_azure_resource:
            address = address.removesuffix("/openai") + "/openai"
        elif (urlsplit(address).hostname or "").endswith(AZURE) and not urlsplit(address).path:
            address += "/openai/v1"
        # Azure wants the key in a header of its own, which a redirect would carry to another host.
        azure_key = {"api-key": self._key} if query and self._key else {}
        self._client = openai.OpenAI(
            base_url=address or None,
            default_query=dict(parse_qsl(query)),
            default_headers=azure_key,
            api_key=self._key or "none",
            timeout=limits.timeout,
            max_retries=0,
            http_client=BoundedClient(limits.timeout, follow_redirects=not azure_key),
        )
        # Unlike a client of the library's own making, ours is not closed for us.
        weakref.finalize(self, self._client.close)
        self._address = str(self._client.base_url).rstrip("/")
        self._refused: set[str] = set()
        self._traffic = Traffic()

    def complete(self, request: Request, key: str, wait: Callable[[float], None]) -> Reply:
        import openai

        traffic = self._traffic
        # `counted` are the retries that count against the limit.
        retries, counted, answered = 0, 0, traffic.answered
        while True:
            wait(traffic.seconds_to_wait())
            if "score" in request.params and "score" in self._refused:
                return Reply("", notes=[CANNOT_SCORE])
            params, notes = self._accepted(request.params)
            started = time.monotonic()
            try:
                with traffic.call():
                    reply = self._ask(request, dict(params))
            except ServerError as error:
                if self._fall_back(error, params):
                    continue
                # While other calls get through, this one is only queueing for the rate limit.
                is_last = error.status == 429 and 0 < self.limits.retries <= counted
                if is_last and traffic.answered_more_than(answered):
                    counted, answered = 0, traffic.answered
                delay = self._delay(error, counted)
            except openai.APIConnectionError as error:
                if counted >= self.limits.retries:
                    raise self._unreachable(error) from None
                delay = 0.5 * 2**counted
            else:
                reply.notes[:0] = notes
                # One withheld reply says nothing of what the server can do.
                if reply.finish_reason != "content_filter":
                    self._note_missing_odds(reply, params)
                reply.seconds, reply.retries = round(time.monotonic() - started, 3), retries
                return reply
            retries, counted = retries + 1, counted + 1
            traffic.hold_back(min(delay, LONGEST_WAIT))

    def _note_missing_odds(self, reply: Reply, params: dict[str, Any]) -> None:
        if "score" in params and reply.likelihood is None:
            self._refused.add("score")
            reply.notes.append(CANNOT_SCORE)
        elif "logprobs" in params and not reply.logprobs:
            reply.notes.append("The server sent no log-probabilities.")

    def _ask(self, request: Request, params: dict[str, Any]) -> Reply:
        try:
            return self._read(self._post(*path_and_body(request, self._api | params)), request)
        except ServerError as error:
            if not error.finish_reason:
                raise
            note = f"The server sent an error in place of a reply: {self._quote(error.said)}"
            return Reply("", error.finish_reason, notes=[note])

    def _post(self, path: str, body: dict[str, Any]) -> str:
        import openai

        from engine.models.openai.bounded_http import TooLarge

        if path in REWARD_PATHS:
            # vLLM serves these beside /v1, and not below it.
            path = self._address.removesuffix("/v1") + path
        elif path != "/responses" and self._is_azure_resource:
            path = f"/deployments/{quote(self.name, safe='')}{path}"
        try:
            return self._client.post(path, cast_to=str, body={"model": self.name, **body})
        except openai.APIStatusError as error:
            raise ServerError(error.status_code, error.body, error.response.headers) from None
        except TooLarge as error:
            raise ModelFailure(
                f"{self._address} sent {error}. Check that the base URL is an OpenAI-compatible "
                "API, or branch with a lower max_reply_tokens."
            ) from None

    def _accepted(self, wanted: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        params, notes = dict(wanted), []
        if "raw" in self._refused and params.pop("raw", False):
            notes.append(NO_PLAIN_COMPLETIONS)
        if "prefill" in params:
            api = (self._api | params).get("api")
            if "prefill" in self._refused or api == "responses" or not params.get(GO_ON, True):
                params[GO_ON] = False
                notes.append(QUOTED)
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

    def _fall_back(self, error: ServerError, params: dict[str, Any]) -> bool:
        # Such an error may name max_tokens, but neither that nor the endpoint is refused.
        if error.over_context:
            return False
        if (plain := params.keys() & {"raw", "score"}) and error.status in NO_SUCH_ENDPOINT:
            self._refused |= plain
            return True
        if error.status not in (400, 403, 422):
            return False
        blamed = {name for name in FALLBACKS if name in params and error.blames(name)}
        if not blamed and error.status != 403 and "prefill" in params and params.get(GO_ON, True):
            blamed = {"prefill"}
        self._refused |= blamed
        return bool(blamed)

    def _delay(self, error: ServerError, retries: int) -> float:
        """How long to wait before trying again. Raises if trying again cannot help."""
        verdict = error.verdict(self.name, bool(self._key), retries, self.limits.retries)
        if verdict is None:
            return error.delay(retries)
        cause, fix = verdict
        said = f"HTTP {error.http_status}: {self._quote(error.said)}"
        raise ModelFailure(f"{self._address} {cause} ({said}). {fix}.") from None

    def _unreachable(self, error: Exception) -> ModelFailure:
        import openai

        if isinstance(error, openai.APITimeoutError):
            return ModelFailure(
                f"{self._address} did not answer within {self.limits.timeout:g} s. Increase the "
                "timeout, or lower the concurrency."
            )
        if type(error.__cause__).__name__ in BROKEN_OFF:
            return ModelFailure(
                f"{self._address} sent an incomplete or corrupted reply. Check the server's log, "
                "and any proxy in front of it."
            )
        return ModelFailure(
            f"Cannot connect to {self._address}. Start the server, or correct the base URL."
        )

    def _read(self, response: str, request: Request) -> Reply:
        try:
            return read_completion(response, request, self._scrub)
        except MISSHAPEN:
            raise ModelFailure(
                f"{self._address} did not send a chat completion; it sent: "
                f"{self._quote(response)!r}. "
                "Check that the base URL is an OpenAI-compatible API, usually ending in /v1."
            ) from None

    def _quote(self, text: str) -> str:
        return clipped(self._scrub(text[:10_000]), 300)

    def _scrub(self, text: str) -> str:
        """Servers echo keys in errors. A short stand-in key may be an ordinary word: leave it."""
        if len(self._key) >= 8:
            text = text.replace(self._key, "[key]")
        return storable(re.sub(r"\bsk-[\w*-]{8,}", "[key]", text))
