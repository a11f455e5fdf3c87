"""The lobby finds an engine's rooms by name, makes them within the limits, and closes them.

Any client can make a room, just by naming it in HELLO, and a room outlives its clients so that they
can come back. So one client could fill the engine with rooms. There are three limits against that:
on all the rooms, on the rooms of one address, and on the deserted rooms of one key. At the first
two, a room in which nothing has been played is closed to make way, and only if there is none is the
client refused. At the third, the client's own oldest deserted room is closed.
"""

import asyncio
import itertools
from collections.abc import Iterable
from functools import partial

from tetris_suite.base.names import folded
from tetris_suite.core.game.person import Person
from tetris_suite.core.game.rebuilding import RebuiltGame
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ErrorCode, Feature, Role
from tetris_suite.core.rules.match_settings import SOLO
from tetris_suite.records.recorder import Recorder
from tetris_suite.server.engine.addresses import Accounts
from tetris_suite.server.engine.hosting import Hosting
from tetris_suite.server.engine.identity import Tenant
from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.engine.live_room import LiveRoom
from tetris_suite.server.engine.password import PasswordCheck
from tetris_suite.server.engine.room_files import RoomFiles
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.member import Member, RefusalError

_SCORE_SEARCHES_AT_ONCE = 4
_TOKEN_REFUSED_FOR = 10
"""A removed client's token is refused for this many seconds, or it would just reconnect."""
_DESERTED_ROOMS_OF_A_KEY = 8
_DESERTED_ROOMS_WITHOUT_KEYS = 200
"""Clients without keys count as one tenant at their address, and may be a whole class."""


