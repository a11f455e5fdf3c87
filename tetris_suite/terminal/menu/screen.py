"""This module says what a screen of the menu is made of, and what keys do on it.

A screen is a list of rows, with a cursor on one of them. It makes its rows afresh whenever it is
asked, so they always show the present state. Each row says what Enter, the arrows and typing do
while the cursor is on it, and `Menu.press` carries that out.

A row does not run its command. It leaves the command in `Menu.command`, and `app` runs it.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.paths import config_file as usual_config_file
from tetris_suite.base.text import printable
from tetris_suite.terminal.config.settings_file import config_of, load
from tetris_suite.terminal.console.canvas import Line
from tetris_suite.terminal.console.style import Style

_Value = TypeVar("_Value")

_ROWS_IN_A_PAGE = 10
_CURSOR_KEYS = ("up", "down", "tab", "pageup", "pagedown", "home", "end")
_QUIT_KEYS = ("q", "й")  # These are one key, on a Latin and on a Cyrillic keyboard.


@dataclass
class TextBox:
    """A text box holds one line that the user types."""

    text: str = ""
    longest: int = 64
    is_secret: bool = False

    def type(self, text: str) -> None:
        """Add a character or some pasted text, as far as it fits."""
        added = printable(text.strip("\r\n"))
        self.text = (self.text + added)[: self.longest]

    def edit(self, key: str) -> bool:
        """Apply a key if it is one that edits text, and say whether it was."""
        if len(key) == 1:
            self.type(key)
        elif key == "backspace":
            self.text = self.text[:-1]
        elif key == "c-u":
            self.text = ""
        else:
            return False
        return True


class MenuRow(NamedTuple):
    """A row is one line of a screen, with what the keys do while the cursor is on it."""

    cells: Sequence[str]
    about: str = ""
    """This sentence is shown below the rows."""
    command: Sequence[str] = ()
    """Enter runs `tetris` with these arguments. They too are shown below the rows."""
    on_enter: Callable[[], object] | None = None
    """Enter calls this, in place of running the command."""
    on_step: Callable[[int], object] | None = None
    """The left and right arrows call this with -1 and 1, to change the value in the last cell."""
    text_box: TextBox | None = None
    """Typing goes into this box, which is drawn after the cells."""


class Shortcut(NamedTuple):
    """A shortcut is a key that is named at the foot of the screen."""

    key: str
    label: str
    """Without a label, the key works but is not named."""
    action: Callable[[], object] | None = None
    """Without an action, the key does what it usually does."""


class SidePanel(NamedTuple):
    """A side panel is a box beside the rows or, in a narrow window, below them."""

    title: str
    lines: Sequence[Line]
    click_key: str | None = None
    """A click on the panel presses this key."""


class MenuScreen:
    """A screen is one page of the menu. A subclass has to give its `rows`."""

    title = ""
    verb = "select"
    """The foot of the screen says that Enter does this."""
    headings: Sequence[str] = ()
    """With headings, the rows are a table. A narrow window leaves out its last columns."""
    when_empty = ""
    """This text is shown if there are no rows."""
    has_logo = False

    def __init__(self, menu: "Menu") -> None:
        self.menu = menu
        self.cursor = 0
        self.first_shown = 0
        """A list that is too long for the window is scrolled to this row."""
        self.on_next_key: Callable[[str], object] | None = None
        """If this is set, it gets the next key, whatever that is. Escape cancels it."""

    def rows(self) -> list[MenuRow]:
        """Return the rows as they are now."""
        raise NotImplementedError

    def shortcuts(self) -> list[Shortcut]:
        """Return the keys that this screen has besides the usual ones."""
        return []

    def panel(self, style: Style) -> SidePanel | None:
        """Return the screen's side panel, if it has one."""
        return None

    def refresh(self) -> None:
        """Read again whatever a command, which has just ended, may have changed."""

    def while_shown(self, redraw: Callable[[], None]) -> AbstractContextManager[object]:
        """Return a context that is held while the menu has the terminal.

        Only the first screen is asked. One that changes by itself calls `redraw` from within.
        """
        return nullcontext()

    def selected(self) -> MenuRow:
        """Return the row at the cursor. A cursor that is beyond the rows is first moved back."""
        rows = self.rows() or [MenuRow(cells=())]
        self.cursor = max(0, min(self.cursor, len(rows) - 1))
        return rows[self.cursor]

    def move_cursor(self, key: str) -> None:
        """Apply one of the cursor keys. Only a step of one row goes round from end to end."""
        count = max(1, len(self.rows()))
        match key:
            case "up":
                self.cursor = (self.cursor - 1) % count
            case "down" | "tab":
                self.cursor = (self.cursor + 1) % count
            case "pageup":
                self.cursor = max(0, self.cursor - _ROWS_IN_A_PAGE)
            case "pagedown":
                self.cursor = min(count - 1, self.cursor + _ROWS_IN_A_PAGE)
            case "home":
                self.cursor = 0
            case "end":
                self.cursor = count - 1


