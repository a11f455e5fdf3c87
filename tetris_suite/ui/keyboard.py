"""Turns what a terminal sends into keys. Pastes and unknown escape sequences become nothing.

prompt_toolkit's own parser passes the tail of an unknown sequence on as keystrokes, whose digits
would pick pieces, and it has no key releases. So only its table of sequences is used here.
"""

import codecs
import re
from typing import NamedTuple

from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.keys import Keys

PRESS, REPEAT, RELEASE = "press", "repeat", "release"
FOCUS_LOST = "focus-lost"

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_SEQUENCE = re.compile(
    r"""\x1b+(?:
        \[\[[A-E] | \[M... | \[[0-9]+\$(?!y) | \[(?![\[M])[0-?]*[ -/]*[@-~] | O[0-9;]*[@-~]
        | [\]P_^X][^\x07\x1b\x03]*(?:\x07|\x1b\\) | [ -/]+[0-~] | N. | [^\[\]ONP_^X -/\x1b\x03]
    )""",
    re.VERBOSE | re.DOTALL,
)
_UNFINISHED = re.compile(
    r"\x1b+(?:\[\[|\[M.{0,2}|\[[0-?]*[ -/]*|O[0-9;]*|N|[ -/]+|[\]P_^X][^\x07\x1b\x03]*\x1b?)?\Z",
    re.DOTALL,
)
_BROKEN = re.compile(r"\x1b+(?:\[\[|\[[0-?]*[ -/]*|O[0-9;]*|[ -/]+|[\]P_^X][^\x07\x1b\x03]*)?")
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
_ESCAPE_WAIT, _SEQUENCE_WAIT, _PASTE_WAIT = 0.05, 0.5, 2.0


class Key(NamedTuple):
    name: str
    kind: str = PRESS
    physical: str | None = None
    """Identifies the key whatever the shift state. None if its release will not be reported."""


class Keyboard:
    def __init__(self, encoding: str = "utf-8") -> None:
        self.kitty_flags: int | None = None
        """The terminal's last answer about the kitty keyboard protocol."""
        self._decoder = codecs.getincrementaldecoder(encoding)(errors="ignore")
        self._pending = ""
        self._in_paste = False

    @property
    def timeout(self) -> float | None:
        """After this many seconds with no input, call `flush_partial`."""
        if self._in_paste:
            return _PASTE_WAIT
        if not self._pending:
            return None
        return _ESCAPE_WAIT if self._pending == "\x1b" else _SEQUENCE_WAIT

    def flush_partial(self) -> list[Key]:
        was_escape = not self._in_paste and set(self._pending) == {"\x1b"}
        self._pending, self._in_paste = "", False
        return [Key("escape")] if was_escape else []

    def feed(self, data: bytes) -> list[Key]:
        text, at = self._pending + self._decoder.decode(data), 0
        keys: list[Key | None] = []
        while at < len(text):
            if self._in_paste:
                end = text.find(_PASTE_END, at)
                if end < 0:
                    at = max(at, len(text) - len(_PASTE_END))
                    break
                at, self._in_paste = end + len(_PASTE_END), False
            elif text[at] != "\x1b":
                keys.append(Key(name) if (name := _name_of(text[at])) else None)
                at += 1
            elif sequence := _SEQUENCE.match(text, at):
                keys.append(self._read_sequence(sequence[0]))
                at = sequence.end()
            elif _UNFINISHED.match(text, at):
                break
            elif broken := _BROKEN.match(text, at):
                at = broken.end()
        self._pending = text[at:]
        return [key for key in keys if key]

    def _read_sequence(self, sequence: str) -> Key | None:
        if sequence.endswith(_PASTE_START):
            self._in_paste = True
        elif sequence == "\x1b[O":
            return Key(FOCUS_LOST)
        elif answer := _KITTY_FLAGS.fullmatch(sequence):
            self.kitty_flags = int(answer[1])
        elif self.kitty_flags is not None and (match := _KITTY_KEY.fullmatch(sequence)):
            # Some terminals know the protocol, but not its flag for releases.
            return _kitty_key(match, tells_releases=self.kitty_flags & 2 or not self.kitty_flags)
        elif name := _named_key(sequence):
            return Key(name)
        return None


def _name_of(character: str) -> str | None:
    return _CONTROLS.get(character) or (character.lower() if character.isprintable() else None)


def _named_key(sequence: str) -> str | None:
    key = ANSI_SEQUENCES.get(sequence)
    return key.value if isinstance(key, Keys) and key.value.isalnum() else None


def _kitty_key(match: re.Match[str], tells_releases: int) -> Key | None:
    code, final = int(match["code"] or 1), match["final"]
    modifiers = (int(match["modifiers"] or 1) - 1) & ~_LOCKS
    kind = _KINDS[match["kind"]]
    if final != "u":
        name = _named_key(f"\x1b[{code}~" if final == "~" else f"\x1bO{final}")
        name = name if final == "~" or code == 1 else None
    elif modifiers & _CTRL:
        letter = code if code < 128 else int(match["base"] or 0)
        name = _CONTROLS.get(chr(letter - 96)) if 96 < letter < 123 else None
        modifiers &= ~_CTRL if name and name.startswith("c-") else ~0
    else:
        typed = int(match["text"] or (modifiers & _SHIFT and match["shifted"]) or code)
        name = _KEYPAD.get(code) or (_name_of(chr(typed)) if typed <= 0x10FFFF else None)
    physical = f"{code}{final}" if tells_releases else None
    if kind == RELEASE:
        return Key(name or "", kind, physical)
    return Key(name, kind, physical) if name and not modifiers & ~_SHIFT else None
