"""This module lists an engine's rooms as they change, and has a form for a new one.

Each way into a room is a `tetris ui` command. An engine that has a password shows no rooms without
it, so the lobby may first have to ask for that.
"""

import itertools
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.names import find_name, login_name
from tetris_suite.base.setting_types import did_you_mean, nearest
from tetris_suite.base.sockets import PASSWORD_VARIABLE
from tetris_suite.client import RoomInfo
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.messages import MAIN_ROOM
from tetris_suite.launcher.specs import ConsoleSpec
from tetris_suite.screens import room_wording
from tetris_suite.screens.room_form import FormField, GameKind, room_form
from tetris_suite.terminal.menu.game_form import FormScreen, usual_look
from tetris_suite.terminal.menu.room_watcher import RoomWatcher
from tetris_suite.terminal.menu.screen import Menu, MenuRow, MenuScreen, Shortcut, TextBox

_VERBS = {Role.PLAYER: "play", Role.CHOOSER: "choose", Role.SPECTATOR: "watch"}
"""The first letter of each verb is the key that takes that role."""
_HEADINGS = ("Room", "Free seats", "Players", "Game", "Score", "State", "Watching")
_LONGEST_PASSWORD = 256


class LobbyScreen(MenuScreen):
    """The lobby has a row for each room.

    Each console that it starts is `console`, with the engine, a role and a room filled in. The
    cursor starts on the room named `room`.
    """

    def __init__(
        self, menu: Menu, watcher: RoomWatcher, *, console: ConsoleSpec, room: str | None = None
    ) -> None:
        super().__init__(menu)
        self.title = f"Rooms at {watcher.destination.address}"
        self.watcher = watcher
        if watcher.destination.url:
            self._console = console._replace(host=watcher.destination.url)
        else:
            self._console = console._replace(
                host=watcher.destination.host, port=watcher.destination.port
            )
        self._wanted_room = room
        self._password = TextBox(longest=_LONGEST_PASSWORD, is_secret=True)
        self._rooms: list[RoomInfo] = []
        """The rows show this list. The watcher's own may be replaced at any moment."""
        if not watcher.needs_password:
            self._start_listing()
        elif watcher.destination.password:
            menu.message = "That password is wrong."

    def while_shown(self, redraw: Callable[[], None]) -> AbstractContextManager[object]:
        return self.watcher.watching(on_change=redraw)

    def rows(self) -> list[MenuRow]:
        if self.watcher.needs_password:
            self.headings = ()
            self.verb = "done"
            about = "This engine needs a password."
            return [
                MenuRow(["Password"], about, on_enter=self._try_password, text_box=self._password)
            ]

        self._take_latest_rooms()
        self.headings = _HEADINGS
        self.when_empty = f"{self.watcher.problem} Trying again..."
        selected = self._selected_room
        if selected:
            self.verb = _VERBS[self._usual_role(selected)]
        return [self._row_of(room) for room in self._rooms]

    def shortcuts(self) -> list[Shortcut]:
        room = self._selected_room
        if self.watcher.needs_password or room is None:
            return []
        shortcuts = []
        # A seat that looks taken may be kept for this very user, so the engine decides.
        for role, verb in _VERBS.items():
            if room.duel and role == Role.CHOOSER:
                continue
            shortcuts.append(Shortcut(verb[0], verb, partial(self._join, room, role)))
        shortcuts.append(Shortcut("n", "new room", self._open_new_room))
        return shortcuts

    def console_for(self, room: str, role: str, rules: str | None) -> ConsoleSpec:
        """Return the console that takes this role in a room which has these rules."""
        settings = {**usual_look(self.menu.config, rules), **self._console.settings}
        room_option = None if room == MAIN_ROOM else room
        return self._console._replace(role=role, room=room_option, settings=settings)

    def _join(self, room: RoomInfo, role: Role) -> None:
        console = self.console_for(room.name, role, room.rules)
        if role == Role.CHOOSER and (boards := room_wording.boards_to_choose_for(room)):
            self.menu.open(WhosePiecesScreen(self.menu, console, boards))
        else:
            self.menu.run(console.argv())

    @property
    def _selected_room(self) -> RoomInfo | None:
        if not self._rooms:
            return None
        return self._rooms[max(0, min(self.cursor, len(self._rooms) - 1))]

    def _usual_role(self, room: RoomInfo) -> Role:
        own_name = self.menu.config.preferences.name or login_name()
        if own_name and find_name(own_name, room.reserved or ()):
            return Role.PLAYER  # A seat is kept for this user's return.
        return room_wording.usual_role(room)

    def _row_of(self, room: RoomInfo) -> MenuRow:
        cells = [
            room.name,
            _free_seats(room) or "-",
            room_wording.players(room) or "-",
            room_wording.game(room),
            room_wording.score(room) or "-",
            room.phase,
            str(room.spectators),
        ]
        console = self.console_for(room.name, self._usual_role(room), room.rules)
        return MenuRow(cells, room_wording.about(room), console.argv())

    def _take_latest_rooms(self) -> None:
        """Take the watcher's list. The cursor stays on its room as others come and go."""
        latest = self.watcher.rooms
        if latest is self._rooms:
            return
        selected = self._selected_room
        self._rooms = latest
        names = [room.name for room in latest]
        if selected and selected.name in names:
            self.cursor = names.index(selected.name)

    def _open_new_room(self) -> None:
        self.menu.open(NewRoomForm(self))

    def _try_password(self) -> None:
        self.watcher.destination = self.watcher.destination._replace(password=self._password.text)
        self._password.text = ""
        self.watcher.look()
        if self.watcher.needs_password:
            raise TetrisError("That password is wrong. Try again.")
        self._start_listing()

    def _start_listing(self) -> None:
        # A password on a console's command line would be shown here, and by `ps`.
        self.menu.env[PASSWORD_VARIABLE] = self.watcher.destination.password or ""
        self._take_latest_rooms()
        if self._wanted_room:
            self._select_room(self._wanted_room)

    def _select_room(self, wanted: str) -> None:
        """Put the cursor on a room. If there is none, say so, and go to the nearest name."""
        names = [room.name for room in self._rooms]
        name = find_name(wanted, names)
        if name is None:
            advice = did_you_mean(wanted, names) or "."
            self.menu.message = f"There is no room {wanted}{advice}"
            name = nearest(wanted, names)
        if name:
            self.cursor = names.index(name)


