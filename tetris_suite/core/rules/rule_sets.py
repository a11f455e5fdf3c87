"""Everything in which one set of rules differs from another. The game is the same for all."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from tetris_suite.core.protocol.enums import Rules
from tetris_suite.core.rules.board import EMPTY, Board
from tetris_suite.core.rules.scoring import Award, Landing, classic_award, modern_award
from tetris_suite.core.rules.shapes import BOX_SIDE, ROTATIONS, Cell, Tetromino, outline

QUIZ_ROTATION = {"O": 0, "S": 0, "Z": 0, "L": 2, "J": 2, "I": 0, "T": 2}
"""At this rotation, each shape looks as the quiz draws it."""


class RuleSet(NamedTuple):
    """A rule set is a table of values and small functions, which the game looks things up in."""

    name: Rules
    about: str
    """A form shows this sentence beside the name."""
    spawn: Callable[[Board, str], Tetromino | None]
    """This function places a new piece of a shape, or returns None if its place is blocked."""
    tops_out: Callable[[Landing], bool]
    """This function says whether a piece that has just locked ends the game."""
    award: Callable[[Landing, Award], Award]
    """This function scores a piece that has just locked, given what the one before it scored."""
    defaults: Mapping[str, object]
    """These settings have a default other than the quiz's."""
    hidden_rows: int = 0
    """The board has this many rows above the grid that is shown."""
    lock_resets: int = 0
    """A piece that has landed can restart its lock delay this many times, by moving."""
    lock_timer_stops_in_air: bool = False
    soft_drop_points: int = 0
    hard_drop_points: int = 0
    bags: bool = False
    """Pieces are dealt from shuffled bags of all the shapes, and not each at random."""
    hold: bool = False
    t_spins: bool = False


def _centred(board: Board, shape: str, rotation: int) -> Tetromino:
    return Tetromino(shape, rotation, x=(board.width - BOX_SIDE[shape]) // 2, y=0)


def _spawn_in_top_rows(board: Board, shape: str) -> Tetromino | None:
    piece = _centred(board, shape, QUIZ_ROTATION[shape])
    piece = piece.moved(0, board.height - 1 - piece.top)
    return piece if board.fits(piece) else None


def _spawn_above_grid(board: Board, shape: str) -> Tetromino | None:
    """Place a piece just above the grid, and let it down one row at once if there is room."""
    piece = _centred(board, shape, rotation=0)
    piece = piece.moved(0, board.height - piece.bottom)
    if not board.fits(piece):
        return None
    lower = piece.moved(0, -1)
    return lower if board.fits(lower) else piece


def _top_row_is_touched(landing: Landing) -> bool:
    return landing.after.rows[-1] != EMPTY * landing.after.width


def _piece_is_above_grid(landing: Landing) -> bool:
    return landing.piece.bottom >= landing.before.height


_CLASSIC = RuleSet(
    name=Rules.CLASSIC,
    about="One preview, and a point for each edge that a piece touches.",
    spawn=_spawn_in_top_rows,
    tops_out=_top_row_is_touched,
    award=classic_award,
    defaults={},
)
_MODERN = RuleSet(
    name=Rules.MODERN,
    about="Hold, five previews, wall kicks and T-spins.",
    spawn=_spawn_above_grid,
    tops_out=_piece_is_above_grid,
    award=modern_award,
    defaults={"speedup": None, "lock_delay": 0.5, "preview": 5, "kicks": True},
    hidden_rows=6,
    lock_resets=15,
    lock_timer_stops_in_air=True,
    soft_drop_points=1,
    hard_drop_points=2,
    bags=True,
    hold=True,
    t_spins=True,
)
RULE_SETS: dict[str, RuleSet] = {rules.name: rules for rules in (_CLASSIC, _MODERN)}


def rule_set_named(name: str | None) -> RuleSet:
    """Return the rule set that an engine names, or the classic one if it names none of ours."""
    return RULE_SETS.get(name or Rules.CLASSIC, _CLASSIC)


def spawn_outline(shape: str, rules: str | None) -> frozenset[Cell]:
    """Return the cells of a shape as it enters the board, which is how a preview draws it."""
    if rules == Rules.MODERN:
        return outline(ROTATIONS[shape][0])
    return outline(ROTATIONS[shape][QUIZ_ROTATION[shape]])
