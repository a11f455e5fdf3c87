"""The engine's rooms, for every open lobby and wall, over one connection."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from tetris_suite.client import ClientError, RoomInfo
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Feature, Phase, Role
from tetris_suite.screens import room_wording
from tetris_suite.web.engine import Engine
from tetris_suite.web.engine_link import EngineLink
from tetris_suite.web.errors import RefusalError, for_visitor
from tetris_suite.web.frames import Json
from tetris_suite.web.page_socket import PageSocket, to_json

_EVERY = 0.7
_GONE = RefusalError("unreachable", "The game server has gone. Ask the host whether it is running.")


def listing_hello(password: str | None, admin: str | None = None) -> m.Hello:
    return m.Hello(Role.SPECTATOR, password=password, listing=True, admin=admin)


def has_feature(link: EngineLink, feature: Feature) -> bool:
    return bool(link.core.welcome and feature in (link.core.welcome.features or ()))


class Directory:
    """If its connection is lost, it closes those of its pages, which then connect again."""

    def __init__(self, engine: Engine) -> None:
        self.link: EngineLink | None = None
        """None while no page needs it, and always on a quiz-protocol engine."""
        self.rooms: list[RoomInfo] = []
        self.on_rooms: Callable[[], None] = lambda: None
        self._engine = engine
        self._pages: set[PageSocket] = set()
        self._lobbies: dict[PageSocket, str] = {}
        """The pages that are sent the list, with the one that each was last sent."""
        self._listing = ""
        self._polling: asyncio.Task[None] | None = None

    async def add(self, page: PageSocket, password: str | None, is_lobby: bool) -> None:
        """Raises ClientError, also for a wrong password."""
        is_known = self.link and self.link.password in (None, password)
        if not is_known and await self._engine.is_extended():
            # A guess is the visitor's own, but the connection that lists the rooms is everyone's.
            if password or self.link:
                (await self._engine.join(listing_hello(password), page.visitor)).close()
            if not self.link:
                self._start_polling(await self._engine.join(listing_hello(password), None))
        self._pages.add(page)
        if is_lobby:
            self._lobbies[page] = ""
            if self.link:
                self._send_listing(page)
            else:
                page.send({"rooms": [], "kind": "quiz"})

    def remove(self, page: PageSocket) -> None:
        self._pages.discard(page)
        self._lobbies.pop(page, None)

    def _start_polling(self, link: EngineLink) -> None:
        if self.link or not link.view.extended:  # Another page may have been quicker.
            link.close()
        else:
            self.link, self._polling = link, asyncio.create_task(self._poll(link))

    async def _poll(self, link: EngineLink) -> None:
        try:
            while self._pages:
                self._note(link, await link.ask(m.Command("ROOMS")))
                await asyncio.sleep(_EVERY)
        except ClientError as error:
            for page in self._pages:
                page.refuse(for_visitor(error) if link.error else _GONE)
        finally:
            link.close()
            self.link, self.rooms, self._listing = None, [], ""

    def _note(self, link: EngineLink, answer: list[m.EngineMessage]) -> None:
        rooms = [line for line in answer if isinstance(line, RoomInfo)]
        self.rooms = rooms or [_only_room(link)]
        if not has_feature(link, Feature.LISTING):  # It counts us as a spectator.
            self.rooms[0] = replace(self.rooms[0], spectators=max(0, self.rooms[0].spectators - 1))
        self.on_rooms()
        if not self._lobbies:
            self._listing = ""
            return
        in_use = [*map(_room_data, filter(_is_in_use, self.rooms))]
        self._listing = to_json({"rooms": in_use, "kind": "rooms" if rooms else "one-room"})
        for page in self._lobbies:
            self._send_listing(page)

    def _send_listing(self, page: PageSocket) -> None:
        """A page that is still receiving one list skips the next."""
        if self._listing and self._lobbies[page] != self._listing and not page.is_behind:
            self._lobbies[page] = self._listing
            page.send_json(self._listing)


def _only_room(link: EngineLink) -> RoomInfo:
    """For an engine that ignores ROOMS."""
    seats, status = link.view.seats or m.Seats(), link.view.status
    counts = status.score or 0, status.rows or 0, status.level or 1
    who = seats.player, seats.chooser, seats.spectators
    return RoomInfo(m.MAIN_ROOM, *who, status.phase or Phase.WAITING, *counts)


def _is_in_use(room: RoomInfo) -> bool:
    """An engine keeps an empty room for a while."""
    return room.name == m.MAIN_ROOM or bool(room.spectators) or room_wording.is_occupied(room)


def _room_data(room: RoomInfo) -> Json:
    return {
        "name": room.name,
        "about": room_wording.about(room),
        "freeBoards": 0 if room.reserved else room_wording.free_boards(room),
        "needsChooser": room_wording.has_free_chooser_seat(room),
        "role": room_wording.usual_role(room),
        "settings": {
            "boards": room.boards,
            "duel": room.duel,
            "rules": room.rules,
            "mode": room.mode,
        },
    }
