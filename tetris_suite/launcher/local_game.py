"""Starts the clients of one game in seat order, and stays until the one on the screen is done."""

import contextlib
import shutil
from collections.abc import Sequence
from typing import NamedTuple

from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher.child import Child, failure
from tetris_suite.launcher.panes import Panes, tmux_failure
from tetris_suite.launcher.readiness import await_connected
from tetris_suite.launcher.supervisor import Env, Supervisor

_OUR_PREFIX = "tetris: "
_NUDGE_EVERY = 0.5


class Seat(NamedTuple):
    """A client to start. It is `shown` on the terminal or in a pane, or else runs unseen."""

    name: str
    command: Sequence[str]
    shown: bool = False
    foreign: bool = False
    connections: int = 1


class LocalGame:
    """The first seat that is shown is the main one: when it ends, everything does."""

    def __init__(
        self, supervisor: Supervisor, engine: Child, is_foreign: bool, port: int, env: Env
    ) -> None:
        self.gateway: Child | None = None
        self._supervisor = supervisor
        self._engine = engine
        self._foreign_engine = is_foreign
        self._port = port
        self._env = env
        self._children: dict[Child, Seat] = {}
        self._panes: Panes | None = None

    def run(self, seats: Sequence[Seat], in_panes: bool) -> list[str]:
        """Returns the main program's last output, if that is not on screen. Raises LaunchError."""
        with contextlib.ExitStack() as stack:
            if in_panes:
                self._panes = Panes(self._supervisor, self._env)
                stack.callback(self._panes.close)
            # Our own programs ask for their seats by name, so they can start together.
            by_arrival = self._foreign_engine or any(seat.foreign for seat in seats)
            for seat in seats:
                self._start(seat, must_connect=by_arrival and seat is not seats[-1])
            if self._panes:
                return self._wait_in_panes(self._panes, [seat for seat in seats if seat.shown])
            main = next(child for child, seat in self._children.items() if seat.shown)
            self._wait_for(main)
            return self._check_exit(self._children[main], main.status or 0, main.output())

    def _start(self, seat: Seat, must_connect: bool) -> None:
        if seat.shown and (panes := self._panes):
            if not shutil.which(seat.command[0]):
                raise LaunchError(
                    f"cannot start the {seat.name}: {seat.command[0]} is no program. "
                    "Check its command."
                )
            pid = panes.open(seat.name, seat.command)
            has_ended = lambda: panes.ending(seat.name) is not None  # noqa: E731
        else:
            if seat.shown:
                child = self._supervisor.start_on_terminal(
                    seat.name, seat.command, self._env, keep_stderr=not seat.foreign
                )
            else:
                child = self._supervisor.start(seat.name, seat.command, self._env)
            self._children[child] = seat
            pid = child.pid
            has_ended = lambda: child.status is not None  # noqa: E731
        if must_connect:
            await_connected(seat.name, pid, self._port, has_ended, connections=seat.connections)

    def _wait_for(self, *mains: Child) -> None:
        while (
            child := self._supervisor.next_exit(_NUDGE_EVERY if self._panes else None)
        ) not in mains:
            if self._panes:
                self._panes.nudge()
            if child and child is self.gateway:
                raise child.failure()
            # Other teams' programs exit at game over. Ours stays, to show the last board.
            if child and (child is self._engine or (child.status and self._engine.status is None)):
                self._check_engine()
                if child is not self._engine:
                    self._check_exit(self._children[child], child.status or 0, child.output())
        self._check_engine()

    def _wait_in_panes(self, panes: Panes, seats: Sequence[Seat]) -> list[str]:
        screen = panes.show()
        while True:
            self._wait_for(screen, panes.watch())
            if screen.status:
                raise tmux_failure(screen.status, screen.output())
            if screen.status is not None:
                return []
            for seat in seats:
                ending = panes.ending(seat.name)
                if ending and ending[0] < 0 and not seat.foreign:
                    ending = ending[0], []  # All that its pane holds is the board.
                if ending and seat is seats[0]:
                    return self._check_exit(seat, *ending)[-1:] * (not seat.foreign)
                if ending and self._engine.status is None:
                    self._check_exit(seat, *ending)

    def _check_engine(self) -> None:
        status = self._engine.status
        if status or (status == 0 and not self._foreign_engine):
            raise self._engine.failure()

    def _check_exit(self, seat: Seat, status: int, output: list[str]) -> list[str]:
        """Raises LaunchError unless the program exited with 0."""
        if status == 0:
            return output
        # A crashing engine takes its clients with it, and is the one to report.
        self._engine.wait(0.1)
        self._check_engine()
        if not seat.foreign and output and output[-1].startswith(_OUR_PREFIX):
            raise LaunchError(output[-1].removeprefix(_OUR_PREFIX))
        had_terminal = seat.foreign and seat.shown and not self._panes
        raise failure(seat.name, status, None if had_terminal else output)
