"""Draws one board, at any size, and the notice over it."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from tetris_suite.client import View
from tetris_suite.protocol.messages import Cell
from tetris_suite.ui.canvas import EMPTY, Canvas, Line, clipped
from tetris_suite.ui.notices import notice_box
from tetris_suite.ui.scene import Notice, Scene
from tetris_suite.ui.style import Style
from tetris_suite.ui.tiles import BLANK, USUAL, Tile, lines_for, rows_in, tile_line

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


class Well(NamedTuple):
    """`left` and `top` are the corner of its frame."""

    style: Style
    left: int
    top: int
    size: int = USUAL

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        """The frame and the locked cells."""
        view, style = scene.view, self.style
        inside, colour = view.width * self.size, style.alert * scene.is_hit
        frame = style.boxed([], [[]] * lines_for(view.height, self.size), inside, colour)
        if is_open(view):
            frame[0] = style.open_top(inside, colour)
        canvas.paste(self.left, self.top, frame)
        self.draw_cells(canvas, scene, {})

    def draw_cells(self, canvas: Canvas, scene: Scene, piece: Mapping[Cell, Tile]) -> None:
        lines = range(lines_for(scene.view.height, self.size))
        self._put(canvas, scene, piece, dict.fromkeys(lines, range(scene.view.width)))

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
            spans = tile_line([(upper, lower)], line, size, style.ascii)
            canvas.put(x, self._floor(view) - line, spans[:1])

    def draw_piece(self, canvas: Canvas, scene: Scene) -> None:
        """Only the lines that it and its ghost are on are touched."""
        view, style, size = scene.view, self.style, self.size
        if not (view.piece and view.piece.shape):
            return
        tiles = dict.fromkeys(view.shadow * style.shows_ghost, style.ghost(view.piece.shape))
        tiles |= dict.fromkeys(view.cells, style.block(view.piece.shape, view.glyphs))
        rows = view.height + _ROWS_ABOVE * is_open(view)
        spans: dict[int, range] = {}
        for x, y in tiles:
            if x < view.width and 0 <= y < rows:
                for line in range(y * size // 2, lines_for(y + 1, size)):
                    known = spans.get(line) or range(x, x + 1)
                    spans[line] = range(min(known.start, x), max(known.stop, x + 1))
        # If the screen ends below the piece's top, the whole board moves down to show it.
        sunk = max(0, max(spans, default=0) - self._floor(view))
        if sunk:
            spans = dict.fromkeys(range(sunk, max(spans) + 1), range(view.width))
        self._replace(top=self.top + sunk)._put(canvas, scene, tiles, spans)

    def draw_notice(self, canvas: Canvas, view: View, notice: Notice) -> None:
        width, height = well_width(view, self.size), well_height(view, self.size)
        inside = _WIDE_NOTICE if width > _WIDE_NOTICE + 4 else _NOTICE
        box = notice_box(self.style, notice, inside, canvas.height - 1)
        left = min(self.left + (width - len(box[0])) // 2, canvas.width - len(box[0]))
        top = min(self.top + max(1, (height - len(box)) // 2), canvas.height - 1 - len(box))
        canvas.paste(max(0, left), max(0, top), box)

    def _floor(self, view: View) -> int:
        return self.top + lines_for(view.height, self.size)

    def _put(
        self,
        canvas: Canvas,
        scene: Scene,
        piece: Mapping[Cell, Tile],
        spans: Mapping[int, range],
    ) -> None:
        """`spans` has the columns to draw on each line, counted from the floor."""
        size, floor, tiles_of = self.size, self._floor(scene.view), self._tiles(scene, piece)
        for line, columns in spans.items():
            high, low = rows_in(line, size)
            lower = tiles_of(low, columns)
            upper = lower if high == low else tiles_of(high, columns)
            row = tile_line(zip(upper, lower, strict=True), line, size, self.style.ascii)
            canvas.put(self.left + 1 + size * columns.start, floor - line, row)

    def _tiles(
        self, scene: Scene, piece: Mapping[Cell, Tile]
    ) -> Callable[[int, Iterable[int]], list[Tile]]:
        view, style, floor = scene.view, self.style, self.style.floor_tile

        def of_row(y: int, columns: Iterable[int]) -> list[Tile]:
            return [piece.get((x, y)) or locked(x, y) for x in columns]

        def locked(x: int, y: int) -> Tile:
            if y >= view.height:
                return BLANK
            if y + 1 in scene.flash:
                return style.flash
            if not (shape := view.board.get((x, y))):
                return floor
            return style.garbage if y < view.garbage else style.block(shape, view.glyphs)

        return of_row
