"""Plays the replays that visitors have open, and turns them into their pages' frames.

This runs in a process of its own, which `replay_pages` starts. The gateway never imports it. The
bot judges moves in yet another process, so that replays play on meanwhile, and only once a visitor
has asked for a review.
"""

import math
from collections.abc import Callable

from tetris_suite.base.errors import TetrisError
from tetris_suite.bots.thinker import Thinker
from tetris_suite.core.protocol.messages import Cell
from tetris_suite.replays.review_scene import ReviewScene, progress_of
from tetris_suite.replays.viewing import SEEK_DISTANCE, Viewing
from tetris_suite.screens.actions import KeyAction
from tetris_suite.screens.scene import Scene
from tetris_suite.screens.stats import game_name
from tetris_suite.web import frames
from tetris_suite.web.messages import Json, to_json
from tetris_suite.web.replay_turns import Command, Control, ReplayFile, Turn, Wish

_IDLE_TIME = 600
"""A replay that stands still for this long is closed, to make room for someone else's."""
_WAS_IDLE = "The replay was closed, as it stood still for ten minutes."
_LONGEST_WAIT = 0.5
_LONGEST_STEP = 1
"""After a stall of more seconds than this, a replay goes on from about where it was."""
_REVIEW_STEPS_IN_A_TURN = 4
_REVIEWS = {
    Command.PREVIOUS_PIECE: Viewing.review_previous_piece,
    Command.NEXT_PIECE: Viewing.review_next_piece,
    Command.WORST: Viewing.review_next_mistake,
    Command.FAULT: Viewing.review_next_fault,
}


class PageViewing:
    """This is one page's viewing. Making one raises TetrisError if the file is no replay."""

    def __init__(self, file: ReplayFile) -> None:
        self._viewing = Viewing.of_text(file.text)
        self._may_take_over = file.may_take_over
        self._boards = frames.BoardEncoder()
        self._sent: Json = {}
        self._is_judged = False
        """The visitor has asked for a review, so the bot judges the chosen board."""
        self._awaits_worst = False
        """The worst move is to be shown as soon as all have been judged."""
        self._last_turn: float | None = None
        self._last_busy = 0.0
        """The replay last played, or was last given a control, at this time."""
        self.deadline = 0.0
        """Until this time the frame stays as it is, unless a control comes."""

    def take_turn(self, wish: Wish, judge: Thinker, now: float) -> Json:
        """Return the parts of the frame that have changed. Raise TetrisError to end the viewing."""
        if now < self.deadline and not wish.controls:
            return {}
        if self._last_turn is None or wish.controls or self._is_playing:
            self._last_busy = now
        if now >= self._last_busy + _IDLE_TIME:
            raise TetrisError(_WAS_IDLE)
        if self._last_turn is not None:
            self._viewing.let_time_pass(min(now - self._last_turn, _LONGEST_STEP))
        self._last_turn = now
        for control in wish.controls:
            self._obey(control)
        self._judge(judge)

        news = {} if wish.is_behind else self._news(now)
        self.deadline = now if wish.is_behind else self._next_change(now)
        return news

    @property
    def _is_playing(self) -> bool:
        return not (self._viewing.is_paused or self._viewing.is_at_end)

    def _obey(self, control: Control) -> None:
        viewing = self._viewing
        viewing.note = ""
        # A visitor who asks for the worst move again does not want to wait for it any longer.
        may_wait = control.command == Command.WORST and not self._awaits_worst
        self._awaits_worst = False
        if control.command in _REVIEWS:
            self._is_judged = True
            if viewing.review:
                viewing.review.has_failed = False
            if may_wait and self._is_judging and viewing.move is None:
                self._awaits_worst = True
            else:
                _REVIEWS[control.command](viewing)
        elif control.command:
            self._obey_command(control.command)
        elif control.milliseconds is not None:
            viewing.seek(control.milliseconds * 1000)
        elif control.board is not None:
            viewing.choose_board(control.board)

    def _obey_command(self, command: Command) -> None:
        viewing = self._viewing
        match command:
            case Command.PAUSE if viewing.is_at_end:
                viewing.watch(is_paused=False)
                viewing.seek(0)
            case Command.PAUSE:
                viewing.watch(is_paused=not viewing.is_paused)
            case Command.STOP:
                viewing.is_paused = True
            case Command.BACK:
                viewing.seek(viewing.playback.position - SEEK_DISTANCE)
            case Command.FORWARD:
                viewing.seek(viewing.playback.position + SEEK_DISTANCE)
            case Command.SLOWER:
                viewing.change_speed(-1)
            case Command.FASTER:
                viewing.change_speed(1)

    @property
    def _is_judging(self) -> bool:
        review = self._viewing.review if self._is_judged else None
        return review is not None and not (review.is_complete or review.has_failed)

    def _judge(self, thinker: Thinker) -> None:
        """Let the review get on a little, if there is one."""
        for _ in range(_REVIEW_STEPS_IN_A_TURN):
            if not (self._is_judging and self._viewing.work(thinker)):
                break
        if self._awaits_worst and not self._is_judging:
            self._awaits_worst = False
            self._viewing.review_next_mistake()

    def _next_change(self, now: float) -> float:
        if self._is_judging:
            return now
        wait = self._viewing.time_to_next_frame(now)
        if wait is None:
            return self._last_busy + _IDLE_TIME
        return now + min(wait, _LONGEST_WAIT)

    def _news(self, now: float) -> Json:
        frame = self._frame(now)
        news = frames.changed_parts(self._sent, frame)
        self._sent = frame
        return news

    def _frame(self, now: float) -> Json:
        viewing = self._viewing
        playback = viewing.playback
        view = playback.view
        scene = viewing.scene(Scene(view, label=""), now)
        boards = self._boards.boards_in(scene)
        review = viewing.review_scene()
        if review:
            boards[viewing.board] |= _move_data(review)
        state = frames.state_data(view, is_new_result=False)
        if self._is_judged:
            state["focus"] = viewing.board  # The board under review must not change by itself.
        return {
            "game": frames.game_data(view),
            "state": state,
            "actions": [KeyAction.BOARD] if viewing.is_round else [],
            "guessed": [],
            "heading": scene.heading or game_name(view),
            # These are rounded up, so that a seek to the length reaches the very end.
            "position": math.ceil(playback.position / 1000),
            "length": math.ceil(playback.length / 1000),
            "time": f"{viewing.time_in_words()}, {viewing.speed_in_words()}",
            "play": self._play_label(),
            "caption": "\n".join(line for line in self._caption(scene, review) if line),
            "takeOver": self._take_over_data(),
            "isReview": review is not None,
            **{f"board{number}": board for number, board in boards.items()},
        }

    def _take_over_data(self) -> Json | None:
        """Give the fields of an address that plays on from here, if one can."""
        moment = self._viewing.moment
        if not (moment and self._may_take_over):
            return None
        if moment.board is None:
            return {"at": str(moment.time)}
        return {"at": str(moment.time), "replay-board": str(moment.board)}

    def _play_label(self) -> str:
        if self._viewing.is_at_end:
            return "Again"
        return "Pause" if self._is_playing else "Play"

    def _caption(self, scene: Scene, review: ReviewScene | None) -> list[str]:
        """Return the lines under the boards, where even a result goes, so that it covers none."""
        viewing = self._viewing
        lines = [viewing.note]
        if self._is_judged and viewing.review and not viewing.review.is_complete:
            lines.append(progress_of(viewing.review))
        if review:
            return [*lines, *_review_lines(review, names_player=viewing.is_round)]
        if viewing.is_at_end and (notice := viewing.notice()):
            return [*lines, notice.title, *notice.lines]
        return [*lines, *scene.notes[-1:]]


