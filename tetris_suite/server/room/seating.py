"""The seating says who sits where in one room, and who may take a seat.

Each board has one seat for a player, and one for a chooser, who picks the pieces. Any number of
spectators may watch.

The two protocols ask for seats in different ways. An extended client names its role in HELLO. A
quiz-protocol client says nothing at all, and is seated by order of arrival. A new connection could
be either, so it stays *undecided* until it sends something or `DECISION_TIME` has passed.

A connection that stays silent may just as well be a port scan, or an extended client on a slow
link. So its seat is not safe until it has *claimed* it by sending a command. Until then, a client
that asks for that role displaces it.

With its seat, an extended client gets a secret *token*. The token opens that seat to it again,
even while the old connection is still in it, as the engine may not have noticed that the link is
dead. The token ends when its holder says BYE, is removed, or someone else takes the seat.

When a player is lost in the middle of a game, the seat is *kept* for a while, and the game waits.
This class only holds that record. `solo` keeps a seat for RECONNECT_TIME, and `versus` for as long
as the match clock allows. Without the token, a kept seat opens like this:

    It is not reserved                        To anyone.
    It is *reserved*, and the lost player...
        had a person's key                    To the same key and name.
        had no key, and asked to reserve it   To nobody.
        had no key, and did not ask           To the same name.
        used the quiz protocol                To anyone, as such a client can prove nothing.

A player can ask for a reservation in HELLO, and in a match every kept seat is reserved. A silent
connection in a kept seat does not resume the game, as it may be the player with a HELLO on its way.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tetris_suite.core.game.person import Person
from tetris_suite.core.game.stage import seconds_until
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.member import Member
from tetris_suite.server.room.saved import SavedMember, SavedSeat, hash_of

DECISION_TIME = SECOND // 2
"""A connection that has sent no HELLO for this long is taken to use the quiz protocol."""
RECONNECT_TIME = 300 * SECOND
"""No seat is kept for longer than this, which is how long our clients try to reconnect."""

CHOOSER_SEAT_IS_CLOSED = "The player has closed the chooser's seat."


class Seat(NamedTuple):
    """A seat is a role at a board. A spectator's board is the one that it follows."""

    role: Role
    board: int = 1


@dataclass
class KeptSeat:
    """A kept seat is waiting for its player to come back."""

    player: Member
    is_reserved: bool
    until: int | None = None
    """The seat is given up at this time. It is None while a match does not need this player."""

    def opens_without_token(self, person: Person | None) -> bool:
        """Say whether this may be the lost player. None stands for a quiz-protocol client.

        The proof has to be as good as the player could give: a key if it had one, or else its name.
        """
        lost = self.player
        if not lost.extended:
            return True
        if person is None or person.id != lost.person.id:
            return False
        # A client that asked for a reservation is promised that its name alone is not enough.
        return lost.person.has_key or not lost.reserves


class _IssuedToken(NamedTuple):
    """A token is remembered by its hash, with the member to whom it was given."""

    hash: str
    holder: Member