def _free_seats(room: RoomInfo) -> str:
    """Return what a newcomer can do in a solo room, or how many boards of a match are free."""
    free_boards = room_wording.free_boards(room)
    if not room_wording.is_solo(room):
        return f"{free_boards} of {room.boards}" if free_boards else ""
    verbs = []
    if free_boards:
        verbs.append(_VERBS[Role.PLAYER])
    if room_wording.has_free_chooser_seat(room):
        verbs.append(_VERBS[Role.CHOOSER])
    return ", ".join(verbs)


class WhosePiecesScreen(MenuScreen):
    """This screen asks a match's chooser for one of `boards`, which gives their players' names."""

    title = "Whose pieces will you pick?"
    verb = "choose"

    def __init__(self, menu: Menu, console: ConsoleSpec, boards: Mapping[int, str]) -> None:
        super().__init__(menu)
        self._console = console
        self._boards = boards

    def rows(self) -> list[MenuRow]:
        rows = []
        for board, player in self._boards.items():
            command = self._console._replace(board=board).argv()
            rows.append(MenuRow([player], command=command, on_enter=partial(self._join, command)))
        return rows

    def _join(self, command: list[str]) -> None:
        self.menu.run(command)
        self.menu.back()


class NewRoomForm(FormScreen):
    """This form makes a room, by starting a console that asks for one with these settings."""

    title = "New room"
    verb = "create"

    def __init__(self, lobby: LobbyScreen) -> None:
        super().__init__(lobby.menu)
        self._lobby = lobby
        self._form = room_form()
        self._name = TextBox()

    def fields(self) -> list[FormField]:
        return [self._form.game, *self.applying(self._kind.fields)]

    def command(self) -> list[str]:
        answers = {field.name: self.answer(field) for field in self.applying(self._kind.fields)}
        role = answers.pop("role")
        console = self._lobby.console_for(self._room_name, role, answers["rules"])
        return console._replace(new_room=self._kind.settings | answers, makes_room=True).argv()

    def rows(self) -> list[MenuRow]:
        start, *fields = super().rows()
        about = "" if self._name.text else f"Type a name, or leave it to be {self._room_name}."
        name = start._replace(cells=["Name"], about=about, text_box=self._name)
        return [row._replace(on_enter=self._create) for row in (name, *fields)]

    @property
    def _kind(self) -> GameKind:
        return self._form.kinds[self.answer(self._form.game)]

    @property
    def _room_name(self) -> str:
        """This is the name that was typed, or else the first of room1, room2... that is free."""
        typed = self._name.text.strip()
        if typed:
            return typed
        numbered = (f"room{number}" for number in itertools.count(1))
        return next(name for name in numbered if not self._room_called(name))

    def _room_called(self, name: str) -> str | None:
        """Return the engine's spelling of a room's name, or None if it has no such room."""
        return find_name(name, [room.name for room in self._lobby.watcher.rooms])

    def _create(self) -> None:
        existing = self._room_called(self._room_name)
        if existing:
            raise TetrisError(f"There is a room {existing} already. Give another name.")
        self.menu.run(self.command())
        self.menu.back()
