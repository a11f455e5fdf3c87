"""This module shows the menu in the terminal, and steps aside while a command runs.

The menu is one prompt_toolkit control that fills the window. When the user asks for a command, the
application exits, which gives the terminal back as it was. The command then has the terminal to
itself, and when it ends a new application shows the same screens again.
"""

from collections.abc import Sequence
from functools import partial

from prompt_toolkit.application import Application
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import Layout, UIContent, UIControl, Window
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output import ColorDepth

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.process import resume_collection
from tetris_suite.base.text import printable
from tetris_suite.launcher.on_terminal import run_on_terminal
from tetris_suite.launcher.supervisor import exit_on_signals
from tetris_suite.terminal.console.capabilities import colour_bits, has_utf8
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.menu.drawing import Drawing, as_typed
from tetris_suite.terminal.menu.screen import Menu, MenuScreen

_OUR_KEY_NAMES = {"c-m": "enter", "c-j": "enter", "c-i": "tab", "c-h": "backspace", "s-tab": "up"}
"""prompt_toolkit has its own names for these keys."""
_WHEEL_STEPS = {MouseEventType.SCROLL_UP: -1, MouseEventType.SCROLL_DOWN: 1}
_ESCAPE_WAIT = 0.05
"""After this many seconds, an escape byte is the Escape key, and not the start of a sequence."""


def run(first: MenuScreen) -> None:
    """Show a menu from this screen on, until the user quits."""
    menu = first.menu
    menu.open(first)
    exit_on_signals()
    resume_collection()
    while menu.screens:
        application = MenuControl(menu).application
        with first.while_shown(redraw=application.invalidate):
            try:
                application.run()
            except (EOFError, OSError):  # The terminal has gone.
                return
        if menu.command:
            arguments = menu.command
            menu.command = ()
            menu.attempt(partial(_run_command, menu, arguments))


def _run_command(menu: Menu, arguments: Sequence[str]) -> None:
    """Run a `tetris` command to its end. Raise TetrisError with anything that went wrong in it."""
    print(printable(as_typed(arguments)), flush=True)
    # Under the C locale, Python has changed the environment that would tell the child so.
    if not has_utf8():
        arguments = [*arguments, "--ascii"]
    problems = run_on_terminal(arguments, env={**menu.env, **menu.command_env})
    menu.refresh()
    if problems:
        raise TetrisError(" ".join(problems))


class MenuControl(UIControl):
    """This control draws a menu for prompt_toolkit, and passes it the keys and the mouse."""

    def __init__(self, menu: Menu) -> None:
        self._menu = menu
        self._drawing: Drawing | None = None
        self._has_utf8 = has_utf8()
        self._colour_bits = colour_bits()
        key_bindings = KeyBindings()
        key_bindings.add(Keys.Any)(self._on_key)
        self.application: Application[None] = Application(
            Layout(Window(self, always_hide_cursor=True)),
            key_bindings=key_bindings,
            full_screen=True,
            mouse_support=True,
            color_depth=ColorDepth(f"DEPTH_{self._colour_bits}_BIT"),
            include_default_pygments_style=False,
            terminal_size_polling_interval=None,
        )
        self.application.ttimeoutlen = _ESCAPE_WAIT

    @property
    def _is_done(self) -> bool:
        """The application is exiting. Events that had already been read may still come."""
        return bool(self._menu.command) or not self._menu.screens

    def is_focusable(self) -> bool:
        return True

    def create_content(self, width: int, height: int) -> UIContent:
        if self._is_done:
            return UIContent()
        style = Style(self._menu.config.preferences, self._has_utf8, self._colour_bits)
        self._drawing = Drawing(self._menu, style, width=max(width, 1), height=max(height, 1))
        rows = self._drawing.canvas.rows
        return UIContent(get_line=lambda y: list(rows[y]), line_count=len(rows))

    def mouse_handler(self, event: MouseEvent) -> None:
        if self._is_done or self._drawing is None:
            return
        screen = self._menu.screen
        if event.event_type in _WHEEL_STEPS:
            screen.cursor += _WHEEL_STEPS[event.event_type]
            return
        target = self._drawing.target_at(event.position.x, event.position.y)
        if target is None:
            return

        if target.row is not None and not screen.on_next_key:
            screen.cursor = target.row
        if event.event_type == MouseEventType.MOUSE_UP and event.button == MouseButton.LEFT:
            # A screen that waits for a key must not take a click for that key.
            screen.on_next_key = None
            if target.key:
                self._menu.press(target.key)
        self._exit_if_done()

    def _on_key(self, event: KeyPressEvent) -> None:
        if self._is_done:
            return
        key = event.key_sequence[0].key
        if key == Keys.ControlZ:
            self.application.suspend_to_background()
        elif key in (Keys.ControlC, Keys.SIGINT):
            self._menu.quit()
        elif key == Keys.BracketedPaste:
            text_box = self._menu.screen.selected().text_box
            if text_box:
                text_box.type(event.data)
        else:
            name = key.value if isinstance(key, Keys) else key
            self._menu.press(_OUR_KEY_NAMES.get(name, name))
        self._exit_if_done()

    def _exit_if_done(self) -> None:
        if self._is_done:
            self.application.exit()
