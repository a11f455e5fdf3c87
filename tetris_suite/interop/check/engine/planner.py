"""Where to put a piece so that it shows the most: each piece costs a period of the check."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from tetris_suite.interop.check.engine.findings import LINES_A_LEVEL
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.geometry import Cells, Grid, bottom, left, moved, right, top

Cost = Callable[[Cells], float]
"""Of a place where the piece could land. The lowest is taken."""

_OUT_OF_QUESTION = 1000


def places(grid: Grid, stack: Cells, piece: Cells) -> Iterator[Cells]:
    """Where the piece lands if it is only moved sideways first."""
    for dx in (-1, 1):
        start = piece if dx < 0 else moved(piece, 1, 0)
        while grid.fits(start, stack):
            gap = bottom(start) - max(top(stack) + 1, grid.floor or 0)
            yield grid.dropped(moved(start, 0, -max(gap, 0)), stack)
            start = moved(start, dx, 0)


def tidy(game: Game, wanted: set[int] | None = None) -> Cost:
    """Clears of every size, which also stop at the last line of a level and at the first."""
    grid, stack, seen = game.grid, game.stack, game.findings.seen
    most = 4 if wanted else LINES_A_LEVEL - 1 - game.referee.lines % LINES_A_LEVEL or 1
    wanted = wanted or {count for count in range(2, min(most, 4) + 1) if not seen["cleared", count]}
    heights, holes = _surface(grid, stack)
    fullness = max(heights) / (grid.ceiling + 1)
    saves_up = wanted and not holes and fullness < 0.4

    def cost(place: Cells) -> float:
        count = len(grid.full_rows(stack | place))
        heights, holes = _surface(grid, grid.cleared(stack | place) if count else stack | place)
        if saves_up:
            heights.remove(min(heights))  # One column is left open.
        walled = [max(heights), *heights, max(heights)]
        steps = sum(abs(a - b) for a, b in pairwise(heights))
        sides = zip(walled, heights, walled[2:], strict=False)
        wells = sum(max(min(a, c) - b - 1, 0) for a, b, c in sides)
        clear = -25 * count if count in wanted else 8 * count if saves_up else -2 * count
        height = bottom(place) + top(place)
        overshoot = count > most and fullness < 0.6
        return 10 * holes + steps + 2.5 * wells + height + clear + 60 * overshoot

    return cost


def pivots_into_stack(game: Game, piece: Cells) -> int:
    """The cells about which it would rotate into the stack, as the engine's pivot is unknown."""
    places = (frozenset((px + y - py, py - x + px) for x, y in piece) for px, py in piece)
    return sum(game.grid.fits(place) and not place.isdisjoint(game.stack) for place in places)


def crowds_spawn(game: Game, cells: Cells) -> bool:
    """Whether a new piece might have no room to fall, so that the game could end for want of it."""
    return game.findings.blocks_spawn(moved(cells, 0, 2))


def tower(game: Game, highest: int) -> Cost:
    """As high as can be up to that row, by either wall, and out of every new piece's way."""
    columns = range(game.grid.furthest + 1)
    spawn_columns = {
        x for x in columns if game.findings.blocks_spawn(frozenset([(x, game.grid.ceiling)]))
    }

    def cost(place: Cells) -> float:
        is_in_way = top(place) > highest or crowds_spawn(game, place)
        reach = min(right(place), game.grid.furthest - left(place))
        beneath = len({x for x, _ in place} & spawn_columns)
        # In the row below the top, it would stop later pieces from sliding over.
        stops = top(place) == highest - 1 == game.grid.ceiling - 1
        return _OUT_OF_QUESTION * is_in_way + reach / 2 + 8 * beneath + 20 * stops - top(place)

    return cost


def _surface(grid: Grid, cells: Cells) -> tuple[list[int], int]:
    """Each column's height, and the number of empty cells that are covered."""
    heights = [0] * (grid.width or grid.furthest + 1)
    for x, y in cells:
        if x < len(heights):
            heights[x] = max(heights[x], y + 1 - (grid.floor or 0))
    return heights, sum(heights) - len(cells)
