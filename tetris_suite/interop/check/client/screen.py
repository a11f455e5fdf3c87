"""A client's screen: pyte, with the parts of xterm that curses uses and pyte lacks."""

import codecs
import contextlib
import re
from collections.abc import Callable
from functools import partialmethod

import pyte
from wcwidth import wcwidth

ROWS, COLUMNS = 30, 100

ScreenCell = tuple[str, str, str]
"""A character, its colour and its background."""
_TOKEN = re.compile(
    r"[^\x1b\x80-\x9f]+|\x1b(?:\[[0-?]*[ -/]*[@-~]|[]PX^_][^\x07\x1b]*\x07?|[ -/]*[0-~])|."
)
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]{0,99}[ -/]?|[]PX^_][^\x07\x1b]{0,4096}|[ -/]?)\Z")
# pyte would print the end of any other sequence, or take it for one of these.
_UNDERSTOOD = re.compile(r"[^\x1b\x80-\x9f]|\x1b(?:\[[0-9;:]*[@-~]|\[\?7[hl]|[()].|[78DEHMc])")
_ALTERNATE_SCREEN = re.compile(r"\x1b\[\?(?:47|1047|1049)([hl])")
_SAME_AS = {"\x1bE": "\r\n", "\x1b[s": "\x1b7", "\x1b[u": "\x1b8", "\x1b[3J": ""}


class _Stream(pyte.Stream):
    csi = pyte.Stream.csi | {"b": "repeat", "S": "scroll_up", "T": "scroll_down"}


class Screen(pyte.Screen):
    def __init__(self, reply: Callable[[bytes], object]) -> None:
        super().__init__(COLUMNS, ROWS)
        self._reply = reply
        self._stream = _Stream(self)
        self._stream.use_utf8 = False  # We decode, and pyte then obeys the line-drawing set.
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = self._last = ""
        self._main = self.buffer
        self._cells: list[ScreenCell] = []

    def cells(self) -> list[ScreenCell]:
        looks = (_look(self.buffer[y][x]) for y in range(ROWS) for x in range(COLUMNS))
        self._cells = self._cells or list(looks)
        return self._cells

    def feed(self, data: bytes) -> None:
        text, self._cells = self._unfinished + self._decoder.decode(data), []
        self._unfinished = "".join(_UNFINISHED.findall(text))
        for token in _TOKEN.findall(text.removesuffix(self._unfinished)):
            if switch := _ALTERNATE_SCREEN.match(token):
                self.buffer = self._main if switch[1] == "l" else pyte.Screen(COLUMNS, ROWS).buffer
            elif _UNDERSTOOD.match(token):
                if token[-1] in "JMS":  # pyte erases and moves only cells that have been written.
                    for line in map(self.buffer.__getitem__, range(ROWS)):
                        line.update({x: line[x] for x in range(COLUMNS)})
                token = re.sub(":+", ";", token) if token[0] == "\x1b" else token
                with contextlib.suppress(Exception):  # pyte raises at arguments that xterm ignores.
                    self._stream.feed(_SAME_AS.get(token, token))

    def write_process_input(self, data: str) -> None:
        self._reply(data.encode())

    def draw(self, data: str) -> None:
        # pyte drops all that follows a character with no width.
        self._last = "".join(character for character in data if wcwidth(character) > 0)
        super().draw(self._last)

    def repeat(self, count: int) -> None:
        self.draw(self._last[-1:] * min(count or 1, COLUMNS))

    def restore_cursor(self) -> None:
        super().restore_cursor()
        self.save_cursor()  # xterm keeps the place, where pyte takes it off a stack.

    def _scroll(self, move_lines: Callable[["Screen", int], None], count: int) -> None:
        place = self.cursor.x, self.cursor.y
        self.cursor.y = self.margins.top if self.margins else 0
        move_lines(self, count)
        self.cursor.x, self.cursor.y = place

    scroll_up = partialmethod(_scroll, pyte.Screen.delete_lines)
    scroll_down = partialmethod(_scroll, pyte.Screen.insert_lines)


def _look(cell: pyte.screens.Char) -> ScreenCell:
    # curses takes the default colours for white on black, and writes either for the other.
    colour = "" if cell.fg in ("default", "white") else cell.fg
    background = "" if cell.bg in ("default", "black") else cell.bg
    if cell.reverse:
        colour, background = background, f"reverse {colour}"
    return cell.data or " ", "" if cell.data == " " else colour, background
