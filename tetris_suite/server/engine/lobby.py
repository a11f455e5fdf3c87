"""An engine's rooms: finding them by name, making them within the limits, and closing them."""

import asyncio
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from tetris_suite.base.names import folded
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Feature, Role
from tetris_suite.records.recorder import Recorder
from tetris_suite.server.engine.addresses import Addresses
from tetris_suite.server.engine.hosting import Hosting
from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.engine.live_room import LiveRoom, Visitor
from tetris_suite.server.engine.password import PasswordCheck
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.member import Member, RefusalError

_SCORE_LISTS_AT_ONCE = 4
_TOKEN_REFUSED_FOR = 10
"""Seconds for which a removed client's token is refused, or it would just reconnect."""
_DESERTED_ROOMS_OF_A_KEY = 8
_DESERTED_ROOMS_WITHOUT_KEYS = 200
"""Clients without keys count as one visitor at their address, and may be a whole class."""


@dataclass
class Lobby:
    """All the rooms of one engine, and what their connections share."""

    loop: asyncio.AbstractEventLoop
    config: RoomConfig
    limits: Limits
    recorder: Recorder | None
    password: PasswordCheck | None = None
    admin_password: PasswordCheck | None = None
    hosting: Hosting = field(default_factory=Hosting)
    has_public_scores: bool = False

    def __post_init__(self) -> None:
        self.rooms: dict[str, LiveRoom] = {}
        """By the folded names under which they were made, oldest first."""
        self.addresses = Addresses(self.loop, self.limits)
        self.member_ids = itertools.count(1)
        self.score_lists = asyncio.Semaphore(_SCORE_LISTS_AT_ONCE)
        self._renamed: dict[str, LiveRoom] = {}
        self._refused_tokens: dict[str, str] = {}
        """Why the holder of each was removed."""
        self.room(m.MAIN_ROOM)

    def find(self, name: str) -> LiveRoom | None:
        key = folded(name)
        return self.rooms.get(key) or self._renamed.get(key)

    def room(self, name: str, config: RoomConfig | None = None) -> LiveRoom:
        """Find the room of this name, or make it whatever the limits."""
        if live := self.find(name):
            return live
        key, timeout = folded(name), self.limits.room_timeout
        self.rooms[key] = LiveRoom(
            m.MAIN_ROOM if key == m.MAIN_ROOM else name.strip(),
            config or self.config,
            self.loop,
            self.recorder,
            timeout,
            on_closed=partial(self._forget, key),
        )
        if key in self.hosting.hidden_rooms:
            self.rename(self.rooms[key])
        return self.rooms[key]

    def admit(self, person: Person) -> None:
        """Note that this person has joined a room."""
        self.hosting.admit(person)
        if self.hosting.is_crowded:
            rooms = [live.room for live in self.rooms.values()]
            self.hosting.forget_oldest({each.person.id for r in rooms for each in r.occupants})

    def room_for(self, hello: m.Hello, person: Person, visitor: Visitor) -> LiveRoom:
        """The room that it names. If there is none, it is made with the HELLO's settings."""
        if why := self._refused_tokens.get(hello.token or ""):
            raise RefusalError("removed", why)
        name = hello.room or ""
        if folded(name) in ("", m.MAIN_ROOM):
            return self.room(m.MAIN_ROOM)
        if live := self.find(name):
            is_fresh = not (live.room.has_game or live.room.expects_return)
            gives_way = is_fresh and live.room.seating.is_empty and hello.room_settings
            if not gives_way:
                if is_fresh and hello.role is Role.PLAYER:
                    self._close_deserted_rooms_of(visitor)  # This one may soon be another.
                return live
        config = self.config.updated(hello.room_settings)
        config.check_board(hello.board)
        if live:
            live.close()
        self._make_way_for(visitor)
        live = self.room(name, config)
        live.maker, live.visitor = person, visitor
        return live

    def listing(self) -> list[bytes]:
        return [live.listing for live in self.rooms.values()]

    def listing_welcome(self, is_admin: bool) -> list[m.EngineMessage]:
        """For a client that joins no room. STATUS tells a client that no more state follows."""
        more = [Feature.SCORES] * bool(self.recorder and self.recorder.store)
        more += [Feature.ADMIN] * is_admin
        first = self.config.welcome(Role.SPECTATOR, None, self.config.new_token(), *more)
        return [first, self.room(m.MAIN_ROOM).room.playfields[1].status]

    def rename(self, live: LiveRoom) -> None:
        """List a room under a number. Those in it can still reconnect by its old name."""
        names = (f"room {number}" for number in itertools.count(1))
        name = next(name for name in names if not self.find(name))
        self._renamed[name] = live
        live.run(lambda room: room.rename(name))

    def close_room(self, live: LiveRoom) -> None:
        """Close it for the admin. There is always a `main`, so that starts afresh."""
        why = "The host has closed the room."
        self.refuse_tokens(live.room.seating.members, why)
        live.close(why)
        self.room(m.MAIN_ROOM)

    def close(self) -> None:
        for live in list(self.rooms.values()):
            live.close()

    def refuse_tokens(self, members: Iterable[Member], why: str) -> None:
        for token in filter(None, (member.token for member in members)):
            self._refused_tokens[token] = why
            self.loop.call_later(_TOKEN_REFUSED_FOR, self._refused_tokens.pop, token, None)

    def _forget(self, key: str) -> None:
        gone = self.rooms.pop(key)
        self._renamed = {name: live for name, live in self._renamed.items() if live is not gone}

    def _close_deserted_rooms_of(self, visitor: Visitor) -> None:
        """Close as many as it takes for this visitor to be able to leave one more waiting."""
        if visitor.is_trusted and not visitor.key:
            return
        most = _DESERTED_ROOMS_OF_A_KEY if visitor.key else _DESERTED_ROOMS_WITHOUT_KEYS
        deserted = [r for r in self._others if r.visitor == visitor and r.room.is_deserted]
        deserted.sort(key=lambda live: live.room.has_game)  # Those without one go first.
        for live in deserted[: max(0, len(deserted) + 1 - most)]:
            live.close("Its player has left too many rooms waiting, so this one was closed.")

    @property
    def _others(self) -> list[LiveRoom]:
        """Every room but `main`."""
        return [live for key, live in self.rooms.items() if key != m.MAIN_ROOM]

    def _make_way_for(self, visitor: Visitor) -> None:
        """See that this visitor may have one more room, or raise RefusalError."""
        self._close_deserted_rooms_of(visitor)
        if not visitor.is_trusted:
            most = self.limits.max_rooms_per_address
            near = [r for r in self._others if r.visitor and r.visitor.address == visitor.address]
            if len(near) >= most:
                _close_an_unused_room(near, limit=f"{most} rooms from {visitor.address}")
        if len(self.rooms) >= self.limits.max_rooms:
            _close_an_unused_room(self._others, limit=f"{self.limits.max_rooms} rooms")


def _close_an_unused_room(rooms: Iterable[LiveRoom], limit: str) -> None:
    for live in rooms:
        if live.room.is_unused:
            live.close()
            return
    advice = "Join one of them, or try again later."
    raise RefusalError("full", f"This engine has its limit of {limit}. {advice}")
