"""The referee decides a game from what a spectator of each board is sent. It does no I/O.

It reads every message, and not a client's view, because a view shows only the latest state. Bots
place hundreds of pieces a second, so the game has always run on by the time that anyone looks. The
referee takes the figures from the very STATUS at which the game was decided, so a seed gives the
same result however busy the machine is.

A game on one board is decided when that board's game is over, or reaches the limit on pieces. A
game on several is one round, and is decided when the engine names the winner. If a board reaches
the limit first, the round is a draw.

A program forfeits by crashing, which the runner sees, or by stalling, which the referee does. For
each board the referee knows which seat the game is waiting for, and since when. That time starts
again whenever a program starts or sits down, or a piece locks.
"""

from collections import deque

from tetris_suite.arena.config import EntrantSeat, GameConfig
from tetris_suite.arena.results import BoardFigures, GameResult, Ruling
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import SEATS, Ending, Pause, Phase, Role

PATIENCE = 10
"""A program may hold up a game for this many seconds."""

LINES_READ = (b"STATUS", b"SEATS", b"OFFER", b"ROUND")
"""The referee needs only these lines. Decoding the board too would slow a match by a sixth."""

_NO_WINNER = 0
"""A ROUND line has this for a draw."""


class GameReferee:
    """A referee follows one game. Times are in seconds, on any clock that the caller likes."""

    def __init__(self, config: GameConfig, seed: int, patience: float = PATIENCE) -> None:
        self._config = config
        self._seed = seed
        self._patience = patience
        self._seats = config.seats()
        self._started: list[EntrantSeat] = []
        self._boards = {
            number: _WatchedBoard(config) for number in range(1, len(config.players) + 1)
        }

    @property
    def figures(self) -> list[BoardFigures]:
        """Return each board's figures, as far as they count."""
        return [board.figures for board in self._boards.values()]

    def note(self, board: int, message: m.EngineMessage) -> None:
        """Take in a message to the spectator of this board."""
        self._boards[board].note(message)

    def seat_to_start(self) -> EntrantSeat | None:
        """Return the seat whose program should be started now, if any, and count it as started."""
        if len(self._started) == len(self._seats) or self._arriving_seat():
            return None
        seat = self._seats[len(self._started)]
        self._started.append(seat)
        return seat

    def result(self) -> GameResult | None:
        """Return the result, if play has decided the game."""
        if self._config.is_round:
            return self._round_result()
        ending = self._boards[1].ending
        if ending is None:
            return None
        return GameResult(self._seed, ending, self.figures)

    def stall(self, now: float) -> GameResult | None:
        """Return the result, if a program has held up the game for too long. Call this often."""
        for number, board in self._boards.items():
            seat = self._awaited_seat(number)
            progress = (board.status.pieces, len(board.roles_taken), self._count_started(number))
            if seat is None or progress != board.progress:
                board.progress = progress
                board.waits_since = now
            elif now - board.waits_since > self._patience:
                return self.forfeit(seat, Ruling.STALLED, self._describe_stall(seat))
        return None

    def forfeit(self, seat: EntrantSeat, ruling: Ruling, detail: str) -> GameResult:
        """Return the result of a game that the program in this seat has lost by this ruling."""
        result = GameResult(self._seed, ruling, self.figures, detail=detail)
        if self._config.is_round:
            # A round does not tell a program that never started from one that crashed at once.
            reason = Ruling.CRASHED if ruling == Ruling.NOT_STARTED else ruling
            return result._replace(reason=reason, winner=self._rival_of(seat.board))
        if ruling == Ruling.NOT_STARTED:
            return result
        return result._replace(culprit=seat.role)

    def loser(self, result: GameResult) -> EntrantSeat:
        """Return the player whose board the reason of this result is about."""
        board = 1 if result.winner is None else self._rival_of(result.winner)
        return self._seat(board, Role.PLAYER)

    def _round_result(self) -> GameResult | None:
        # Each spectator has its own connection, so wait until the round's end has reached them all.
        if all(board.winner is not None for board in self._boards.values()):
            winner = self._boards[1].winner
            if winner is None or winner == _NO_WINNER:
                return GameResult(self._seed, Ruling.DRAW, self.figures)
            reason = self._boards[self._rival_of(winner)].status.reason or Ruling.LOST
            return GameResult(self._seed, reason, self.figures, winner)
        if any(board.pieces >= self._config.max_pieces for board in self.figures):
            return GameResult(self._seed, Ruling.MAX_PIECES, self.figures)
        return None

    def _awaited_seat(self, number: int) -> EntrantSeat | None:
        """Return the seat that has to act for the game on this board to go on, if any."""
        arriving = self._arriving_seat()
        if arriving and arriving.board == number:
            return arriving
        board = self._boards[number]
        if self._config.is_round:
            # A player need not move during the countdown, its rival's turn, or its rival's pause.
            if board.status.phase == Phase.PLAYING or board.status.paused_by == number:
                return self._seat(number, Role.PLAYER)
            return None
        if self._config.chooser and board.waits_for_chooser(self._config.players[0].is_foreign):
            return self._seat(number, Role.CHOOSER)
        return self._seat(number, Role.PLAYER)

    def _arriving_seat(self) -> EntrantSeat | None:
        """Return the seat whose program has been started, but has not sat down yet."""
        if not self._started:
            return None
        latest = self._started[-1]
        if latest.role in self._boards[latest.board].roles_taken:
            return None
        return latest

    def _describe_stall(self, seat: EntrantSeat) -> str:
        seconds = f"{self._patience} s"
        if seat == self._arriving_seat():
            advice = "its command needs {host} and {port}"
            return f"the {seat.role} took no seat within {seconds}; {advice}"
        if self._config.is_round:
            return f"the {seat.role} placed no piece for {seconds}"
        return f"the {seat.role} stalled for {seconds}"

    def _count_started(self, board: int) -> int:
        return len([seat for seat in self._started if seat.board == board])

    def _seat(self, board: int, role: Role) -> EntrantSeat:
        return next(seat for seat in self._seats if seat.board == board and seat.role == role)

    def _rival_of(self, board: int) -> int:
        return next(number for number in self._boards if number != board)


