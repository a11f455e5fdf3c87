"""What pauses a match, and for how long, so that no player can keep the others waiting.

A player who is away has 30 s to return before they forfeit. That time runs only while it costs
someone: the player is still standing in the round, and so is a rival who is here. So a phone that
falls asleep after a knock-out loses nothing until the next round.

When all who are standing are away, none of them has earned a win. The match then stays paused until
one returns, or until they all forfeit together. If nobody at all is here, that goes for the players
who are out of the round too.

Apart from that, the others wait 30 s for one player over the whole match, and then play on.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tetris_suite.core.game.stage import earliest
from tetris_suite.core.protocol.enums import Pause
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.server.room.seating import HOLD_TIME

PAUSES_A_ROUND = 2
LONGEST_WAIT = 30 * SECOND
_TIME_TO_GET_READY = 3 * SECOND
_REASONS = tuple(Pause)


class Hold(NamedTuple):
    """One cause of a pause."""

    reason: Pause
    board: int
    until: int | None


@dataclass
class _Absence:
    reason: Pause
    time_left: int
    forfeits_at: int | None = None
    """None while the match does not need this player."""


class _Desertion(NamedTuple):
    """A time in which every player who is standing is away."""

    until: int
    limit: int


_SPECTATORS_HOLD = Hold(Pause.SPECTATOR, 0, None)


class MatchPauses:
    """Call `update` after each other method, and at `deadline`."""

    def __init__(self, boards: Iterable[int], countdown: int) -> None:
        self.current: Hold | None = None
        self.left = dict.fromkeys(boards, PAUSES_A_ROUND)
        self.by_spectator = False
        self._countdown = countdown
        self._asked: Hold | None = None
        self._absences: dict[int, _Absence] = {}
        self._ready_at: dict[int, int] = {}
        """For each player who has just returned, when they have had time to get ready."""
        self._allowance = dict.fromkeys(self.left, LONGEST_WAIT)
        """How much longer the others will wait for each player, over the whole match."""
        self._waiting_for: list[Hold] = []
        self._desertion: _Desertion | None = None
        self._updated_at = 0

    @property
    def deadline(self) -> int | None:
        forfeits = [absence.forfeits_at for absence in self._absences.values()]
        holds = [hold.until for hold in (*self._waiting_for, self._asked) if hold]
        return earliest(*forfeits, *holds)

    def is_away(self, board: int) -> bool:
        return board in self._absences

    def forfeits_at(self, board: int) -> int | None:
        return self._absences[board].forfeits_at if self.is_away(board) else None

    def overdue(self, now: int) -> list[int]:
        return [board for board in self._absences if (self.forfeits_at(board) or now + 1) <= now]

    def new_round(self) -> None:
        self.left = dict.fromkeys(self.left, PAUSES_A_ROUND)

    def pause(self, now: int, board: int, is_limited: bool) -> bool:
        """Returns False if the player has no pause left."""
        if not self._asked:
            if is_limited and not self.left[board]:
                return False
            self.left[board] -= is_limited
            self._asked = Hold(Pause.PLAYER, board, now + LONGEST_WAIT if is_limited else None)
        return True

    def resume(self) -> None:
        """It does not lift the wait for a player who is still away."""
        self._asked, self.by_spectator = None, False
        self._ready_at.clear()

    def lose(self, board: int, reason: Pause) -> None:
        # After a pause without a limit, no other person is waiting.
        limit = HOLD_TIME if self._asked and self._asked.until is None else LONGEST_WAIT
        self._absences.setdefault(board, _Absence(reason, limit)).reason = reason
        self._ready_at.pop(board, None)

    def regain(self, now: int, board: int) -> None:
        if absence := self._absences.pop(board, None):
            self._ready_at[board] = now + _TIME_TO_GET_READY
            if absence.forfeits_at:
                self._allowance[board] -= self._countdown

    def remove(self, board: int) -> None:
        self._absences.pop(board, None)
        if self._asked and self._asked.board == board:
            self._asked = None

    def update(
        self, now: int, players: Collection[int], standing: Collection[int], has_started: bool
    ) -> None:
        """`players` have not forfeited, and the match cannot go on without those `standing`."""
        self._count_time_until(now)
        if not has_started:  # A match never starts without a player, who would then lose it.
            self._allowance = dict.fromkeys(self._allowance, LONGEST_WAIT)
        if self._asked and (self._asked.until or now + 1) <= now:
            self._asked = None
        if len(players) > 1 and all(map(self.is_away, players)):
            self._wait_for_anyone(now, players, limit=HOLD_TIME)
        elif all(map(self.is_away, players)):
            self._wait_for_anyone(now, players, limit=LONGEST_WAIT)
        elif all(map(self.is_away, standing)):
            self._wait_for_anyone(now, standing, limit=LONGEST_WAIT)
        else:
            self._wait_for_each(now, standing)
        holds = self._waiting_for.copy()
        if self._asked:
            holds.append(self._asked)
        if self.by_spectator:
            holds.append(_SPECTATORS_HOLD)
        self.current = min(holds, key=lambda hold: _REASONS.index(hold.reason), default=None)

    def _count_time_until(self, now: int) -> None:
        passed, self._updated_at = now - self._updated_at, now
        if self._desertion:
            return
        for hold in self._waiting_for:
            self._allowance[hold.board] -= passed
        for absence in self._absences.values():
            if absence.forfeits_at:
                absence.time_left -= passed

    def _wait_for_anyone(self, now: int, boards: Collection[int], limit: int) -> None:
        if not self._desertion or self._desertion.limit != limit:
            self._desertion = _Desertion(now + limit, limit)
        self._waiting_for = []
        for board, absence in self._absences.items():
            absence.forfeits_at = self._desertion.until if board in boards else None
            if board in boards:
                self._waiting_for.append(Hold(absence.reason, board, absence.forfeits_at))

    def _wait_for_each(self, now: int, standing: Collection[int]) -> None:
        self._desertion = None
        holds = [Hold(Pause.RECONNECTED, b, at) for b, at in self._ready_at.items() if at > now]
        for board, absence in self._absences.items():
            absence.forfeits_at = now + absence.time_left if board in standing else None
            holds.append(Hold(absence.reason, board, absence.forfeits_at))
        self._waiting_for = [
            hold._replace(until=earliest(hold.until, now + self._allowance[hold.board]))
            for hold in holds
            if hold.board in standing and self._allowance[hold.board] > 0
        ]
