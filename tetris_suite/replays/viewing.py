"""This module has one person's viewing of a replay: where it is, how it runs, and what it shows.

A viewing is in one of two states. Either the replay is being watched, as a spectator saw the game.
Or one move is being reviewed, and the playback waits where that move's piece appeared.

It knows no key, screen or clock. The terminal and the page each call its methods for their own
controls, tell it how much time has passed, and draw its scenes.
"""

from collections.abc import Callable
from typing import NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.text import format_duration
from tetris_suite.bots.thinker import Thinker
from tetris_suite.core.game.replay_format import Replay, ReplayError, RoundReplay, parse
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.replays.moves import Counts, marks_repeats
from tetris_suite.replays.playback import Playback, Track
from tetris_suite.replays.review import Grade, Review
from tetris_suite.replays.review_scene import ReviewScene, figures_of, review_scene
from tetris_suite.screens.effects import Effects
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.screens.match_wording import names_of, round_line
from tetris_suite.screens.result_wording import ending_notice
from tetris_suite.screens.scene import Hint, Notice, Scene
from tetris_suite.screens.stats import clock_step, mode_of, ordinal

SEEK_DISTANCE = 10 * SECOND
DID_NOT_PLAY = "This board did not play"
_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)
_MISTAKES_MARKED = 10
_NO_PIECE = "No piece was placed"


class Moment(NamedTuple):
    """A moment is a time of one board's own, from which to take over. A solo game has no board."""

    time: int
    board: int | None


