"""This module shows a replay, with keys to pause, step, seek, review and take over.

The viewer has two screens: the game, as the console showed it, and the review of one move. Its
`Viewing` says what is on them, and the viewer adds the keys and their help.

Only `Viewer.run` touches a terminal or a clock. It draws a frame, lets the review do a little work,
sleeps until a key or a verdict comes or the picture is next due to change, and moves the playback
on by the time that has passed.
"""

import string
import time

from tetris_suite.bots.thinker import Thinker
from tetris_suite.core.game.replay_format import Replay, RoundReplay
from tetris_suite.replays.review_scene import ReviewScene, progress_of
from tetris_suite.replays.viewing import DID_NOT_PLAY, SEEK_DISTANCE, Moment, Viewing
from tetris_suite.screens.actions import KeyAction
from tetris_suite.screens.scene import Hint, Page, Scene
from tetris_suite.screens.wording import LEAVING_HELP, NEXT_BOARD_KEY
from tetris_suite.terminal.console.bindings import Bindings
from tetris_suite.terminal.console.keyboard import Key, KeyKind
from tetris_suite.terminal.console.terminal import SUSPEND, Terminal
from tetris_suite.terminal.replay.viewer_layout import TimeBar, ViewerFrame, ViewerLayout

_SHORTEST_FRAME = 1 / 60
_LONGEST_OVERSLEEP = 1
"""A wait that overruns by more seconds than this means that the process was stopped."""

_TAKE_OVER = Hint(("t",), "take over")
_WORST = Hint(("w",), "worst moves")
_KEY_HINTS = (
    Hint(("space",), "pause"),
    Hint(("left right",), "seek 10 s"),
    Hint(("up down",), "speed"),
    Hint(("[ ]",), "by piece"),
    _WORST,
    _TAKE_OVER,
)
_HINTS_IN_HELP_ONLY = (
    Hint(("enter",), "review this piece"),
    Hint(("f",), "next finesse fault"),
    Hint((", .",), "step"),
    Hint(("0-9",), "jump"),
    Hint(("home",), "start"),
    Hint(("end",), "end"),
)
_REVIEW_HINTS = (
    Hint(("left right",), "piece"),
    Hint(("up down",), "worst"),
    Hint(("space",), "watch"),
    _TAKE_OVER,
)
_ABOUT_REVIEW = "In a piece's review, left and right step by piece, and up and down by mistake."
_KEYS_TO_A_REVIEW = {
    "[": Viewing.review_previous_piece,
    "]": Viewing.review_next_piece,
    "enter": Viewing.review_next_piece,
    "w": Viewing.review_next_mistake,
    "f": Viewing.review_next_fault,
}
_KEYS_IN_REVIEW = {
    **_KEYS_TO_A_REVIEW,
    "left": Viewing.review_previous_piece,
    "right": Viewing.review_next_piece,
    "up": Viewing.review_previous_mistake,
    "down": Viewing.review_next_mistake,
}
_REPEATING_KEYS = ("left", "right", "up", "down", ",", ".", "[", "]")
_PUNCTUATION_KEYS = (",", ".", "+", "=", "-", "[", "]")
_DIGIT_KEYS = tuple(string.digits)


