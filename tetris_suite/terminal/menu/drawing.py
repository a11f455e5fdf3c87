"""This module draws a screen of the menu, and notes what a click on each part of it does.

From the top, a window has these parts:

    the logo            on the home screen only
    the rows, in a box  with the side panel beside it, or else below it
    the notes           a sentence about the selected row, and its command; or an error
    a stack of pieces   as decoration
    the keys            in as many lines as they need

The rows matter most. The logo and the stack get only what room is left over, and a window that is
still too small loses the side panel, and then most of the notes and the keys.
"""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from tetris_suite.base.command_hints import program
from tetris_suite.terminal.console.canvas import (
    EMPTY,
    Canvas,
    Line,
    Row,
    centred,
    clipped,
    text_width,
    width_of,
    wrapped,
)
from tetris_suite.terminal.console.pictures import logo, picture
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.menu.row_lines import row_lines, step_arrows
from tetris_suite.terminal.menu.screen import Menu, MenuRow, Shortcut, SidePanel

_BORDERS = 2
"""A box is this much wider and higher than its inside."""
_MARGINS = 2
"""The inside of a box is this much wider than its text."""
_WIDEST_NOTE = 76
_WIDEST_EMPTY_TEXT = 38
_NARROWEST_ROW = 12
_USUAL_NOTE_LINES = 3
_FEWEST_ROWS = 6
_MOST_ROWS = 24
_USUAL_LOGO_HEIGHT = 5
_LINES_FOR_EACH_CELL_SIZE = 14
_STACK = (
    "I                  L       J   ",
    "I      OO   S      L  OO   J   ",
    "I  T   OO   SS ZZ  LL OO  JJ SS",
    "I TTT IIII   S  ZZ   IIII   SS ",
)


def as_typed(command: Sequence[str]) -> str:
    """Return a `tetris` command as it would look at a shell's prompt."""
    return f"$ {program()} {shlex.join(command)}"


class ClickTarget(NamedTuple):
    """A click target is a part of one line that answers to the mouse."""

    y: int
    columns: range
    key: str | None
    """A click presses this key."""
    row: int | None = None
    """Pointing at the target selects this row."""


class _RowsText(NamedTuple):
    """The box of rows holds this text. If there are no rows, the lines say why."""

    heading: str
    lines: list[str]
    inside_width: int

    @property
    def box_width(self) -> int:
        return self.inside_width + _BORDERS

    @property
    def frame_height(self) -> int:
        """The box needs this many lines besides its rows."""
        return _BORDERS + 1 if self.heading else _BORDERS


class _BoxSizes(NamedTuple):
    """The rows and the side panel get this much room."""

    rows_shown: int
    box_height: int
    panel_width_beside: int
    """This includes a gap, and is 0 unless the panel is beside the rows."""
    panel_height_below: int
    """This is 0 unless the panel is below the rows."""


