"""An engine's rooms, each run against the event loop's clock."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from tetris_suite.engine.limits import Limits
from tetris_suite.engine.password import PasswordCheck
from tetris_suite.game.game import Game
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.enums import Feature, Role
from tetris_suite.room.config import RoomConfig
from tetris_suite.room.journals import Journal
from tetris_suite.room.match_room import MatchRoom
from tetris_suite.room.member import Member, RefusalError
from tetris_suite.room.participants import Participants
from tetris_suite.room.room import Room
from tetris_suite.room.solo_room import SoloRoom
from tetris_suite.room.stage import earliest
from tetris_suite.rules.settings import SECOND
from tetris_suite.storage.recorder import Recorder

log = logging.getLogger(__name__)

# Spectators are written to after the player's round trip, in batches so that keys get in between.
_SPECTATOR_DELAY = 0.004
_SPECTATOR_BATCH = 4
# A timer this late means that the process was stopped, or starved, and nobody could play.
_LATE = SECOND // 4
_LONGEST_TIMER = SECOND
_SCORE_LISTS_AT_ONCE = 4
_REMOVED_FOR = 10
"""Seconds for which a removed client's token is refused, or it would just reconnect."""


@dataclass
class Lobby:
    """All the rooms of one engine by name, and what their connections share."""

    loop: asyncio.AbstractEventLoop
    config: RoomConfig
    limits: Limits
    recorder: Recorder | None
    password: PasswordCheck | None = None
    admin_password: PasswordCheck | None = None

    def __post_init__(self) -> None:
        self.rooms: dict[str, LiveRoom] = {}
        self.score_lists = asyncio.Semaphore(_SCORE_LISTS_AT_ONCE)
        self._removed: dict[str, str] = {}
        """Why the holder of each token was removed."""
        self.room(m.MAIN_ROOM)

    def room_for(self, hello: m.Hello) -> "LiveRoom":
        """The room that it names. If there is none, it is made with the HELLO's settings."""
        if why := self._removed.get(hello.token or ""):
            raise RefusalError("removed", why)
        name = hello.room or m.MAIN_ROOM
        if live := self.rooms.get(name):
            is_abandoned = live.room.is_unused and not live.room.expects_return
            if name == m.MAIN_ROOM or not (hello.room_settings and is_abandoned):
                return live
        config = self.config.updated(hello.room_settings)
        config.check_board(hello.board)
        if live:
            live.close()
        return self.room(name, config)

    def room(self, name: str, config: RoomConfig | None = None) -> "LiveRoom":
        if name not in self.rooms:
            if name != m.MAIN_ROOM and len(self.rooms) >= self.limits.max_rooms:
                self._close_an_unused_room()
            self.rooms[name] = LiveRoom(name, self, config or self.config)
        return self.rooms[name]

    def listing(self) -> list[m.RoomInfo]:
        return [live.room.info() for live in self.rooms.values()]

    def listing_welcome(self, is_admin: bool) -> list[m.EngineMessage]:
        """For a client that joins no room. STATUS tells a client that no more state follows."""
        more = [Feature.SCORES] * bool(self.recorder and self.recorder.store)
        more += [Feature.ADMIN] * is_admin
        first = self.config.welcome(Role.SPECTATOR, None, self.config.new_token(), *more)
        return [first, self.room(m.MAIN_ROOM).room.playfields[1].status]

    def kick(self, name: str, room: str | None) -> int:
        """From that room, or from all. Returns how many were removed."""
        counts: list[int] = []
        why = "The host has removed you."
        for live in [live for key, live in self.rooms.items() if room in (None, key)]:
            members = [member for member in live.room.seating.members if member.name == name]
            self._refuse_for_a_while(members, why)
            live.run(lambda room: counts.append(room.kick(name, why)))
        return sum(counts)

    def close_room(self, name: str) -> int:
        """Returns how many rooms were closed. There is always a `main`, so that starts afresh."""
        if not (live := self.rooms.get(name)):
            return 0
        why = "The host has closed the room."
        self._refuse_for_a_while(live.room.seating.members, why)
        live.close(why)
        self.room(m.MAIN_ROOM)
        return 1

    def close(self) -> None:
        for live in list(self.rooms.values()):
            live.close()

    def _refuse_for_a_while(self, members: Iterable[Member], why: str) -> None:
        for token in filter(None, (member.token for member in members)):
            self._removed[token] = why
            self.loop.call_later(_REMOVED_FOR, self._removed.pop, token, None)

    def _close_an_unused_room(self) -> None:
        for name, live in self.rooms.items():
            if name != m.MAIN_ROOM and live.room.is_unused:
                live.close()
                return
        raise RefusalError(
            "full",
            f"This engine has its limit of {self.limits.max_rooms} rooms. "
            "Join one of them, or try again later.",
        )


class LiveRoom:
    """Runs a room on the event loop. An exception in it closes that room alone."""

    def __init__(self, name: str, lobby: Lobby, config: RoomConfig) -> None:
        recorder = lobby.recorder
        self.room: Room = (
            MatchRoom(name, config, partial(recorder.open_round, name) if recorder else None)
            if config.match.boards > 1
            else SoloRoom(name, config, self._open_journal if recorder else None)
        )
        self._lobby = lobby
        self._loop = lobby.loop
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due: int | None = None
        self._expiry: asyncio.TimerHandle | None = None
        self._skipped = 0
        self._serving = False
        self._closed = False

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
            if not self._closed:
                self._set_timers(now)

    def close(self, why: str | None = None) -> None:
        self.run(lambda room: room.close())
        self._remove(why)

    def _remove(self, why: str | None = None) -> None:
        if self._closed:
            return
        self._closed = True
        del self._lobby.rooms[self.room.name]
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
                self._expiry = self._loop.call_later(self._lobby.limits.room_timeout, self.close)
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
        assert self._lobby.recorder
        room = self.room
        assert isinstance(room, SoloRoom)
        number = room.playfield.number

        def on_rank(rank: m.Rank) -> None:
            with contextlib.suppress(RuntimeError):  # The event loop has closed.
                self._loop.call_soon_threadsafe(
                    self.run, lambda _: room.announce_rank(number, rank)
                )

        return self._lobby.recorder.open_journal(self.room.name, game, seed, participants, on_rank)
