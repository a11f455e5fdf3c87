"""All that a room knows of the contest that it runs. `solo` and `versus` have the two kinds."""

from collections.abc import Collection, Iterator, Mapping
from typing import Protocol

from tetris_suite.core.game.journals import RestoredGame
from tetris_suite.core.protocol.enums import Phase, Word
from tetris_suite.server.room.member import Member
from tetris_suite.server.room.saved import SavedMatch, SavedRoom


class Contest(Protocol):
    """A contest is what a room runs on its boards. It decides when games start, stop and end."""

    # What the room asks

    @property
    def deadline(self) -> int | None:
        """At this time something next happens without an input, on any board."""

    @property
    def phase(self) -> Phase:
        """The contest as a whole is in this phase, whatever its single boards show."""

    @property
    def has_game(self) -> bool:
        """Something has been played here that its players may come back to."""

    @property
    def players(self) -> Mapping[int, Member]:
        """The present game or match has these players, by board."""

    @property
    def saved_match(self) -> SavedMatch | None:
        """This is what to save of the match that is under way, if there is one."""

    def admits_newcomer(self, board: int) -> bool:
        """Say whether a new player may sit at this board, which is empty or unclaimed."""

    def accepts(self, member: Member, word: Word) -> bool:
        """Say whether this member's PAUSE or RESUME has any effect at present."""

    # What the room reports

    def member_seated(self, member: Member, *, is_returning: bool) -> None:
        """React to a member's taking a seat. One who is returning had the seat's token."""

    def player_left(self, player: Member, *, was_silent: bool, is_moving: bool) -> None:
        """React to a player's leaving, and keep the seat if the player may come back.

        A player who was silent never claimed the seat. One who is moving is still connected.
        """

    def quit(self, board: int) -> None:
        """End this board's game, as its player is leaving for good."""

    def restart(self, member: Member) -> None:
        """Carry out a RESTART."""

    def hide_names(self, person_ids: Collection[str]) -> None:
        """Stop showing these people's names wherever they outlast their seats."""

    def piece_moved(self) -> None:
        """Allow for a move that has changed only a piece's place, and so its board's deadline."""

    def update(self) -> None:
        """Start, pause, resume and end games as the room's state requires, and send the changes."""

    def restore(self, saved: SavedRoom, game: RestoredGame | None, ids: Iterator[int]) -> None:
        """Take up a game or a match from an earlier run, and keep its players' seats for them."""

    def close(self) -> None:
        """End all running games, so that they are stored."""
