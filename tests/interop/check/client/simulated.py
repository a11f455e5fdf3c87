"""Checking a toy client in the test's own process, on a clock that only seems to wait.

The toy has a real socket and a real emulated screen. It is run whenever the checker waits, and the
clock jumps on once it has nothing more to do.
"""

import io
import select
import socket
import traceback
from collections import deque
from contextlib import closing, redirect_stdout
from types import SimpleNamespace

from tests.interop.check import toy_clients
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.interop.check.case import run_cases
from tetris_suite.interop.check.case import select as select_cases
from tetris_suite.interop.check.client.cases import CASES
from tetris_suite.interop.check.client.connection import ClientConnection
from tetris_suite.interop.check.client.harness import ClientHarness
from tetris_suite.interop.check.client.pty_process import Activity
from tetris_suite.interop.check.client.screen import XtermScreen
from tetris_suite.interop.check.client.target import SpawnedClient
from tetris_suite.interop.check.logged_socket import WireClock
from tetris_suite.launcher.crashes import Crash


class ToyProcess:
    """This stands in for a PtyProcess."""

    has_unread_output = False

    def __init__(self, variants, engine):
        self.screen = XtermScreen(reply=lambda answer: None)
        self.output = b""
        self.bytes_drawn = 0
        self.closed = False
        self.child = SimpleNamespace(status=None, has_ended=False)
        self.has_crashed = False
        self.is_starved = False
        self._stderr = []
        self._engine = engine
        self._keys = deque()
        self._is_stuck = False
        self._toy = toy_clients.variant(variants.split())
        self.waits_for_enter = self._toy.waits_for_enter
        engine.setblocking(False)
        self._run(self._toy.start, engine)

    def press(self, key):
        self._keys.append(key)

    def type(self, keys):
        """Keys without Enter come only to a toy that waits for it, which never sees them."""

    def last_words(self):
        return self._stderr

    def crash(self):
        return Crash(self._stderr, error_line="".join(self._stderr[-1:]))

    def activity(self):
        return Activity(seconds=0, is_running=self.is_starved and self._has_work())

    def close(self):
        self._engine.close()

    def step(self):
        """Let the toy deal with one key or one read, and say whether there was any."""
        if self.is_starved or not self._has_work():
            return False
        if self._keys:
            self._run(self._toy.on_key, self._keys.popleft())
        else:
            self._run(self._toy.on_data)
        return True

    def _has_work(self):
        if self.child.has_ended or self._is_stuck:
            return False
        return bool(self._keys or select.select([self._engine], [], [], 0)[0])

    def _end(self, status):
        self.child.status = status
        self.child.has_ended = True
        self.close()

    def _run(self, method, *arguments):
        with redirect_stdout(io.StringIO()) as printed:
            try:
                method(*arguments)
            except BlockingIOError:  # It waits for bytes that the checker never sends.
                self._is_stuck = True
            except SystemExit as ending:
                self._end(status=1 if ending.code else 0)
            except Exception:
                self._stderr = traceback.format_exc().splitlines()
                self.has_crashed = True
                self._end(status=1)
        data = printed.getvalue().replace("\n", "\r\n").encode()
        if data:
            self.output = data
            self.bytes_drawn += len(data)
            self.screen.feed(data)


class ToyTarget(WireClock):
    """This is both the target that starts the toy, and the clock that runs it."""

    timeout = SpawnedClient.timeout
    press = SpawnedClient.press

    def __init__(self, variants, starved_for):
        self._starved_for = starved_for
        self._last_step = 0.0
        self._variants = variants
        self._now = 0.0

    def accept(self):
        ours, toys = socket.socketpair()
        self._process = ToyProcess(self._variants, toys)
        return ClientConnection(ours, self._process, clock=self)

    def now(self):
        return self._now

    def await_readable(self, sources, seconds):
        self._process.is_starved = self._now < self._last_step + self._starved_for
        has_stepped = self._process.step()
        if has_stepped:
            self._last_step = self._now
        sockets = [source for source in sources if source is not self._process]
        readable, _, _ = select.select(sockets, [], [], 0)
        if not has_stepped and not readable:
            self._now += max(seconds, 0.001)
        return readable


class SimulatedCheck:
    def __init__(self, variants, only=None, eol=None, starved_for=0):
        cases = select_cases(CASES, [only] if only else [])
        with closing(ClientHarness(ToyTarget(variants, starved_for), Dialect(eol=eol))) as harness:
            self.results = list(run_cases(cases, harness))
        self.dialect = harness.learnt_dialect()
        self.flags = harness.flags()

    def having(self, verdict):
        return {result.id for result in self.results if result.verdict == verdict}
