"""This module draws either of the viewer's screens, with the time bar under it."""

from collections.abc import Mapping
from typing import NamedTuple

from prompt_toolkit.data_structures import Size

from tetris_suite.replays.review import Grade
from tetris_suite.replays.review_scene import ReviewScene
from tetris_suite.screens.scene import Scene
from tetris_suite.terminal.console.canvas import Canvas, Line, Row, centred
from tetris_suite.terminal.console.layout import Layout, fits
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.replay.review_layout import draw_review

_BAR_MARGINS = 4
_LONGEST_BAR = 120


class TimeBar(NamedTuple):
    """A time bar shows a position in a replay of this length, and marks some moves."""

    position: int
    length: int
    marks: Mapping[int, Grade | None]
    """Each mistake is given by its position."""


class ViewerFrame(NamedTuple):
    """A frame is all that the viewer shows at one moment."""

    scene: Scene
    review: ReviewScene | None
    """This is shown in place of the scene's game, but not of its page."""
    bar: TimeBar


class ViewerLayout:
    """A viewer's layout draws one frame after another."""

    def __init__(self, style: Style) -> None:
        self._style = style
        self._layout = Layout(style)

    def draw(self, frame: ViewerFrame, screen: Size) -> Canvas:
        """Draw a frame. The time bar has the last line, if the game can spare that."""
        scene = frame.scene
        if scene.page or not fits(scene, screen):
            return self._layout.draw(scene, screen)
        above_bar = screen._replace(rows=screen.rows - 1)
        if not fits(scene, above_bar):
            return self._draw_game(frame, screen)
        bar = Canvas.blank(screen.columns, 1)
        bar.write(0, 0, self._bar_line(frame.bar, screen.columns))
        return Canvas([*self._draw_game(frame, above_bar).rows, *bar.rows])

    def _draw_game(self, frame: ViewerFrame, size: Size) -> Canvas:
        if frame.review:
            return draw_review(frame.review, self._style, size)
        return self._layout.draw(frame.scene, size)

    def _bar_line(self, bar: TimeBar, width: int) -> Line:
        style = self._style
        columns = min(width - _BAR_MARGINS, _LONGEST_BAR)

        def column_of(position: int) -> int:
            return columns * position // (bar.length + 1)

        cursor = column_of(bar.position)
        row: Row = [(style.accent, "=" if style.ascii else "━")] * (cursor + 1)
        row += [(style.frame, style.symbols.across)] * (columns - len(row))
        for position, grade in bar.marks.items():
            column = column_of(position)
            if grade == Grade.BLUNDER:
                row[column] = (style.alert, "X")
            elif row[column] != (style.alert, "X"):
                row[column] = (style.alert, "x")
        look, text = row[cursor]
        row[cursor] = (f"{look} reverse", text)
        return centred(row, width)
