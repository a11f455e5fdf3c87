"""Apply keys and gravity to a player's board, by our own rules. Times are microseconds.

A simulation uses the same `core.rules` as our engine, but it knows only what a client is told. So
it can come to a key whose result it cannot know: the rule may be one that this engine does in its
own way, or the next shape may not be in the preview. From there on it is blind. It changes nothing
more, and only goes on counting pieces, so that later keys still get the right piece number.
"""

from collections.abc import Collection, Mapping
from copy import copy
from enum import Enum, auto
from typing import NamedTuple

from tetris_suite.client.view import View
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Feature, Phase, Word
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.falling_piece import FallingPiece
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.core.rules.rule_sets import rule_set_named
from tetris_suite.core.rules.scoring import Landing
from tetris_suite.core.rules.settings import SECOND, Settings
from tetris_suite.core.rules.shapes import Tetromino, placed

_MILLISECOND = SECOND // 1000
_GARBAGE = "O"


class RulePart(Enum):
    """Another engine may do each of these parts of the rules in its own way."""

    SHIFT = auto()
    ROTATION = auto()
    DROP = auto()
    SPAWN = auto()
    GRAVITY = auto()


RULE_OF: dict[str, RulePart] = {
    Word.LEFT: RulePart.SHIFT,
    Word.RIGHT: RulePart.SHIFT,
    Word.DOWN: RulePart.SHIFT,
    Word.ROTATE: RulePart.ROTATION,
    Word.CCW: RulePart.ROTATION,
    Word.FLIP: RulePart.ROTATION,
    Word.DROP: RulePart.DROP,
    Word.HOLD: RulePart.SPAWN,
}


class TimedKey(NamedTuple):
    """A key is a command that is sent `at` a time. Its trip may be `margin` off the usual one."""

    command: m.Command
    at: int
    margin: int = 0


def number_in_play(piece: m.Piece) -> int:
    """Return the number of the falling piece, or of the one to come if none is falling."""
    return piece.n if piece.cells else piece.n + 1


