"""The referee decides a game from what a spectator of each board is sent. It does no I/O.

It reads every message, and not a client's view, because a view shows only the latest state. Bots
place hundreds of pieces a second, so the game has always run on by the time that anyone looks. The
referee takes the figures from the very STATUS at which the game was decided, so a seed gives the
same result however busy the machine is.

A game on one board is decided when that board's game is over, or reaches the limit on pieces. A
game on several is one round, and is decided when the engine names the winner. If a board reaches
the limit first, the round is a draw. In a duel in turns, that only ends the board's turn.

A program forfeits by crashing or quitting, which the runner sees, or by stalling, which the referee
does. For each board the referee knows which seat the game is waiting for, and since when. That time
starts again whenever a program sits down, or a piece locks.

A forfeit ends a game on one board. It does not end a round, as the rival may be just as broken and
only slower to show it. The rival plays on, and wins once it has placed a few more pieces or the
round has ended. A player that has made no move by then forfeits too.
"""

from tetris_suite.arena.config import EntrantSeat, GameConfig
from tetris_suite.arena.results import BoardFigures, Forfeit, GameResult, Ruling
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Ending, Phase, Role
from tetris_suite.core.protocol.seat_channel import SeatEvent

PATIENCE = 10
"""A program may hold up a game for this many seconds."""
PIECES_TO_WIN_BY_FORFEIT = 10

LINES_READ = (b"STATUS", b"OFFER", b"ROUND")
"""The referee needs only these lines. Decoding the board too would slow a match by a sixth."""

_NO_WINNER = 0
"""A ROUND line has this for a draw."""


class GameReferee:
    """A referee follows one game. Times are in seconds, on any clock that the caller likes."""

    def __init__(self, config: GameConfig, seed: int, patience: float = PATIENCE) -> None:
        self.forfeits: dict[EntrantSeat, Forfeit] = {}
        self._config = config
        self._seed = seed
        self._patience = patience
        self._seats = config.seats()
        self._events: set[tuple[EntrantSeat, SeatEvent]] = set()
        self._boards = {
            number: _WatchedBoard(config) for number in range(1, len(config.players) + 1)
        }

    @property
    def figures(self) -> list[BoardFigures]:
        """Return each board's figures, as far as they count."""
        return [board.figures for board in self._boards.values()]

    @property
    def seats_to_go_without(self) -> list[EntrantSeat]:
        """Return the seats that have forfeited, or whose turn has reached the limit on pieces."""
        seats = list(self.forfeits)
        if self._config.is_in_turns:
            seats += [seat for seat in self._seats if self._boards[seat.board].is_at_limit]
        return seats

    def note(self, board: int, message: m.EngineMessage) -> None:
        """Take in a message to the spectator of this board."""
        self._boards[board].note(message)

    def note_event(self, seat: EntrantSeat, event: SeatEvent) -> None:
        """Take in what the engine says of a seat."""
        self._events.add((seat, event))

    def has_had(self, seat: EntrantSeat, event: SeatEvent) -> bool:
        """Say whether the engine has told of this event at this seat."""
        return (seat, event) in self._events

    def forfeit(self, seat: EntrantSeat, reason: str, detail: str = "") -> None:
        """Rule that the program in this seat has lost, unless it has already."""
        if seat in self.forfeits:
            return
        if reason == Ruling.NOT_STARTED and self._config.is_round:
            # A round does not tell a program that never started from one that crashed at once.
            reason = Ruling.CRASHED
        self.forfeits[seat] = Forfeit(seat.board, seat.role, reason, detail)
        for number, board in self._boards.items():
            if number != seat.board:
                board.last_piece = min(
                    board.last_piece, board.figures.pieces + PIECES_TO_WIN_BY_FORFEIT
                )

    def rule_on_stalls(self, now: float) -> None:
        """Forfeit each program that has held up the game for too long. Call this often."""
        for number, board in self._boards.items():
            seat = self._awaited_seat(number)
            progress = (board.status.pieces, self._absent_seats(number))
            if seat is None or progress != board.progress:
                board.progress = progress
                board.waits_since = now
            elif now - board.waits_since > self._patience:
                self.forfeit(seat, Ruling.STALLED, self._describe_stall(seat))

    def result(self) -> GameResult | None:
        """Return the result, if the game is decided."""
        if self._config.is_round:
            return self._round_result()
        if self.forfeits:
            first, *_ = self.forfeits.values()
            return self._result(first.reason, forfeits=[first])
        ending = self._boards[1].ending
        return self._result(ending, forfeits=[]) if ending else None

    def _result(
        self, reason: str, forfeits: list[Forfeit], winner: int | None = None
    ) -> GameResult:
        idle_boards = [number for number in self._boards if not self._has_moved(number)]
        return GameResult(self._seed, reason, self.figures, winner, forfeits, idle_boards)

    def _round_result(self) -> GameResult | None:
        forfeits = {seat.board: forfeit for seat, forfeit in self.forfeits.items()}
        standing = [number for number in self._boards if number not in forfeits]
        idle = [n for n in standing if self._boards[n].has_had_turn and not self._has_moved(n)]
        # Each spectator has its own connection, so wait until the round's end has reached them all.
        has_ended = all(board.winner is not None for board in self._boards.values())
        is_at_limit = any(self._boards[number].is_at_limit for number in standing)
        if self._config.is_in_turns and not forfeits:
            is_at_limit = False
        if standing and not has_ended and (idle or not is_at_limit):
            return None

        for number in idle:
            standing.remove(number)
            detail = "the player made no move"
            forfeits[number] = Forfeit(number, Role.PLAYER, Ruling.STALLED, detail)
        if forfeits:
            by_board = sorted(forfeits.values())
            return self._result(by_board[0].reason, by_board, winner=min(standing, default=None))
        if not has_ended:
            return self._result(Ruling.MAX_PIECES, forfeits=[])
        winner = self._boards[1].winner
        if winner == _NO_WINNER:
            return self._result(Ruling.DRAW, forfeits=[])
        [loser] = [board for number, board in self._boards.items() if number != winner]
        reason = loser.status.reason
        if not reason or loser.is_at_limit:  # The engine takes the end of its turn for quitting.
            reason = Ruling.LOST
        return self._result(reason, forfeits=[], winner=winner)

    def _awaited_seat(self, number: int) -> EntrantSeat | None:
        """Return the seat that has to act for the game on this board to go on, if any."""
        if absent := self._absent_seats(number):
            return absent[0]
        board = self._boards[number]
        if self._config.is_round and board.status.phase != Phase.PLAYING:
            return None  # A player need not move during the countdown, or its rival's turn.
        if self._config.chooser and board.waits_for_chooser(self._config.players[0].is_foreign):
            return self._seat(number, Role.CHOOSER)
        return self._seat(number, Role.PLAYER)

    def _absent_seats(self, board: int) -> list[EntrantSeat]:
        seats = [seat for seat in self._seats if seat.board == board]
        return [seat for seat in seats if not self.has_had(seat, SeatEvent.SEATED)]

    def _has_moved(self, board: int) -> bool:
        return self.has_had(self._seat(board, Role.PLAYER), SeatEvent.MOVED)

    def _describe_stall(self, seat: EntrantSeat) -> str:
        seconds = f"{self._patience} s"
        if not self.has_had(seat, SeatEvent.SEATED):
            return f"the {seat.role} took no seat within {seconds}"
        if self._config.is_round:
            return f"the {seat.role} placed no piece for {seconds}"
        return f"the {seat.role} stalled for {seconds}"

    def _seat(self, board: int, role: Role) -> EntrantSeat:
        return next(seat for seat in self._seats if seat.board == board and seat.role == role)


