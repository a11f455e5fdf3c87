"""One round between two programs: an engine and the programs started, watched and ended."""

import contextlib
import time
from collections.abc import Sequence

from tetris_suite.arena import game_runner
from tetris_suite.arena.game_runner import (
    GameConfig,
    OnProgress,
    crash_of,
    described,
    running_engine,
    watch,
)
from tetris_suite.arena.results import RoundResult
from tetris_suite.base.errors import LaunchError
from tetris_suite.client import Client, ClientError
from tetris_suite.client.view import Link
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Ending, Phase, Role
from tetris_suite.launcher.child import Child

_LINES_READ = (b"STATUS", b"SEATS", b"ROUND", b"PONG")
_READ_EVERY = 0.05


class _Board:
    """It follows the first round only: after a draw the engine starts another."""

    def __init__(self) -> None:
        self.status = m.Status()
        self.winner: int | None = None
        self.is_seated = False
        self.program: Child | None = None
        self.moved_at = time.monotonic()
        """When it last placed a piece, or was not the one that had to."""

    def note(self, message: m.EngineMessage) -> None:
        if isinstance(message, m.Status):
            is_emptied = (message.pieces or 0) < (self.status.pieces or 0)
            if self.winner is not None and (is_emptied or (message.game or 0) > 1):
                return
            if message.pieces != self.status.pieces:
                self.moved_at = time.monotonic()
            self.status = message
        elif isinstance(message, m.Seats):
            self.is_seated |= bool(message.player)
        elif isinstance(message, m.Round) and self.winner is None:
            self.winner = message.winner


def play_round(config: GameConfig, seed: int, on_progress: OnProgress) -> RoundResult:
    assert config.rival
    entrants, boards = (config.player, config.rival), (_Board(), _Board())

    def result(winner: int, reason: str, detail: str = "") -> RoundResult:
        scores, rows, pieces = (
            [getattr(board.status, name) or 0 for board in boards]
            for name in ("score", "rows", "pieces")
        )
        return RoundResult(winner, reason, detail, scores, rows, pieces)

    with (
        running_engine(config, seed, "--first-to=1") as (supervisor, port),
        contextlib.ExitStack() as stack,
    ):
        clients = [
            stack.enter_context(watch(port, board.note, _LINES_READ, number))
            for number, board in enumerate(boards, 1)
        ]
        while True:
            # Who has ended is noted first: the round may have ended before them.
            ended = [b.program and b.program.status is not None for b in boards]
            _read_all(clients)
            on_progress(
                port,
                max(b.status.pieces or 0 for b in boards),
                max(b.status.rows or 0 for b in boards),
            )
            if (winner := boards[0].winner) is not None and boards[1].winner is not None:
                loser = boards[2 - winner] if winner else None
                reason = (loser.status.reason or "lost") if loser else "draw"
                if (
                    loser
                    and reason == Ending.QUIT
                    and (crash := crash_of(entrants[2 - winner], loser.program))
                ):
                    return result(winner, "crashed", crash)
                return result(winner, reason)
            for number, (board, entrant) in enumerate(zip(boards, entrants, strict=True), 1):
                if board.program and ended[number - 1]:
                    return result(3 - number, "crashed", described(board.program))
                # A quiz-protocol program takes the first free board, so they start in turn.
                if not board.program and (number == 1 or boards[0].is_seated):
                    try:
                        board.program = entrant.start(supervisor, Role.PLAYER, port, seed)
                    except LaunchError as error:
                        return result(3 - number, "crashed", str(error))
                    board.moved_at = time.monotonic()
                if why := _stall_of(board, number):
                    return result(3 - number, "stalled", why)
            if any((board.status.pieces or 0) >= config.max_pieces for board in boards):
                return result(0, "max-pieces")
            time.sleep(_READ_EVERY)


def _read_all(clients: Sequence[Client]) -> None:
    if any(client.sync().link == Link.CLOSED for client in clients):
        raise ClientError


def _stall_of(board: _Board, number: int) -> str | None:
    status, now, patience = board.status, time.monotonic(), game_runner.PATIENCE
    is_awaited = status.phase == Phase.PLAYING or status.paused_by == number
    if not board.program or (board.is_seated and not is_awaited):
        board.moved_at = now
    if now < board.moved_at + patience:
        return None
    if board.is_seated:
        return f"the player placed no piece for {patience} s"
    return f"the player took no seat within {patience} s; its command needs {{host}} and {{port}}"