class Viewing:
    """A viewing has a playback, and a review of each board that it has shown.

    Making one plays the whole replay, so it raises ReplayError if that takes too much work.
    """

    def __init__(self, replay: Replay | RoundReplay) -> None:
        self.playback = Playback(replay)
        self.is_round = isinstance(replay, RoundReplay)
        self.is_paused = False
        self.speed: float = 1
        self.move: int | None = None
        """The move with this index is being reviewed. With None, the replay is being watched."""
        self.note = ""
        """This says why a control did nothing. Whoever shows it clears it."""
        self._effects = Effects()
        self._match = MatchScenes()
        self._match.chosen_board = 1  # The board under review must not change by itself.
        self._reviews: dict[int, Review] = {}

    @classmethod
    def of_text(cls, text: str) -> "Viewing":
        """View a replay's file. Raise TetrisError if it cannot be played."""
        try:
            return cls(parse(text))
        except ReplayError as error:
            raise TetrisError(f"This file {error}.") from None

    # The chosen board.

    @property
    def board(self) -> int:
        """The chosen board is the one that is drawn large, and reviewed."""
        return self._match.large_number(self.playback.view)

    @property
    def track(self) -> Track | None:
        """This is the track of the chosen board, unless that board did not play."""
        return self.playback.tracks.get(self.board)

    @property
    def review(self) -> Review | None:
        """This is the review of the chosen board, unless that board did not play."""
        track = self.track
        if track and self.board not in self._reviews:
            self._reviews[self.board] = Review(track.replay)
        return self._reviews.get(self.board)

    @property
    def moment(self) -> Moment | None:
        """The chosen board is at this moment, unless it did not play."""
        if not self.track:
            return None
        board = self.board if self.is_round else None
        return Moment(self.track.own_time(self.playback.position), board)

    def choose_board(self, board: int) -> None:
        """Choose this board. The first one follows the last."""
        self._match.chosen_board = (board - 1) % self.playback.view.boards + 1
        self._follow_playback()

    def work(self, thinker: Thinker) -> bool:
        """Let the chosen board's review get on a little. Return whether it has got any further."""
        review = self.review
        return review is not None and review.work(thinker, focus=self.move)

    # Watching.

    @property
    def is_at_end(self) -> bool:
        return self.playback.position == self.playback.length

    def let_time_pass(self, seconds: float) -> None:
        """Play on for this much real time, at the chosen speed, unless the replay is paused."""
        if not self.is_paused:
            game_time = round(seconds * self.speed * SECOND)
            self.playback.play_to(self.playback.position + game_time)

    def watch(self, *, is_paused: bool) -> None:
        """Leave any review, and play on or pause."""
        self.move = None
        self.is_paused = is_paused

    def change_speed(self, step: int) -> None:
        """Go this many speeds up or down, if there is such a speed."""
        index = _SPEEDS.index(self.speed) + step
        if 0 <= index < len(_SPEEDS):
            self.speed = _SPEEDS[index]

    def seek(self, position: int) -> None:
        """Jump to a position. A review goes on with the move that is being played there."""
        self.playback.seek(position)
        self._follow_playback()

    def step_forward(self) -> None:
        """Pause at the next key or fall."""
        self.watch(is_paused=True)
        self.playback.play_to(self.playback.next_event)

    def step_back(self) -> None:
        """Pause at the last key or fall."""
        self.watch(is_paused=True)
        self.playback.seek(self.playback.last_event)

    # Reviewing. Each of these goes to a move, or else leaves a note.

    def review_next_piece(self) -> None:
        """Review the next piece, or the one that is falling."""
        self._go_to(lambda review: review.log.nearest(self._following(review)), _NO_PIECE)

    def review_previous_piece(self) -> None:
        """Review the piece before this one."""
        self._go_to(lambda review: review.log.nearest(self._previous(review)), _NO_PIECE)

    def review_next_mistake(self) -> None:
        """Review the worst move that has not been seen."""
        self._go_to(Review.next_mistake, self._why_no_mistake())

    def review_previous_mistake(self) -> None:
        """Go back through the mistakes that have been seen."""
        self._go_to(lambda review: review.previous_mistake(self.move), self._why_no_mistake())

    def review_next_fault(self) -> None:
        """Review the next finesse fault."""
        why_not = "No finesse fault"
        if self.track and not marks_repeats(self.track.replay):
            why_not = "This replay is too old to show finesse"
        self._go_to(lambda review: review.next_fault(self._following(review)), why_not)

    def _go_to(self, find_move: Callable[[Review], int | None], why_not: str) -> None:
        review = self.review
        track = self.track
        if not (review and track):
            self.note = DID_NOT_PLAY
            return
        review.has_failed = False
        index = find_move(review)
        if index is None:
            self.note = why_not
            return
        self.move = index
        self.is_paused = True
        self.playback.seek(track.start + review.log.moves[index].sight.time)

    def _following(self, review: Review) -> int:
        if self.move is not None:
            return self.move + 1
        assert self.track
        return review.log.locked_by(self.track.own_time(self.playback.position))

    def _previous(self, review: Review) -> int:
        if self.move is not None:
            return self.move - 1
        return self._following(review) - 1

    def _why_no_mistake(self) -> str:
        if self.review and self.review.is_complete:
            return "The bot finds no mistake"
        return "No mistake found yet"

    def _follow_playback(self) -> None:
        """In a review, go to the move that is being played at the playback's position."""
        if self.move is not None:
            self.move = None
            self.review_next_piece()

    # What is shown.

    def time_to_next_frame(self, now: float) -> float | None:
        """Return the seconds until the last scene changes by itself, or None if it will not."""
        deadlines = (self._effects.deadline, self._match.deadline)
        waits = [deadline - now for deadline in deadlines if deadline]
        if not (self.is_paused or self.is_at_end):
            playback = self.playback
            step = 1000 * clock_step(mode_of(playback.view))
            next_tick = (playback.position // step + 1) * step
            game_time = min(playback.next_event, next_tick) - playback.position
            waits.append(game_time / SECOND / self.speed)
        return min(waits, default=None)

    def scene(self, base: Scene, now: float) -> Scene:
        """Fill in a scene of the playback's view, which has only the caller's own words so far."""
        scene = base._replace(pick_keys=("1", "2", "3") if self.playback.has_chooser else None)
        scene = self._effects.apply(scene, now)
        scene = self._match.apply(scene, ours={}, now=now)
        others = tuple(self._completed(other) for other in scene.others)
        return self._completed(scene)._replace(others=others)

    def _completed(self, scene: Scene) -> Scene:
        """Give a board its own time and figures, and its place in this round, not in the match."""
        if place := scene.view.status.place:
            scene = scene._replace(place=ordinal(place))
        track = self.playback.tracks.get(scene.view.board_number)
        if not track:
            return scene
        return scene._replace(
            milliseconds=track.own_time(self.playback.position) // 1000,
            figures=figures_of(Counts.of(track.playhead.game, track.replay)),
        )

    def notice(self, hints: tuple[Hint, ...] = ()) -> Notice | None:
        """Return the notice over the game. One at the replay's end offers these hints."""
        view = self.playback.view
        if view.status.phase == Phase.OVER:
            notice = ending_notice(view, hints)
            if view.boards > 1:  # A replay has one round, and not the whole match.
                notice = notice._replace(lines=(round_line(view),))
            return notice
        if self.is_at_end:
            return Notice("CUT OFF", ("The replay ends before its game did.",), hints)
        return None

    def review_scene(self) -> ReviewScene | None:
        """Return the scene of the move that is being reviewed, if any is."""
        review = self.review
        track = self.track
        if self.move is None or not (review and track):
            return None
        player = track.replay.header.player
        if self.is_round:
            player = names_of(self.playback.view)[self.board]
        return review_scene(review, self.move, player=player or "Played")

    def marks(self) -> dict[int, Grade | None]:
        """Return the chosen board's worst moves by their positions, with the very worst last."""
        review = self.review
        track = self.track
        marks = {}
        if review and track:
            for index in reversed(review.mistakes[:_MISTAKES_MARKED]):
                marks[track.start + review.log.moves[index].sight.time] = review.grade(index)
        return marks

    def time_in_words(self) -> str:
        """Give the position and the length, as in `0:20 of 1:40`."""
        position = format_duration(self.playback.position // 1000)
        return f"{position} of {format_duration(self.playback.length // 1000)}"

    def speed_in_words(self) -> str:
        """Give the speed, as in `x2`."""
        return f"x{self.speed:g}"
