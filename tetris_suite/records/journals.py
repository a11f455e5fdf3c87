"""The journals that turn a game's or a round's inputs into the lines of its replay.

A room notes every input in a journal, and calls for a checkpoint more than once a second. The lines
are gathered until then, so a key costs no write, and a crash loses less than a second.
"""

from collections.abc import Callable

from tetris_suite.core.game.game import Game, Input, is_move
from tetris_suite.core.game.journals import RoundResult
from tetris_suite.core.game.person import Participants
from tetris_suite.core.game.replay_format import input_line, result_line, tally_line
from tetris_suite.core.game.rounds import DRAW
from tetris_suite.records.archive import ArchivedGame

Write = Callable[[str], None]
"""This function appends text to a replay, without blocking."""

_MAX_UNWRITTEN = 1000


class GameReplayJournal:
    """This journal writes the replay of a game on one board, which may be in an archive too."""

    def __init__(self, game: Game, write: Write, archived: ArchivedGame | None) -> None:
        self.archived = archived
        self._game = game
        self._write = write
        self._lines: list[str] = []

    def note(self, time: int, action: Input) -> None:
        self._lines.append(input_line(time, action))

    def checkpoint(self, participants: Participants) -> None:
        self._write("".join(self._lines) + tally_line(self._game))
        self._lines.clear()
        if self.archived:
            self.archived.checkpoint(participants)

    def close(self, participants: Participants, *, is_given_up: bool) -> None:
        self.checkpoint(participants)
        if self.archived:
            self.archived.end(is_given_up=is_given_up)


class RoundReplayJournal:
    """This journal writes one replay for all the boards of a round.

    Clients that sit idle would play one drawn round after another for ever. So nothing is written
    until somebody moves or wins, and a draw in which nobody moved is not stored.

    `on_end` is given the result with only the boards that count, and whether there is a replay.
    """

    def __init__(
        self, header: str, write: Write, on_end: Callable[[RoundResult, bool], None]
    ) -> None:
        self._lines = [header]
        self._write = write
        self._on_end = on_end
        self._has_games = False
        self._is_worth_writing = False

    def add_board(self, board: int, game: Game) -> "_BoardJournal":
        self._has_games = True
        self.add_line(board, tally_line(game))
        return _BoardJournal(self, board, game)

    def add_line(self, board: int, line: str, is_move: bool = False) -> None:
        """Add a line of one board's game."""
        self._lines.append(f"{board} {line}")
        if is_move:
            self._is_worth_writing = True

    def flush(self) -> None:
        """Write the lines so far, if the round is worth it or they are too many to keep."""
        if len(self._lines) > _MAX_UNWRITTEN:
            self._is_worth_writing = True
        if self._is_worth_writing:
            self._write("".join(self._lines))
            self._lines.clear()

    def close(self, result: RoundResult) -> None:
        if result.winner == DRAW and not self._is_worth_writing:
            # A forfeit still counts, and its board is no longer among the round's players.
            forfeits = {
                board: outcome
                for board, outcome in result.boards.items()
                if board not in result.players
            }
            result = result._replace(boards=forfeits)
        elif result.winner is not None and self._has_games:
            self._lines.append(result_line(result.winner, result.players))
            self._is_worth_writing = True
        self.flush()
        self._on_end(result, self._is_worth_writing)


class _BoardJournal:
    """A board's journal adds its lines to the round's."""

    def __init__(self, whole_round: RoundReplayJournal, board: int, game: Game) -> None:
        self._round = whole_round
        self._board = board
        self._game = game

    def note(self, time: int, action: Input) -> None:
        self._round.add_line(self._board, input_line(time, action), is_move=is_move(action))

    def checkpoint(self, participants: Participants) -> None:
        self._round.add_line(self._board, tally_line(self._game))
        self._round.flush()

    def close(self, participants: Participants, *, is_given_up: bool) -> None:
        self.checkpoint(participants)
