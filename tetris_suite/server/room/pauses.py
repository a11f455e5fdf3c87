"""A room keeps one record of what is pausing its game, and of who may pause it.

A pause has one of two kinds of cause. Someone has *asked* for it with PAUSE. Or a player is *away*,
having lost the connection or fallen silent, or has only just *returned*. Several causes can hold at
once, and lifting one leaves the others.

`Pauses` only keeps the record. The room's contest decides what follows from it: a solo game stands
still for as long as there is any cause, while a match waits for a player only for a limited time.
"""

from collections.abc import Iterable
from typing import NamedTuple

from tetris_suite.core.protocol.enums import Pause, Role
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.server.room.member import Member

PAUSES_A_ROUND = 2
"""A player who keeps others waiting may pause this many times in a round."""
WAIT_FOR_A_PLAYER = 30 * SECOND
"""A person is kept waiting this long for another: by one pause, and by one absence."""
_CHOOSER_PAUSES = 3
"""Once the player has lifted this many of the chooser's pauses, the chooser can pause no more."""
_REASONS_IN_ORDER = tuple(Pause)


class PauseCause(NamedTuple):
    """A cause of a pause may be about one board's player, and may end by itself at some time."""

    reason: Pause
    board: int | None = None
    until: int | None = None


def cause_to_show(causes: Iterable[PauseCause]) -> PauseCause | None:
    """Return the one cause that STATUS names, or None if there is no pause."""
    return min(causes, key=lambda cause: _REASONS_IN_ORDER.index(cause.reason), default=None)


class Pauses:
    """The pauses of a room are all the causes that are in force in it."""

    def __init__(self) -> None:
        self.reset()

    def reset(self, limited_boards: Iterable[int] = ()) -> None:
        """Start afresh for a new game or match, in which these boards' pauses are limited."""
        self.asked: dict[Pause, PauseCause] = {}
        """The pauses that were asked for. Each role can have one in force."""
        self.away: dict[int, Pause] = {}
        """For each board whose player is away, whether it is NO_PLAYER or STALLED."""
        self.returned_at: dict[int, int] = {}
        """For each board whose player has come back, when that was."""
        self.pauses_left = dict.fromkeys(limited_boards, PAUSES_A_ROUND)
        """For each board whose pauses are limited, how many it has left in this round."""
        self._chooser_pauses_left = _CHOOSER_PAUSES
        self._pausing_spectator: Member | None = None

    def new_round(self) -> None:
        """Give each player their full number of pauses again."""
        self.pauses_left = dict.fromkeys(self.pauses_left, PAUSES_A_ROUND)

    @property
    def reason(self) -> Pause | None:
        """A game that stops for every cause shows this reason. With no cause, it is None."""
        if not (self.asked or self.away or self.returned_at):
            return None
        reasons = [*self.asked, *self.away.values()]
        if self.returned_at:
            reasons.append(Pause.RECONNECTED)
        return min(reasons, key=_REASONS_IN_ORDER.index)

    # Pauses that are asked for

    def has_used_all_pauses(self, member: Member) -> bool:
        """Say whether this is a player who would need a new pause, and has none left."""
        if member.role is not Role.PLAYER or Pause.PLAYER in self.asked:
            return False
        return self.pauses_left.get(member.board) == 0

    def pause(self, member: Member, now: int) -> None:
        """Carry out a PAUSE. That does nothing if the member's role has a pause in force."""
        if member.role is Role.PLAYER:
            self.pause_for_player(member.board, now)
        elif member.role is Role.CHOOSER:
            if self._chooser_pauses_left > 0:
                self.asked[Pause.CHOOSER] = PauseCause(Pause.CHOOSER)
        elif Pause.SPECTATOR not in self.asked:
            self.asked[Pause.SPECTATOR] = PauseCause(Pause.SPECTATOR)
            self._pausing_spectator = member

    def pause_for_player(self, board: int, now: int) -> None:
        """Pause as this board's player's PAUSE does."""
        if Pause.PLAYER in self.asked:
            return
        until = None
        if board in self.pauses_left:
            self.pauses_left[board] -= 1
            until = now + WAIT_FOR_A_PLAYER
        self.asked[Pause.PLAYER] = PauseCause(Pause.PLAYER, board, until)

    def resume(self, member: Member) -> None:
        """Carry out a RESUME.

        A spectator lifts a spectator's pause, and a chooser lifts that and its own. A player lifts
        everything, except the wait for another player who is still away.
        """
        if member.role is Role.PLAYER:
            if Pause.CHOOSER in self.asked:
                self._chooser_pauses_left -= 1
            self.asked.clear()
            self.returned_at.clear()
            self.away.pop(member.board, None)
            return
        self.lift(Pause.SPECTATOR)
        if member.role is Role.CHOOSER:
            self.lift(Pause.CHOOSER)

    def lift(self, reason: Pause) -> None:
        """End the pause that was asked for with this reason, if there is one."""
        self.asked.pop(reason, None)

    def lift_expired(self, now: int) -> None:
        """End a player's limited pause if its time is up."""
        cause = self.asked.get(Pause.PLAYER)
        if cause and cause.until is not None and cause.until <= now:
            self.lift(Pause.PLAYER)

    def spectator_left(self, spectator: Member) -> None:
        """End this spectator's pause, which the bots would otherwise never get out of."""
        if spectator is self._pausing_spectator:
            self.lift(Pause.SPECTATOR)

    # Players who are away

    def player_went_away(self, board: int, reason: Pause) -> None:
        """Note that a player has lost the connection (NO_PLAYER) or fallen silent (STALLED)."""
        self.away[board] = reason

    def player_returned(self, board: int, now: int) -> None:
        """Note that a player is back. The pause goes on, so that they can get ready."""
        self.away.pop(board, None)
        self.returned_at.pop(board, None)  # The entries stay in the order of their times.
        self.returned_at[board] = now

    def forget_player(self, board: int) -> None:
        """Lift every cause that is about this board's player, who is not coming back."""
        self.away.pop(board, None)
        self.returned_at.pop(board, None)
        cause = self.asked.get(Pause.PLAYER)
        if cause and cause.board == board:
            self.lift(Pause.PLAYER)
