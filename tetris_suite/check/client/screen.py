"""Enough of a terminal to tell whether a client has drawn the same picture twice."""

import codecs
import re
import unicodedata
from collections.abc import Callable

ROWS, COLUMNS = 30, 100

ScreenCell = tuple[str, str, str]
"""A character, its colour and its background."""
_BLANK: ScreenCell = (" ", "", "")

_TOKEN = re.compile(
    r"\x1b\[(?P<arguments>[0-?]*)[ -/]*(?P<command>[@-~])"
    r"|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)"
    r"|\x1b(?P<escape>[ -/]+[0-~]|[0-OQ-Z\\^`-~])"
    r"|(?P<character>[^\x1b])"
)
_COLOUR = re.compile(r"[34]8[;:](?:5[;:]\d*|2(?:[;:]+\d*){3})|\d*")
_LONGEST_SEQUENCE = 256


class Screen:
    def __init__(self, reply: Callable[[bytes], object]) -> None:
        self._reply = reply
        self._rows = [[_BLANK] * COLUMNS for _ in range(ROWS)]
        self._x = self._y = 0
        self._saved = 0, 0
        self._colour = self._background = ""
        self._reversed = False
        self._last = " "
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._text = ""

    def cells(self) -> list[ScreenCell]:
        return [cell for row in self._rows for cell in row]

    def feed(self, data: bytes) -> None:
        text, at = self._text + self._decoder.decode(data), 0
        while at < len(text):
            if not (token := _TOKEN.match(text, at)):
                if len(text) - at < _LONGEST_SEQUENCE and "\x1b" not in text[at + 1 : -1]:
                    break
                at += 1
                continue
            at = token.end()
            if token["command"]:
                self._command(token["command"], token["arguments"])
            elif token["escape"] == "7":
                self._saved = self._x, self._y
            elif token["escape"] == "8":
                self._x, self._y = self._saved
            elif token["escape"] == "M":
                self._y = max(0, self._y - 1)
            elif token["character"]:
                self._write(token["character"])
        self._text = text[at:]

    def _write(self, character: str) -> None:
        if character == "\r":
            self._x = 0
        elif character == "\b":
            self._x = max(0, self._x - 1)
        elif character == "\t":
            self._x = min(COLUMNS - 1, self._x // 8 * 8 + 8)
        elif character == "\n":
            if self._y == ROWS - 1:
                self._rows = [*self._rows[1:], [_BLANK] * COLUMNS]
            self._y = min(ROWS - 1, self._y + 1)
        elif character >= " " and not unicodedata.combining(character):
            for _ in range(1 + (unicodedata.east_asian_width(character) in "WF")):
                if self._x == COLUMNS:
                    self._x = 0
                    self._write("\n")
                self._rows[self._y][self._x] = self._cell(character)
                self._x += 1
            self._last = character

    def _cell(self, character: str) -> ScreenCell:
        colour, background = self._colour, self._background
        if self._reversed:
            colour, background = background, f"reverse {colour}"
        return character, "" if character == " " else colour, background

    def _command(self, command: str, arguments: str) -> None:
        if not re.fullmatch("[0-9;:]*", arguments):
            return
        first, second, *_ = (int(n[:4] or 0) for n in re.split("[;:]", arguments + ";"))
        count, x, y = max(first, 1), self._x, self._y
        places = {
            **dict.fromkeys("Hf", (max(second, 1) - 1, count - 1)),
            "A": (x, y - count),
            "B": (x, y + count),
            "d": (x, count - 1),
            "C": (x + count, y),
            "D": (x - count, y),
            "G": (count - 1, y),
            "E": (0, y + count),
            "F": (0, y - count),
            "u": self._saved,
        }
        if command in places:
            x, y = places[command]
            self._x, self._y = min(max(x, 0), COLUMNS - 1), min(max(y, 0), ROWS - 1)
        elif command in "JK":
            self._erase(y, x if first == 0 else 0, x + 1 if first == 1 else COLUMNS)
            if command == "J":
                for row in range(y + 1 if first == 0 else 0, y if first == 1 else ROWS):
                    self._erase(row, 0, COLUMNS)
        elif command == "X":
            self._erase(y, x, x + count)
        elif command == "P":
            self._rows[y] = [*self._rows[y][:x], *self._rows[y][x + count :], *[_BLANK] * count]
            del self._rows[y][COLUMNS:]
        elif command == "@":
            self._rows[y][x:x] = [_BLANK] * count
            del self._rows[y][COLUMNS:]
        elif command == "b":
            for _ in range(count):
                self._write(self._last)
        elif command == "s":
            self._saved = x, y
        elif command == "m":
            self._set_style(arguments)
        elif command == "n" and first == 6:
            self._reply(b"\x1b[%d;%dR" % (y + 1, x + 1))

    def _erase(self, y: int, start: int, end: int) -> None:
        for x in range(start, min(end, COLUMNS)):
            self._rows[y][x] = (" ", "", self._background)

    def _set_style(self, arguments: str) -> None:
        for code in filter(None, _COLOUR.findall(arguments or "0")):
            if not code.strip("0"):
                self._colour, self._background, self._reversed = "", "", False
            elif code in ("7", "07", "27"):
                self._reversed = code != "27"
            elif re.match(r"[39]\d", code):
                self._colour = "" if code == "39" else code
            elif re.match(r"(4|10)\d", code):
                self._background = "" if code == "49" else code
