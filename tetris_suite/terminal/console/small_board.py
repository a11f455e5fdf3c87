"""Draws a rival's board without its panels. At its smallest, one line holds two rows."""

from prompt_toolkit.data_structures import Size

from tetris_suite.client import View
from tetris_suite.screens.match_wording import standing
from tetris_suite.screens.scene import Scene
from tetris_suite.terminal.console.canvas import Canvas, centred
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.well import Well, well_height

_LEAST_INSIDE = 10
"""Room for a name."""


def small_size(view: View, size: int) -> Size:
    """With its frame and its meter."""
    return Size(well_height(view, size), max(view.width * size, _LEAST_INSIDE) + 3)


def small_board(scene: Scene, style: Style, size: int) -> Canvas:
    view, (rows, columns) = scene.view, small_size(scene.view, size)
    canvas, well = Canvas.blank(columns, rows), Well(style, 0, 0, size)
    scene = scene._replace(flash=())  # It has no colour, which half blocks need.
    well.draw(canvas, scene, has_top=True)
    if view.piece and view.piece.shape:
        # The name is on the top edge, so a piece that is partly above the grid is drawn lower.
        above = max((y + 1 - view.height for _, y in view.cells), default=0)
        block = style.block(view.piece.shape, view.glyphs)
        canvas.patch(well.patches(scene, {(x, y - max(0, above)): block for x, y in view.cells}))
    well.draw_meter(canvas, view, is_right=True)

    canvas.write(1, 0, [(style.accent, style.fitted(scene.label, columns - 3))])
    canvas.write(1, rows - 1, [("bold", standing(view, scene.wins)[: columns - 3])])
    if scene.notice:
        out = centred([(f"{style.alert} reverse", " OUT ")], view.width * size)
        canvas.write(1, max(2, rows // 5), out)
    return canvas
