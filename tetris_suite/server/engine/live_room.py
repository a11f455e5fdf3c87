"""A live room runs on the event loop, which gives it the time and wakes it when something is due.

Everything that touches a room goes through `LiveRoom.run`. That first brings the room up to the
present, and afterwards sets the timers for whatever the room has become due to do.

The room's time is the event loop's, with one exception. If a timer fires very late, the process was
suspended or starved, and nobody could play. That stretch is left out of the room's time, so the
players do not come back to a board that has filled up by itself.
"""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable, Iterator
from functools import partial

from tetris_suite.core.game.game import Game
from tetris_suite.core.game.journals import Journal, RestoredGame
from tetris_suite.core.game.person import Participants, Person
from tetris_suite.core.game.rebuilding import RebuiltGame
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ErrorCode, Phase
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.records.archive import OnNews
from tetris_suite.records.continuing import TakenGame
from tetris_suite.records.journals import GameReplayJournal
from tetris_suite.records.recorder import Recorder
from tetris_suite.server.engine.identity import Tenant
from tetris_suite.server.engine.room_files import RoomRecord
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.member import RefusalError
from tetris_suite.server.room.room import Room
from tetris_suite.server.room.saved import SavedRoom
from tetris_suite.server.room.solo import SoloContest
from tetris_suite.server.room.versus import VersusContest

log = logging.getLogger(__name__)

_STOPPED = m.Error(ErrorCode.STOPPED, "The host has stopped the engine.")
_SPECTATOR_DELAY = 0.004
"""Spectators are written to this many seconds late, which is after the player's round trip."""
_SPECTATORS_AT_ONCE = 4
"""After this many, the event loop gets a turn, so that players' keys can get in between."""
_RIVALS_TICK = SECOND // 100
"""All rooms send RIVAL lines on the same ticks, so that a busy engine wakes once for many."""
_TOO_LATE = SECOND // 4
"""A timer that fires later than this shows that the process was not running."""
_LONGEST_TIMER = SECOND
"""Only a late timer reveals a suspension, so a room with anything due wakes at least this often."""


