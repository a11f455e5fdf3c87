"""Counting a player's key presses, and the pieces that took more of them than they needed."""

from typing import NamedTuple

from tetris_suite.core.protocol.enums import Word
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.finesse import shorter_way
from tetris_suite.core.rules.shapes import Tetromino

STEERING: frozenset[str] = frozenset((Word.LEFT, Word.RIGHT, Word.ROTATE, Word.CCW, Word.FLIP))
"""Only these presses can make a fault. How a piece comes down is the player's choice."""


class Fault(NamedTuple):
    """A finesse fault is a piece that took `extra` presses more than the `shorter` way does."""

    extra: int
    shorter: tuple[str, ...]


class KeyCount:
    """A key count follows one game. A held key is one press, however many moves it makes."""

    def __init__(self) -> None:
        self.keys = 0
        self.faults = 0
        self.last_fault: Fault | None = None
        """This is None unless the last piece to lock was a fault."""
        self._last_pressed: str | None = None
        self._start: Tetromino | None = None
        self._steering: dict[str, int] = {}
        """This counts the falling piece's presses, by word."""

    def start_piece(self, piece: Tetromino) -> None:
        """Note that a piece has entered the board here."""
        self._start = piece
        self._steering = {}

    def press(self, word: str) -> None:
        """Count a move that comes from a key going down."""
        self.keys += 1
        self._last_pressed = word
        if word in STEERING:
            self._steering[word] = self._steering.get(word, 0) + 1

    def repeat(self, word: str, *, was_last_a_repeat: bool) -> None:
        """Note a move that comes from a held key, as the last one may turn out to have done."""
        presses = self._steering.get(word, 0)
        if was_last_a_repeat and self._last_pressed == word:
            self.keys -= 1
            presses -= 1
        self._last_pressed = None
        if word in STEERING:
            # A key that is still held from the last piece steers this one too.
            self._steering[word] = max(1, presses)

    def judge(self, board: Board, placed: Tetromino, *, kicks: bool, is_spin: bool) -> None:
        """Judge the piece that is locking on this board. A spin is worth its extra rotation."""
        self.last_fault = None
        presses = sum(self._steering.values())
        if is_spin or not presses or not self._start:
            return
        way = shorter_way(board, self._start, placed, presses, kicks)
        if way is not None:
            self.faults += 1
            self.last_fault = Fault(extra=presses - len(way), shorter=(*way, Word.DROP))

    def go_back(self, keys: int, faults: int) -> None:
        """Return to lower counts, and forget the last piece."""
        self.keys = keys
        self.faults = faults
        self.last_fault = None
        self._last_pressed = None
