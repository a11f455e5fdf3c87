"""The shortest way to place a piece, counted in key presses.

A press is a tap to one side, a rotation in either direction, or a key that is held until the piece
stops. The piece is then dropped. A half turn is never asked for, as many players have no key for
it.

The ways are found on an empty board, once for each shape, as the engine judges every piece of every
game. A way counts only if it also works on the real board. So a piece that was tucked or spun under
the stack, or steered round it, is never called a fault.
"""

from collections import deque
from functools import lru_cache
from typing import NamedTuple

from tetris_suite.core.protocol.enums import WallMove, Word
from tetris_suite.core.rules.board import EMPTY, Board
from tetris_suite.core.rules.rotation import TURNS, rotated
from tetris_suite.core.rules.shapes import Cell, Tetromino

_STEPS = (Word.LEFT, Word.RIGHT, WallMove.LEFT, WallMove.RIGHT, Word.ROTATE, Word.CCW)
"""Of two ways that are as short, the one whose steps come first here is shown."""
_SIDE: dict[str, int] = {Word.LEFT: -1, Word.RIGHT: 1, WallMove.LEFT: -1, WallMove.RIGHT: 1}
_TABLES_KEPT = 256


class _Way(NamedTuple):
    steps: tuple[str, ...]
    lowest_row: int
    """The piece never reaches below this row, so a stack that is no higher changes nothing."""


def shorter_way(
    board: Board, start: Tetromino, placed: Tetromino, presses: int, kicks: bool
) -> tuple[str, ...] | None:
    """Return the steps that would have placed this piece in fewer presses, if there are any."""
    way = _ways_from(start, board.width, len(board.rows), kicks).get((placed.rotation, placed.x))
    if way is None or len(way.steps) >= presses:
        return None
    stack_height = board.stack_height
    if stack_height <= way.lowest_row:
        works = not _is_covered(placed, board, stack_height)
    else:
        piece = start
        for step in way.steps:
            piece = _after_step(board, piece, step, kicks)
        works = board.dropped(piece).cells == placed.cells
    return way.steps if works else None


def _is_covered(piece: Tetromino, board: Board, stack_height: int) -> bool:
    """Tell whether any locked cell is straight above a cell of this piece."""
    for x, y in piece.cells:
        for row in board.rows[y + 1 : stack_height]:
            if row[x] != EMPTY:
                return True
    return False


@lru_cache(_TABLES_KEPT)
def _ways_from(start: Tetromino, width: int, rows: int, kicks: bool) -> dict[tuple[int, int], _Way]:
    """Find the shortest way to each rotation and column on an empty board, breadth first."""
    board = Board.empty(width, rows)
    by_footprint: dict[tuple[Cell, ...], _Way] = {}
    ways = {}
    seen = {(start.rotation, start.x)}
    queue = deque([(start, _Way(steps=(), lowest_row=start.bottom))])
    while queue:
        end, way = queue.popleft()
        ways[end.rotation, end.x] = by_footprint.setdefault(_footprint(end), way)
        for step in _STEPS:
            piece = _after_step(board, end, step, kicks)
            if (piece.rotation, piece.x) not in seen:
                seen.add((piece.rotation, piece.x))
                longer = _Way((*way.steps, step), min(way.lowest_row, piece.bottom))
                queue.append((piece, longer))
    return ways


def _footprint(piece: Tetromino) -> tuple[Cell, ...]:
    """Give a piece's cells as if it lay on the floor. Rotations that look alike share these."""
    return tuple(piece.moved(0, -piece.bottom).cells)


def _after_step(board: Board, piece: Tetromino, step: str, kicks: bool) -> Tetromino:
    if step in TURNS:
        result = rotated(board, piece, TURNS[step], kicks)
        return result[0] if result else piece
    while board.fits(shifted := piece.moved(_SIDE[step], 0)):
        piece = shifted
        if not isinstance(step, WallMove):
            break
    return piece
