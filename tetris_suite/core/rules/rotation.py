"""Rotation, with or without the wall kicks of the Super Rotation System.

A piece rotates within its box. If it does not fit there, a kick shifts it by the first of a few
offsets at which it does. Each table below has a row of offsets for each rotation to start from.
"""

from tetris_suite.core.protocol.enums import Word
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.shapes import Cell, Tetromino

# A direction is a number of clockwise quarter turns.
CLOCKWISE = 1
COUNTER_CLOCKWISE = -1
HALF_TURN = 2
TURNS: dict[str, int] = {Word.ROTATE: CLOCKWISE, Word.CCW: COUNTER_CLOCKWISE, Word.FLIP: HALF_TURN}

# These two are for rotating clockwise.
_KICKS = (
    ((-1, 0), (-1, 1), (0, -2), (-1, -2)),
    ((1, 0), (1, -1), (0, 2), (1, 2)),
    ((1, 0), (1, 1), (0, -2), (1, -2)),
    ((-1, 0), (-1, -1), (0, 2), (-1, 2)),
)
_I_KICKS = (
    ((-2, 0), (1, 0), (-2, -1), (1, 2)),
    ((-1, 0), (2, 0), (-1, 2), (2, -1)),
    ((2, 0), (-1, 0), (2, 1), (-1, -2)),
    ((1, 0), (-2, 0), (1, -2), (-2, 1)),
)
LAST_KICK = 4
# The Super Rotation System has no half turn. The first kick keeps the piece's rows or columns.
_HALF_TURN_KICKS = (
    ((0, 1), (1, 1), (-1, 1), (1, 0), (-1, 0)),
    ((1, 0), (1, 2), (1, 1), (0, 2), (0, 1)),
    ((0, -1), (-1, -1), (1, -1), (-1, 0), (1, 0)),
    ((-1, 0), (-1, 2), (-1, 1), (0, 2), (0, 1)),
)


def rotated(
    board: Board, piece: Tetromino, direction: int, kicks: bool
) -> tuple[Tetromino, int] | None:
    """Return the rotated piece and the kick that it took (0 for none), or None if it is blocked."""
    target = Tetromino(piece.shape, (piece.rotation + direction) % 4, piece.x, piece.y)
    if board.fits(target):  # Most rotations end here, without a look at the kicks.
        return target, 0
    offsets = [(0, 0)]
    if kicks:
        offsets += kick_offsets(piece, direction)
    headroom = len(board.rows) - 1 - target.top
    for kick, (dx, dy) in enumerate(offsets):
        # A piece that would stick out of the top is moved down, so that a new piece can rotate.
        candidate = target.moved(dx, min(dy, headroom))
        if board.fits(candidate):
            return candidate, kick
    return None


def kick_offsets(piece: Tetromino, direction: int) -> list[Cell]:
    """List the offsets to try, in order, when this piece has no room to rotate."""
    if direction == HALF_TURN:
        return list(_HALF_TURN_KICKS[piece.rotation])
    table = _I_KICKS if piece.shape == "I" else _KICKS
    if direction == CLOCKWISE:
        return list(table[piece.rotation])
    # Rotating back undoes the clockwise rotation that would have led here.
    return [(-dx, -dy) for dx, dy in table[(piece.rotation - 1) % 4]]
