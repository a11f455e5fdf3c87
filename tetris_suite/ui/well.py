"""Draws one board at full size, and the notice over it."""

from collections.abc import Iterable
from typing import NamedTuple

from tetris_suite.client import View
from tetris_suite.protocol.messages import Cell
from tetris_suite.ui.canvas import EMPTY, Canvas, Line, Row, clipped
from tetris_suite.ui.notices import notice_box
from tetris_suite.ui.scene import Notice, Scene
from tetris_suite.ui.style import Style


def well_width(view: View) -> int:
    return 2 * view.width + 2


class Well(NamedTuple):
    """`left` and `top` are the corner of its frame."""

    style: Style
    left: int
    top: int

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        """The frame and the locked cells."""
        view, style = scene.view, self.style
        frame = style.boxed([], [[]] * view.height, 2 * view.width, style.alert * scene.is_hit)
        canvas.paste(self.left, self.top, frame)
        for y in range(view.height):
            tile = style.flash if y + 1 in scene.flash else style.floor_tile
            self._put(canvas, view, [(0, y)], tile * view.width)
        blocks = {shape: style.block(shape, view.glyphs) for shape in view.glyphs}
        for cell, shape in view.board.items():
            if cell[1] + 1 not in scene.flash:
                block = style.garbage if cell[1] < view.garbage else blocks[shape]
                self._put(canvas, view, [cell], block)

    def draw_label(self, canvas: Canvas, view: View, line: Line, is_below: bool = False) -> None:
        """In the middle of the frame's top or bottom edge."""
        if label := clipped(line, max(6, well_width(view) - 4)):
            left = self.left + (well_width(view) - len(label)) // 2 - 1
            canvas.put(left, self.top + (view.height + 1) * is_below, [EMPTY, *label, EMPTY])

    def draw_piece(self, canvas: Canvas, view: View) -> None:
        if not (view.piece and view.piece.shape):
            return
        if self.style.shows_ghost:
            self._put(canvas, view, view.shadow, self.style.ghost(view.piece.shape))
        self._put(canvas, view, view.cells, self.style.block(view.piece.shape, view.glyphs))

    def draw_notice(self, canvas: Canvas, view: View, notice: Notice) -> None:
        box = notice_box(self.style, notice)
        left = min(self.left + (well_width(view) - len(box[0])) // 2, canvas.width - len(box[0]))
        canvas.paste(max(0, left), self.top + max(1, (view.height + 2 - len(box)) // 2), box)

    def _put(self, canvas: Canvas, view: View, cells: Iterable[Cell], spans: Row) -> None:
        left, floor = self.left + 1, self.top + view.height
        for x, y in cells:
            if x < view.width and 0 <= y < view.height:
                canvas.put(left + 2 * x, floor - y, spans)
