"""The list of the engine's rooms, which all open lobbies and walls share.

While any such page is open, one connection asks the engine for its rooms again and again. The
lobbies are sent each list that differs from their last, and the wall is called to follow it.

Sharing a connection must not let a page in that the engine would have refused. If the gateway was
told the password, the page's guess has been judged already. If not, the guess goes to the engine on
a connection of its own, every time: the gateway never compares one visitor's guess with another's.
"""

import asyncio
from collections.abc import Callable

from tetris_suite.client import ClientError, RoomInfo, View
from tetris_suite.client.listing import ROOMS, Reply, without_listener
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ROLES, Phase, Role
from tetris_suite.screens import room_wording
from tetris_suite.screens.room_form import form_like
from tetris_suite.web.bot_offer import BOTS
from tetris_suite.web.config import GatewayConfig
from tetris_suite.web.engine import Engine
from tetris_suite.web.engine_link import AsyncEngineLink
from tetris_suite.web.messages import Json, PageRefusalError, RefusalCode, refusal_for, to_json
from tetris_suite.web.page_socket import PageSocket

_POLL_INTERVAL = 0.7
_ENGINE_HAS_GONE = "The game server has gone. Ask the host whether it is running."
_QUIZ_ROOM: Json = {
    "name": m.MAIN_ROOM,
    "about": (
        "This engine seats by order of arrival. "
        "Play if you are first, choose if second, else watch."
    ),
    "freeRoles": ROLES,
    "keptFor": (),
    "role": Role.PLAYER,
    "boards": (),
}
"""A quiz-protocol engine has one game, and cannot say which of its seats are free."""
_UNSEEN_ROOM = _QUIZ_ROOM | {
    "about": (
        "The game may start as soon as you join. "
        "If this engine seats by order of arrival, play if you are first, and choose if second."
    )
}
UNSEEN_ROOMS: Json = {"form": None, "rooms": [_UNSEEN_ROOM], "mayLook": True}
"""A lobby is sent this while the gateway has never connected to another team's engine."""


class Directory:
    """The directory polls the rooms. If it loses the engine, its pages have to connect again."""

    def __init__(self, engine: Engine, config: GatewayConfig) -> None:
        self.link: AsyncEngineLink | None = None
        """The link is None while no page needs it, and always on a quiz-protocol engine."""
        self.password: str | None = None
        """The link has joined with this password, which is borrowed from its first page."""
        self.on_rooms: Callable[[list[RoomInfo]], None] = lambda rooms: None
        self._engine = engine
        self._told_password = config.password
        self._bots = BOTS if config.limits.max_bots else None
        self._pages: set[PageSocket] = set()
        self._lobbies: dict[PageSocket, list[str]] = {}
        """Each lobby is kept with the listing that it was last sent."""
        self._listing: list[str] = []
        """The listing is in JSON: the form for a new room, the rooms in use, and the others."""
        self._polling: asyncio.Task[None] | None = None

    async def add(self, page: PageSocket, password: str | None) -> None:
        """Keep the list fresh for a page. Raise ClientError, as for a wrong password."""
        if self.link or await self._engine.is_extended():
            if self._needs_engine_to_judge(password):
                # A wrong guess must count against the visitor's address, and not the gateway's.
                trial = await self._engine.join_for_listing(password=password, visitor=page.visitor)
                trial.close()
            if not self.link:
                await self._start_polling(password)
        self._pages.add(page)

    def send_rooms_to(self, lobby: PageSocket) -> None:
        """Send the list to a page that has been added, now and whenever it changes."""
        self._lobbies[lobby] = []
        if self.link:
            self._send_listing(lobby)
        else:
            lobby.send({"form": None, "rooms": [_QUIZ_ROOM]})

    def remove(self, page: PageSocket) -> None:
        """Forget a page. The polling stops after the last one."""
        self._pages.discard(page)
        self._lobbies.pop(page, None)

    def _needs_engine_to_judge(self, guess: str | None) -> bool:
        if self._told_password:
            return False
        # A page without a guess may share a link that was opened without one.
        return guess is not None or self.password is not None

    async def _start_polling(self, password: str | None) -> None:
        link = await self._engine.join_for_listing(password=password)
        if self.link or not link.view.extended:
            # Another page was quicker, or another engine has taken the port.
            link.close()
            return
        self.link = link
        self.password = password
        self._polling = asyncio.create_task(self._poll(link))

    async def _poll(self, link: AsyncEngineLink) -> None:
        try:
            while self._pages:
                reply = await link.ask(ROOMS)
                self._on_reply(link, reply)
                await asyncio.sleep(_POLL_INTERVAL)
        except ClientError:
            refusal = PageRefusalError(RefusalCode.UNREACHABLE, _ENGINE_HAS_GONE)
            if link.error:
                refusal = refusal_for(link.error)
            for page in self._pages:
                page.refuse(refusal)
        finally:
            link.close()
            self.link = None
            self.password = None
            self._listing = []

    def _on_reply(self, link: AsyncEngineLink, reply: Reply) -> None:
        rooms = without_listener(reply.rooms or [_only_room(link.view)], link.core.welcome)
        self.on_rooms(rooms)
        if not self._lobbies:
            self._listing = []
            return
        # A new room starts from the host's own settings, which are those of the first room.
        form = form_like(rooms[0], self._bots).as_json() if reply.rooms else None
        in_use = [_room_data(room) for room in rooms if _is_in_use(room)]
        empty = [room.name for room in rooms if not _is_in_use(room)]
        parts = ({"form": form}, {"emptyRooms": empty}, {"rooms": in_use})
        self._listing = [to_json(part) for part in parts]
        for lobby in self._lobbies:
            self._send_listing(lobby)

    def _send_listing(self, lobby: PageSocket) -> None:
        if lobby.is_behind:
            return  # It is still receiving an earlier list, and can have the next one instead.
        for message in self._listing:
            if message not in self._lobbies[lobby]:
                lobby.send_json(message)
        self._lobbies[lobby] = self._listing


def _only_room(view: View) -> RoomInfo:
    """Describe the one game of an extended engine that ignores ROOMS, from a spectator's view."""
    seats = view.seats or m.Seats()
    return RoomInfo(
        m.MAIN_ROOM,
        player=seats.player,
        chooser=seats.chooser,
        spectators=seats.spectators,
        phase=view.status.phase or Phase.WAITING,
        score=view.status.score or 0,
        rows=view.status.rows or 0,
        level=view.status.level or 1,
    )


def _is_in_use(room: RoomInfo) -> bool:
    """Tell whether a lobby should show a room. An engine keeps an empty one for a while."""
    return room.name == m.MAIN_ROOM or room.spectators > 0 or room_wording.is_occupied(room)


def _room_data(room: RoomInfo) -> Json:
    free_roles = [Role.SPECTATOR]
    if room_wording.free_boards(room) and not room.reserved:
        free_roles.append(Role.PLAYER)
    if room_wording.has_free_chooser_seat(room):
        free_roles.append(Role.CHOOSER)
    return {
        "name": room.name,
        "about": room_wording.about(room),
        "freeRoles": free_roles,
        "keptFor": room.reserved or (),
        "role": room_wording.usual_role(room),
        "isMatch": not room_wording.is_solo(room),
        "boards": list(room_wording.boards_to_choose_for(room).items()),
    }
