"""This module shows a replay, with keys to pause, step, seek, review and take over.

The viewer has two screens. One plays the replay, as the console showed the game. The other is the
review of one move, during which the playback waits where that move's piece appeared.

Only `Viewer.run` touches a terminal or a clock. It draws a frame, lets the review do a little work,
sleeps until a key or a verdict comes or the picture is next due to change, and moves the playback
on by the time that has passed.
"""

import string
import time
from typing import NamedTuple

from tetris_suite.base.text import format_duration
from tetris_suite.bots.thinker import Thinker
from tetris_suite.core.game.replay_format import Replay, RoundReplay
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.replays.moves import Counts, marks_repeats
from tetris_suite.replays.playback import Playback, Track
from tetris_suite.replays.review import Review
from tetris_suite.replays.review_scene import (
    ReviewScene,
    figures_of,
    progress_of,
    review_scene,
)
from tetris_suite.screens.actions import KeyAction
from tetris_suite.screens.effects import Effects
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.screens.match_wording import names_of, round_line
from tetris_suite.screens.result_wording import ending_notice
from tetris_suite.screens.scene import Hint, Notice, Page, Scene
from tetris_suite.screens.stats import clock_step, mode_of
from tetris_suite.screens.wording import LEAVING_HELP, NEXT_BOARD_KEY
from tetris_suite.terminal.console.bindings import Bindings
from tetris_suite.terminal.console.keyboard import Key, KeyKind
from tetris_suite.terminal.console.terminal import SUSPEND, Terminal
from tetris_suite.terminal.replay.viewer_layout import TimeBar, ViewerFrame, ViewerLayout

_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)
_SEEK_DISTANCE = 10 * SECOND
_SHORTEST_FRAME = 1 / 60
_LONGEST_OVERSLEEP = 1
"""A wait that overruns by more seconds than this means that the process was stopped."""
_MISTAKES_ON_THE_BAR = 10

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
_KEYS_IN_REVIEW = {"left": "[", "right": "]", "down": "w"}
"""In a review, these keys stand for others."""
_REPEATING_KEYS = ("left", "right", "up", "down", ",", ".", "[", "]")
_PUNCTUATION_KEYS = (",", ".", "+", "=", "-", "[", "]")
_DIGIT_KEYS = tuple(string.digits)


class TakeOver(NamedTuple):
    """The user wants to play on from this time of a board's own. A solo game names no board."""

    time: int
    board: int | None


