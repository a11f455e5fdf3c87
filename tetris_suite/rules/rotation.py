"""Quarter turns, with or without the wall kicks of the Super Rotation System."""

from tetris_suite.rules.board import Board
from tetris_suite.rules.shapes import Cell, Piece

CLOCKWISE, ANTICLOCKWISE = 1, -1

# Indexed by the turn that a clockwise move leaves. The way back negates them.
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


def turned(board: Board, piece: Piece, direction: int, kicks: bool) -> tuple[Piece, int] | None:
    """The piece after a turn and the kick that it took (0 for none), or None if it is blocked."""
    target = Piece(piece.shape, (piece.turn + direction) % 4, piece.x, piece.y)
    offsets = [(0, 0), *kick_offsets(piece, direction)] if kicks else [(0, 0)]
    headroom = len(board.rows) - 1 - target.top
    for kick, (dx, dy) in enumerate(offsets):
        # A turn that would poke above the top is nudged down, so a fresh piece can turn.
        candidate = target.moved(dx, min(dy, headroom))
        if board.fits(candidate):
            return candidate, kick
    return None


def kick_offsets(piece: Piece, direction: int) -> list[Cell]:
    table = _I_KICKS if piece.shape == "I" else _KICKS
    row = table[piece.turn if direction == CLOCKWISE else piece.turn - 1]
    return [(dx * direction, dy * direction) for dx, dy in row]
