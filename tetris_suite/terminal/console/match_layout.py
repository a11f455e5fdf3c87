"""Where the boards of a match go: two with their panels, or one with the others small."""

from collections.abc import Sequence
from typing import NamedTuple

from prompt_toolkit.data_structures import Size

from tetris_suite.client import View
from tetris_suite.core.protocol.enums import Wait
from tetris_suite.screens.scene import Scene
from tetris_suite.screens.stats import game_name
from tetris_suite.terminal.console.canvas import Canvas, centred
from tetris_suite.terminal.console.column import Column
from tetris_suite.terminal.console.drawn_piece import DrawnPiece
from tetris_suite.terminal.console.notices import notice_box
from tetris_suite.terminal.console.panels import (
    LEAST_KEY_LINES,
    Panel,
    Panels,
    body_height,
    bottom_line,
)
from tetris_suite.terminal.console.small_board import small_board, small_size
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.tiles import SMALL, USUAL
from tetris_suite.terminal.console.well import Well, headroom, is_open, sizes_for, well_width

_PANEL = 15
_WIDEST_RESULT = 46
"""It just covers two wells."""
_NARROW_WELL = 18
_OUT = (Wait.KNOCKED_OUT, Wait.FORFEITED)


def two_boards_width(view: View, size: int = USUAL) -> int:
    return 2 * _large_width(view, size)


def _large_width(view: View, size: int) -> int:
    return well_width(view, size) + _beside_well(size)


def _beside_well(size: int) -> int:
    """The panel, a blank and the meter."""
    return _PANEL + 3 * (size - USUAL) + 2


class _Place(NamedTuple):
    """`side` is that of a large board's panel. A small board has none."""

    left: int
    top: int
    size: int
    side: str = ""


class _Plan(NamedTuple):
    places: dict[int, _Place]
    """By board number. Those that do not fit are left out."""
    height: int
    """Of all the boards together."""


