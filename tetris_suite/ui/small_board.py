"""Draws a board in half blocks: one column for each cell, and one line for two rows."""

from prompt_toolkit.data_structures import Size

from tetris_suite.client import View
from tetris_suite.ui.canvas import Canvas, Line, centred
from tetris_suite.ui.match_wording import standing
from tetris_suite.ui.scene import Scene
from tetris_suite.ui.style import Style

_LEAST_INSIDE = 10
"""Room for a name."""


def small_size(view: View) -> Size:
    """With its frame and its meter."""
    return Size((view.height + 1) // 2 + 2, max(view.width, _LEAST_INSIDE) + 3)


def small_board(scene: Scene, style: Style) -> Canvas:
    view, size = scene.view, small_size(scene.view)
    colours = {
        cell: style.garbage_colour if cell[1] < view.garbage else style.colours[shape]
        for cell, shape in view.board.items()
    }
    if view.piece and view.piece.shape:
        colours |= dict.fromkeys(view.cells, style.colours[view.piece.shape])
    lows = range(2 * (size.rows - 3), -1, -2)
    lines: list[Line] = [
        [style.half_blocks(colours.get((x, y + 1)), colours.get((x, y))) for x in range(view.width)]
        for y in lows
    ]
    canvas = Canvas.blank(size.columns, size.rows)
    canvas.paste(0, 0, style.boxed([], lines, view.width, style.alert * scene.is_hit))
    for line, y in enumerate(lows, 1):
        meter = (style.alert_colour if row < view.incoming else None for row in (y + 1, y))
        canvas.put(view.width + 2, line, [style.half_blocks(*meter)])

    room = size.columns - 3
    canvas.write(1, 0, [(style.accent, style.fitted(scene.label, room))])
    canvas.write(1, size.rows - 1, [("bold", standing(view, scene.wins)[:room])])
    if scene.notice:
        canvas.write(1, 2, centred([(f"{style.alert} reverse", " OUT ")], view.width))
    return canvas
