"""The RIVAL lines, by which each client sees the other boards."""

import re

from tetris_suite.base.frozen import from_fields
from tetris_suite.core.game.game import Game
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import cell_name
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.core.rules.board import EMPTY
from tetris_suite.core.rules.shapes import Tetromino

RIVAL_INTERVAL = 60_000
"""RIVAL lines are this far apart in game time, to keep a board's under 20 a second."""
_EMPTY_STACK = (EMPTY,)
"""An empty board is sent as one empty row, as no stack at all means that it is unchanged."""
_BEFORE_GAME = vars(m.Rival(board=0, stack=_EMPTY_STACK))
_CELLS = re.compile(rb" cells=[^ ]+")


def rival(
    board: int,
    game: Game | None,
    stage: Stage,
    *,
    wins: int,
    name: str,
    bot: str | None = None,
    chooser: str | None = None,
) -> m.Rival:
    """Describe a board as the others see it."""
    fields = {
        **_BEFORE_GAME,
        "board": board,
        "name": name,
        "bot": bot,
        "chooser": chooser,
        "phase": stage.phase,
        "wait": stage.wait,
        "place": stage.place,
        "wins": wins,
    }
    if game:
        fields["score"] = game.score
        fields["rows"] = game.lines
        fields["level"] = game.level
        fields["incoming"] = game.garbage.waiting
        fields["garbage"] = game.garbage_rows
        fields["next"] = game.preview or None
        fields["held"] = game.held
        fields["dig"] = game.left_to_dig
        fields["stack"] = game.board.visible_stack or _EMPTY_STACK
        if piece := game.piece:
            fields["shape"] = piece.shape
            fields["cells"] = tuple(piece.cells)
    return from_fields(m.Rival, fields)


class RivalChanges:
    """This remembers the line that was last sent of each board, so that only changes are sent."""

    def __init__(self) -> None:
        self._sent: dict[int, tuple[bytes, bytes]] = {}
        """Each line is in two parts: its last field, the stack, comes second."""

    def __contains__(self, board: int) -> bool:
        return board in self._sent

    def forget(self) -> None:
        """Send every board whole next time, as a newcomer has seen a state between two sendings."""
        self._sent = {}

    def line_for(self, current: m.Rival) -> bytes:
        """Give the line to send: none for an unchanged board, and no stack if that is the same."""
        line = encode([current])
        head, _, stack = line.partition(b" stack=")
        last_head, last_stack = self._sent.get(current.board, (None, None))
        self._sent[current.board] = (head, stack)
        if stack != last_stack:
            return line
        return b"" if head == last_head else head + b"\n"

    def line_after_move(self, board: int, piece: Tetromino) -> bytes:
        """Give what `line_for` would, for a board on which only the piece has moved since."""
        last_head, stack = self._sent[board]
        cells = ",".join(map(cell_name, piece.cells))
        head = _CELLS.sub(b" cells=" + cells.encode(), last_head)
        self._sent[board] = (head, stack)
        return b"" if head == last_head else head + b"\n"