class _WatchedBoard:
    """A watched board is what its spectator has seen of the engine's first game."""

    def __init__(self, config: GameConfig) -> None:
        self.status = m.Status()
        """This is the last STATUS that counts towards the result."""
        self.ending: str | None = None
        """A game on one board has ended for this reason."""
        self.winner: int | None = None
        """The engine has named this board as the winner of the round."""
        self.has_had_turn = False
        self.last_piece = config.max_pieces
        """The game is decided once this board has placed this many."""
        self.progress: object = None
        """Anything that gives a program its full time again changes this."""
        self.waits_since = 0.0
        """The referee has seen the same `progress` on this board since this time."""
        self._is_in_round = config.is_round
        self._offer: m.Offer | None = None

    @property
    def figures(self) -> BoardFigures:
        status = self.status
        return BoardFigures(status.score or 0, status.rows or 0, status.pieces or 0)

    @property
    def is_at_limit(self) -> bool:
        return self.figures.pieces >= self.last_piece

    def note(self, message: m.EngineMessage) -> None:
        """Take in one of the engine's messages."""
        match message:
            case m.Status() if self._is_in_round:
                self._note_in_round(message)
            case m.Status() if not self.ending:
                self._judge(message)
            case m.Offer():
                self._offer = message
            case m.Round() if self.winner is None:
                self.winner = message.winner

    def waits_for_chooser(self, player_is_foreign: bool) -> bool:
        """Say whether the chooser, and not the player, is the one that holds up this game."""
        offer = self._offer
        if self.status.phase != Phase.PLAYING or not offer or offer.pick is not None:
            return False
        # A pick is due. Our own player stops only to wait for that, but another's may be stuck.
        has_locked_its_piece = offer.id == self.status.pieces
        return has_locked_its_piece or not player_is_foreign

    def _judge(self, status: m.Status) -> None:
        """Take in the next STATUS of a game on one board, and see whether it ends the game."""
        self.status = status
        # Whether a blocked spawn is sent with the last piece or after it depends on the chooser's
        # timing. Either way it belongs to a piece past the limit.
        if self.is_at_limit and status.reason in (None, Ending.BLOCKED):
            self.ending = Ruling.MAX_PIECES
        elif status.phase == Phase.OVER:
            self.ending = status.reason

    def _note_in_round(self, status: m.Status) -> None:
        """Take in a STATUS, unless it is of the second round, which follows a draw."""
        is_emptied = (status.pieces or 0) < self.figures.pieces
        is_of_next_round = is_emptied or (status.game or 0) > 1
        if self.winner is None or not is_of_next_round:
            self.status = status
        if status.phase == Phase.PLAYING:
            self.has_had_turn = True
