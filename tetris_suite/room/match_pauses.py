"""What pauses a match, and for how long, so that no player can keep the others waiting."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from tetris_suite.protocol.enums import Pause
from tetris_suite.room.seating import HOLD_TIME
from tetris_suite.room.stage import earliest
from tetris_suite.rules.settings import SECOND

PAUSES_A_ROUND = 2
LONGEST_WAIT = 30 * SECOND
_TIME_TO_GET_READY = 3 * SECOND
_REASONS = tuple(Pause)


class Hold(NamedTuple):
    """One cause of a pause."""

    reason: Pause
    board: int
    until: int | None


_SPECTATORS_HOLD = Hold(Pause.SPECTATOR, 0, None)


class MatchPauses:
    """Call `update` after each other method, and at `deadline`."""

    def __init__(self, boards: Iterable[int], countdown: int) -> None:
        self.current: Hold | None = None
        self.left = dict.fromkeys(boards, PAUSES_A_ROUND)
        self.by_spectator = False
        self._countdown = countdown
        self._asked: Hold | None = None
        self._away: dict[int, Hold] = {}
        self._allowance = dict.fromkeys(self.left, LONGEST_WAIT)
        """How much longer the others will wait for each player, over the whole match."""
        self._waiting_for: list[Hold] = []
        self._updated_at = 0

    @property
    def deadline(self) -> int | None:
        holds = (*self._away.values(), *self._waiting_for, self._asked)
        return earliest(*[hold.until for hold in holds if hold])

    def forfeits_at(self, board: int) -> int | None:
        hold = self._away.get(board)
        return hold.until if hold and hold.reason is not Pause.RECONNECTED else None

    def overdue(self, now: int) -> list[int]:
        return [board for board in self._away if (self.forfeits_at(board) or now + 1) <= now]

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
        self._away = {board: h for board, h in self._away.items() if self.forfeits_at(board)}

    def lose(self, now: int, board: int, reason: Pause) -> None:
        # After a pause without a limit, no other person is waiting.
        limit = HOLD_TIME if self._asked and self._asked.until is None else LONGEST_WAIT
        self._away[board] = Hold(reason, board, self.forfeits_at(board) or now + limit)

    def regain(self, now: int, board: int) -> None:
        if self.forfeits_at(board):
            self._away[board] = Hold(Pause.RECONNECTED, board, now + _TIME_TO_GET_READY)
            self._allowance[board] -= self._countdown

    def remove(self, board: int) -> None:
        self._away.pop(board, None)
        if self._asked and self._asked.board == board:
            self._asked = None

    def update(self, now: int, needed: Collection[int]) -> None:
        """`needed` are the boards whose players the match cannot go on without."""
        for hold in self._waiting_for:
            self._allowance[hold.board] -= now - self._updated_at
        self._updated_at = now
        if self._asked and (self._asked.until or now + 1) <= now:
            self._asked = None
        self._away = {board: h for board, h in self._away.items() if (h.until or 0) > now}
        self._waiting_for = [
            hold._replace(until=earliest(hold.until, now + self._allowance[board]))
            for board, hold in self._away.items()
            if board in needed and self._allowance[board] > 0
        ]
        holds = [*self._waiting_for, *filter(None, [self._asked])]
        holds += [_SPECTATORS_HOLD] * self.by_spectator
        self.current = min(holds, key=lambda hold: _REASONS.index(hold.reason), default=None)
