"""Checking an engine on simulated time, in this process.

The checker waits only through its target's clock. Here that clock runs the engine up to the moment
at which the checker would wake, so a check takes no real time, and goes the same way every time.

An engine is any object with `sockets()`, `seconds_to_wait()` and `handle(ready)`: the three parts
of a `select` loop. The toys and the examples have them, and `OurEngine` gives them to our server.
"""

import math
import random
import socket
import traceback
from collections import deque
from contextlib import closing

from tests.interop.check.checking import PERIOD, Results
from tests.interop.check.engine.faulty_engines import FAULTS
from tests.interop.check.engine.honest_engines import VARIANTS
from tests.interop.check.engine.toy_engine import PrintedError, mixture
from tests.support.processes import ROOT
from tests.support.rooms import FakeServer
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.interop.check import report, report_text
from tetris_suite.interop.check.case import select
from tetris_suite.interop.check.engine.cases import CASES
from tetris_suite.interop.check.engine.findings import Findings
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.rules import RULES
from tetris_suite.interop.check.engine.run import run
from tetris_suite.interop.check.engine.target import Breakdown

SEED = 2
LATENCY = 0.0001
"""Bytes take this long to arrive."""
STEP = 0.00002
"""A write or a poll takes this long, so a diff that is written in parts arrives in parts."""


class Socket:
    """One end of a connection. `time` is the clock of the process that holds it."""

    def __init__(self, time):
        self.time = time
        self.peer = None
        self.inbox = deque()  # Of (time of arrival, bytes). No bytes mean the end.
        self.has_sent_end = False

    @property
    def ready_at(self):
        return self.inbox[0][0] if self.inbox else math.inf

    def sendall(self, data):
        if self.has_sent_end:
            raise BrokenPipeError
        if data:
            self._deliver(data)

    def recv(self, size):
        data = b""
        while self.ready_at <= self.time.monotonic() and self.inbox[0][1] and len(data) < size:
            data += self.inbox.popleft()[1]
        return data

    def shutdown(self, how):
        if not self.has_sent_end:
            self.has_sent_end = True
            self._deliver(b"")

    def close(self):
        self.shutdown(socket.SHUT_RDWR)

    def _deliver(self, data):
        self.peer.inbox.append((self.time.monotonic() + LATENCY, data))
        self.time.sleep(STEP)

    def setsockopt(self, *option):
        pass

    setblocking = settimeout = setsockopt


def first_arrival(sockets):
    return min([end.inbox[0][0] for end in sockets if end.inbox], default=math.inf)


class Listener(Socket):
    def accept(self):
        return self.inbox.popleft()[1], None


class Time:
    """One process's `time` module. Sleeping puts it ahead of the other's until that catches up."""

    def __init__(self, now):
        self.now = now

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


class Process:
    """A running engine. It wakes `lateness()` seconds after it should."""

    def __init__(self, start_engine, now, lateness):
        self.time = Time(now)
        self.listener = Listener(self.time)
        self.has_exited = False
        self.breakdown = None
        self._engine = start_engine(self.listener, self.time)
        self._lateness = lateness
        self._connections = []
        self._go_to_sleep()

    def connect(self, client_time):
        if self.has_exited:
            raise ConnectionRefusedError
        client, server = Socket(client_time), Socket(self.time)
        client.peer, server.peer = server, client
        self.listener.inbox.append((client_time.now + LATENCY, server))
        self._connections.append(server)
        return client

    def wakes_at(self):
        if self.has_exited:
            return math.inf
        due = min(self._timeout_at, first_arrival(self._waited_on))
        return max(due, self.time.now) + self._late_by

    def wake(self, now):
        self.time.now = now + STEP
        try:
            self._engine.handle([s for s in self._waited_on if s.ready_at <= self.time.now])
        except SystemExit:
            self.breakdown = Breakdown("It exited.", is_crash=False, output=[], place="exit")
            self.exit()
        except Exception as error:
            lines = traceback.format_exception(error)
            what = f"It crashed: {lines[-1].strip()}"
            self.breakdown = Breakdown(what, is_crash=True, output=lines, place=lines[-2])
            if isinstance(error, PrintedError):
                self._go_to_sleep()
            else:
                self.exit()
        else:
            self._go_to_sleep()

    def exit(self):
        self.has_exited = True
        for connection in self._connections:
            connection.close()

    def _go_to_sleep(self):
        seconds = self._engine.seconds_to_wait()
        self._timeout_at = math.inf if seconds is None else self.time.now + seconds
        self._waited_on = self._engine.sockets()
        self._late_by = self._lateness()


def punctual():
    return 0


def stalls(seconds, share, seed=1):
    """Return the lateness of a process that stalls for up to `seconds` at a share of its wakes."""
    chance = random.Random(seed)
    return lambda: chance.uniform(0, seconds) if chance.random() < share else 0


