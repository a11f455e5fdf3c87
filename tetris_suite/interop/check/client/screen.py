"""A client's screen, as an xterm would show it.

The terminal emulator is pyte. It lacks a few sequences that curses uses, and it prints the end of
any sequence that it does not know. So the output is cut into tokens here, each a run of text or one
escape sequence, and pyte is fed only those that it understands.
"""

import codecs
import contextlib
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import pyte
from wcwidth import wcwidth

ROWS = 30
COLUMNS = 100

_TOKEN = re.compile(
    r"[^\x1b\x80-\x9f]+|\x1b(?:\[[0-?]*[ -/]*[@-~]|[]PX^_][^\x07\x1b]*\x07?|[ -/]*[0-~])|."
)
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]{0,99}[ -/]?|[]PX^_][^\x07\x1b]{0,4096}|[ -/]?)\Z")
_UNDERSTOOD = re.compile(r"[^\x1b\x80-\x9f]|\x1b(?:\[[0-9;:]*[@-~]|\[\?7[hl]|[()].|[78DEHMc])")
_ALTERNATE_SCREEN = re.compile(r"\x1b\[\?(?:47|1047|1049)([hl])")
_SAME_AS = {"\x1bE": "\r\n", "\x1b[s": "\x1b7", "\x1b[u": "\x1b8", "\x1b[3J": ""}
_CLEARS = ("\x1b[2J", "\x1bc")
_CLEARS_BELOW = ("\x1b[J", "\x1b[0J")
_ERASES_OR_SCROLLS = "JMS"
"""These are the last letters of the sequences that erase the screen or move its lines up."""


class ScreenCell(NamedTuple):
    """A cell is how one place on the screen looks. A default colour is the empty string."""

    character: str
    colour: str
    background: str


def lines_of(cells: list[ScreenCell]) -> list[list[ScreenCell]]:
    """Cut a screen's cells into its lines."""
    return [cells[start : start + COLUMNS] for start in range(0, len(cells), COLUMNS)]


def lines_in_use(cells: list[ScreenCell]) -> list[list[ScreenCell]]:
    """Return those of a screen's lines that are not blank."""
    return [line for line in lines_of(cells) if line.count(line[0]) < COLUMNS]


class _Stream(pyte.Stream):
    csi = pyte.Stream.csi | {"b": "repeat", "S": "scroll_up", "T": "scroll_down"}


class XtermScreen(pyte.Screen):
    """This screen is fed a client's output. It answers the client's questions through `reply`."""

    def __init__(self, reply: Callable[[bytes], object]) -> None:
        super().__init__(COLUMNS, ROWS)
        self._reply = reply
        self._stream = _Stream(self)
        self._stream.use_utf8 = False  # We decode, and pyte then obeys the line-drawing set.
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""
        """The output so far ends within this escape sequence."""
        self._last_drawn = ""
        self._main_buffer = self.buffer
        self._cells: list[ScreenCell] = []
        self.last_frame: list[ScreenCell] = []
        """The screen had these cells just before it was last cleared."""

    @property
    def seems_half_drawn(self) -> bool:
        """The screen has fewer lines in use than before it was last cleared."""
        return len(lines_in_use(self.cells())) < len(lines_in_use(self.last_frame))

    def cells(self) -> list[ScreenCell]:
        """Return every cell of the screen, line by line from the top."""
        if not self._cells:
            for y in range(ROWS):
                written = self.buffer[y]
                line = [_look(written.default)] * COLUMNS
                for x, character in written.items():
                    if x < COLUMNS:
                        line[x] = _look(character)
                self._cells += line
        return self._cells

    def feed(self, data: bytes) -> None:
        """Take in more of the client's output."""
        self._cells = []
        text = self._unfinished + self._decoder.decode(data)
        unfinished = _UNFINISHED.search(text)
        self._unfinished = unfinished.group() if unfinished else ""
        for token in _TOKEN.findall(text.removesuffix(self._unfinished)):
            self._take(token)

    def _take(self, token: str) -> None:
        switch = _ALTERNATE_SCREEN.match(token)
        if switch:
            is_leaving = switch[1] == "l"
            self.buffer = self._main_buffer if is_leaving else pyte.Screen(COLUMNS, ROWS).buffer
            return
        if not _UNDERSTOOD.match(token):
            return
        is_at_top = self.cursor.y == 0
        if token in _CLEARS or (token in _CLEARS_BELOW and is_at_top):
            self._keep_frame()
        if token.startswith("\x1b"):
            if token[-1] in _ERASES_OR_SCROLLS:
                self._write_every_cell()
            token = re.sub(":+", ";", token)  # A colour's parts may have either between them.
        with contextlib.suppress(Exception):  # pyte raises at arguments that xterm ignores.
            self._stream.feed(_SAME_AS.get(token, token))

    def _keep_frame(self) -> None:
        if lines_in_use(self.cells()):
            self.last_frame = self.cells()
        self._cells = []

    def _write_every_cell(self) -> None:
        """Make each cell count as written, as pyte erases and moves only those that are."""
        for y in range(ROWS):
            line = self.buffer[y]
            line.update({x: line[x] for x in range(COLUMNS)})

    # pyte calls the rest, for the sequences of the same names.

    def write_process_input(self, data: str) -> None:
        self._reply(data.encode())

    def draw(self, data: str) -> None:
        # pyte drops all that follows a character with no width.
        self._last_drawn = "".join(character for character in data if wcwidth(character) > 0)
        super().draw(self._last_drawn)

    def repeat(self, count: int) -> None:
        self.draw(self._last_drawn[-1:] * min(count or 1, COLUMNS))

    def restore_cursor(self) -> None:
        super().restore_cursor()
        self.save_cursor()  # xterm keeps the place, where pyte takes it off a stack.

    def scroll_up(self, count: int) -> None:
        self._at_top_of_region(self.delete_lines, count)

    def scroll_down(self, count: int) -> None:
        self._at_top_of_region(self.insert_lines, count)

    def _at_top_of_region(self, move_lines: Callable[[int], None], count: int) -> None:
        place = self.cursor.x, self.cursor.y
        self.cursor.y = self.margins.top if self.margins else 0
        move_lines(count)
        self.cursor.x, self.cursor.y = place


@lru_cache(maxsize=4096)
def _look(cell: pyte.screens.Char) -> ScreenCell:
    """Reduce a cell to what a person can see of it."""
    # curses takes the default colours for white on black, and writes either for the other.
    colour = "" if cell.fg in ("default", "white") else cell.fg
    background = "" if cell.bg in ("default", "black") else cell.bg
    if cell.reverse:
        colour, background = background, f"reverse {colour}"
    if cell.data == " ":
        colour = ""
    return ScreenCell(cell.data or " ", colour, background)
