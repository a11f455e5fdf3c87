"""Takes a spectator from room to room, and tells one whose room does not exist."""

import math
from collections.abc import Callable

from tetris_suite.base.setting_types import nearest
from tetris_suite.client import Client, ClientError, RoomInfo
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.protocol.messages import MAIN_ROOM
from tetris_suite.screens.match_wording import seated
from tetris_suite.screens.scene import Hint, Scene

_NOTE_TIME = 2.0
_STEPS = {"up": -1, "down": 1}


class RoomSwitcher:
    """`join` opens a spectator's connection to a room."""

    def __init__(self, client: Client, join: Callable[[str], Client]) -> None:
        self.client = client
        """The connection to the room that was last chosen."""
        self.note = ""
        self.deadline: float | None = None
        """When the scene last given will change by itself."""
        self._join = join
        self._is_missing = False
        self._nearest: str | None = None

    def check_name(self) -> None:
        """Joining has made the room, so it counts as missing if there is nothing else in it."""
        own = self.client.view.room
        if own in (None, MAIN_ROOM) or not self._is_vacant() or not (names := self._names()):
            return
        self._is_missing, self._nearest = own not in names, nearest(own or "", names)

    def on_key(self, key: str) -> None:
        own = self.client.view.room or MAIN_ROOM
        if key == "enter" and self._is_missing and self._nearest:
            self._go_to(self._nearest, f"Room {self._nearest}")
        elif key in _STEPS and (names := self._names()) is not None:
            order = sorted({own, *names})
            room = order[(order.index(own) + _STEPS[key]) % len(order)]
            if room == own:
                self._say("There is no other room")
            else:
                self._go_to(room, f"Room {room}, {names.index(room) + 1} of {len(names)}")

    def apply(self, scene: Scene, now: float) -> Scene:
        if self.deadline == math.inf:
            self.deadline = now + _NOTE_TIME
        elif self.deadline and now >= self.deadline:
            self.note, self.deadline = "", None
        self._is_missing = self._is_missing and self._is_vacant()
        room, notes = scene.view.room, (self.note,) * bool(self.note)
        if not (page := scene.page):
            is_unnamed = scene.view.boards > 1 and room not in (None, MAIN_ROOM)
            return scene._replace(notes=scene.notes + notes, heading=f"Room {room}" * is_unnamed)
        if self._is_missing:
            lines = ["If a player makes it, its game will show here."]
            if self._nearest:
                lines.insert(0, f"Did you mean {self._nearest}?")
                page = page._replace(keys=(Hint(("enter",), "go there"),), invitations=())
            page = page._replace(title=f"There is no room {room}", lines=tuple(lines))
        elif room not in (None, MAIN_ROOM):
            page = page._replace(title=f"{page.title} in room {room}")
        return scene._replace(page=page._replace(lines=page.lines + notes))

    def _is_vacant(self) -> bool:
        view = self.client.view
        return view.status.phase == Phase.WAITING and not any(seated(view).values())

    def _names(self) -> list[str] | None:
        """Of the rooms worth a look, in order. None if the engine's list was not whole."""
        try:
            rooms = self.client.rooms()
        except ClientError:
            self._say("The engine did not list its rooms")
            return None
        return sorted({room.name for room in rooms if self._is_in_use(room)})

    def _is_in_use(self, room: RoomInfo) -> bool:
        """An engine keeps an empty room for a while, also one that a typing error made."""
        watching = room.spectators - (room.name == self.client.view.room)
        people = room.player, room.chooser, *(room.players or ()), watching > 0
        return room.name == MAIN_ROOM or room.phase != Phase.WAITING or any(people)

    def _go_to(self, room: str, note: str) -> None:
        try:
            client = self._join(room)
        except ClientError as error:
            self._say(f"Cannot join {room}: {error}")
        else:
            self.client.close()
            self.client, self._is_missing = client, False
            self._say(note)

    def _say(self, note: str) -> None:
        self.note, self.deadline = note, math.inf
