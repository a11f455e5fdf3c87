"""Decide where the boards of a match go.

Two boards stand side by side, each with a panel on its outer side. With more boards, or less room,
only the scene's own board is large, and the rivals' are small ones in a grid on its right. If even
those do not all fit, the boards that are out of the round are the first to be left out.

A match changes somewhere in most frames, so three things are kept between frames: the plan, each
board's picture, and the backdrop that those pictures make. Each is made again only when what it was
made from has changed.
"""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from prompt_toolkit.data_structures import Size

from tetris_suite.client import View
from tetris_suite.screens.match_wording import is_out
from tetris_suite.screens.scene import Notice, Scene
from tetris_suite.screens.standings import deciding_label, standing
from tetris_suite.screens.stats import game_name
from tetris_suite.screens.wording import NEXT_BOARD_KEY
from tetris_suite.terminal.console.canvas import Canvas, centred, wrapped
from tetris_suite.terminal.console.notices import notice_box, width_for_table
from tetris_suite.terminal.console.panels import (
    FRAME,
    LEAST_KEY_LINES,
    Panel,
    PanelColumn,
    Panels,
    body_height,
    bottom_line,
)
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.tiles import SMALL, USUAL
from tetris_suite.terminal.console.well import (
    LABEL_MARGINS,
    DrawnBoard,
    Well,
    headroom,
    is_open,
    sizes_for,
    well_height,
    well_width,
)

# These are widths.
_PANEL = 15
_PANEL_GROWTH = 3
"""A panel is this much wider for each step in the size of the cells."""
_METER = 1
_BETWEEN_WELL_AND_PANEL = _METER + 1
_LEAST_RESULT = 46
"""This just covers two wells."""
_NARROW_WELL = 18
_SMALL_BOARD_NAME = 10


class _PanelSide(Enum):
    """A large board has its panel on this side of its well."""

    LEFT = auto()
    RIGHT = auto()


class _BoardPlace(NamedTuple):
    """A place is the top left corner of a board's picture, with the size of its cells."""

    left: int
    top: int
    size: int
    panel: _PanelSide | None = None
    """A small board has no panel."""


class _BoardPlan(NamedTuple):
    """A plan says where the boards go."""

    places: dict[int, _BoardPlace]
    """The boards that fit, by number."""
    height: int
    """The height of all the boards together."""


class _KeptPicture(NamedTuple):
    """A picture is kept for as long as what it was made from stays the same."""

    made_from: object
    canvas: Canvas


def two_boards_width(view: View, size: int = USUAL) -> int:
    """Return the columns that two large boards need, with their panels."""
    return 2 * _large_width(view, size)


def scene_facts(scene: Scene, *, ignoring: Sequence[str]) -> object:
    """Return a value that is equal for two scenes if only these fields of their views differ."""
    view, *rest = scene
    return vars(view) | dict.fromkeys(ignoring), rest


