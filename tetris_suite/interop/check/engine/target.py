"""The engine under test, and our connections to it.

An engine is either listening already or started by us. Its target is the checker's only way to the
outside: every connection, and every reading of the time, comes from it.
"""

import socket
from collections.abc import Sequence
from typing import NamedTuple

from tetris_suite.base import sockets
from tetris_suite.base.errors import LaunchError
from tetris_suite.core.protocol.enums import Role
from tetris_suite.interop.check import logged_socket
from tetris_suite.interop.check.case import BrokenRuleError, CannotRunError, SkipError
from tetris_suite.interop.check.engine.decoder import BoardDecoder
from tetris_suite.interop.check.evidence import Chunk, transcript
from tetris_suite.interop.check.logged_socket import REAL_TIME, Condition, LoggedSocket, never
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import start_for_test
from tetris_suite.launcher.supervisor import Supervisor

TIMEOUT = 2.5
"""We wait this many seconds for an answer that is due."""
SHORT_WAIT = 0.2
"""We wait this long for an answer that may never come. No verdict may rely on its being enough."""
_CONNECT_TIMEOUT = 5
_LOOKS_FOR_A_CRASH = 10


class Breakdown(NamedTuple):
    """A breakdown is an engine that has exited, or one of whose threads has died."""

    what: str
    is_crash: bool
    """It has printed a traceback, or was killed by a signal. To exit at game over is no crash."""
    output: Sequence[str]
    place: str
    """This is the last frame of its traceback, or else how it ended. It tells two faults apart."""


class CrashError(BrokenRuleError):
    """This fault came with a breakdown, which no busy machine could fake."""

    def __init__(self, fault: BrokenRuleError, breakdown: Breakdown) -> None:
        what = f"{fault} {breakdown.what}"
        super().__init__(what, boards=fault.boards, certain=True, traffic=fault.traffic)
        self.output = breakdown.output
        self.place = breakdown.place


class RunningEngine:
    """An engine at an address. All that we can do for a new game is to connect again."""

    is_spawned = False
    clock = REAL_TIME

    def __init__(self, host: str, port: int) -> None:
        self._address = host, port

    def __str__(self) -> str:
        return sockets.format_address(*self._address)

    def another(self) -> "RunningEngine | None":
        """Return a second engine like this one, if we can start one."""
        return None

    def ensure_running(self) -> None:
        """Start the engine if it is not running, and if we can."""

    def restart(self) -> None:
        """Replace the engine with one that has had no client, if we can."""

    def close(self) -> None:
        """End the engine, if we started it."""

    def breakdown(self, seconds: float) -> Breakdown | None:
        """Return how the engine has broken down, if we started it and it does within this time."""
        return None

    def connect(self) -> socket.socket:
        """Return a new connection to the engine, or raise OSError."""
        try:
            return socket.create_connection(self._address, timeout=_CONNECT_TIMEOUT)
        except UnicodeError:
            raise OSError("no such host") from None


class SpawnedEngine(RunningEngine):
    """An engine that we start from a command, afresh for each game."""

    is_spawned = True

    def __init__(self, template: str) -> None:
        if "{port}" not in template:
            raise CannotRunError("--cmd has no {port}. Put it where the engine takes its port.")
        self._template = template
        self._supervisor: Supervisor | None = None
        self._child: Child | None = None
        self._is_used = False

    def another(self) -> "SpawnedEngine":
        return SpawnedEngine(self._template)

    def ensure_running(self) -> None:
        if self._child and self._child.status is None:
            return
        self.close()
        self._supervisor = Supervisor()
        try:
            self._child, self._address = start_for_test(self._supervisor, self._template)
        except LaunchError as error:
            if self._is_used:  # What it has shown so far must still be reported.
                raise SkipError(f"It could not be started again: {error}") from None
            raise
        self._is_used = False

    def restart(self) -> None:
        if self._is_used:
            self.close()
        self.ensure_running()

    def close(self) -> None:
        supervisor = self._supervisor
        self._supervisor = None
        self._child = None
        if supervisor:
            supervisor.close()

    def breakdown(self, seconds: float) -> Breakdown | None:
        child = self._child
        if child is None:
            return None
        for _ in range(_LOOKS_FOR_A_CRASH):
            if child.wait(seconds / _LOOKS_FOR_A_CRASH):
                break
            if child.has_traceback:
                child.wait(SHORT_WAIT)  # The rest of it may be on its way.
                break
            if not seconds:
                return None
        if child.has_traceback:
            crash = child.crash()
            return Breakdown(
                f"It crashed: {crash.error_line}",
                is_crash=True,
                output=crash.lines,
                place=crash.place,
            )
        if child.status is None:
            return None
        if child.status < 0:
            what = f"It was killed by signal {-child.status}."
            return Breakdown(what, is_crash=True, output=child.crash().lines, place=what)
        output = child.crash().lines if child.status else child.output()
        what = f"It exited with status {child.status}."
        return Breakdown(what, is_crash=False, output=output, place=what)

    def connect(self) -> socket.socket:
        self._is_used = True
        return super().connect()


class GameLink(LoggedSocket):
    """A link is one connection to the engine. Its `stream` has the board that its diffs drew."""

    def __init__(self, target: RunningEngine, who: str) -> None:
        self.stream = BoardDecoder()
        self.has_picked = False
        """An engine may give the chooser's seat to whoever picks first."""
        super().__init__(target.connect(), who, on_data=self.stream.feed, clock=target.clock)

    def has_board_or_closed(self) -> bool:
        """Return whether waiting for this link's first board is over, one way or the other."""
        return bool(self.stream.cells) or self.closed


class GameLinks:
    """The links are all our connections to one game. Waiting reads from every one of them."""

    def __init__(self, target: RunningEngine) -> None:
        self.all: list[GameLink] = []
        self._target = target

    def connect(self, who: str) -> GameLink:
        """Return a new link, or raise OSError. `who` is its name in a failure's bytes."""
        link = GameLink(self._target, who)
        self.all.append(link)
        return link

    def find(self, who: str) -> GameLink | None:
        """Return the open link of this name, if we have one."""
        for link in self.all:
            if link.who == who and not link.closed:
                return link
        return None

    def now(self) -> float:
        """Return the time in seconds, on the clock by which we wait."""
        return self._target.clock.now()

    def wait(self, seconds: float, until: Condition = never) -> bool:
        """Read from every link until the condition holds, and return whether it does."""
        return logged_socket.wait(self.all, seconds, until, clock=self._target.clock)

    def breakdown(self) -> Breakdown | None:
        """Return how the engine has broken down, if it has. A crash may close its sockets first."""
        has_hung_up = any(link.closed for link in self.all if link.who == Role.PLAYER)
        return self._target.breakdown(TIMEOUT if has_hung_up else 0)

    def with_breakdown(self, fault: BrokenRuleError) -> BrokenRuleError:
        """Return the fault, with the engine's crash or exit if it has come to that."""
        if not isinstance(fault, CrashError) and (breakdown := self.breakdown()):
            return CrashError(fault, breakdown)
        return fault

    def traffic(self, *names: str) -> str:
        """Return the last bytes of the links with these names, or of all the links."""
        chunks: list[Chunk] = []
        for link in self.all:
            if not names or link.who in names:
                chunks += link.chunks
        return transcript(chunks)

    def close(self) -> None:
        """Close every link."""
        for link in self.all:
            link.close()
