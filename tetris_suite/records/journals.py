"""Turns a game's or a round's inputs into the lines of its replay, gathered between checkpoints."""

from collections.abc import Callable

from tetris_suite.core.game.game import Game, Input
from tetris_suite.core.game.journals import RoundResult
from tetris_suite.core.game.participants import Participants
from tetris_suite.core.game.replay_format import input_line, result_line, tally_line
from tetris_suite.core.game.rounds import DRAW
from tetris_suite.core.protocol.messages import MOVES

Write = Callable[[str], None]
_MAX_UNWRITTEN = 1000


class GameJournal:
    def __init__(
        self, game: Game, header: str, write: Write, on_end: Callable[[Participants], None]
    ) -> None:
        self._game = game
        self._write = write
        self._on_end = on_end
        self._lines = [header]

    def note(self, time: int, action: Input) -> None:
        self._lines.append(input_line(time, action))

    def checkpoint(self) -> None:
        self._write("".join(self._lines) + tally_line(self._game))
        self._lines.clear()

    def close(self, participants: Participants) -> None:
        self.checkpoint()
        self._on_end(participants)


class RoundJournal:
    """A draw in which nobody moved is not written: idle clients would make them for ever.

    `on_end` is given the boards that count, and is told whether there is a replay.
    """

    def __init__(
        self, header: str, write: Write, on_end: Callable[[RoundResult, bool], None]
    ) -> None:
        self.lines = [header]
        self.is_worth_writing = False
        self._write = write
        self._on_end = on_end
        self._has_games = False

    def add_board(self, board: int, game: Game) -> "_BoardJournal":
        self._has_games = True
        journal = _BoardJournal(self, board, game)
        self.lines.append(f"{board} {tally_line(game)}")
        return journal

    def flush(self) -> None:
        self.is_worth_writing |= len(self.lines) > _MAX_UNWRITTEN
        if self.is_worth_writing:
            self._write("".join(self.lines))
            self.lines.clear()

    def close(self, result: RoundResult) -> None:
        if result.winner == DRAW and not self.is_worth_writing:
            forfeits = {b: own for b, own in result.boards.items() if b not in result.players}
            result = result._replace(boards=forfeits)
        elif result.winner is not None and self._has_games:
            self.lines.append(result_line(result.winner, result.players))
            self.is_worth_writing = True
        self.flush()
        self._on_end(result, self.is_worth_writing)


class _BoardJournal:
    def __init__(self, whole: RoundJournal, board: int, game: Game) -> None:
        self._whole = whole
        self._board = board
        self._game = game

    def note(self, time: int, action: Input) -> None:
        self._whole.lines.append(f"{self._board} {input_line(time, action)}")
        self._whole.is_worth_writing |= action in MOVES

    def checkpoint(self) -> None:
        self._whole.lines.append(f"{self._board} {tally_line(self._game)}")
        self._whole.flush()

    def close(self, participants: Participants) -> None:
        self.checkpoint()