class Seating:
    """A seating keeps the record of a room's seats, and their rules. It sends nothing.

    `admits_newcomer` says whether a board can take a new player now.
    """

    def __init__(self, config: RoomConfig, admits_newcomer: Callable[[int], bool]) -> None:
        self.holders: dict[Seat, Member] = {}
        self.spectators: set[Member] = set()
        self.undecided: dict[Member, int] = {}
        """The connections that may yet send HELLO, oldest first, with the time to stop waiting."""
        self.kept: dict[int, KeptSeat] = {}
        """The players' seats that are kept, by board."""
        self._config = config
        self._admits_newcomer = admits_newcomer
        self._tokens: dict[Seat, _IssuedToken] = {}
        self._closed_with: dict[int, str] = {}
        """For each board, the hash of the token of the player who closed its chooser's seat."""

    # Who is here

    def __contains__(self, member: Member) -> bool:
        return (
            member in self.holders.values() or member in self.spectators or member in self.undecided
        )

    @property
    def members(self) -> list[Member]:
        return [*self.holders.values(), *self.spectators, *self.undecided]

    @property
    def is_empty(self) -> bool:
        return not (self.holders or self.spectators or self.undecided)

    @property
    def is_abandoned(self) -> bool:
        """Nobody is here, and no player has a token to come back with."""
        return self.is_empty and not any(seat.role is Role.PLAYER for seat in self._tokens)

    @property
    def next_decision(self) -> int | None:
        """The oldest undecided connection is to be seated at this time."""
        return next(iter(self.undecided.values()), None)

    @property
    def players(self) -> dict[int, Member]:
        """The seated players are given by board, in order."""
        players = {}
        for board in self._config.boards:
            if player := self.player(board):
                players[board] = player
        return players

    @property
    def lost_players(self) -> dict[int, Member]:
        """The lost players are those whose seats are reserved, given by board, in order."""
        return {board: kept.player for board, kept in sorted(self.kept.items()) if kept.is_reserved}

    def player(self, board: int) -> Member | None:
        """Return whoever sits in this board's player's seat."""
        return self.holders.get(Seat(Role.PLAYER, board))

    def chooser(self, board: int) -> Member | None:
        """Return whoever sits in this board's chooser's seat."""
        return self.holders.get(Seat(Role.CHOOSER, board))

    def is_claimed(self, seat: Seat) -> bool:
        """Say whether the seat has a holder who cannot be displaced."""
        return seat in self.holders and self.holders[seat].has_claimed

    def summary(self, board: int) -> m.Seats:
        """Return the SEATS line of one board."""
        player = self.player(board)
        chooser = self.chooser(board)
        return m.Seats(
            player=player.label if player else "",
            chooser=chooser.label if chooser else "",
            spectators=len(self.spectators),
            player_bot=player.bot if player else None,
            chooser_bot=chooser.bot if chooser else None,
            chooser_closed=self._is_chooser_seat_closed(board) or None,
        )

    # Sitting down and leaving

    def seat(self, member: Member, seat: Seat) -> None:
        """Put a member in a seat that is empty."""
        self.undecided.pop(member, None)
        member.role = seat.role
        member.board = seat.board
        if seat.role is Role.SPECTATOR:
            self.spectators.add(member)
        else:
            self.holders[seat] = member

    def unseat(self, member: Member) -> None:
        """Take a member out of the room, whether it was seated or undecided."""
        if member.role:
            self.holders.pop(Seat(member.role, member.board), None)
        self.undecided.pop(member, None)
        self.spectators.discard(member)
        member.role = None
        member.has_claimed = False
        member.is_choosing = False

    def close_chooser_seat(self, board: int, players_token: str) -> None:
        """Refuse choosers at this board, for as long as its player can come back."""
        self._closed_with[board] = hash_of(players_token)
        self.cancel_token(Seat(Role.CHOOSER, board))

    def open_chooser_seat(self, board: int) -> None:
        """Let choosers in at this board again."""
        self._closed_with.pop(board, None)

    def _is_chooser_seat_closed(self, board: int) -> bool:
        """A seat stays closed only while the token of the player who closed it is still good."""
        issued = self._tokens.get(Seat(Role.PLAYER, board))
        return issued is not None and issued.hash == self._closed_with.get(board)

    # Tokens

    def issue_token(self, seat: Seat, token: str, holder: Member) -> None:
        """Make this the one token that opens the seat. A spectator's token opens nothing."""
        if seat.role is not Role.SPECTATOR:
            self._tokens[seat] = _IssuedToken(hash_of(token), holder)

    def cancel_token(self, seat: Seat) -> None:
        """Stop the seat's token from opening it."""
        self._tokens.pop(seat, None)

    def seat_opened_by(self, token: str, seats: Sequence[Seat], person: Person) -> Seat | None:
        """Return the one of these seats that this person's token opens, if any."""
        for seat in seats:
            issued_for = seat
            if seat.role is Role.CHOOSER and self._config.match.is_duel:
                # A duellist chooses at the rival's board, with the token of their own.
                issued_for = Seat(Role.PLAYER, other_duel_board(seat.board))
            holder = self._holder_of(token, issued_for)
            # A token is no good to another person, such as the next child to use a tablet.
            is_someone_else = holder is None or person.is_proved_not_to_be(holder)
            if not is_someone_else:
                return seat
        return None

    def returning_person(self, token: str, seat: Seat, person: Person) -> Person:
        """Return who a returning client is. With their token, a person needs no key to prove it."""
        holder = self._holder_of(token, seat)
        if holder and holder.has_key and not person.has_key:
            return holder
        return person

    def _holder_of(self, token: str, seat: Seat) -> Person | None:
        """Return the person who was given this token, if it is the seat's."""
        issued = self._tokens.get(seat)
        if token and issued and hash_of(token) == issued.hash:
            return issued.holder.person
        return None

    # A restart of the engine

    def saved_seats(self) -> list[SavedSeat]:
        """Give the seats to which someone can come back."""
        return [
            SavedSeat(
                role=seat.role,
                holder=SavedMember.of(issued.holder),
                token_hash=issued.hash,
                has_closed_chooser_seat=self._closed_with.get(seat.board) == issued.hash,
            )
            for seat, issued in self._tokens.items()
        ]

    def restore_seat(self, saved: SavedSeat, holder: Member) -> None:
        """Make a token from before the restart good again."""
        self._tokens[Seat(saved.role, holder.board)] = _IssuedToken(saved.token_hash, holder)
        if saved.has_closed_chooser_seat:
            self._closed_with[holder.board] = saved.token_hash

    # Finding a seat for a client without a token. A `person` of None is a quiz-protocol client.

    def seats_for(self, role: Role, board: int | None = None) -> list[Seat]:
        """Return the seats of this role: at one board if that is given, or else at them all."""
        if board is not None:
            return [Seat(role, board)]
        return [Seat(role, each) for each in self._config.boards]

    def first_open(self, seats: Sequence[Seat], person: Person | None, now: int) -> Seat | None:
        """Return the first of these seats that is empty, or else the first that is unclaimed."""
        open_seats = [
            seat
            for seat in seats
            if not self.is_claimed(seat) and not self._why_refused(seat, person, now)
        ]
        empty_seats = [seat for seat in open_seats if seat not in self.holders]
        return next(iter(empty_seats or open_seats), None)

    def why_none_open(self, seats: Sequence[Seat], person: Person, now: int) -> str:
        """Explain to a client why `first_open` has found it none of these seats."""
        for seat in seats:
            if why := self._why_refused(seat, person, now):
                return why
        role, board = seats[0]
        if len(seats) > 1:
            return f"The room is full: all {len(seats)} {role}s' seats are taken."
        if self._config.is_versus:
            return f"The {role}'s seat at board {board} is taken."
        return f"The {role}'s seat is taken."

    def next_by_arrival(self, member: Member, now: int) -> Seat:
        """Return the seat that falls to a quiz-protocol client by the order of its arrival."""
        if self._config.is_versus:
            in_order = self.seats_for(Role.PLAYER)
        else:
            in_order = [Seat(Role.PLAYER), Seat(Role.CHOOSER)]
        free = [
            seat
            for seat in in_order
            if seat not in self.holders and not self._why_refused(seat, person=None, now=now)
        ]
        # Connections that came earlier and are still undecided have the first right to a seat.
        ahead = 0
        if member in self.undecided:
            ahead = list(self.undecided).index(member)
        if ahead < len(free):
            return free[ahead]
        return Seat(Role.SPECTATOR)

    def _why_refused(self, seat: Seat, person: Person | None, now: int) -> str | None:
        """Return why this person may not have the seat, for any reason but that it is taken."""
        if seat.role is Role.CHOOSER:
            if self._is_chooser_seat_closed(seat.board):
                return CHOOSER_SEAT_IS_CLOSED
            if self._config.match.is_duel:
                return "In a duel, the players choose each other's pieces."
        if seat.role is not Role.PLAYER or self.is_claimed(seat):
            return None  # Whether the seat is taken is for the caller to say.

        kept = self.kept.get(seat.board)
        if kept and kept.is_reserved:
            if kept.opens_without_token(person):
                return None
            if kept.until is not None:
                return self._why_reserved(kept.player, kept.until, now)
            # Only a match keeps a seat with no time limit, and a match admits no newcomer.
        if not self._admits_newcomer(seat.board):
            return "A match is being played here. Seats are free again when it ends."
        return None

    def _why_reserved(self, player: Member, until: int, now: int) -> str:
        seconds = seconds_until(until, now)
        return (
            "The player's seat is reserved: "
            f"{player.label} lost the connection, and has {seconds} s to return."
        )


def other_duel_board(board: int) -> int:
    """Return the other one of a duel's two boards."""
    return 2 if board == 1 else 1
