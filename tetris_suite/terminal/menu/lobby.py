"""An engine's rooms, live. Each way into one is a `tetris ui` command."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.names import find_name, folded
from tetris_suite.base.setting_types import did_you_mean, nearest
from tetris_suite.base.sockets import PASSWORD_VARIABLE, format_address
from tetris_suite.client import RoomInfo
from tetris_suite.core.protocol.enums import Duel, Role
from tetris_suite.core.protocol.messages import MAIN_ROOM
from tetris_suite.core.rules.match_settings import MAX_BOARDS
from tetris_suite.screens import room_wording
from tetris_suite.terminal.menu.game_form import (
    MATCHES,
    RULES,
    GameForm,
    Option,
    mode_for,
    modern_look,
    numbers,
)
from tetris_suite.terminal.menu.room_watcher import RoomWatcher
from tetris_suite.terminal.menu.screen import Field, Menu, Row, Screen, Shortcut

_VERBS = {Role.PLAYER: "play", Role.CHOOSER: "choose", Role.SPECTATOR: "watch"}
_GAME = Option("duel", "Game", {"solo": "solo: One board, with a seat for a chooser.", **MATCHES})
_ROLE = Option(
    "role",
    "You",
    {
        Role.PLAYER: "play: You take a board.",
        Role.CHOOSER: "choose: You pick the pieces, and someone else plays.",
        Role.SPECTATOR: "watch: You leave the seats to others.",
    },
)


class Lobby(Screen):
    """`console_options` are passed on to each console. The cursor starts on `room`."""

    def __init__(
        self, menu: Menu, watcher: RoomWatcher, room: str | None, console_options: Sequence[str]
    ) -> None:
        super().__init__(menu)
        self.title = f"Rooms at {format_address(watcher.host, watcher.port)}"
        self.watcher, self._console_options, self._wanted = watcher, console_options, room
        self._password = Field(longest=256, is_secret=True)
        self._rooms: list[RoomInfo] = []
        if not watcher.needs_password:
            self._enter()
        elif watcher.password:
            menu.message = "That password is wrong."

    def while_shown(self, redraw: Callable[[], None]) -> AbstractContextManager[object]:
        return self.watcher.watching(redraw)

    def rows(self) -> list[Row]:
        if self.watcher.needs_password:
            self.headings, self.verb, about = (), "done", "This engine needs a password."
            return [Row(["Password"], about, enter=self._try_password, field=self._password)]
        self._refresh()
        self.headings = ("Room", "Free seats", "Players", "Game", "Score", "State", "Watching")
        self.when_empty = f"{self.watcher.problem} Trying again..."
        if room := self._room:
            self.verb = _VERBS[room_wording.usual_role(room)]
        return [
            Row(
                _cells(room),
                room_wording.about(room),
                self.join(room.name, room_wording.usual_role(room), room.rules),
            )
            for room in self._rooms
        ]

    def shortcuts(self) -> list[Shortcut]:
        if self.watcher.needs_password or not (room := self._room):
            return []
        # A seat that looks taken may be kept for this very user, so the engine decides.
        keys = [
            Shortcut(verb[0], verb, partial(self.menu.run, self.join(room.name, role, room.rules)))
            for role, verb in _VERBS.items()
            if not (room.duel and role == Role.CHOOSER)
        ]
        return [*keys, Shortcut("n", "new room", lambda: self.menu.open(NewRoom(self)))]

    def join(self, room: str, role: str, rules: str | None) -> list[str]:
        where = ["--host", self.watcher.host, "--port", str(self.watcher.port)]
        where += [f"--room={room}"] * (room != MAIN_ROOM)
        look = modern_look(self.menu.config, rules)
        return ["ui", "--role", role, *where, *look, *self._console_options]

    @property
    def _room(self) -> RoomInfo | None:
        return self._rooms[max(0, min(self.cursor, len(self._rooms) - 1))] if self._rooms else None

    def _refresh(self) -> None:
        """The cursor stays on its room as others come and go."""
        room, rooms = self._room, self.watcher.rooms
        if rooms is not self._rooms:
            self._rooms, names = rooms, [each.name for each in rooms]
            self.cursor = names.index(room.name) if room and room.name in names else self.cursor

    def _try_password(self) -> None:
        self.watcher.password, self._password.text = self._password.text, ""
        self.watcher.look()
        if self.watcher.needs_password:
            raise TetrisError("That password is wrong. Try again.")
        self._enter()

    def _enter(self) -> None:
        self.menu.env[PASSWORD_VARIABLE] = self.watcher.password or ""
        self._refresh()
        names = [room.name for room in self._rooms]
        if not self._wanted:
            return
        name = find_name(self._wanted, names)
        if name is None:
            hint = did_you_mean(self._wanted, names) or "."
            self.menu.message = f"There is no room {self._wanted}{hint}"
        if name := name or nearest(self._wanted, names):
            self.cursor = names.index(name)


class NewRoom(GameForm):
    title = "New room"
    verb = "create"

    def __init__(self, lobby: Lobby) -> None:
        super().__init__(lobby.menu)
        self._lobby = lobby
        self._name = Field()

    def options(self) -> list[Option]:
        game = self.value(_GAME)
        is_solo = game == "solo"
        roles = {
            role: text for role, text in _ROLE.values.items() if is_solo or role != Role.CHOOSER
        }
        boards = numbers("boards", "Players", "The number of boards.", range(2, MAX_BOARDS + 1), 2)
        rounds = 1 if game == "turns" else 2
        first_to = numbers("first-to", "First to", "Rounds needed to win.", range(1, 8), rounds)
        return [
            _GAME,
            *[boards] * (game == Duel.NONE),
            RULES,
            mode_for(game),
            *[first_to] * (not is_solo),
            _ROLE._replace(values=roles),
        ]

    def command(self) -> list[str]:
        values = self.values()
        if values["duel"] == "solo":
            values |= {"duel": Duel.NONE, "boards": "1"}
        join = self._lobby.join(self._room_name, values.pop("role"), values["rules"])
        return [*join, *(word for name, value in values.items() for word in (f"--{name}", value))]

    def rows(self) -> list[Row]:
        first, *rows = super().rows()
        about = f"Type a name, or leave it to be {self._room_name}." * (not self._name.text)
        first = first._replace(cells=["Name"], about=about, field=self._name)
        return [row._replace(enter=self._create) for row in (first, *rows)]

    @property
    def _room_name(self) -> str:
        taken = {folded(room.name) for room in self._lobby.watcher.rooms}
        spare = (f"room{number}" for number in range(1, len(taken) + 2))
        return self._name.text.strip() or next(name for name in spare if name not in taken)

    def _create(self) -> None:
        if name := find_name(self._room_name, [room.name for room in self._lobby.watcher.rooms]):
            raise TetrisError(f"There is a room {name} already. Give another name.")
        self.menu.run(self.command())
        self.menu.back()


def _cells(room: RoomInfo) -> list[str]:
    boards, is_solo = room_wording.free_boards(room), (room.boards or 1) == 1
    if is_solo:
        seats = ", ".join(["play"] * boards + ["choose"] * room_wording.has_free_chooser_seat(room))
    else:
        seats = f"{boards} of {room.boards}" * bool(boards)
    counts = str(room.score), room.phase, str(room.spectators)
    return [
        room.name,
        seats or "-",
        room_wording.players(room) or "-",
        room_wording.game(room),
        *counts,
    ]