class Viewer:
    """A viewer has a viewing, and the keys that control it."""

    def __init__(self, replay: Replay | RoundReplay, bindings: Bindings) -> None:
        self.viewing = Viewing(replay)
        self._page: Page | None = None
        """The replay is held while this is shown in its place."""

        self._key_hints = list(_KEY_HINTS)
        if self.viewing.is_round:
            self._key_hints.append(Hint((NEXT_BOARD_KEY,), "next board"))
        self._quit_hint = Hint(tuple(bindings[KeyAction.QUIT]), "quit")
        # Some presets have a second key for help, which is the one that steps back here.
        self._help_key = bindings[KeyAction.HELP][0]
        self._pause_keys = ("space", *bindings[KeyAction.PAUSE], *bindings[KeyAction.MENU])

    def run(self, terminal: Terminal, thinker: Thinker) -> Moment | None:
        """Show the replay until the user quits, or takes over at a moment. It can be run again."""
        layout = ViewerLayout(terminal.style)
        while True:
            frame_time = time.monotonic()
            terminal.show(layout.draw(self.frame(frame_time), terminal.size))
            thinker.acknowledge()
            has_news = self.viewing.work(thinker)
            wait = 0 if has_news else self._time_to_next_frame(frame_time)
            keys = terminal.wait(wait, readers=[thinker.answered])
            passed = time.monotonic() - frame_time
            self.let_time_pass(min(passed, (wait or 0) + _LONGEST_OVERSLEEP))

            for key in keys:
                name = self._name_of(key)
                if key.kind == KeyKind.RELEASE:
                    continue
                if key.kind == KeyKind.REPEAT and name not in _REPEATING_KEYS:
                    continue
                if name == "c-c" or name in self._quit_hint.keys:
                    return None
                if name == SUSPEND:
                    terminal.suspend()
                if take_over := self.press(name):
                    return take_over

    def let_time_pass(self, seconds: float) -> None:
        """Play on for this much real time, unless the replay is held."""
        if not self._page:
            self.viewing.let_time_pass(seconds)

    def tell(self, title: str, lines: list[str]) -> None:
        """Show these lines in place of the replay, until the next key."""
        self._page = Page(title, tuple(lines), hints=(Hint(("space",), LEAVING_HELP),))

    def _time_to_next_frame(self, now: float) -> float | None:
        wait = self.viewing.time_to_next_frame(now)
        if wait is None or self._page:
            return None
        return max(_SHORTEST_FRAME, wait)

    # Keys.

    def press(self, name: str) -> Moment | None:
        """Act on the key of this name. If it takes over, return the moment."""
        viewing = self.viewing
        viewing.note = ""
        is_in_review = viewing.move is not None
        keys_for_moves = _KEYS_IN_REVIEW if is_in_review else _KEYS_TO_A_REVIEW
        if self._page:
            self._page = None
        elif name == self._help_key:
            self._page = self._help_page()
        elif is_in_review and name in ("escape", "enter"):
            viewing.watch(is_paused=True)
        elif name in self._pause_keys:
            viewing.watch(is_paused=not viewing.is_paused)
        elif name == NEXT_BOARD_KEY:
            viewing.choose_board(viewing.board + 1)
        elif name == "t":
            return self._take_over()
        elif name in keys_for_moves:
            keys_for_moves[name](viewing)
        else:
            self._press_for_playback(name)
        return None

    def _press_for_playback(self, name: str) -> None:
        viewing = self.viewing
        playback = viewing.playback
        if name in ("up", "+", "="):
            viewing.change_speed(1)
        elif name in ("down", "-"):
            viewing.change_speed(-1)
        elif name == ".":
            viewing.step_forward()
        elif name == ",":
            viewing.step_back()
        elif name == "left":
            viewing.seek(playback.position - SEEK_DISTANCE)
        elif name == "right":
            viewing.seek(playback.position + SEEK_DISTANCE)
        elif name == "home":
            viewing.seek(0)
        elif name == "end":
            viewing.seek(playback.length)
        elif name in _DIGIT_KEYS:
            if viewing.is_at_end:  # There, the notice offers 0 to watch again.
                viewing.is_paused = False
            tenths = int(name)
            viewing.seek(playback.length * tenths // 10)

    def _take_over(self) -> Moment | None:
        moment = self.viewing.moment
        if moment:
            self.viewing.is_paused = True
        else:
            self.viewing.note = DID_NOT_PLAY
        return moment

    def _name_of(self, key: Key) -> str:
        """Return a key's own name if that means something here, or else its name on a US layout."""
        known = (*self._pause_keys, *self._quit_hint.keys, self._help_key, *_PUNCTUATION_KEYS)
        if key.name in (*known, "t", "w", "f"):
            return key.name
        return key.base or key.name

    # What is shown.

    def frame(self, now: float) -> ViewerFrame:
        """Return what the screen shows."""
        playback = self.viewing.playback
        bar = TimeBar(playback.position, playback.length, self.viewing.marks())
        return ViewerFrame(self._scene(now), self._review_scene(), bar)

    def _scene(self, now: float) -> Scene:
        hints_at_end = (Hint(("0",), "again"), Hint(("w",), "worst"), self._quit_hint)
        base = Scene(
            self.viewing.playback.view,
            label="Replay",
            keys=(*self._key_hints, self._quit_hint),
            notes=self._notes(),
            notice=self.viewing.notice(hints_at_end),
            page=self._page,
        )
        return self.viewing.scene(base, now)

    def _review_scene(self) -> ReviewScene | None:
        scene = self.viewing.review_scene()
        review = self.viewing.review
        if not (scene and review):
            return None
        hints = (*_REVIEW_HINTS, Hint((self._help_key,), "help"))
        return scene._replace(hints=hints, note=self.viewing.note or progress_of(review))

    def _notes(self) -> tuple[str, ...]:
        viewing = self.viewing
        speed = viewing.speed_in_words()
        if viewing.is_paused:
            speed += ", paused"
        notes = [f"{self._help_key.capitalize()} help"]
        if review := viewing.review:
            key = " (W)" if review.mistakes else ""
            notes.append(progress_of(review) + key)
        notes += [viewing.time_in_words(), speed]
        if viewing.note:
            notes.append(viewing.note)
        return tuple(notes)

    def _help_page(self) -> Page:
        keys = (*self._key_hints, *_HINTS_IN_HELP_ONLY, self._quit_hint)
        hints = (Hint((self._help_key,), LEAVING_HELP),)
        return Page("Help", lines=(_ABOUT_REVIEW,), keys=keys, hints=hints)
