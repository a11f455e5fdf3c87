"""This module shows a replay, with keys to pause, step, seek and change the speed.

Only `Viewer.run` touches a terminal or a clock. It draws a frame, sleeps until a key comes or the
picture is next due to change, and moves the playback on by the time that has passed.
"""

import string
import time

from tetris_suite.base.text import format_duration
from tetris_suite.core.game.replay_format import Replay, RoundReplay
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.screens.actions import KeyAction
from tetris_suite.screens.effects import Effects
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.screens.match_wording import out_notice, round_line
from tetris_suite.screens.result_wording import ending_notice
from tetris_suite.screens.scene import Hint, Notice, Page, Scene
from tetris_suite.screens.wording import LEAVING_HELP, NEXT_BOARD_KEY
from tetris_suite.terminal.console.bindings import Bindings
from tetris_suite.terminal.console.keyboard import Key, KeyKind
from tetris_suite.terminal.console.layout import Layout
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.terminal import SUSPEND, Terminal
from tetris_suite.terminal.replay.playback import Playback

_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)
_SEEK_DISTANCE = 10 * SECOND
_SHORTEST_FRAME = 1 / 60
_LONGEST_OVERSLEEP = 1
"""A wait that overruns by more seconds than this means that the process was stopped."""

_KEY_HINTS = (
    Hint(("space",), "pause"),
    Hint(("left right",), "seek 10 s"),
    Hint(("up down",), "speed"),
    Hint((", .",), "step"),
    Hint(("0-9",), "jump"),
)
_HINTS_IN_HELP_ONLY = (Hint(("home",), "start"), Hint(("end",), "end"))
_REPEATING_KEYS = ("left", "right", "up", "down", ",", ".")
_PUNCTUATION_KEYS = (",", ".", "+", "=", "-")
_DIGIT_KEYS = tuple(string.digits)


