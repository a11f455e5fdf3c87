"""Work out the falling piece from nothing but the cells that are filled.

The quiz protocol says which cells have changed, but never which of them are the piece. The tracker
remembers the cells that it believes to be the stack, and asks of each new board, in this order:

1. Is it the same stack, and one piece? Then that piece is the falling one.
2. Has the last piece stayed where it was, and is there another near the top? Then that is new.
3. Has the stack changed, as after a line clear, or is it unknown, as on joining late? Then the
   piece is the highest changed shape that hangs in the air.
4. Is a new piece still where it appeared, while the stack changes under it? Then it still is.

An engine may send one change in any number of diffs, so a board may be half way between two true
ones. If no answer is yes, the tracker reports no piece, keeps what it knew, and waits for the rest.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from tetris_suite.core.protocol.messages import Cell
from tetris_suite.core.rules.shapes import shape_of

Cells = frozenset[Cell]

_CELLS_IN_PIECE = 4
_SPAWN_DEPTH = 3
"""A new piece's top is at most this far below the highest row that has been used."""
_HIGHEST_FLOOR = 1
"""Some engines number their bottom row 02, not 01."""


class ClearedRows(NamedTuple):
    """A piece has cleared these rows, which shows how wide the grid is."""

    piece_number: int
    rows: tuple[int, ...]
    width: int


