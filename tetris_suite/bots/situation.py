"""Turn a client's view of the game into the bitboards that strategies work on."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from tetris_suite.bots import reach
from tetris_suite.bots.bitboard import BitGrid, Placement, grid_of
from tetris_suite.bots.reach import RotationRule, Route
from tetris_suite.client import View
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.rule_sets import rule_set_named
from tetris_suite.core.rules.shapes import SHAPES, Cell, Tetromino, placed

_SMALLEST_SIDE = 4
_CELLS_IN_A_PIECE = 4


class Situation(NamedTuple):
    """A situation is a board, the piece that is falling on it, and how that piece can move."""

    grid: BitGrid
    board: int
    piece: Tetromino | None
    rule: RotationRule
    spawns: Mapping[str, Tetromino]
    """A new piece of each shape starts here."""
    may_slide: bool = True
    """The bot may plan to move a piece in under an overhang."""

    def placements(self) -> list[Placement]:
        """Return the places where the falling piece can come to rest. It has at least one."""
        assert self.piece
        placements = reach.reachable(self.grid, self.board, self.piece, self.rule)
        if self.may_slide:
            return placements
        profile = self.grid.profile(self.board)
        uncovered = [place for place in placements if not place.cells & profile]
        return uncovered or placements

    def placements_from_spawn(self, board: int, shape: str) -> list[Placement]:
        """Return the places for a piece that has yet to come, or none if it could not spawn."""
        piece = self.spawns[shape]
        if self.grid.board(piece.cells) & board:
            return []
        return reach.reachable(self.grid, board, piece, self.rule)

    def is_covered(self, cells: int) -> bool:
        """Say whether any of these cells has a filled one above it."""
        return bool(cells & self.grid.profile(self.board))

    def route_to(self, cells: int) -> Route | None:
        """Return the keys after which the falling piece drops onto these cells, or None."""
        assert self.piece
        return reach.route(self.grid, self.board, self.piece, self.rule, cells)

    def spin_route_to(self, cells: int) -> Route | None:
        """Return the keys that end by rotating the falling piece into these cells, or None."""
        assert self.piece
        return reach.spin_route(self.grid, self.board, self.piece, self.rule, cells)


def situation_in(view: View) -> Situation:
    """Return the situation that this view shows."""
    grid, spawns = _grid_and_spawns(view.rules, view.width, view.height)
    board = grid.board(view.board)
    return Situation(grid, board, _falling_piece(view, grid, board), _rotation_rule(view), spawns)


def clearance(view: View) -> int:
    """Return the number of empty rows between the top of the stack and the falling piece."""
    bottom_of_piece = min(y for _, y in view.cells)
    stack_height = max((y + 1 for _, y in view.board), default=0)
    return bottom_of_piece - stack_height


def _falling_piece(view: View, grid: BitGrid, board: int) -> Tetromino | None:
    """Return the piece, unless it is none of the seven, or could not be where the engine says."""
    told = view.piece
    if not (told and told.shape and told.cells):
        return None
    cells = grid.board(told.cells)
    if cells & board or cells.bit_count() != _CELLS_IN_A_PIECE:
        return None
    return placed(told.shape, told.cells, told.turn or 0)


def _rotation_rule(view: View) -> RotationRule:
    if view.piece and view.piece.turn is None:
        return RotationRule.UNKNOWN
    return RotationRule.KICKS if view.kicks else RotationRule.PLAIN


@lru_cache(maxsize=16)
def _grid_and_spawns(
    rules: str | None, width: int, height: int
) -> tuple[BitGrid, dict[str, Tetromino]]:
    rule_set = rule_set_named(rules)
    width = max(width, _SMALLEST_SIDE)
    height = max(height, _SMALLEST_SIDE)
    empty = Board.empty(width, height, rule_set.hidden_rows)
    spawns = {}
    for shape in SHAPES:
        if piece := rule_set.spawn(empty, shape):
            spawns[shape] = piece

    fatal_spawn_cells: set[Cell] = set()
    if rule_set.hidden_rows:
        # A piece can still spawn above a full grid, but the bot is never shown a cell up there.
        safe_rows = height
    else:
        # A cell in the top row ends the game, and so does one where a piece has to spawn.
        safe_rows = height - 1
        for piece in spawns.values():
            fatal_spawn_cells.update(piece.cells)
    return grid_of(width, len(empty.rows), safe_rows, frozenset(fatal_spawn_cells)), spawns
