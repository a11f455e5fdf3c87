"""The client under test, which is started again whenever it has quit.

Before any case can send a diff, the harness has to know which line ending the client takes, as a
strict client quits at the wrong one. So it first presses a key, and copies the ending of the word
that comes back. If no key sends a word, the client may be waiting for a game, and is sent a piece
with each ending in turn. Whatever came before the first word is the client's greeting.

A case then asks for the client in the state that it needs: `playing`, `fresh` or `choosing`.
"""

import re
from dataclasses import replace

from tetris_suite.core.protocol.dialect import LINE_ENDINGS, LINE_FIELDS, TEXT_LINES, Dialect, fill
from tetris_suite.core.protocol.enums import ROLES, Role, Word
from tetris_suite.core.protocol.messages import QUIZ_WORDS
from tetris_suite.interop.check.case import BlockedError, BrokenRuleError, CannotRunError, SkipError
from tetris_suite.interop.check.client.connection import ClientConnection
from tetris_suite.interop.check.client.target import ClientTarget
from tetris_suite.interop.check.evidence import Picture, transcript

KEYS = dict(zip(QUIZ_WORDS, "zx/'123", strict=True))
"""The quiz gives each word this key."""
SQUARE: Picture = {(4, 18): "#", (5, 18): "#", (4, 17): "#", (5, 17): "#"}

_ENDS_IN_WORDS = re.compile(
    rb"(?P<before>.*?)((?:%s)(\r?\n|))+" % "|".join(QUIZ_WORDS).encode(), re.DOTALL
)
_SHORT_WAIT = 0.15
_TIME_TO_SET_UP_TERMINAL = 1.5