class _WatchedBoard:
    """A watched board is what its spectator has seen of the engine's first game."""

    def __init__(self, config: GameConfig) -> None:
        self.status = m.Status()
        """This is the last STATUS that counts towards the result."""
        self.ending: str | None = None
        """A game on one board has ended for this reason."""
        self.winner: int | None = None
        """The engine has named this board as the winner of the round."""
        self.roles_taken: set[Role] = set()
        """A program has sat in each of these seats, though it may have left since."""
        self.progress: object = None
        """Anything that gives a program its full time again changes this."""
        self.waits_since = 0.0
        """The referee has seen the same `progress` on this board since this time."""
        self._config = config
        self._seats = m.Seats()
        self._offer: m.Offer | None = None
        self._unjudged: deque[m.Status] = deque()

    @property
    def figures(self) -> BoardFigures:
        status = self.status
        return BoardFigures(status.score or 0, status.rows or 0, status.pieces or 0)

    def note(self, message: m.EngineMessage) -> None:
        """Take in one of the engine's messages."""
        match message:
            case m.Status() if self._config.is_round:
                self._note_in_round(message)
            case m.Status():
                self._unjudged.append(message)
            case m.Seats():
                self._seats = message
                self.roles_taken.update(role for role in SEATS if self._is_seated(role))
            case m.Offer():
                self._offer = message
            case m.Round() if self.winner is None:
                self.winner = message.winner
        # What a player does while the chooser is gone counts only if the chooser comes back.
        while self._unjudged and not self._chooser_has_left:
            self._judge(self._unjudged.popleft())

    def waits_for_chooser(self, player_is_foreign: bool) -> bool:
        """Say whether the chooser, and not the player, is the one that holds up this game."""
        if not self._is_seated(Role.PLAYER):
            return False
        if not self._is_seated(Role.CHOOSER) or self.status.reason == Pause.CHOOSER:
            return True
        offer = self._offer
        if self.status.phase != Phase.PLAYING or not offer or offer.pick is not None:
            return False
        # A pick is due. Our own player stops only to wait for that, but another's may be stuck.
        has_locked_its_piece = offer.id == self.status.pieces
        return has_locked_its_piece or not player_is_foreign

    def _is_seated(self, role: Role) -> bool:
        if role == Role.PLAYER:
            return bool(self._seats.player)
        return bool(self._seats.chooser)

    @property
    def _chooser_has_left(self) -> bool:
        if not self._config.chooser or not self.status.game:
            return False
        return not self._is_seated(Role.CHOOSER)

    def _judge(self, status: m.Status) -> None:
        """Take in the next STATUS of a game on one board, and see whether it ends the game."""
        if self.ending:
            return
        if self.status.game and status.game != self.status.game:
            # The player has sent RESTART.
            self.ending = Ending.QUIT
            return
        self.status = status
        # Whether a blocked spawn is sent with the last piece or after it depends on the chooser's
        # timing. Either way it belongs to a piece past the limit.
        is_at_limit = self.figures.pieces >= self._config.max_pieces
        if is_at_limit and status.reason in (None, Ending.BLOCKED):
            self.ending = Ruling.MAX_PIECES
        elif status.phase == Phase.OVER:
            self.ending = status.reason

    def _note_in_round(self, status: m.Status) -> None:
        """Take in a STATUS, unless it is of the second round, which follows a draw."""
        is_emptied = (status.pieces or 0) < self.figures.pieces
        is_of_next_round = is_emptied or (status.game or 0) > 1
        if self.winner is None or not is_of_next_round:
            self.status = status
