"""Draw one board, at any size.

The well and its locked cells are drawn apart from the falling piece, which is laid over them as
patches. So a move redraws only the few lines that the piece and its ghost are on.

A board's rows count up from the floor, and so do its lines. A canvas's lines count down from the
top of the screen. `Well._floor` relates the two.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tetris_suite.client import View
from tetris_suite.client.view import landed
from tetris_suite.core.protocol.enums import Wait
from tetris_suite.core.protocol.messages import Cell
from tetris_suite.core.rules.rule_sets import rule_set_named
from tetris_suite.screens.scene import Notice, Scene
from tetris_suite.terminal.console.canvas import EMPTY, Canvas, Line, Patch, Row, clipped
from tetris_suite.terminal.console.notices import notice_box
from tetris_suite.terminal.console.panels import FRAME
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.tiles import BLANK, USUAL, Tile, lines_for, rows_in, tile_line

LABEL_MARGINS = 4
"""A label in a frame's edge leaves room for the corner and a blank at each end."""

_USUAL_HEIGHT = 20
_ROWS_ABOVE = 2
"""In an open well a piece spawns with one row above the grid, or both if the stack is that high."""
_TEXT_LINES = 2
"""One line is kept above the well for a heading, and one below it for the bottom line."""
_SHORTEST_LABEL = 6
_NOTICE_WIDTH = 20
_WIDE_NOTICE_WIDTH = 28

Overlay = Mapping[Cell, Tile | None]
"""Tiles to draw over a board. None draws the cell as the board has it."""


def well_width(view: View, size: int = USUAL) -> int:
    """Return the width of the well with its frame, for cells of this size."""
    return size * view.width + FRAME


def well_height(view: View, size: int = USUAL) -> int:
    """Return the height of the well with its frame, for cells of this size."""
    return lines_for(view.height, size) + FRAME


def is_open(view: View) -> bool:
    """Tell whether pieces spawn above the grid, in which case the well has no top edge."""
    return rule_set_named(view.rules).hidden_rows > 0


def headroom(view: View, size: int) -> int:
    """Return how many lines a new piece needs above the frame."""
    if not is_open(view):
        return 0
    one_more_row = lines_for(view.height + 1, size) - lines_for(view.height, size)
    return one_more_row - 1  # The line of the missing top edge is the first.


