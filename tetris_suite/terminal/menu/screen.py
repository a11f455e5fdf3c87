"""What a screen is made of, and what keys do on it. Nothing here touches the terminal."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.paths import config_file
from tetris_suite.base.text import printable
from tetris_suite.terminal.config.settings_file import config_of, load
from tetris_suite.terminal.console.canvas import Line
from tetris_suite.terminal.console.style import Style

_PAGE = 10
_CURSOR_KEYS = {"pageup": -_PAGE, "pagedown": _PAGE, "home": -(2**31), "end": 2**31}


@dataclass
class Field:
    """A line of text that the user types."""

    text: str = ""
    longest: int = 64
    is_secret: bool = False

    def type(self, text: str) -> None:
        self.text = (self.text + printable(text.strip("\r\n")))[: self.longest]


class Row(NamedTuple):
    cells: Sequence[str]
    """With `step`, the last is a value to change; a `field` comes after them."""
    about: str = ""
    command: Sequence[str] = ()
    """The arguments of the `tetris` command that Enter runs."""
    enter: Callable[[], object] | None = None
    """What Enter does, in place of running the command."""
    step: Callable[[int], object] | None = None
    field: Field | None = None


class Shortcut(NamedTuple):
    """A key that is named at the foot of the screen. With no `action`, it has its usual one."""

    key: str
    label: str
    action: Callable[[], object] | None = None


class Panel(NamedTuple):
    """A box beside the rows, or else below them. `key` is pressed by a click on it."""

    title: str
    lines: Sequence[Line]
    key: str | None = None


class Screen:
    title = ""
    verb = "select"
    """What Enter does."""
    headings: Sequence[str] = ()
    """Of a table. Columns at its end are left out if the window is narrow."""
    when_empty = ""
    has_logo = False

    def __init__(self, menu: "Menu") -> None:
        self.menu = menu
        self.cursor = self.first_shown = 0
        self.on_next_key: Callable[[str], object] | None = None

    def rows(self) -> list[Row]:
        raise NotImplementedError

    def shortcuts(self) -> list[Shortcut]:
        return []

    def panel(self, style: Style) -> Panel | None:
        return None

    def while_shown(self, redraw: Callable[[], None]) -> AbstractContextManager[object]:
        """For the first screen. It is left while a command has the terminal."""
        return nullcontext()

    def selected(self) -> Row:
        rows = self.rows() or [Row(())]
        self.cursor = max(0, min(self.cursor, len(rows) - 1))
        return rows[self.cursor]


class Menu:
    """The open screens, the last on top. `options` are those of our own command line."""

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        self._options = dict(options or {})
        path = self._options.pop("config", None)
        self._path = None if path is None else Path(path).expanduser()
        self.screens: list[Screen] = []
        self.message = ""
        """Shown until the next key."""
        self.command: Sequence[str] = ()
        """To be run now."""
        self.env: dict[str, str] = {}
        self.load_config()

    @property
    def screen(self) -> Screen:
        return self.screens[-1]

    def load_config(self) -> None:
        try:
            self.config, self.config_error = load(self._path, self._options), ""
        except TetrisError as error:
            self.config = config_of(config_file(), {}, {})
            self.config_error = f"No game can start until this is fixed: {error}"

    def open(self, screen: Screen) -> None:
        self.screens.append(screen)

    def back(self) -> None:
        self.screens.pop()

    def run(self, command: Sequence[str]) -> None:
        self.command = command

    def do(self, action: Callable[[], object]) -> None:
        self.message = ""
        try:
            action()
        except TetrisError as error:
            self.message = str(error)

    def press(self, key: str) -> None:
        """`key` is a character, or a name as in config.toml."""
        self.do(lambda: self._press(key))

    def _press(self, key: str) -> None:
        screen, row = self.screen, self.screen.selected()
        shortcuts = {s.key: s.action for s in screen.shortcuts()}
        if take := screen.on_next_key:
            screen.on_next_key = None
            if key != "escape":
                take(key)
        elif row.field and len(key) == 1:
            row.field.type(key)
        elif row.field and key in ("backspace", "c-u"):
            row.field.text = row.field.text[:-1] if key == "backspace" else ""
        elif action := shortcuts.get(key.lower()):
            action()
        elif key in ("up", "down", "tab"):
            screen.cursor = (screen.cursor + (-1 if key == "up" else 1)) % (len(screen.rows()) or 1)
        elif key in _CURSOR_KEYS:
            screen.cursor += _CURSOR_KEYS[key]
        elif key in ("left", "right") and row.step:
            row.step(-1 if key == "left" else 1)
        elif key == "enter" and row.enter:
            row.enter()
        elif key == "enter" and row.step and not row.command:
            row.step(1)
        elif key == "enter":
            self.run(row.command)
        elif key == "escape":
            self.back()
        elif key.lower() in ("q", "й"):  # One key, on Latin and on Cyrillic keyboards.
            self.screens.clear()


class Prompt(Screen):
    """Asks for one line of text."""

    verb = "done"

    def __init__(
        self, menu: Menu, title: str, about: str, field: Field, on_done: Callable[[str], object]
    ) -> None:
        super().__init__(menu)
        self.title, self._about, self._field, self._on_done = title, about, field, on_done

    def rows(self) -> list[Row]:
        return [Row((), self._about, enter=self._finish, field=self._field)]

    def _finish(self) -> None:
        self._on_done(self._field.text)
        self.menu.back()


def stepped(values: Sequence[Any], value: object, step: int) -> Any:
    """The next of these values in that direction, round and round."""
    return values[(values.index(value) + step) % len(values)] if value in values else values[0]
