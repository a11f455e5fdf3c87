"""The engine under test, with a game on it whenever a case wants one.

A case asks for as much as it needs: `watch` for a game that shows its board, `control` for one that
obeys us, or `play` for one whose gravity has been timed as well. Cases share one game for as long
as it lasts, because an engine that we did not start may have only one to give.

If the engine cannot give that much, the first case to ask fails or is skipped. The reason is kept,
and every later case is skipped with it at once.
"""

from contextlib import suppress

from tetris_suite.core.protocol.dialect import LINE_ENDINGS, Dialect
from tetris_suite.core.protocol.enums import ErrorCode, Role
from tetris_suite.interop.check.case import (
    BlockedError,
    BrokenRuleError,
    CannotRunError,
    InconclusiveError,
    SkipError,
)
from tetris_suite.interop.check.engine import measure
from tetris_suite.interop.check.engine.decoder import Deviation
from tetris_suite.interop.check.engine.extended_client import ExtendedClient
from tetris_suite.interop.check.engine.facts import FactReader
from tetris_suite.interop.check.engine.findings import TOO_FAST, Findings
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import airborne, top
from tetris_suite.interop.check.engine.handshake import Handshake
from tetris_suite.interop.check.engine.target import SHORT_WAIT, GameLink, GameLinks, RunningEngine

OBSERVER = "observer"
"""This names our spectator in the extended protocol, beside a game in the quiz protocol."""

# A check has two minutes, or 45 s with --quick. These leave room for the step that is under way.
_FULL_SECONDS = 110
_QUICK_SECONDS = 36


