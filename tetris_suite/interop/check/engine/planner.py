"""Where to put a piece so that it shows the most.

Each piece costs the check a period, as the quiz protocol has no hard drop. So the checker does not
play to survive or to score, but to see each rule soon: a clear of every size, the exact line that
begins a level, or a stack in the top row. Each aim is a cost for the places where a piece can land.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from tetris_suite.interop.check.engine.findings import LINES_A_LEVEL
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import (
    PIECE_SIZE,
    Cells,
    KnownGrid,
    bottom,
    columns_of,
    fallen,
    left,
    moved,
    right,
    top,
)

Cost = Callable[[Cells], float]
"""A cost rates a place where the piece could land. The lowest is taken."""

# A tidy stack has these costs. Its bumps and the piece's height cost 1 for each row.
_HOLE = 10
_WELL = 2.5
_WANTED_LINE = -25
_LINE_WHILE_SAVING = 8
_OTHER_LINE = -2
_MEETING_A_FAULT = 1000
_PASSING_A_LEVEL = 60
# Above these shares of the grid's height, clearing lines matters more than what they show.
_SAFE_TO_SAVE = 0.4
_SAFE_TO_REFUSE = 0.6

# A tower has these costs. Each row of height gains 1.
_IN_THE_WAY = 1000
_COLUMN_FROM_WALL = 0.5
_COLUMN_UNDER_SPAWN = 8
_BLOCKING_THE_SLIDE = 20

_ROOM_TO_FALL = 2


class _Surface(NamedTuple):
    """A surface is each column's height, and the number of empty cells that are covered."""

    heights: list[int]
    holes: int


def places(grid: KnownGrid, stack: Cells, piece: Cells) -> Iterator[Cells]:
    """Yield each place where the piece can land, if it is only moved sideways first."""
    lowest_clear_row = max(top(stack) + 1, grid.floor or 0)
    free_fall = max(bottom(piece) - lowest_clear_row, 0)
    for start, dx in ((piece, -1), (moved(piece, 1, 0), 1)):
        while grid.fits(start, stack):
            yield grid.dropped(fallen(start, free_fall), stack)
            start = moved(start, dx, 0)


def tidy(game: FollowedGame, wanted: set[int] | None = None) -> Cost:
    """Return the cost that keeps the stack low, and brings about clears of the `wanted` sizes.

    By default it wants each size that has yet to be seen. It then also stops at the last line of a
    level and at the first of the next, where a level that comes early or late would show.
    """
    grid, stack = game.grid, game.stack
    most_lines = PIECE_SIZE
    if not wanted:
        lines_to_last = LINES_A_LEVEL - 1 - game.judge.lines % LINES_A_LEVEL
        most_lines = max(lines_to_last, 1)
        sizes = range(2, min(most_lines, PIECE_SIZE) + 1)
        wanted = set(sizes) - game.findings.seen.clear_sizes
    fewest_that_fail = _fewest_lines_that_fail(game)
    surface = _surface(grid, stack)
    fullness = max(surface.heights) / (grid.ceiling + 1)
    is_saving_up = bool(wanted) and not surface.holes and fullness < _SAFE_TO_SAVE

    def cost_of_clearing(lines: int) -> float:
        if lines in wanted:
            return _WANTED_LINE * lines
        if is_saving_up:
            return _LINE_WHILE_SAVING * lines
        return _OTHER_LINE * lines

    def cost(place: Cells) -> float:
        after = stack | place
        lines = len(grid.full_rows(after))
        if lines:
            after = grid.cleared(after)
        heights, holes = _surface(grid, after)
        if is_saving_up:
            heights.remove(min(heights))  # One column is left open.
        total = _HOLE * holes + _bumps(heights) + _WELL * _well_depth(heights)
        total += bottom(place) + top(place) + cost_of_clearing(lines)
        if lines >= fewest_that_fail:
            total += _MEETING_A_FAULT
        if lines > most_lines and fullness < _SAFE_TO_REFUSE:
            total += _PASSING_A_LEVEL
        return total

    return cost


def _fewest_lines_that_fail(game: FollowedGame) -> int:
    """Return the smallest clear that is known to go wrong. Other cases can be judged without it."""
    faults = game.findings.faults
    if "multi-clear" in faults:
        return 2
    if "row-clear" in faults or "row-drop" in faults:
        return 1
    return PIECE_SIZE + 1


def tower(game: FollowedGame, highest: int) -> Cost:
    """Return the cost that builds up to this row by a wall, out of every new piece's way."""
    grid = game.grid
    spawn_columns = set()
    for x in range(grid.furthest + 1):
        if game.findings.blocks_spawn(frozenset([(x, grid.ceiling)])):
            spawn_columns.add(x)

    def cost(place: Cells) -> float:
        from_wall = min(right(place), grid.furthest - left(place))
        under_spawn = len(columns_of(place) & spawn_columns)
        total = _COLUMN_FROM_WALL * from_wall + _COLUMN_UNDER_SPAWN * under_spawn - top(place)
        if top(place) > highest or crowds_spawn(game, place):
            total += _IN_THE_WAY
        # In the row below the top, it would stop a later piece from sliding over it into the top.
        if highest == grid.ceiling and top(place) == grid.ceiling - 1:
            total += _BLOCKING_THE_SLIDE
        return total

    return cost


def crowds_spawn(game: FollowedGame, cells: Cells) -> bool:
    """Return whether these cells might leave a new piece no room to fall, and so end the game."""
    return game.findings.blocks_spawn(moved(cells, 0, _ROOM_TO_FALL))


def pivots_into_stack(game: FollowedGame, piece: Cells) -> int:
    """Count the piece's cells about which it would rotate into the stack. Any may be its pivot."""
    count = 0
    for pivot_x, pivot_y in piece:
        place = frozenset((pivot_x + y - pivot_y, pivot_y - x + pivot_x) for x, y in piece)
        if game.grid.fits(place) and place & game.stack:
            count += 1
    return count


def _surface(grid: KnownGrid, cells: Cells) -> _Surface:
    floor = grid.floor or 0
    width = grid.least_width
    heights = [0] * width
    for x, y in cells:
        height = y + 1 - floor
        if x < width and height > heights[x]:
            heights[x] = height
    return _Surface(heights, holes=sum(heights) - len(cells))


def _bumps(heights: list[int]) -> int:
    return sum(abs(one - other) for one, other in pairwise(heights))


def _well_depth(heights: list[int]) -> int:
    """Sum the rows by which columns lie more than one below both of their neighbours."""
    wall = max(heights)
    walled = [wall, *heights, wall]
    total = 0
    for before, height, after in zip(walled, heights, walled[2:], strict=False):
        if height < before and height < after:
            total += min(before, after) - height - 1
    return total
