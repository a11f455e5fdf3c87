"""Who sits where in one room."""

import hmac

from tetris_suite.protocol import messages as m
from tetris_suite.protocol.enums import SEATS, Role
from tetris_suite.room.member import Member

DECISION_TIME = 500_000
"""A connection that has sent no HELLO for this many microseconds uses the quiz protocol."""
HOLD_TIME = 300_000_000
"""As long as our clients go on trying to reconnect."""


class Seating:
    def __init__(self) -> None:
        self.holders: dict[Role, Member] = {}
        self.spectators: set[Member] = set()
        self.undecided: dict[Member, int] = {}
        """Connections that may yet send HELLO, oldest first, with the time to stop waiting."""
        self.tokens: dict[Role, str] = {}
        self.held_until: int | None = None
        """Until then, a silent connection in the player's seat may be the player on a bad link."""
        self.reserved_for: str | None = None
        """While the game is held, only this player's token gets the seat."""

    def __contains__(self, member: Member) -> bool:
        return any(member in g for g in (self.holders.values(), self.spectators, self.undecided))

    @property
    def members(self) -> list[Member]:
        return [*self.holders.values(), *self.spectators, *self.undecided]

    @property
    def is_empty(self) -> bool:
        return not (self.holders or self.spectators or self.undecided)

    @property
    def next_decision(self) -> int | None:
        return next(iter(self.undecided.values()), None)

    def summary(self) -> m.Seats:
        player, chooser = (self.holders[s].name if s in self.holders else "" for s in SEATS)
        return m.Seats(player, chooser, len(self.spectators), self.player_bot)

    @property
    def player_bot(self) -> str | None:
        return self.holders[Role.PLAYER].bot if Role.PLAYER in self.holders else None

    def role_by_arrival(self, member: Member) -> Role:
        """Earlier arrivals that are still undecided count ahead."""
        free = [seat for seat in SEATS if seat not in self.holders and not self.is_reserved(seat)]
        if member in self.undecided:
            for earlier in self.undecided:
                if earlier is member or not free:
                    break
                del free[0]
        return free[0] if free else Role.SPECTATOR

    def is_reserved(self, role: Role) -> bool:
        return role is Role.PLAYER and self.reserved_for is not None

    def owns(self, seat: Role, token: str | None) -> bool:
        issued = self.tokens.get(seat)
        return bool(token and issued and hmac.compare_digest(token.encode(), issued.encode()))

    def seat(self, member: Member, role: Role) -> None:
        self.undecided.pop(member, None)
        member.role = role
        if role == Role.SPECTATOR:
            self.spectators.add(member)
        else:
            self.holders[role] = member

    def unseat(self, member: Member) -> Role | None:
        """Returns the role that it had."""
        role, member.role = member.role, None
        member.has_claimed = member.is_choosing = False
        self.undecided.pop(member, None)
        self.spectators.discard(member)
        if role:
            self.holders.pop(role, None)
        return role
