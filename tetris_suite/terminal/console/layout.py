"""Where everything goes on a screen of a given size."""

from prompt_toolkit.data_structures import Size

from tetris_suite.client import View
from tetris_suite.screens.scene import Notice, Page, Scene
from tetris_suite.screens.stats import game_name
from tetris_suite.screens.wording import while_hidden
from tetris_suite.terminal.console.canvas import Canvas, Patch, centred
from tetris_suite.terminal.console.column import Column
from tetris_suite.terminal.console.drawn_piece import DrawnPiece
from tetris_suite.terminal.console.match_layout import MatchLayout, two_boards_width
from tetris_suite.terminal.console.notices import notice_box
from tetris_suite.terminal.console.pages import draw_page
from tetris_suite.terminal.console.panels import LEAST_KEY_LINES, Panels, body_height, bottom_line
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.tiles import USUAL
from tetris_suite.terminal.console.well import Well, headroom, sizes_for, well_height, well_width

_PANEL, _COMPACT_PANEL = 24, 16
_LEAST_BODY = 19
_RESULT, _WIDE_RESULT = 39, 62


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
        self._well: Well | None = None
        self._pieces: dict[int, DrawnPiece] = {}

    def draw(self, scene: Scene, size: Size) -> Canvas:
        view, self._pieces = scene.view, {}
        if not fits(scene, size):
            scene = scene._replace(page=_too_small(scene, size, self._in_pane))
        if scene.others and not scene.page:
            canvas, self._pieces = self._match.draw(scene, size)
            return canvas
        still = scene.page or (vars(view) | {"piece": None}, scene[1:]), size, self._style.ascii
        if still != self._kept_for:
            self._kept_for, self._kept = still, Canvas.blank(size.columns, size.rows)
            self._well = None
            if scene.page:
                draw_page(self._kept, scene.page, self._style)
            elif scene.notice and scene.notice.is_result:
                self._draw_result(self._kept, scene, scene.notice)
            else:
                self._well = self._draw_backdrop(self._kept, scene)
        if not self._well:
            return self._kept
        canvas = self._kept.copy()
        piece = self._pieces[view.board_number] = DrawnPiece(self._well, scene)
        canvas.patch(piece.patches())
        if scene.notice:
            self._well.draw_notice(canvas, view, scene.notice)
        return canvas

    def move_piece(self, view: View) -> list[Patch]:
        """What shows this view's falling piece on the last canvas."""
        piece = self._pieces.get(view.board_number)
        return piece.move_to(view.piece) if piece else []

    def _draw_backdrop(self, canvas: Canvas, scene: Scene) -> Well:
        view, style = scene.view, self._style
        size = self._cell_size(view, canvas, beside=_COMPACT_PANEL)
        width, body = well_width(view, size), body_height(view, canvas.height, size)
        above, growth = headroom(view, size), 4 * (size - USUAL)
        top = (canvas.height - body + above) // 2
        left, name = (canvas.width - width) // 2, game_name(view)
        panel = min(_PANEL + growth, left - 1)
        if panel < _PANEL:
            panel = min(_COMPACT_PANEL + growth, canvas.width - width - 1)
            left = min(left, canvas.width - width - 1 - panel)
            title, label = name, scene.label
            east = _fill_column(Panels(scene, style, panel, True, size), title, style, panel, body)
        else:
            title, label = (scene.label, name) if len(name) <= width - 4 else (name, scene.label)
            panels = Panels(scene, style, panel - 4, False, size)
            west, east = _fill_columns(panels, title, style, panel, body)
            west.draw(canvas, left - panel - 1, top)
        east.draw(canvas, left + width + 1, top)
        well = self._draw_well(canvas, scene, Well(style, left, top, size), label)
        heading = centred([("bold", style.text(scene.heading))], canvas.width)
        canvas.write(0, top - above - 1, heading)
        canvas.write(0, top + body, bottom_line(scene, style, canvas.width, has_heading=not top))
        return well

    def _draw_result(self, canvas: Canvas, scene: Scene, notice: Notice) -> None:
        """The last board stands beside it, if there is room."""
        view, style = scene.view, self._style
        size = self._cell_size(view, canvas, beside=_RESULT)
        beside = well_width(view, size) + 1
        beside *= beside + _RESULT <= canvas.width
        width = min(_RESULT if size == USUAL else _WIDE_RESULT, canvas.width - beside)
        box = notice_box(style, notice, width - 2, canvas.height - 1)
        left = (canvas.width - beside - width) // 2
        height = max(len(box), well_height(view, size) * bool(beside))
        top = (canvas.height - height) // 2
        if beside:
            self._draw_well(canvas, scene, Well(style, left, top, size), scene.label)
        canvas.paste(left + beside, top + (height - len(box)) // 2, box)
        canvas.write(0, top + height, bottom_line(scene, style, canvas.width))

    def _draw_well(self, canvas: Canvas, scene: Scene, well: Well, label: str) -> Well:
        style = self._style
        well.draw(canvas, scene)
        well.draw_label(canvas, scene.view, style.logo())
        well.draw_label(canvas, scene.view, [(style.accent, style.text(label))], is_below=True)
        return well

    def _cell_size(self, view: View, canvas: Canvas, beside: int) -> int:
        sizes = sizes_for(view, self._style, canvas.height)
        return next((s for s in sizes if well_width(view, s) + beside < canvas.width), USUAL)


def _fill_column(panels: Panels, title: str, style: Style, width: int, height: int) -> Column:
    """Someone who both plays and chooses gets briefer panels, to leave room for the keys."""
    keys, offers = panels.keys(), panels.offers()
    for is_brief in (False, True):
        column = Column(style, width, height, boxed=False)
        column.add(panels.stats(title, is_brief), panels.offers(is_brief))
        column.add(panels.preview(), panels.held())
        if not (offers and len(keys.lines) >= LEAST_KEY_LINES > column.room_for(keys)):
            break
    seats = panels.seats()
    is_crowded = column.room_for(keys) - len(seats.lines) - 1 < LEAST_KEY_LINES
    column.add(None if is_crowded and is_brief else seats, keys)
    return column


def _fill_columns(
    panels: Panels, title: str, style: Style, width: int, height: int
) -> tuple[Column, Column]:
    west, east = (Column(style, width, height, boxed=True) for _ in range(2))
    west.add(panels.held(), panels.stats(title))
    east.add(panels.offers(), panels.preview())
    for panel, first, second in ((panels.keys(), east, west), (panels.seats(), west, east)):
        is_short = first.room_for(panel) < min(len(panel.lines), second.room_for(panel))
        (second if is_short else first).add(panel)
    return west, east


def _too_small(scene: Scene, size: Size, in_pane: bool) -> Page:
    rows, columns = least_size(scene)
    what = "Each pane" if in_pane else "It"
    needs = f"{what} needs {columns}x{rows}; this is {size.columns}x{size.rows}."
    return Page("Window too small", (needs, *while_hidden(scene.view)))