class MatchLayout:
    """A match layout draws one scene of several boards after another."""

    def __init__(self, style: Style) -> None:
        self._style = style
        self._plan = _BoardPlan(places={}, height=0)
        self._plan_is_for: object = None
        self._pictures: dict[int, _KeptPicture] = {}
        self._backdrop = Canvas.blank(1, 1)
        self._backdrop_is_for: object = None

    def draw(self, scene: Scene, size: Size) -> tuple[Canvas, dict[int, DrawnBoard]]:
        """Draw a scene. Return the large boards too, by number, unless a result covers them."""
        self._update_plan(scene, size)
        boards = []
        for board in (*scene.others, scene):
            if place := self._plan.places.get(board.view.board_number):
                boards.append((board, place))
        self._update_backdrop(scene, boards, size)

        canvas = self._backdrop.copy()
        large_boards = {}
        for board, place in boards:
            if place.panel is None:
                continue
            well = self._well(place)
            drawn = DrawnBoard(well, board)
            large_boards[board.view.board_number] = drawn
            canvas.patch(drawn.piece_patches())
            notice = board.notice or _notice_of_board(board)
            if notice and not notice.is_result:
                well.draw_notice(canvas, board.view, notice)
        if scene.notice and scene.notice.is_result:
            self._draw_result(canvas, scene.notice)
            return canvas, {}
        return canvas, large_boards

    def _update_plan(self, scene: Scene, size: Size) -> None:
        view = scene.view
        are_out = {other.view.board_number: is_out(other.view) for other in scene.others}
        sources = (are_out, view.width, view.height, view.rules, size, self._style.ascii)
        if sources != self._plan_is_for:
            self._plan_is_for = sources
            self._plan = _Planner(view, self._style, size).plan(are_out)

    def _update_backdrop(
        self, scene: Scene, boards: list[tuple[Scene, _BoardPlace]], size: Size
    ) -> None:
        pictures = [(place, self._picture(board, place, size.rows)) for board, place in boards]
        sources = (pictures, scene.heading, scene.notes, scene.hints, scene.round_trip, size)
        if sources == self._backdrop_is_for:
            return
        self._backdrop_is_for = sources
        self._backdrop = Canvas.blank(size.columns, size.rows)
        for place, picture in pictures:
            self._backdrop.paste(place.left, place.top, picture.rows)
        self._draw_text(self._backdrop, scene)

    def _draw_text(self, canvas: Canvas, scene: Scene) -> None:
        """Write the heading and the bottom line, above and below the boards."""
        style = self._style
        view = scene.view
        places = self._plan.places
        large = places[view.board_number]
        body = body_height(view, canvas.height, large.size)
        if self._plan.height > max(body, canvas.height - 2):
            # The small boards take the whole height, so the text keeps to the large one.
            left, top = large.left, large.top
            width, height = _large_width(view, large.size), body
        else:
            left, top = 0, min(place.top for place in places.values())
            width, height = canvas.width, self._plan.height

        heading = scene.heading
        if hidden := view.boards - len(places):
            heading += f"{style.dot}{hidden} not shown"
        highest = min(top, large.top - headroom(view, large.size))
        canvas.write(left, highest - 1, centred([("bold", style.fitted(heading, width))], width))
        line = bottom_line(scene._replace(heading=heading), style, width, has_heading=top == 0)
        canvas.write(left, top + height, line)

    def _draw_result(self, canvas: Canvas, notice: Notice) -> None:
        inside = max(_LEAST_RESULT, width_for_table(notice.table))
        inside = min(inside, canvas.width - FRAME)
        box = notice_box(self._style, notice, inside, canvas.height)
        top = max(0, (canvas.height - len(box)) // 2)
        canvas.paste((canvas.width - len(box[0])) // 2, top, box)

    def _well(self, place: _BoardPlace) -> Well:
        left = place.left
        if place.panel is _PanelSide.LEFT:
            left += _panel_width(place.size) + _BETWEEN_WELL_AND_PANEL
        return Well(self._style, left, place.top, place.size)

    def _picture(self, scene: Scene, place: _BoardPlace, rows: int) -> Canvas:
        """Return a board's picture. A large one lacks its piece, so a move does not redraw it."""
        unseen = ["rivals", "attacks"]
        if place.panel:
            unseen.append("piece")
        own_parts = scene._replace(others=(), notes=(), heading="", round_trip="")
        sources = (place, rows, scene_facts(own_parts, ignoring=unseen), self._style.ascii)
        kept = self._pictures.get(scene.view.board_number)
        if kept and kept.made_from == sources:
            return kept.canvas
        if place.panel:
            canvas = self._large_board(scene, place._replace(left=0, top=0), rows)
        else:
            canvas = _small_board(scene, self._style, place.size)
        self._pictures[scene.view.board_number] = _KeptPicture(sources, canvas)
        return canvas

    def _large_board(self, scene: Scene, place: _BoardPlace, rows: int) -> Canvas:
        style = self._style
        view = scene.view
        width = well_width(view, place.size)
        height = body_height(view, rows, place.size)
        canvas = Canvas.blank(_large_width(view, place.size), height)
        is_panel_right = place.panel is _PanelSide.RIGHT

        well = self._well(place)
        well.draw(canvas, scene)
        name = style.fitted(scene.label, width - LABEL_MARGINS)
        well.draw_top_label(canvas, view, [(style.accent, name)])
        well.draw_bottom_label(canvas, view, [("bold", _bottom_label(scene, width))])
        well.draw_meter(canvas, view, is_right=is_panel_right)

        panel_left = width + _BETWEEN_WELL_AND_PANEL if is_panel_right else 0
        self._panel_column(scene, place.size, height).draw(canvas, panel_left, top=0)
        return canvas

    def _panel_column(self, scene: Scene, size: int, height: int) -> PanelColumn:
        style = self._style
        width = _panel_width(size)
        panels = Panels(scene, style, width=width, cell_size=size, compact=True)

        def upper_panels(*, is_brief: bool) -> PanelColumn:
            column = PanelColumn(style, width, height, boxed=False)
            if is_open(scene.view):  # The well has no top edge to carry the name.
                name = style.fitted(scene.label, width - 2)
                column.add(Panel("", [[("bold reverse", f" {name} ")]]))
            column.add(panels.preview(), panels.held(), panels.offers(is_brief=is_brief))
            return column

        stats = panels.stats(game_name(scene.view))
        column = upper_panels(is_brief=False)
        if column.room_for(stats) <= 1:
            column = upper_panels(is_brief=True)
        # In a duel, or with two people at one keyboard, the keys matter more than the level.
        if scene.needs_two_boards and column.room_for(stats) <= len(stats.lines) + LEAST_KEY_LINES:
            stats = panels.stats(stats.title, is_brief=True)
        column.add(stats, panels.keys())
        return column


class _Planner:
    """A planner finds the places of the boards, for one game on one screen."""

    def __init__(self, view: View, style: Style, screen: Size) -> None:
        self._view = view
        self._style = style
        self._screen = screen

    def plan(self, are_out: dict[int, bool]) -> _BoardPlan:
        """Make our own board as large as it can be with every rival shown, and then theirs."""
        rivals = list(are_out)
        sizes = sizes_for(self._view, self._style, self._screen.rows)
        if len(rivals) == 1:
            for size in sizes:
                if two_boards_width(self._view, size) <= self._screen.columns:
                    return self._side_by_side(rivals[0], size)
        for size in sizes:
            for small in (*self._style.sizes(size), SMALL):
                if self._small_boards_that_fit(size, small) >= len(rivals):
                    return self._with_small_boards(rivals, size, small)
        standing_first = sorted(rivals, key=lambda board: are_out[board])
        shown = standing_first[: self._small_boards_that_fit(USUAL, SMALL)]
        return self._with_small_boards(shown, USUAL, SMALL)

    def _side_by_side(self, rival: int, size: int) -> _BoardPlan:
        view = self._view
        spare = self._screen.columns - two_boards_width(view, size)
        gap = min(size, spare)
        own = self._own_place(left=(spare - gap) // 2, size=size)
        rivals_left = own.left + _large_width(view, size) + gap
        other = own._replace(left=rivals_left, panel=_PanelSide.RIGHT)
        height = body_height(view, self._screen.rows, size)
        return _BoardPlan({view.board_number: own, rival: other}, height)

    def _with_small_boards(self, rivals: Sequence[int], size: int, small: int) -> _BoardPlan:
        view = self._view
        screen = self._screen
        # The grid has as few rows as it can, and then as few columns.
        down = math.ceil(len(rivals) / max(1, self._small_boards_across(size, small)))
        across = math.ceil(len(rivals) / max(1, down))
        each = _small_size(view, small)
        own_width = _large_width(view, size) + 1
        step = each.columns
        if own_width + across * (step + 1) <= screen.columns:
            step += 1  # There is room for a gap after each.
        own = self._own_place(max(0, (screen.columns - own_width - across * step) // 2), size)

        body = body_height(view, screen.rows, size)
        grid_height = down * each.rows
        grid_top = own.top if grid_height <= body else (screen.rows - grid_height) // 2
        places = {view.board_number: own}
        for index, board in enumerate(rivals):
            row, column = divmod(index, across)
            left = own.left + own_width + column * step
            places[board] = _BoardPlace(left, grid_top + row * each.rows, small)
        return _BoardPlan(places, height=max(body, grid_height))

    def _own_place(self, left: int, size: int) -> _BoardPlace:
        body = body_height(self._view, self._screen.rows, size)
        top = (self._screen.rows - body + headroom(self._view, size)) // 2
        return _BoardPlace(left, top, size, _PanelSide.LEFT)

    def _small_boards_across(self, size: int, small: int) -> int:
        room = max(0, self._screen.columns - _large_width(self._view, size) - 1)
        return room // _small_size(self._view, small).columns

    def _small_boards_that_fit(self, size: int, small: int) -> int:
        down = self._screen.rows // _small_size(self._view, small).rows
        return self._small_boards_across(size, small) * down


def _notice_of_board(scene: Scene) -> Notice | None:
    """Return a large board's own notice, with its place, and the key that shows another board."""
    if scene.board_notice is None:
        return None
    place = f"{scene.place} of {scene.view.boards}" if scene.place else ""
    lines = tuple(line for line in (scene.label, place, scene.board_notice.line) if line)
    hints = tuple(hint for hint in scene.keys if NEXT_BOARD_KEY in hint.keys)
    return Notice(scene.board_notice.title, lines, hints)


def _bottom_label(scene: Scene, width: int) -> str:
    """Return a large board's wins, after the figure that decides a round if there is one."""
    view = scene.view
    wins = f"Wins {scene.wins}"
    if deciding_label(view):
        figure = standing(view, scene.wins)
        both = f"{figure}, {wins.lower()}"
        return both if view.first_to != 1 and len(both) <= width - LABEL_MARGINS else figure
    if view.first_to and width > _NARROW_WELL:
        return f"{wins} of {view.first_to}"
    return wins


def _panel_width(size: int) -> int:
    return _PANEL + _PANEL_GROWTH * (size - USUAL)


def _large_width(view: View, size: int) -> int:
    return well_width(view, size) + _BETWEEN_WELL_AND_PANEL + _panel_width(size)


def _small_size(view: View, size: int) -> Size:
    inside = max(view.width * size, _SMALL_BOARD_NAME)
    return Size(rows=well_height(view, size), columns=inside + FRAME + _METER)


def _small_board(scene: Scene, style: Style, size: int) -> Canvas:
    """Draw a rival's board with no panel. Its name and its standing are on its frame."""
    view = scene.view
    rows, columns = _small_size(view, size)
    canvas = Canvas.blank(columns, rows)
    well = Well(style, left=0, top=0, size=size)
    scene = scene._replace(flash=())  # The flash has no colour, which half blocks need.
    well.draw(canvas, scene, has_top=True)
    if view.piece and view.piece.shape:
        # The name is on the top edge, so a piece that is partly above the grid is drawn lower.
        highest = max((y for _, y in view.cells), default=0)
        lowered_by = max(0, highest + 1 - view.height)
        block = style.block(view.piece.shape, view.glyphs)
        canvas.patch(well.patches(scene, {(x, y - lowered_by): block for x, y in view.cells}))
    well.draw_meter(canvas, view, is_right=True)

    inside = columns - FRAME - _METER
    canvas.write(1, 0, [(style.accent, style.fitted(scene.label, inside))])
    canvas.write(1, rows - 1, [("bold", standing(view, scene.wins)[:inside])])
    words = wrapped(scene.board_notice.title, inside) if scene.board_notice else []
    if scene.place:
        words.append(scene.place)
    for row, text in enumerate(words, start=max(2, rows // 5)):
        canvas.write(1, row, [(f"{style.alert} reverse", text.center(inside))])
    return canvas
