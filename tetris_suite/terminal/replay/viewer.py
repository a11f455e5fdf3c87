"""Shows a replay in the spectator's view, with pause, speed, step and seek."""

import time

from tetris_suite.core.game.replay_format import Replay, RoundReplay
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.screens.durations import format_duration
from tetris_suite.screens.effects import Effects
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.screens.match_wording import out_notice, round_line
from tetris_suite.screens.result_wording import ending_notice
from tetris_suite.screens.scene import Hint, Notice, Page, Scene
from tetris_suite.screens.wording import LEAVING_HELP, NEXT_BOARD_KEY
from tetris_suite.terminal.console.bindings import Bindings
from tetris_suite.terminal.console.keyboard import RELEASE, REPEAT
from tetris_suite.terminal.console.layout import Layout
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.terminal import SUSPEND, Terminal
from tetris_suite.terminal.replay.playback import Playback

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
    def __init__(self, replay: Replay | RoundReplay, style: Style, bindings: Bindings) -> None:
        self.playback = Playback(replay)
        self._keys = _KEYS + (Hint((NEXT_BOARD_KEY,), "next board"),) * isinstance(
            replay, RoundReplay
        )
        self._match = MatchScenes()
        self._layout = Layout(style)
        self._effects = Effects()
        self._quit = Hint(tuple(bindings["quit"]), "quit")
        # Some presets have a second key for help, which is the one that steps back here.
        self._help = Hint(tuple(bindings["help"][:1]), "help")
        self._pause_keys = ("space", *bindings["pause"], *bindings["menu"])
        self._bound_keys = {*self._pause_keys, *self._quit.keys, *self._help.keys, *",.+=-"}
        self._speed = _SPEEDS.index(1)
        self._paused = self._shows_help = False

    def run(self, terminal: Terminal) -> None:
        while True:
            before = time.monotonic()
            scene = self._match.apply(self._effects.apply(self._scene(), before), {}, before)
            terminal.show(self._layout.draw(scene, terminal.size))
            keys = terminal.wait(wait := self._time_to_next_frame(before))
            if self._is_running:
                # Time for which this process was stopped does not count.
                passed = min(time.monotonic() - before, (wait or 0) + 1) * _SPEEDS[self._speed]
                self.playback.play_to(self.playback.position + round(passed * SECOND))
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
        playback = self.playback
        if self._shows_help or name in self._help.keys:
            self._shows_help = not self._shows_help
        elif name in self._pause_keys:
            self._paused = not self._paused
        elif name in ("left", "right"):
            playback.seek(playback.position + (_SEEK if name == "right" else -_SEEK))
        elif name == NEXT_BOARD_KEY:
            self._match.steps += 1
        elif name in ("up", "+", "="):
            self._speed = min(len(_SPEEDS) - 1, self._speed + 1)
        elif name in ("down", "-"):
            self._speed = max(0, self._speed - 1)
        elif name == ".":
            self._paused = True
            playback.play_to(playback.next_event)
        elif name == ",":
            self._paused = True
            playback.seek(playback.last_event)
        elif name in ("home", "end"):
            playback.seek(playback.length if name == "end" else 0)
        elif name in list("0123456789"):
            # From the end, it is to watch again.
            self._paused &= playback.position < playback.length
            playback.seek(playback.length * int(name) // 10)

    def _time_to_next_frame(self, now: float) -> float | None:
        playback = self.playback
        waits = [due - now for due in (self._effects.deadline, self._match.deadline) if due]
        if self._is_running and playback.position < playback.length:
            next_second = (playback.position // SECOND + 1) * SECOND
            due = min(playback.next_event, next_second)
            waits.append((due - playback.position) / SECOND / _SPEEDS[self._speed])
        return max(_SHORTEST_FRAME, min(waits)) if waits else None

    def _scene(self) -> Scene:
        playback, hints = self.playback, (Hint(("0",), "watch again"), self._quit)
        view, times = playback.view, (playback.position, playback.length)
        notice = out_notice(view)
        if view.status.phase == Phase.OVER:
            notice = ending_notice(view, hints)
            if view.boards > 1:
                notice = notice._replace(lines=(round_line(view),))
        elif playback.position == playback.length:
            notice = Notice("CUT OFF", ("The replay ends before its game did.",), hints)
        place = " of ".join(format_duration(time // 1000) for time in times)
        pace = f"x{_SPEEDS[self._speed]:g}{', paused' * self._paused}"
        return Scene(
            view,
            "Replay",
            (*self._keys, self._quit),
            pick_keys=("1", "2", "3") if playback.has_chooser else None,
            milliseconds=playback.position // 1000,
            notes=(f"{self._help.keys[0].capitalize()} help", place, pace),
            notice=notice,
            page=self._help_page() if self._shows_help else None,
        )

    def _help_page(self) -> Page:
        back = self._help._replace(meaning=LEAVING_HELP)
        return Page("Help", keys=(*self._keys, *_MORE_KEYS, self._quit), hints=(back,))