class Simulation:
    """A simulation is one board. Its fields from `cells` to `garbage` are as in a view."""

    def __init__(self, welcome: m.Welcome) -> None:
        self._rules = rule_set_named(welcome.rules)
        usual = Settings.of({"rules": self._rules.name})
        self._kicks = usual.kicks if welcome.kicks is None else welcome.kicks
        self._lock_delay = welcome.lock_delay or usual.lock_delay
        self._goal_lines = mode_named(welcome.mode).goal_lines
        self._has_undo = Feature.UNDO in (welcome.features or ())

        self.cells: Mapping[m.Cell, str] = {}
        self.piece: m.Piece | None = None
        self.next: tuple[str, ...] | None = None
        self.held: m.Held | None = None
        self.clear: m.Clear | None = None
        self.garbage = 0

        self.number: int | None = None
        """The number of the piece in play. It is None once a new game or an undo is asked for."""
        self.falling: FallingPiece | None = None
        """The piece with its timers. It is None if the engine's piece does not fit our rules."""
        self.period = 0
        """The time to fall one row, or 0 if the engine has not said."""
        self.is_timed = False
        """Whether it is known when the piece next falls or locks."""
        self.fell_at: int | None = None
        """The time of the last fall that was simulated since `adopt`."""
        self.lacks_holes = False
        """Whether rows have risen since `adopt`, whose holes only the engine knows."""
        self._board = Board.empty(welcome.width, welcome.height, self._rules.hidden_rows)
        self._lines = 0
        self._left_to_dig: int | None = None
        self._most_garbage = 0
        """A dig keeps this many of its rows on the board, as far as we have seen."""
        self._is_playing = False
        self._is_blind = False
        self._hold_is_empty = False

    def copy(self) -> "Simulation":
        """Return a simulation that can go on without changing this one."""
        twin = copy(self)
        twin.falling = copy(self.falling)  # All else is immutable.
        return twin

    @property
    def falls_at(self) -> int | None:
        """Say when the piece next falls, if it will and that is known."""
        if self.falling and self.is_timed and not self._is_blind and not self.falling.resting:
            return self.falling.deadline
        return None

    def takes(self, command: m.Command) -> bool:
        """Tell whether the engine will give this command to the piece in play, as a move."""
        return self._is_playing and command.word in m.MOVES and command.n in (None, self.number)

    def is_above(self, other: "Simulation") -> bool:
        """Tell whether this piece is the other simulation's, one row higher."""
        if not self.falling or not other.falling or self.number != other.number:
            return False
        return self.falling.piece.moved(0, -1) == other.falling.piece

    def may_have_locked(self, now: int) -> bool:
        """Tell whether the piece has landed, and its lock delay is over by this time."""
        if not self.is_timed or not self.falling:
            return False
        return self.falling.resting and self.falling.deadline <= now

    def fall_until(self, now: float) -> None:
        """Apply the falls that are due by this time. A piece is never locked by this."""
        due = self.falls_at
        while self.falling and due is not None and due <= now:
            self.falling.pull(due)
            self.fell_at = due
            self._show(self.falling.piece)
            due = self.falls_at

    def press(self, key: TimedKey, unsure: Collection[RulePart] = ()) -> None:
        """Apply a key, or go blind if that needs one of the `unsure` rules."""
        word = key.command.word
        if word not in m.MOVES:
            self._interrupt(word)
            return
        if not self.takes(key.command):
            return
        self._count_piece(word)
        falling = self.falling
        if self._is_blind or not falling or RULE_OF[word] in unsure:
            self._is_blind = True
        elif word == Word.DROP:
            goes_on = self.lock()
            if goes_on and RulePart.SPAWN not in unsure:
                self._spawn_next(key.at)
        elif word == Word.HOLD:
            self._hold(falling.piece.shape, key.at)
        elif falling.move(word, self._kicks, key.at):
            self._show(falling.piece)

    def lock(self) -> bool:
        """Lock the piece where it would land, and return whether the game goes on."""
        assert self.falling
        before = self._board
        piece = before.dropped(self.falling.piece)
        self._board, cleared_rows = before.locked(piece)
        if cleared_rows:
            number = self.piece.n if self.piece else 0
            self.clear = m.Clear(number, tuple(y + 1 for y in cleared_rows))
            garbage_cleared = len([y for y in cleared_rows if y < self.garbage])
            self.garbage -= garbage_cleared
            self._lines += len(cleared_rows)
            if self._left_to_dig:
                self._left_to_dig -= garbage_cleared
        if self._left_to_dig and not (cleared_rows and self.garbage):
            self._raise_stack(min(self._left_to_dig, self._most_garbage) - self.garbage)
        self.cells = self._board.visible_cells()
        if self.held:
            self.held = m.Held(self.held.shape, ready=True)
        self.falling = None
        self.piece = None

        if self._left_to_dig == 0 or (self._goal_lines and self._lines >= self._goal_lines):
            return False
        # The last three fields matter only for scoring.
        landing = Landing(before, self._board, piece, lines=0, level=1, kick=None)
        return not self._rules.tops_out(landing)

    def put(self, piece: m.Piece, now: int, *, is_timed: bool) -> None:
        """Put the piece where the engine has it. `is_timed`: it has just spawned or fallen."""
        # Two rotations of a shape can cover the same cells, and an engine need not say which it is.
        likely_rotation = piece.turn
        if likely_rotation is None and self.falling:
            likely_rotation = self.falling.piece.rotation
        self.falling = None
        self.piece = piece if piece.cells else None
        self.number = number_in_play(piece)
        self.is_timed = is_timed
        if piece.shape and piece.cells:
            found = placed(piece.shape, piece.cells, likely_rotation or 0)
            if found and self._board.fits(found):
                self._start_falling(found, now)

    def adopt(self, view: View, status_at: int) -> None:
        """Take all but the piece from a view. `status_at` is the time of its STATUS line."""
        # While the two agree, our board is the better one, as it has the hidden rows.
        if self.cells != view.board:
            self._board = self._board.with_cells(view.board)
            self.falling = None
        self.cells = view.board
        self.next = view.next
        self.held = view.held
        self.clear = view.clear
        self.garbage = view.garbage
        self.fell_at = None
        self.lacks_holes = False
        self._lines = view.status.rows or 0
        self._left_to_dig = view.status.dig
        self._most_garbage = max(self._most_garbage, view.garbage)
        self._is_playing = view.status.phase == Phase.PLAYING
        self._is_blind = False
        self._hold_is_empty = view.held is not None and not view.held.shape

        milliseconds = view.status.period or 0
        period = round(milliseconds * _MILLISECOND)
        # The timer runs on through a rise in speed, but not through a pause or a new game.
        if not self._is_playing or not 0 < period <= self.period:
            self.is_timed = False
        if self.falling and 0 < period < self.period:
            self.falling.speed_up(period, status_at)
        self.period = period

    def _interrupt(self, word: str) -> None:
        """Apply a command that is no move. The engine may refuse it, so the result is unknown."""
        if word == Word.UNDO and not self._has_undo:
            return
        self._is_blind = True
        self._is_playing = word == Word.RESUME
        if word in (Word.RESTART, Word.UNDO):
            self.number = None

    def _raise_stack(self, count: int) -> None:
        """Push in rows of a dig from below, without holes, so that the stack has its height."""
        if count <= 0:
            return
        board = self._board
        rows = (_GARBAGE * board.width,) * count + board.rows
        self._board = board._replace(rows=rows[: len(board.rows)])
        self.garbage += count
        self.lacks_holes = True

    def _count_piece(self, word: str) -> None:
        """Go on to the next number, if this move takes a piece from the preview."""
        is_first_hold = word == Word.HOLD and self._hold_is_empty
        if is_first_hold:
            self._hold_is_empty = False
        if self.number and (word == Word.DROP or is_first_hold):
            self.number += 1

    def _hold(self, shape: str, now: int) -> None:
        if not self.held or not self.held.ready:
            return
        released = self.held.shape
        self.held = m.Held(shape, ready=False)
        self.falling = None
        self.piece = None
        if released:
            self._spawn(released, now)
        else:
            self._spawn_next(now)

    def _spawn_next(self, now: int) -> None:
        if self.next:
            shape = self.next[0]
            self.next = self.next[1:]
            self._spawn(shape, now)

    def _spawn(self, shape: str, now: int) -> None:
        if piece := self._rules.spawn(self._board, shape):
            self._start_falling(piece, now)
            self.is_timed = self.period > 0
            self._show(piece)

    def _start_falling(self, piece: Tetromino, now: int) -> None:
        period = self.period or SECOND
        lock_delay = round(self._lock_delay * SECOND) if self._lock_delay else period
        self.falling = FallingPiece(
            self._board, piece, now=now, period=period, lock_delay=lock_delay, rules=self._rules
        )

    def _show(self, piece: Tetromino) -> None:
        self.piece = m.Piece(self.number or 0, piece.shape, tuple(piece.cells), piece.rotation)
