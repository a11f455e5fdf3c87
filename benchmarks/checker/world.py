"""Runs an engine's source with a virtual clock, and with sockets that exist only in memory."""

import builtins
import contextlib
import io
import math
import random
import re
import socket
import sys
from collections.abc import Callable, Generator
from types import CodeType, SimpleNamespace
from typing import Any, TypeVar
from unittest import mock

from benchmarks.checker.mutants import ADDRESS

GRAVITY = 0.1
RECORD = re.compile(r"([A-Z])(\d\d)([ #@%*&+$])")
RECORDS = "quiz 22: a record is a column letter, a two-digit row and a glyph"

Cell = tuple[int, int]
Board = dict[Cell, str]
T = TypeVar("T")
# Steps yield a time. They go on when it has passed, or once the engine has sent something.
Steps = Generator[float, None, T]


class Stop(BaseException):
    """Leaves the engine's loop, which catches no such thing."""


class Broken(Stop):
    """Its text is the rule."""


def require(holds: object, rule: str) -> None:
    if not holds:
        raise Broken(rule)


class Peer:
    """A client, and what the engine's bytes have told it."""

    def __init__(self, world: "World") -> None:
        self.world = world
        self.unsent = b""
        self.received = b""
        self.unfinished = ""
        self.left = self.closed = False  # by the client, and by the engine
        self.board: Board = {}
        self.lines: list[str] = []  # all but diffs
        self.latest: dict[str, dict[str, str]] = {}  # each verb's fields

    @property
    def saw_game_over(self) -> bool:
        return self.closed or self.latest.get("STATUS", {}).get("phase") == "over"

    def send(self, text: str) -> Steps[None]:
        self.unsent += text.encode()
        yield from self.world.settle()

    def say(self, line: str) -> Steps[None]:
        yield from self.send(f"{line}\n")

    def leave(self) -> Steps[None]:
        self.left = True
        yield from self.world.settle()

    def changes(self, seconds: float) -> Steps[bool]:
        """Wait for the board to change, and say whether it did."""
        before = dict(self.board)
        yield from self.world.wait(seconds, lambda: self.board != before)
        return self.board != before

    def take(self, verb: str) -> list[str]:
        """The lines with this verb that have come since it was last asked for."""
        taken = [line for line in self.lines if line.partition(" ")[0] == verb]
        self.lines = [line for line in self.lines if line not in taken]
        return taken

    def receive(self, data: bytes) -> None:
        self.received += data[: 4096 - len(self.received)]
        *lines, self.unfinished = (self.unfinished + data.decode("latin-1")).split("\n")
        for line in (line.removesuffix("\r") for line in lines):
            if line[1:2].isdigit():
                records = RECORD.findall(line)
                require(len(records) * 4 == len(line), RECORDS)
                for column, row, glyph in records:
                    cell = ord(column) - 64, int(row)
                    self.board[cell] = glyph
                    if glyph == " ":
                        del self.board[cell]
            else:
                verb = line.partition(" ")[0]
                self.lines.append(line)
                self.latest[verb] = fields(line)
                if verb == "WELCOME":
                    self.board = {}


def fields(line: str) -> dict[str, str]:
    return dict(re.findall(r" ([^ =]+)=([^ ]+)", line))


class Connection:
    """The engine's end of a peer."""

    def __init__(self, peer: Peer) -> None:
        self.peer, self.world = peer, peer.world
        self.is_open = self.reads = True

    @property
    def ready(self) -> bool:
        if not self.is_open:
            raise ValueError("file descriptor cannot be a negative integer")
        return bool(self.peer.unsent) or self.peer.left or not self.reads

    def recv(self, count: int) -> bytes:
        if not self.is_open or not self.ready:
            raise BlockingIOError
        data, self.peer.unsent = self.peer.unsent[:count], self.peer.unsent[count:]
        if data:
            self.world.empty_selects = 0
        return data

    def sendall(self, data: bytes) -> None:
        if self.peer.closed:
            raise BrokenPipeError
        if data:
            self.world.empty_selects, self.world.has_news = 0, True
            self.peer.receive(data)

    def shutdown(self, how: int) -> None:
        self.reads = how == socket.SHUT_WR
        self.peer.closed = self.world.has_news = True

    def close(self) -> None:
        self.is_open = False
        self.peer.closed = self.world.has_news = True

    def setblocking(self, *_: object) -> None:
        pass

    setsockopt = setblocking