class Drawing:
    """A drawing is the menu's top screen on a canvas, with its targets for the mouse."""

    def __init__(self, menu: Menu, style: Style, width: int, height: int) -> None:
        self.canvas = Canvas.blank(width, height)
        self.targets: list[ClickTarget] = []
        """Where targets overlap, the first counts."""
        self._menu = menu
        self._screen = menu.screen
        self._style = style
        self._selected = self._screen.selected()
        self._draw()

    def target_at(self, x: int, y: int) -> ClickTarget | None:
        """Return the target at this place, if there is one."""
        for target in self.targets:
            if target.y == y and x in target.columns:
                return target
        return None

    def _draw(self) -> None:
        height = self.canvas.height
        key_lines = self._key_lines()
        notes = self._notes()
        stack = self._stack()
        # The notes get their usual room even if they are shorter, so that the rows stay in place.
        room_for_notes = max(len(notes), _USUAL_NOTE_LINES)
        if height - len(key_lines) - room_for_notes - 1 < _FEWEST_ROWS:
            key_lines = key_lines[:1]
            room_for_notes = height // _FEWEST_ROWS
            notes = notes[:room_for_notes]

        keys_top = height - len(key_lines)
        room_for_boxes = keys_top - room_for_notes - 1
        boxes_end = self._draw_logo_and_boxes(room_for_boxes, stack_height=len(stack))
        self._write_centred(notes, top=boxes_end + 1)
        stack_top = keys_top - len(stack)
        if stack_top >= boxes_end + room_for_notes:
            for y, line in enumerate(stack, start=stack_top):
                self.canvas.write(0, y, line)
        for y, shortcuts in enumerate(key_lines, start=keys_top):
            self._draw_keys(shortcuts, y)

    def _write_centred(self, lines: Sequence[Line], top: int) -> None:
        for y, line in enumerate(lines, start=top):
            self.canvas.write(0, y, centred(line, self.canvas.width))

    # ---- The logo, the rows and the side panel

    def _draw_logo_and_boxes(self, height: int, stack_height: int) -> int:
        """Draw these in the window's top `height` lines, and return the line below them."""
        rows = self._screen.rows()
        panel = self._screen.panel(self._style)
        text = self._rows_text(rows)
        sizes = self._box_sizes(text, panel, height)

        free_lines = height - sizes.box_height - sizes.panel_height_below
        top = self._draw_logo(free_lines, stack_height)
        left = (self.canvas.width - text.box_width - sizes.panel_width_beside) // 2
        self._draw_rows(rows, text, sizes, left=left, top=top)

        bottom = top + sizes.box_height
        if panel and sizes.panel_width_beside:
            box = self._panel_box(panel, height=sizes.box_height)
            self._draw_panel(panel, box, left=left + text.box_width + 1, top=top)
        elif panel and sizes.panel_height_below:
            box = self._panel_box(panel)
            self._draw_panel(panel, box, left=(self.canvas.width - len(box[0])) // 2, top=bottom)
        return bottom + sizes.panel_height_below

    def _rows_text(self, rows: list[MenuRow]) -> _RowsText:
        screen = self._screen
        room = self.canvas.width - _BORDERS - _MARGINS
        if rows:
            heading, *lines = row_lines(screen.headings, rows, self._style, room)
        else:
            heading = ""
            lines = wrapped(screen.when_empty, min(room, _WIDEST_EMPTY_TEXT))
        title_width = text_width(screen.title.ljust(_NARROWEST_ROW)) + _MARGINS
        widest = max([title_width, *map(text_width, lines)])
        return _RowsText(heading.rstrip(), lines, inside_width=min(widest, room) + _MARGINS)

    def _box_sizes(self, text: _RowsText, panel: SidePanel | None, height: int) -> _BoxSizes:
        rows_wanted = min(len(text.lines), _MOST_ROWS)
        panel_width_beside = 0
        panel_height_beside = 0
        panel_height_below = 0
        if panel:
            box = self._panel_box(panel)
            width_with_gap = len(box[0]) + 1
            least_box_height = text.frame_height + min(rows_wanted, _FEWEST_ROWS)
            if text.box_width + width_with_gap <= self.canvas.width:
                panel_width_beside = width_with_gap
                panel_height_beside = len(box)
            elif least_box_height + len(box) <= height:
                panel_height_below = len(box)

        room_for_rows = height - text.frame_height - panel_height_below
        rows_shown = max(1, min(rows_wanted, room_for_rows))
        return _BoxSizes(
            rows_shown=rows_shown,
            box_height=max(text.frame_height + rows_shown, panel_height_beside),
            panel_width_beside=panel_width_beside,
            panel_height_below=panel_height_below,
        )

    def _draw_logo(self, free_lines: int, stack_height: int) -> int:
        """Draw any logo, and return the line at which the boxes start, so that all are centred."""
        lines: Sequence[Line] = []
        if self._screen.has_logo:
            room = free_lines - 1
            # The logo grows beyond its usual height only if the stack still fits.
            room = max(room - stack_height, min(room, _USUAL_LOGO_HEIGHT))
            lines = logo(self._style, self.canvas.width - _MARGINS, room)
        height_with_gap = len(lines) + 1 if lines else 0
        top = max(0, free_lines - height_with_gap - stack_height + 1) // 2
        self._write_centred(lines, top)
        return top + height_with_gap

    def _draw_rows(
        self, rows: list[MenuRow], text: _RowsText, sizes: _BoxSizes, *, left: int, top: int
    ) -> None:
        style = self._style
        body: list[Line] = []
        if text.heading:
            body.append([EMPTY, (style.frame, text.heading)])
        for index in self._scroll_to_cursor(len(text.lines), sizes.rows_shown):
            line = text.lines[index]
            if rows:
                # The border and the margin each take one column, and the border one line.
                self._add_row_targets(rows[index], index, line, x=left + 2, y=top + 1 + len(body))
            if rows and index == self._screen.cursor:
                body.append(self._selected_line(line, text.inside_width))
            else:
                body.append([EMPTY, ("", line)])
        while len(body) < sizes.box_height - _BORDERS:
            body.append([])

        place = ""
        if sizes.rows_shown < len(rows):
            place = f" {self._screen.cursor + 1}/{len(rows)}"
        title = self._box_title(place, text.inside_width)
        self.canvas.paste(left, top, style.boxed(title, body, text.inside_width))

    def _scroll_to_cursor(self, line_count: int, shown: int) -> range:
        """Scroll as little as will bring the cursor into view, and return the lines to show."""
        screen = self._screen
        first = min(screen.first_shown, screen.cursor, line_count - shown)
        first = max(first, screen.cursor - shown + 1)
        screen.first_shown = first
        return range(first, min(first + shown, line_count))

    def _selected_line(self, text: str, inside_width: int) -> Line:
        """Return a row's line with the cursor at its start, lit across the whole box."""
        with_cursor = ">" + text[1:] + " " * inside_width
        lit = [(f"{self._style.accent} reverse", with_cursor)]
        return [EMPTY, *clipped(lit, inside_width - _MARGINS)]

    def _box_title(self, place: str, inside_width: int) -> Line:
        """Return the screen's title, followed by the cursor's place in a list that scrolls."""
        if not self._screen.title:
            return []
        style = self._style
        # The top edge has a piece of border and a blank before the title, and a blank after it.
        room = inside_width - 3 - len(place)
        return [(style.accent, style.fitted(self._screen.title, room)), (style.frame, place)]

    def _add_row_targets(self, row: MenuRow, index: int, text: str, *, x: int, y: int) -> None:
        """Make a row answer to the mouse. Each target is a little wider than its text."""
        if row.on_step:
            left_arrow, _ = step_arrows(self._style)
            arrow_x = x + text.index(left_arrow)
            columns = range(arrow_x - 1, arrow_x + 3)
            self.targets.append(ClickTarget(y, columns, key="left", row=index))

        key: str | None = "enter"
        if row.text_box:
            key = None
        elif row.on_step:
            key = "right"
        end = x + max(text_width(text), _NARROWEST_ROW)
        self.targets.append(ClickTarget(y, range(x - 1, end + 2), key=key, row=index))

    def _panel_box(self, panel: SidePanel, height: int = 0) -> list[Row]:
        """Return the panel in a box that is at least this high."""
        widest = max(map(width_of, panel.lines))
        inside_width = min(widest + _MARGINS, self.canvas.width - _BORDERS)
        title = [(self._style.accent, self._style.text(panel.title))]
        lines = [[EMPTY, *line] for line in panel.lines]
        while len(lines) < height - _BORDERS:
            lines.append([])
        return self._style.boxed(title, lines, inside_width)

    def _draw_panel(self, panel: SidePanel, box: list[Row], *, left: int, top: int) -> None:
        self.canvas.paste(left, top, box)
        if panel.click_key:
            columns = range(left, left + len(box[0]))
            for y in range(top, top + len(box)):
                self.targets.append(ClickTarget(y, columns, key=panel.click_key))

    # ---- The notes, the stack and the keys

    def _notes(self) -> list[Line]:
        """Return the lines below the boxes: an error, or else what the selected row does."""
        message = self._menu.config_error or self._menu.message
        if message:
            return self._note_lines(message, look=self._style.alert)[: self.canvas.height // 2]
        notes = self._note_lines(self._selected.about, look="")
        if self._selected.command:
            notes += self._note_lines(as_typed(self._selected.command), look=self._style.frame)
        return notes

    def _note_lines(self, text: str, look: str) -> list[Line]:
        """Wrap a text. A word that is too long for a line, as a path may be, is broken."""
        width = min(self.canvas.width - _MARGINS, _WIDEST_NOTE)
        lines: list[Line] = []
        for line in wrapped(self._style.text(text), width):
            for start in range(0, len(line), max(width, 1)):
                lines.append([(look, line[start : start + width])])
        return lines

    def _stack(self) -> list[Line]:
        """Return a stack of pieces that is as wide as the window, and larger in a high one."""
        width = self.canvas.width
        cell_size = self._style.sizes(self.canvas.height // _LINES_FOR_EACH_CELL_SIZE)[0]
        cells_across = width // cell_size + 1
        repeats = cells_across // len(_STACK[0]) + 1
        rows = [(row * repeats)[:cells_across] for row in _STACK]
        return picture(self._style, rows, cell_size)

    def _named_keys(self) -> list[Shortcut]:
        """Return the keys that the foot of the screen names."""
        screen = self._screen
        row = self._selected
        if screen.on_next_key:
            return [Shortcut("escape", "cancel")]

        own = [shortcut for shortcut in screen.shortcuts() if shortcut.label]
        own_keys = {shortcut.key for shortcut in own}
        keys = []
        if (row.command or row.on_enter) and "enter" not in own_keys:
            keys.append(Shortcut("enter", screen.verb))
        if row.on_step and "left right" not in own_keys:
            keys.append(Shortcut("left right", "change"))
        keys += own
        # In a text box, Q is a letter, so Escape is the only way out.
        if len(self._menu.screens) > 1 or row.text_box:
            keys.append(Shortcut("escape", "back"))
        if not row.text_box:
            keys.append(Shortcut("q", "quit"))
        return keys

    def _key_lines(self) -> list[list[Shortcut]]:
        """Return the named keys, in lines that fit the window."""
        lines: list[list[Shortcut]] = [[]]
        for shortcut in self._named_keys():
            if self._keys_width([*lines[-1], shortcut]) > self.canvas.width:
                lines.append([])
            lines[-1].append(shortcut)
        return lines

    def _keys_width(self, shortcuts: list[Shortcut]) -> int:
        return sum(width_of(self._key_text(shortcut)) for shortcut in shortcuts)

    def _key_text(self, shortcut: Shortcut) -> Line:
        key = self._style.key(shortcut.key)
        return [(self._style.accent, f" {key}"), ("", f" {shortcut.label} ")]

    def _draw_keys(self, shortcuts: list[Shortcut], y: int) -> None:
        x = max(0, self.canvas.width - self._keys_width(shortcuts)) // 2
        for shortcut in shortcuts:
            text = self._key_text(shortcut)
            self.canvas.write(x, y, text)
            end = x + width_of(text)
            # Of a pair such as "left right", a click presses the second.
            self.targets.append(ClickTarget(y, range(x, end), key=shortcut.key.split()[-1]))
            x = end
