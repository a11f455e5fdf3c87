"""Who sits where in one room."""

import hmac
from collections.abc import Sequence
from typing import NamedTuple

from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Role
from tetris_suite.server.room.member import Member

DECISION_TIME = 500_000
"""A connection that has sent no HELLO for this many microseconds uses the quiz protocol."""
HOLD_TIME = 300_000_000
"""As long as our clients go on trying to reconnect."""


class Seat(NamedTuple):
    """For a spectator, the board that it follows."""

    role: Role
    board: int = 1


def why_reserved(name: str, seconds: int) -> str:
    why = f"{name} lost the connection, and has {seconds} s to return"
    return f"The player's seat is reserved: {why}."


class Seating:
    def __init__(self) -> None:
        self.holders: dict[Seat, Member] = {}
        self.spectators: set[Member] = set()
        self.undecided: dict[Member, int] = {}
        """Connections that may yet send HELLO, oldest first, with the time to stop waiting."""
        self.tokens: dict[Seat, str] = {}
        self.token_holders: dict[Seat, Person] = {}
        """To whom each seat's latest token was given."""
        self.closed_by: dict[int, str] = {}
        """For each board, the token of the player who closed its chooser's seat."""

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

    def player(self, board: int) -> Member | None:
        return self.holders.get(Seat(Role.PLAYER, board))

    def chooser(self, board: int) -> Member | None:
        return self.holders.get(Seat(Role.CHOOSER, board))

    def is_claimed(self, seat: Seat) -> bool:
        return seat in self.holders and self.holders[seat].has_claimed

    def is_closed(self, seat: Seat) -> bool:
        """It stays so for as long as that player can come back."""
        closer = self.closed_by.get(seat.board) if seat.role is Role.CHOOSER else None
        return self.owns(Seat(Role.PLAYER, seat.board), closer)

    def summary(self, board: int) -> m.Seats:
        player, chooser = self.player(board), self.chooser(board)
        return m.Seats(
            player=player.label if player else "",
            chooser=chooser.label if chooser else "",
            spectators=len(self.spectators),
            player_bot=player.bot if player else None,
            chooser_bot=chooser.bot if chooser else None,
            chooser_closed=self.is_closed(Seat(Role.CHOOSER, board)) or None,
        )

    def seat_by_arrival(self, member: Member, seats: Sequence[Seat]) -> Seat:
        """The first of these that is free. Earlier arrivals that are undecided count ahead."""
        free = [seat for seat in seats if seat not in self.holders]
        if member in self.undecided:
            for earlier in self.undecided:
                if earlier is member or not free:
                    break
                del free[0]
        return free[0] if free else Seat(Role.SPECTATOR)

    def owns(self, seat: Seat, token: str | None) -> bool:
        issued = self.tokens.get(seat)
        return bool(token and issued and hmac.compare_digest(token.encode(), issued.encode()))

    def opens(self, seat: Seat, token: str | None, person: Person) -> bool:
        """A token is no good to another person, such as the next child to use a tablet."""
        return self.owns(seat, token) and not person.is_proved_not_to_be(self.token_holders[seat])

    def seat(self, member: Member, seat: Seat) -> None:
        self.undecided.pop(member, None)
        member.role, member.board = seat
        if seat.role is Role.SPECTATOR:
            self.spectators.add(member)
        else:
            self.holders[seat] = member

    def unseat(self, member: Member) -> Seat | None:
        """Returns the seat that it had."""
        seat = Seat(member.role, member.board) if member.role else None
        member.role = None
        member.has_claimed = member.is_choosing = False
        self.undecided.pop(member, None)
        self.spectators.discard(member)
        if seat:
            self.holders.pop(seat, None)
        return seat
