"""A gateway in the test's own process, and visitors who speak its WebSocket's JSON."""

import asyncio
import contextlib
import json
import socket
import threading
import urllib.request
from base64 import b64encode
from concurrent.futures import Future
from types import SimpleNamespace
from urllib.error import HTTPError

import aiohttp
from websockets.exceptions import ConnectionClosed

from tests.support.processes import PATIENCE
from tests.support.wire import Wire
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.web.config import GatewayConfig, GatewayLimits
from tetris_suite.web.server import Website

PATIENT = ("--pause-after", 600)
"""Gateway options under which a busy test machine is not taken for a dropped link."""
PLAYER = {"type": "join", "role": "player"}
PUBLIC_URL = "https://games.example.org/tetris/"


def cookie(browser):
    """Return the headers of a request from the browser with this key."""
    return {"Cookie": f"tetris-browser={browser}"}


def fetch(port, path="/", **headers):
    """Return the status, the headers and the body."""
    request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", headers=headers)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = opener.open(request, timeout=PATIENCE)
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.headers, response.read()


class _SkippingLoop(asyncio.SelectorEventLoop):
    skipped = 0

    def time(self):
        return super().time() + self.skipped


class LocalGateway:
    """A real gateway on a free port. It runs on a thread, with a clock that a test can advance."""

    def __init__(
        self,
        engine_port,
        *,
        dialect=None,
        password=None,
        admin_password=None,
        admin_ticket=None,
        private_folder=None,
        public_url=None,
        pause_after=600,
        share_file=None,
        has_own_engine=False,
        **limits,
    ):
        config = GatewayConfig(
            engine_host="127.0.0.1",
            engine_port=engine_port,
            dialect=dialect or Dialect(),
            password=password,
            admin_password=admin_password,
            admin_ticket=admin_ticket,
            private_folder=private_folder,
            public_url=public_url,
            limits=GatewayLimits(pause_after=pause_after, **limits),
            share_file=share_file,
            was_started_with_engine=has_own_engine,
            has_own_engine=lambda: has_own_engine,
        )
        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        self.link = f"http://127.0.0.1:{self.port}/"
        website = Website(config, host="127.0.0.1", url=self.link)
        self._loop = _SkippingLoop()
        self._stop = Future()
        self._thread = threading.Thread(target=self._run, args=(website, listener), daemon=True)
        self._thread.start()

    def skip(self, seconds):
        """Advance the gateway's clock, and wait until the timers that are then due have run."""

        async def advance():
            self._loop.skipped += seconds
            await asyncio.sleep(0.001)

        asyncio.run_coroutine_threadsafe(advance(), self._loop).result(PATIENCE)

    def stop(self):
        self._stop.set_result(None)
        self._thread.join(PATIENCE)
        assert not self._thread.is_alive()

    def _run(self, website, listener):
        async def serve():
            async with website.serving(listener):
                await asyncio.wrap_future(self._stop)

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(serve())


class Visitor:
    """A visitor gathers all that it reads in `frame`. It answers pings only while it waits."""

    def __init__(self, port, headers=None, **opening):
        self.frame = {}
        self.messages = []
        self._keys = 0
        self._runner = asyncio.Runner()
        self._session = self._runner.run(_new_session())
        self._socket = None
        self._address = f"http://127.0.0.1:{port}/ws"
        self._headers = headers
        self._opening = opening

    def open(self):
        self._socket = self._run(self._session.ws_connect(self._address, headers=self._headers))
        if self._opening:
            self.send(**self._opening)
        return self

    def send(self, text=None, **fields):
        self._run(self._socket.send_str(text or json.dumps(fields)))
        return self

    def press(self, *actions):
        for action in actions:
            self._keys += 1
            self.send(type="key", action=action, seq=self._keys)
        return self

    def synced(self):
        """Return the frame, once it has the effect of every key."""
        return self.until(lambda frame: frame.get("ack") == self._keys)

    def until(self, holds):
        while not holds(self.frame):
            assert self._read(), f"closed, with {self.frame.get('error')}"
        return self.frame

    def has(self, name):
        """Return this part of the frame, once it has come."""
        return self.until(lambda frame: name in frame)[name]

    def refusal(self):
        """Wait to be closed, and return the refusal's code and text, if there was one."""
        while self._read():
            pass
        return " ".join(self.frame.get("error", {}).values())

    def close(self):
        if not self._session.closed:
            self._run(self._session.close())
            self._runner.close()

    def _read(self):
        received = self._run(self._socket.receive())
        if received.type is not aiohttp.WSMsgType.TEXT:
            return False
        message = received.json()
        if "ping" in message:
            with contextlib.suppress(ConnectionError):  # The next read finds that it was dropped.
                self.send(type="pong", ping=message["ping"])
        else:
            self.messages.append(message)
            self.frame |= message
        return True

    def _run(self, awaitable):
        async def in_time():
            return await asyncio.wait_for(awaitable, PATIENCE)

        return self._runner.run(in_time())


async def _new_session():
    return aiohttp.ClientSession()


class Program(Wire):
    """A bare WebSocket to `/engine`, which a test reads and writes as it does a socket."""

    def __init__(self, websocket):
        self.websocket = websocket
        self._buffer = b""
        self.socket = SimpleNamespace(
            sendall=websocket.send, recv=self._recv, close=websocket.close
        )

    def _recv(self, size):
        try:
            return self.websocket.recv(PATIENCE)
        except ConnectionClosed:
            return b""


def with_password(password):
    """Return the headers by which a program gives a gateway its password."""
    return {"Authorization": f"Basic {b64encode(f'anyone:{password}'.encode()).decode()}"}
