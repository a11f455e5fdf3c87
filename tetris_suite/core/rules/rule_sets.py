"""Everything in which one set of rules differs from another. The game is the same for all."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from tetris_suite.core.rules.board import EMPTY, Board
from tetris_suite.core.rules.scoring import Award, Landing, classic_award, modern_award
from tetris_suite.core.rules.shapes import BOX_SIDE, ROTATIONS, Cell, Tetromino, outline

QUIZ_ROTATION = {"O": 0, "S": 0, "Z": 0, "L": 2, "J": 2, "I": 0, "T": 2}
"""The rotation at which each shape looks as the quiz draws it."""


class RuleSet(NamedTuple):
    spawn: Callable[[Board, str], Tetromino | None]
    """A fresh piece of this shape, or None if its place is blocked."""
    tops_out: Callable[[Landing], bool]
    award: Callable[[Landing, Award], Award]
    defaults: Mapping[str, object]
    """The settings whose default is not the quiz's."""
    hidden_rows: int = 0
    lock_resets: int = 0
    lock_timer_stops_in_air: bool = False
    soft_drop_points: int = 0
    hard_drop_points: int = 0
    bags: bool = False
    hold: bool = False


class Mode(NamedTuple):
    goal_lines: int | None = None
    seconds: int | None = None


def spawn_outline(shape: str, rules: str | None) -> frozenset[Cell]:
    return outline(ROTATIONS[shape][0 if rules == "modern" else QUIZ_ROTATION[shape]])


def _centred(board: Board, shape: str, rotation: int) -> Tetromino:
    return Tetromino(shape, rotation, (board.width - BOX_SIDE[shape]) // 2, 0)


def _spawn_in_top_rows(board: Board, shape: str) -> Tetromino | None:
    piece = _centred(board, shape, QUIZ_ROTATION[shape])
    piece = piece.moved(0, board.height - 1 - piece.top)
    return piece if board.fits(piece) else None


def _spawn_above_grid(board: Board, shape: str) -> Tetromino | None:
    piece = _centred(board, shape, 0)
    piece = piece.moved(0, board.height - piece.bottom)
    if not board.fits(piece):
        return None
    lower = piece.moved(0, -1)
    return lower if board.fits(lower) else piece


def _top_row_is_touched(landing: Landing) -> bool:
    return landing.after.rows[-1] != EMPTY * landing.after.width


def _piece_is_above_grid(landing: Landing) -> bool:
    return landing.piece.bottom >= landing.before.height


RULE_SETS = {
    "classic": RuleSet(_spawn_in_top_rows, _top_row_is_touched, classic_award, defaults={}),
    "modern": RuleSet(
        _spawn_above_grid,
        _piece_is_above_grid,
        modern_award,
        defaults={"speedup": None, "lock_delay": 0.5, "preview": 5, "kicks": True},
        hidden_rows=6,
        lock_resets=15,
        lock_timer_stops_in_air=True,
        soft_drop_points=1,
        hard_drop_points=2,
        bags=True,
        hold=True,
    ),
}

MODES = {"marathon": Mode(), "sprint": Mode(goal_lines=40), "ultra": Mode(seconds=120)}
