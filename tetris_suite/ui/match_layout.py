"""Where the boards of a match go: two at full size, or one with the others small."""

from collections.abc import Callable

from prompt_toolkit.data_structures import Size

from tetris_suite.client import View
from tetris_suite.protocol.enums import Wait
from tetris_suite.ui.canvas import Canvas, centred
from tetris_suite.ui.column import Column
from tetris_suite.ui.notices import notice_box
from tetris_suite.ui.panels import Panels, body_height, bottom_line
from tetris_suite.ui.scene import Scene
from tetris_suite.ui.small_board import small_board, small_size
from tetris_suite.ui.style import Style
from tetris_suite.ui.well import Well, well_width

_PANEL = 15
_BESIDE_WELL = _PANEL + 2
"""The panel, a blank and the meter."""
_WIDEST_RESULT = 44
"""It just covers two wells."""
_NARROW_WELL = 18
_OUT = (Wait.KNOCKED_OUT, Wait.FORFEITED)


def two_boards_width(view: View) -> int:
    return 2 * (well_width(view) + _BESIDE_WELL)


class MatchLayout:
    """Each board's picture is kept until that board changes."""

    def __init__(self, style: Style) -> None:
        self._style = style
        self._kept: dict[int, tuple[object, Canvas]] = {}

    def draw(self, scene: Scene, size: Size) -> Canvas:
        canvas, style, view = Canvas.blank(size.columns, size.rows), self._style, scene.view
        large, body = well_width(view) + _BESIDE_WELL, body_height(view, size.rows)
        if len(scene.others) == 1 and size.columns >= 2 * large:
            gap, top = min(2, size.columns - 2 * large), (size.rows - body) // 2
            left, height, hidden = (size.columns - 2 * large - gap) // 2, body, 0
            self._draw_large(canvas, scene.others[0], left + large + gap, top, is_right=True)
        else:
            left, height, hidden = self._draw_small(canvas, scene, large, body)
        self._draw_large(canvas, scene, left, (size.rows - body) // 2, is_right=False)

        # The lines of text go above and below all the boards, or else just the large one.
        x, width = 0, size.columns
        if height > max(body, size.rows - 2):
            x, width, height = left, large, body
        top = (size.rows - height) // 2
        heading = style.dot.join([scene.heading, *[f"{hidden} not shown"] * bool(hidden)])
        canvas.write(x, top - 1, centred([("bold", style.fitted(heading, width))], width))
        line = bottom_line(scene._replace(heading=heading), style, width, has_heading=not top)
        canvas.write(x, top + height, line)
        if scene.notice and scene.notice.table:
            box = notice_box(style, scene.notice, min(_WIDEST_RESULT, size.columns - 2))
            top = max(0, (size.rows - len(box)) // 2)
            canvas.paste((size.columns - len(box[0])) // 2, top, box)
        return canvas

    def _draw_small(
        self, canvas: Canvas, scene: Scene, large: int, body: int
    ) -> tuple[int, int, int]:
        """Returns the large board's left edge, the height of all, and how many did not fit."""
        height, width = small_size(scene.view)
        across, down = (canvas.width - large - 1) // width, canvas.height // height
        others = scene.others
        if len(others) > across * down:
            by_need = sorted(others, key=lambda other: other.view.status.wait in _OUT)
            others = tuple(by_need[: across * down])
        down = -(-len(others) // max(1, across))
        across = -(-len(others) // max(1, down))
        width += large + 1 + across * (width + 1) <= canvas.width
        left = max(0, (canvas.width - large - 1 - across * width) // 2)
        top = (canvas.height - max(body, down * height)) // 2
        for index, other in enumerate(others):
            row, column = divmod(index, across)
            picture = self._picture(other, "small", lambda s: small_board(s, self._style))
            canvas.paste(left + large + 1 + column * width, top + row * height, picture.rows)
        return left, max(body, down * height), len(scene.others) - len(others)

    def _draw_large(
        self, canvas: Canvas, scene: Scene, left: int, top: int, is_right: bool
    ) -> None:
        view, body = scene.view, body_height(scene.view, canvas.height)
        backdrop = self._picture(scene, (is_right, body), lambda s: self._large(s, body, is_right))
        canvas.paste(left, top, backdrop.rows)
        well = Well(self._style, left + _BESIDE_WELL * (not is_right), top)
        well.draw_piece(canvas, view)
        if scene.notice and not scene.notice.table:
            well.draw_notice(canvas, view, scene.notice)

    def _picture(self, scene: Scene, form: object, draw: Callable[[Scene], Canvas]) -> Canvas:
        """A large picture lacks the falling piece, so a move does not redraw it."""
        view = scene.view
        unseen = {"rivals": None, "attacks": None} | ({} if form == "small" else {"piece": None})
        own = scene._replace(others=(), notes=(), heading="")[1:]
        key = form, vars(view) | unseen, own, self._style.ascii
        if view.board_number not in self._kept or self._kept[view.board_number][0] != key:
            self._kept[view.board_number] = key, draw(scene)
        return self._kept[view.board_number][1]

    def _large(self, scene: Scene, body: int, is_right: bool) -> Canvas:
        """The panel is on the outside, so that two wells stand side by side."""
        style, view = self._style, scene.view
        width = well_width(view)
        canvas = Canvas.blank(width + _BESIDE_WELL, body)
        well = Well(style, 0 if is_right else _BESIDE_WELL, 0)
        well.draw(canvas, scene)
        well.draw_label(canvas, view, [(style.accent, style.fitted(scene.label, width - 4))])
        needed = f" of {view.first_to}" if view.first_to and width > _NARROW_WELL else ""
        well.draw_label(canvas, view, [("bold", f"Wins {scene.wins}{needed}")], is_below=True)
        for row in range(min(view.incoming, view.height)):
            canvas.put(width if is_right else _BESIDE_WELL - 1, view.height - row, [style.meter])
        panels, column = Panels(scene, style, _PANEL, True), Column(style, _PANEL, body, False)
        column.add(panels.preview(), panels.held(), panels.offers())
        column.add(panels.stats()._replace(may_be_cut=True), panels.keys())
        column.draw(canvas, width + 2 if is_right else 0, 0)
        return canvas
