"""Stacks panels, one under another, in the room that there is."""

from tetris_suite.terminal.console.canvas import EMPTY, Canvas, Line, Row, clipped
from tetris_suite.terminal.console.panels import Panel
from tetris_suite.terminal.console.style import Style


class Column:
    def __init__(self, style: Style, width: int, height: int, boxed: bool) -> None:
        self._style = style
        self._boxed = boxed
        self._width = width
        self._height = height
        self._rows: list[Row] = []

    def room_for(self, panel: Panel) -> int:
        """How many of the panel's lines would fit."""
        trim = 2 if self._boxed else bool(panel.title) + bool(self._rows)
        return self._height - len(self._rows) - trim

    def add(self, *panels: Panel | None) -> None:
        for panel in panels:
            if panel and panel.lines:
                self._add(panel)

    def draw(self, canvas: Canvas, x: int, top: int) -> None:
        canvas.paste(x, top, self._rows)

    def _add(self, panel: Panel) -> None:
        room = self.room_for(panel)
        if room < (1 if panel.may_be_cut else len(panel.lines)):
            return
        lines, style = panel.lines[:room], self._style
        title = [(style.accent, style.text(panel.title))] if panel.title else []
        if self._boxed:
            self._rows += style.boxed(title, [[EMPTY, *line] for line in lines], self._width - 2)
        else:
            gap: list[Line] = [[]] if self._rows else []
            heading = [title] if title else []
            self._rows += [clipped(line, self._width) for line in (*gap, *heading, *lines)]
