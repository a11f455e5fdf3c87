"""Take a spectator from room to room, and tell one whose room does not exist.

Joining a room makes it, so a mistyped name gives no error, only an empty room. The switcher calls a
room missing if nobody else is in it, and offers the room with the nearest name.
"""

import math
from collections.abc import Callable

from tetris_suite.base.setting_types import nearest
from tetris_suite.client import Client, ClientError, RoomInfo
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.protocol.messages import MAIN_ROOM
from tetris_suite.screens.match_wording import seated
from tetris_suite.screens.scene import Hint, Page, Scene

_NOTE_TIME = 2.0
_NOT_YET_SHOWN = math.inf
"""A note has this deadline until a scene shows it."""
_STEPS = {"up": -1, "down": 1}


class RoomSwitcher:
    """A switcher holds a spectator's connection. `join` opens one to another room."""

    def __init__(self, client: Client, join: Callable[[str], Client]) -> None:
        self.client = client
        """The connection to the room that was last chosen."""
        self.note = ""
        """A brief word on what the last key did."""
        self.deadline: float | None = None
        """When the note goes."""
        self._join = join
        self._is_missing = False
        self._nearest: str | None = None

    def check_name(self) -> None:
        """Find out whether the room that was asked for is missing."""
        own = self.client.view.room
        if own is None or own == MAIN_ROOM or not self._is_vacant():
            return
        if names := self._names_in_use():
            self._is_missing = own not in names
            self._nearest = nearest(own, names)

    def on_key(self, key: str) -> None:
        """Go to the next room for an arrow, or to the nearest name for Enter."""
        if key == "enter" and self._is_missing and self._nearest:
            self._go_to(self._nearest, note=f"Room {self._nearest}")
        elif key in _STEPS:
            self._step(_STEPS[key])

    def apply(self, scene: Scene, now: float) -> Scene:
        """Add the room's name and the note to a scene."""
        if self.deadline == _NOT_YET_SHOWN:
            self.deadline = now + _NOTE_TIME
        elif self.deadline and now >= self.deadline:
            self.note = ""
            self.deadline = None
        if self._is_missing and not self._is_vacant():
            self._is_missing = False

        room = scene.view.room
        has_name = room not in (None, MAIN_ROOM)
        notes = (self.note,) if self.note else ()
        page = scene.page
        if page is None:
            # A single board has its room's name as its label. A match's boards have players' names.
            heading = f"Room {room}" if has_name and scene.view.boards > 1 else ""
            return scene._replace(notes=scene.notes + notes, heading=heading)
        if self._is_missing:
            page = self._as_missing(page, room)
        elif has_name:
            page = page._replace(title=f"{page.title} in room {room}")
        return scene._replace(page=page._replace(lines=page.lines + notes))

    def _as_missing(self, page: Page, room: str | None) -> Page:
        lines = ["If a player makes it, its game will show here."]
        if self._nearest:
            lines.insert(0, f"Did you mean {self._nearest}?")
            page = page._replace(keys=(Hint(("enter",), "go there"),), invitations=())
        return page._replace(title=f"There is no room {room}", lines=tuple(lines))

    def _step(self, step: int) -> None:
        own = self.client.view.room or MAIN_ROOM
        names = self._names_in_use()
        if names is None:
            return
        order = sorted({own, *names})
        room = order[(order.index(own) + step) % len(order)]
        if room == own:
            self._say("There is no other room")
        else:
            self._go_to(room, note=f"Room {room}, {names.index(room) + 1} of {len(names)}")

    def _go_to(self, room: str, *, note: str) -> None:
        try:
            client = self._join(room)
        except ClientError as error:
            self._say(f"Cannot join {room}: {error}")
            return
        self.client.close()
        self.client = client
        self._is_missing = False
        self._say(note)

    def _say(self, note: str) -> None:
        self.note = note
        self.deadline = _NOT_YET_SHOWN

    def _is_vacant(self) -> bool:
        view = self.client.view
        return view.status.phase == Phase.WAITING and not any(seated(view).values())

    def _names_in_use(self) -> list[str] | None:
        """Return the sorted names of the rooms worth a look, or None if the list was not whole."""
        try:
            rooms = self.client.rooms()
        except ClientError:
            self._say("The engine did not list its rooms")
            return None
        return sorted({room.name for room in rooms if self._is_in_use(room)})

    def _is_in_use(self, room: RoomInfo) -> bool:
        """Tell a room with a game or people from an empty one, which an engine keeps a while."""
        if room.name == MAIN_ROOM or room.phase != Phase.WAITING:
            return True
        other_spectators = room.spectators
        if room.name == self.client.view.room:
            other_spectators -= 1
        return other_spectators > 0 or any((room.player, room.chooser, *(room.players or ())))
