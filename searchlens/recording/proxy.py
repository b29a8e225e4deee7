"""The server that the program talks to, on loopback and under a path that nobody can guess."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

from searchlens.recording.launch import SERVERS
from searchlens.tracing.under_record import PATH
from storage.exchanges import Exchange

if TYPE_CHECKING:
    from aiohttp import web

MAX_REQUEST_BYTES = 64_000_000
Headers = list[tuple[str, str]]


class Asked(NamedTuple):
    """A request as it came, with its key."""

    method: str
    # After the secret part, with any query.
    path: str
    headers: Mapping[str, str]
    body: bytes


@dataclass(eq=False)
class Flight:
    """A response on its way. It outlives a client that gives up, and waits for its next try."""

    status: int = 0
    headers: Headers = field(default_factory=list)
    # The whole of one that is not passed on as a stream.
    body: bytes | None = None
    # A stream's pieces; then True, or False if it broke off.
    pieces: asyncio.Queue[bytes | bool] = field(default_factory=asyncio.Queue)
    has_begun: asyncio.Event = field(default_factory=asyncio.Event)
    is_awaited: bool = True

    def send_whole(self, status: int, headers: Headers, body: bytes) -> None:
        self.status, self.headers, self.body = status, headers, body
        self.has_begun.set()

    def send_recorded(self, exchange: Exchange) -> None:
        headers = [("Content-Type", exchange.media_type)] if exchange.media_type else []
        self.send_whole(exchange.status, headers, exchange.response or b"")


class Answerer(Protocol):
    def flight_for(self, asked: Asked) -> tuple[Flight, Callable[[], None]]:
        """Also what to call if the client goes before it has had a byte."""


def error_body(message: str) -> bytes:
    return json.dumps(
        {"type": "error", "error": {"type": "searchlens", "message": message}}
    ).encode()


def _refusal(status: int, message: str) -> "web.Response":
    from aiohttp import web

    return web.Response(status=status, body=error_body(message), content_type="application/json")


@asynccontextmanager
async def serving(answerer: Answerer) -> AsyncIterator[str]:
    """Yields its address."""
    from aiohttp import web

    token = secrets.token_hex(16)
    known = {PATH, *(server.path for server in SERVERS.values())}

    async def handle(request: web.Request) -> web.StreamResponse:
        given, _, path = request.raw_path.removeprefix("/").partition("/")
        parts = request.path.replace("\\", "/").split("/")[2:]
        is_ours = secrets.compare_digest(given.encode(errors="replace"), token.encode())
        if not (is_ours and parts and parts[0] in known) or ".." in parts:
            return _refusal(
                404,
                "This address is not part of the recording. Use the whole of OPENAI_BASE_URL as "
                "the base URL.",
            )
        try:
            body = await request.read()
        except web.HTTPRequestEntityTooLarge:
            return _refusal(413, "SearchLens records requests of up to 64 MB. Send a smaller one.")
        flight, give_back = answerer.flight_for(Asked(request.method, path, request.headers, body))
        try:
            await flight.has_begun.wait()
        except asyncio.CancelledError:
            give_back()
            raise
        if flight.body is not None:
            return web.Response(status=flight.status, headers=flight.headers, body=flight.body)
        return await _streamed(request, flight)

    app = web.Application(client_max_size=MAX_REQUEST_BYTES)
    app.router.add_route("*", "/{path:.*}", handle)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/{token}"
    finally:
        await runner.cleanup()


async def _streamed(request: "web.Request", flight: Flight) -> "web.StreamResponse":
    from aiohttp import web

    response = web.StreamResponse(status=flight.status, headers=flight.headers)
    try:
        await response.prepare(request)
        while isinstance(piece := await flight.pieces.get(), bytes):
            await response.write(piece)
    except ConnectionError:
        return response
    if not piece and request.transport:
        # Ending it properly would pass half a reply off as whole.
        request.transport.close()
    return response
