"""Splits a terminal's input into characters and whole escape sequences, and drops pastes.

A slow link can cut a sequence anywhere, so an unfinished one waits for its rest with no time limit.
But Alt with a key such as `]` looks just like the start of one. What comes next tells them apart.
"""

import re
from functools import lru_cache

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
# How the OSC, DCS and APC strings that terminals really send begin.
_STRING = r"(?:\][0-9]{1,4};|P[0-9;]{0,8}[$+>!=|{]|_G)[^\x07\x1b\x03]*"
_CSI, _SS3 = r"\[[0-?]*[ -/]*", "O[0-9;]*"
_SEQUENCE = re.compile(
    rf"""\x1b++(?:
        \[\[[A-E] | \[M... | \[[0-9]+\$(?!y) | (?!\[[\[M]){_CSI}[@-~] | {_SS3}[@-~] | [()][0-~]
        | [\]P_^X][^\x07\x1b\x03]*(?:\x07|\x1b\\)
        | (?P<unfinished>
            (?: \[\[ | \[M.?.? | {_CSI} | {_SS3} | [()_] | \][0-9]{{0,4}} | P[0-9;]{{0,8}}
            | {_STRING}\x1b? )? \Z)
        | \[\[ | {_CSI} | {_SS3} | {_STRING} | [^\x03]?
    )""",
    re.VERBOSE | re.DOTALL,
)
# What may follow each introducer. Anything else shows that it was Alt with a key.
_MAY_FOLLOW = {"[": r"[0-9<=>?\[A-Z]", "O": "[0-9A-Za-dj-y]", "(": "[0-9A-Z]", ")": "[0-9A-Z]"}
_ESCAPE_WAIT, _SHORT_PAUSE, _LONG_PAUSE = 0.05, 0.5, 2.0
_LONGEST_KEPT = 1024


@lru_cache(maxsize=64)
def _is_one_key(typed: str) -> bool:
    """Most reads are, and the same few come again and again."""
    if not (sequence := _SEQUENCE.match(typed)):
        return len(typed) == 1
    is_whole = sequence[0] == typed and sequence["unfinished"] is None
    return is_whole and not typed.endswith(_PASTE_START)


class EscapeSplitter:
    def __init__(self) -> None:
        self.deadline: float | None = None
        """When to call `wake`."""
        self._pending = ""
        self._fed_at = 0.0
        self._in_paste = False
        self._doubtful = ""
        """It is a key that someone typed, unless more follows at once."""

    def wake(self, now: float) -> list[str]:
        """What has waited long enough to count as a key: a lone ESC, or what was doubtful."""
        if self.deadline is None or now < self.deadline:
            return []
        self.deadline = None
        if not self._doubtful:
            return ["\x1b"]
        self._pending, self._in_paste = "", False
        return self._split("", now)

    def feed(self, typed: str, now: float, is_exact: bool) -> list[str]:
        """`is_exact`: Escape and Alt have sequences of their own, so nothing need be guessed."""
        if not (self._pending or self._in_paste or self._doubtful) and _is_one_key(typed):
            return [typed]
        parts = self.wake(now) if self._doubtful else []
        pause = now - self._fed_at
        if typed and (self._pending or self._in_paste) and not (is_exact or self._doubtful):
            if self._cannot_follow(typed, pause):
                self._pending = ""
            elif self._looks_typed(typed, pause):
                self._doubtful, self.deadline = typed, now + _ESCAPE_WAIT
                return parts
        return parts + self._split(typed, now)

    def _split(self, typed: str, now: float) -> list[str]:
        text, at, parts = self._pending + self._doubtful + typed, 0, []
        self._doubtful = ""
        while at < len(text):
            if self._in_paste:
                end = text.find(_PASTE_END, at)
                if end < 0:
                    at = max(at, len(text) - len(_PASTE_END))
                    break
                at, self._in_paste = end + len(_PASTE_END), False
            elif not (sequence := _SEQUENCE.match(text, at)):
                parts.append(text[at])
                at += 1
            elif sequence["unfinished"] is None:
                self._in_paste = sequence[0].endswith(_PASTE_START)
                if not self._in_paste:
                    parts.append(sequence[0] if len(sequence[0]) > 1 else "\x1b\x1b")
                at = sequence.end()
            else:
                break
        rest = text[at:]
        self._pending = rest if len(rest) <= _LONGEST_KEPT else rest[:16] + rest[-1]
        is_escape = set(self._pending) == {"\x1b"} and not self._in_paste
        self._fed_at, self.deadline = now, now + _ESCAPE_WAIT if is_escape else None
        return parts

    def _cannot_follow(self, typed: str, pause: float) -> bool:
        body = self._pending.lstrip("\x1b")
        if self._in_paste or len(body) > 1:
            return False
        if not body:
            return pause > _ESCAPE_WAIT and typed[0] not in "[O]P_"
        return not re.match(_MAY_FOLLOW.get(body, ""), typed)

    def _looks_typed(self, typed: str, pause: float) -> bool:
        """A link that has stalled delivers all the rest at once. A person types one key."""
        if pause > _LONG_PAUSE and re.fullmatch(r"[^~uA-Z\\\x07]|\x1b[\[O][A-D]", typed):
            return True
        body = self._pending.lstrip("\x1b")
        is_one_key = pause > _SHORT_PAUSE and re.fullmatch("[0-9e-z]" if body else "[]P_]", typed)
        return bool(is_one_key) and len(body) < 2 and not self._in_paste
