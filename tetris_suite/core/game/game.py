"""One game, first piece to last. The same settings, seed and inputs give the same game."""

from enum import StrEnum
from typing import NamedTuple

from tetris_suite.core.game.dealing import Holes, dealer_for
from tetris_suite.core.game.garbage import Garbage, GarbageQueue
from tetris_suite.core.game.results import with_clear
from tetris_suite.core.protocol.enums import Duel, Ending
from tetris_suite.core.protocol.messages import Result
from tetris_suite.core.rules.attack import attack_of
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.falling_piece import FallingPiece
from tetris_suite.core.rules.match_settings import SOLO, MatchSettings
from tetris_suite.core.rules.modes import MODES
from tetris_suite.core.rules.rule_sets import RULE_SETS, RuleSet
from tetris_suite.core.rules.scoring import Award, Landing
from tetris_suite.core.rules.settings import SECOND, Settings
from tetris_suite.core.rules.shapes import Tetromino


class Action(StrEnum):
    """An input to the game. The values are the words in replay files."""

    LEFT = "LEFT"
    RIGHT = "RIGHT"
    DOWN = "DOWN"
    ROTATE = "ROTATE"
    CCW = "CCW"
    FLIP = "FLIP"
    DROP = "DROP"
    HOLD = "HOLD"
    ONE = "ONE"
    TWO = "TWO"
    THREE = "THREE"
    CHOOSER_IN = "CHOOSER-IN"
    CHOOSER_OUT = "CHOOSER-OUT"
    QUIT = "QUIT"
    STOP = "STOP"


Input = Action | Garbage
_PICKS = {Action.ONE: 0, Action.TWO: 1, Action.THREE: 2}
_LEVEL_TIME = 30 * SECOND
"""Where boards play at once, the clock raises the level."""
_PIECES_A_LEVEL = 30
"""There, shapes with a first-level come in by this count, so that all get the same pieces."""


class ClearEvent(NamedTuple):
    """A piece that cleared lines or scored a T-spin."""

    piece_number: int
    rows: tuple[int, ...]
    award: Award


