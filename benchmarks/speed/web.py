"""A hundred visitors on the web gateway, with a wall open; and a few beside its bots."""

import contextlib
import json
import os
import re
import socket
from statistics import median

from benchmarks import page_size
from benchmarks.speed.common import MB, cpu_seconds, engine, gateway, join, percentile, spread
from benchmarks.speed.crowds import ROOM_SECONDS, allow_many_sockets, play_all
from tetris_suite.web.config import GatewayLimits

_VISITORS, _KEY_GAP = 100, 0.2
_KEYS = (b"LEFT\n", b"LEFT\n", b"ROTATE\n", b"RIGHT\n", b"RIGHT\n", b"DOWN\n")
_PEOPLE_BESIDE_BOTS, _BOTS_IN_A_ROOM = 10, 4
_CORES = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
_UPGRADE = (
    "GET /ws HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
    "Cookie: tetris-browser={browser}\r\n\r\n"
)


def web():
    allow_many_sockets()
    with _on_core(min), engine() as (_, port):
        players = [join(port, f"role=player room=r{n}") for n in range(_VISITORS)]
        direct = play_all(players, _KEYS, _KEY_GAP)
    with _on_core(min), engine() as (process, port), _pinned_gateway(port) as (server, web_port):
        visitors = [
            _Page(web_port, type="join", role="player", room=f"r{n}") for n in range(_VISITORS)
        ]
        wall, before = _Page(web_port, type="wall"), cpu_seconds([server])
        times = play_all(visitors, _KEYS, _KEY_GAP, also_read=[wall])
        cpu = (cpu_seconds([server]) - before) / ROOM_SECONDS * 100
        memory = sum(each.memory_info().rss for each in (process, server)) / MB
    yield f"{_VISITORS} players on the engine itself: {spread(direct)}", None
    yield f"through the gateway: {spread(times)}; {cpu:.0f}% of its core", None
    yield f"the wall showed {len(wall.rooms)} rooms ({_VISITORS})", len(wall.rooms) == _VISITORS
    added, worst = (median(times) - median(direct)) * 1e3, percentile(times, 99) * 1e3
    yield f"the gateway adds {added:.2f} ms at the median (under 1)", added < 1
    yield f"p99: {worst:.2f} ms (under 20)", worst < 20
    yield f"{memory:.1f} MB resident in the engine and the gateway (under 150)", memory < 150
    for page, sizes in page_size.files_of_pages().items():
        size = sum(sizes.values())
        yield f"{page} loads {size / 1000:.1f} kB (under 150)", size < page_size.LARGEST
    total = sum(map(len, page_size.all_files().values()))
    yield f"the files of all the pages are {total / 1000:.1f} kB", None


def beside_bots():
    most = GatewayLimits().max_bots
    times = {}
    for count in (0, most):
        times[count], playing, cpu = _play_beside(count)
        load = f"{playing} hard bots, which take {cpu:.0f}% of a core"
        yield f"beside {load}: {spread(times[count])}", playing == count
    added = (median(times[most]) - median(times[0])) * 1e3
    yield f"the bots add {added:.2f} ms at the median (under 1)", added < 1


def _play_beside(count):
    """Gives people's round trips, the bots that played to the end, and their share of a core."""
    rules = "--rules", "modern", "--first-to", "99", "--countdown", "0"
    # All of these pages have one address, which may take only some of the bots.
    with engine(*rules) as (_, port), gateway(port, "--max-bots", "100") as (server, web_port):
        match = {"type": "join", "role": "player", "boards": _BOTS_IN_A_ROOM + 1, "bots": "hard"}
        owners = [_Page(web_port, **match, room=f"b{n}") for n in range(count // _BOTS_IN_A_ROOM)]
        first = _Page(web_port, type="join", role="player")
        play_all([first], _KEYS, _KEY_GAP, also_read=owners)  # The bots start meanwhile.
        people = [
            _Page(web_port, type="join", role="player", room=f"r{n}")
            for n in range(_PEOPLE_BESIDE_BOTS)
        ]
        bots = server.children()
        before = cpu_seconds(bots)
        times = play_all(people, _KEYS, _KEY_GAP, also_read=owners)
        cpu = (cpu_seconds(bots) - before) / ROOM_SECONDS * 100
        return times, len(server.children()), cpu


@contextlib.contextmanager
def _on_core(which):
    """This process, and those that it starts meanwhile. macOS cannot pin them."""
    if _CORES:
        before = os.sched_getaffinity(0)
        os.sched_setaffinity(0, [which(_CORES)])
    yield
    if _CORES:
        os.sched_setaffinity(0, before)


@contextlib.contextmanager
def _pinned_gateway(engine_port):
    with contextlib.ExitStack() as stack:
        with _on_core(max):
            started = stack.enter_context(gateway(engine_port))
        yield started


class _Page:
    """A bare WebSocket client, which `play_all` can take for a socket to an engine."""

    def __init__(self, port, **opening):
        self.rooms = set()
        self._socket = socket.create_connection(("127.0.0.1", port), timeout=30)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.sendall(_UPGRADE.format(browser=id(self)).encode())
        self._socket.recv(65536)
        self._unread, self._sent, self._answered = b"", 0, 0
        self._send(opening)
        self.recv(65536)

    def fileno(self):
        return self._socket.fileno()

    def sendall(self, line):
        self._sent += 1
        self._send({"type": "key", "action": line.split()[0].decode().lower(), "seq": self._sent})

    def recv(self, size):
        """A PONG for each key that has been answered."""
        before = self._answered
        self._unread += (data := self._socket.recv(size))
        if not data:
            raise ConnectionError("the gateway dropped a page")
        while text := self._next_frame():
            if ack := re.match(rb'{"ack":(\d+)', text):
                self._answered = int(ack[1])
            elif ping := re.match(rb'{"ping":"(\w+)', text):
                self._send({"type": "pong", "ping": ping[1].decode()})
            elif text.startswith(b'{"rooms"'):
                self.rooms.update(re.findall(rb'\["(r\d+)",{', text))
        return b"PONG" * (self._answered - before)

    def _send(self, message):
        text = json.dumps(message).encode()
        self._socket.sendall(bytes([0x81, 0x80 | len(text), 0, 0, 0, 0]) + text)

    def _next_frame(self):
        data = self._unread
        if len(data) < 10:
            return None
        start = {126: 4, 127: 10}.get(data[1], 2)
        end = start + (int.from_bytes(data[2:start]) or data[1])
        if len(data) < end:
            return None
        self._unread = data[end:]
        return data[start:end]
