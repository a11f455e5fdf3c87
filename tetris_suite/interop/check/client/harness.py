"""The client under test, which is started again whenever it has quit.

The harness first presses a key, and notes the ending of the word that comes back. If no key sends a
word, the client may be waiting for a game, and is sent a piece with each ending in turn. Whatever
came before the first word is the client's greeting.

Before any case can send a diff, the harness has to know which line ending the client takes, as a
strict client quits at the wrong one. That is usually the ending of its words, but need not be, so
each is tried until the client draws.

A case then asks for the client in the state that it needs: `typing`, `playing`, `fresh` or
`choosing`. A run that was sent what the client's dialect need not have is closed at once, so that
no case is blamed for how it ended.
"""

import re
from dataclasses import replace

from tetris_suite.core.protocol.client_decoder import ClientDecoder
from tetris_suite.core.protocol.dialect import LINE_ENDINGS, LINE_FIELDS, TEXT_LINES, Dialect, fill
from tetris_suite.core.protocol.enums import ROLES, Role, Word
from tetris_suite.core.protocol.messages import QUIZ_WORDS, Command
from tetris_suite.interop.check.case import BlockedError, BrokenRuleError, CannotRunError, SkipError
from tetris_suite.interop.check.client.connection import ClientConnection
from tetris_suite.interop.check.client.screen_compare import FIRST, SECOND, draw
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
        self.word_ending: str | None = None
        self.adopts_ending = False
        """Its words have no ending until it has seen the engine's."""
        self.eol: str | None = None
        """The client's diffs are sent with this ending."""
        self.bottom_row: int | None = None
        self.greeting = b""
        self.unasked = b""
        """The client sent these bytes while, as far as we know, no key was being pressed."""
        self.live_word: str = Word.LEFT
        """This word's key is known to work."""
        self.pressed: list[str] = []
        self.has_other_keys: bool | None = None
        """It sends LEFT for some other key than the quiz's. This is None until they are tried."""
        self.ignores_marker = False
        self.causes: dict[str, str] = {}
        """For each kind of fault that many cases could meet, this has the first that did."""
        self.client: ClientConnection | None = None
        self._needs_a_game = False
        self._has_tried_endings = False
        self._skip_reason: SkipError | None = None

    def traffic(self) -> str:
        return transcript(self.client.wire.chunks if self.client else [])

    def close(self) -> None:
        """End this run of the client. The next case that needs one starts another."""
        if self.client:
            self.client.close()
            self.client = None

    def connected(self) -> ClientConnection:
        """Return the client of an earlier case if it is still there, or else start a new one."""
        if self._skip_reason:
            raise self._skip_reason
        if self.client and not self.client.is_spoilt and not self.client.await_quit(seconds=0):
            return self.client
        self.close()
        client = self.target.accept()
        if client is None:
            self._skip_reason = SkipError("The client did not connect again.")
            raise self._skip_reason
        self.client = client
        client.eol = self.eol or "lf"
        terminal = client.terminal
        if terminal:
            # Keys that come before it has set up its terminal may be thrown away.
            client.wait(
                _TIME_TO_SET_UP_TERMINAL,
                until=lambda: not terminal.waits_for_enter or client.has_quit,
            )
        client.wait(_SHORT_WAIT)
        return client

    def typing(self, needs_keys: bool = False) -> ClientConnection:
        """Return a client that takes keys. It is sent a piece only if it needs one for that.

        If no key sends a word, a case that `needs_keys` fails, and any other is skipped.
        """
        self._learn_word_ending(needs_keys)
        return self._in_a_game() if self._needs_a_game else self.connected()

    def fresh(self) -> ClientConnection:
        """Return a client whose line ending is known, and which has been sent nothing."""
        self._learn_diff_ending()
        return self._restart()

    def playing(self) -> ClientConnection:
        """Return a client that has been sent a piece."""
        self._learn_diff_ending()
        return self._in_a_game()

    def choosing(self) -> ClientConnection:
        """Return a new client, told that it is the chooser in the words that some engines use."""
        client = self.fresh()
        self._begin_game(client, client.eol)
        if self.eol != "none":
            templates = TEXT_LINES | dict(self.dialect.lines)
            values = dict.fromkeys(LINE_FIELDS, "1")
            values |= {"role": self.dialect.role_word(Role.CHOOSER), "shape": "#"}
            values |= {"one": "#", "two": "+", "three": "$"}
            for name in ("welcome", "offer"):
                client.wire.send(client.line(fill(templates[name], values).encode()))
        client.wait(_SHORT_WAIT)
        return client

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
        client.wait(_SHORT_WAIT, until=lambda: self.word_ending and client.heard.endswith(b"\n"))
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
        client.is_spoilt = True
        raise BrokenRuleError(f"After {what}, its keys sent no more words.")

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
        if self.needs_dialect_file:
            flags += ["--dialect", "FILE"]
        return flags

    @property
    def needs_dialect_file(self) -> bool:
        """Our engine would refuse the client's greeting, or lose the word that follows it."""
        messages = ClientDecoder(Dialect()).feed(self.greeting + b"LEFT\n")
        return messages[-1:] != [Command(Word.LEFT)]

    def _restart(self) -> ClientConnection:
        self.close()
        client = self.connected()
        client.heard.clear()
        return client

    def _in_a_game(self) -> ClientConnection:
        client = self.connected()
        if not client.board:
            self._begin_game(client, self.eol or "lf")
        return client

    def _begin_game(self, client: ClientConnection, eol: str) -> None:
        client.eol = eol
        client.wire.send(client.line(client.diff_to(SQUARE)))
        client.wait(_SHORT_WAIT)

    def _learn_diff_ending(self) -> None:
        """Find an ending with which the client draws, or else the one that gets furthest."""
        self._learn_word_ending()
        if self._has_tried_endings:
            return
        self._has_tried_endings = True
        if self.connected().terminal is None:
            return
        boards = (FIRST, SECOND, FIRST)
        progress = {}
        for eol in dict.fromkeys((self.eol, *LINE_ENDINGS)):
            self.eol = eol
            client = self._in_a_game()
            drawn = 0
            while drawn < len(boards) and draw(client, boards[drawn]):
                drawn += 1
            has_ended = client.has_quit or client.has_crashed
            if drawn == len(boards) and not has_ended:
                return
            # A client that crashes at a diff has at least seen where it ends.
            progress[eol] = (drawn, has_ended)
            self.close()
        self.eol = max(progress, key=lambda eol: progress[eol])

    def _learn_word_ending(self, needs_keys: bool = False) -> None:
        if self.word_ending:
            return
        client = self.connected()
        said = bytes(client.heard)
        has_pressed_early = client.terminal is None and _ENDS_IN_WORDS.fullmatch(said)
        if not has_pressed_early:
            self.greeting = said
            said = self._first_word(client)
        if not said and not client.has_quit:
            self._needs_a_game = True
            client, said = self._first_word_in_a_game(client)
        if not said:
            raise self._silence(client, needs_keys)

        words = _ENDS_IN_WORDS.fullmatch(said)
        if words and words["before"].endswith(b"\n"):
            self.greeting += words["before"]  # It greets only at its first key.
        # An ending that woke the client is one that it takes. Any bytes at all may have woken it.
        woken_by = client.eol if self._needs_a_game and client.eol != "none" else None
        if said.endswith(b"\r\n"):
            self.word_ending = "crlf"
        elif said.endswith(b"\n"):
            self.word_ending = "lf"
        else:
            self.word_ending = "none"
            if self.dialect.eol != "none":
                self._offer_line_ending(client)
        self.eol = self.dialect.eol or woken_by or self.word_ending
        client.eol = self.eol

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
        self._skip_reason = BlockedError("speaks")
        if not needs_keys:
            return self._skip_reason
        what = "It quit before sending a word." if client.has_quit else "No key sent a word."
        keys = " ".join(self.pressed) or "none"
        return BrokenRuleError(f"{what} Keys pressed: {keys}", certain=True)

    def _offer_line_ending(self, client: ClientConnection) -> None:
        """Try an LF on a client that sent a bare word. It may be waiting to see our ending."""
        self._begin_game(client, "lf")
        client.await_quit(2 * _SHORT_WAIT)
        if not client.has_quit and self.press(client, self.live_word).endswith(b"\n"):
            self.word_ending = "lf"
            self.adopts_ending = True
        elif client.terminal:
            self.close()  # The line ending may have put its records out of step.
