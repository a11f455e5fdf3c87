"""The match clock decides when the boards run, and how long they wait for a player.

All the boards of a match stop and start together. They start after a countdown, both at the
beginning of a round and after each pause. The hard part is the player who is away, having lost the
connection or missed its heartbeat. A bad link should not cost the match at once, yet nobody
may keep the others waiting for long. Three limits see to that.

The first is the *time to return*. A player who is away for 30 s forfeits. That time runs only while
the absence costs someone: the player is still standing in the round, and so is a rival who is here.
So a phone that falls asleep after a knock-out loses nothing until the next round.

The second is the others' *patience*. They wait 30 s for each player, in all, over the whole match.
When that is used up, the boards run while the player is away. Without this limit, a player could
stop the match for ever by coming back every 29 s.

The third is for a *desertion*, when everyone who is standing is away. None of them has earned a
win, so the first two limits stand still, and one shared deadline takes their place. Unless one of
them returns within 30 s, they all forfeit together. If the knocked-out players are away too, nobody
is waiting, so the deadline is five minutes, and anyone's return ends it.

After the engine has restarted, the first two limits are two minutes, as players may have to join
again by hand.

A pause that a player asks for has its own limit, in `pauses`. This class only says who is `overdue`
and when the countdown ends. The match then forfeits those players, or starts the boards.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tetris_suite.core.game.stage import earliest, next_tick, seconds_until
from tetris_suite.core.protocol.enums import Pause
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.server.room.pauses import WAIT_FOR_A_PLAYER, PauseCause, Pauses, cause_to_show
from tetris_suite.server.room.seating import RECONNECT_TIME

_TIME_TO_GET_READY = 3 * SECOND
"""A pause goes on for this long after a player has returned."""
_TIME_AFTER_RESTART = 120 * SECOND


@dataclass
class _Absence:
    """An absence records how much of their time to return a player who is away has left."""

    time_left: int
    forfeits_at: int | None = None
    """This is None while that time stands still, as it does for a player who is knocked out."""
    is_for_restart: bool = False


class _Desertion(NamedTuple):
    """A desertion is a stretch of time in which every player who is standing is away."""

    length: int
    ends_at: int


class MatchClock:
    """A match has one clock. Call `update` whenever the pauses may have changed, and when due."""

    def __init__(self, boards: Iterable[int], pauses: Pauses, countdown: int) -> None:
        self.pause: PauseCause | None = None
        """The cause to show, while the match is paused."""
        self.countdown_ends_at: int | None = None
        """When the boards start, while a countdown is running."""
        self._pauses = pauses
        self._countdown = countdown
        self._absences: dict[int, _Absence] = {}
        self._patience = dict.fromkeys(boards, WAIT_FOR_A_PLAYER)
        """For each board, how much longer the others will wait for its player."""
        self._waits: dict[int, PauseCause] = {}
        """The players whom the match is waiting for, by board."""
        self._desertion: _Desertion | None = None
        self._updated_at = 0

    def start_countdown(self, now: int) -> None:
        """Begin the countdown to a round, to one player's turn in a duel, or to resuming."""
        self.countdown_ends_at = now + self._countdown

    def wait_after_restart(self, boards: Iterable[int]) -> None:
        """Give these boards' players, who are all away, longer to return than usual."""
        for board in boards:
            self._absences[board] = _Absence(_TIME_AFTER_RESTART, is_for_restart=True)
            self._patience[board] = _TIME_AFTER_RESTART

    def seconds_left(self, now: int) -> int | None:
        """Return the number that the players see counting down, if there is one."""
        return seconds_until(self._counts_down_to, now)

    def deadline(self, now: int) -> int | None:
        """Return when `update` is next due."""
        tick = next_tick(self._counts_down_to, now)
        if not self.pause and not self._absences:  # With no pause, it has no cause either.
            return tick
        times = [tick]
        times += [absence.forfeits_at for absence in self._absences.values()]
        times += [cause.until for cause in self._causes]
        return earliest(*times)

    def forfeit_time(self, board: int) -> int | None:
        """Return when this board's player forfeits, if they are away and their time is running."""
        absence = self._absences.get(board)
        return absence.forfeits_at if absence else None

    def overdue(self, now: int) -> list[int]:
        """Return the boards whose players have run out of time to return."""
        return [
            board
            for board, absence in self._absences.items()
            if absence.forfeits_at is not None and absence.forfeits_at <= now
        ]

    def update(
        self, now: int, *, contenders: Collection[int], standing: Collection[int], has_started: bool
    ) -> None:
        """Work out whether the match is paused, and until when.

        The `contenders` have not forfeited. Those who are `standing` are still in the round too.
        """
        if not self.pause and not self._absences and not self._pauses.reason:
            self._updated_at = now  # This is the usual case, and it comes at every key.
            return
        self._charge_time_until(now)
        self._follow_absences(contenders)
        if not has_started:
            # Patience never runs out before the first round, or a missing player would lose it.
            for board, patience in self._patience.items():
                self._patience[board] = max(patience, WAIT_FOR_A_PLAYER)
        self._pauses.lift_expired(now)

        if self._are_all_away(contenders):
            # A last contender, whose rivals have all forfeited, gets only the 30 s that they had.
            length = RECONNECT_TIME if len(contenders) > 1 else WAIT_FOR_A_PLAYER
            self._wait_for_anyone(now, contenders, length)
        elif self._are_all_away(standing):
            self._wait_for_anyone(now, standing, WAIT_FOR_A_PLAYER)
        else:
            self._wait_for_each(now, standing)

        was_paused = self.pause is not None
        self.pause = cause_to_show(self._causes)
        if self.pause:
            self.countdown_ends_at = None
        elif was_paused:
            self.start_countdown(now)

    @property
    def _causes(self) -> list[PauseCause]:
        return [*self._waits.values(), *self._pauses.asked.values()]

    @property
    def _counts_down_to(self) -> int | None:
        return self.pause.until if self.pause else self.countdown_ends_at

    def _are_all_away(self, boards: Collection[int]) -> bool:
        return all(board in self._absences for board in boards)

    def _charge_time_until(self, now: int) -> None:
        """Take the time since the last update from both limits, wherever they were running."""
        passed = now - self._updated_at
        self._updated_at = now
        if self._desertion:
            return
        for board in self._waits:
            self._patience[board] -= passed
        for absence in self._absences.values():
            if absence.forfeits_at is not None:
                absence.time_left -= passed

    def _follow_absences(self, contenders: Collection[int]) -> None:
        """Start timing the contenders who have gone away, and stop timing those who are back."""
        away = self._pauses.away
        for board in list(self._absences):
            if board not in away:
                absence = self._absences.pop(board)
                if absence.is_for_restart:
                    self._patience[board] = WAIT_FOR_A_PLAYER
                elif absence.forfeits_at is not None:
                    # The others now have to wait through the countdown to resuming as well.
                    self._patience[board] -= self._countdown
        for board in away:
            if board in contenders and board not in self._absences:
                self._absences[board] = _Absence(time_left=self._time_to_return())

    def _time_to_return(self) -> int:
        """Allow 30 s, or five minutes if the player left during a pause that has no time limit.

        Such a pause keeps nobody waiting: the rivals are bots, or share the player's keyboard.
        """
        players_pause = self._pauses.asked.get(Pause.PLAYER)
        if players_pause and players_pause.until is None:
            return RECONNECT_TIME
        return WAIT_FOR_A_PLAYER

    def _wait_for_anyone(self, now: int, boards: Collection[int], length: int) -> None:
        """Wait for any one of these boards' players, who are all away, and forfeit together."""
        # A new length means that a knocked-out player has come or gone, which starts it afresh.
        if not self._desertion or self._desertion.length != length:
            self._desertion = _Desertion(length, ends_at=now + length)
        self._waits = {}
        for board, absence in self._absences.items():
            if board in boards:
                absence.forfeits_at = self._desertion.ends_at
                reason = self._pauses.away[board]
                self._waits[board] = PauseCause(reason, board, until=absence.forfeits_at)
            else:
                absence.forfeits_at = None

    def _wait_for_each(self, now: int, standing: Collection[int]) -> None:
        """Wait for each standing player who is away or getting ready, while the patience lasts."""
        self._desertion = None
        self._waits = {}
        for board, returned_at in self._pauses.returned_at.items():
            ready_at = returned_at + _TIME_TO_GET_READY
            if ready_at > now and board in standing and board not in self._absences:
                self._wait_patiently(now, board, Pause.RECONNECTED, until=ready_at)
        for board, absence in self._absences.items():
            if board in standing:
                absence.forfeits_at = now + absence.time_left
                self._wait_patiently(now, board, self._pauses.away[board], absence.forfeits_at)
            else:
                absence.forfeits_at = None

    def _wait_patiently(self, now: int, board: int, reason: Pause, until: int) -> None:
        patience = self._patience[board]
        if patience > 0:
            self._waits[board] = PauseCause(reason, board, until=min(until, now + patience))
