"""What a room has told its audience, and what is news."""

import logging
from dataclasses import replace

from tetris_suite.protocol import messages as m
from tetris_suite.room.broadcast import Broadcast, News
from tetris_suite.room.game_messages import GameMessages
from tetris_suite.room.playfield import Playfield
from tetris_suite.room.seating import Seating
from tetris_suite.rules.settings import Settings

log = logging.getLogger(__name__)

_HEADCOUNT_DELAY = 100_000


class Announcer:
    def __init__(
        self,
        name: str,
        settings: Settings,
        playfield: Playfield,
        seating: Seating,
        broadcast: Broadcast,
    ) -> None:
        self.headcount_at: int | None = None
        """When to call `tell_seats`."""
        self._name = name
        self._playfield = playfield
        self._seating = seating
        self._broadcast = broadcast
        self._messages = GameMessages(settings)
        self._seats_told = m.Seats()
        self._ranks: dict[int, m.Rank] = {}

    def board(self) -> News:
        return self._messages.board()

    def state(self) -> News:
        """All but the board, for a newcomer."""
        rank = self._ranks.get(self._playfield.number) if self._playfield.is_over else None
        return [*self._messages.state(), self._seating.summary(), *([rank] if rank else [])]

    def info(self) -> m.RoomInfo:
        seats, status = self._seating.summary(), self._messages.status
        return m.RoomInfo(
            self._name,
            *(seats.player, seats.chooser, seats.spectators, self._playfield.phase[0]),
            *(status.score or 0, status.rows or 0, status.level or 1),
        )

    def tell_game(self) -> bool:
        """Returns whether the game has just ended."""
        playfield = self._playfield
        just_ended = playfield.is_over and self.log_result()
        if news := self._messages.changes(playfield.game, playfield.number, *playfield.phase):
            self._broadcast.tell(news)
        return just_ended

    def log_result(self) -> bool:
        """Log a game that has just ended. Returns whether there was one."""
        game = self._playfield.game
        if game is None or self._messages.status.phase == "over":
            return False
        log.info(
            "%s: game over (%s): %s scored %d, rows %d, level %d, pieces %d",
            *(self._name, game.ending, self._playfield.participants.player),
            *(game.score, game.lines, game.level, game.pieces),
        )
        return True

    def tell_rank(self, game_number: int, rank: m.Rank) -> None:
        if game_number == self._playfield.number and self._playfield.is_over:
            self._ranks = {game_number: rank}
            self._broadcast.tell([rank])

    def tell_seats_soon(self, now: int) -> None:
        """A change of seats goes out at once; a crowd's coming and going is batched."""
        seats = self._seating.summary()
        if replace(seats, spectators=self._seats_told.spectators) != self._seats_told:
            self.tell_seats()
        elif self.headcount_at is None:
            self.headcount_at = now + _HEADCOUNT_DELAY

    def tell_seats(self) -> None:
        self.headcount_at = None
        self._seats_told = self._seating.summary()
        self._broadcast.tell([self._seats_told])