class LiveRoom:
    """A live room is a room with its timers. An exception in a room closes that room alone.

    The room also closes when it has been empty for `timeout` seconds. Either way, `on_closed` is
    called. `on_change` is called whenever `record` may give something new.
    """

    def __init__(
        self,
        name: str,
        config: RoomConfig,
        *,
        loop: asyncio.AbstractEventLoop,
        recorder: Recorder | None,
        timeout: float,
        on_change: Callable[["LiveRoom"], None],
        on_closed: Callable[[], None],
    ) -> None:
        self.room = self._make_room(name, config, recorder)
        self.maker: Person | None = None
        self.tenant: Tenant | None = None
        """Whoever made the room, or last took a player's seat in it."""
        self._first_name = name
        self._recorder = recorder
        self._journal: GameReplayJournal | None = None
        """This is the journal of the latest game on one board."""
        self._loop = loop
        self._timeout = timeout
        self._on_change = on_change
        self._on_closed = on_closed
        self._listing: bytes | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due: int | None = None
        self._rivals_timer: asyncio.TimerHandle | None = None
        """RIVAL lines are due after most keys. On `_timer`, they would move it twice each time."""
        self._expiry_timer: asyncio.TimerHandle | None = None
        self._skipped_time = 0
        self._is_serving_spectators = False
        self._is_closed = False

    @property
    def listing(self) -> bytes:
        """The room's ROOM line is kept until the next step, as a whole class may be asking."""
        if self._listing is None:
            self._listing = encode([self.room.info()])
        return self._listing

    def run(self, step: Callable[[Room], object]) -> None:
        """Bring the room up to now, and take one step in it. Only a RefusalError is passed on."""
        if self._is_closed:
            return
        room = self.room
        now = self._read_clock()
        try:
            room.advance(now)
            step(room)
        except RefusalError:
            raise
        except Exception:
            log.exception("%s: closed after a fault; the other rooms play on", room.name)
            self._shut_down()
        finally:
            self._listing = None
            if not self._is_closed:
                self._set_timer(now)
                if room.needs_saving:
                    room.needs_saving = False
                    self._on_change(self)
                if not self._rivals_timer and room.audience.rivals_due is not None:
                    self._schedule_rivals(room.audience.rivals_due)
                if room.seating.spectators:
                    self._schedule_spectators()
                if self._expiry_timer or not room.seating.holders:
                    self._schedule_expiry()

    def close(self, why: str | None = None) -> None:
        """End the room's games, so that they are stored, and disconnect everyone in it."""
        self.run(lambda room: room.close())
        self._shut_down(why)

    def stop(self) -> None:
        """Close the room as the engine stops. Its members may come back after a restart."""
        self.run(lambda room: room.tell_everyone(_STOPPED))
        self.close()

    def _shut_down(self, why: str | None = None) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        self._on_closed()
        for timer in (self._timer, self._rivals_timer, self._expiry_timer):
            if timer:
                timer.cancel()
        for member in self.room.seating.members:
            self.room.tell_removed(member, why)
            member.peer.close()

    # Making the room, and recording its games

    def _make_room(self, name: str, config: RoomConfig, recorder: Recorder | None) -> Room:
        if config.is_versus:
            open_round = (
                partial(recorder.open_round, name, announcer=self._announcer) if recorder else None
            )
            return Room(name, config, partial(VersusContest, open_round=open_round))
        open_journal = partial(self._open_solo_journal, recorder) if recorder else None
        return Room(name, config, SoloContest, open_journal)

    def _open_solo_journal(
        self, recorder: Recorder, game: Game, seed: int, participants: Participants
    ) -> Journal:
        self._journal = recorder.open_journal(
            self.room.name, game, seed, participants, self._announcer
        )
        self.room.needs_saving = True
        return self._journal

    def _announcer(self) -> OnNews:
        """Return what passes on the records' news of the game or the round that has just ended."""
        game_number = self.room.game_number

        def on_news(news: m.Rank | m.Saved) -> None:
            """Hand the news over from the recorder's thread to the event loop's."""
            with contextlib.suppress(RuntimeError):  # The event loop has closed.
                self._loop.call_soon_threadsafe(
                    self.run, lambda room: room.announce(news, game_number)
                )

        return on_news

    # Saving the room, and taking up a game from elsewhere

    def record(self) -> RoomRecord:
        """Return what an engine needs in order to restore this room."""
        room = self.room
        playfield = room.playfields[1]
        archived = self._journal.archived if self._journal else None
        is_unfinished = playfield.has_moves and playfield.phase is not Phase.OVER
        return RoomRecord(
            name=self._first_name,
            settings=room.config.settings,
            match=room.config.match,
            maker=self.maker,
            room=room.saved(),
            replay=archived.name if archived and is_unfinished else None,
        )

    def start_with(self, game: RestoredGame, member_ids: Iterator[int]) -> None:
        """Put a game on the board of a room to which nobody has come yet."""
        self.run(lambda room: room.restore(SavedRoom(seats=[]), game, member_ids))

    def reopened(self, taken: TakenGame) -> RestoredGame:
        """Go on recording a game that is to be continued as this room's next."""
        assert self._recorder
        self._journal = self._recorder.reopen_journal(self.room.name, taken, self._announcer)
        game, _, damage = taken.rebuilt
        return RestoredGame(game, taken.note.who, self._journal, was_damaged=damage is not None)

    def played_on(self, rebuilt: RebuiltGame) -> RestoredGame:
        """Start to record a game that is to be played on from a replay as this room's next."""
        if self._recorder:
            self._journal = self._recorder.open_played_on(self.room.name, rebuilt)
        return RestoredGame(rebuilt.game, Participants(), self._journal, was_damaged=False)

    # Timers

    def _read_clock(self) -> int:
        """Return the room's time, which leaves out any stretch in which the engine did not run."""
        now = round(self._loop.time() * SECOND) - self._skipped_time
        if self._timer_due is not None and now > self._timer_due + _TOO_LATE:
            self._skipped_time += now - self._timer_due
            return self._timer_due
        return now

    def _set_timer(self, now: int) -> None:
        due = self.room.deadline
        if due is None:
            return
        if due > now + _LONGEST_TIMER:
            due = now + _LONGEST_TIMER
        # A timer that fires early is harmless, and cheaper than moving it at every key.
        if self._timer_due is not None and self._timer_due <= due:
            return
        if self._timer:
            self._timer.cancel()
        self._timer_due = due
        self._timer = self._loop.call_at((due + self._skipped_time) / SECOND, self._on_timer)

    def _on_timer(self) -> None:
        self._read_clock()  # This notices a late timer, so it has to come before forgetting it.
        self._timer = None
        self._timer_due = None
        self.run(Room.send_rivals_if_due)

    def _schedule_rivals(self, due: int) -> None:
        ticks = math.ceil((due + self._skipped_time) / _RIVALS_TICK)
        at = ticks * _RIVALS_TICK / SECOND
        self._rivals_timer = self._loop.call_at(at, self._on_rivals_timer)

    def _on_rivals_timer(self) -> None:
        self._rivals_timer = None
        self.run(Room.send_rivals_if_due)

    def _schedule_spectators(self) -> None:
        if not self._is_serving_spectators and self.room.audience.has_spectators_behind:
            self._is_serving_spectators = True
            self._loop.call_later(_SPECTATOR_DELAY, self._serve_spectators)

    def _serve_spectators(self) -> None:
        has_more = self.room.audience.serve_spectators(_SPECTATORS_AT_ONCE)
        if has_more:
            self._loop.call_soon(self._serve_spectators)
        else:
            self._is_serving_spectators = False
            self.run(lambda room: None)  # This schedules another pass, if more has been posted.

    def _schedule_expiry(self) -> None:
        room = self.room
        is_idle = room.seating.is_empty and not room.expects_return and room.name != m.MAIN_ROOM
        if is_idle and not self._expiry_timer:
            self._expiry_timer = self._loop.call_later(self._timeout, self.close)
        elif not is_idle and self._expiry_timer:
            self._expiry_timer.cancel()
            self._expiry_timer = None