class Listener:
    def __init__(self) -> None:
        self.waiting: list[Peer] = []

    @property
    def ready(self) -> bool:
        return bool(self.waiting)

    def accept(self) -> tuple[Connection, None]:
        return Connection(self.waiting.pop(0)), None

    def getsockname(self) -> tuple[str, int]:
        return ADDRESS, 1


class World:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.now = self.wake_at = 1000.0
        self.listener = Listener()
        self.peers: list[Peer] = []
        self.has_news = False
        self.empty_selects = 0  # since bytes last moved

    def connect(self) -> Steps[Peer]:
        peer = Peer(self)
        self.peers.append(peer)
        self.listener.waiting.append(peer)
        yield from self.settle()
        return peer

    def settle(self) -> Steps[None]:
        """Let the engine deal with what a client has just done. That takes no time."""
        self.empty_selects = 0
        yield 0

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> Steps[None]:
        end = self.now + seconds
        while self.now < end and not until():
            yield max(end - self.now, 1e-6)

    def run(self, engine: CodeType, steps: Steps[T]) -> T:
        """The steps run inside the engine's calls of select, until they return."""
        self.steps = steps
        try:
            cause = self.run_engine(engine)
            for peer in self.peers:
                peer.closed = True
            self.has_news = True
            try:
                while True:
                    self.select([], [], [], None)
            except Broken as broken:
                raise Broken(f"{broken} ({cause})") from None
        except Stop as stop:
            if isinstance(stop, Broken):
                raise
            if isinstance(stop.args[0], Exception):
                raise stop.args[0] from None
            result: T = stop.args[0]
            return result

    def run_engine(self, engine: CodeType) -> str:
        tokens = random.Random(self.seed)
        fakes = {
            "random": random.Random(self.seed),
            "secrets": SimpleNamespace(token_hex=lambda: tokens.randbytes(16).hex()),
            "select": SimpleNamespace(select=self.select),
            "socket": SimpleNamespace(**vars(socket) | {"create_server": lambda _: self.listener}),
            "time": SimpleNamespace(monotonic=lambda: self.now),
        }

        def load(name: str, *rest: Any) -> object:
            return fakes.get(name) or __import__(name, *rest)

        names = {"__name__": "__main__", "__builtins__": vars(builtins) | {"__import__": load}}
        with (
            mock.patch.object(sys, "argv", ["engine", "0", str(GRAVITY)]),
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            try:
                exec(engine, names)
            except (Exception, SystemExit) as error:
                return f"it crashes with {type(error).__name__}"
        return "it exits"

    def select(
        self, readers: list[Connection | Listener], _: object, __: object, timeout: float | None
    ) -> tuple[list[Connection | Listener], list[None], list[None]]:
        if timeout is not None and timeout < 0:
            raise ValueError("timeout must be non-negative")
        self.empty_selects += 1
        # Time passes for an engine that never waits, too: it breaks no rule by that.
        polls = self.empty_selects > 5
        wait = math.inf if timeout is None else timeout
        if any(reader.ready for reader in readers):
            wait = 0
        if wait < 1e-6 and not polls:  # It has more to do at once, which clients see as one change.
            self.now, wait = self.now + 1e-6, 0
        end = self.now + max(wait, 0.0005 * polls)
        while self.now < end:
            if self.has_news or self.now >= self.wake_at:
                if not self.step():
                    break
            else:
                self.now = min(end, self.wake_at)
        return [reader for reader in readers if reader.ready], [], []

    def step(self) -> float:
        self.has_news = False
        try:
            seconds = next(self.steps)
        except StopIteration as end:
            raise Stop(end.value) from None
        except Exception as error:  # The oracle's own mistake must not pass for a crash.
            raise Stop(error) from None
        self.wake_at = self.now + seconds
        return seconds
