"""A console without its terminal: just its drawing, or all of it on a simulated network."""

import re
import threading
from types import SimpleNamespace

from prompt_toolkit.data_structures import Size

from tests.support.connections import Network
from tests.support.terminal import ScreenReader
from tetris_suite.base.destination import Destination
from tetris_suite.base.errors import TetrisError
from tetris_suite.client import Dialect
from tetris_suite.launcher.specs import ConsoleSpec
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.terminal.console import console, session
from tetris_suite.terminal.console.controls import Controls, earliest
from tetris_suite.terminal.console.invitations import Invitations
from tetris_suite.terminal.console.keyboard import Keyboard
from tetris_suite.terminal.console.layout import Layout
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.terminal import EncodedPatches

HALF, FULL, HUGE = Size(23, 39), Size(24, 80), Size(60, 200)


def client_with(view):
    return SimpleNamespace(view=view, predicted=view)


class Screen:
    """Each of `clients` has a `view` and a `predicted` one."""

    def __init__(self, *clients, **preferences):
        preferences = Preferences(**preferences)
        self.style = Style(preferences, utf8=True)
        invitations = Invitations(Destination())
        self.controls = Controls(
            list(clients), preferences.bindings, preferences, self.style, invitations
        )
        self.match, self.layout = MatchScenes(), Layout(self.style)

    def canvas(self, size=FULL, now=1):
        scene = self.controls.scene(self.controls.actions(), now)
        return self.layout.draw(self.match.apply(scene, {}, now), size)

    def text(self, size=FULL, now=1):
        return "\n".join("".join(c for _, c in row).rstrip() for row in self.canvas(size, now).rows)

    def words(self, size=FULL, now=1):
        return re.sub(r"[\s|│·]+", " ", self.text(size, now))


class Desk(Network):
    """A network with whole consoles on it. Each has a thread, but only one ever runs at a time."""

    def __init__(self, monkeypatch):
        super().__init__(monkeypatch)
        self._consoles = []
        monkeypatch.setattr(console, "time", self.clock)
        monkeypatch.setattr(session, "Transport", self.transport)
        monkeypatch.setattr(session, "Terminal", lambda preferences: self._consoles[-1])

    def console(self, route, size=FULL, settings=None, password=None, **spec):
        """`settings` are named as in config.toml, and the rest are the fields of a ConsoleSpec."""
        preferences = Preferences.of({"ascii": True} | (settings or {}))
        self._consoles.append(SimulatedConsole(self, preferences, size))
        self._consoles[-1].start(ConsoleSpec(port=route.port, **spec), password)
        self.settle()
        return self._consoles[-1]

    def settle(self):
        """Let every console do all that is due."""
        for _ in range(1000):
            ready = [each for each in self._consoles if each.is_ready]
            if not ready:
                return
            for each in ready:
                each.take_turn()
        raise AssertionError("a console never sleeps")

    def wait(self, seconds):
        end = self.now + seconds
        while self.now < end:
            self.step()
            self.settle()

    def close(self):
        for each in self._consoles:
            if not each.has_ended:
                each.hang_up()


class SimulatedConsole(ScreenReader):
    """To the console this is its `Terminal`. A test uses it as it does a console on a pty."""

    def __init__(self, desk, preferences, size):
        self.style, self.size, self.epoch = Style(preferences, utf8=True), size, 0
        self.scrollback = ""
        self.error = None
        self.has_ended = self.is_restored = False
        self.on_restore = lambda: None
        self.wakes = 0
        self.copied = []
        self._desk, self._preferences = desk, preferences
        self._keyboard = Keyboard()
        self.canvas = None
        self._typed = b""
        self._due, self._readers = None, ()
        self._is_hung_up = False
        self._its_turn, self._our_turn = threading.Semaphore(0), threading.Semaphore(0)

    # The test's side.

    def start(self, spec, password):
        self.password = password
        threading.Thread(target=self._run, args=(spec,), daemon=True).start()
        self._our_turn.acquire()

    @property
    def lines(self):
        return ["".join(text for _, text in row) for row in self.canvas.rows]

    @property
    def is_ready(self):
        if self.has_ended:
            return False
        is_due = self._due is not None and self._due <= self._desk.now
        return is_due or any(pipe.is_readable for pipe in self._readers)

    def take_turn(self):
        self._its_turn.release()
        self._our_turn.acquire()
        if not isinstance(self.error, (TetrisError, SystemExit, type(None))):
            raise self.error

    def press(self, keys, pause=0.12):
        """They come in one read. The usual pause keeps the next from counting as repeats."""
        self._typed = keys.encode()
        self.take_turn()
        self._desk.wait(pause)

    def resize(self, size):
        self.size = size
        self.epoch += 1
        self.take_turn()

    def hang_up(self):
        self._is_hung_up = True
        self.take_turn()

    def wait_until(self, probe, what="the condition"):
        end = self._desk.now + 20
        self._desk.settle()
        while not (value := probe()):
            assert self._desk.now < end, f"waited in vain for {what} on:\n{self.text}"
            self._desk.wait(0.05)
        return value

    def wait_for_exit(self):
        """Returns the error with which it ended, if any."""
        self.wait_until(lambda: self.has_ended, "the exit")
        return self.error

    # The console's side.

    def _run(self, spec):
        try:
            destination = Destination(port=spec.port, password=self.password)
            session.run_console(spec, destination, self._preferences, Dialect(), say=self._say)
        except BaseException as error:
            self.error = error
        self.has_ended = True
        self._our_turn.release()

    def _say(self, *lines):
        self.scrollback += "".join(f"{line}\n" for line in lines)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.is_restored = True
        self.on_restore()

    def show(self, canvas):
        self.canvas = canvas.copy()

    def copy(self, text):
        self.copied.append(text)

    def encode(self, patches):
        return EncodedPatches(patches, b"")

    def patch(self, encoded):
        self.canvas.patch(encoded.patches)

    def has_input(self, readers):
        return any(pipe.is_readable for pipe in readers)

    def wait(self, seconds, readers, writers):
        now = self._desk.now
        # Adding a tiny wait to the clock could round to nothing.
        timeout = None if seconds is None else now + seconds + (1e-9 if seconds else 0)
        self._due, self._readers = earliest(timeout, self._keyboard.deadline), readers
        self._our_turn.release()
        self._its_turn.acquire()
        self.wakes += 1
        if self._is_hung_up:
            raise SystemExit(129)
        typed, self._typed = self._typed, b""
        if typed:
            return self._keyboard.feed(typed, self._desk.now)
        return self._keyboard.wake(self._desk.now)