def sizes_for(view: View, style: Style, rows: int) -> list[int]:
    """Return the cell sizes that fit this many rows, largest first. The usual one is always last.

    A low grid gets no larger cells than the usual grid would.
    """
    pixels = 2 * (rows - FRAME - _TEXT_LINES)
    sizes = []
    for size in style.sizes(pixels // max(view.height, _USUAL_HEIGHT)):
        needed = well_height(view, size) + headroom(view, size) + _TEXT_LINES
        if needed <= rows or size == USUAL:
            sizes.append(size)
    return sizes


class Well(NamedTuple):
    """A well is a board's place on a canvas. `left` and `top` are the corner of its frame."""

    style: Style
    left: int
    top: int
    size: int = USUAL

    def draw(self, canvas: Canvas, scene: Scene, *, has_top: bool = False) -> None:
        """Draw the frame and the locked cells. `has_top` gives even an open well a top edge."""
        view = scene.view
        style = self.style
        inside = view.width * self.size
        look = style.alert if scene.is_hit else style.frame
        top_edge, bottom_edge = style.boxed(title=[], lines=[], width=inside, style=look)
        if is_open(view) and not has_top:
            top_edge = style.open_top(inside, look)
        side = (look, style.symbols.side)

        lines = range(lines_for(view.height, self.size))
        drawn = self._draw_lines(scene, overlay={}, lines=lines, columns=range(view.width))
        rows = [[side, *row, side] for row in reversed(drawn)]
        canvas.paste(self.left, self.top, [top_edge, *rows, bottom_edge])

    def draw_top_label(self, canvas: Canvas, view: View, line: Line) -> None:
        """Write a line in the middle of the frame's top edge, if it has one."""
        if not is_open(view):
            self._draw_label(canvas, view, line, y=self.top)

    def draw_bottom_label(self, canvas: Canvas, view: View, line: Line) -> None:
        """Write a line in the middle of the frame's bottom edge."""
        self._draw_label(canvas, view, line, y=self._floor(view) + 1)

    def draw_meter(self, canvas: Canvas, view: View, *, is_right: bool) -> None:
        """Draw the garbage that is waiting, as a bar beside the frame."""
        style = self.style
        rows = min(view.incoming, view.height)
        x = self.left + well_width(view, self.size) if is_right else self.left - 1
        for line in range(lines_for(rows, self.size)):
            upper_row, _ = rows_in(line, self.size)
            upper = style.meter if upper_row < rows else BLANK
            spans = tile_line((upper,), (style.meter,), line, self.size, style.ascii)
            canvas.put(x, self._floor(view) - line, spans[:1])

    def draw_notice(self, canvas: Canvas, view: View, notice: Notice) -> None:
        """Draw a notice over the middle of the well, or as near it as the canvas allows."""
        width = well_width(view, self.size)
        height = well_height(view, self.size)
        is_wide = width > _WIDE_NOTICE_WIDTH + 2 * FRAME
        inside = _WIDE_NOTICE_WIDTH if is_wide else _NOTICE_WIDTH
        above_bottom_line = canvas.height - 1
        most_lines = above_bottom_line
        if view.status.wait == Wait.COUNTDOWN and view.garbage and not view.status.pieces:
            # The player is planning a dig, and has to see its holes.
            height -= lines_for(view.garbage, self.size)
            most_lines = height - FRAME
        box = notice_box(self.style, notice, inside, most_lines)
        left = self.left + (width - len(box[0])) // 2
        left = max(0, min(left, canvas.width - len(box[0])))
        top = self.top + max(1, (height - len(box)) // 2)
        top = max(0, min(top, above_bottom_line - len(box)))
        canvas.paste(left, top, box)

    def patches(self, scene: Scene, overlay: Overlay) -> list[Patch]:
        """Draw tiles over the locked cells, on only the lines and columns that they are on."""
        view = scene.view
        rows_shown = view.height + _ROWS_ABOVE if is_open(view) else view.height
        cells = [(x, y) for x, y in overlay if x < view.width and 0 <= y < rows_shown]
        if not cells:
            return []
        xs, ys = zip(*cells, strict=True)
        columns = range(min(xs), max(xs) + 1)
        lines = _lines_with(ys, self.size)
        floor = self._floor(view)
        lines_off_screen = lines[-1] - floor
        if lines_off_screen > 0:
            # The screen ends below the piece's top, so the whole board moves down to show it.
            floor += lines_off_screen
            columns = range(view.width)
            lines = range(lines_off_screen, lines[-1] + 1)
        left = self.left + 1 + self.size * columns.start
        drawn = self._draw_lines(scene, overlay, lines, columns)
        return [(left, floor - line, row) for line, row in zip(lines, drawn, strict=True)]

    def _floor(self, view: View) -> int:
        """Return the canvas's line for the board's lowest one."""
        return self.top + lines_for(view.height, self.size)

    def _draw_label(self, canvas: Canvas, view: View, line: Line, *, y: int) -> None:
        width = well_width(view, self.size)
        label = clipped(line, max(_SHORTEST_LABEL, width - LABEL_MARGINS))
        if label:
            x = self.left + (width - len(label)) // 2 - 1
            canvas.put(x, y, [EMPTY, *label, EMPTY])

    def _draw_lines(
        self, scene: Scene, overlay: Overlay, lines: Sequence[int], columns: range
    ) -> list[Row]:
        size = self.size
        in_ascii = self.style.ascii
        tiles: dict[int, tuple[Tile, ...]] = {}  # Large cells have each row on several lines.
        drawn = []
        for line in lines:
            upper, lower = rows_in(line, size)
            if lower not in tiles:
                tiles[lower] = self._tiles_in_row(scene, overlay, lower, columns)
            if upper not in tiles:
                tiles[upper] = self._tiles_in_row(scene, overlay, upper, columns)
            drawn.append(tile_line(tiles[upper], tiles[lower], line, size, in_ascii))
        return drawn

    def _tiles_in_row(
        self, scene: Scene, overlay: Overlay, y: int, columns: range
    ) -> tuple[Tile, ...]:
        view = scene.view
        style = self.style
        is_flashing = y + 1 in scene.flash  # The rows of a clear count from 1.
        if y >= view.height:
            background = BLANK
        elif is_flashing:
            background = style.flash
        else:
            background = style.floor_tile

        tiles = []
        for x in columns:
            cell = (x, y)
            if tile := overlay.get(cell):
                tiles.append(tile)
            elif is_flashing or cell not in view.board:
                tiles.append(background)
            elif y < view.garbage:
                tiles.append(style.garbage)
            else:
                tiles.append(style.block(view.board[cell], view.glyphs))
        return tuple(tiles)


class DrawnBoard(NamedTuple):
    """A drawn board is a scene in its well. It can change there without the rest of the canvas."""

    well: Well
    scene: Scene

    @property
    def facts(self) -> object:
        """Return a value that is equal for two boards of one game only if they look the same."""
        view = self.scene.view
        of_view = (view.board, view.piece, view.garbage, view.glyphs)
        return self.well, of_view, self.scene.flash, self.scene.notice, self.scene.suggestion

    def piece_patches(self) -> list[Patch]:
        """Return the patches that draw the piece and its ghost on a well that lacks them."""
        return self.well.patches(self.scene, self._piece_tiles())

    def showing(self, view: View) -> "DrawnBoard":
        """Return this board as it is just after a move has led to this view."""
        flash = self.scene.flash
        if view.clear and view.clear != self.scene.view.clear:
            flash = view.clear.rows
        suggestion = self.scene.suggestion if view.board == self.scene.view.board else ()
        return DrawnBoard(self.well, Scene(view, label="", flash=flash, suggestion=suggestion))

    def patches_over(self, old: "DrawnBoard") -> list[Patch]:
        """Return the patches that turn the old board into this one.

        There are none where they would touch more than the board, which needs a whole scene: under
        a notice, or for a piece that is so high that it covers the heading.
        """
        if old.scene.notice or old._is_piece_over_heading() or self._is_piece_over_heading():
            return []
        overlay: dict[Cell, Tile | None] = dict.fromkeys(self._cells_unlike(old))
        overlay.update(dict.fromkeys(old._piece_tiles()))
        overlay.update(self._piece_tiles())
        return self.well.patches(self.scene, overlay)

    def _is_piece_over_heading(self) -> bool:
        view = self.scene.view
        return any(y > view.height for _, y in view.cells)

    def _cells_unlike(self, old: "DrawnBoard") -> set[Cell]:
        """Return the cells that may look different on the old board, apart from the two pieces."""
        view = self.scene.view
        old_view = old.scene.view
        cells = set()
        if view.board != old_view.board:
            cells = {cell for cell, _ in view.board.items() ^ old_view.board.items()}
        rows = {row - 1 for row in set(self.scene.flash) ^ set(old.scene.flash)}
        rows.update(range(view.garbage, old_view.garbage))  # A move can only take garbage away.
        return cells | {(x, y) for y in rows for x in range(view.width)}

    def _piece_tiles(self) -> dict[Cell, Tile]:
        """Return the tiles of the ghost, of any suggestion over that, and of the piece on top."""
        view = self.scene.view
        style = self.well.style
        tiles = dict.fromkeys(self.scene.suggestion, style.suggestion)
        piece = view.piece
        if not piece or not piece.shape or not piece.cells:
            return tiles
        if style.shows_ghost:
            ghost = dict.fromkeys(landed(piece.cells, view.board), style.ghosts[piece.shape])
            tiles = ghost | tiles
        return tiles | dict.fromkeys(piece.cells, style.block(piece.shape, view.glyphs))


@lru_cache(maxsize=256)
def _lines_with(rows: tuple[int, ...], size: int) -> Sequence[int]:
    """Return the lines that show any part of these rows, lowest first."""
    lines: set[int] = set()
    for y in rows:
        lines.update(range(y * size // 2, lines_for(y + 1, size)))
    return tuple(sorted(lines))