class MatchLayout:
    """Each board's picture is kept until that board changes, and the whole until any does."""

    def __init__(self, style: Style) -> None:
        self._style = style
        self._pictures: dict[int, tuple[object, Canvas]] = {}
        self._planned_for: object = None
        self._plan = _Plan({}, 0)
        self._kept_for: object = None
        self._kept = Canvas.blank(1, 1)

    def draw(self, scene: Scene, size: Size) -> tuple[Canvas, dict[int, DrawnPiece]]:
        """With the falling pieces of the large boards, by board number."""
        style, view = self._style, scene.view
        are_out = {o.view.board_number: o.view.status.wait in _OUT for o in scene.others}
        facts = are_out, view.width, view.height, view.rules, size, style.ascii
        if facts != self._planned_for:
            self._planned_for, self._plan = facts, _plan(view, are_out, style, size)
        boards = [
            (board, place)
            for board in (*scene.others, scene)
            if (place := self._plan.places.get(board.view.board_number))
        ]
        pictures = [(place, self._picture(board, place, size.rows)) for board, place in boards]
        still = pictures, scene.heading, scene.notes, scene.hints, scene.round_trip, size
        if still != self._kept_for:
            self._kept_for, self._kept = still, Canvas.blank(size.columns, size.rows)
            for place, picture in pictures:
                self._kept.paste(place.left, place.top, picture.rows)
            self._draw_text(self._kept, scene)

        canvas, pieces = self._kept.copy(), {}
        for board, place in boards:
            if place.side:
                well = self._well(place)
                piece = pieces[board.view.board_number] = DrawnPiece(well, board)
                canvas.patch(piece.patches())
                if board.notice and not board.notice.is_result:
                    well.draw_notice(canvas, board.view, board.notice)
        if scene.notice and scene.notice.is_result:
            box = notice_box(style, scene.notice, min(_WIDEST_RESULT, size.columns - 2), size.rows)
            top = max(0, (size.rows - len(box)) // 2)
            canvas.paste((size.columns - len(box[0])) // 2, top, box)
        return canvas, pieces

    def _draw_text(self, canvas: Canvas, scene: Scene) -> None:
        """Above and below all the boards, or else just the large one."""
        style, view, (places, height) = self._style, scene.view, self._plan
        large = places[view.board_number]
        body, above = body_height(view, canvas.height, large.size), headroom(view, large.size)
        x, width, top = 0, canvas.width, min(place.top for place in places.values())
        if height > max(body, canvas.height - 2):
            x, width, top, height = large.left, _large_width(view, large.size), large.top, body
        hidden = view.boards - len(places)
        heading = style.dot.join([scene.heading, *[f"{hidden} not shown"] * bool(hidden)])
        line = centred([("bold", style.fitted(heading, width))], width)
        canvas.write(x, min(top, large.top - above) - 1, line)
        line = bottom_line(scene._replace(heading=heading), style, width, has_heading=not top)
        canvas.write(x, top + height, line)

    def _well(self, place: _Place) -> Well:
        left = place.left + _beside_well(place.size) * (place.side == "left")
        return Well(self._style, left, place.top, place.size)

    def _picture(self, scene: Scene, place: _Place, rows: int) -> Canvas:
        """A large picture lacks the falling piece, so a move does not redraw it."""
        view, style = scene.view, self._style
        unseen = {"rivals": None, "attacks": None} | ({"piece": None} if place.side else {})
        own = scene._replace(others=(), notes=(), heading="", round_trip="")[1:]
        key = place, rows, vars(view) | unseen, own, style.ascii
        kept = self._pictures.get(view.board_number)
        if not kept or kept[0] != key:
            if place.side:
                picture = self._large(scene, place._replace(left=0, top=0), rows)
            else:
                picture = small_board(scene, style, place.size)
            kept = self._pictures[view.board_number] = key, picture
        return kept[1]

    def _large(self, scene: Scene, place: _Place, rows: int) -> Canvas:
        """The panel is on the outside, so that two wells stand side by side."""
        style, view, size = self._style, scene.view, place.size
        width, body = well_width(view, size), body_height(view, rows, size)
        canvas, well = Canvas.blank(_large_width(view, size), body), self._well(place)
        well.draw(canvas, scene)
        well.draw_label(canvas, view, [(style.accent, style.fitted(scene.label, width - 4))])
        needed = f" of {view.first_to}" if view.first_to and width > _NARROW_WELL else ""
        well.draw_label(canvas, view, [("bold", f"Wins {scene.wins}{needed}")], is_below=True)
        well.draw_meter(canvas, view, is_right=place.side == "right")

        panel = _beside_well(size) - 2
        panels = Panels(scene, style, panel, True, size)
        name = Panel("", [[("bold reverse", f" {style.fitted(scene.label, panel - 2)} ")]])
        stats = panels.stats(game_name(view))
        for is_brief in (False, True):
            column = Column(style, panel, body, boxed=False)
            column.add(name if is_open(view) else None, panels.preview(), panels.held())
            column.add(panels.offers(is_brief))
            if column.room_for(stats) > 1:
                break
        # In a duel, or with two people at one keyboard, the keys matter more than the level.
        if scene.needs_two_boards and column.room_for(stats) <= len(stats.lines) + LEAST_KEY_LINES:
            stats = panels.stats(stats.title, is_brief=True)
        column.add(stats, panels.keys())
        column.draw(canvas, width + 2 if place.side == "right" else 0, 0)
        return canvas


def _plan(view: View, are_out: dict[int, bool], style: Style, screen: Size) -> _Plan:
    """The large board is as large as it can be with every rival shown, and then so are they."""
    rivals, sizes = [*are_out], sizes_for(view, style, screen.rows)
    if len(rivals) == 1:
        for size in sizes:
            if (spare := screen.columns - two_boards_width(view, size)) >= 0:
                body, gap = body_height(view, screen.rows, size), min(size, spare)
                top = (screen.rows - body + headroom(view, size)) // 2
                own = _Place((spare - gap) // 2, top, size, "left")
                other = _Place(own.left + _large_width(view, size) + gap, top, size, "right")
                return _Plan({view.board_number: own, rivals[0]: other}, body)
    for size in sizes:
        for small in (*style.sizes(size), SMALL):
            across, down = _room_for_small(view, screen, size, small)
            if across * down >= len(rivals):
                return _with_small(view, rivals, screen, size, small)
    across, down = _room_for_small(view, screen, USUAL, SMALL)
    standing_first = sorted(rivals, key=are_out.__getitem__)
    return _with_small(view, standing_first[: across * down], screen, USUAL, SMALL)


def _room_for_small(view: View, screen: Size, size: int, small: int) -> tuple[int, int]:
    height, width = small_size(view, small)
    return max(0, screen.columns - _large_width(view, size) - 1) // width, screen.rows // height


def _with_small(view: View, rivals: Sequence[int], screen: Size, size: int, small: int) -> _Plan:
    (height, width), large = small_size(view, small), _large_width(view, size)
    down = -(-len(rivals) // max(1, _room_for_small(view, screen, size, small)[0]))
    across = -(-len(rivals) // max(1, down))
    width += large + 1 + across * (width + 1) <= screen.columns
    left = max(0, (screen.columns - large - 1 - across * width) // 2)
    body = body_height(view, screen.rows, size)
    own = _Place(left, (screen.rows - body + headroom(view, size)) // 2, size, "left")
    top = own.top if down * height <= body else (screen.rows - down * height) // 2
    places = {view.board_number: own}
    for index, board in enumerate(rivals):
        row, column = divmod(index, across)
        places[board] = _Place(left + large + 1 + column * width, top + row * height, small)
    return _Plan(places, max(body, down * height))
