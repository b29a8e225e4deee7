"""What every request passes first."""

import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pages.server.state import COOKIE
from searchlens.config import sharing

COOKIE_SECONDS = 180 * 24 * 3600
REFUSAL = "Open SearchLens at 127.0.0.1, or start it with --shared to serve other names."


class Gate:
    """A shared server gives each visitor a cookie. A private one answers only to a local name,
    as a site could point its own at 127.0.0.1."""

    def __init__(self, app: ASGIApp) -> None:
        self.app, self._settled = app, False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        address, request = st.get_option("server.address"), HTTPConnection(scope)
        if not self._settled:
            # Under `streamlit run`, no launcher has done this.
            sharing.settle(address)
            self._settled = True
        if sharing.is_shared():
            known = request.cookies.get(COOKIE) or scope["type"] != "http"
            return await self.app(scope, receive, send if known else _with_cookie(send))
        if sharing.is_loopback(address) and not sharing.is_loopback(request.url.hostname):
            return await PlainTextResponse(REFUSAL, 403)(scope, receive, send)
        if sharing.is_loopback(address):
            # On one machine, compressing takes longer than sending.
            scope["headers"] = [each for each in scope["headers"] if each[0] != b"accept-encoding"]
        return await self.app(scope, receive, send)


def _with_cookie(send: Send) -> Send:
    """Only on a page, so that no cache keeps one with a script, to hand to two visitors."""

    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            if message["status"] == 304 or headers.get("content-type", "").startswith("text/html"):
                cookie = f"{COOKIE}={secrets.token_hex(16)}; Max-Age={COOKIE_SECONDS}; Path=/"
                headers.append("set-cookie", f"{cookie}; HttpOnly; SameSite=Lax")
                headers["cache-control"] = "no-store"
        await send(message)

    return sending
