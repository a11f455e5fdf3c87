"""A view of the game, in the form that strategies work on."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from tetris_suite import client
from tetris_suite.bots.bitboard import Grid, Placement, grid_of
from tetris_suite.bots.reach import RotationRule, Route, reachable, route, spin_route
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.shapes import SHAPES, Tetromino, placed

_SMALLEST_SIDE = 4


class Situation(NamedTuple):
    grid: Grid
    board: int
    piece: Tetromino | None
    rule: RotationRule
    spawns: Mapping[str, Tetromino]
    may_slide: bool = True

    def placements(self) -> list[Placement]:
        assert self.piece
        placements = reachable(self.grid, self.board, self.piece, self.rule)
        if self.may_slide:
            return placements
        profile = self.grid.profile(self.board)
        return [place for place in placements if not place.cells & profile] or placements

    def is_covered(self, cells: int) -> bool:
        return bool(cells & self.grid.profile(self.board))

    def route_to(self, cells: int, spins: bool = False) -> Route | None:
        assert self.piece
        return (spin_route if spins else route)(self.grid, self.board, self.piece, self.rule, cells)

    def fresh_placements(self, board: int, shape: str) -> list[Placement]:
        """For a piece that has yet to come. There are none if its spawn is blocked."""
        piece = self.spawns[shape]
        if self.grid.board(piece.cells) & board:
            return []
        return reachable(self.grid, board, piece, self.rule)


def situation_in(view: client.View) -> Situation:
    """A piece that is not one of the seven, or that could not be where it is, counts as none."""
    grid, spawns = _grid_and_spawns(view.rules, view.width, view.height)
    board = grid.board(view.board)
    piece = _piece(view.piece) if view.piece else None
    falling = grid.board(view.cells)
    if falling & board or falling.bit_count() != 4:
        piece = None
    if view.piece and view.piece.turn is None:
        rule = RotationRule.UNKNOWN
    else:
        rule = RotationRule.KICKS if view.kicks else RotationRule.PLAIN
    return Situation(grid, board, piece, rule, spawns)


@lru_cache(16)
def _grid_and_spawns(
    rules: str | None, width: int, height: int
) -> tuple[Grid, dict[str, Tetromino]]:
    rule_set = RULE_SETS.get(rules or "", RULE_SETS["classic"])
    width, height = max(width, _SMALLEST_SIDE), max(height, _SMALLEST_SIDE)
    empty = Board.empty(width, height, rule_set.hidden_rows)
    # A cell in the top row ends a game that has no hidden rows. One in them is never seen again.
    safe_rows = height if rule_set.hidden_rows else height - 1
    spawns = {shape: piece for shape in SHAPES if (piece := rule_set.spawn(empty, shape))}
    # A modern piece that cannot come down into the grid still spawns, above it.
    spawn_cells = [c for piece in spawns.values() for c in piece.cells if not rule_set.hidden_rows]
    return grid_of(width, len(empty.rows), safe_rows, frozenset(spawn_cells)), spawns


def _piece(told: client.Piece) -> Tetromino | None:
    return placed(told.shape, told.cells, told.turn or 0) if told.shape and told.cells else None