class EngineHarness:
    """A harness is one copy of the engine, and our game on it. Every engine case is given one."""

    def __init__(
        self, target: RunningEngine, dialect: Dialect, findings: Findings, is_quick: bool
    ) -> None:
        self.target = target
        self.dialect = dialect
        self.findings = findings
        self.is_quick = is_quick
        self.links = GameLinks(target)
        self.periods_kept = 0
        """This much of the check's time is kept for later cases."""
        self._started_at = self.links.now()
        self._handshake: Handshake | None = None
        self._game: FollowedGame | None = None
        self._skip_reason: str | None = None
        self._joined_in_mid_game = False
        self._endings_to_try = [dialect.eol] if dialect.eol else None

    def another(self) -> "EngineHarness | None":
        """Return a harness for a second copy of the engine, with the same findings and deadline."""
        target = self.target.another()
        if target is None:
            return None
        other = EngineHarness(target, self.dialect, self.findings, is_quick=self.is_quick)
        other._started_at = self._started_at
        return other

    def traffic(self) -> str:
        """Return the last bytes of this game, as a failure shows them."""
        return self.links.traffic()

    def close(self) -> None:
        """Close our connections, and end the engine if we started it."""
        self.links.close()
        self.target.close()

    @property
    def has_time(self) -> bool:
        """Return whether the check has time left. A full check gives slow gravity more."""
        period = self.findings.period or 1
        limit = _QUICK_SECONDS if self.is_quick else _FULL_SECONDS * max(round(period), 1)
        return self.links.now() < self._started_at + limit - self.periods_kept * period

    def require_time(self) -> None:
        """Skip the case if the check has no time left."""
        if not self.has_time:
            advice = "Leave out --quick, or give" if self.is_quick else "Give"
            raise SkipError(f"Time ran out first. {advice} the engine a shorter period.")

    @property
    def has_connected(self) -> bool:
        """Return whether any case has joined a game. With --only, any case may be the first."""
        return bool(self.findings.streams)

    def watch(self) -> Handshake:
        """Return the handshake of a game that shows its board."""
        if self._skip_reason:
            raise SkipError(self._skip_reason)
        self.links.wait(0)
        is_used_up = self._game and self._game.is_used_up
        if not self._handshake or self._handshake.player.closed or is_used_up:
            self._handshake = self._join_game()
        return self._handshake

    def control(self) -> FollowedGame:
        """Return a game in which the engine obeys us."""
        self.require_time()
        if self.findings.line_with(Deviation.MALFORMED):
            raise BlockedError("record-form")
        handshake = self.watch()
        if not self._game:
            if self.findings.eol:
                self._regain_control(handshake, self.findings.eol)
            else:
                self.findings.eol = self._find_line_ending(handshake)
            facts = FactReader(self.links, self.dialect, self._join_as_observer())
            self._game = FollowedGame(self.links, handshake.player, self.findings, facts.read)
        return self._game

    def play(self) -> FollowedGame:
        """Return a game in which the engine obeys us, and whose gravity has been timed."""
        game = self.control()
        measure.first_period(game)
        return game

    def seat(self, role: Role) -> GameLink | None:
        """Return our link for this role, made now if need be. Return None if it is refused."""
        if role == Role.SPECTATOR:  # The quiz protocol gives seats in order of arrival.
            self.seat(Role.CHOOSER)
        if link := self.links.find(role):
            return link
        try:
            link = self._connect(role)
        except OSError:
            return None
        # Let it be seated before anyone else arrives.
        waiter = self._game or self.links
        waiter.wait(SHORT_WAIT, link.has_board_or_closed)
        return link

    def leave(self) -> None:
        """Close our connections, so that the next ones start from nothing."""
        player = self.links.find(Role.PLAYER)
        if player and self.findings.has_marker and _was_welcomed(player):
            player.send(b"BYE\n")  # Otherwise an engine with one room keeps the game for us.
            self.links.wait(SHORT_WAIT, lambda: player.closed)
        self.links.close()
        self.links = GameLinks(self.target)
        self._handshake = None
        self._game = None

    # Joining a game

    def _connect(self, role: str) -> GameLink:
        link = self.links.connect(role)
        self.findings.streams.append((role, link.stream))
        if greeting := self.dialect.greeting_for(role):
            link.send(greeting + self.dialect.line_ending)
        return link

    def _join_game(self) -> Handshake:
        """Leave any game that we have, and join a new one as far as its first board."""
        findings = self.findings
        is_first = not self.has_connected
        player = self._connect_afresh(is_first)
        handshake = Handshake(self.links, player)
        if not handshake.starts_alone(is_expected=not findings.needs_both_seats):
            findings.needs_both_seats |= is_first
            findings.has_marker |= player.stream.has_marker
            self._join_as_observer()  # This finds out whether it is waiting for a password.
            self.seat(Role.CHOOSER)
        try:
            handshake.await_board()
        except BrokenRuleError:
            if not is_first:
                raise self._lost("The engine gave no second game.") from None
            self._skip_reason = "The engine shows no board."
            raise
        board = player.stream.cells
        findings.has_marker = player.stream.has_marker
        findings.grid.ceiling = max(findings.grid.ceiling, top(board))
        self._joined_in_mid_game = board != airborne(board)
        if findings.needs_both_seats:
            self.seat(Role.CHOOSER)
        elif is_first and not handshake.is_under_way():
            self.seat(Role.CHOOSER)
            findings.needs_both_seats = handshake.is_under_way()
        return handshake

    def _connect_afresh(self, is_first: bool) -> GameLink:
        self.leave()
        if not is_first and not self.target.is_spawned:
            self.links.wait(SHORT_WAIT)  # The engine has to see that our seats are free.
        self.target.restart()
        try:
            return self._connect(Role.PLAYER)
        except OSError as error:
            if is_first:
                raise CannotRunError(
                    f"cannot connect to {self.target}: {error.strerror or error}. "
                    "Start the engine first, or give its command with --cmd."
                ) from None
            raise self._lost("The engine has stopped listening.") from None

    def _join_as_observer(self) -> ExtendedClient | None:
        """Join as a spectator if the engine has the extended protocol, to be told the facts."""
        if not self.findings.has_marker:
            return None
        try:
            client = ExtendedClient(self.links, OBSERVER, self.findings)
        except BrokenRuleError:
            return None
        if client.hello(f"role={Role.SPECTATOR}") == ErrorCode.BAD_PASSWORD:
            raise CannotRunError("the engine wants a password. Start it without one.")
        if "WELCOME" not in client.latest:
            client.link.close()
            return None
        self.findings.welcome = client.latest["WELCOME"]
        return client

    # Getting the engine to obey

    def _find_line_ending(self, handshake: Handshake) -> str:
        """Return the name of a line ending with which our words are obeyed."""
        if handshake.is_too_fast():
            self._skip_reason = TOO_FAST
            raise SkipError(TOO_FAST)
        if self._endings_to_try is None:
            # The engine's own ending goes first, as any other may make it disconnect.
            own = handshake.await_line_ending()
            others = [eol for eol in LINE_ENDINGS if eol != own]
            self._endings_to_try = [own, *others]
        while self._endings_to_try:
            if handshake.obeys(self._endings_to_try[0]):
                return self._endings_to_try[0]
            del self._endings_to_try[0]
            if handshake.player.closed:
                break
        raise self._not_obeyed(handshake)

    def _not_obeyed(self, handshake: Handshake) -> Exception:
        """Return the error for a first game in which no word has moved the piece."""
        if self._endings_to_try and self.target.is_spawned:
            return InconclusiveError("the engine disconnected at our first word")
        if self._joined_in_mid_game and not self.target.is_spawned:
            return CannotRunError(
                f"the game at {self.target} is under way and does not obey us, so its player's "
                "seat may be taken. Restart the engine, or give its command with --cmd."
            )
        self._skip_reason = "The engine obeys no word."
        if handshake.player.closed:
            return BrokenRuleError("It closed the connection before any word had moved the piece.")
        what = "Neither LEFT nor RIGHT moved the first client's piece."
        return BrokenRuleError(what, certain=True)

    def _regain_control(self, handshake: Handshake, eol: str) -> None:
        """Make sure that a later game obeys us as the first one did."""
        with suppress(InconclusiveError):
            if handshake.obeys(eol):
                return
        if not self.target.is_spawned:
            raise self._lost("The engine did not give the player's seat again.")
        self._handshake = None
        raise InconclusiveError("a fresh engine did not obey")

    def _lost(self, why: str) -> SkipError:
        """Return the error that skips this case, and keep its reason for all later cases."""
        if not self.target.is_spawned:
            why += " With --cmd, a fresh one is started."
        self._skip_reason = why
        return SkipError(why)


def _was_welcomed(link: GameLink) -> bool:
    return any(text.startswith(b"WELCOME ") for text in link.stream.texts)
