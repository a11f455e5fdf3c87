"""The engine under test, with a game on it whenever a case wants one."""

from tetris_suite.core.protocol.dialect import LINE_ENDINGS, Dialect
from tetris_suite.core.protocol.enums import Role
from tetris_suite.interop.check.case import (
    BrokenRuleError,
    CannotRunError,
    InconclusiveError,
    SkipError,
    blocked,
)
from tetris_suite.interop.check.engine import measure
from tetris_suite.interop.check.engine.connections import SHORT_WAIT, Connections, EngineConnection
from tetris_suite.interop.check.engine.extended_client import ExtendedClient
from tetris_suite.interop.check.engine.facts import FactReader
from tetris_suite.interop.check.engine.findings import TOO_FAST, Findings
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.geometry import airborne, top
from tetris_suite.interop.check.engine.handshake import Handshake
from tetris_suite.interop.check.engine.target import RunningEngine

# Each leaves room for the step that is under way, within two minutes and 45 s.
_FULL_SECONDS, _QUICK_SECONDS = 110, 36


class EngineHarness:
    """Its cases share one game for as long as it lasts, as an engine may have only one to give."""

    def __init__(
        self, target: RunningEngine, dialect: Dialect, findings: Findings, is_quick: bool
    ) -> None:
        self.target, self.dialect, self.findings = target, dialect, findings
        self.is_quick = is_quick
        self.links = Connections(target)
        self.periods_kept = 0
        """Time that is kept for later cases."""
        self._handshake: Handshake | None = None
        self._game: Game | None = None
        self._skip_reason: str | None = None
        self._was_begun = False
        self._endings_left = [dialect.eol] if dialect.eol else None

    def traffic(self) -> str:
        return self.links.traffic()

    def close(self) -> None:
        self.links.close()
        self.target.close()

    @property
    def has_time(self) -> bool:
        period = self.findings.period or 1
        limit = _QUICK_SECONDS if self.is_quick else _FULL_SECONDS * max(round(period), 1)
        return (
            self.target.clock.now() < self.findings.started_at + limit - self.periods_kept * period
        )

    def require_time(self) -> None:
        if not self.has_time:
            advice = "Leave out --quick, or give" if self.is_quick else "Give"
            raise SkipError(f"Time ran out first. {advice} the engine a shorter period.")

    def leave(self) -> None:
        """Close our connections, so that the next start from nothing."""
        player = self.links.find(Role.PLAYER)
        if (
            self.findings.has_marker
            and player
            and any(text.startswith(b"WELCOME ") for text in player.stream.texts)
        ):
            player.send(b"BYE\n")  # Or an engine with one room would keep the game for us.
            self.links.wait(SHORT_WAIT, lambda: player.closed)
        self.links.close()
        self.links, self._handshake, self._game = Connections(self.target), None, None

    def watch(self) -> Handshake:
        """A game that shows its board."""
        if self._skip_reason:
            raise SkipError(self._skip_reason)
        self.links.wait(0)
        is_used_up = self._game and self._game.is_used_up
        if not self._handshake or self._handshake.player.closed or is_used_up:
            self._handshake = self._join_game()
        return self._handshake

    def control(self) -> Game:
        """A game in which the engine obeys us."""
        self.require_time()
        if self.findings.deviation("malformed"):
            raise blocked("record-form")
        handshake = self.watch()
        if not self._game:
            if self.findings.eol:
                self._regain_control(handshake, self.findings.eol)
            else:
                self._find_ending(handshake)
            facts = FactReader(self.links, self.dialect, self._join_as_extended())
            self._game = Game(self.links, handshake.player, self.findings, facts.read)
        return self._game

    def play(self) -> Game:
        """Likewise, with its gravity timed."""
        game = self.control()
        measure.first_period(game)
        return game

    def seat(self, role: Role) -> EngineConnection | None:
        """Our connection for this role, made now if need be; None if the engine takes no more."""
        if role == Role.SPECTATOR:
            self.seat(Role.CHOOSER)
        if link := self.links.find(role):
            return link
        try:
            link = self._connect(role)
        except OSError:
            return None
        # Let it be seated before anyone else arrives.
        waiter = self._game or self.links
        waiter.wait(SHORT_WAIT, lambda: link.stream.cells or link.closed)
        return link

    def _connect(self, role: str) -> EngineConnection:
        link = self.links.connect(role)
        self.findings.streams.append((role, link.stream))
        if greeting := self.dialect.greeting_for(role):
            link.send(greeting + self.dialect.line_ending)
        return link

    def _join_game(self) -> Handshake:
        findings = self.findings
        is_first = not findings.streams
        self.leave()
        if not is_first and not self.target.is_spawned:
            self.links.wait(SHORT_WAIT)  # For the engine to see that our seats are free.
        self.target.restart()
        try:
            handshake = Handshake(self.links, player := self._connect(Role.PLAYER))
        except OSError as error:
            if is_first:
                raise CannotRunError(
                    f"cannot connect to {self.target}: {error.strerror or error}. "
                    "Start the engine first, or give its command with --cmd."
                ) from None
            raise self._lost("The engine has stopped listening.") from None
        if not handshake.starts_alone(is_expected=not findings.needs_both_seats):
            findings.needs_both_seats |= is_first
            findings.has_marker |= player.stream.has_marker
            self._join_as_extended()  # It may be waiting for a password.
            self.seat(Role.CHOOSER)
        try:
            handshake.await_board()
        except BrokenRuleError:
            if not is_first:
                raise self._lost("The engine gave no second game.") from None
            self._skip_reason = "The engine shows no board."
            raise
        findings.has_marker = player.stream.has_marker
        findings.grid.ceiling = max(findings.grid.ceiling, top(player.stream.cells))
        self._was_begun = player.stream.cells != airborne(player.stream.cells)
        if is_first and not findings.needs_both_seats and not handshake.is_under_way():
            self.seat(Role.CHOOSER)
            findings.needs_both_seats = handshake.is_under_way()
        elif findings.needs_both_seats:
            self.seat(Role.CHOOSER)
        return handshake

    def _join_as_extended(self) -> ExtendedClient | None:
        """A spectator is told the score and the offers, which the quiz protocol does not carry."""
        if not self.findings.has_marker:
            return None
        try:
            client = ExtendedClient(self.links, "observer", self.findings)
        except BrokenRuleError:
            return None
        if client.hello(f"role={Role.SPECTATOR}") == "bad-password":
            raise CannotRunError("the engine wants a password. Start it without one.")
        if "WELCOME" not in client.latest:
            client.link.close()
            return None
        self.findings.welcome = client.latest["WELCOME"]
        return client

    def _find_ending(self, handshake: Handshake) -> None:
        """Its own ending is tried first, as any other may make it disconnect."""
        if handshake.is_too_fast():
            self._skip_reason = TOO_FAST
            raise SkipError(TOO_FAST)
        if self._endings_left is None:
            own = handshake.await_line_ending()
            self._endings_left = sorted(LINE_ENDINGS, key=lambda eol: eol != own)
        while self._endings_left:
            if handshake.obeys(self._endings_left[0]):
                self.findings.eol = self._endings_left[0]
                return
            del self._endings_left[0]
            if handshake.player.closed:
                break
        if self._endings_left and self.target.is_spawned:
            raise InconclusiveError("the engine disconnected at our first word")
        if self._was_begun and not self.target.is_spawned:
            raise CannotRunError(
                f"the game at {self.target} is under way and does not obey us, so its player's "
                "seat may be taken. Restart the engine, or give its command with --cmd."
            )
        self._skip_reason = "The engine obeys no word."
        if handshake.player.closed:
            raise BrokenRuleError("It closed the connection before any word had moved the piece.")
        raise BrokenRuleError(
            "Neither LEFT nor RIGHT moved the first client's piece.", certain=True
        )

    def _regain_control(self, handshake: Handshake, eol: str) -> None:
        try:
            if handshake.obeys(eol):
                return
        except InconclusiveError:
            pass
        if not self.target.is_spawned:
            raise self._lost("The engine did not give the player's seat again.")
        self._handshake = None
        raise InconclusiveError("a fresh engine did not obey")

    def _lost(self, why: str) -> SkipError:
        hint = "" if self.target.is_spawned else " With --cmd, a fresh one is started."
        self._skip_reason = why + hint
        return SkipError(self._skip_reason)
