"""The locked cells."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tetris_suite.core.rules.shapes import ROTATIONS, Cell, Tetromino

EMPTY = "."
_GARBAGE = "O"
"""The quiz has no glyph for garbage, so it looks like this shape."""


class Board(NamedTuple):
    """`rows` holds shape letters, bottom row first. Rows from `height` up are hidden."""

    width: int
    height: int
    rows: tuple[str, ...]

    @classmethod
    def empty(cls, width: int, height: int, hidden_rows: int = 0) -> "Board":
        return cls(width, height, (EMPTY * width,) * (height + hidden_rows))

    @property
    def is_empty(self) -> bool:
        return self.rows.count(EMPTY * self.width) == len(self.rows)

    def visible_cells(self) -> dict[Cell, str]:
        blank = EMPTY * self.width
        return {
            (x, y): shape
            for y, row in enumerate(self.rows[: self.height])
            if row != blank
            for x, shape in enumerate(row)
            if shape != EMPTY
        }

    def with_cells(self, cells: Mapping[Cell, str]) -> "Board":
        """These and no others."""
        columns, rows = range(self.width), range(len(self.rows))
        return self._replace(
            rows=tuple("".join([cells.get((x, y), EMPTY) for x in columns]) for y in rows)
        )

    def is_solid(self, x: int, y: int) -> bool:
        """Locked, or past any edge."""
        return not (0 <= x < self.width and 0 <= y < len(self.rows)) or self.rows[y][x] != EMPTY

    def fits(self, piece: Tetromino) -> bool:
        # Spelled out, without is_solid: every move of every game comes through here.
        width, _, rows = self
        shape, rotation, left, bottom = piece
        for dx, dy in ROTATIONS[shape][rotation]:
            x, y = left + dx, bottom + dy
            if not (0 <= x < width and 0 <= y < len(rows)) or rows[y][x] != EMPTY:
                return False
        return True

    def dropped(self, piece: Tetromino) -> Tetromino:
        # Empty rows are always the top ones, and need no testing.
        stack_height = len(self.rows) - self.rows.count(EMPTY * self.width)
        piece = piece.moved(0, min(0, stack_height - piece.bottom))
        while self.fits(lower := piece.moved(0, -1)):
            piece = lower
        return piece

    def locked(self, piece: Tetromino) -> tuple["Board", tuple[int, ...]]:
        """The board with the piece in it and its lines cleared, and which rows those were."""
        rows = list(self.rows)
        for x, y in piece.cells:
            rows[y] = rows[y][:x] + piece.shape + rows[y][x + 1 :]
        complete = tuple(y for y in range(piece.bottom, piece.top + 1) if EMPTY not in rows[y])
        for y in reversed(complete):
            del rows[y]
            rows.append(EMPTY * self.width)
        return Board(self.width, self.height, tuple(rows)), complete

    def raised(self, holes: Sequence[int]) -> tuple["Board", bool]:
        """With garbage rows pushed in from below, and whether that pushed cells off the top."""
        garbage = (_GARBAGE * x + EMPTY + _GARBAGE * (self.width - x - 1) for x in reversed(holes))
        rows, size = (*garbage, *self.rows), len(self.rows)
        return self._replace(rows=rows[:size]), rows[size] != EMPTY * self.width
