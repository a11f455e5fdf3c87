"""What a player is shown of a game during its countdown, which is when one plans."""

from typing import NamedTuple

from tetris_suite.core.game.game import Game
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.settings import Settings


class Opening(NamedTuple):
    """An opening is the board that a game starts with, and a preview from its first piece on."""

    board: Board
    garbage_rows: int
    shapes: tuple[str, ...]

    @classmethod
    def of(cls, settings: Settings, seed: int, *, has_chooser: bool) -> "Opening":
        """Look at the start of a game. With a chooser, only its first piece is settled."""
        game = Game(settings, seed)
        shapes: tuple[str, ...] = (game.piece.shape,) if game.piece else ()
        if not has_chooser:
            shapes += game.preview
        return cls(game.board, game.garbage_rows, shapes[: settings.preview])
