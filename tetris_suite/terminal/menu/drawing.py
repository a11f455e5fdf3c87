"""Draws a screen, and notes what a click on each part of it does."""

import shlex
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from tetris_suite.base.command_hints import program
from tetris_suite.terminal.console import canvas
from tetris_suite.terminal.console.canvas import (
    EMPTY,
    Canvas,
    Line,
    centred,
    clipped,
    width_of,
    wrapped,
)
from tetris_suite.terminal.console.pictures import logo, picture
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.menu.row_lines import row_lines
from tetris_suite.terminal.menu.screen import Menu, Panel, Row, Shortcut

_WIDEST_TEXT, _NARROWEST = 76, 12
_NOTE_LINES = 3
_FEWEST_ROWS, _MOST_ROWS = 6, 24
_USUAL_LOGO, _LINES_FOR_A_SIZE = 5, 14
_STACK = (
    "I                  L       J   ",
    "I      OO   S      L  OO   J   ",
    "I  T   OO   SS ZZ  LL OO  JJ SS",
    "I TTT IIII   S  ZZ   IIII   SS ",
)


def typed(command: Sequence[str]) -> str:
    return f"$ {program()} {shlex.join(command)}"


class Target(NamedTuple):
    """A place for the mouse. Pointing at it selects `row`."""

    y: int
    columns: range
    click: Callable[[], object]
    row: int | None = None