class Viewer:
    """A viewer has a playback, a review of each board that it has shown, and their controls."""

    def __init__(self, replay: Replay | RoundReplay, bindings: Bindings) -> None:
        self.playback = Playback(replay)
        self._is_round = isinstance(replay, RoundReplay)
        self._effects = Effects()
        self._match = MatchScenes()
        self._match.chosen_board = 1  # The board under review must not change by itself.
        self._speed: float = 1
        self._is_paused = False
        self._page: Page | None = None
        self._note = ""
        """This says why the last key did nothing."""
        self._reviews: dict[int, Review] = {}
        self._move: int | None = None
        """The move with this index is being reviewed. With None, the replay is being watched."""

        self._key_hints = list(_KEY_HINTS)
        if self._is_round:
            self._key_hints.append(Hint((NEXT_BOARD_KEY,), "next board"))
        self._quit_hint = Hint(tuple(bindings[KeyAction.QUIT]), "quit")
        # Some presets have a second key for help, which is the one that steps back here.
        self._help_key = bindings[KeyAction.HELP][0]
        self._pause_keys = ("space", *bindings[KeyAction.PAUSE], *bindings[KeyAction.MENU])

    def run(self, terminal: Terminal, thinker: Thinker) -> TakeOver | None:
        """Show the replay until the user quits or takes over. It can then be run again."""
        layout = ViewerLayout(terminal.style)
        while True:
            frame_time = time.monotonic()
            terminal.show(layout.draw(self.frame(frame_time), terminal.size))
            has_news = self.work(thinker)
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

    def work(self, thinker: Thinker) -> bool:
        """Let the chosen board's review get on a little. Return whether it has got any further."""
        thinker.acknowledge()
        review = self.review
        return review is not None and review.work(thinker, focus=self._move)

    def let_time_pass(self, seconds: float) -> None:
        """Play on for this much real time, at the chosen speed, unless the replay is held."""
        if self._is_running:
            game_time = round(seconds * self._speed * SECOND)
            self.playback.play_to(self.playback.position + game_time)

    def tell(self, title: str, lines: list[str]) -> None:
        """Show these lines in place of the replay, until the next key."""
        self._page = Page(title, tuple(lines), hints=(Hint(("space",), LEAVING_HELP),))

    # The chosen board.

    @property
    def review(self) -> Review | None:
        """This is the review of the chosen board, unless that board did not play."""
        track = self._track
        if track and self._board not in self._reviews:
            self._reviews[self._board] = Review(track.replay)
        return self._reviews.get(self._board)

    @property
    def _board(self) -> int:
        """The chosen board is the one that is drawn large."""
        return self._match.large_number(self.playback.view)

    @property
    def _track(self) -> Track | None:
        return self.playback.tracks.get(self._board)

    # Keys.

    def press(self, name: str) -> TakeOver | None:
        """Act on the key of this name."""
        self._note = ""
        if self._page:
            self._page = None
        elif name == self._help_key:
            self._page = self._help_page()
        elif name in self._pause_keys:
            stays_paused = self._move is not None and name == "escape"
            self._is_paused = stays_paused or not self._is_paused
            self._move = None
        elif name == NEXT_BOARD_KEY:
            self._match.step(self.playback.view, 1)
            self._follow_playback()
        elif name == "t":
            return self._take_over()
        elif self._move is not None:
            self._press_in_review(name)
        elif name in ("enter", "[", "]", "w", "f"):
            self._go_to_move(name)
        else:
            self._press_for_playback(name)
        return None

    def _press_in_review(self, name: str) -> None:
        name = _KEYS_IN_REVIEW.get(name, name)
        if name in ("[", "]", "w", "up", "f"):
            self._go_to_move(name)
        elif name in ("home", "end", *_DIGIT_KEYS):
            self._press_for_playback(name)
            self._follow_playback()
        elif name in ("enter", ",", "."):
            self._move = None
            self._press_for_playback(name)

    def _press_for_playback(self, name: str) -> None:
        playback = self.playback
        if name in ("up", "+", "="):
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
            if self._is_at_end:  # There, the notice offers 0 to watch again.
                self._is_paused = False
            tenths = int(name)
            playback.seek(playback.length * tenths // 10)

    def _go_to_move(self, name: str) -> None:
        """Review the move that this key leads to, or say why there is none."""
        review = self.review
        track = self._track
        if not (review and track):
            self._note = "This board did not play"
            return
        review.has_failed = False
        if self._move is None:
            following = review.log.locked_by(track.own_time(self.playback.position))
            previous = following - 1
        else:
            following = self._move + 1
            previous = self._move - 1

        if name in ("w", "up"):
            index = review.next_mistake() if name == "w" else review.previous_mistake(self._move)
            why_not = "The bot finds no mistake" if review.is_complete else "No mistake found yet"
        elif name == "f":
            index = review.next_fault(following)
            why_not = "No finesse fault"
            if not marks_repeats(track.replay):
                why_not = "This replay is too old to show finesse"
        else:
            index = review.log.nearest(previous if name == "[" else following)
            why_not = "No piece was placed"

        if index is None:
            self._note = why_not
            return
        self._move = index
        self._is_paused = True
        self.playback.seek(track.start + review.log.moves[index].sight.time)

    def _follow_playback(self) -> None:
        """In a review, go to the move that is being played at the playback's position."""
        if self._move is not None:
            self._move = None
            self._go_to_move("enter")

    def _take_over(self) -> TakeOver | None:
        track = self._track
        if not track:
            self._note = "This board did not play"
            return None
        self._is_paused = True
        board = self._board if self._is_round else None
        return TakeOver(track.own_time(self.playback.position), board)

    def _name_of(self, key: Key) -> str:
        """Return a key's own name if that means something here, or else its name on a US layout."""
        known = (*self._pause_keys, *self._quit_hint.keys, self._help_key, *_PUNCTUATION_KEYS)
        if key.name in (*known, "t", "w", "f"):
            return key.name
        return key.base or key.name

    def _change_speed(self, step: int) -> None:
        index = _SPEEDS.index(self._speed) + step
        if 0 <= index < len(_SPEEDS):
            self._speed = _SPEEDS[index]

    # Time.

    @property
    def _is_running(self) -> bool:
        return not (self._is_paused or self._page)

    @property
    def _is_at_end(self) -> bool:
        return self.playback.position == self.playback.length

    def _time_to_next_frame(self, now: float) -> float | None:
        """Return the seconds until the picture changes by itself, or None if it will not."""
        deadlines = (self._effects.deadline, self._match.deadline)
        waits = [deadline - now for deadline in deadlines if deadline]
        if self._is_running and not self._is_at_end:
            playback = self.playback
            step = 1000 * clock_step(mode_of(playback.view))
            next_tick = (playback.position // step + 1) * step
            game_time = min(playback.next_event, next_tick) - playback.position
            waits.append(game_time / SECOND / self._speed)
        if not waits:
            return None
        return max(_SHORTEST_FRAME, min(waits))

    # What is shown.

    def frame(self, now: float) -> ViewerFrame:
        """Return what the screen shows."""
        return ViewerFrame(self._scene(now), self._review_scene(), self._time_bar())

    def _scene(self, now: float) -> Scene:
        playback = self.playback
        scene = Scene(
            playback.view,
            label="Replay",
            keys=(*self._key_hints, self._quit_hint),
            pick_keys=("1", "2", "3") if playback.has_chooser else None,
            milliseconds=playback.position // 1000,
            notes=self._notes(),
            notice=self._notice(),
            page=self._page,
        )
        scene = self._effects.apply(scene, now)
        scene = self._match.apply(scene, ours={}, now=now)
        if track := self._track:
            scene = scene._replace(figures=figures_of(Counts.of(track.playhead.game, track.replay)))
        return scene

    def _review_scene(self) -> ReviewScene | None:
        review = self.review
        track = self._track
        if self._move is None or not (review and track):
            return None
        player = track.replay.header.player
        if self._is_round:
            player = names_of(self.playback.view)[self._board]
        scene = review_scene(review, self._move, player=player or "Played")
        hints = (*_REVIEW_HINTS, Hint((self._help_key,), "help"))
        return scene._replace(hints=hints, note=self._note or progress_of(review))

    def _time_bar(self) -> TimeBar:
        review = self.review
        track = self._track
        marks = {}
        if review and track:
            for index in reversed(review.mistakes[:_MISTAKES_ON_THE_BAR]):
                marks[track.start + review.log.moves[index].sight.time] = review.grade(index)
        return TimeBar(self.playback.position, self.playback.length, marks)

    def _notes(self) -> tuple[str, ...]:
        position = format_duration(self.playback.position // 1000)
        length = format_duration(self.playback.length // 1000)
        speed = f"x{self._speed:g}"
        if self._is_paused:
            speed += ", paused"
        notes = [f"{self._help_key.capitalize()} help"]
        if review := self.review:
            key = " (W)" if review.mistakes else ""
            notes.append(progress_of(review) + key)
        notes += [f"{position} of {length}", speed]
        if self._note:
            notes.append(self._note)
        return tuple(notes)

    def _notice(self) -> Notice | None:
        view = self.playback.view
        hints = (Hint(("0",), "again"), Hint(("w",), "worst"), self._quit_hint)
        if view.status.phase == Phase.OVER:
            notice = ending_notice(view, hints)
            if view.boards > 1:  # A replay has one round, and not the whole match.
                notice = notice._replace(lines=(round_line(view),))
            return notice
        if self._is_at_end:
            return Notice("CUT OFF", ("The replay ends before its game did.",), hints)
        return None

    def _help_page(self) -> Page:
        keys = (*self._key_hints, *_HINTS_IN_HELP_ONLY, self._quit_hint)
        hints = (Hint((self._help_key,), LEAVING_HELP),)
        return Page("Help", lines=(_ABOUT_REVIEW,), keys=keys, hints=hints)
