"""This module has the first screen, and the small screen that asks where to join."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tetris_suite.base.destination import is_link, split_password
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.sockets import PASSWORD_VARIABLE
from tetris_suite.terminal.console.canvas import Line, blanks, width_of, wrapped
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.menu import memory
from tetris_suite.terminal.menu.play import PlayForm, VersusForm
from tetris_suite.terminal.menu.screen import (
    Menu,
    MenuRow,
    MenuScreen,
    Shortcut,
    SidePanel,
    TextBox,
)
from tetris_suite.terminal.menu.unfinished import UnfinishedScreen, facts_of

_PANEL_WIDTH = 28
_PANEL_HEIGHT = 4
_LABEL_WIDTH = 9
_LONGEST_ADDRESS = 1000
_LINK = re.compile(r"(?i)https?://\S+")


class Home(MenuScreen):
    """The home screen continues or starts a game on Enter, and leads to every other screen."""

    has_logo = True

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._play = PlayForm(menu)
        self._unfinished = UnfinishedScreen(menu)

    def refresh(self) -> None:
        # Continue may come or go, and the cursor should stay with its entry.
        from_play = self.cursor - self._play_row
        self._unfinished.refresh()
        self.cursor = max(0, self._play_row + from_play)

    def rows(self) -> list[MenuRow]:
        rows = []
        for game in self._unfinished.games[:1]:
            command = self._unfinished.command_for(game)
            rows.append(MenuRow(["Continue", f"score {game.score}"], command=command))
        rows.append(MenuRow(["Play"], command=self._play.command()))
        for entry in _ENTRIES:
            rows.append(MenuRow([entry.title], on_enter=partial(self._open, entry)))
        return rows

    def shortcuts(self) -> list[Shortcut]:
        entry = self._selected_entry
        if entry:
            return [Shortcut("right", label="", action=partial(self._open, entry))]
        if self.cursor < self._play_row:
            older = len(self._unfinished.games) - 1
            label = f"{older} older" if older else ""
            show_all = Shortcut("right", label, partial(self.menu.open, self._unfinished))
            return [Shortcut("enter", "continue"), show_all]
        change = Shortcut("right", "change the game", partial(self.menu.open, self._play))
        return [Shortcut("enter", "play"), change]

    def panel(self, style: Style) -> SidePanel:
        entry = self._selected_entry
        lines: list[Line] = []
        if entry:
            title = entry.title
            lines += [[("", text)] for text in wrapped(entry.about, _PANEL_WIDTH)]
        elif self.cursor < self._play_row:
            title = "Your unfinished game"
            for label, value in facts_of(self._unfinished.games[0]).items():
                lines.append(_labelled(label, style.fitted(value, _PANEL_WIDTH - _LABEL_WIDTH)))
        else:
            title = f"Your game ({style.key('right')} to change)"
            for field in self._play.fields():
                lines.append(_labelled(field.label, field.choice(self._play.answer(field)).label))

        # Every entry's panel is padded to one size, so that nothing jumps as the cursor moves.
        padding = blanks(_PANEL_WIDTH - width_of(lines[0]))
        lines[0] = [*lines[0], padding]
        while len(lines) < _PANEL_HEIGHT:
            lines.append([])
        return SidePanel(title, lines, click_key="right")

    @property
    def _play_row(self) -> int:
        """Play is the first row, unless there is a game to continue."""
        return 1 if self._unfinished.games else 0

    @property
    def _selected_entry(self) -> "_HomeEntry | None":
        """This is None on Continue and on Play."""
        index = self.cursor - self._play_row - 1
        return _ENTRIES[index] if index >= 0 else None

    def _open(self, entry: "_HomeEntry") -> None:
        self.menu.open(entry.make_screen(self.menu))


def _labelled(label: str, value: str) -> Line:
    return [("", label.ljust(_LABEL_WIDTH)), ("bold", value)]


class JoinScreen(MenuScreen):
    """This screen asks for the link or the address of a game, and offers the recent ones."""

    title = "Join"
    verb = "join"

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._address = TextBox(longest=_LONGEST_ADDRESS)

    def rows(self) -> list[MenuRow]:
        rows = [self._address_row()]
        for address in memory.recent_addresses():
            rows.append(MenuRow(["Recent", address], command=["join", address]))
        return rows

    def _address_row(self) -> MenuRow:
        about = "Paste your friend's link, or type the address on their screen: 192.168.1.20."
        row = MenuRow(["Address"], about, text_box=self._address)
        # The user may have pasted a whole invitation, or a message with a link in it.
        _, _, text = self._address.text.rpartition("tetris join")
        arguments = _LINK.findall(text)[:1] or text.split()
        if not arguments:
            return row._replace(on_enter=_ask_for_address)

        env = {}
        if is_link(arguments[0]):
            # A password on a command line would be shown by `ps`, and left in the scrollback.
            arguments[0], password = split_password(arguments[0])
            if password:
                env[PASSWORD_VARIABLE] = password
        command = ["join", *arguments]
        return row._replace(command=command, on_enter=partial(self.menu.run, command, env))


def _ask_for_address() -> None:
    raise TetrisError("Type an address first. For a game on this machine, it is localhost.")


# These screens are imported only when they are opened, so that the home screen appears sooner.


def _scores_screen(menu: Menu) -> MenuScreen:
    from tetris_suite.terminal.menu.scores import ScoresScreen

    return ScoresScreen(menu)


def _replays_screen(menu: Menu) -> MenuScreen:
    from tetris_suite.terminal.menu.replays import ReplaysScreen

    return ReplaysScreen(menu)


def _settings_screen(menu: Menu) -> MenuScreen:
    from tetris_suite.terminal.menu.settings import SettingsScreen

    return SettingsScreen(menu)


class _HomeEntry(NamedTuple):
    title: str
    make_screen: Callable[[Menu], MenuScreen]
    about: str


_ENTRIES = (
    _HomeEntry(
        "Versus", VersusForm, "Play the computer, someone at this keyboard, or friends far away."
    ),
    _HomeEntry("Join", JoinScreen, "Play, choose pieces or watch in a game on another machine."),
    _HomeEntry("Scores", _scores_screen, "The best games, and your progress."),
    _HomeEntry("Replays", _replays_screen, "Watch a game again."),
    _HomeEntry("Settings", _settings_screen, "Your name, the colours and the keys."),
)