class Game:
    """`rules` replaces the rule set that the settings name, to play an old replay."""

    def __init__(
        self,
        settings: Settings,
        seed: int,
        match: MatchSettings = SOLO,
        rules: RuleSet | None = None,
    ) -> None:
        self.settings = settings
        self.rules = rules or RULE_SETS[settings.rules]
        self.now = 0
        self.board = Board.empty(settings.width, settings.height, self.rules.hidden_rows)
        self.piece_number = 0
        self.score = 0
        self.lines = 0
        self.pieces = 0
        self.steps = 0
        """Falls, locks and spawns so far: the work that time has caused."""
        self.held: str | None = None
        self.may_hold = self.rules.hold
        self.pick: int | None = None
        self.chooser_active = False
        self.last_clear: ClearEvent | None = None
        self.result = Result()
        self.ending: Ending | None = None
        """Why the game is over, once it is."""
        self.level = settings.level
        delay = round(match.garbage_delay * SECOND)
        self.garbage = GarbageQueue(delay, Holes(settings.width, seed))
        self.garbage_rows = 0
        """The bottom rows that are garbage. Filling a hole clears its row, so none is mixed."""

        self._mode = MODES[settings.mode]
        self._attacks = match.is_simultaneous and settings.mode == "marathon"
        self._level_rises_at = _LEVEL_TIME if match.is_simultaneous else None
        self._dealer = dealer_for(settings, seed)
        self._deal = self._dealer.deal(self.level)
        self._next = self._take() if match.duel == Duel.LIVE else None
        """In a live duel the next shape is settled, and the offer is for the one after it."""
        self._award = Award()
        self._falling: FallingPiece | None = None
        self._spawns_at = 0
        self._piece_time = round(SECOND / settings.max_pps) if settings.max_pps else 0
        self._earliest_spawn = 0
        self._spawn_next()

    @property
    def period(self) -> int:
        return self.settings.period(self.level)

    @property
    def piece(self) -> Tetromino | None:
        return self._falling.piece if self._falling else None

    @property
    def offer(self) -> tuple[str, ...]:
        return self._deal.offer

    @property
    def preview(self) -> tuple[str, ...]:
        if self._next:
            shapes = [self._next]
        elif self.pick is not None:
            shapes = [self.offer[self.pick]]
        else:
            shapes = [] if self.chooser_active else self._dealer.upcoming()
        return tuple(shapes[: self.settings.preview])

    @property
    def deadline(self) -> int | None:
        """When something next happens without an input."""
        if self.ending:
            return None
        due = max(self.now, self._falling.deadline if self._falling else self._spawns_at)
        due = min(due, self._level_rises_at or due)
        return min(due, self._mode.seconds * SECOND) if self._mode.seconds else due

    def advance(self, now: int, action: Input | None = None) -> None:
        """Let all that is due by `now` happen, and then the action."""
        self._run_until(now)
        if action and not self.ending:
            self._act(action)
            self._run_until(now)

    def _run_until(self, now: int) -> None:
        while (due := self.deadline) is not None and due <= now:
            self.now = due
            self.steps += 1
            if self._mode.seconds and due == self._mode.seconds * SECOND:
                self._end(Ending.TIME_UP)
            elif due == self._level_rises_at:
                self._raise_level()
            elif self._falling is None:
                self._spawn_next()
            elif self._falling.resting:
                self._lock(self._falling, by_player=False)
            else:
                self._falling.pull(due)
        if not self.ending:
            self.now = now

    def _raise_level(self) -> None:
        self.level += 1
        self._level_rises_at = self.now + _LEVEL_TIME
        if self._falling:
            self._falling.speed_up(self.period, self.now)

    def _act(self, action: Input) -> None:
        if isinstance(action, Garbage):
            self.garbage.receive(self.now, action.rows)
        elif action in _PICKS:
            if self.pick is None:
                self.pick = _PICKS[action]
                self._spawns_at = self._earliest_spawn
        elif action is Action.CHOOSER_IN:
            self.chooser_active = True
        elif action is Action.CHOOSER_OUT:
            self.chooser_active = False
            self._spawns_at = self._earliest_spawn
        elif action is Action.QUIT:
            self._end(Ending.QUIT)
        elif action is Action.STOP:
            self._end(Ending.STOPPED)
        elif self._falling:
            self._move(self._falling, action)

    def _move(self, falling: FallingPiece, action: Action) -> None:
        if action is Action.DROP:
            self.score += falling.drop(self.now) * self.rules.hard_drop_points
            self._lock(falling, by_player=True)
        elif action is Action.HOLD:
            if self.may_hold:
                self._hold(falling.piece.shape)
        elif falling.move(action, self.settings.kicks, self.now) and action is Action.DOWN:
            self.score += self.rules.soft_drop_points

    def _hold(self, shape: str) -> None:
        released, self.held, self.may_hold = self.held, shape, False
        if released:
            self._spawn(released)
        else:
            self._schedule_spawn(by_player=True)

    def _lock(self, falling: FallingPiece, by_player: bool) -> None:
        board, cleared = self.board.locked(falling.piece)
        landing = Landing(self.board, board, falling.piece, len(cleared), self.level, falling.kick)
        award = self._award = self.rules.award(landing, self._award)
        points = round(award.points * self.settings.shapes[falling.piece.shape].score_factor)
        self.board = board
        self.score += points
        self.lines += len(cleared)
        self.pieces += 1
        self.may_hold = self.rules.hold
        self.garbage_rows -= sum(y < self.garbage_rows for y in cleared)
        if not self._level_rises_at:
            self.level = self.settings.level + self.lines // self.settings.rows_per_level
        if cleared or award.spin:
            self.last_clear = ClearEvent(self.piece_number, cleared, award._replace(points=points))
            self.result = with_clear(self.result, len(cleared), award, self.lines, self.now)
        if cleared and self._attacks:
            self.garbage.send(self.now, attack_of(len(cleared), award))

        if self._mode.goal_lines and self.lines >= self._mode.goal_lines:
            self._end(Ending.FINISHED)
        elif self.rules.tops_out(landing) or not (cleared or self._survives_garbage(landing)):
            self._end(Ending.TOP_OUT)
        else:
            self._schedule_spawn(by_player)

    def _survives_garbage(self, landing: Landing) -> bool:
        """Let in the garbage that is due."""
        if not (holes := self.garbage.take(self.now)):
            return True
        self.board, overflows = self.board.raised(holes)
        self.garbage_rows += len(holes)
        return not (overflows or self.rules.tops_out(landing._replace(after=self.board)))

    def _schedule_spawn(self, by_player: bool) -> None:
        # A hard drop or a hold must not cut short the chooser's time to pick.
        wait_for_pick = by_player and self.chooser_active and self.pick is None and not self._next
        self._falling = None
        wait = self.period if wait_for_pick else 0
        self._spawns_at = max(self.now + wait, self._earliest_spawn)

    def _spawn_next(self) -> None:
        self.piece_number += 1
        self._earliest_spawn = self.now + self._piece_time
        shape = self._take()
        if self._next:
            shape, self._next = self._next, shape
        self._spawn(shape)

    def _take(self) -> str:
        """Close the offer, and open the next."""
        shape = self._deal.fallback if self.pick is None else self.offer[self.pick]
        self._dealer.take(shape)
        by_count = self.settings.level + self.piece_number // _PIECES_A_LEVEL
        self._deal = self._dealer.deal(by_count if self._level_rises_at else self.level)
        self.pick = None
        return shape

    def _spawn(self, shape: str) -> None:
        piece = self.rules.spawn(self.board, shape)
        if piece is None:
            self._end(Ending.BLOCKED)
        else:
            timing = self.now, self.period, self.settings.time_to_lock(self.level)
            self._falling = FallingPiece(self.board, piece, *timing, self.rules)

    def _end(self, reason: Ending) -> None:
        self.ending = reason
        self._falling = None
