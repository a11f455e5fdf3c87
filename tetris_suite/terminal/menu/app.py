"""Shows the menu as a prompt_toolkit Application, and steps aside while a command runs."""

import contextlib
import os
import subprocess
import sys
import termios
from collections.abc import Sequence

from prompt_toolkit.application import Application
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import Layout, UIContent, UIControl, Window
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output import ColorDepth

from tetris_suite.base import gc_tuning
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.text import printable
from tetris_suite.launcher import commands
from tetris_suite.launcher.child import failure, plain_lines
from tetris_suite.launcher.supervisor import exit_on_signals
from tetris_suite.terminal.console.capabilities import colour_bits, has_utf8
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.menu.drawing import Drawing, Target, typed
from tetris_suite.terminal.menu.screen import Menu, Screen

_KEY_NAMES = {"c-m": "enter", "c-j": "enter", "c-i": "tab", "c-h": "backspace", "s-tab": "up"}
_WHEEL = {MouseEventType.SCROLL_UP: -1, MouseEventType.SCROLL_DOWN: 1}
_ESCAPE_WAIT = 0.05


def run(first: Screen) -> None:
    menu = first.menu
    menu.open(first)
    exit_on_signals()
    gc_tuning.resume_collection()
    while menu.screens:
        application = _Control(menu).application
        with first.while_shown(application.invalidate):
            try:
                application.run()
            except (EOFError, OSError):  # The terminal has gone.
                return
        if command := menu.command:
            menu.command = ()
            menu.do(lambda: _run_command(menu, command))


def _run_command(menu: Menu, arguments: Sequence[str]) -> None:
    """In our own process group, so that Ctrl-Z and `fg` reach us both."""
    print(printable(typed(arguments)), flush=True)
    # Under the C locale, Python has changed the environment that would tell the child so.
    command = commands.own(*arguments, *["--ascii"] * (not has_utf8()))
    modes = termios.tcgetattr(sys.stdin)
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=os.environ | menu.env) as child:
        try:
            _, output = child.communicate()
        finally:
            child.terminate()
            child.wait()
    with contextlib.suppress(termios.error):
        # This also drops unread keys: a held Q must not end the menu too.
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, modes)
    menu.load_config()
    errors = [line.removeprefix("tetris: ").strip() for line in plain_lines(output)]
    if errors or child.returncode:
        raise TetrisError(" ".join(errors) or str(failure("game", child.returncode, None)))


class _Control(UIControl):
    def __init__(self, menu: Menu) -> None:
        self._menu = menu
        self._targets: list[Target] = []
        self._utf8, self._bits = has_utf8(), colour_bits()
        keys = KeyBindings()
        keys.add(Keys.Any)(self._on_key)
        self.application: Application[None] = Application(
            Layout(Window(self, always_hide_cursor=True)),
            key_bindings=keys,
            full_screen=True,
            mouse_support=True,
            color_depth=ColorDepth(f"DEPTH_{self._bits}_BIT"),
            include_default_pygments_style=False,
            terminal_size_polling_interval=None,
        )
        self.application.ttimeoutlen = _ESCAPE_WAIT

    @property
    def _is_done(self) -> bool:
        return bool(self._menu.command) or not self._menu.screens

    def is_focusable(self) -> bool:
        return True

    def create_content(self, width: int, height: int) -> UIContent:
        if self._is_done:
            return UIContent()
        style = Style(self._menu.config.preferences, self._utf8, self._bits)
        drawing = Drawing(self._menu, style, max(width, 1), max(height, 1))
        self._targets, rows = drawing.targets, drawing.canvas.rows
        return UIContent(lambda y: list(rows[y]), len(rows))

    def mouse_handler(self, event: MouseEvent) -> None:
        if self._is_done:
            return
        screen, (x, y) = self._menu.screen, event.position
        screen.cursor += _WHEEL.get(event.event_type, 0)
        target = next((t for t in self._targets if t.y == y and x in t.columns), None)
        if target and event.event_type not in _WHEEL:
            if target.row is not None and not screen.on_next_key:
                screen.cursor = target.row
            if (event.event_type, event.button) == (MouseEventType.MOUSE_UP, MouseButton.LEFT):
                screen.on_next_key = None
                target.click()
        self._exit_if_done()

    def _on_key(self, event: KeyPressEvent) -> None:
        if self._is_done:
            return
        key = event.key_sequence[0].key
        if key == Keys.ControlZ:
            self.application.suspend_to_background()
        elif key in (Keys.ControlC, Keys.SIGINT):
            self._menu.screens.clear()
        elif key != Keys.BracketedPaste:
            name = key.value if isinstance(key, Keys) else key
            self._menu.press(_KEY_NAMES.get(name, name))
        elif field := self._menu.screen.selected().field:
            field.type(event.data)
        self._exit_if_done()

    def _exit_if_done(self) -> None:
        if self._is_done:
            self.application.exit()
