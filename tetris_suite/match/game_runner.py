"""One game of a match: an engine and its programs started, watched and ended."""

import socket
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tetris_suite.base import sockets
from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher import commands
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import TEST_ENV, start_ours
from tetris_suite.launcher.supervisor import Supervisor
from tetris_suite.match.referee import HELLO, PING, Referee
from tetris_suite.match.results import GameResult
from tetris_suite.protocol.enums import Role

PATIENCE = 10
"""Seconds for which a program may hold the game up."""

_NO_LIMITS = ("--max-rate=10000000", f"--max-backlog={2**28}")
_ENGINE_PATIENCE = 60
# Reading seldom leaves the cores to the programs. The result does not depend on it.
_LOOK_EVERY = 0.02


class Entrant(NamedTuple):
    """One of our bots, by its skill, or else another program, by its command."""

    skill: str | None
    template: str | None

    def command(self, role: str, port: int, seed: int) -> list[str]:
        if self.template is not None:
            return commands.foreign(self.template, sockets.LOOPBACK, port)
        options = f"--role={role} --skill={self.skill} --pace=max --seed={seed} --port={port}"
        return commands.own("bot", *options.split())


class GameConfig(NamedTuple):
    player: Entrant
    chooser: Entrant | None
    max_pieces: int
    engine_options: Sequence[str]


class _ForfeitError(Exception):
    def __init__(self, reason: str, detail: str) -> None:
        self.reason, self.detail = reason, detail


def play_game(config: GameConfig, seed: int, on_progress: Callable[[int, int], None]) -> GameResult:
    """`on_progress` is told the pieces and the rows so far."""
    with Supervisor() as supervisor, socket.socket() as link:
        listener = sockets.listen(sockets.LOOPBACK, 0)
        address = sockets.address_of(listener)
        link.connect(address)
        link.sendall(HELLO)
        options = [f"--seed={seed}", f"--players={2 if config.chooser else 1}", *_NO_LIMITS]
        engine = start_ours(supervisor, listener, [*options, *config.engine_options], TEST_ENV)
        runner = _GameRunner(config, link, engine)
        try:
            runner.await_engine()
            for role, entrant in _in_seating_order(config):
                command = entrant.command(role, address[1], seed)
                runner.await_seat(supervisor.start(role, command, TEST_ENV))
            reason, detail = runner.await_ending(on_progress), ""
        except _ForfeitError as forfeit:
            reason, detail = forfeit.reason, forfeit.detail
    status = runner.referee.status
    return GameResult(seed, status.rows or 0, status.score or 0, status.pieces or 0, reason, detail)


def _in_seating_order(config: GameConfig) -> list[tuple[Role, Entrant]]:
    """A classic program takes the first free seat, so a chooser that may be one comes second.

    Ours comes first. On a busy machine it could be taken for classic until its HELLO was read,
    and a game that started then would run ahead of its picks.
    """
    if config.chooser is None:
        return [(Role.PLAYER, config.player)]
    seats = [(Role.PLAYER, config.player), (Role.CHOOSER, config.chooser)]
    return seats[::-1] if config.chooser.skill else seats


class _GameRunner:
    def __init__(self, config: GameConfig, link: socket.socket, engine: Child) -> None:
        self.referee = Referee(config.max_pieces, has_chooser=config.chooser is not None)
        self._config = config
        self._link = link
        self._engine = engine
        self._programs: list[Child] = []

    def await_engine(self) -> None:
        """Hear all that it has sent so far."""
        pongs, end = self.referee.pongs, time.monotonic() + _ENGINE_PATIENCE
        try:
            self._link.sendall(PING)
        except OSError:
            raise self._engine_failure() from None
        while self.referee.pongs == pongs:
            if time.monotonic() > end:
                raise LaunchError("the engine stopped answering. Run the match again.")
            self._listen()

    def await_seat(self, program: Child) -> None:
        self._programs.append(program)
        role, referee = program.name, self.referee
        if not self._wait_for(lambda: referee.is_seated(role) or referee.ending):
            raise _ForfeitError(
                f"{role}-stalled",
                f"the {role} took no seat within {PATIENCE} s; "
                "its command needs {host} and {port}",
            )

    def await_ending(self, on_progress: Callable[[int, int], None]) -> str:
        referee = self.referee
        while not referee.ending:
            pieces = referee.status.pieces or 0
            on_progress(pieces, referee.status.rows or 0)
            if not self._await_piece_after(pieces):
                role = referee.culprit(player_is_ours=self._config.player.skill is not None)
                raise _ForfeitError(
                    f"{role}-stalled", f"the {role} held the game up for {PATIENCE} s"
                )
        return referee.ending

    def _await_piece_after(self, pieces: int) -> bool:
        referee = self.referee
        return self._wait_for(lambda: referee.ending or (referee.status.pieces or 0) > pieces)

    def _wait_for(self, condition: Callable[[], object]) -> bool:
        end = time.monotonic() + PATIENCE
        while not condition():
            ended = next((child for child in self._programs if child.status is not None), None)
            if ended or time.monotonic() > end:
                # Nobody is blamed before the engine is heard out: the game may just have ended.
                self.await_engine()
                if ended and not self.referee.ending:
                    raise _ForfeitError(f"{ended.name}-crashed", _how_it_ended(ended))
                return bool(condition())
            time.sleep(_LOOK_EVERY)
            self._listen()
        return True

    def _listen(self) -> None:
        self._link.settimeout(_LOOK_EVERY)
        try:
            data = self._link.recv(1 << 20)
        except TimeoutError:
            return
        except OSError:
            data = b""
        if not data:
            raise self._engine_failure()
        self.referee.receive(data)

    def _engine_failure(self) -> LaunchError:
        self._engine.wait(_ENGINE_PATIENCE)
        return self._engine.failure()


def _how_it_ended(program: Child) -> str:
    return " ".join([str(program.failure()), *program.output(lines=1)])
