"""The engine's rooms, for every open lobby and wall, over one connection."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from tetris_suite.client import ClientError, RoomInfo
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.enums import Feature, Phase, Role
from tetris_suite.scene import room_wording
from tetris_suite.web.engine import Engine
from tetris_suite.web.engine_link import EngineLink
from tetris_suite.web.errors import RefusalError, for_visitor
from tetris_suite.web.frames import Json
from tetris_suite.web.page_socket import PageSocket, to_json

_EVERY = 0.7
_MAX_ROOMS = 1000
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
        self._pages: dict[PageSocket, bool] = {}
        """Whether each is a lobby, which is sent the list."""
        self._listing = ""
        self._polling: asyncio.Task[None] | None = None

    async def add(self, page: PageSocket, password: str | None, is_lobby: bool) -> None:
        """Raises ClientError, also for a wrong password."""
        is_known = self.link and self.link.password in (None, password)
        if not is_known and await self._engine.is_extended():
            link = await self._engine.join(listing_hello(password))
            if self.link or not link.view.extended:
                link.close()
            else:
                self.link, self._polling = link, asyncio.create_task(self._poll(link))
        self._pages[page] = is_lobby
        if is_lobby and not self.link:
            page.send({"rooms": [], "kind": "quiz"})
        elif is_lobby and self._listing:
            page.send_json(self._listing)

    def remove(self, page: PageSocket) -> None:
        self._pages.pop(page, None)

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
        rooms = [line for line in answer if isinstance(line, RoomInfo)][:_MAX_ROOMS]
        self.rooms = rooms or [_only_room(link)]
        if not has_feature(link, Feature.LISTING):  # It counts us as a spectator.
            self.rooms[0] = replace(self.rooms[0], spectators=max(0, self.rooms[0].spectators - 1))
        self.on_rooms()
        if any(self._pages.values()):
            kind = "rooms" if rooms else "one-room"
            listing = to_json(
                {"rooms": [*map(_room_data, filter(_is_in_use, self.rooms))], "kind": kind}
            )
            for page, is_lobby in self._pages.items() if listing != self._listing else ():
                if is_lobby:
                    page.send_json(listing)
            self._listing = listing
        else:
            self._listing = ""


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