class Menu:
    """A menu is a stack of open screens, with the config that they share.

    `options` and `config_file` are those of our own command line.
    """

    def __init__(
        self, options: Mapping[str, Any] | None = None, *, config_file: str | None = None
    ) -> None:
        self._options = dict(options or {})
        self._config_path = None if config_file is None else Path(config_file).expanduser()
        self.screens: list[MenuScreen] = []
        """The last screen is the one on top. The menu ends when none is left."""
        self.message = ""
        """This error or note is shown until the next key."""
        self.command: Sequence[str] = ()
        """The user has asked for this command, and it has yet to be run."""
        self.env: dict[str, str] = {}
        """Commands get these variables besides our own."""
        self.command_env: Mapping[str, str] = {}
        """The command that has yet to be run gets these too."""
        self.config_error = ""
        self.load_config()

    @property
    def screen(self) -> MenuScreen:
        """This is the screen on top."""
        return self.screens[-1]

    def load_config(self) -> None:
        """Read config.toml again. If it is wrong, go on with the defaults, and keep the error."""
        try:
            self.config = load(self._config_path, self._options)
            self.config_error = ""
        except TetrisError as error:
            self.config = config_of(usual_config_file(), in_file={}, options={})
            self.config_error = f"No game can start until this is fixed: {error}"

    def refresh(self) -> None:
        """Catch up with what a command has done, as it has just ended."""
        self.load_config()
        for screen in self.screens:
            screen.refresh()

    def save_settings(self, changes: Mapping[str, object]) -> None:
        """Change settings in config.toml, and use them from now on. None removes a setting."""
        # This brings in tomlkit, which would delay the home screen.
        from tetris_suite.terminal.config.settings_writer import save

        save(self.config.path, changes)
        self.load_config()

    def open(self, screen: MenuScreen) -> None:
        """Put a screen on top."""
        self.screens.append(screen)

    def back(self) -> None:
        """Close the screen on top."""
        self.screens.pop()

    def quit(self) -> None:
        """Close every screen."""
        self.screens.clear()

    def run(self, command: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        """Ask for `tetris` to be run with these arguments, and these variables."""
        self.command = command
        self.command_env = env or {}

    def attempt(self, action: Callable[[], object]) -> None:
        """Call a function. If it fails in a way that the user can mend, show that as a message."""
        self.message = ""
        try:
            action()
        except TetrisError as error:
            self.message = str(error)

    def press(self, key: str) -> None:
        """Act on a key, which is a character or has a name as in config.toml."""
        self.attempt(partial(self._press, key))

    def _press(self, key: str) -> None:
        screen = self.screen
        row = screen.selected()
        if screen.on_next_key:
            take_key = screen.on_next_key
            screen.on_next_key = None
            if key != "escape":
                take_key(key)
            return
        if row.text_box and row.text_box.edit(key):
            return

        shortcuts = {shortcut.key: shortcut.action for shortcut in screen.shortcuts()}
        shortcut_action = shortcuts.get(key.lower())
        if shortcut_action:
            shortcut_action()
        elif key in _CURSOR_KEYS:
            screen.move_cursor(key)
        elif key == "left" and row.on_step:
            row.on_step(-1)
        elif key == "right" and row.on_step:
            row.on_step(1)
        elif key == "enter":
            self._enter(row)
        elif key == "escape":
            self.back()
        elif key.lower() in _QUIT_KEYS:
            self.quit()

    def _enter(self, row: MenuRow) -> None:
        if row.on_enter:
            row.on_enter()
        elif row.command:
            self.run(row.command)
        elif row.on_step:
            row.on_step(1)


def stepped(values: Sequence[_Value], value: _Value, step: int) -> _Value:
    """Return the value that is `step` places on from this one, going round from end to end."""
    if value not in values:
        return values[0]
    return values[(values.index(value) + step) % len(values)]