def _move_data(review: ReviewScene) -> Json:
    """Show a move on its board: the piece where it locked, and the bot's choice as an outline."""
    played = review.played
    piece = {"n": 0, "shape": played.shape, "cells": played.cells, "box": None}
    return {"piece": piece, "suggestion": _bots_cells(review)}


def _bots_cells(review: ReviewScene) -> tuple[Cell, ...]:
    """Return where the bot would have put a piece, unless that is where the player did."""
    return () if review.best.cells == review.played.cells else review.best.cells


def _review_lines(review: ReviewScene, *, names_player: bool) -> list[str]:
    title = f"{review.player}, {review.title.lower()}" if names_player else review.title
    verdict = ", ".join(words for words in (review.grade, review.rank) if words)
    reasons = list(review.reasons)
    if _bots_cells(review):
        reasons.append("Its move is outlined.")
    return [f"{title}: {verdict}", " ".join(reasons), ". ".join(review.finesse)]


class ReplayPlayer:
    """The player has the viewing of every page, by the number that the gateway has given it."""

    def __init__(self, judge: Thinker) -> None:
        self._judge = judge
        self._viewings: dict[int, PageViewing] = {}

    def take_turn(self, wishes: dict[int, Wish], clock: Callable[[], float]) -> Turn:
        """Move each replay on to the present, and act on its page's controls."""
        self._judge.acknowledge()
        for number in self._viewings.keys() - wishes.keys():
            del self._viewings[number]

        messages = {}
        endings = {}
        for number, wish in wishes.items():
            try:
                if wish.file is not None:
                    self._viewings[number] = PageViewing(wish.file)
                news = self._viewings[number].take_turn(wish, self._judge, clock())
            except TetrisError as error:
                endings[number] = str(error)
                self._viewings.pop(number, None)
            else:
                if news:
                    messages[number] = to_json(news)
        deadline = min((viewing.deadline for viewing in self._viewings.values()), default=0)
        return Turn(messages, endings, wait=max(0, deadline - clock()))


PLAYER = ReplayPlayer(Thinker())
