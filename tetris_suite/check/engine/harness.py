"""The engine under test, with a game on it whenever a case wants one."""

from time import monotonic

from tetris_suite.check.case import (
    BrokenRuleError,
    CannotRunError,
    DisturbedError,
    SkipError,
)
from tetris_suite.check.engine import handshake
from tetris_suite.check.engine.connections import Link, Table
from tetris_suite.check.engine.findings import Findings
from tetris_suite.check.engine.geometry import airborne
from tetris_suite.check.engine.piece_driver import GLANCE, MALFORMED, PATIENCE, Pilot
from tetris_suite.check.engine.target import Target
from tetris_suite.protocol.dialect import LINE_ENDINGS, Dialect
from tetris_suite.protocol.messages import CHOOSER, PLAYER, SPECTATOR

_SPARE_TIME_ENDS = 37.0


class EngineBench:
    """All cases share one game for as long as it lasts, as an engine may have only one to give."""

    def __init__(self, target: Target, dialect: Dialect) -> None:
        self.target = target
        self.dialect = dialect
        self.findings = Findings()
        self.table = Table(target)
        self.side_table: Table | None = None
        """The connections of the latest extended case, while that is the one to be reported."""
        self._started_at = monotonic()
        self._pilot: Pilot | None = None
        self._out_of_reach: str | None = None
        self._has_control = self._was_begun = False
        self._roles_in_view = {PLAYER}
        self._endings_left = [dialect.eol] if dialect.eol else None

    @property
    def has_time_to_spare(self) -> bool:
        """For a closer look than any verdict needs. A check should take under 45 s."""
        return monotonic() - self._started_at < _SPARE_TIME_ENDS

    def traffic(self) -> str:
        if self.side_table:
            return self.side_table.traffic()
        return self.table.traffic(*self._roles_in_view)

    def close(self) -> None:
        self._leave_side_table()
        self.table.close()
        self.target.close()

    def watch(self) -> Pilot:
        """A game that shows its board."""
        self._leave_side_table()
        self._roles_in_view = {PLAYER}
        if self._out_of_reach:
            raise SkipError(self._out_of_reach)
        self.table.wait(0)
        if not self._pilot or self._pilot.is_spent or self._pilot.player.closed:
            self._pilot = self._sit_down()
        return self._pilot

    def play(self) -> Pilot:
        """A game in which the engine obeys us."""
        if self.findings.habit("malformed"):
            raise SkipError(MALFORMED)
        pilot = self.watch()
        if not self._has_control:
            if self.findings.eol:
                self._regain_control(pilot, self.findings.eol)
            else:
                self._find_ending(pilot)
            self._has_control = True
        return pilot

    def seat(self, role: str) -> Link | None:
        """Our connection for this role, made now if need be; None if the engine takes no more."""
        if role == SPECTATOR:
            self.seat(CHOOSER)
        self._roles_in_view = {PLAYER, role}
        for link in self.table.links:
            if link.who == role and not link.closed:
                return link
        try:
            link = self._connect(role)
        except OSError:
            return None
        # Let it be seated before anyone else arrives.
        self.table.wait(GLANCE, lambda: link.stream.cells or link.closed)
        return link

    def open_side_table(self) -> Table:
        self._leave_side_table()
        self.side_table = Table(self.target)
        return self.side_table

    def _leave_side_table(self) -> None:
        if self.side_table:
            self.side_table.close()
            self.side_table = None

    def _connect(self, role: str) -> Link:
        link = self.table.connect(role)
        self.findings.streams.append((role, link.stream))
        if greeting := self.dialect.greeting_for(role):
            link.send(greeting + self.dialect.line_ending)
        return link

    def _sit_down(self) -> Pilot:
        is_first = self._pilot is None
        self.table.close()
        if not is_first and not self.target.is_ours_alone:
            self.table.wait(GLANCE)  # For the engine to see that our seats are free.
        self.target.renew()
        self.table, self._has_control = Table(self.target), False
        try:
            pilot = Pilot(self.table, self._connect(PLAYER), self.findings)
        except OSError as error:
            if is_first:
                raise CannotRunError(
                    f"cannot connect to {self.target}: {error.strerror or error}. "
                    "Start the engine first, or give its command with --cmd."
                ) from None
            raise self._lost("The engine has stopped listening.") from None
        if not handshake.speaks_alone(pilot):
            self.findings.needs_both_seats = True
            self._refuse_password(pilot.player)
            self.seat(CHOOSER)
        try:
            handshake.await_board(pilot)
        except BrokenRuleError:
            if not is_first:
                raise self._lost("The engine gave no second game.") from None
            self._out_of_reach = "The engine shows no board."
            raise
        self.findings.marked = pilot.player.stream.marked
        self._was_begun = pilot.cells != airborne(pilot.cells)
        if is_first and not self.findings.needs_both_seats and not handshake.is_under_way(pilot):
            self.seat(CHOOSER)
            self.findings.needs_both_seats = handshake.is_under_way(pilot)
        elif self.findings.needs_both_seats:
            self.seat(CHOOSER)
        return pilot

    def _refuse_password(self, player: Link) -> None:
        if not player.stream.marked:
            return
        table = self.open_side_table()
        try:
            visitor = table.connect(SPECTATOR)
        except OSError:
            return
        visitor.send(b"HELLO 1 role=spectator\n")
        table.wait(PATIENCE, lambda: visitor.stream.texts or visitor.closed)
        self._leave_side_table()
        if any(text.startswith(b"ERROR bad-password") for text in visitor.stream.texts):
            raise CannotRunError("the engine wants a password. Start it without one.")

    def _find_ending(self, pilot: Pilot) -> None:
        """Its own ending is tried first, as any other may make it hang up."""
        if self._endings_left is None:
            own = handshake.await_line_ending(pilot)
            self._endings_left = sorted(LINE_ENDINGS, key=lambda eol: eol != own)
        while self._endings_left:
            try:
                if handshake.obeys(pilot, self._endings_left[0]):
                    self.findings.eol = self._endings_left[0]
                    return
            except BrokenRuleError:
                if not pilot.player.closed:
                    raise
                del self._endings_left[0]
                if self._endings_left and self.target.is_ours_alone:
                    raise DisturbedError("the engine hung up at our first word") from None
                break
            del self._endings_left[0]
        if self._was_begun and not self.target.is_ours_alone:
            raise CannotRunError(
                f"the game at {self.target} is under way and does not obey us, so its player's "
                "seat may be taken. Restart the engine, or give its command with --cmd."
            )
        self._out_of_reach = "The engine obeys no word."
        raise BrokenRuleError(
            "Neither LEFT nor RIGHT moved the first client's piece.", certain=True
        )

    def _regain_control(self, pilot: Pilot, eol: str) -> None:
        try:
            if handshake.obeys(pilot, eol):
                return
        except (BrokenRuleError, DisturbedError):
            pass
        if not self.target.is_ours_alone:
            raise self._lost("The engine did not give the player's seat again.")
        pilot.is_spent = True
        raise DisturbedError("a fresh engine did not obey")

    def _lost(self, why: str) -> SkipError:
        hint = "" if self.target.is_ours_alone else " With --cmd, a fresh one is started."
        self._out_of_reach = why + hint
        return SkipError(self._out_of_reach)
