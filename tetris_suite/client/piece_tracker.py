"""Works out the falling piece from nothing but the cells that are filled.

It judges whole boards, not single diffs, since an engine may send a change in any number of
parts. While the cells are not a stack plus one piece, it reports no piece and keeps its state.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from tetris_suite.core.protocol.messages import Cell
from tetris_suite.core.rules.shapes import shape_of

Cells = frozenset[Cell]
_SPAWN_DEPTH = 3
_HIGHEST_FLOOR = 1


class Cleared(NamedTuple):
    """The rows that a piece cleared, and the grid width that they show."""

    number: int
    rows: tuple[int, ...]
    width: int


class PieceTracker:
    def __init__(self) -> None:
        self.number = 0
        self.piece: Cells | None = None
        self.spawn_row: int | None = None
        """The highest row in which a piece has been seen to arrive."""
        self.cleared: Cleared | None = None
        self._complete: Cleared | None = None
        self._filled: Mapping[Cell, str] = {}
        self._settled: dict[Cell, str] = {}
        self._last_piece: dict[Cell, str] = {}
        self._unexplained: set[Cell] = set()
        self._has_moved = False
        self._is_sure = False
        """Something has moved. Until then the first board may still be arriving."""
        self._top = 0
        self._right = 0

    @property
    def floor(self) -> int | None:
        """The stack always stands on the floor."""
        return min((y for _, y in self._settled), default=None)

    def update(self, filled: Mapping[Cell, str], changed: Collection[Cell]) -> None:
        for x, y in filled.keys() & set(changed):
            self._right, self._top = max(self._right, x), max(self._top, y)
        self._filled = dict(filled)
        self._unexplained.update(changed)
        stack_stands = self._settled.items() <= filled.items()
        if self._complete and not stack_stands:
            self.cleared, self._complete = self._complete, None

        # With the stack as it was, it takes eight more cells to make two pieces.
        is_mid_move = self._is_sure and stack_stands and len(filled) < len(self._settled) + 8
        piece = self._piece_beside(self._settled)
        if piece and self._is_half_moved(piece):
            piece = None
        elif piece:
            self._follow(piece)
        elif not is_mid_move and (piece := self._fresh_piece() or self._loose_piece()):
            self._begin(piece)
        elif piece := self._waiting_piece():
            self._settle_all_but(piece)
        self.piece = piece
        if piece:
            self._unexplained.clear()
            self._last_piece = {cell: filled[cell] for cell in piece}

    def _follow(self, piece: Cells) -> None:
        self.number = self.number or 1
        if self._last_piece and piece != self._last_piece.keys():
            self._has_moved = self._is_sure = True
        width, touched = self._right + 1, sorted({y for _, y in piece})
        rows = tuple(y for y in touched if all((x, y) in self._filled for x in range(width)))
        self._complete = Cleared(self.number, rows, width) if rows else None

    def _begin(self, piece: Cells) -> None:
        if self._is_sure:
            self.spawn_row = max(self.spawn_row or 0, *(y for _, y in piece))
        self.number += 1
        self._has_moved = False
        self._settle_all_but(piece)

    def _settle_all_but(self, piece: Cells) -> None:
        self._settled = {cell: g for cell, g in self._filled.items() if cell not in piece}

    def _piece_beside(self, settled: Mapping[Cell, str]) -> Cells | None:
        """The piece, if the board is exactly these cells and one piece."""
        filled = self._filled
        if len(filled) != len(settled) + 4 or not settled.items() <= filled.items():
            return None
        piece = frozenset(filled.keys() - settled.keys())
        is_piece = shape_of(piece) and len({filled[cell] for cell in piece}) == 1
        return piece if is_piece else None

    def _is_half_moved(self, piece: Cells) -> bool:
        """Some of its old cells and some of its new ones can make another shape."""
        same_glyph = self._filled[min(piece)] in self._last_piece.values()
        return same_glyph and shape_of(piece) != shape_of(self._last_piece)

    def _fresh_piece(self) -> Cells | None:
        """The last piece has stayed where it was, and another has come in at the top."""
        piece = self._piece_beside(self._settled | self._last_piece)
        if piece and self._is_high(piece) and not self._hangs(frozenset(self._last_piece), piece):
            return piece
        return None

    def _waiting_piece(self) -> Cells | None:
        """A new piece that came before the rest of the same change, such as a line clear."""
        piece = frozenset(self._last_piece)
        if not piece or self._has_moved or not self._last_piece.items() <= self._filled.items():
            return None
        # A cell of its own glyph within reach is the start of its first move.
        reach = min(y for _, y in piece) - _SPAWN_DEPTH
        nearby = {self._filled.get(cell) for cell in self._unexplained if cell[1] >= reach}
        is_still = nearby.isdisjoint(self._last_piece.values())
        return piece if is_still and self._hangs(piece) else None

    def _hangs(self, piece: Cells, ignored: Collection[Cell] = ()) -> bool:
        below = {(x, y - 1) for x, y in piece}.difference(piece, ignored)
        floor = min(_HIGHEST_FLOOR, *(y for _, y in self._filled))
        return not below & self._filled.keys() and all(y > floor for _, y in piece)

    def _is_high(self, piece: Cells) -> bool:
        return max(y for _, y in piece) >= self._top - _SPAWN_DEPTH

    def _loose_piece(self) -> Cells | None:
        """After a line clear, or on joining late: the highest changed shape that is in the air."""
        for cell in sorted(self._filled.keys() & self._unexplained, key=lambda cell: -cell[1]):
            group = self._group_at(cell)
            if not shape_of(group) or (self._is_sure and not self._is_high(group)):
                continue
            if self._hangs(group) or max(y for _, y in group) == self.spawn_row:
                return group
        return None

    def _group_at(self, start: Cell) -> Cells:
        """The connected cells of one glyph, as far as it takes to see that they are too many."""
        glyph, group, edge = self._filled[start], {start}, [start]
        while edge and len(group) <= 4:
            x, y = edge.pop()
            for cell in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                if cell not in group and self._filled.get(cell) == glyph:
                    group.add(cell)
                    edge.append(cell)
        return frozenset(group)
