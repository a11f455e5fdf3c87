"""Shows a replay in the spectator's view, with pause, speed, step and seek."""

import time

from tetris_suite.client import View
from tetris_suite.client.extended_model import ExtendedModel
from tetris_suite.game.replay_format import Replay
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.enums import Phase, Role
from tetris_suite.replay.timeline import Timeline
from tetris_suite.room.game_messages import GameMessages, welcome
from tetris_suite.rules.settings import SECOND
from tetris_suite.ui.bindings import Bindings
from tetris_suite.ui.durations import format_duration
from tetris_suite.ui.effects import Effects
from tetris_suite.ui.keyboard import RELEASE, REPEAT
from tetris_suite.ui.layout import Layout
from tetris_suite.ui.scene import Hint, Notice, Page, Scene
from tetris_suite.ui.style import Style
from tetris_suite.ui.terminal import SUSPEND, Terminal
from tetris_suite.ui.wording import LEAVING_HELP, ending_notice

_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)
_SEEK = 10 * SECOND
_SHORTEST_FRAME = 1 / 60
_KEYS = (
    Hint(("space",), "pause"),
    Hint(("left right",), "seek 10 s"),
    Hint(("up down",), "speed"),
    Hint((", .",), "step"),
    Hint(("0-9",), "jump"),
)
_REPEATING_KEYS = ("left", "right", "up", "down", ",", ".")
_MORE_KEYS = (Hint(("home",), "start"), Hint(("end",), "end"))


class Viewer:
    def __init__(self, replay: Replay, style: Style, bindings: Bindings) -> None:
        self._replay = replay
        self._timeline = Timeline(replay)
        self._layout = Layout(style)
        self._effects = Effects()
        self._quit = Hint(tuple(bindings["quit"]), "quit")
        # Some presets have a second key for help, which is the one that steps back here.
        self._help = Hint(tuple(bindings["help"][:1]), "help")
        self._pause_keys = ("space", *bindings["pause"])
        self._bound_keys = {*self._pause_keys, *self._quit.keys, *self._help.keys, *",.+=-"}
        self._speed = _SPEEDS.index(1)
        self._paused = self._shows_help = False
        self.seek(0)

    def run(self, terminal: Terminal) -> None:
        while True:
            before = time.monotonic()
            scene = self._effects.apply(self._scene(), before)
            terminal.show(self._layout.draw(scene, terminal.size))
            keys = terminal.wait(wait := self._time_to_next_frame(before))
            if self._is_running:
                # Time for which this process was stopped does not count.
                passed = min(time.monotonic() - before, (wait or 0) + 1) * _SPEEDS[self._speed]
                self._play_to(self._position + round(passed * SECOND))
            for key in keys:
                name = key.name if key.name in self._bound_keys else key.base or key.name
                if key.kind == RELEASE or (key.kind == REPEAT and name not in _REPEATING_KEYS):
                    continue
                if name in (*self._quit.keys, "c-c"):
                    return
                if name == SUSPEND:
                    terminal.suspend()
                self._on_key(name)

    @property
    def _is_running(self) -> bool:
        return not (self._paused or self._shows_help)

    def _on_key(self, name: str) -> None:
        length = self._replay.length
        if self._shows_help or name in self._help.keys:
            self._shows_help = not self._shows_help
        elif name in self._pause_keys:
            self._paused = not self._paused
        elif name in ("left", "right"):
            self.seek(self._position + (_SEEK if name == "right" else -_SEEK))
        elif name in ("up", "+", "="):
            self._speed = min(len(_SPEEDS) - 1, self._speed + 1)
        elif name in ("down", "-"):
            self._speed = max(0, self._speed - 1)
        elif name == ".":
            self._paused = True
            self._play_to(self._playhead.next_event or length)
        elif name == ",":
            self._paused = True
            self.seek(self._timeline.event_before(self._position))
        elif name in ("home", "end"):
            self.seek(length if name == "end" else 0)
        elif name in list("0123456789"):
            self._paused &= self._position < length  # From the end, it is to watch again.
            self.seek(length * int(name) // 10)

    def seek(self, position: int) -> None:
        header = self._replay.header
        self._position = max(0, min(position, self._replay.length))
        self._playhead = self._timeline.at(self._position)
        self._messages = GameMessages(header.settings)
        self._model = ExtendedModel(welcome(header.settings, Role.SPECTATOR))
        # A line clear from before this moment must not flash now.
        state = [message for message in self._changes() if not isinstance(message, m.Clear)]
        seats = m.Seats(header.player, header.chooser)
        self.view = self._model.update(View(role=Role.SPECTATOR), [*state, seats])

    def _play_to(self, position: int) -> None:
        self._position = min(position, self._replay.length)
        self._playhead.advance(self._position)
        self.view = self._model.update(self.view, self._changes())

    def _changes(self) -> list[m.EngineMessage]:
        game = self._playhead.game
        phase = Phase.OVER if game.ending else Phase.PLAYING
        return self._messages.changes(game, 1, phase, game.ending)

    def _time_to_next_frame(self, now: float) -> float | None:
        waits = [] if self._effects.deadline is None else [self._effects.deadline - now]
        if self._is_running and self._position < self._replay.length:
            next_second = (self._position // SECOND + 1) * SECOND
            due = min(self._playhead.next_event or self._replay.length, next_second)
            waits.append((due - self._position) / SECOND / _SPEEDS[self._speed])
        return max(_SHORTEST_FRAME, min(waits)) if waits else None

    def _scene(self) -> Scene:
        replay, hints = self._replay, (Hint(("0",), "watch again"), self._quit)
        notice = None
        if self.view.status.phase == Phase.OVER:
            notice = ending_notice(self.view, hints)
        elif self._position == replay.length:
            notice = Notice("CUT OFF", ("The replay ends before its game did.",), hints)
        place = " of ".join(format_duration(t // 1000) for t in (self._position, replay.length))
        pace = f"x{_SPEEDS[self._speed]:g}{', paused' * self._paused}"
        return Scene(
            self.view,
            "Replay",
            (*_KEYS, self._quit),
            pick_keys=("1", "2", "3") if self._playhead.game.chooser_active else None,
            milliseconds=self._position // 1000,
            notes=(f"{self._help.keys[0].capitalize()} help", place, pace),
            notice=notice,
            page=self._help_page() if self._shows_help else None,
        )

    def _help_page(self) -> Page:
        back = self._help._replace(meaning=LEAVING_HELP)
        return Page("Help", keys=(*_KEYS, *_MORE_KEYS, self._quit), hints=(back,))
