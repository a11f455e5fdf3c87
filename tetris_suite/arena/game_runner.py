"""One game of a match: an engine and its programs started, watched and ended."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from tetris_suite.arena.entrant import Entrant
from tetris_suite.arena.referee import Referee
from tetris_suite.arena.results import GameResult
from tetris_suite.base import sockets
from tetris_suite.base.errors import LaunchError
from tetris_suite.client import Client, ClientError, Dialect
from tetris_suite.client.transport import Transport
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Ending, Role
from tetris_suite.core.protocol.messages import EngineMessage, Hello
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import TEST_ENV, start_ours
from tetris_suite.launcher.supervisor import Supervisor

PATIENCE = 10
"""Seconds for which a program may stall the game."""

NOT_STARTED = "not-started"
"""The reason of a game whose program could not be started."""

_NO_LIMITS = ("--max-rate=10000000", f"--max-backlog={2**28}")
_ENGINE_START_TIME = 60
# Reading seldom leaves the cores to the programs. The result does not depend on it.
_READ_EVERY = 0.02
# Decoding the board too would cost a sixth of a match's speed.
_LINES_READ = (b"STATUS", b"SEATS", b"OFFER", b"PONG")


class GameConfig(NamedTuple):
    """What all the games of a series have in common."""

    player: Entrant
    chooser: Entrant | None
    max_pieces: int
    engine_options: Sequence[str]
    rival: Entrant | None = None
    """The player at board 2, in a round between two."""


OnProgress = Callable[[int, int, int], None]
"""It is given the engine's port, and the pieces and the lines so far."""


class _ForfeitError(Exception):
    """A program has lost by crashing or stalling. The arguments are the reason and the detail."""


@contextlib.contextmanager
def running_engine(
    config: GameConfig, seed: int, *options: str
) -> Iterator[tuple[Supervisor, int]]:
    """Gives its port. A ClientError within is taken for the engine's failure."""
    listener = sockets.listen(sockets.LOOPBACK, 0)
    _, port = sockets.address_of(listener)
    with Supervisor() as supervisor:
        words = [f"--seed={seed}", *options, *_NO_LIMITS, *config.engine_options]
        engine = start_ours(supervisor, listener, words, TEST_ENV)
        try:
            yield supervisor, port
        except ClientError:
            silent = LaunchError("the engine stopped answering. Run it again.")
            raise (engine.failure() if engine.wait(PATIENCE) else silent) from None


@contextlib.contextmanager
def watch(
    port: int,
    note: Callable[[EngineMessage], None],
    only: tuple[bytes, ...],
    board: int | None = None,
) -> Iterator[Client]:
    """A spectator, once the engine has started."""
    with contextlib.closing(Transport(sockets.LOOPBACK, port)) as transport:
        hello = Hello(Role.SPECTATOR, name="referee", board=board)
        client = Client(transport, hello, Dialect(), False, note, only)
        end = time.monotonic() + _ENGINE_START_TIME
        while client.view.link == Link.CONNECTING and time.monotonic() < end:
            client.poll(1)
        if client.view.link != Link.CONNECTED:
            raise ClientError
        yield client


def play_game(config: GameConfig, seed: int, on_progress: OnProgress) -> GameResult:
    referee = Referee(config.max_pieces, has_chooser=config.chooser is not None)
    with (
        running_engine(config, seed, f"--players={2 if config.chooser else 1}") as (
            supervisor,
            port,
        ),
        watch(port, referee.note, _LINES_READ) as client,
    ):
        watcher, programs = _Watcher(client, referee), {}
        try:
            for role, entrant in _in_seating_order(config):
                programs[role] = entrant.start(supervisor, role, port, seed)
                watcher.await_seat(programs[role])
            is_ours = config.player.template is None
            reason, detail = watcher.await_ending(partial(on_progress, port), is_ours), ""
            if reason == Ending.QUIT and (detail := crash_of(config.player, programs[Role.PLAYER])):
                reason = "player-crashed"
        except _ForfeitError as forfeit:
            reason, detail = forfeit.args
        except LaunchError as error:
            reason, detail = NOT_STARTED, str(error)
    status = referee.status
    return GameResult(seed, status.rows or 0, status.score or 0, status.pieces or 0, reason, detail)


def crash_of(entrant: Entrant, program: Child | None) -> str:
    """For a player that has quit. `tetris bot` does so when its TBP bot fails."""
    has_failed = entrant.tbp is not None and program and program.wait(PATIENCE) and program.status
    return described(program) if program and has_failed else ""


def described(ended: Child) -> str:
    last = "".join(ended.output(lines=1))
    if last.startswith("tetris: "):
        return last.removeprefix("tetris: ")
    return f"{ended.failure()} {last}".strip()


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
                raise _ForfeitError(f"{ended.name}-crashed", described(ended))
            if is_last_look:
                return bool(condition())
        return True
