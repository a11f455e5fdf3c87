"""One piece on its way down: gravity, and the time left before it locks."""

from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.rotation import HALF_TURN, TURNS, rotated
from tetris_suite.core.rules.rule_sets import RuleSet
from tetris_suite.core.rules.shapes import Tetromino

# Without a limit, kicks could keep a piece in the air for ever.
_MAX_LIFTS = 32
_SHIFTS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "DOWN": (0, -1)}


class FallingPiece:
    def __init__(
        self, board: Board, piece: Tetromino, now: int, period: int, lock_delay: int, rules: RuleSet
    ) -> None:
        self.piece = piece
        self.resting = False
        self.kick: int | None = None
        self._board = board
        self._period = period
        self._lock_delay = lock_delay
        self._rules = rules
        self._resets_used = 0
        self._lifts = 0
        self._lowest = piece.bottom
        self._falls_at = now + self._period
        self._locks_at: int | None = None
        self._placed_at = now
        self._place(piece, now)

    @property
    def deadline(self) -> int:
        """When it locks if it is resting, else when it next falls. This may be in the past."""
        return self._locks_at if self.resting and self._locks_at else self._falls_at

    def pull(self, now: int) -> None:
        """Gravity's own step."""
        self._falls_at += self._period
        self._shift(0, -1, now)

    def speed_up(self, period: int, now: int) -> None:
        self._period = period
        self._falls_at = min(self._falls_at, now + period)

    def move(self, word: str, kicks: bool, now: int) -> bool:
        """A shift or a rotation, by its word in the protocol. Returns whether it fitted."""
        if word in TURNS:
            return self._rotate(TURNS[word], kicks, now)
        return self._shift(*_SHIFTS[word], now)

    def drop(self, now: int) -> int:
        """Land at once. Returns the rows fallen."""
        target = self._board.dropped(self.piece)
        distance = self.piece.y - target.y
        if distance:
            self._place(target, now)
        return distance

    def _shift(self, dx: int, dy: int, now: int) -> bool:
        target = self.piece.moved(dx, dy)
        fits = self._board.fits(target)
        if fits:
            self._place(target, now, resets_lock=dx != 0)
        return fits

    def _rotate(self, direction: int, kicks: bool, now: int) -> bool:
        result = rotated(self._board, self.piece, direction, kicks)
        if result is None:
            return False
        target, kick = result
        if target.y > self.piece.y:
            if self._lifts == _MAX_LIFTS:
                return False
            self._lifts += 1
        self._place(target, now, resets_lock=True)
        # Only a quarter turn's kick can make a full T-spin of a mini one.
        self.kick = 0 if direction == HALF_TURN else kick
        return True

    def _place(self, piece: Tetromino, now: int, resets_lock: bool = False) -> None:
        self.piece = piece
        self.kick = None
        if self._locks_at and not self.resting and self._rules.lock_timer_stops_in_air:
            self._locks_at += now - self._placed_at
        self._placed_at = now
        if piece.bottom < self._lowest:
            self._lowest = piece.bottom
            self._resets_used = 0
            self._locks_at = None
        elif resets_lock and self._locks_at and self._resets_used < self._rules.lock_resets:
            self._resets_used += 1
            self._locks_at = now + self._lock_delay

        if self._falls_at <= now:
            # Gravity's ticks went on while the piece rested.
            self._falls_at += ((now - self._falls_at) // self._period + 1) * self._period
        self.resting = not self._board.fits(piece.moved(0, -1))
        if self.resting and not self._locks_at:
            self._locks_at = now + self._lock_delay
