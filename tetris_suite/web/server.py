"""Serves the page's files and its WebSocket, until it is told to stop."""

import asyncio
import contextlib
import logging
import re
import secrets
import socket
from collections.abc import Callable
from importlib.resources import files

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from tetris_suite.base import gc_tuning, sockets
from tetris_suite.base.log import logging_to_stderr
from tetris_suite.base.signals import stop_event
from tetris_suite.web.config import GatewayConfig, GatewayLimits
from tetris_suite.web.gateway import Gateway
from tetris_suite.web.hosts import Hosts
from tetris_suite.web.http_connections import REQUEST_TIME, HttpConnections
from tetris_suite.web.limits import MessageRates, Visitor, file_requests
from tetris_suite.web.page_socket import PageSocket

_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_PAGES = {"index.html": "/", "wall.html": "/wall"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
    "Server": "tetris",
}
_COOKIE = "tetris-browser"
_COOKIE_LIFE = 400 * 24 * 3600
"""The longest that browsers allow. Each visit renews it."""
_LONGEST_DELAY = 5
_TOO_OFTEN = "Your browser or your address asks too often. Try again in a moment."
_WRONG_HOST = (
    "This Tetris gateway does not know that name. Use its IP address; "
    "or its host can start it with --url and this address."
)
_WRONG_ORIGIN = "Only this gateway's own page may connect. Behind a proxy, start it with --url."


def serve(
    listener: socket.socket,
    config: GatewayConfig,
    host: str,
    url: str,
    on_ready: Callable[[], None],
) -> None:
    """`host` is the listener's address as the user gave it, and `url` where others reach it."""
    # A page has a socket and up to two links to the engine, and the wall one link for each room.
    sockets.raise_descriptor_limit(7 * config.limits.max_visitors + 1024)
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    with logging_to_stderr(timestamps=True):
        site = _Site(Gateway(config, url), Hosts(host, config.public_url), config.limits)
        asyncio.run(site.run(listener, on_ready))


class _Site:
    def __init__(self, gateway: Gateway, hosts: Hosts, limits: GatewayLimits) -> None:
        self._gateway, self._hosts = gateway, hosts
        self._pages: set[PageSocket] = set()
        self._connections = HttpConnections(limits)
        self._requests = file_requests(limits)
        self._message_rates = MessageRates(limits)
        self._files = {
            _PAGES.get(file.name, f"/page/{file.name}"): (file.read_bytes(), _TYPES[ending])
            for file in files(__package__).joinpath("page").iterdir()
            if (ending := file.name.rpartition(".")[2]) in _TYPES
        }

    async def run(self, listener: socket.socket, on_ready: Callable[[], None]) -> None:
        app = web.Application(middlewares=[self._check])
        app.add_routes([web.get(path, self._send_file) for path in self._files])
        app.add_routes([web.get("/ws", self._serve_socket), web.get("/wall/", _to_wall)])
        app.on_response_prepare.append(_add_headers)
        runner = web.AppRunner(
            app, access_log=None, keepalive_timeout=REQUEST_TIME, shutdown_timeout=0.2
        )
        await runner.setup()
        loop, stop = asyncio.get_running_loop(), stop_event()

        def accept() -> web.RequestHandler:
            assert runner.server
            new = runner.server()
            loop.call_later(0, self._connections.note_activity, new)  # It has an address by then.
            return new

        with contextlib.closing(await loop.create_server(accept, sock=listener, backlog=4096)):
            on_ready()
            gc_tuning.resume_collection()
            await stop.wait()
        for page in self._pages:
            page.abort()
        await runner.cleanup()

    def _visitor(self, request: web.Request) -> Visitor:
        browser = request.cookies.get(_COOKIE, "")
        is_ours = re.fullmatch("[0-9A-Za-z]{1,32}", browser)
        return Visitor(self._hosts.visitors_address(request), browser if is_ours else None)

    @web.middleware
    async def _check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._connections.note_activity(request.protocol)
        visitor = self._visitor(request)
        delay = self._requests.wait_for(visitor)
        if delay > _LONGEST_DELAY:
            refusal = web.Response(status=429, text=_TOO_OFTEN)
            refusal.force_close()
            return refusal
        self._requests.take(visitor)
        if delay:
            await asyncio.sleep(delay)
        if not self._hosts.is_ours(request):
            raise web.HTTPForbidden(text=_WRONG_HOST)
        return await handler(request)

    async def _send_file(self, request: web.Request) -> web.Response:
        body, kind = self._files[request.path]
        response = web.Response(body=body, content_type=kind, charset="utf-8")
        if kind == _TYPES["html"]:
            key = self._visitor(request).browser or secrets.token_hex(16)
            response.set_cookie(_COOKIE, key, max_age=_COOKIE_LIFE, httponly=True, samesite="Lax")
        return response

    async def _serve_socket(self, request: web.Request) -> web.StreamResponse:
        if not self._hosts.is_same_origin(request):
            raise web.HTTPForbidden(text=_WRONG_ORIGIN)
        async with PageSocket(request, self._visitor(request), self._message_rates) as page:
            self._connections.release(request.protocol)
            self._pages.add(page)
            try:
                await self._gateway.serve(page)
            finally:
                self._pages.remove(page)
        return page.socket


async def _to_wall(request: web.Request) -> web.Response:
    raise web.HTTPFound("../wall")


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _is_our_fault(record: logging.LogRecord) -> bool:
    """A malformed request is answered with 400, and a visitor may vanish at any moment."""
    error = record.exc_info and record.exc_info[1]
    return not isinstance(error, HttpProcessingError | ConnectionError)
