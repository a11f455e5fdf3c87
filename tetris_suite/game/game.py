"""One game, first piece to last. The same settings, seed and inputs give the same game."""

from enum import StrEnum
from typing import NamedTuple

from tetris_suite.game.dealing import dealer_for
from tetris_suite.game.falling_piece import Fall
from tetris_suite.rules.board import Board
from tetris_suite.rules.rotation import ANTICLOCKWISE, CLOCKWISE
from tetris_suite.rules.rule_sets import MODES, RULE_SETS
from tetris_suite.rules.scoring import Award, Landing
from tetris_suite.rules.settings import SECOND, Settings
from tetris_suite.rules.shapes import Piece


class Action(StrEnum):
    """An input to the game. The values are the words in replay files."""

    LEFT = "LEFT"
    RIGHT = "RIGHT"
    DOWN = "DOWN"
    ROTATE = "ROTATE"
    CCW = "CCW"
    DROP = "DROP"
    HOLD = "HOLD"
    ONE = "ONE"
    TWO = "TWO"
    THREE = "THREE"
    CHOOSER_IN = "CHOOSER-IN"
    CHOOSER_OUT = "CHOOSER-OUT"
    QUIT = "QUIT"


_PICKS = {Action.ONE: 0, Action.TWO: 1, Action.THREE: 2}


class Feat(NamedTuple):
    """A piece that cleared rows or was spun in."""

    piece_number: int
    rows: tuple[int, ...]
    award: Award


class Game:
    def __init__(self, settings: Settings, seed: int) -> None:
        self.settings = settings
        self.rules = RULE_SETS[settings.rules]
        self.now = 0
        self.board = Board.empty(settings.width, settings.height, self.rules.hidden_rows)
        self.piece_number = 0
        self.score = 0
        self.rows = 0
        self.pieces = 0
        self.held: str | None = None
        self.may_hold = self.rules.hold
        self.pick: int | None = None
        self.chooser_active = False
        self.last_feat: Feat | None = None
        self.ending: str | None = None
        """Why the game is over, once it is."""

        self._mode = MODES[settings.mode]
        self._dealer = dealer_for(settings, seed)
        self._deal = self._dealer.deal(self.level)
        self._award = Award()
        self._fall: Fall | None = None
        self._spawns_at = 0
        self._spawn_next()

    @property
    def level(self) -> int:
        return self.settings.level + self.rows // self.settings.rows_per_level

    @property
    def period(self) -> int:
        return self.settings.period(self.level)

    @property
    def piece(self) -> Piece | None:
        return self._fall.piece if self._fall else None

    @property
    def offer(self) -> tuple[str, ...]:
        return self._deal.offer

    @property
    def preview(self) -> tuple[str, ...]:
        if self.pick is not None:
            shapes = [self.offer[self.pick]]
        else:
            shapes = [] if self.chooser_active else self._dealer.upcoming()
        return tuple(shapes[: self.settings.preview])

    @property
    def deadline(self) -> int | None:
        """When something next happens without an input."""
        if self.ending:
            return None
        due = max(self.now, self._fall.deadline if self._fall else self._spawns_at)
        return min(due, self._mode.seconds * SECOND) if self._mode.seconds else due

    def advance(self, now: int, action: Action | None = None) -> None:
        """Let all that is due by `now` happen, and then the action."""
        self._run_until(now)
        if action and not self.ending:
            self._act(action)
            self._run_until(now)

    def _run_until(self, now: int) -> None:
        while (due := self.deadline) is not None and due <= now:
            self.now = due
            if self._mode.seconds and due == self._mode.seconds * SECOND:
                self._end("time-up")
            elif self._fall is None:
                self._spawn_next()
            elif self._fall.resting:
                self._cement(self._fall, hurried=False)
            else:
                self._fall.pull(due)
        if not self.ending:
            self.now = now

    def _act(self, action: Action) -> None:
        if action in _PICKS:
            if self.pick is None:
                self.pick = _PICKS[action]
                self._spawns_at = self.now
        elif action is Action.CHOOSER_IN:
            self.chooser_active = True
        elif action is Action.CHOOSER_OUT:
            self.chooser_active = False
            self._spawns_at = self.now
        elif action is Action.QUIT:
            self._end("quit")
        elif self._fall:
            self._steer(self._fall, action)

    def _steer(self, fall: Fall, action: Action) -> None:
        match action:
            case Action.LEFT:
                fall.shift(-1, 0, self.now)
            case Action.RIGHT:
                fall.shift(1, 0, self.now)
            case Action.DOWN:
                self.score += fall.shift(0, -1, self.now) * self.rules.soft_drop_points
            case Action.ROTATE:
                fall.turn(CLOCKWISE, self.settings.kicks, self.now)
            case Action.CCW:
                fall.turn(ANTICLOCKWISE, self.settings.kicks, self.now)
            case Action.DROP:
                self.score += fall.drop(self.now) * self.rules.hard_drop_points
                self._cement(fall, hurried=True)
            case Action.HOLD if self.may_hold:
                self._hold(fall.piece.shape)

    def _hold(self, shape: str) -> None:
        released, self.held, self.may_hold = self.held, shape, False
        if released:
            self._spawn(released)
        else:
            self._call_next(hurried=True)

    def _cement(self, fall: Fall, hurried: bool) -> None:
        board, cleared = self.board.cemented(fall.piece)
        landing = Landing(self.board, board, fall.piece, len(cleared), self.level, fall.kick)
        award = self._award = self.rules.award(landing, self._award)
        points = round(award.points * self.settings.shapes[fall.piece.shape].score_factor)
        self.board = board
        self.score += points
        self.rows += len(cleared)
        self.pieces += 1
        self.may_hold = self.rules.hold
        if cleared or award.spin:
            self.last_feat = Feat(self.piece_number, cleared, award._replace(points=points))

        if self._mode.goal_rows and self.rows >= self._mode.goal_rows:
            self._end("finished")
        elif self.rules.tops_out(landing):
            self._end("top-out")
        else:
            self._call_next(hurried)

    def _call_next(self, hurried: bool) -> None:
        # The player's hurry must not take the chooser's time to pick.
        wait_for_pick = hurried and self.chooser_active and self.pick is None
        self._fall = None
        self._spawns_at = self.now + (self.period if wait_for_pick else 0)

    def _spawn_next(self) -> None:
        shape = self._deal.fallback if self.pick is None else self.offer[self.pick]
        self._dealer.take(shape)
        self._deal = self._dealer.deal(self.level)
        self.pick = None
        self.piece_number += 1
        self._spawn(shape)

    def _spawn(self, shape: str) -> None:
        piece = self.rules.spawn(self.board, shape)
        if piece is None:
            self._end("blocked")
            return
        lock_delay = self.settings.time_to_cement(self.level)
        self._fall = Fall(
            self.board, piece, self.now, self.period, lock_delay, self.rules.lock_resets
        )

    def _end(self, reason: str) -> None:
        self.ending = reason
        self._fall = None
