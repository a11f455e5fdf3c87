"""Split a terminal's input into characters and whole escape sequences, and drop pastes.

No part of a sequence may be passed on as characters, since its digits would pick pieces and its
letters would move them. A slow link can cut a sequence anywhere, so an unfinished one waits for its
rest with no time limit.

But people type things that look unfinished too. The Escape key is a lone ESC, and Alt with `[` is
just the start of a sequence. Waiting for the rest of those would swallow the keys that follow. So
the splitter judges by what comes next, and when:

- A lone ESC that nothing follows for 50 ms is the Escape key.
- A character that cannot go on the sequence shows that it was Alt with a key, which is dropped.
- A single character after a long pause is doubtful. A link that has stalled delivers all the rest
  at once, and a person types one key. So it counts as a key unless more follows within 50 ms.

Under the kitty keyboard protocol, Escape and Alt have their own sequences, so nothing is guessed.
"""

import re
from functools import lru_cache

ESC = "\x1b"
_PASTE_START = "\x1b[200~"
_PASTE_END = "\x1b[201~"

# The beginnings of sequences, after their ESC.
_CSI = r"\[[0-?]*[ -/]*"
_SS3 = "O[0-9;]*"
_STRING = r"(?:\][0-9]{1,4};|P[0-9;]{0,8}[$+>!=|{]|_G)[^\x07\x1b\x03]*"
"""The OSC, DCS and APC strings that terminals really send begin like this."""

_SEQUENCE = re.compile(
    rf"""\x1b++(?:
        # Whole sequences.
          \[\[[A-E]                                 # F1 to F5 on the Linux console
        | \[M...                                    # a mouse report
        | \[[0-9]+\$(?!y)                           # a shifted key in rxvt
        | (?!\[[\[M]){_CSI}[@-~]
        | {_SS3}[@-~]
        | [()][0-~]                                 # a character set
        | [\]P_^X][^\x07\x1b\x03]*(?:\x07|\x1b\\)   # a string, up to its terminator

        # The start of one, at the end of the input.
        | (?P<unfinished>
            (?: \[\[ | \[M.?.? | {_CSI} | {_SS3} | [()_] | \][0-9]{{0,4}} | P[0-9;]{{0,8}}
              | {_STRING}\x1b?
            )? \Z
          )

        # One that was broken off, or Alt with a key. Ctrl-C is never taken as part of either.
        | \[\[ | {_CSI} | {_SS3} | {_STRING} | [^\x03]?
    )""",
    re.VERBOSE | re.DOTALL,
)
_INTRODUCERS = "[O]P_"
"""The sequences that terminals send have one of these after their ESC."""
_MAY_FOLLOW = {"[": r"[0-9<=>?\[A-Z]", "O": "[0-9A-Za-dj-y]", "(": "[0-9A-Z]", ")": "[0-9A-Z]"}
"""What may follow each introducer. Anything else shows that it was Alt with a key."""
_UNLIKE_AN_ENDING = r"[^~uA-Z\\\x07]|\x1b[\[O][A-D]"
"""This matches a character that does not end the usual sequences, or an arrow key."""

_ESCAPE_WAIT = 0.05
_SHORT_PAUSE = 0.5
_LONG_PAUSE = 2.0
_LONGEST_KEPT = 1024
_START_KEPT = 16


class EscapeSplitter:
    """A splitter is fed decoded input, and returns parts: characters and whole sequences."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        """When to call `wake`."""
        self._pending = ""
        """The start of a sequence, or what may be the start of a paste's end."""
        self._doubtful = ""
        """A key that someone typed, unless more follows at once."""
        self._in_paste = False
        self._fed_at = 0.0

    def feed(self, typed: str, now: float, *, is_exact: bool) -> list[str]:
        """Return the parts that this input completes. `is_exact`: the kitty protocol is on."""
        is_waiting = self._pending or self._in_paste
        if not is_waiting and not self._doubtful and _is_one_key(typed):
            return [typed]
        parts = self.wake(now) if self._doubtful else []

        is_waiting = self._pending or self._in_paste
        if typed and is_waiting and not is_exact and not self._doubtful:
            pause = now - self._fed_at
            if self._cannot_follow(typed, pause):
                self._pending = ""
            elif self._looks_typed(typed, pause):
                self._doubtful = typed
                self.deadline = now + _ESCAPE_WAIT
                return parts
        return parts + self._split(typed, now)

    def wake(self, now: float) -> list[str]:
        """Return what has waited long enough to count as a key: a lone ESC, or a doubtful one."""
        if self.deadline is None or now < self.deadline:
            return []
        self.deadline = None
        if not self._doubtful:
            return [ESC]  # It stays pending too, in case the rest of a sequence does come.
        self._pending = ""
        self._in_paste = False
        return self._split("", now)

    def _split(self, typed: str, now: float) -> list[str]:
        text = self._pending + self._doubtful + typed
        self._doubtful = ""
        parts = []
        at = 0
        while at < len(text):
            if self._in_paste:
                end = text.find(_PASTE_END, at)
                if end < 0:
                    at = max(at, len(text) - len(_PASTE_END))
                    break
                at = end + len(_PASTE_END)
                self._in_paste = False
                continue
            sequence = _SEQUENCE.match(text, at)
            if sequence is None:
                parts.append(text[at])
                at += 1
                continue
            if sequence["unfinished"] is not None:
                break
            at = sequence.end()
            if sequence[0].endswith(_PASTE_START):
                self._in_paste = True
            elif sequence[0] == ESC:  # Ctrl-C follows. Alone, this would pass for the Escape key.
                parts.append(ESC + ESC)
            else:
                parts.append(sequence[0])
        self._keep(text[at:], now)
        return parts

    def _keep(self, rest: str, now: float) -> None:
        """Keep the end of the input, until more comes."""
        if len(rest) > _LONGEST_KEPT:  # Only the two ends of so long a sequence matter.
            rest = rest[:_START_KEPT] + rest[-1]
        self._pending = rest
        self._fed_at = now
        may_be_escape_key = set(rest) == {ESC} and not self._in_paste
        self.deadline = now + _ESCAPE_WAIT if may_be_escape_key else None

    def _cannot_follow(self, typed: str, pause: float) -> bool:
        """Tell whether this input shows that what is pending was a key, and no sequence."""
        body = self._pending.lstrip(ESC)
        if self._in_paste or len(body) > 1:
            return False
        if not body:
            return pause > _ESCAPE_WAIT and typed[0] not in _INTRODUCERS
        return body in _MAY_FOLLOW and not re.match(_MAY_FOLLOW[body], typed)

    def _looks_typed(self, typed: str, pause: float) -> bool:
        """Tell whether this input could go on what is pending, but is more likely one key."""
        if pause > _LONG_PAUSE and re.fullmatch(_UNLIKE_AN_ENDING, typed):
            return True
        body = self._pending.lstrip(ESC)
        if pause <= _SHORT_PAUSE or self._in_paste or len(body) > 1:
            return False
        likely_key = "[0-9e-z]" if body else "[]P_]"
        return re.fullmatch(likely_key, typed) is not None


@lru_cache(maxsize=64)
def _is_one_key(typed: str) -> bool:
    """Tell whether this is one character or one sequence. Most reads are, and the same few."""
    sequence = _SEQUENCE.match(typed)
    if sequence is None:
        return len(typed) == 1
    is_whole = sequence[0] == typed and sequence["unfinished"] is None
    return is_whole and not typed.endswith(_PASTE_START)
