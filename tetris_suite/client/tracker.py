"""Works out the falling piece from nothing but the cells that are filled.

It judges whole boards, not single diffs, since an engine may send a change in any number of
parts. While the cells fit no explanation it reports no piece, and keeps what it believed.
"""

from collections.abc import Collection, Mapping

from tetris_suite.protocol.messages import Cell
from tetris_suite.rules.shapes import shape_of

Cells = frozenset[Cell]
_SPAWN_DEPTH = 3


class Tracker:
    def __init__(self) -> None:
        self.number = 0
        self.piece: Cells | None = None
        self.spawn_row: int | None = None
        """The highest row in which a piece has been seen to arrive."""
        self.cleared: tuple[tuple[int, ...], int] | None = None
        """The rows that went in the last update and their width, if any did."""
        self._filled: Mapping[Cell, str] = {}
        self._settled: dict[Cell, str] = {}
        self._last_piece: dict[Cell, str] = {}
        self._top = 0
        self._right = 0

    @property
    def floor(self) -> int | None:
        """The stack always stands on the floor."""
        return min((y for _, y in self._settled), default=None)

    def update(self, filled: Mapping[Cell, str], changed: Collection[Cell]) -> None:
        for x, y in filled.keys() & set(changed):
            self._right, self._top = max(self._right, x), max(self._top, y)
        self.cleared = self._rows_gone(filled)
        self._filled = dict(filled)

        if piece := self._piece_beside(self._settled):
            self.number = self.number or 1
        elif piece := self._fresh_piece() or self._loose_piece(changed):
            self._begin(piece)
        self.piece = piece
        if piece:
            self._last_piece = {cell: filled[cell] for cell in piece}

    def _begin(self, piece: Cells) -> None:
        if self.number:
            self.spawn_row = max(self.spawn_row or 0, *(y for _, y in piece))
        self.number += 1
        self._settled = {cell: g for cell, g in self._filled.items() if cell not in piece}

    def _piece_beside(self, settled: Mapping[Cell, str]) -> Cells | None:
        """The piece, if the board is exactly these cells and one piece."""
        filled = self._filled
        if len(filled) != len(settled) + 4 or not settled.items() <= filled.items():
            return None
        piece = frozenset(filled.keys() - settled.keys())
        is_piece = shape_of(piece) and len({filled[cell] for cell in piece}) == 1
        return piece if is_piece else None

    def _fresh_piece(self) -> Cells | None:
        """The last piece has stayed where it was, and another has come in at the top."""
        piece = self._piece_beside(self._settled | self._last_piece)
        return piece if piece and self._is_high(piece) else None

    def _is_high(self, piece: Cells) -> bool:
        return max(y for _, y in piece) >= self._top - _SPAWN_DEPTH

    def _loose_piece(self, changed: Collection[Cell]) -> Cells | None:
        """After rows go, or on joining late: the highest shape that changed and hangs free."""
        filled = self._filled
        floor = min((y for _, y in filled), default=0)
        for cell in sorted(filled.keys() & set(changed), key=lambda cell: -cell[1]):
            group = self._group_at(cell)
            if not shape_of(group) or (self.number and not self._is_high(group)):
                continue
            below = {(x, y - 1) for x, y in group} - group
            hangs = not below & filled.keys() and all(y >= floor for _, y in below)
            if hangs or (self.number and max(y for _, y in group) == self.spawn_row):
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

    def _rows_gone(self, filled: Mapping[Cell, str]) -> tuple[tuple[int, ...], int] | None:
        before, width = self._filled, self._right + 1
        if self._settled.items() <= filled.items():
            return None
        touched = sorted({y for _, y in self._last_piece})
        rows = tuple(y for y in touched if all((x, y) in before for x in range(width)))
        return (rows, width) if rows else None
