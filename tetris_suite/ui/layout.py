"""Where everything goes on a screen of a given size."""

from prompt_toolkit.data_structures import Size

from tetris_suite.ui.canvas import Canvas, centred
from tetris_suite.ui.column import Column
from tetris_suite.ui.match_layout import MatchLayout, two_boards_width
from tetris_suite.ui.pages import draw_page
from tetris_suite.ui.panels import Panels, body_height, bottom_line
from tetris_suite.ui.scene import Page, Scene
from tetris_suite.ui.style import Style
from tetris_suite.ui.well import Well, well_width
from tetris_suite.ui.wording import while_hidden

_PANEL, _COMPACT_PANEL = 24, 16
_LEAST_BODY = 19


def least_size(scene: Scene) -> Size:
    view = scene.view
    alone = well_width(view) + 1 + _COMPACT_PANEL
    columns = two_boards_width(view) if scene.needs_two_boards else alone
    return Size(max(view.height + 2, _LEAST_BODY) + 1, columns)


def fits(scene: Scene, size: Size) -> bool:
    least = least_size(scene)
    return size.rows >= least.rows and size.columns >= least.columns


class Layout:
    """Draws scenes. It keeps all but the falling piece from one frame to the next."""

    def __init__(self, style: Style, in_pane: bool = False) -> None:
        self._style = style
        self._in_pane = in_pane
        self._match = MatchLayout(style)
        self._kept_for: object = None
        self._kept = Canvas.blank(1, 1)
        self._well = Well(style, 0, 0)

    def draw(self, scene: Scene, size: Size) -> Canvas:
        view = scene.view
        if not fits(scene, size):
            scene = scene._replace(page=_too_small(scene, size, self._in_pane))
        if scene.others and not scene.page:
            return self._match.draw(scene, size)
        still = scene.page or (vars(view) | {"piece": None}, scene[1:]), size, self._style.ascii
        if still != self._kept_for:
            self._kept_for, self._kept = still, Canvas.blank(size.columns, size.rows)
            if scene.page:
                draw_page(self._kept, scene.page, self._style)
            else:
                self._draw_backdrop(self._kept, scene)
        if scene.page:
            return self._kept
        canvas = self._kept.copy()
        self._well.draw_piece(canvas, view)
        if scene.notice:
            self._well.draw_notice(canvas, view, scene.notice)
        return canvas

    def _draw_backdrop(self, canvas: Canvas, scene: Scene) -> None:
        view, style = scene.view, self._style
        width, body = well_width(view), body_height(view, canvas.height)
        top = (canvas.height - body) // 2
        left = min((canvas.width - width) // 2, canvas.width - width - 1 - _COMPACT_PANEL)
        well = self._well = Well(style, left, top)
        well.draw(canvas, scene)
        well.draw_label(canvas, view, style.logo())

        if canvas.width < width + 2 * (_PANEL + 1):
            panels = Panels(scene, style, _COMPACT_PANEL, compact=True)
            east = Column(style, _COMPACT_PANEL, body, boxed=False)
            east.add(panels.stats(), panels.offers(), panels.preview(), panels.held())
            east.add(panels.seats(), panels.keys())
            well.draw_label(canvas, view, [(style.accent, style.text(scene.label))], is_below=True)
        else:
            west, east = _fill_columns(Panels(scene, style, _PANEL - 4, compact=False), style, body)
            west.draw(canvas, left - _PANEL - 1, top)
        east.draw(canvas, left + width + 1, top)
        canvas.write(0, top - 1, centred([("bold", style.text(scene.heading))], canvas.width))
        canvas.write(0, top + body, bottom_line(scene, style, canvas.width, has_heading=not top))


def _fill_columns(panels: Panels, style: Style, height: int) -> tuple[Column, Column]:
    west, east = (Column(style, _PANEL, height, boxed=True) for _ in range(2))
    west.add(panels.held(), panels.stats())
    east.add(panels.offers(), panels.preview())
    for panel, (first, second) in ((panels.keys(), (east, west)), (panels.seats(), (west, east))):
        if panel:
            is_short = first.room_for(panel) < min(len(panel.lines), second.room_for(panel))
            (second if is_short else first).add(panel)
    return west, east


def _too_small(scene: Scene, size: Size, in_pane: bool) -> Page:
    rows, columns = least_size(scene)
    what = "Each pane" if in_pane else "It"
    needs = f"{what} needs {columns}x{rows}; this is {size.columns}x{size.rows}."
    return Page("Window too small", (needs, *while_hidden(scene.view)))
