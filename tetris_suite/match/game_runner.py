"""One game of a match: an engine and its programs started, watched and ended."""

import socket
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tetris_suite.base import sockets
from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher import commands
from tetris_suite.launcher.child import Part
from tetris_suite.launcher.engines import ON_TRIAL, start_ours
from tetris_suite.launcher.supervisor import Crew
from tetris_suite.match.referee import HELLO, PING, Referee
from tetris_suite.match.results import Result
from tetris_suite.protocol.messages import CHOOSER, PLAYER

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


class Terms(NamedTuple):
    player: Entrant
    chooser: Entrant | None
    max_pieces: int
    engine_options: Sequence[str]


class _ForfeitError(Exception):
    def __init__(self, reason: str, detail: str) -> None:
        self.reason, self.detail = reason, detail


def play_game(terms: Terms, seed: int, on_progress: Callable[[int, int], None]) -> Result:
    """`on_progress` is told the pieces and the rows so far."""
    with Crew() as crew, socket.socket() as link:
        listener = sockets.listen(sockets.LOOPBACK, 0)
        address = sockets.address_of(listener)
        link.connect(address)
        link.sendall(HELLO)
        options = [f"--seed={seed}", f"--players={2 if terms.chooser else 1}", *_NO_LIMITS]
        engine = start_ours(crew, listener, [*options, *terms.engine_options], ON_TRIAL)
        contest = _Contest(terms, link, engine)
        try:
            contest.await_engine()
            for role, entrant in _in_seating_order(terms):
                command = entrant.command(role, address[1], seed)
                contest.await_seat(crew.start(role, command, ON_TRIAL))
            reason, detail = contest.await_ending(on_progress), ""
        except _ForfeitError as forfeit:
            reason, detail = forfeit.reason, forfeit.detail
    status = contest.referee.status
    return Result(seed, status.rows or 0, status.score or 0, status.pieces or 0, reason, detail)


def _in_seating_order(terms: Terms) -> list[tuple[str, Entrant]]:
    """A classic program takes the first free seat, so a chooser that may be one comes second.

    Ours comes first. On a busy machine it could be taken for classic until its HELLO was read,
    and a game that started then would run ahead of its picks.
    """
    if terms.chooser is None:
        return [(PLAYER, terms.player)]
    seats = [(PLAYER, terms.player), (CHOOSER, terms.chooser)]
    return seats[::-1] if terms.chooser.skill else seats


class _Contest:
    def __init__(self, terms: Terms, link: socket.socket, engine: Part) -> None:
        self.referee = Referee(terms.max_pieces, has_chooser=terms.chooser is not None)
        self._terms = terms
        self._link = link
        self._engine = engine
        self._programs: list[Part] = []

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

    def await_seat(self, program: Part) -> None:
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
                role = referee.culprit(player_is_ours=self._terms.player.skill is not None)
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
            ended = next((part for part in self._programs if part.status is not None), None)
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


def _how_it_ended(program: Part) -> str:
    return " ".join([str(program.failure()), *program.output(lines=1)])
