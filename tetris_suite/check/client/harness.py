"""The client under test, started again whenever it has quit."""

import re
from dataclasses import replace

from tetris_suite.check.case import BrokenRuleError, CannotRunError, SkipError
from tetris_suite.check.client.connection import Board, Visit
from tetris_suite.check.client.target import Command, Person
from tetris_suite.check.evidence import transcript
from tetris_suite.protocol.dialect import (
    LINE_ENDINGS,
    LINE_FIELDS,
    OFFER_FIELDS,
    TEXT_LINES,
    Dialect,
    fill,
)
from tetris_suite.protocol.messages import (
    CHOOSER,
    CLASSIC_MOVES,
    CLASSIC_WORDS,
    PICKS,
    PLAYER,
    ROLES,
)

KEYS = dict(zip(CLASSIC_WORDS, "zx/'123", strict=True))
SQUARE: Board = dict.fromkeys([(4, 18), (5, 18), (4, 17), (5, 17)], "#")

_LAST_WORD = re.compile(rb"(.*?)((?:%s)(\r?\n|))+" % "|".join(CLASSIC_WORDS).encode(), re.DOTALL)
_ENDING_NAMES = {ending: name for name, ending in LINE_ENDINGS.items()}
_GLANCE = 0.15


class ClientBench:
    def __init__(self, source: Command | Person, dialect: Dialect) -> None:
        self.source = source
        self.dialect = dialect
        self.eol: str | None = None
        self.bottom_row: int | None = None
        self.greeting = b""
        self.unasked = b""
        """What it sent while no key was being pressed, as far as we know."""
        self.live_word = "LEFT"
        """A word whose key is known to work."""
        self.adapts = False
        """It sent a bare word first, and then took up our line ending."""
        self.quits_at_line_ending = False
        self._visit: Visit | None = None
        self._out_of_reach: str | None = None

    def traffic(self) -> str:
        return transcript(self._visit.wire.chunks if self._visit else [])

    def close(self) -> None:
        self.dismiss()
        self.source.close()

    def dismiss(self) -> None:
        if self._visit:
            self._visit.close()
            self._visit = None

    def connected(self) -> Visit:
        """A client that has been sent nothing, unless it is the one from an earlier case."""
        if self._out_of_reach:
            raise SkipError(self._out_of_reach)
        if self._visit and not self._visit.wait(0, lambda: self._visit and self._visit.has_quit):
            return self._visit
        self.dismiss()
        if not (visit := self.source.visit()):
            self._out_of_reach = "The client did not connect again."
            raise SkipError(self._out_of_reach)
        self._visit = visit
        if terminal := visit.terminal:
            # Keys that come before it has set up its terminal may be thrown away.
            visit.wait(1.5, lambda: not terminal.waits_for_enter or visit.has_quit)
        visit.wait(_GLANCE)
        return visit

    def playing(self) -> Visit:
        """A client whose dialect is known, and which has been sent a piece."""
        if not self.eol:
            self._find_ending()
        visit = self.connected()
        if not visit.board:
            self._begin_game(visit, self.eol or "lf")
        return visit

    def choosing(self) -> Visit:
        """A fresh client, told that it is the chooser in the words that some engines use."""
        self.dismiss()
        visit = self.playing()
        lines = TEXT_LINES | dict(self.dialect.lines)
        values = dict.fromkeys(LINE_FIELDS, "1") | dict(zip(OFFER_FIELDS, "#+$", strict=True))
        values |= {"role": self.dialect.role_word(CHOOSER), "shape": "#"}
        for name in ("welcome", "offer") if self.line(b"") else ():
            visit.wire.send(self.line(fill(lines[name], values).encode()))
        visit.wait(_GLANCE)
        return visit

    def line(self, data: bytes) -> bytes:
        return data + LINE_ENDINGS[self.eol or "lf"]

    def press(self, visit: Visit, word: str, seconds: float | None = None) -> bytes:
        """Press this word's key, and return what the client sends."""
        key = KEYS[word]
        for spelling in dict.fromkeys([key, key.upper()] if visit.terminal else [key]):
            self.unasked += visit.heard
            visit.heard.clear()
            self.source.press(visit, spelling, word)
            visit.wait(seconds or self.source.patience, lambda: visit.heard or visit.has_quit)
            if visit.heard or visit.has_quit:
                break
        ending = self.line(b"")
        visit.wait(_GLANCE, lambda: ending and self.eol and visit.heard.endswith(ending))
        said = bytes(visit.heard)
        visit.heard.clear()
        return said

    def survives(self, visit: Visit) -> bool:
        """A word after our last bytes shows that it has read them, and is still playing."""
        visit.wait(_GLANCE, lambda: visit.has_quit)
        if visit.terminal and not visit.has_quit:
            return bool(self.press(visit, self.live_word)) and not visit.has_quit
        return not visit.wait(2 * _GLANCE, lambda: visit.has_quit)

    def learnt_dialect(self) -> Dialect:
        greeting = self.greeting.decode("latin-1").strip()
        spelt = re.search(f"{PLAYER}|{CHOOSER}", greeting, re.IGNORECASE)
        is_usable = greeting.isascii() and greeting.isprintable() and "{" not in greeting
        roles = dict(self.dialect.roles)
        if spelt:
            greeting = greeting.replace(spelt[0], "{role}")
            if spelt[0].isupper():
                roles = {role: role.upper() for role in ROLES} | roles
        return replace(
            self.dialect,
            eol=self.eol or self.dialect.eol,
            bottom_row=self.bottom_row or self.dialect.bottom_row,
            greeting=self.dialect.greeting or (greeting if is_usable else "") or None,
            roles=roles,
        )

    def _begin_game(self, visit: Visit, eol: str) -> None:
        visit.wire.send(visit.diff_to(SQUARE) + LINE_ENDINGS[eol])
        visit.wait(_GLANCE)

    def _find_ending(self) -> None:
        """From its first word, before we have sent a line ending at which it might quit."""
        visit = self.connected()
        early = bytes(visit.heard)
        if not visit.terminal and _LAST_WORD.fullmatch(early):
            said = early
        else:
            self.greeting, said = early, self._first_word(visit)
        if not said and not visit.has_quit:
            # It may take no keys until there is a game, in the dialect that we were told or guess.
            for eol in [self.dialect.eol] if self.dialect.eol else ["none", "lf", "crlf"]:
                if eol == "crlf" and visit.board and visit.terminal:
                    self.dismiss()  # It may hold our bare LF against us.
                    visit = self.connected()
                    visit.heard.clear()
                self._begin_game(visit, eol)
                if said := self._first_word(visit):
                    break
        if not said and not visit.terminal and not visit.has_quit:
            raise CannotRunError("no word came from the client. Press the keys that are asked for.")
        if not said:
            self._out_of_reach = "The client sends no words."
            what = "It quit before sending a word." if visit.has_quit else "No key sent a word."
            raise BrokenRuleError(what, certain=True)
        if match := _LAST_WORD.fullmatch(said):
            self.greeting += match[1] if match[1].endswith(b"\n") else b""
        self.eol = _ENDING_NAMES[
            b"\r\n" if said.endswith(b"\r\n") else b"\n" * said.endswith(b"\n")
        ]
        if self.eol == "none" and self.dialect.eol != "none":
            self._offer_line_ending(visit)

    def _first_word(self, visit: Visit) -> bytes:
        if not visit.terminal:
            return self.press(visit, self.live_word)
        for word in (*CLASSIC_MOVES[:2], PICKS[0]):
            if said := self.press(visit, word, self.source.patience / 3):
                self.live_word = word
                return said
        return b""

    def _offer_line_ending(self, visit: Visit) -> None:
        """A bare word may come from a client that has yet to learn which ending we use."""
        self._begin_game(visit, "lf")
        if visit.wait(2 * _GLANCE, lambda: visit.has_quit):
            self.quits_at_line_ending = True
        elif self.press(visit, self.live_word).endswith(b"\n"):
            self.eol, self.adapts = "lf", True
        else:
            self.quits_at_line_ending = visit.has_quit
            if visit.terminal:
                self.dismiss()  # The line ending may have put its records out of step.
