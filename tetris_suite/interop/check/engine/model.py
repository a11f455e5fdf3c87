"""The reference model: every state that the rules allow an engine to be in. It has no clock.

An engine does not say which word it has read, or whether gravity moved the piece, and the quiz
leaves much open. So the model keeps a set of states, and each board that comes narrows it. A board
that none of them can lead to breaks a rule.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tetris_suite.core.rules.shapes import shape_of
from tetris_suite.interop.check.engine.geometry import (
    NO_CELLS,
    STEPS,
    Cells,
    Grid,
    moved,
    rotations,
    top,
)

ROTATIONS = ("ROTATE", "CCW")
# In half cells, how far a rotation may move the piece's centre: about any pivot, and with a kick.
_PIVOT, _KICK = 4, 7
_NEAR_TOP = 3
_USUAL_FALLS = 2
_MOST_UNREAD_DOWNS = 3


class State(NamedTuple):
    stack: Cells
    piece: Cells = NO_CELLS
    """Empty between pieces, and while part of it is above the grid."""
    read: int = 0
    """How many of our words the engine has read."""
    number: int = 0
    """How many pieces have spawned."""
    locked: Cells = NO_CELLS
    """Where the last piece locked."""
    has_landed: bool = False
    is_hidden: bool = False
    """The piece has rotated out of the top."""


class Model:
    def __init__(self, stack: Cells, grid: Grid, locks_off_ledges: bool) -> None:
        self.grid = grid
        self.words: list[str] = []
        self._optional: set[int] = set()
        self._locks_off_ledges = locks_off_ledges
        self.state = State(stack)
        """The likeliest."""
        self._states = {self.state}
        self._earlier: set[State] = set()
        self._columns: set[int] | None = None

    @property
    def unread(self) -> list[str]:
        """The words that the engine may not have read yet."""
        return self.words[min(state.read for state in self._states) :]

    def make_optional(self) -> None:
        """The engine may ignore the words that are now unread."""
        self._optional.update(range(len(self.words) - len(self.unread), len(self.words)))

    def must_move(self, state: State, word: str) -> bool:
        piece, stack = state.piece, state.stack
        if not piece or word == "DROP":
            return bool(piece)
        if word in STEPS:
            return self.grid.fits(moved(piece, *STEPS[word]), stack)
        return shape_of(piece) != "O" and all(
            self.grid.fits(place, stack) and top(place) <= self.grid.ceiling
            for place in rotations(piece, word, _PIVOT)
        )

    def see(self, board: Cells, thorough: bool = False, all_read: bool = False) -> bool:
        """Returns whether the rules allow this board. If not, it may be half a diff.

        A `thorough` look allows for a long stall, and for half a diff having misled the last.
        """
        start = self._states | self._earlier if thorough else self._states
        # A quick look tries only the rotations that leave the piece in the columns that it is in.
        self._columns = None if thorough else {x for x, _ in board - self.state.stack}
        found = {
            shown
            for state in self._reach(start, self.grid.ceiling if thorough else _USUAL_FALLS)
            if state.read == len(self.words) or not all_read
            if (shown := self._showing(state, board, thorough))
        }
        if not found:
            return False
        # Gravity looks like DOWN, so without a bound every DOWN might be still unread.
        prompt = {s for s in found if self.words[s.read :].count("DOWN") <= _MOST_UNREAD_DOWNS}
        state = max(found, key=lambda s: (bool(s.piece), s.read))
        self._earlier = self._states if state.number == self.state.number else set()
        self._states = {s for s in prompt or found if s.number == state.number}
        self.state = state
        return True

    def _reach(self, start: Iterable[State], falls: int) -> set[State]:
        reached: set[State] = set()
        layer = list(start)
        for _ in range(falls + 1):
            fallen: list[State] = []
            while layer:
                if (state := layer.pop()) not in reached:
                    reached.add(state)
                    layer += self._next(state)
                    fallen += self._moved(state, [moved(state.piece, 0, -1)])
            layer = fallen
        return reached

    def _next(self, state: State) -> Iterator[State]:
        """All but gravity: a clear, a lock, or the next word."""
        stack, piece = state.stack, state.piece
        if self.grid.width and self.grid.full_rows(stack):
            yield state._replace(stack=self.grid.cleared(stack))
        elif piece and (self._rests(state) or (state.has_landed and self._locks_off_ledges)):
            yield State(stack | piece, NO_CELLS, state.read, state.number, piece)
        if state.read == len(self.words):
            return
        word, is_due = self.words[state.read], self.must_move(state, self.words[state.read])
        is_optional = state.read in self._optional
        state = state._replace(read=state.read + 1)
        if is_optional or not is_due:
            yield state
        if piece and word == "DROP":
            piece = self.grid.dropped(piece, stack)
            yield State(stack | piece, NO_CELLS, state.read, state.number, piece)
        elif piece and word in STEPS:
            yield from self._moved(state, [moved(piece, *STEPS[word])])
        elif piece:
            reach = _PIVOT if is_due or shape_of(piece) == "O" else _KICK
            places, columns = rotations(piece, word, reach), self._columns
            if columns is not None:
                places = [place for place in places if {x for x, _ in place} == columns]
            yield from self._moved(state, places)
            if top(piece) > self.grid.ceiling - _NEAR_TOP:
                yield state._replace(piece=NO_CELLS, is_hidden=True)

    def _moved(self, state: State, places: Iterable[Cells]) -> Iterator[State]:
        has_landed = bool(state.piece) and (state.has_landed or self._rests(state))
        for place in places:
            if place and self.grid.may_fit(place, state.stack):
                yield state._replace(piece=place, has_landed=has_landed)

    def _rests(self, state: State) -> bool:
        return not self.grid.fits(moved(state.piece, 0, -1), state.stack)

    def _showing(self, state: State, board: Cells, thorough: bool) -> State | None:
        """The state, or the one after a spawn, if this is its board."""
        if state.piece:
            return state if state.piece <= board and board - state.piece == state.stack else None
        if not state.stack <= board:  # Full rows may be blanked before the others drop.
            return state if board == self.grid.after_clear(state.stack).keys() else None
        new = board - state.stack
        if len(new) < 4:
            return state if not new or top(new) >= self.grid.ceiling else None
        is_at_top = thorough or not state.number or top(new) >= self.grid.ceiling - 2 * _NEAR_TOP
        if not shape_of(new) or not is_at_top or not self.grid.may_fit(new):
            return None
        if state.is_hidden:
            return state._replace(piece=new, is_hidden=False) if not self.state.piece else None
        return state._replace(piece=new, number=state.number + 1)