class Drawing:
    def __init__(self, menu: Menu, style: Style, width: int, height: int) -> None:
        self.canvas = Canvas.blank(width, height)
        self.targets: list[Target] = []
        self._menu, self._screen, self._style = menu, menu.screen, style
        self._selected = self._screen.selected()
        hints, notes, stack = self._hints(), self._notes(), self._stack()
        below = max(len(notes), _NOTE_LINES) + 1
        if height < len(hints) + below + _FEWEST_ROWS:  # The rows come first.
            hints, notes, below = (
                hints[:1],
                notes[: height // _FEWEST_ROWS],
                height // _FEWEST_ROWS + 1,
            )
        bottom = self._draw_boxes(height - len(hints) - below, len(stack))
        for y, line in enumerate(notes, bottom + 1):
            self.canvas.write(0, y, centred(line, width))
        if (top := height - len(hints) - len(stack)) >= bottom + below - 1:
            for y, line in enumerate(stack, top):
                self.canvas.write(0, y, line)
        for y, shortcuts in enumerate(hints, height - len(hints)):
            self._draw_hints(y, shortcuts)

    def _draw_boxes(self, height: int, spare: int) -> int:
        """The logo, the rows and the panel, as far as they fit. Returns the line below them.

        They leave `spare` lines at the bottom, if they can.
        """
        screen, style, width = self._screen, self._style, self.canvas.width
        rows, panel = screen.rows(), screen.panel(style)
        if rows:
            heading, *lines = row_lines(screen.headings, rows, style, width - 4)
        else:
            heading, lines = "", wrapped(screen.when_empty, min(width - 4, _WIDEST_TEXT // 2))
        heading = heading.rstrip()
        inside = max(width_of([("", text)]) for text in (*lines, f"{screen.title:{_NARROWEST}}  "))
        inside = min(inside + 2, width - 2)
        side = self._panel_box(panel) if panel else []
        beside = len(side[0]) + 1 if side and inside + 3 + len(side[0]) <= width else 0
        frame, wanted = 2 + bool(heading), min(len(lines), _MOST_ROWS)
        if not beside and frame + min(wanted, _FEWEST_ROWS) + len(side) > height:
            side = []
        below = 0 if beside else len(side)
        count = max(1, min(wanted, height - frame - below))
        box_height = max(frame + count, len(side) - below)

        free = height - box_height - below
        room = max(free - 1 - spare, min(free - 1, _USUAL_LOGO))
        title = logo(style, width - 2, room * screen.has_logo)
        top = max(0, free - len(title) - bool(title) - spare + 1) // 2
        for y, line in enumerate(title, top):
            self.canvas.write(0, y, centred(line, width))
        top, left = top + len(title) + bool(title), (width - inside - 2 - beside) // 2

        first = min(screen.first_shown, screen.cursor, len(lines) - count)
        first = screen.first_shown = max(first, screen.cursor - count + 1)
        body: list[Line] = [[EMPTY, (style.frame, heading)]] * bool(heading)
        for index, text in enumerate(lines[first : first + count], first):
            if rows:
                self._add_targets(rows[index], index, text, left + 2, top + 1 + len(body))
            body.append(self._row(text, inside, is_selected=bool(rows) and index == screen.cursor))
        body += [[]] * (box_height - 2 - len(body))
        place = f" {screen.cursor + 1}/{len(rows)}" * (count < len(rows))
        name = [(style.accent, style.fitted(screen.title, inside - 3 - len(place)))]
        name.append((style.frame, place))
        self.canvas.paste(left, top, style.boxed(name if screen.title else [], body, inside))
        if panel and side:
            x = left + inside + 3 if beside else (width - len(side[0])) // 2
            side = self._panel_box(panel, box_height if beside else 0)
            self._draw_panel(panel, side, x, top if beside else top + box_height)
        return top + box_height + below

    def _row(self, text: str, inside: int, is_selected: bool) -> Line:
        if not is_selected:
            return [EMPTY, ("", text)]
        lit = f"{self._style.accent} reverse", f">{text[1:]}{' ' * inside}"
        return [EMPTY, *clipped([lit], inside - 2)]

    def _add_targets(self, row: Row, index: int, text: str, x: int, y: int) -> None:
        """The first that matches counts."""
        press = self._menu.press
        if row.step:
            arrow = x + text.index("<" if self._style.ascii else "‹")
            back = partial(press, "left")
            self.targets.append(Target(y, range(arrow - 1, arrow + 3), back, index))
        click = (lambda: None) if row.field else partial(press, "right" if row.step else "enter")
        end = x + max(width_of([("", text)]), _NARROWEST)
        self.targets.append(Target(y, range(x - 1, end + 2), click, index))

    def _panel_box(self, panel: Panel, height: int = 0) -> list[canvas.Row]:
        inside = min(max(map(width_of, panel.lines)) + 2, self.canvas.width - 2)
        title = [(self._style.accent, self._style.text(panel.title))]
        lines = [[EMPTY, *line] for line in panel.lines] + [[]] * (height - 2 - len(panel.lines))
        return self._style.boxed(title, lines, inside)

    def _draw_panel(self, panel: Panel, box: list[canvas.Row], x: int, top: int) -> None:
        self.canvas.paste(x, top, box)
        if panel.key:
            click, columns = partial(self._menu.press, panel.key), range(x, x + len(box[0]))
            self.targets += [Target(y, columns, click) for y in range(top, top + len(box))]

    def _notes(self) -> list[Line]:
        style, width = self._style, min(self.canvas.width - 2, _WIDEST_TEXT)

        def lines(look: str, text: str) -> list[Line]:
            return [
                [(look, line[at : at + width])]
                for line in wrapped(style.text(text), width)
                for at in range(0, len(line), max(width, 1))
            ]

        if message := self._menu.config_error or self._menu.message:
            return lines(style.alert, message)[: self.canvas.height // 2]
        row = self._selected
        return [
            *lines("", row.about),
            *lines(style.frame, typed(row.command) if row.command else ""),
        ]

    def _hints(self) -> list[list[Shortcut]]:
        """In as many lines as they need."""
        screen, row = self._screen, self._selected
        own = [shortcut for shortcut in screen.shortcuts() if shortcut.label]
        usual = [Shortcut("enter", screen.verb)] * bool(row.command or row.enter)
        usual += [Shortcut("left right", "change")] * bool(row.step)
        hints = [hint for hint in usual if hint.key not in {s.key for s in own}] + own
        hints += [Shortcut("escape", "back")] * (len(self._menu.screens) > 1 or bool(row.field))
        hints += [Shortcut("q", "quit")] * (not row.field)
        lines: list[list[Shortcut]] = [[]]
        for hint in [Shortcut("escape", "cancel")] if screen.on_next_key else hints:
            if sum(width_of(self._hint(h)) for h in [*lines[-1], hint]) > self.canvas.width:
                lines.append([])
            lines[-1].append(hint)
        return lines

    def _hint(self, shortcut: Shortcut) -> Line:
        key = self._style.key(shortcut.key)
        return [(self._style.accent, f" {key}"), ("", f" {shortcut.label} ")]

    def _draw_hints(self, y: int, shortcuts: list[Shortcut]) -> None:
        x = max(0, self.canvas.width - sum(width_of(self._hint(s)) for s in shortcuts)) // 2
        for shortcut in shortcuts:
            self.canvas.write(x, y, hint := self._hint(shortcut))
            click = partial(self._menu.press, shortcut.key.split()[-1])
            self.targets.append(Target(y, range(x, x := x + width_of(hint)), click))

    def _stack(self) -> list[Line]:
        """Pieces along the foot of the window."""
        width, height = self.canvas.width, self.canvas.height
        size = self._style.sizes(height // _LINES_FOR_A_SIZE)[0]
        return picture(self._style, [(row * width)[: width // size + 1] for row in _STACK], size)
