"""Where everything goes on a screen of a given size."""

from collections.abc import Iterable

from prompt_toolkit.data_structures import Size

from tetris_suite.client import View
from tetris_suite.protocol.enums import Phase
from tetris_suite.protocol.messages import Cell
from tetris_suite.ui.canvas import EMPTY, Canvas, Line, Row, centred, clipped, width_of, wrapped
from tetris_suite.ui.pages import draw_page
from tetris_suite.ui.panels import Panel, Panels, hint_line, key_lines
from tetris_suite.ui.scene import Notice, Page, Scene
from tetris_suite.ui.style import Style

_PANEL, _COMPACT_PANEL = 24, 16
_USUAL_BODY, _LEAST_BODY = 22, 19
_NOTICE = 18


def least_size(view: View) -> Size:
    return Size(max(view.height + 2, _LEAST_BODY) + 1, _well_width(view) + 1 + _COMPACT_PANEL)


def fits(view: View, size: Size) -> bool:
    least = least_size(view)
    return size.rows >= least.rows and size.columns >= least.columns


class Layout:
    """Draws scenes. It keeps all but the falling piece from one frame to the next."""

    def __init__(self, style: Style, in_pane: bool = False) -> None:
        self._style = style
        self._in_pane = in_pane
        self._kept_for: object = None
        self._kept = Canvas.blank(1, 1)
        self._left = self._top = 0
        self._blocks: dict[str, Row] = {}

    def draw(self, scene: Scene, size: Size) -> Canvas:
        view = scene.view
        if not fits(view, size):
            scene = scene._replace(page=_too_small(view, size, self._in_pane))
        still = vars(view) | {"piece": None}, scene[1:], size, self._style.ascii
        if still != self._kept_for:
            self._kept_for, self._kept = still, Canvas.blank(size.columns, size.rows)
            if scene.page:
                draw_page(self._kept, scene.page, self._style)
            else:
                self._draw_backdrop(self._kept, scene)
        if scene.page:
            return self._kept
        canvas = self._kept.copy()
        self._draw_piece(canvas, view)
        if scene.notice:
            self._draw_notice(canvas, view, scene.notice)
        return canvas

    def _draw_backdrop(self, canvas: Canvas, scene: Scene) -> None:
        view, style = scene.view, self._style
        well = _well_width(view)
        compact = canvas.width < well + 2 * (_PANEL + 1)
        body = max(view.height + 2, min(_USUAL_BODY, canvas.height - 1))
        self._top = (canvas.height - body) // 2
        self._left = min((canvas.width - well) // 2, canvas.width - well - 1 - _COMPACT_PANEL)
        self._draw_well(canvas, scene)

        right = self._left + well + 1
        if compact:
            panels = Panels(scene, style, _COMPACT_PANEL, compact=True)
            order = (panels.stats, panels.offers, panels.preview, panels.held, panels.seats)
            column = _Column(style, body, boxed=False)
            for make in (*order, panels.keys):
                column.add(make())
            column.draw(canvas, right, self._top)
            if label := clipped([(style.accent, style.text(scene.label))], well - 4):
                left = self._left + (well - len(label)) // 2 - 1
                canvas.put(left, self._top + view.height + 1, [EMPTY, *label, EMPTY])
        else:
            west, east = _fill_columns(Panels(scene, style, _PANEL - 4, compact=False), style, body)
            west.draw(canvas, self._left - _PANEL - 1, self._top)
            east.draw(canvas, right, self._top)
        line = _bottom_line(scene, style, canvas.width)
        canvas.write(0, self._top + body, centred(line, canvas.width))

    def _draw_well(self, canvas: Canvas, scene: Scene) -> None:
        view, style = scene.view, self._style
        inside = 2 * view.width
        for y, row in enumerate(style.boxed([], [[]] * view.height, inside), self._top):
            canvas.put(self._left, y, row)
        canvas.write(self._left + (inside - 6) // 2, self._top, [EMPTY, *style.logo(), EMPTY])
        for y in range(view.height):
            tile = style.flash if y + 1 in scene.flash else style.floor_tile
            self._put(canvas, view, [(0, y)], tile * view.width)
        self._blocks = {shape: style.block(shape, view.glyphs) for shape in view.glyphs}
        for cell, shape in view.board.items():
            if cell[1] + 1 not in scene.flash:
                self._put(canvas, view, [cell], self._blocks[shape])

    def _draw_piece(self, canvas: Canvas, view: View) -> None:
        if not (view.piece and view.piece.shape):
            return
        if self._style.shows_ghost:
            self._put(canvas, view, view.shadow, self._style.ghost(view.piece.shape))
        self._put(canvas, view, view.cells, self._blocks[view.piece.shape])

    def _put(self, canvas: Canvas, view: View, cells: Iterable[Cell], spans: Row) -> None:
        left, floor = self._left + 1, self._top + view.height
        for x, y in cells:
            if x < view.width and 0 <= y < view.height:
                canvas.put(left + 2 * x, floor - y, spans)

    def _draw_notice(self, canvas: Canvas, view: View, notice: Notice) -> None:
        style = self._style
        lines = [centred([(style.alert, notice.title)], _NOTICE)]
        for text in notice.lines:
            lines += [centred([("", part)], _NOTICE) for part in wrapped(style.text(text), _NOTICE)]
        keys = key_lines(style, [h._replace(keys=h.keys[:1]) for h in notice.hints], _NOTICE)
        margin = " " * ((_NOTICE - max(map(width_of, keys), default=0)) // 2)
        lines += [[], *([("", margin), *line] for line in keys)] if keys else []
        box = style.boxed([], lines, _NOTICE, style.alert)
        left = max(0, self._left + (_well_width(view) - _NOTICE - 2) // 2)
        for y, row in enumerate(box, self._top + max(1, (view.height + 2 - len(box)) // 2)):
            canvas.put(left, y, row)


class _Column:
    def __init__(self, style: Style, height: int, boxed: bool) -> None:
        self._style = style
        self._boxed = boxed
        self._height = height
        self._rows: list[Row] = []

    def room_for(self, panel: Panel) -> int:
        """How many of the panel's lines would fit."""
        trim = 2 if self._boxed else bool(panel.title) + bool(self._rows)
        return self._height - len(self._rows) - trim

    def add(self, panel: Panel | None) -> None:
        if panel is None or not panel.lines:
            return
        room = self.room_for(panel)
        if room < (1 if panel.may_be_cut else len(panel.lines)):
            return
        lines, style = panel.lines[:room], self._style
        title = [(style.accent, style.text(panel.title))] if panel.title else []
        if self._boxed:
            self._rows += style.boxed(title, [[EMPTY, *line] for line in lines], _PANEL - 2)
        else:
            gap: list[Line] = [[]] if self._rows else []
            heading = [title] if title else []
            self._rows += [clipped(line, _COMPACT_PANEL) for line in (*gap, *heading, *lines)]

    def draw(self, canvas: Canvas, x: int, top: int) -> None:
        for y, row in enumerate(self._rows, top):
            canvas.put(x, y, row)


def _fill_columns(panels: Panels, style: Style, height: int) -> tuple[_Column, _Column]:
    west, east = _Column(style, height, boxed=True), _Column(style, height, boxed=True)
    west.add(panels.held())
    west.add(panels.stats())
    east.add(panels.offers())
    east.add(panels.preview())
    for panel, (first, second) in ((panels.keys(), (east, west)), (panels.seats(), (west, east))):
        if panel:
            is_short = first.room_for(panel) < min(len(panel.lines), second.room_for(panel))
            (second if is_short else first).add(panel)
    return west, east


def _bottom_line(scene: Scene, style: Style, width: int) -> Line:
    notes = [style.text(text) for text in scene.notes]
    while len(notes) > 1 and width_of([("", style.dot.join(notes))]) > width:
        del notes[0]
    if notes:
        return [(style.alert if scene.is_urgent else "bold", style.dot.join(notes))]
    return hint_line(style, scene.hints)


def _well_width(view: View) -> int:
    return 2 * view.width + 2


def _too_small(view: View, size: Size, in_pane: bool) -> Page:
    rows, columns = least_size(view)
    paused = ["The game is paused."] if view.status.phase == Phase.PAUSED else []
    what = "Each pane" if in_pane else "It"
    needs = f"{what} needs {columns}x{rows}; this is {size.columns}x{size.rows}."
    return Page("Window too small", (needs, *paused))
