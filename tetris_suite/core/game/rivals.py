"""The RIVAL lines, by which each client sees the other boards."""

from collections.abc import Iterable
from dataclasses import replace

from tetris_suite.core.game.game import Game
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.rules.board import EMPTY

RIVAL_INTERVAL = 60_000
"""With the lines that end a match, this stays under 20 a second for each board."""


def rival(board: int, game: Game | None, stage: Stage, seats: m.Seats, wins: int) -> m.Rival:
    who = board, seats.player, seats.player_bot, seats.chooser or None, stage.phase, stage.wait
    if game is None:
        return m.Rival(*who, wins=wins, stack=(EMPTY,))
    piece, rows = game.piece, game.board.rows[: game.board.height]
    return m.Rival(
        *who,
        *(game.score, game.lines, game.level, wins, game.garbage.waiting, game.garbage_rows),
        shape=piece.shape if piece else None,
        cells=tuple(piece.cells) if piece else None,
        next=game.preview or None,
        held=game.held,
        # Empty rows are always the top ones.
        stack=rows[: len(rows) - rows.count(EMPTY * game.board.width)] or (EMPTY,),
    )


class RivalChanges:
    """Remembers what was last sent of each board."""

    def __init__(self) -> None:
        self._sent: dict[int, m.Rival] = {}

    def forget(self) -> None:
        """A newcomer has been sent a later state, which what was last sent does not describe."""
        self._sent = {}

    def since_last(self, rivals: Iterable[m.Rival]) -> list[m.Rival]:
        changed = []
        for now in rivals:
            last, self._sent[now.board] = self._sent.get(now.board), now
            if last != now:
                changed.append(
                    replace(now, stack=None) if last and last.stack == now.stack else now
                )
        return changed
