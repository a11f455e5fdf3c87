"""The engine under test, with a game on it whenever a case wants one."""

from time import monotonic

from tetris_suite.check.case import BrokenRuleError, CannotRunError, InconclusiveError, SkipError
from tetris_suite.check.engine import handshake
from tetris_suite.check.engine.connections import Connections, EngineConnection
from tetris_suite.check.engine.findings import Findings
from tetris_suite.check.engine.geometry import airborne
from tetris_suite.check.engine.piece_driver import MALFORMED, SHORT_WAIT, TIMEOUT, PieceDriver
from tetris_suite.check.engine.target import RunningEngine
from tetris_suite.protocol.dialect import LINE_ENDINGS, Dialect
from tetris_suite.protocol.enums import Role

_SPARE_TIME_ENDS = 37.0


class EngineHarness:
    """All cases share one game for as long as it lasts, as an engine may have only one to give."""

    def __init__(self, target: RunningEngine, dialect: Dialect) -> None:
        self.target = target
        self.dialect = dialect
        self.findings = Findings()
        self.links = Connections(target)
        self.extra_links: Connections | None = None
        """The connections of the latest extended case, while that is the one to be reported."""
        self._started_at = monotonic()
        self._driver: PieceDriver | None = None
        self._skip_reason: str | None = None
        self._has_control = self._was_begun = False
        self._roles_to_report = {Role.PLAYER}
        self._endings_left = [dialect.eol] if dialect.eol else None

    @property
    def has_time_to_spare(self) -> bool:
        """For a closer look than any verdict needs. A check should take under 45 s."""
        return monotonic() - self._started_at < _SPARE_TIME_ENDS

    def traffic(self) -> str:
        if self.extra_links:
            return self.extra_links.traffic()
        return self.links.traffic(*self._roles_to_report)

    def close(self) -> None:
        self._close_extra_links()
        self.links.close()
        self.target.close()

    def watch(self) -> PieceDriver:
        """A game that shows its board."""
        self._close_extra_links()
        self._roles_to_report = {Role.PLAYER}
        if self._skip_reason:
            raise SkipError(self._skip_reason)
        self.links.wait(0)
        if not self._driver or self._driver.is_used_up or self._driver.player.closed:
            self._driver = self._join_game()
        return self._driver

    def play(self) -> PieceDriver:
        """A game in which the engine obeys us."""
        if self.findings.deviation("malformed"):
            raise SkipError(MALFORMED)
        driver = self.watch()
        if not self._has_control:
            if self.findings.eol:
                self._regain_control(driver, self.findings.eol)
            else:
                self._find_ending(driver)
            self._has_control = True
        return driver

    def seat(self, role: Role) -> EngineConnection | None:
        """Our connection for this role, made now if need be; None if the engine takes no more."""
        if role == Role.SPECTATOR:
            self.seat(Role.CHOOSER)
        self._roles_to_report = {Role.PLAYER, role}
        for link in self.links.all:
            if link.who == role and not link.closed:
                return link
        try:
            link = self._connect(role)
        except OSError:
            return None
        # Let it be seated before anyone else arrives.
        self.links.wait(SHORT_WAIT, lambda: link.stream.cells or link.closed)
        return link

    def open_extra_links(self) -> Connections:
        self._close_extra_links()
        self.extra_links = Connections(self.target)
        return self.extra_links

    def _close_extra_links(self) -> None:
        if self.extra_links:
            self.extra_links.close()
            self.extra_links = None

    def _connect(self, role: str) -> EngineConnection:
        link = self.links.connect(role)
        self.findings.streams.append((role, link.stream))
        if greeting := self.dialect.greeting_for(role):
            link.send(greeting + self.dialect.line_ending)
        return link

    def _join_game(self) -> PieceDriver:
        is_first = self._driver is None
        self.links.close()
        if not is_first and not self.target.is_spawned:
            self.links.wait(SHORT_WAIT)  # For the engine to see that our seats are free.
        self.target.restart()
        self.links, self._has_control = Connections(self.target), False
        try:
            driver = PieceDriver(self.links, self._connect(Role.PLAYER), self.findings)
        except OSError as error:
            if is_first:
                raise CannotRunError(
                    f"cannot connect to {self.target}: {error.strerror or error}. "
                    "Start the engine first, or give its command with --cmd."
                ) from None
            raise self._lost("The engine has stopped listening.") from None
        if not handshake.starts_with_one_client(driver):
            self.findings.needs_both_seats = True
            self._refuse_password(driver.player)
            self.seat(Role.CHOOSER)
        try:
            handshake.await_board(driver)
        except BrokenRuleError:
            if not is_first:
                raise self._lost("The engine gave no second game.") from None
            self._skip_reason = "The engine shows no board."
            raise
        self.findings.has_marker = driver.player.stream.has_marker
        self._was_begun = driver.cells != airborne(driver.cells)
        if is_first and not self.findings.needs_both_seats and not handshake.is_under_way(driver):
            self.seat(Role.CHOOSER)
            self.findings.needs_both_seats = handshake.is_under_way(driver)
        elif self.findings.needs_both_seats:
            self.seat(Role.CHOOSER)
        return driver

    def _refuse_password(self, player: EngineConnection) -> None:
        if not player.stream.has_marker:
            return
        links = self.open_extra_links()
        try:
            visitor = links.connect(Role.SPECTATOR)
        except OSError:
            return
        visitor.send(b"HELLO 1 role=spectator\n")
        links.wait(TIMEOUT, lambda: visitor.stream.texts or visitor.closed)
        self._close_extra_links()
        if any(text.startswith(b"ERROR bad-password") for text in visitor.stream.texts):
            raise CannotRunError("the engine wants a password. Start it without one.")

    def _find_ending(self, driver: PieceDriver) -> None:
        """Its own ending is tried first, as any other may make it disconnect."""
        if self._endings_left is None:
            own = handshake.await_line_ending(driver)
            self._endings_left = sorted(LINE_ENDINGS, key=lambda eol: eol != own)
        while self._endings_left:
            try:
                if handshake.obeys(driver, self._endings_left[0]):
                    self.findings.eol = self._endings_left[0]
                    return
            except BrokenRuleError:
                if not driver.player.closed:
                    raise
                del self._endings_left[0]
                if self._endings_left and self.target.is_spawned:
                    raise InconclusiveError("the engine disconnected at our first word") from None
                break
            del self._endings_left[0]
        if self._was_begun and not self.target.is_spawned:
            raise CannotRunError(
                f"the game at {self.target} is under way and does not obey us, so its player's "
                "seat may be taken. Restart the engine, or give its command with --cmd."
            )
        self._skip_reason = "The engine obeys no word."
        what = "Neither LEFT nor RIGHT moved the first client's piece."
        raise BrokenRuleError(what, certain=True)

    def _regain_control(self, driver: PieceDriver, eol: str) -> None:
        try:
            if handshake.obeys(driver, eol):
                return
        except (BrokenRuleError, InconclusiveError):
            pass
        if not self.target.is_spawned:
            raise self._lost("The engine did not give the player's seat again.")
        driver.is_used_up = True
        raise InconclusiveError("a fresh engine did not obey")

    def _lost(self, why: str) -> SkipError:
        hint = "" if self.target.is_spawned else " With --cmd, a fresh one is started."
        self._skip_reason = why + hint
        return SkipError(self._skip_reason)
