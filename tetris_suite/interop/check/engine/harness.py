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
from tetris_suite.interop.check.engine.extended_client import ExtendedClient
from tetris_suite.interop.check.engine.facts import FactReader
from tetris_suite.interop.check.engine.findings import TOO_FAST, Findings
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import airborne, top
from tetris_suite.interop.check.engine.handshake import Handshake, malformed
from tetris_suite.interop.check.engine.target import SHORT_WAIT, GameLink, GameLinks, RunningEngine

OBSERVER = "observer"
"""This names our spectator in the extended protocol, beside a game in the quiz protocol."""

# These times leave room for the step that is under way.
_LONGEST_SECONDS = 260
"""Only a busy machine needs this long. It is under the matrix's limit for a check."""
_USUAL_SECONDS = 110
"""After this long, nothing is played that the verdict can do without."""
_QUICK_SECONDS = 36

_TIMES_TOO_FAST_TO_FAIL = 3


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
        self._skip_reason: SkipError | None = None
        self._joined_in_mid_game = False
        self._has_seen_it_fall = False
        self._times_too_fast = 0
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
        """Return whether the check has time left."""
        return self._is_within(_LONGEST_SECONDS)

    @property
    def has_spare_time(self) -> bool:
        """Return whether there is time for a closer look than the verdict needs."""
        return not self.is_quick and self._is_within(_USUAL_SECONDS)

    def _is_within(self, seconds: float) -> bool:
        period = self.findings.period or 1
        limit = _QUICK_SECONDS if self.is_quick else seconds * max(round(period), 1)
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
            raise self._skip_reason
        self.links.wait(0)
        is_used_up = self._game and self._game.is_used_up
        if not self._handshake or self._handshake.player.closed or is_used_up:
            self._handshake = self._join_game()
        return self._handshake

    def watch_it_fall(self) -> Handshake:
        """Return the handshake of a game whose diffs show a piece that could be followed."""
        handshake = self.watch()
        if self.findings.eol or self._has_seen_it_fall:
            return handshake
        if fault := handshake.rises():
            raise self._failed("gravity", fault)
        if fault := handshake.never_erases():
            raise self._failed("erases", fault)
        if handshake.player.stream.is_malformed:
            raise self._failed("record-form", malformed(self.links, handshake.player.stream))
        self._has_seen_it_fall = True
        return handshake

    def control(self) -> FollowedGame:
        """Return a game in which the engine obeys us."""
        self.require_time()
        if "record-form" in self.findings.faults:
            raise BlockedError("record-form")
        handshake = self.watch_it_fall()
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
        if self._game:
            self._game.suspect(f"{role}-sees", f"After the {role} had connected")
        try:
            link = self._connect(role)
        except OSError:
            return None
        # Let it be seated before anyone else arrives.
        waiter = self._game or self.links
        waiter.wait(SHORT_WAIT, link.has_board_or_closed)
        return link

    def has_stopped(self) -> bool:
        """Return whether the engine has exited or crashed, once it has hung up on our player."""
        if self.target.is_spawned:
            return self.links.breakdown() is not None
        self.links.wait(SHORT_WAIT)
        try:
            self.target.connect().close()
        except OSError:
            return True
        return False

    def leave(self) -> None:
        """Close our connections, so that the next ones start from nothing."""
        player = self.links.find(Role.PLAYER)
        if player and self.findings.has_marker and player.stream.is_extended:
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
        except BrokenRuleError as fault:
            if is_first:
                case = "record-form" if player.stream.is_malformed else "speaks"
                raise self._failed(case, fault) from None
            if self.target.is_spawned and self.links.breakdown():
                raise self._failed("game-goes-on", fault) from None
            raise self._lost("The engine gave no second game.") from None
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
            self._times_too_fast += 1  # An engine that has stalled may catch up once or twice.
            if self._times_too_fast < _TIMES_TOO_FAST_TO_FAIL:
                raise InconclusiveError("the piece fell too fast")
            raise self._failed("gravity", BrokenRuleError(TOO_FAST))
        if self.target.is_spawned and not handshake.has_piece_in_air():
            what = "Its pieces land too fast to be steered: none was ever seen in the air."
            raise self._failed("gravity", BrokenRuleError(what))
        if self._endings_to_try is None:
            # The engine's own ending goes first, as any other may make it disconnect.
            own = handshake.await_line_ending()
            others = [eol for eol in LINE_ENDINGS if eol != own]
            self._endings_to_try = [own, *others]
        while self._endings_to_try:
            if handshake.obeys(self._endings_to_try[0]):
                return self._endings_to_try[0]
            del self._endings_to_try[0]
            self.findings.ignored_words = self.findings.ignored_words or self.links.traffic()
            if handshake.player.closed:
                break
        raise self._not_obeyed(handshake)

    def _not_obeyed(self, handshake: Handshake) -> Exception:
        """Return the error for a first game in which no word has moved the piece."""
        if self._endings_to_try and self.target.is_spawned and not self.links.breakdown():
            return InconclusiveError("the engine disconnected at our first word")
        if self._joined_in_mid_game and not self.target.is_spawned:
            return CannotRunError(
                f"the game at {self.target} is under way and does not obey us, so its player's "
                "seat may be taken. Restart the engine, or give its command with --cmd."
            )
        if handshake.has_stood_still and not handshake.player.closed:
            what = "After its first board it sent no change, for gravity or for a word."
            return self._failed("gravity", BrokenRuleError(what))
        what = "Neither LEFT nor RIGHT moved the first client's piece."
        if handshake.player.closed:
            what = "It closed the connection before any word had moved the piece."
        return self._failed("obeys", BrokenRuleError(what, traffic=self.findings.ignored_words))

    def _regain_control(self, handshake: Handshake, eol: str) -> None:
        """Make sure that a later game obeys us as the first one did."""
        with suppress(InconclusiveError):
            if handshake.obeys(eol):
                return
        if not self.target.is_spawned:
            raise self._lost("The engine did not give the player's seat again.")
        self._handshake = None
        raise InconclusiveError("a fresh engine did not obey")

    def _failed(self, case: str, fault: BrokenRuleError) -> SkipError:
        """Fail a case that all others rest on, and return the error that skips them."""
        fault.traffic = fault.traffic or self.links.traffic()
        self._skip_reason = self.findings.fail(case, self.links.with_breakdown(fault))
        return self._skip_reason

    def _lost(self, why: str) -> SkipError:
        """Return the error that skips this case, and keep its reason for all later cases."""
        if not self.target.is_spawned:
            why += " With --cmd, a fresh one is started."
        self._skip_reason = SkipError(why)
        return self._skip_reason
