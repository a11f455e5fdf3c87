"""One piece on its way down: gravity, and the time that is left before it locks.

A piece has two timers. Gravity ticks once a period, counted from the moment that the piece
appeared, and each tick moves it down a row. With no period, it never ticks. The lock timer starts
when the piece first rests on something, and the piece locks if it is resting when that runs out.
Without gravity there is no hurry, so a piece that appears at rest waits for its first move.

A player could put off locking for ever by sliding a piece off a ledge and back, so leaving the
ground does not clear the lock timer. Only reaching a lower row than before does. Modern rules also
let a few sideways moves and rotations restart it, and stop it while the piece is in the air.

The piece never acts by itself. Its owner asks for its `deadline`, and at that time either locks it
or calls `pull`.
"""

from tetris_suite.core.protocol.enums import Word
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.rotation import HALF_TURN, TURNS, rotated
from tetris_suite.core.rules.rule_sets import RuleSet
from tetris_suite.core.rules.shapes import Tetromino

# Without a limit, kicks could keep a piece in the air for ever.
_MAX_LIFTS = 32
_NEVER = 2**62
"""No game lasts this long."""
_SHIFTS: dict[str, tuple[int, int]] = {Word.LEFT: (-1, 0), Word.RIGHT: (1, 0), Word.DOWN: (0, -1)}


class FallingPiece:
    """A falling piece moves over a board that does not change. All times are game time."""

    def __init__(
        self,
        board: Board,
        piece: Tetromino,
        now: int,
        period: int | None,
        lock_delay: int,
        rules: RuleSet,
    ) -> None:
        self.piece = piece
        self.resting = False
        self.kick: int | None = None
        """If its last move was a rotation, this is the kick that it took, with 0 for none."""
        self._board = board
        self._stack_height = board.stack_height
        self._period = period or _NEVER
        self._lock_delay = lock_delay
        self._rules = rules
        self._resets_used = 0
        self._lifts = 0
        self._lowest = piece.bottom
        self._falls_at = now + self._period
        self._locks_at: int | None = None
        self._placed_at = now
        self._place(piece, now)
        if period is None:
            self._locks_at = None

    @property
    def deadline(self) -> int:
        """The time at which it locks if it is resting, or else falls. This may be in the past."""
        if self.resting and self._locks_at:
            return self._locks_at
        return self._falls_at

    def pull(self, now: int) -> None:
        """Let gravity move it down one row."""
        self._falls_at += self._period
        self._shift(0, -1, now)

    def speed_up(self, period: int, now: int) -> None:
        """Change to the period of a new level, without delaying the next tick."""
        self._period = period
        self._falls_at = min(self._falls_at, now + period)

    def move(self, word: str, kicks: bool, now: int) -> bool:
        """Shift or rotate it, by the move's word in the protocol. Return whether it fitted."""
        if self.resting and not self._locks_at:
            self._locks_at = now + self._lock_delay
        if word in TURNS:
            return self._rotate(TURNS[word], kicks, now)
        dx, dy = _SHIFTS[word]
        return self._shift(dx, dy, now)

    def drop(self, now: int) -> int:
        """Land it at once, and return how many rows it fell."""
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
        """Put the piece where it has been found to fit, and bring both timers up to date."""
        self.piece = piece
        self.kick = None
        bottom = piece.bottom
        if bottom < self._lowest:
            self._lowest = bottom
            self._resets_used = 0
            self._locks_at = None
        elif self._locks_at:
            self._locks_at = self._lock_time_after_move(self._locks_at, now, resets_lock)
        self._placed_at = now
        if self._falls_at <= now:
            # Gravity went on ticking while the piece rested, so skip to its next tick.
            missed_ticks = (now - self._falls_at) // self._period + 1
            self._falls_at += missed_ticks * self._period
        self.resting = bottom <= self._stack_height and not self._board.fits(piece, rows_down=1)
        if self.resting and not self._locks_at:
            self._locks_at = now + self._lock_delay

    def _lock_time_after_move(self, locks_at: int, now: int, resets_lock: bool) -> int:
        """Allow for a move that reached no new row. `resting` is still as it was before it."""
        if resets_lock and self._resets_used < self._rules.lock_resets:
            self._resets_used += 1
            return now + self._lock_delay
        if self._rules.lock_timer_stops_in_air and not self.resting:
            time_in_air = now - self._placed_at
            return locks_at + time_in_air
        return locks_at