class Lobby:
    """The lobby has all the rooms of one engine, and whatever else its connections share."""

    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        config: RoomConfig,
        limits: Limits,
        recorder: Recorder | None,
        *,
        password: PasswordCheck | None = None,
        admin_password: PasswordCheck | None = None,
        hosting: Hosting | None = None,
        room_files: RoomFiles | None = None,
        has_public_scores: bool = False,
    ) -> None:
        self.loop = loop
        self.config = config
        """The config of `main`. Every other room starts from it."""
        self.limits = limits
        self.recorder = recorder
        self.password = password
        self.admin_password = admin_password
        self.hosting = hosting or Hosting()
        self.has_public_scores = has_public_scores
        self.accounts = Accounts(loop, limits)
        self.member_ids = itertools.count(1)
        self.score_searches = asyncio.Semaphore(_SCORE_SEARCHES_AT_ONCE)
        self.rooms: dict[str, LiveRoom] = {}
        """The rooms by the folded names under which they were made, oldest first."""
        self._room_files = room_files
        self._renamed: dict[str, LiveRoom] = {}
        """The rooms that have been renamed, by their new names."""
        self._refused_tokens: dict[str, str] = {}
        """For each token that is refused, why its holder was removed."""
        self.room(m.MAIN_ROOM)

    # Finding and making rooms

    def find(self, name: str) -> LiveRoom | None:
        """Return the room that has this name, or had it before it was renamed."""
        key = folded(name)
        return self.rooms.get(key) or self._renamed.get(key)

    def room(self, name: str, config: RoomConfig | None = None) -> LiveRoom:
        """Return the room of this name. If there is none, make it, whatever the limits."""
        if live := self.find(name):
            return live
        key = folded(name)
        shown_name = m.MAIN_ROOM if key == m.MAIN_ROOM else name.strip()
        live = LiveRoom(
            shown_name,
            config or self.config,
            loop=self.loop,
            recorder=self.recorder,
            timeout=self.limits.room_timeout,
            on_change=partial(self._save, key),
            on_closed=partial(self._forget, key),
        )
        self.rooms[key] = live
        if key in self.hosting.hidden_rooms:
            self.rename(live)
        return live

    def room_for(self, hello: m.Hello, person: Person, tenant: Tenant) -> LiveRoom:
        """Return the room that a HELLO names, making it if need be, or raise RefusalError."""
        if why := self._refused_tokens.get(hello.token or ""):
            raise RefusalError(ErrorCode.REMOVED, why)
        name = hello.room or ""
        is_main = folded(name) in ("", m.MAIN_ROOM)
        # A client that reconnects may repeat its first HELLO, but then it has a token.
        if hello.new and not hello.token and (is_main or self.find(name)):
            why = "There is a room of that name already. Choose another name."
            raise RefusalError(ErrorCode.ROOM_EXISTS, why)
        if is_main:
            return self.room(m.MAIN_ROOM)

        existing = self.find(name)
        if existing and not _gives_way_to(existing, hello):
            if _is_fresh(existing) and hello.role is Role.PLAYER:
                # The room is about to become this tenant's, who may then desert it too.
                self._close_deserted_rooms_of(tenant)
            return existing

        # Wrong settings are refused before any room is closed for their sake.
        config = self.config.updated(hello.room_settings)
        config.check_board(hello.board)
        if existing:
            existing.close()
        self.make_way_for(tenant)
        live = self.room(name, config)
        live.maker = person
        live.tenant = tenant
        return live

    def make_room_to_play_on(
        self, name: str, rebuilt: RebuiltGame, person: Person, tenant: Tenant
    ) -> None:
        """Make a room that has this game on its board, or raise RefusalError."""
        self.make_way_for(tenant)
        config = self.config._replace(settings=rebuilt.game.settings, match=SOLO, players=1)
        live = self.room(name, config)
        live.maker = person
        live.tenant = tenant
        live.start_with(live.played_on(rebuilt), self.member_ids)

    def admit(self, person: Person) -> None:
        """Note that this person has joined a room."""
        self.hosting.admit(person)
        if self.hosting.is_crowded:
            present_ids: set[str] = set()
            for live in self.rooms.values():
                present_ids.update(member.person.id for member in live.room.occupants)
            self.hosting.forget_oldest(present_ids)

    # Clients that only list the rooms

    def listing(self) -> list[bytes]:
        """Return the ROOM line of each room."""
        return [live.listing for live in self.rooms.values()]

    def listing_welcome(self, *, is_admin: bool) -> list[m.EngineMessage]:
        """Return the first lines for a client that joins no room."""
        features = []
        if self.recorder and self.recorder.archive:
            features += [Feature.SCORES, Feature.REPLAYS, Feature.PLAY_ON]
        if is_admin:
            features.append(Feature.ADMIN)
        token = self.config.new_token()
        welcome = self.config.welcome(Role.SPECTATOR, token, more_features=features)
        # A client reads up to the first STATUS, so it needs one even without a room.
        status = self.room(m.MAIN_ROOM).room.playfields[1].status
        return [welcome, status]

    # Renaming and closing rooms

    def rename(self, live: LiveRoom) -> None:
        """List a room under a number. Its members can still reconnect by its old name."""
        number = 1
        while self._is_name_taken(f"room {number}"):
            number += 1
        name = f"room {number}"
        self._renamed[name] = live
        live.run(lambda room: room.rename(name))

    def _is_name_taken(self, key: str) -> bool:
        is_saved = self._room_files is not None and self._room_files.has_earlier(key)
        return is_saved or self.find(key) is not None

    def close_room(self, live: LiveRoom) -> None:
        """Close a room for the admin. If it is `main`, which always exists, that starts afresh."""
        why = "The host has closed the room."
        self.refuse_tokens(live.room.seating.members, why)
        live.close(why)
        self.room(m.MAIN_ROOM)

    def close(self) -> None:
        """Close every room, as the engine is stopping. Their files stay as they are now."""
        if self._room_files:
            self._room_files.finish()
        if self.recorder and self.recorder.archive:
            self.recorder.archive.is_stopping = True
        for live in list(self.rooms.values()):
            live.stop()

    def refuse_tokens(self, members: Iterable[Member], why: str) -> None:
        """Refuse these members for a few seconds, so that their clients stop reconnecting."""
        for member in members:
            if member.token:
                self._refused_tokens[member.token] = why
                self.loop.call_later(_TOKEN_REFUSED_FOR, self._stop_refusing, member.token)

    def _stop_refusing(self, token: str) -> None:
        self._refused_tokens.pop(token, None)

    def _save(self, key: str, live: LiveRoom) -> None:
        if self._room_files:
            self._room_files.save(key, live.record())

    def _forget(self, key: str) -> None:
        if self._room_files:
            self._room_files.delete(key)
        closed = self.rooms.pop(key)
        self._renamed = {name: live for name, live in self._renamed.items() if live is not closed}

    # The limits on rooms

    @property
    def _rooms_but_main(self) -> list[LiveRoom]:
        return [live for key, live in self.rooms.items() if key != m.MAIN_ROOM]

    def make_way_for(self, tenant: Tenant) -> None:
        """See that this tenant may have one more room, or raise RefusalError."""
        self._close_deserted_rooms_of(tenant)
        if not tenant.is_trusted:
            most = self.limits.max_rooms_per_address
            same_address = [
                live
                for live in self._rooms_but_main
                if live.tenant and live.tenant.address_name == tenant.address_name
            ]
            if len(same_address) >= most:
                _close_unused_room(same_address, limit=f"{most} rooms from {tenant.address_name}")
        if len(self.rooms) >= self.limits.max_rooms:
            _close_unused_room(self._rooms_but_main, limit=f"{self.limits.max_rooms} rooms")

    def _close_deserted_rooms_of(self, tenant: Tenant) -> None:
        """Close as many as it takes for this tenant to be able to desert one more."""
        if tenant.key_hash:
            most = _DESERTED_ROOMS_OF_A_KEY
        elif tenant.is_trusted:
            return
        else:
            most = _DESERTED_ROOMS_WITHOUT_KEYS
        deserted = [
            live for live in self._rooms_but_main if live.tenant == tenant and live.room.is_deserted
        ]
        # Rooms without a game go first, and otherwise the oldest.
        deserted.sort(key=lambda live: live.room.contest.has_game)
        excess = max(0, len(deserted) + 1 - most)
        for live in deserted[:excess]:
            live.close("Its player has left too many rooms waiting, so this one was closed.")


def _is_fresh(live: LiveRoom) -> bool:
    """Say whether the room holds nothing that anyone could come back for."""
    return not live.room.contest.has_game and not live.room.expects_return


def _gives_way_to(live: LiveRoom, hello: m.Hello) -> bool:
    """Say whether to make the room again: a HELLO has other settings, and nobody would miss it."""
    if not (hello.room_settings and _is_fresh(live) and live.room.seating.is_empty):
        return False
    # A client that is reconnecting repeats the room's own settings.
    return hello.room_settings != live.room.config.welcome(hello.role, "", board=1).room_settings


def _close_unused_room(rooms: Iterable[LiveRoom], limit: str) -> None:
    """Close the first of these rooms that is unused. If none is, refuse because of this limit."""
    for live in rooms:
        if live.room.is_unused:
            live.close()
            return
    advice = "Join one of them, or try again later."
    raise RefusalError(ErrorCode.FULL, f"This engine has its limit of {limit}. {advice}")
