"""One room, run against the event loop's clock."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tetris_suite.core.game.game import Game
from tetris_suite.core.game.journals import Journal
from tetris_suite.core.game.participants import Participants
from tetris_suite.core.game.person import Person
from tetris_suite.core.game.stage import earliest
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.records.recorder import Recorder
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.match_room import MatchRoom
from tetris_suite.server.room.member import RefusalError
from tetris_suite.server.room.room import Room
from tetris_suite.server.room.solo_room import SoloRoom

log = logging.getLogger(__name__)

# Spectators are written to after the player's round trip, in batches so that keys get in between.
_SPECTATOR_DELAY = 0.004
_SPECTATOR_BATCH = 4
# A timer this late means that the process was stopped, or starved, and nobody could play.
_LATE = SECOND // 4
_LONGEST_TIMER = SECOND


class Visitor(NamedTuple):
    """Whom a room is counted against."""

    address: str
    is_trusted: bool
    key: str | None
    """A hash of their key, which is the same whatever name they give."""


class LiveRoom:
    """Runs a room on the event loop. An exception in it closes that room alone.

    The room closes when it has been empty for `timeout` seconds, and `on_closed` is then called.
    """

    def __init__(
        self,
        name: str,
        config: RoomConfig,
        loop: asyncio.AbstractEventLoop,
        recorder: Recorder | None,
        timeout: float,
        on_closed: Callable[[], None],
    ) -> None:
        self.room: Room = (
            MatchRoom(name, config, partial(recorder.open_round, name) if recorder else None)
            if config.match.boards > 1
            else SoloRoom(name, config, self._open_journal if recorder else None)
        )
        self.maker: Person | None = None
        self.visitor: Visitor | None = None
        """Whoever made it, or last took a player's seat in it."""
        self._loop = loop
        self._recorder = recorder
        self._timeout = timeout
        self._on_closed = on_closed
        self._listing: bytes | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due: int | None = None
        self._expiry: asyncio.TimerHandle | None = None
        self._skipped = 0
        self._serving = False
        self._closed = False

    @property
    def listing(self) -> bytes:
        """Its ROOM line. That is kept until the next step, as a whole class may be asking."""
        if self._listing is None:
            self._listing = encode([self.room.info()])
        return self._listing

    def run(self, step: Callable[[Room], object] = lambda room: None) -> None:
        """Bring the room up to now, and take one step in it. Passes on only a RefusalError."""
        if self._closed:
            return
        now = self._read_clock()
        try:
            self.room.advance(now)
            step(self.room)
        except RefusalError:
            raise
        except Exception:
            log.exception("%s: closed after a fault; the other rooms play on", self.room.name)
            self._remove()
        finally:
            self._listing = None
            if not self._closed:
                self._set_timers(now)

    def close(self, why: str | None = None) -> None:
        self.run(lambda room: room.close())
        self._remove(why)

    def _remove(self, why: str | None = None) -> None:
        if self._closed:
            return
        self._closed = True
        self._on_closed()
        for timer in (self._timer, self._expiry):
            if timer:
                timer.cancel()
        for member in self.room.seating.members:
            self.room.tell_removed(member, why)
            member.peer.close()

    def _read_clock(self) -> int:
        """The room's time, which leaves out any stretch in which the engine did not run."""
        now = round(self._loop.time() * SECOND) - self._skipped
        if self._timer_due is not None and now > self._timer_due + _LATE:
            self._skipped += now - self._timer_due
            return self._timer_due
        return now

    def _set_timers(self, now: int) -> None:
        room = self.room
        due = earliest(room.deadline, room.batch_due)
        due = due and min(due, now + _LONGEST_TIMER)
        # A timer that fires early is harmless, and cheaper than moving it at every key.
        if due is not None and (self._timer_due is None or due < self._timer_due):
            if self._timer:
                self._timer.cancel()
            self._timer_due = due
            self._timer = self._loop.call_at((due + self._skipped) / SECOND, self._on_timer)

        if not self._serving and any(b.is_behind for b in room.broadcasts.values()):
            self._serving = True
            self._loop.call_later(_SPECTATOR_DELAY, self._serve_spectators)

        if room.seating.is_empty and not room.expects_return and room.name != m.MAIN_ROOM:
            if not self._expiry:
                self._expiry = self._loop.call_later(self._timeout, self.close)
        elif self._expiry:
            self._expiry.cancel()
            self._expiry = None

    def _on_timer(self) -> None:
        self._read_clock()
        self._timer = self._timer_due = None
        self.run(lambda room: room.send_batched())

    def _serve_spectators(self) -> None:
        if sum(b.serve_spectators(_SPECTATOR_BATCH) for b in self.room.broadcasts.values()):
            self._loop.call_soon(self._serve_spectators)
        else:
            self._serving = False
            self.run()

    def _open_journal(self, game: Game, seed: int, participants: Participants) -> Journal:
        assert self._recorder
        room = self.room
        assert isinstance(room, SoloRoom)
        number = room.playfield.number

        def on_rank(rank: m.Rank) -> None:
            with contextlib.suppress(RuntimeError):  # The event loop has closed.
                self._loop.call_soon_threadsafe(
                    self.run, lambda _: room.announce_rank(number, rank)
                )

        return self._recorder.open_journal(self.room.name, game, seed, participants, on_rank)
