"""The first screen."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

from tetris_suite.terminal.console.canvas import Line, width_of, wrapped
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.menu.play import Play
from tetris_suite.terminal.menu.screen import Menu, Panel, Row, Screen, Shortcut

_PANEL_WIDTH, _PANEL_HEIGHT = 28, 4
# Each screen's title, module and description. A module is imported when its screen is opened.
_ENTRIES = (
    ("Versus", "play", "Play the computer, someone at this keyboard, or friends far away."),
    ("Join", "join", "Play, choose pieces or watch in a game on another machine."),
    ("Scores", "scores", "The best games, and your progress."),
    ("Replays", "replays", "Watch a game again."),
    ("Settings", "settings", "Your name, the colours and the keys."),
)


class Home(Screen):
    has_logo = True

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._play = Play(menu)

    def rows(self) -> list[Row]:
        entries = [Row([title], enter=self._opener(title, module)) for title, module, _ in _ENTRIES]
        return [Row(["Play"], command=self._play.command()), *entries]

    def shortcuts(self) -> list[Shortcut]:
        if self.cursor:
            return [Shortcut("right", "", self.selected().enter)]
        change = Shortcut("right", "change the game", partial(self.menu.open, self._play))
        return [Shortcut("enter", "play"), change]

    def panel(self, style: Style) -> Panel:
        if self.cursor:
            title, _, about = _ENTRIES[self.cursor - 1]
            lines: list[Line] = [[("", line)] for line in wrapped(about, _PANEL_WIDTH)]
        else:
            title = f"Your game ({style.key('right')} to change)"
            lines = [
                [("", row.cells[0].ljust(9)), ("bold", row.cells[1])]
                for row in self._play.rows()[1:]
            ]
        # The same size for every entry, so that nothing jumps.
        first, *others = lines + [[]] * (_PANEL_HEIGHT - len(lines))
        padding = "", " " * (_PANEL_WIDTH - width_of(first))
        return Panel(title, [[*first, padding], *others], "right")

    def _opener(self, title: str, module: str) -> Callable[[], None]:
        def open_screen() -> None:
            self.menu.open(getattr(import_module(f"{__package__}.{module}"), title)(self.menu))

        return open_screen
