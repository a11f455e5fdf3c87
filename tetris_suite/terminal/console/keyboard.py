"""Turns what a terminal sends into keys. Pastes and unknown escape sequences become nothing.

prompt_toolkit's own parser passes the tail of an unknown sequence on as keystrokes, whose digits
would pick pieces, and it has no key releases. So only its table of sequences is used here.
"""

import codecs
import re
from functools import lru_cache
from typing import NamedTuple

from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.keys import Keys

from tetris_suite.terminal.console.escape_splitter import EscapeSplitter

PRESS, REPEAT, RELEASE = "press", "repeat", "release"

_CURSOR_REPORT = re.compile(r"\x1b\[[0-9]+;([0-9]{1,9})R")
_FOCUS_LOST = "\x1b[O"
_KITTY_FLAGS = re.compile(r"\x1b\[\?([0-9]{1,9})u")
_KITTY_KEY = re.compile(
    r"\x1b\[(?P<code>[0-9]{0,7})(?::(?P<shifted>[0-9]{0,7}))?(?::(?P<base>[0-9]{0,7}))?"
    r"(?:;(?P<modifiers>[0-9]{0,3})(?::(?P<kind>[123]))?)?(?:;(?P<text>[0-9]{0,7})[0-9:]*)?"
    r"(?P<final>[u~A-DFHPQS])"
)
_KINDS = {None: PRESS, "1": PRESS, "2": REPEAT, "3": RELEASE}
_SHIFT, _CTRL, _LOCKS = 1, 4, 64 | 128
_CONTROLS = {
    " ": "space",
    "\r": "enter",
    "\n": "enter",
    "\t": "tab",
    "\x1b": "escape",
    "\x7f": "backspace",
    "\b": "backspace",
    "\x03": "c-c",
    "\x1a": "c-z",
    "\x0c": "c-l",
}
_KEYPAD = {
    **{57399 + digit: str(digit) for digit in range(10)},
    **dict(enumerate(("left", "right", "up", "down"), 57417)),
    **dict(enumerate((".", "/", "*", "-", "+", "enter"), 57409)),
}
_REPORTS_RELEASES = 2
# A release can get lost. A key that is really down repeats, until another key is pressed.
_DOWN_IN_SILENCE, _DOWN_AT_MOST = 3.0, 10.0


class Key(NamedTuple):
    name: str
    kind: str = PRESS
    physical: str | None = None
    """Identifies the key whatever the shift state. None if its release will not be reported."""
    base: str | None = None
    """The same key's name on a US keyboard, for layouts such as Cyrillic."""


class Keyboard:
    def __init__(self, encoding: str = "utf-8") -> None:
        self.kitty_flags: int | None = None
        """The terminal's last answer about the kitty keyboard protocol."""
        self.cursor_column: int | None = None
        """The terminal's first report of the cursor's position."""
        self.down: dict[str, float] = {}
        """The physical keys that are down, with the time of each one's last press or repeat."""
        self._decoder = codecs.getincrementaldecoder(encoding)(errors="ignore")
        self._splitter = EscapeSplitter()
        self._last_key_at = 0.0

    @property
    def deadline(self) -> float | None:
        """When to call `wake`."""
        times = [*map(self._released_by, self.down), self._splitter.deadline]
        return min((time for time in times if time is not None), default=None)

    def wake(self, now: float) -> list[Key]:
        keys = self._release([key for key in self.down if self._released_by(key) <= now])
        parts = self._splitter.wake(now)
        # With the kitty protocol on, the Escape key has a sequence of its own.
        return keys + self._keys_of([] if self.kitty_flags else parts, now)

    def feed(self, data: bytes, now: float) -> list[Key]:
        text = self._decoder.decode(data)
        return self._keys_of(self._splitter.feed(text, now, bool(self.kitty_flags)), now)

    def _keys_of(self, parts: list[str], now: float) -> list[Key]:
        keys = [key for part in parts for key in self._read(part, now)]
        return [key for key in keys if key.name or key.kind == RELEASE]

    def release_all(self) -> list[Key]:
        return self._release(list(self.down))

    def _read(self, part: str, now: float) -> list[Key]:
        if len(part) == 1:
            return [Key(_name_of(part))]
        if part == _FOCUS_LOST:  # A release in another window is not reported.
            return self.release_all()
        if answer := _KITTY_FLAGS.fullmatch(part):
            self.kitty_flags = int(answer[1])
        elif report := _CURSOR_REPORT.fullmatch(part):
            self.cursor_column = self.cursor_column or int(report[1])
        elif self.kitty_flags is not None and (match := _KITTY_KEY.fullmatch(part)):
            key = _kitty_key(match)
            if self.kitty_flags & _REPORTS_RELEASES:
                return self._track(key, now)
            return [key._replace(physical=None)] * (key.kind != RELEASE)
        else:
            return [Key(_named_key(part))]
        return []

    def _track(self, key: Key, now: float) -> list[Key]:
        physical, self._last_key_at = key.physical or "", now
        was_down = self.down.pop(physical, None) is not None
        if key.kind != RELEASE:
            self.down[physical] = now
            # VS Code and WezTerm send a repeat as another press.
            return [key._replace(kind=REPEAT) if was_down else key]
        if was_down or not _is_character(physical):
            return [key]
        # VS Code names the shifted character if Shift is down, so it may be any character's key.
        return [key, *self._release(list(filter(_is_character, self.down)))]

    def _release(self, keys: list[str]) -> list[Key]:
        for physical in keys:
            del self.down[physical]
        return [Key("", RELEASE, physical) for physical in keys]

    def _released_by(self, physical: str) -> float:
        return min(self._last_key_at + _DOWN_IN_SILENCE, self.down[physical] + _DOWN_AT_MOST)


def _is_character(physical: str) -> bool:
    return physical.endswith("u") and (code := int(physical[:-1])) > 32 and bool(_name_at(code))


def _name_of(character: str) -> str:
    return _CONTROLS.get(character) or (character.lower() if character.isprintable() else "")


def _name_at(code: int) -> str:
    return _name_of(chr(code)) if code <= 0x10FFFF else ""


@lru_cache(maxsize=64)
def _named_key(sequence: str) -> str:
    key = ANSI_SEQUENCES.get(sequence)
    return key.value if isinstance(key, Keys) and key.value.isalnum() else ""


def _kitty_key(match: re.Match[str]) -> Key:
    """Its name is empty if it is a modifier, or a chord that means nothing here."""
    code, final, base = int(match["code"] or 1), match["final"], _name_at(int(match["base"] or 0))
    modifiers = (int(match["modifiers"] or 1) - 1) & ~_LOCKS
    kind = _KINDS[match["kind"]]
    if final != "u":
        name = _named_key(f"\x1b[{code}~" if final == "~" else f"\x1bO{final}")
        name = name if final == "~" or code == 1 else ""
    elif modifiers & _CTRL:
        letter = code if code < 128 else int(match["base"] or 0)
        name = _CONTROLS.get(chr(letter - 96), "") if 96 < letter < 123 else ""
        modifiers &= ~_CTRL if name.startswith("c-") else ~0
    else:
        typed = int(match["text"] or (modifiers & _SHIFT and match["shifted"]) or code)
        name = _KEYPAD.get(code) or _name_at(typed)
    if kind != RELEASE and modifiers & ~_SHIFT:
        name = ""
    # On a Latin layout such as AZERTY, the key marked A must not act as Q.
    is_latin = name.isascii() and (name.isalpha() or base.isalpha())
    has_base = base and len(name) == 1 and not is_latin
    return Key(name, kind, f"{code}{final}", base if has_base else None)
