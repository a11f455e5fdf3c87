"""The client under test, started again whenever it has quit."""

import re
from dataclasses import replace

from tetris_suite.core.protocol.dialect import LINE_ENDINGS, LINE_FIELDS, TEXT_LINES, Dialect, fill
from tetris_suite.core.protocol.enums import ROLES, Role
from tetris_suite.core.protocol.messages import PICKS, QUIZ_MOVES, QUIZ_WORDS
from tetris_suite.interop.check.case import BrokenRuleError, CannotRunError, SkipError, blocked
from tetris_suite.interop.check.client.connection import Board, ClientConnection
from tetris_suite.interop.check.client.target import ManualClient, SpawnedClient
from tetris_suite.interop.check.evidence import transcript

KEYS = dict(zip(QUIZ_WORDS, "zx/'123", strict=True))
SQUARE: Board = dict.fromkeys([(4, 18), (5, 18), (4, 17), (5, 17)], "#")

_LAST_WORD = re.compile(rb"(.*?)((?:%s)(\r?\n|))+" % "|".join(QUIZ_WORDS).encode(), re.DOTALL)
_SHORT_WAIT = 0.15


class ClientHarness:
    def __init__(self, target: SpawnedClient | ManualClient, dialect: Dialect) -> None:
        self.target, self.dialect = target, dialect
        self.eol: str | None = None
        self.bottom_row: int | None = None
        self.greeting = b""
        self.unasked = b""  # What it sent while no key was being pressed, as far as we know.
        self.live_word = "LEFT"  # A word whose key is known to work.
        self.about_eol = ""
        self.pressed: list[str] = []
        self.ignores_marker = False
        self._client: ClientConnection | None = None
        self._skip_reason: str | None = None

    def traffic(self) -> str:
        return transcript(self._client.wire.chunks if self._client else [])

    def close(self) -> None:
        """End this run of the client. The next case that needs one starts another."""
        if self._client:
            self._client.close()
            self._client = None

    def connected(self) -> ClientConnection:
        """A client that has been sent nothing, unless it is the one from an earlier case."""
        if self._skip_reason:
            raise SkipError(self._skip_reason)
        if (client := self._client) and not client.wait(0, lambda: client and client.has_quit):
            return client
        self.close()
        if not (client := self.target.accept()):
            self._skip_reason = "The client did not connect again."
            raise SkipError(self._skip_reason)
        self._client = client
        if terminal := client.terminal:
            # Keys that come before it has set up its terminal may be thrown away.
            client.wait(1.5, lambda: not terminal.waits_for_enter or client.has_quit)
        client.wait(_SHORT_WAIT)
        return client

    def fresh(self) -> ClientConnection:
        """A client whose dialect is known, and which has been sent nothing."""
        self._find_ending()
        self.close()
        (client := self.connected()).heard.clear()
        return client

    def playing(self, needs_keys: bool = False) -> ClientConnection:
        """One that has been sent a piece. Silence fails a case about keys, and skips any other."""
        self._find_ending(needs_keys)
        if not (client := self.connected()).board:
            self._begin_game(client, self.eol or "lf")
        return client

    def choosing(self) -> ClientConnection:
        """A fresh client, told that it is the chooser in the words that some engines use."""
        self.close()
        client = self.playing()
        lines = TEXT_LINES | dict(self.dialect.lines)
        values = dict.fromkeys(LINE_FIELDS, "1") | {"one": "#", "two": "+", "three": "$"}
        values |= {"role": self.dialect.role_word(Role.CHOOSER), "shape": "#"}
        for name in ("welcome", "offer") if self.line(b"") else ():
            client.wire.send(self.line(fill(lines[name], values).encode()))
        client.wait(_SHORT_WAIT)
        return client

    def line(self, data: bytes) -> bytes:
        return data + LINE_ENDINGS["lf" if self._client and self._client.role else self.eol or "lf"]

    def press(self, client: ClientConnection, word: str, seconds: float | None = None) -> bytes:
        """Press this word's key, and return what the client sends."""
        for key in dict.fromkeys(KEYS[word] + KEYS[word].upper() * bool(client.terminal)):
            self.unasked += client.heard
            client.heard.clear()
            self.pressed.append(key)
            self.target.press(client, key, word)
            if client.wait(seconds or self.target.timeout, lambda: client.heard or client.has_quit):
                break
        client.wait(_SHORT_WAIT, lambda: self.eol and client.heard.endswith(b"\n"))
        client.await_idle()  # It may send more than the one word.
        said, client.heard = bytes(client.heard), bytearray()
        return said

    def survives(self, client: ClientConnection) -> bool:
        """A word after our last bytes shows that it has read them, and is still playing."""
        client.wait(_SHORT_WAIT, lambda: client.has_quit)
        if client.terminal and not client.has_quit:
            return bool(self.press(client, self.live_word)) and not client.has_quit
        return not client.wait(2 * _SHORT_WAIT, lambda: client.has_quit)

    def require_alive(self, client: ClientConnection, what: str) -> None:
        if not self.survives(client):
            raise BrokenRuleError(f"It {'quit' if client.has_quit else 'froze'} at {what}.")

    def learnt_dialect(self) -> Dialect:
        greeting = self.greeting.decode("latin-1").strip()
        spelt = re.search(f"{Role.PLAYER}|{Role.CHOOSER}", greeting, re.IGNORECASE)
        is_usable = greeting.isascii() and greeting.isprintable() and "{" not in greeting
        greeting = greeting.replace(spelt[0], "{role}") if spelt else greeting
        capitals = {str(role): role.upper() for role in ROLES if spelt and spelt[0].isupper()}
        return replace(
            self.dialect,
            eol=self.eol or self.dialect.eol,
            bottom_row=self.bottom_row or self.dialect.bottom_row,
            greeting=self.dialect.greeting or (greeting if is_usable else "") or None,
            roles={**capitals, **self.dialect.roles},
        )

    def _begin_game(self, client: ClientConnection, eol: str) -> None:
        client.wire.send(client.diff_to(SQUARE) + LINE_ENDINGS[eol])
        client.wait(_SHORT_WAIT)

    def _find_ending(self, needs_keys: bool = False) -> None:
        """From its first word, before we have sent a line ending at which it might quit."""
        if self.eol:
            return
        client = self.connected()
        said = bytes(client.heard)
        if client.terminal or not _LAST_WORD.fullmatch(said):
            self.greeting, said = said, self._first_word(client)
        if not said and not client.has_quit:
            # It may take no keys until there is a game, in the dialect that we were told or guess.
            for eol in [self.dialect.eol] if self.dialect.eol else ["none", "lf", "crlf"]:
                if eol == "crlf" and client.board and client.terminal:
                    self.close()  # The bare LF may have confused it.
                    (client := self.connected()).heard.clear()
                self._begin_game(client, eol)
                if said := self._first_word(client):
                    break
        if not said and not client.terminal and not client.has_quit:
            raise CannotRunError("no word came from the client. Press the keys that are asked for.")
        if not said:
            what = "It quit before sending a word." if client.has_quit else "No key sent a word."
            what += f" Keys pressed: {' '.join(self.pressed) or 'none'}"
            self._skip_reason = str(blocked("speaks"))
            raise BrokenRuleError(what, certain=True) if needs_keys else blocked("speaks")
        if match := _LAST_WORD.fullmatch(said):
            self.greeting += match[1] if match[1].endswith(b"\n") else b""
        self.eol = next(eol for eol in ("crlf", "lf", "none") if said.endswith(LINE_ENDINGS[eol]))
        if self.eol == "none" and self.dialect.eol != "none":
            self._offer_line_ending(client)

    def _first_word(self, client: ClientConnection) -> bytes:
        if not client.terminal:
            return self.press(client, self.live_word)
        for word in (*QUIZ_MOVES[:2], PICKS[0]):
            if said := self.press(client, word, self.target.timeout / 3):
                self.live_word = word
                return said
        return b""

    def _offer_line_ending(self, client: ClientConnection) -> None:
        """A bare word may come from a client that has yet to learn which ending we use."""
        self._begin_game(client, "lf")
        client.wait(2 * _SHORT_WAIT, lambda: client.has_quit)
        if not client.has_quit and self.press(client, self.live_word).endswith(b"\n"):
            self.eol, self.about_eol = "lf", "It adopts the engine's line ending."
        elif client.has_quit:
            self.about_eol = "It quits at one."
        elif client.terminal:
            self.close()  # The line ending may have put its records out of step.
