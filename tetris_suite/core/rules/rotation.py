"""Rotation, with or without the wall kicks of the Super Rotation System."""

from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.shapes import Cell, Tetromino

CLOCKWISE, COUNTER_CLOCKWISE, HALF_TURN = 1, -1, 2
TURNS = {"ROTATE": CLOCKWISE, "CCW": COUNTER_CLOCKWISE, "FLIP": HALF_TURN}

# Indexed by the rotation that a clockwise move starts from. Counter-clockwise negates them.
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
    """The piece after rotating and the kick that it took (0 for none), or None if blocked."""
    target = Tetromino(piece.shape, (piece.rotation + direction) % 4, piece.x, piece.y)
    offsets = [(0, 0), *kick_offsets(piece, direction)] if kicks else [(0, 0)]
    headroom = len(board.rows) - 1 - target.top
    for kick, (dx, dy) in enumerate(offsets):
        # A piece that would stick out of the top is moved down, so that a new piece can rotate.
        candidate = target.moved(dx, min(dy, headroom))
        if board.fits(candidate):
            return candidate, kick
    return None


def kick_offsets(piece: Tetromino, direction: int) -> list[Cell]:
    if direction == HALF_TURN:
        return list(_HALF_TURN_KICKS[piece.rotation])
    table = _I_KICKS if piece.shape == "I" else _KICKS
    row = table[piece.rotation if direction == CLOCKWISE else piece.rotation - 1]
    return [(dx * direction, dy * direction) for dx, dy in row]
