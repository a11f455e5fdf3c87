"""Draws one board, at any size, and the notice over it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tetris_suite.client import View
from tetris_suite.core.protocol.messages import Cell
from tetris_suite.screens.scene import Notice, Scene
from tetris_suite.terminal.console.canvas import EMPTY, Canvas, Line, Patch, clipped
from tetris_suite.terminal.console.notices import notice_box
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.tiles import BLANK, USUAL, Tile, lines_for, rows_in, tile_line

_USUAL_HEIGHT = 20
_ROWS_ABOVE = 2
"""A modern piece spawns with one row above the grid, or with both if the stack is in its way."""
_NOTICE, _WIDE_NOTICE = 20, 28


def well_width(view: View, size: int = USUAL) -> int:
    return size * view.width + 2


def well_height(view: View, size: int = USUAL) -> int:
    return lines_for(view.height, size) + 2


def is_open(view: View) -> bool:
    """Where pieces spawn above the grid, the well has no top edge."""
    return view.rules == "modern"


def headroom(view: View, size: int) -> int:
    """The lines above the frame that a new piece needs."""
    return (lines_for(view.height + 1, size) - lines_for(view.height, size) - 1) * is_open(view)


def sizes_for(view: View, style: Style, rows: int) -> list[int]:
    """The cell sizes that leave a line above and below the well, largest first; and the usual one.

    A low grid gets the size that the usual grid would.
    """
    sizes = style.sizes(2 * (rows - 4) // max(view.height, _USUAL_HEIGHT))
    return [s for s in sizes if s == USUAL or well_height(view, s) + headroom(view, s) + 2 <= rows]


@lru_cache(maxsize=256)
def _lines_with(rows: tuple[int, ...], size: int) -> Sequence[int]:
    lines = {line for y in rows for line in range(y * size // 2, lines_for(y + 1, size))}
    return tuple(sorted(lines))


@lru_cache(maxsize=256)
def _rows_in_each(lines: Sequence[int], size: int) -> tuple[list[tuple[int, int, int]], set[int]]:
    """Each line with its two rows, and all those rows."""
    pairs = [(line, *rows_in(line, size)) for line in lines]
    return pairs, {y for _, *rows in pairs for y in rows}


class Well(NamedTuple):
    """`left` and `top` are the corner of its frame."""

    style: Style
    left: int
    top: int
    size: int = USUAL

    def draw(self, canvas: Canvas, scene: Scene, has_top: bool = False) -> None:
        """The frame and the locked cells. `has_top` gives even an open well a top edge."""
        view, style, size = scene.view, self.style, self.size
        inside, colour = view.width * size, style.alert * scene.is_hit
        top, (side, *_), bottom = style.boxed([], [[]], inside, colour)
        if is_open(view) and not has_top:
            top = style.open_top(inside, colour)
        rows = [self._tiles(scene, {}, y, range(view.width)) for y in range(view.height + 1)]
        lines = [bottom]
        for line in range(lines_for(view.height, size)):
            high, low = rows_in(line, size)
            lines.append([side, *tile_line(rows[high], rows[low], line, size, style.ascii), side])
        canvas.paste(self.left, self.top, [top, *reversed(lines)])

    def draw_label(self, canvas: Canvas, view: View, line: Line, is_below: bool = False) -> None:
        """In the middle of the frame's top or bottom edge."""
        width = well_width(view, self.size)
        if (is_below or not is_open(view)) and (label := clipped(line, max(6, width - 4))):
            y = self.top + (well_height(view, self.size) - 1) * is_below
            canvas.put(self.left + (width - len(label)) // 2 - 1, y, [EMPTY, *label, EMPTY])

    def draw_meter(self, canvas: Canvas, view: View, is_right: bool) -> None:
        """The garbage that is waiting, beside the frame."""
        style, size, rows = self.style, self.size, min(view.incoming, view.height)
        x = self.left + well_width(view, size) if is_right else self.left - 1
        for line in range(lines_for(rows, size)):
            upper, lower = (style.meter if y < rows else BLANK for y in rows_in(line, size))
            spans = tile_line((upper,), (lower,), line, size, style.ascii)
            canvas.put(x, self._floor(view) - line, spans[:1])

    def patches(self, scene: Scene, tiles: Mapping[Cell, Tile | None]) -> list[Patch]:
        """These over the locked cells, on only the lines that they are on. None bares a cell."""
        view, size = scene.view, self.size
        floor, rows = self._floor(view), view.height + _ROWS_ABOVE * is_open(view)
        cells = [(x, y) for x, y in tiles if x < view.width and 0 <= y < rows]
        if not cells:
            return []
        xs, ys = zip(*cells, strict=True)
        columns = range(min(xs), max(xs) + 1)
        lines = _lines_with(ys, size)
        # If the screen ends below the piece's top, the whole board moves down to show it.
        if (sunk := lines[-1] - floor) > 0:
            floor, columns, lines = floor + sunk, range(view.width), range(sunk, lines[-1] + 1)
        pairs, touched = _rows_in_each(lines, size)
        row = {y: self._tiles(scene, tiles, y, columns) for y in touched}
        left, in_ascii = self.left + 1 + size * columns.start, self.style.ascii
        return [
            (left, floor - line, tile_line(row[high], row[low], line, size, in_ascii))
            for line, high, low in pairs
        ]

    def draw_notice(self, canvas: Canvas, view: View, notice: Notice) -> None:
        width, height = well_width(view, self.size), well_height(view, self.size)
        inside = _WIDE_NOTICE if width > _WIDE_NOTICE + 4 else _NOTICE
        box = notice_box(self.style, notice, inside, canvas.height - 1)
        left = min(self.left + (width - len(box[0])) // 2, canvas.width - len(box[0]))
        top = min(self.top + max(1, (height - len(box)) // 2), canvas.height - 1 - len(box))
        canvas.paste(max(0, left), max(0, top), box)

    def _floor(self, view: View) -> int:
        return self.top + lines_for(view.height, self.size)

    def _tiles(
        self, scene: Scene, over: Mapping[Cell, Tile | None], y: int, columns: range
    ) -> tuple[Tile, ...]:
        view, style = scene.view, self.style
        is_flashing = y + 1 in scene.flash
        empty = BLANK if y >= view.height else style.flash if is_flashing else style.floor_tile
        tiles = []
        for x in columns:
            tile = over.get((x, y))
            if not (tile or is_flashing) and (shape := view.board.get((x, y))):
                tile = style.garbage if y < view.garbage else style.block(shape, view.glyphs)
            tiles.append(tile or empty)
        return tuple(tiles)