class Viewer:
    """A viewer has a playback, and the state of the controls on it."""

    def __init__(self, replay: Replay | RoundReplay, style: Style, bindings: Bindings) -> None:
        self.playback = Playback(replay)
        self._layout = Layout(style)
        self._effects = Effects()
        self._match = MatchScenes()
        self._speed: float = 1
        self._is_paused = False
        self._shows_help = False

        self._key_hints = list(_KEY_HINTS)
        if isinstance(replay, RoundReplay):
            self._key_hints.append(Hint((NEXT_BOARD_KEY,), "next board"))
        self._quit_hint = Hint(tuple(bindings[KeyAction.QUIT]), "quit")
        # Some presets have a second key for help, which is the one that steps back here.
        self._help_key = bindings[KeyAction.HELP][0]
        self._pause_keys = ("space", *bindings[KeyAction.PAUSE], *bindings[KeyAction.MENU])

    def run(self, terminal: Terminal) -> None:
        """Show the replay until the user quits."""
        while True:
            frame_time = time.monotonic()
            terminal.show(self._layout.draw(self.scene(frame_time), terminal.size))
            wait = self._time_to_next_frame(frame_time)
            keys = terminal.wait(wait)
            passed = time.monotonic() - frame_time
            self.let_time_pass(min(passed, (wait or 0) + _LONGEST_OVERSLEEP))

            for key in keys:
                name = self._name_of(key)
                if key.kind == KeyKind.RELEASE:
                    continue
                if key.kind == KeyKind.REPEAT and name not in _REPEATING_KEYS:
                    continue
                if name == "c-c" or name in self._quit_hint.keys:
                    return
                if name == SUSPEND:
                    terminal.suspend()
                self.press(name)

    def let_time_pass(self, seconds: float) -> None:
        """Play on for this much real time, at the chosen speed, unless the replay is held."""
        if self._is_running:
            game_time = round(seconds * self._speed * SECOND)
            self.playback.play_to(self.playback.position + game_time)

    def press(self, name: str) -> None:
        """Act on the key of this name."""
        playback = self.playback
        if self._shows_help:
            self._shows_help = False
        elif name == self._help_key:
            self._shows_help = True
        elif name in self._pause_keys:
            self._is_paused = not self._is_paused
        elif name == NEXT_BOARD_KEY:
            self._match.steps += 1
        elif name in ("up", "+", "="):
            self._change_speed(1)
        elif name in ("down", "-"):
            self._change_speed(-1)
        elif name == ".":
            self._is_paused = True
            playback.play_to(playback.next_event)
        elif name == ",":
            self._is_paused = True
            playback.seek(playback.last_event)
        elif name == "left":
            playback.seek(playback.position - _SEEK_DISTANCE)
        elif name == "right":
            playback.seek(playback.position + _SEEK_DISTANCE)
        elif name == "home":
            playback.seek(0)
        elif name == "end":
            playback.seek(playback.length)
        elif name in _DIGIT_KEYS:
            if self._is_at_end:  # There, the notice offers 0 as "watch again".
                self._is_paused = False
            tenths = int(name)
            playback.seek(playback.length * tenths // 10)

    def scene(self, now: float) -> Scene:
        """Return what the screen shows."""
        playback = self.playback
        scene = Scene(
            playback.view,
            label="Replay",
            keys=(*self._key_hints, self._quit_hint),
            pick_keys=("1", "2", "3") if playback.has_chooser else None,
            milliseconds=playback.position // 1000,
            notes=self._notes(),
            notice=self._notice(),
            page=self._help_page() if self._shows_help else None,
        )
        scene = self._effects.apply(scene, now)
        return self._match.apply(scene, ours={}, now=now)

    @property
    def _is_running(self) -> bool:
        return not (self._is_paused or self._shows_help)

    @property
    def _is_at_end(self) -> bool:
        return self.playback.position == self.playback.length

    def _name_of(self, key: Key) -> str:
        """Return a key's own name if that means something here, or else its name on a US layout."""
        known = (*self._pause_keys, *self._quit_hint.keys, self._help_key, *_PUNCTUATION_KEYS)
        if key.name in known:
            return key.name
        return key.base or key.name

    def _change_speed(self, step: int) -> None:
        index = _SPEEDS.index(self._speed) + step
        if 0 <= index < len(_SPEEDS):
            self._speed = _SPEEDS[index]

    def _time_to_next_frame(self, now: float) -> float | None:
        """Return the seconds until the picture changes by itself, or None if it will not."""
        deadlines = (self._effects.deadline, self._match.deadline)
        waits = [deadline - now for deadline in deadlines if deadline]
        if self._is_running and not self._is_at_end:
            playback = self.playback
            next_second = (playback.position // SECOND + 1) * SECOND
            game_time = min(playback.next_event, next_second) - playback.position
            waits.append(game_time / SECOND / self._speed)
        if not waits:
            return None
        return max(_SHORTEST_FRAME, min(waits))

    def _notes(self) -> tuple[str, ...]:
        position = format_duration(self.playback.position // 1000)
        length = format_duration(self.playback.length // 1000)
        speed = f"x{self._speed:g}"
        if self._is_paused:
            speed += ", paused"
        return f"{self._help_key.capitalize()} help", f"{position} of {length}", speed

    def _notice(self) -> Notice | None:
        view = self.playback.view
        hints = (Hint(("0",), "watch again"), self._quit_hint)
        if view.status.phase == Phase.OVER:
            notice = ending_notice(view, hints)
            if view.boards > 1:  # A replay has one round, and not the whole match.
                notice = notice._replace(lines=(round_line(view),))
            return notice
        if self._is_at_end:
            return Notice("CUT OFF", ("The replay ends before its game did.",), hints)
        return out_notice(view)

    def _help_page(self) -> Page:
        keys = (*self._key_hints, *_HINTS_IN_HELP_ONLY, self._quit_hint)
        return Page("Help", keys=keys, hints=(Hint((self._help_key,), LEAVING_HELP),))
