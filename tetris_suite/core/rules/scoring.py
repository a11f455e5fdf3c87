"""What a piece earns as it locks."""

from typing import NamedTuple

from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.rotation import LAST_KICK
from tetris_suite.core.rules.shapes import Tetromino


class Landing(NamedTuple):
    """A piece as it locks, with the board before and after."""

    before: Board
    after: Board
    piece: Tetromino
    lines: int
    level: int
    kick: int | None
    """The kick of the last move if that was a rotation, else None."""


class Award(NamedTuple):
    """The points for one piece. It also carries the streaks on to the next."""

    points: int = 0
    spin: str | None = None
    streak: int = 0
    back_to_back: bool = False
    perfect: bool = False
    was_difficult: bool = False
    """The last clear was four lines or a T-spin."""


def classic_award(landing: Landing, previous: Award) -> Award:
    board = landing.before
    contacts = sum(
        board.is_solid(x + dx, y + dy)
        for x, y in landing.piece.cells
        for dx, dy in ((-1, 0), (1, 0), (0, -1), (0, 1))
    )
    each_line = board.width * landing.lines * landing.level
    return Award(contacts + landing.lines * each_line)


_LINE_POINTS = {
    None: (0, 100, 300, 500, 800),
    "mini": (100, 200, 400),
    "full": (400, 800, 1200, 1600),
}
_PERFECT_POINTS = (0, 800, 1200, 1800, 2000)
_BACK_TO_BACK_PERFECT_TETRIS = 3200
_COMBO_POINTS = 50
# Clockwise from the top left, so that a T at rotation n points between corners n and n + 1.
T_CORNERS = ((0, 2), (2, 2), (2, 0), (0, 0))


def modern_award(
    landing: Landing, previous: Award, back_to_back_perfect: int = _BACK_TO_BACK_PERFECT_TETRIS
) -> Award:
    """`back_to_back_perfect` is the bonus for a back-to-back tetris that empties the board."""
    spin = _t_spin(landing)
    points = _LINE_POINTS[spin][landing.lines]
    if not landing.lines:
        return Award(points * landing.level, spin, was_difficult=previous.was_difficult)

    hard = landing.lines == 4 or spin is not None
    back_to_back = hard and previous.was_difficult
    perfect = landing.after.is_empty
    if back_to_back:
        points += points // 2
    points += _COMBO_POINTS * previous.streak
    if perfect and back_to_back and landing.lines == 4:
        points += back_to_back_perfect
    elif perfect:
        points += _PERFECT_POINTS[landing.lines]
    return Award(points * landing.level, spin, previous.streak + 1, back_to_back, perfect, hard)


def _t_spin(landing: Landing) -> str | None:
    piece = landing.piece
    if piece.shape != "T" or landing.kick is None:
        return None
    solid = [landing.before.is_solid(piece.x + dx, piece.y + dy) for dx, dy in T_CORNERS]
    if sum(solid) < 3:
        return None
    both_in_front = solid[piece.rotation] and solid[(piece.rotation + 1) % 4]
    return "full" if both_in_front or landing.kick == LAST_KICK else "mini"