class SimulatedEngine:
    """The checker's target, and its clock. Unless `is_spawned`, it cannot be started again."""

    def __init__(self, start_engine, is_spawned=True, engine_late=punctual, checker_late=punctual):
        self.is_spawned = is_spawned
        self.clock = self
        self._time = Time(now=1000.0)
        self._start = lambda: Process(start_engine, self.now(), engine_late)
        self._checker_late = checker_late
        self._process = self._start()
        self._is_used = False
        self._sockets = []

    def now(self):
        return self._time.now

    def await_readable(self, sources, seconds):
        ends = [self._sockets[source.fileno()] for source in sources]
        wakes_at = self.now() + seconds
        engine_wakes_at = self._process.wakes_at()
        while engine_wakes_at <= min(wakes_at, first_arrival(ends)):
            engine_wakes_at = self._wake_engine(engine_wakes_at)
        wakes_at = min(wakes_at, first_arrival(ends))
        self._time.now = max(wakes_at, self.now()) + STEP + self._checker_late()
        while engine_wakes_at <= self.now():
            engine_wakes_at = self._wake_engine(engine_wakes_at)
        pairs = zip(sources, ends, strict=True)
        return [source for source, end in pairs if end.ready_at <= self.now()]

    def _wake_engine(self, now):
        """Let the engine do one round of its loop, and return when it wakes next."""
        self._process.wake(now)
        return self._process.wakes_at()

    def connect(self):
        self._is_used = True
        end = self._process.connect(self._time)
        number = len(self._sockets)
        end.fileno = lambda: number
        self._sockets.append(end)
        return end

    def another(self):
        return None

    def breakdown(self, seconds):
        return self._process.breakdown if self.is_spawned else None

    def ensure_running(self):
        if self.is_spawned and self._process.has_exited:
            self._process = self._start()
            self._is_used = False

    def restart(self):
        if self._is_used:
            self.close()
        self.ensure_running()

    def close(self):
        if self.is_spawned:
            self._process.exit()


def toy(variants="", period=PERIOD, seed=SEED):
    """Return what starts a toy engine with these variants and faults."""
    kind = mixture((FAULTS | VARIANTS)[name] for name in variants.split())
    return lambda listener, time: kind(listener, period, time, seed)


def example(name, changes=None, seed=SEED):
    """Return what starts an example engine, with some changes to its source."""
    source = (ROOT / "examples" / name).read_text()
    for old, new in (changes or {}).items():
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    module = {"__name__": "example"}
    exec(compile(source, name, "exec"), module)

    def start(listener, time):
        module.update(time=time, random=random.Random(seed))
        if name == "engine.py":
            return ExitsAtGameOver(module["Engine"](listener, module["Game"](PERIOD)))
        return module["Engine"](listener, PERIOD)

    return start


class ExitsAtGameOver:
    """The minimal example, whose loop ends with its game."""

    def __init__(self, engine):
        self.sockets, self.seconds_to_wait = engine.sockets, engine.seconds_to_wait
        self._engine = engine

    def handle(self, ready):
        self._engine.handle(ready)
        if self._engine.game.over:
            raise SystemExit


def ours(**settings):
    """Return what starts our own engine, with these settings."""
    bags = random.Random(1)
    pieces = "".join(shape for _ in range(200) for shape in bags.sample("OSZLJIT", 7))
    settings = {"gravity": PERIOD, "countdown": 0, "pieces": pieces, **settings}
    return lambda listener, time: OurEngine(listener, time, FakeServer(**settings))


class OurEngine:
    """Our server, from its connections down. Its timers are looked at every few milliseconds."""

    def __init__(self, listener, time, server):
        self._listener, self._time, self._server = listener, time, server
        self._woke_at = time.now
        self._clients = {}

    def sockets(self):
        return [self._listener, *self._clients]

    def seconds_to_wait(self):
        return 0.005

    def handle(self, ready):
        self._server.wait(self._time.now - self._woke_at)
        self._woke_at = self._time.now
        for connection in ready:
            if connection is self._listener:
                self._clients[connection.accept()[0]] = self._server.connect()
            elif data := connection.recv(4096):
                self._clients[connection].say(data.decode())
            else:
                self._clients.pop(connection).vanish()
        for connection, client in self._clients.items():
            if text := client.text():
                connection.sendall(text.encode())
            if client.closed:
                connection.close()


class SimulatedResults(Results):
    def __init__(self, whole, findings):
        self.whole, self.findings = whole, findings
        lines = report_text.case_lines(whole.results, len(whole.results))
        super().__init__("\n".join([*lines, report_text.summary(whole)]), report.as_json(whole))


def check(start_engine, only=None, dialect=None, is_quick=False, **machine):
    """Do what `tetris check engine` does. `machine` is for `SimulatedEngine`."""
    target = SimulatedEngine(start_engine, **machine)
    cases = select(CASES, [only] if only else [])
    findings, started_at = Findings(), target.now()
    harness = EngineHarness(target, dialect or Dialect(), findings, is_quick=is_quick)
    with closing(harness):
        results = list(run(cases, harness, on_progress=lambda done: None))
    seconds = target.now() - started_at
    return SimulatedResults(report.CheckReport("simulated", results, RULES, seconds), findings)