class PieceTracker:
    """A tracker is shown each board in turn, and keeps the falling piece in `piece`."""

    def __init__(self) -> None:
        self.piece: Cells | None = None
        self.number = 0
        """How many pieces have been seen."""
        self.spawn_row: int | None = None
        """The highest row in which a piece has been seen to arrive."""
        self.cleared: ClearedRows | None = None
        """The latest line clear."""
        self._complete: ClearedRows | None = None
        """The rows that the piece fills where it is now. They count as cleared if they go."""
        self._filled: Mapping[Cell, str] = {}
        self._stack: dict[Cell, str] = {}
        self._last_piece: dict[Cell, str] = {}
        self._unexplained: set[Cell] = set()
        """The cells that have changed since a piece was last found."""
        self._has_moved = False
        """Whether this piece has moved since it appeared."""
        self._is_sure = False
        """Whether any piece has moved. Until then the first board may still be arriving."""
        self._top = 0
        self._right = 0

    @property
    def floor(self) -> int | None:
        """Return the bottom row, if there is a stack to show it."""
        return min((y for _, y in self._stack), default=None)

    def update(self, filled: Mapping[Cell, str], changed: Collection[Cell]) -> None:
        """Find the piece on a new board. `filled` has each filled cell's glyph."""
        for x, y in filled.keys() & set(changed):
            self._right = max(self._right, x)
            self._top = max(self._top, y)
        self._filled = dict(filled)
        self._unexplained.update(changed)
        if self._complete and not self._contains(self._stack):
            self.cleared = self._complete
            self._complete = None

        self.piece = self._find_piece()
        if self.piece:
            self._unexplained.clear()
            self._last_piece = {cell: filled[cell] for cell in self.piece}

    def _find_piece(self) -> Cells | None:
        """Ask the four questions at the head of this module."""
        if piece := self._piece_beside(self._stack):
            if self._is_half_moved(piece):
                return None
            self._follow(piece)
            return piece
        if not self._is_mid_move():
            piece = self._fresh_piece() or self._loose_piece()
            if piece:
                self._begin(piece)
                return piece
        if piece := self._waiting_piece():
            self._stack_all_but(piece)
            return piece
        return None

    def _follow(self, piece: Cells) -> None:
        self.number = max(self.number, 1)
        if self._last_piece and piece != self._last_piece.keys():
            self._has_moved = True
            self._is_sure = True
        rows = sorted({y for _, y in piece})
        full_rows = tuple(y for y in rows if self._is_full(y))
        if full_rows:
            self._complete = ClearedRows(self.number, full_rows, width=self._right + 1)
        else:
            self._complete = None

    def _begin(self, piece: Cells) -> None:
        if self._is_sure:
            self.spawn_row = max(self.spawn_row or 0, _top_of(piece))
        self.number += 1
        self._has_moved = False
        self._stack_all_but(piece)

    def _stack_all_but(self, piece: Cells) -> None:
        self._stack = {cell: glyph for cell, glyph in self._filled.items() if cell not in piece}

    def _piece_beside(self, cells: Mapping[Cell, str]) -> Cells | None:
        """Return the piece, if the board is exactly these cells and one piece."""
        if len(self._filled) != len(cells) + _CELLS_IN_PIECE or not self._contains(cells):
            return None
        piece = frozenset(self._filled.keys() - cells.keys())
        glyphs = {self._filled[cell] for cell in piece}
        if shape_of(piece) and len(glyphs) == 1:
            return piece
        return None

    def _is_half_moved(self, piece: Cells) -> bool:
        """Tell whether these are some old and some new cells, which happen to make a shape."""
        has_same_glyph = self._filled[min(piece)] in self._last_piece.values()
        return has_same_glyph and shape_of(piece) != shape_of(self._last_piece)

    def _is_mid_move(self) -> bool:
        """Tell whether the stack is as it was, with too few other cells to make two pieces."""
        if not self._is_sure or not self._contains(self._stack):
            return False
        return len(self._filled) < len(self._stack) + 2 * _CELLS_IN_PIECE

    def _fresh_piece(self) -> Cells | None:
        """Return a piece that has come in at the top, if the last one has landed where it was."""
        piece = self._piece_beside(self._stack | self._last_piece)
        if not piece or not self._is_high(piece):
            return None
        if self._hangs(frozenset(self._last_piece), ignored=piece):
            return None
        return piece

    def _loose_piece(self) -> Cells | None:
        """Return the highest changed shape that is in the air, or in the row where pieces spawn."""
        changed = self._filled.keys() & self._unexplained
        for cell in sorted(changed, key=lambda cell: -cell[1]):
            group = self._group_at(cell)
            if not shape_of(group):
                continue
            if self._is_sure and not self._is_high(group):
                continue
            if self._hangs(group) or _top_of(group) == self.spawn_row:
                return group
        return None

    def _waiting_piece(self) -> Cells | None:
        """Return a new piece that came before the rest of the same change, such as a line clear."""
        piece = frozenset(self._last_piece)
        if not piece or self._has_moved or not self._contains(self._last_piece):
            return None
        # A new cell of its own glyph within reach is the start of its first move.
        reach = min(y for _, y in piece) - _SPAWN_DEPTH
        new_glyphs = {self._filled.get((x, y)) for x, y in self._unexplained if y >= reach}
        if new_glyphs.isdisjoint(self._last_piece.values()) and self._hangs(piece):
            return piece
        return None

    def _contains(self, cells: Mapping[Cell, str]) -> bool:
        return cells.items() <= self._filled.items()

    def _is_full(self, y: int) -> bool:
        return all((x, y) in self._filled for x in range(self._right + 1))

    def _is_high(self, piece: Cells) -> bool:
        return _top_of(piece) >= self._top - _SPAWN_DEPTH

    def _hangs(self, piece: Cells, ignored: Collection[Cell] = ()) -> bool:
        """Tell whether neither a filled cell nor the floor is directly under the piece."""
        below = {(x, y - 1) for x, y in piece}.difference(piece, ignored)
        if below & self._filled.keys():
            return False
        lowest_filled = min(y for _, y in self._filled)
        floor = min(_HIGHEST_FLOOR, lowest_filled)
        return all(y > floor for _, y in piece)

    def _group_at(self, start: Cell) -> Cells:
        """Return the connected cells of one glyph, or just enough to see that they are too many."""
        glyph = self._filled[start]
        group = {start}
        to_visit = [start]
        while to_visit and len(group) <= _CELLS_IN_PIECE:
            x, y = to_visit.pop()
            for cell in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                if cell not in group and self._filled.get(cell) == glyph:
                    group.add(cell)
                    to_visit.append(cell)
        return frozenset(group)


def _top_of(piece: Cells) -> int:
    return max(y for _, y in piece)
