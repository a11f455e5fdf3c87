"""A real gateway, and visitors who speak its WebSocket's JSON."""

import asyncio
import json
import urllib.request
from urllib.error import HTTPError

import aiohttp

from tests.support.processes import PATIENCE

PATIENT = ("--pause-after", 600)
"""Gateway options under which a busy test machine is not taken for a dropped link."""


def fetch(port, path="/", **headers):
    """The status, the headers and the body."""
    request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", headers=headers)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = opener.open(request, timeout=PATIENCE)
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.headers, response.read()


class Visitor:
    """`frame` gathers all that it has read. It answers pings only while it waits for something."""

    def __init__(self, port, headers=None, **opening):
        self.frame, self.messages, self._keys = {}, [], 0
        self._runner = asyncio.Runner()
        self._session = self._runner.run(_new_session())
        self._socket = None
        self._address = f"http://127.0.0.1:{port}/ws"
        self._headers, self._opening = headers, opening

    def open(self):
        self._socket = self._run(self._session.ws_connect(self._address, headers=self._headers))
        return self.send(**self._opening) if self._opening else self

    def send(self, text=None, **fields):
        self._run(self._socket.send_str(text or json.dumps(fields)))
        return self

    def press(self, *actions):
        for action in actions:
            self._keys += 1
            self.send(type="key", action=action, seq=self._keys)
        return self

    def synced(self):
        return self.until(lambda frame: frame.get("ack") == self._keys)

    def until(self, holds):
        while not holds(self.frame):
            assert self._read(), f"closed, with {self.frame.get('error')}"
        return self.frame

    def has(self, name):
        return self.until(lambda frame: name in frame)[name]

    def refusal(self):
        """The code and the text with which it was closed, if any."""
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
