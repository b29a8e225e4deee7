"""Passes a request on to the server that was chosen, and to no other."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from searchlens.recording.launch import SERVERS
from searchlens.recording.proxy import Asked, Headers, error_body
from searchlens.tracing.under_record import ROLE_HEADER

MAX_RESPONSE_BYTES = 256_000_000
# Those that are about one connection, or about bytes that we have decompressed.
NOT_PASSED = {
    *("host", "connection", "keep-alive", "proxy-connection", "proxy-authorization", "te"),
    *("trailer", "transfer-encoding", "upgrade", "expect", "http2-settings"),
    *("content-length", "content-encoding", "accept-encoding", ROLE_HEADER.lower()),
}


@dataclass
class Answer:
    status: int
    headers: Headers
    media_type: str
    body: bytearray = field(default_factory=bytearray)
    # How much of the body has been passed on.
    passed: int = 0
    is_whole: bool = True
    seconds: float = 0.0


def _passed(headers: Mapping[str, str]) -> Headers:
    return [(name, value) for name, value in headers.items() if name.lower() not in NOT_PASSED]


class Upstream:
    """Make and close it inside an event loop."""

    def __init__(self, base_urls: Mapping[str, str]) -> None:
        import aiohttp

        self._addresses = {server.path: base_urls[name] for name, server in SERVERS.items()}
        places = {path: urlsplit(url) for path, url in self._addresses.items()}
        self._proxies = {
            path: None if proxy_bypass(place.netloc) else getproxies().get(place.scheme)
            for path, place in places.items()
        }
        self._client = aiohttp.ClientSession(
            # A model may think for as long as the program cares to wait.
            timeout=aiohttp.ClientTimeout(sock_connect=30),
            # Servers drop an idle connection after about five seconds.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=3),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def close(self) -> None:
        await self._client.close()

    async def ask(
        self,
        asked: Asked,
        on_piece: Callable[[Answer, bytes], None] = lambda answer, piece: None,
        last_event: re.Pattern[bytes] | None = None,
    ) -> Answer:
        """A stream goes to `on_piece` as it comes, but for its last event."""
        import aiohttp
        from yarl import URL

        path, _, query = asked.path.partition("?")
        server, slash, rest = path.partition("/")
        base, _, version = self._addresses[server].partition("?")
        query = "&".join(filter(None, [query, version if "api-version=" not in query else ""]))
        url = URL(
            f"{URL(base)}".rstrip("/") + slash + rest + (f"?{query}" if query else ""), encoded=True
        )
        began, answer = time.monotonic(), None
        try:
            async with self._client.request(
                asked.method,
                url,
                data=asked.body or None,
                headers=_passed(asked.headers),
                allow_redirects=False,
                proxy=self._proxies[server],
            ) as response:
                media_type = response.headers.get("Content-Type", "")
                answer = Answer(response.status, _passed(response.headers), media_type)
                is_passed = response.ok and media_type.startswith("text/event-stream")
                async for piece in response.content.iter_any():
                    answer.body += piece
                    if len(answer.body) > MAX_RESPONSE_BYTES:
                        raise aiohttp.ClientPayloadError("its response is over 256 MB")
                    start = max(answer.passed - 40, 0)
                    is_passed &= not (last_event and last_event.search(answer.body, start))
                    if is_passed:
                        on_piece(answer, piece)
                        answer.passed = len(answer.body)
        except (aiohttp.ClientError, TimeoutError) as error:
            if answer and answer.passed:
                answer.is_whole = False
            else:
                cause = getattr(error, "strerror", None) or type(error).__name__
                body = bytearray(error_body(f"SearchLens got no answer from {base}: {cause}."))
                json = "application/json"
                answer = Answer(502, [("Content-Type", json)], json, body)
        answer.seconds = round(time.monotonic() - began, 3)
        return answer
