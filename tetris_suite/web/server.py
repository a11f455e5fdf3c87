"""The gateway's HTTP server: it sends the page's files, and hands WebSockets to `Gateway`."""

import asyncio
import contextlib
import logging
import re
import secrets
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from http import HTTPStatus
from importlib.resources import files
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from tetris_suite.base.log import logging_to_stderr
from tetris_suite.base.process import raise_descriptor_limit, resume_collection, stop_event
from tetris_suite.client import ClientError
from tetris_suite.core.protocol.enums import ErrorCode
from tetris_suite.web.config import GatewayConfig
from tetris_suite.web.farewell import see_off
from tetris_suite.web.gateway import Gateway
from tetris_suite.web.hosts import Hosts
from tetris_suite.web.http_connections import REQUEST_TIME, CountedProtocol, HttpConnections
from tetris_suite.web.limits import MessageRates, Visitor, file_allowance
from tetris_suite.web.messages import PageRefusalError, RefusalCode, refusal_for
from tetris_suite.web.page_socket import PageSocket
from tetris_suite.web.presets import presets_script
from tetris_suite.web.program_socket import ProgramSocket

_HTML = "text/html"
_CONTENT_TYPES = {
    ".html": _HTML,
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_PATHS_OF_PAGES = {"index.html": "/", "wall.html": "/wall", "scores.html": "/scores"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; "
        # A replay is shown over a game, in a frame.
        "frame-src 'self'; frame-ancestors 'self'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
    "Server": "tetris",
}

_COOKIE = "tetris-browser"
_COOKIE_VALUE = re.compile("[0-9A-Za-z]{1,32}")
_COOKIE_SECONDS = 400 * 24 * 3600
"""Browsers keep no cookie longer than this. Each visit renews it."""

_PASSWORD_HEADER = "Tetris-Password"
"""A download's password is in this header, percent-encoded, so that no address has it."""
_DOWNLOAD_PIECE = 64 * 1024
_STATUS_OF_REFUSAL: dict[str, HTTPStatus] = {
    ErrorCode.BAD_PASSWORD: HTTPStatus.FORBIDDEN,
    ErrorCode.NO_REPLAY: HTTPStatus.NOT_FOUND,
    ErrorCode.FULL: HTTPStatus.TOO_MANY_REQUESTS,
    RefusalCode.TOO_MANY_GUESSES: HTTPStatus.TOO_MANY_REQUESTS,
}

_SOCKETS_PER_PAGE = 7
"""A page has its WebSocket, some HTTP connections, and up to three links to the engine."""
_SPARE_SOCKETS = 1024
_LONGEST_DELAY = 5
"""A request that is over its visitor's allowance waits up to this many seconds for it."""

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
    """Run a gateway until a signal stops it.

    `host` is the listener's address as the user gave it, and `url` is where others reach it.
    """

    async def run_until_stopped() -> None:
        stop = stop_event()
        async with Website(config, host=host, url=url).serving(listener):
            on_ready()
            resume_collection()
            await stop.wait()

    raise_descriptor_limit(_SOCKETS_PER_PAGE * config.limits.max_visitors + _SPARE_SOCKETS)
    with logging_to_stderr(timestamps=True):
        asyncio.run(run_until_stopped())


class _PageFile(NamedTuple):
    body: bytes
    content_type: str


class Website:
    """The website has routes for the page's files, for replays' files, and for each WebSocket."""

    def __init__(self, config: GatewayConfig, *, host: str, url: str) -> None:
        self._gateway = Gateway(config, url)
        self._stops_with_engine = config.was_started_with_engine
        self._hosts = Hosts(host, config.public_url, config.share_file)
        self._files = _read_page_files()
        self._websockets: set[PageSocket | ProgramSocket] = set()
        self._connections = HttpConnections(config.limits)
        self._requests = file_allowance(config.limits)
        self._message_rates = MessageRates(config.limits)

    @contextlib.asynccontextmanager
    async def serving(self, listener: socket.socket) -> AsyncIterator[None]:
        """Answer connections to `listener` until the block ends, and then drop them all."""
        logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
        runner = web.AppRunner(
            self._application(),
            access_log=None,
            keepalive_timeout=REQUEST_TIME,
            shutdown_timeout=0.2,
        )
        await runner.setup()

        def new_protocol() -> CountedProtocol:
            assert runner.server
            return CountedProtocol(runner.server(), self._connections)

        loop = asyncio.get_running_loop()
        server = await loop.create_server(new_protocol, sock=listener, backlog=4096)
        following = loop.create_task(self._gateway.follow_tunnel())
        try:
            yield
        finally:
            following.cancel()
            server.close()
            await see_off(
                self._websockets,
                stops_with_engine=self._stops_with_engine,
                has_live_seats=self._gateway.has_live_seats,
            )
            for websocket in self._websockets:
                websocket.abort()
            await runner.cleanup()
            self._gateway.close()

    def _application(self) -> web.Application:
        app = web.Application(middlewares=[self._admit])
        for path in self._files:
            app.router.add_get(path, self._send_file)
        app.router.add_get("/{page:wall|scores}/", _redirect_without_slash)
        app.router.add_get("/replays/{name}", self._send_replay, allow_head=False)
        app.router.add_get("/ws", self._serve_page_socket)
        app.router.add_get("/engine", self._serve_program_socket)
        app.on_response_prepare.append(_add_headers)
        return app

    @web.middleware
    async def _admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Apply the limits and the check of the Host header to a request of any kind."""
        if request.transport:
            self._connections.note_activity(request.transport)
        self._hosts.follow_tunnel()
        visitor = self._visitor_of(request)
        delay = self._requests.wait_time(visitor)
        if delay > _LONGEST_DELAY:
            refusal = web.HTTPTooManyRequests(text=_TOO_OFTEN)
            refusal.force_close()
            raise refusal
        self._requests.take(visitor)
        if delay:
            await asyncio.sleep(delay)
        if not self._hosts.is_our_host(request):
            raise web.HTTPForbidden(text=_WRONG_HOST)
        return await handler(request)

    async def _send_file(self, request: web.Request) -> web.Response:
        file = self._files[request.path]
        response = web.Response(body=file.body, content_type=file.content_type, charset="utf-8")
        if file.content_type == _HTML:
            key = _browser_key(request) or secrets.token_hex(16)
            response.set_cookie(
                _COOKIE, key, max_age=_COOKIE_SECONDS, httponly=True, samesite="Lax"
            )
        return response

    async def _send_replay(self, request: web.Request) -> web.StreamResponse:
        name = request.match_info["name"]
        password = unquote(request.headers.get(_PASSWORD_HEADER, "")) or None
        fetching = self._gateway.records.replay(name, self._visitor_of(request), password)
        try:
            async with fetching as file:
                return await self._send_download(request, name, file.text)
        except ClientError as error:
            refusal = refusal_for(error)
        except PageRefusalError as error:
            refusal = error
        status = _STATUS_OF_REFUSAL.get(refusal.code, HTTPStatus.BAD_GATEWAY)
        return web.Response(status=status, text=refusal.text)

    async def _send_download(
        self, request: web.Request, name: str, text: str
    ) -> web.StreamResponse:
        """Send a file a piece at a time. Its name must be safe in a header."""
        disposition = f'attachment; filename="{name}"'
        response = web.StreamResponse(headers={"Content-Disposition": disposition})
        response.content_type = "application/octet-stream"
        await response.prepare(request)
        for start in range(0, len(text), _DOWNLOAD_PIECE):
            if request.transport:  # A slow browser is not idle, as long as it reads.
                self._connections.note_activity(request.transport)
            await response.write(text[start : start + _DOWNLOAD_PIECE].encode(errors="replace"))
            await asyncio.sleep(0)
        return response

    async def _serve_page_socket(self, request: web.Request) -> web.StreamResponse:
        self._check_origin(request)
        async with PageSocket(request, self._visitor_of(request), self._message_rates) as page:
            with self._as_websocket(request, page):
                await self._gateway.serve(page)
        return page.response

    async def _serve_program_socket(self, request: web.Request) -> web.StreamResponse:
        self._check_origin(request)
        program = ProgramSocket(request, self._visitor_of(request), self._message_rates)
        with self._as_websocket(request, program):
            await self._gateway.serve_program(program)
        return program.response

    @contextlib.contextmanager
    def _as_websocket(
        self, request: web.Request, websocket: PageSocket | ProgramSocket
    ) -> Iterator[None]:
        """Take a connection out of the limits on HTTP, and see that it ends when we stop."""
        if request.transport:
            self._connections.release(request.transport)
        self._websockets.add(websocket)
        try:
            yield
        finally:
            self._websockets.remove(websocket)

    def _check_origin(self, request: web.Request) -> None:
        """Refuse another site's page. Browsers let any page open a WebSocket to any server."""
        if not self._hosts.is_same_origin(request):
            raise web.HTTPForbidden(text=_WRONG_ORIGIN)

    def _visitor_of(self, request: web.Request) -> Visitor:
        return Visitor(self._hosts.address_of_visitor(request), _browser_key(request))


def _read_page_files() -> dict[str, _PageFile]:
    """Return the page's files by their paths in a URL. No request ever names a file on disk."""
    page_files = {}
    for file in files(__package__).joinpath("page").iterdir():
        content_type = _CONTENT_TYPES.get(PurePath(file.name).suffix)
        if content_type:
            path = _PATHS_OF_PAGES.get(file.name, f"/page/{file.name}")
            page_files[path] = _PageFile(file.read_bytes(), content_type)
    page_files["/presets.js"] = _PageFile(presets_script(), _CONTENT_TYPES[".js"])
    return page_files


def _browser_key(request: web.Request) -> str | None:
    key = request.cookies.get(_COOKIE, "")
    return key if _COOKIE_VALUE.fullmatch(key) else None


async def _redirect_without_slash(request: web.Request) -> web.Response:
    # The address is relative, as a proxy may serve us under a path of its own.
    raise web.HTTPFound(f"../{request.match_info['page']}")


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _is_our_fault(record: logging.LogRecord) -> bool:
    """Keep malformed requests and vanished visitors out of the log, as anyone can cause them."""
    if not record.exc_info:
        return True
    _, error, _ = record.exc_info
    return not isinstance(error, HttpProcessingError | ConnectionError)