class ClientHarness:
    """A harness has the current run of the client, and all that has been learnt of it so far."""

    def __init__(self, target: ClientTarget, dialect: Dialect) -> None:
        self.target = target
        self.dialect = dialect
        self.eol: str | None = None
        self.about_eol = ""
        """This sentence says more of how the client treats a line ending."""
        self.bottom_row: int | None = None
        self.greeting = b""
        self.unasked = b""
        """The client sent these bytes while, as far as we know, no key was being pressed."""
        self.live_word: str = Word.LEFT
        """This word's key is known to work."""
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
        """Return the client of an earlier case if it is still there, or else start a new one."""
        if self._skip_reason:
            raise SkipError(self._skip_reason)
        if self._client and not self._client.await_quit(seconds=0):
            return self._client
        self.close()
        client = self.target.accept()
        if client is None:
            self._skip_reason = "The client did not connect again."
            raise SkipError(self._skip_reason)
        self._client = client
        terminal = client.terminal
        if terminal:
            # Keys that come before it has set up its terminal may be thrown away.
            client.wait(
                _TIME_TO_SET_UP_TERMINAL,
                until=lambda: not terminal.waits_for_enter or client.has_quit,
            )
        client.wait(_SHORT_WAIT)
        return client

    def fresh(self) -> ClientConnection:
        """Return a client whose line ending is known, and which has been sent nothing."""
        self._learn_line_ending()
        return self._restart()

    def playing(self, needs_keys: bool = False) -> ClientConnection:
        """Return a client that has been sent a piece.

        If no key sends a word, a case that `needs_keys` fails, and any other is skipped.
        """
        self._learn_line_ending(needs_keys)
        client = self.connected()
        if not client.board:
            self._begin_game(client, self.eol or "lf")
        return client

    def choosing(self) -> ClientConnection:
        """Return a new client, told that it is the chooser in the words that some engines use."""
        self.close()
        client = self.playing()
        if self.eol != "none":
            templates = TEXT_LINES | dict(self.dialect.lines)
            values = dict.fromkeys(LINE_FIELDS, "1")
            values |= {"role": self.dialect.role_word(Role.CHOOSER), "shape": "#"}
            values |= {"one": "#", "two": "+", "three": "$"}
            for name in ("welcome", "offer"):
                client.wire.send(self.line(fill(templates[name], values).encode()))
        client.wait(_SHORT_WAIT)
        return client

    def line(self, data: bytes) -> bytes:
        """End a line as the client does. After WELCOME, that is always with LF."""
        if self._client and self._client.role:
            return data + b"\n"
        return data + LINE_ENDINGS[self.eol or "lf"]

    def press(self, client: ClientConnection, word: str, seconds: float | None = None) -> bytes:
        """Press this word's key, and return what the client sends."""
        keys = [KEYS[word]]
        if client.terminal and KEYS[word].isalpha():
            keys.append(KEYS[word].upper())  # The quiz prints the keys in capitals.
        for key in keys:
            self.unasked += client.heard
            client.heard.clear()
            self.pressed.append(key)
            self.target.press(client, key, word)
            if client.wait(seconds or self.target.timeout, lambda: client.heard or client.has_quit):
                break
        client.wait(_SHORT_WAIT, until=lambda: self.eol and client.heard.endswith(b"\n"))
        client.await_idle()  # It may send more than the one word.
        said = bytes(client.heard)
        client.heard.clear()
        return said

    def survives(self, client: ClientConnection) -> bool:
        """Tell whether the client plays on. A word after our last bytes shows that it read them."""
        if client.await_quit(_SHORT_WAIT):
            return False
        if client.terminal is None:
            return not client.await_quit(2 * _SHORT_WAIT)
        said = self.press(client, self.live_word)
        return bool(said) and not client.has_quit

    def require_alive(self, client: ClientConnection, what: str) -> None:
        """Fail the case unless the client has survived `what` it was last sent."""
        if self.survives(client):
            return
        if client.has_quit:
            raise BrokenRuleError(f"It quit at {what}.")
        raise BrokenRuleError(f"It froze at {what}.")

    def learnt_dialect(self) -> Dialect:
        """Return the dialect that was given, with all that has been learnt of the client's."""
        greeting = self.greeting.decode("latin-1").strip()
        is_usable = greeting.isascii() and greeting.isprintable() and "{" not in greeting
        roles: dict[str, str] = {}
        role_word = re.search(f"{Role.PLAYER}|{Role.CHOOSER}", greeting, re.IGNORECASE)
        if role_word:
            greeting = greeting.replace(role_word.group(), "{role}")
            if role_word.group().isupper():
                roles = {role.value: role.upper() for role in ROLES}
        if not is_usable:
            greeting = ""
        return replace(
            self.dialect,
            eol=self.eol or self.dialect.eol,
            bottom_row=self.bottom_row or self.dialect.bottom_row,
            greeting=self.dialect.greeting or greeting or None,
            roles={**roles, **self.dialect.roles},
        )

    def flags(self) -> list[str]:
        """Return the options with which our engine suits this client."""
        dialect = self.learnt_dialect()
        flags = []
        if dialect.eol not in (None, "lf"):
            flags += ["--eol", str(dialect.eol)]
        if dialect.bottom_row not in (None, 1):
            flags += ["--bottom-row", str(dialect.bottom_row)]
        return flags

    def _restart(self) -> ClientConnection:
        self.close()
        client = self.connected()
        client.heard.clear()
        return client

    def _begin_game(self, client: ClientConnection, eol: str) -> None:
        client.wire.send(client.diff_to(SQUARE) + LINE_ENDINGS[eol])
        client.wait(_SHORT_WAIT)

    def _learn_line_ending(self, needs_keys: bool = False) -> None:
        if self.eol:
            return
        client = self.connected()
        said = bytes(client.heard)
        has_pressed_early = client.terminal is None and _ENDS_IN_WORDS.fullmatch(said)
        if not has_pressed_early:
            self.greeting = said
            said = self._first_word(client)
        if not said and not client.has_quit:
            client, said = self._first_word_in_a_game(client)
        if not said:
            raise self._silence(client, needs_keys)

        words = _ENDS_IN_WORDS.fullmatch(said)
        if words and words["before"].endswith(b"\n"):
            self.greeting += words["before"]  # It greets only at its first key.
        if said.endswith(b"\r\n"):
            self.eol = "crlf"
        elif said.endswith(b"\n"):
            self.eol = "lf"
        else:
            self.eol = "none"
            if self.dialect.eol != "none":
                self._offer_line_ending(client)

    def _first_word(self, client: ClientConnection) -> bytes:
        """Press keys until one sends something. The client may have been started as a chooser."""
        if client.terminal is None:
            return self.press(client, self.live_word)
        for word in (Word.LEFT, Word.RIGHT, Word.ONE):
            said = self.press(client, word, seconds=self.target.timeout / 3)
            if said:
                self.live_word = word
                return said
        return b""

    def _first_word_in_a_game(self, client: ClientConnection) -> tuple[ClientConnection, bytes]:
        """Send a piece with each likely line ending, until a key works. This may restart it."""
        endings = [self.dialect.eol] if self.dialect.eol else ["none", "lf", "crlf"]
        for eol in endings:
            if eol == "crlf" and client.board and client.terminal:
                client = self._restart()  # The bare LF may have confused it.
            self._begin_game(client, eol)
            said = self._first_word(client)
            if said:
                return client, said
        return client, b""

    def _silence(self, client: ClientConnection, needs_keys: bool) -> Exception:
        """Give up on a client that has sent no word, and return the error that ends this case."""
        if client.terminal is None and not client.has_quit:
            advice = "Press the keys that are asked for."
            return CannotRunError(f"no word came from the client. {advice}")
        self._skip_reason = str(BlockedError("speaks"))
        if not needs_keys:
            return BlockedError("speaks")
        what = "It quit before sending a word." if client.has_quit else "No key sent a word."
        keys = " ".join(self.pressed) or "none"
        return BrokenRuleError(f"{what} Keys pressed: {keys}", certain=True)

    def _offer_line_ending(self, client: ClientConnection) -> None:
        """Try an LF on a client that sent a bare word. It may be waiting to see our ending."""
        self._begin_game(client, "lf")
        client.await_quit(2 * _SHORT_WAIT)
        if not client.has_quit and self.press(client, self.live_word).endswith(b"\n"):
            self.eol = "lf"
            self.about_eol = "It adopts the engine's line ending."
        elif client.has_quit:
            self.about_eol = "It quits at one."
        elif client.terminal:
            self.close()  # The line ending may have put its records out of step.
