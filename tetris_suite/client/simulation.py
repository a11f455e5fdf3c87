"""A player's board as keys and gravity will change it, by our own rules. Time is microseconds."""

from collections.abc import Collection, Mapping
from copy import copy
from enum import StrEnum
from typing import NamedTuple

from tetris_suite.client.view import View
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.falling_piece import FallingPiece
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.core.rules.rotation import TURNS
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.scoring import Landing
from tetris_suite.core.rules.settings import SECOND, Settings
from tetris_suite.core.rules.shapes import placed


class RulePart(StrEnum):
    """A part of the rules that another engine may do in its own way."""

    SHIFT = "shift"
    ROTATION = "rotation"
    DROP = "drop"
    SPAWN = "spawn"
    GRAVITY = "gravity"


RULE_OF = dict.fromkeys(m.MOVES, RulePart.SHIFT) | dict.fromkeys(TURNS, RulePart.ROTATION)
RULE_OF |= {"DROP": RulePart.DROP, "HOLD": RulePart.SPAWN}


class TimedKey(NamedTuple):
    """`at` is when it is sent. Its trip may be up to `margin` shorter or longer than usual."""

    command: m.Command
    at: int
    margin: int = 0


class Simulation:
    """Where it cannot know what a key does, it goes on counting pieces, and changes nothing else.

    `unsure` are the rules that it must not use.
    """

    def __init__(self, welcome: m.Welcome) -> None:
        usual = Settings.of({"rules": welcome.rules} if welcome.rules in RULE_SETS else {})
        self.rules = RULE_SETS[usual.rules]
        self.board = Board.empty(welcome.width, welcome.height, self.rules.hidden_rows)
        self.cells: Mapping[m.Cell, str] = {}
        self.piece: m.Piece | None = None
        self.next: tuple[str, ...] | None = None
        self.held: m.Held | None = None
        self.clear: m.Clear | None = None
        self.garbage = self.period = 0
        self.number: int | None = None
        """Of the falling piece, or else of the one to come. None while a new game is asked for."""
        self.falling: FallingPiece | None = None
        self.is_timed = False
        """It is known when the piece next falls or locks."""
        self.fell_at: int | None = None
        self._kicks = usual.kicks if welcome.kicks is None else welcome.kicks
        self._lock_delay = welcome.lock_delay or usual.lock_delay
        self._goal = mode_named(welcome.mode).goal_lines
        self._lines = 0
        self._is_playing = self._is_blind = self._hold_is_empty = False

    def copy(self) -> "Simulation":
        twin = copy(self)
        twin.falling = copy(self.falling)
        return twin

    @property
    def falls_at(self) -> int | None:
        falling = self.falling
        is_known = falling and self.is_timed and not self._is_blind and not falling.resting
        return falling.deadline if falling and is_known else None

    def takes(self, command: m.Command) -> bool:
        """Whether the engine will give this move to the falling piece, or to the one to come."""
        return self._is_playing and command.word in m.MOVES and command.n in (None, self.number)

    def is_above(self, other: "Simulation") -> bool:
        """Its piece is the other's, one row higher."""
        ours, theirs = self.falling, other.falling
        is_same = ours and theirs and ours.piece.moved(0, -1) == theirs.piece
        return bool(is_same) and self.number == other.number

    def may_have_locked(self, now: int) -> bool:
        falling = self.falling
        return bool(self.is_timed and falling and falling.resting and falling.deadline <= now)

    def fall_until(self, now: float) -> None:
        while self.falling and (due := self.falls_at) is not None and due <= now:
            self.falling.pull(due)
            self.fell_at = due
            self._show_piece()

    def press(self, key: TimedKey, unsure: Collection[RulePart] = ()) -> None:
        word, falling = key.command.word, self.falling
        if word not in m.MOVES:
            self._is_blind, self._is_playing = True, word == "RESUME"
            self.number = None if word == "RESTART" else self.number
        if not self.takes(key.command):
            return
        if self.number and (word == "DROP" or (word == "HOLD" and self._hold_is_empty)):
            self.number += 1
        self._hold_is_empty &= word != "HOLD"
        if self._is_blind or not falling or RULE_OF[word] in unsure:
            self._is_blind = True
        elif word == "DROP":
            if self.lock() and RulePart.SPAWN not in unsure:
                self._spawn_next(key.at)
        elif word == "HOLD":
            self._hold(falling.piece.shape, key.at)
        elif falling.move(word, self._kicks, key.at):
            self._show_piece()

    def lock(self) -> bool:
        """Where the piece would land. Returns whether the game goes on."""
        assert self.falling
        number = self.piece.n if self.piece else 0
        before, piece = self.board, self.board.dropped(self.falling.piece)
        self.board, rows = before.locked(piece)
        self.cells = self.board.visible_cells()
        self.clear = m.Clear(number, tuple(y + 1 for y in rows)) if rows else self.clear
        self.held = self.held and m.Held(self.held.shape)
        self.garbage -= sum(y < self.garbage for y in rows)
        self.falling = self.piece = None
        self._lines += len(rows)
        is_finished = self._goal and self._lines >= self._goal
        return not (is_finished or self.rules.tops_out(Landing(before, self.board, piece, 0, 1, 0)))

    def put(self, piece: m.Piece, now: int, is_timed: bool) -> None:
        """As the engine has it. `is_timed`: it has just spawned or fallen."""
        last, self.falling = self.falling, None
        self.piece = piece if piece.cells else None
        self.number, self.is_timed = piece.n + (not piece.cells), is_timed
        likely = piece.turn if piece.turn is not None else last and last.piece.rotation
        found = piece.shape and piece.cells and placed(piece.shape, piece.cells, likely or 0)
        if found and self.board.fits(found):
            self.falling = FallingPiece(self.board, found, now, *self._timing, self.rules)

    def adopt(self, view: View, status_at: int) -> None:
        """All but the piece, from a view in which no key is unanswered."""
        if self.cells != view.board:  # Otherwise ours is better, as it has the hidden rows.
            self.board, self.falling = self.board.with_cells(view.board), None
        self.cells, self.next, self.held = view.board, view.next, view.held
        self.clear, self.garbage, self._lines = view.clear, view.garbage, view.status.rows or 0
        self._is_playing, self._is_blind = view.status.phase == Phase.PLAYING, False
        self._hold_is_empty = bool(view.held and not view.held.shape)
        period = round((view.status.period or 0) * 1000)
        self.is_timed &= self._is_playing and 0 < period <= self.period
        if self.falling and 0 < period < self.period:
            self.falling.speed_up(period, status_at)
        self.period, self.fell_at = period, None

    @property
    def _timing(self) -> tuple[int, int]:
        period = self.period or SECOND
        return period, round(self._lock_delay * SECOND) if self._lock_delay else period

    def _hold(self, shape: str, now: int) -> None:
        if not (self.held and self.held.ready):
            return
        released, self.held = self.held.shape, m.Held(shape, ready=False)
        self.falling = self.piece = None
        if released:
            self._spawn(released, now)
        else:
            self._spawn_next(now)

    def _spawn_next(self, now: int) -> None:
        if self.next:
            shape, self.next = self.next[0], self.next[1:]
            self._spawn(shape, now)

    def _spawn(self, shape: str, now: int) -> None:
        if piece := self.rules.spawn(self.board, shape):
            self.falling = FallingPiece(self.board, piece, now, *self._timing, self.rules)
            self.is_timed = self.period > 0
            self._show_piece()

    def _show_piece(self) -> None:
        assert self.falling
        piece = self.falling.piece
        self.piece = m.Piece(self.number or 0, piece.shape, tuple(piece.cells), piece.rotation)
