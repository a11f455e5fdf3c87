"""One game of a match: an engine and its programs started, watched and ended."""

import contextlib
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tetris_suite.base import sockets
from tetris_suite.base.errors import LaunchError
from tetris_suite.client import Client, ClientError, Dialect
from tetris_suite.client.transport import Transport
from tetris_suite.client.view import Link
from tetris_suite.launcher import commands
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import TEST_ENV, start_ours
from tetris_suite.launcher.supervisor import Supervisor
from tetris_suite.match.referee import Referee
from tetris_suite.match.results import GameResult
from tetris_suite.protocol.enums import Role
from tetris_suite.protocol.messages import Hello

PATIENCE = 10
"""Seconds for which a program may stall the game."""

_NO_LIMITS = ("--max-rate=10000000", f"--max-backlog={2**28}")
_ENGINE_START_TIME = 60
# Reading seldom leaves the cores to the programs. The result does not depend on it.
_READ_EVERY = 0.02
# Decoding the board too would cost a sixth of a match's speed.
_LINES_READ = (b"STATUS", b"SEATS", b"OFFER", b"PONG")


class Entrant(NamedTuple):
    """One of our bots, by its skill, or else another program, by its command."""

    skill: str | None
    template: str | None

    def command(self, role: Role, port: int, seed: int) -> list[str]:
        if self.template is not None:
            return commands.foreign(self.template, sockets.LOOPBACK, port)
        options = f"--role={role} --skill={self.skill} --pace=max --seed={seed} --port={port}"
        return commands.own("bot", *options.split())


class GameConfig(NamedTuple):
    """What all the games of a match have in common."""

    player: Entrant
    chooser: Entrant | None
    max_pieces: int
    engine_options: Sequence[str]


class _ForfeitError(Exception):
    """A program has lost by crashing or stalling. The arguments are the reason and the detail."""


def play_game(config: GameConfig, seed: int, on_progress: Callable[[int, int], None]) -> GameResult:
    """`on_progress` is given the pieces and the lines so far."""
    referee = Referee(config.max_pieces, has_chooser=config.chooser is not None)
    listener = sockets.listen(sockets.LOOPBACK, 0)
    host, port = sockets.address_of(listener)
    with Supervisor() as supervisor, contextlib.closing(Transport(host, port)) as transport:
        options = [f"--seed={seed}", f"--players={2 if config.chooser else 1}", *_NO_LIMITS]
        engine = start_ours(supervisor, listener, [*options, *config.engine_options], TEST_ENV)
        try:
            hello = Hello(Role.SPECTATOR, name="referee")
            client = Client(transport, hello, Dialect(), False, referee.note, _LINES_READ)
            watcher = _Watcher(client, referee)
            for role, entrant in _in_seating_order(config):
                program = supervisor.start(role, entrant.command(role, port, seed), TEST_ENV)
                watcher.await_seat(program)
            reason, detail = watcher.await_ending(on_progress, bool(config.player.skill)), ""
        except _ForfeitError as forfeit:
            reason, detail = forfeit.args
        except ClientError:
            silent = LaunchError("the engine stopped answering. Run the match again.")
            raise (engine.failure() if engine.wait(PATIENCE) else silent) from None
    status = referee.status
    return GameResult(seed, status.rows or 0, status.score or 0, status.pieces or 0, reason, detail)


def _in_seating_order(config: GameConfig) -> list[tuple[Role, Entrant]]:
    """A quiz-protocol program takes the first free seat, so a foreign chooser starts second.

    Our chooser starts first. On a busy machine it could be seated before its HELLO was read, and
    a game that started then would run ahead of its picks.
    """
    if config.chooser is None:
        return [(Role.PLAYER, config.player)]
    seats = [(Role.PLAYER, config.player), (Role.CHOOSER, config.chooser)]
    return seats[::-1] if config.chooser.skill else seats


class _Watcher:
    """Waits on a game from a spectator's seat, and notices a program that crashes or stalls."""

    def __init__(self, client: Client, referee: Referee) -> None:
        self._client = client
        self._referee = referee
        self._programs: list[Child] = []
        if not self._wait_for(lambda: client.view.link == Link.CONNECTED, _ENGINE_START_TIME):
            raise ClientError

    def await_seat(self, program: Child) -> None:
        self._programs.append(program)
        role, referee = program.name, self._referee
        if not self._wait_for(lambda: referee.is_seated(role) or referee.ending, PATIENCE):
            advice = "its command needs {host} and {port}"
            raise _ForfeitError(
                f"{role}-stalled", f"the {role} took no seat within {PATIENCE} s; {advice}"
            )

    def await_ending(self, on_progress: Callable[[int, int], None], player_is_ours: bool) -> str:
        referee = self._referee
        while not referee.ending:
            pieces = referee.status.pieces or 0
            on_progress(pieces, referee.status.rows or 0)
            if not self._await_piece_after(pieces):
                role = referee.culprit(player_is_ours)
                raise _ForfeitError(f"{role}-stalled", f"the {role} stalled for {PATIENCE} s")
        return referee.ending

    def _await_piece_after(self, pieces: int) -> bool:
        referee = self._referee
        return self._wait_for(lambda: referee.ending or referee.status.pieces != pieces, PATIENCE)

    def _wait_for(self, condition: Callable[[], object], seconds: float) -> bool:
        end = time.monotonic() + seconds
        while not condition():
            ended = next((child for child in self._programs if child.status is not None), None)
            is_last_look = ended or time.monotonic() > end
            time.sleep(_READ_EVERY)
            # Read all that the engine has sent before blaming anyone: the game may just have ended.
            if (self._client.sync() if is_last_look else self._client.poll(0)).link == Link.CLOSED:
                raise ClientError
            if ended and not self._referee.ending:
                detail = " ".join([str(ended.failure()), *ended.output(lines=1)])
                raise _ForfeitError(f"{ended.name}-crashed", detail)
            if is_last_look:
                return bool(condition())
        return True
