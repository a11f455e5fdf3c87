"""The falling piece and its ghost, which are drawn over a well and move without the rest."""

from tetris_suite.client import Piece
from tetris_suite.client.view import landed
from tetris_suite.core.protocol.messages import Cell
from tetris_suite.screens.scene import Scene
from tetris_suite.terminal.console.canvas import Patch
from tetris_suite.terminal.console.tiles import Tile
from tetris_suite.terminal.console.well import Well


class DrawnPiece:
    def __init__(self, well: Well, scene: Scene) -> None:
        self._well, self._scene = well, scene
        self._piece = scene.view.piece
        self._tiles = self._tiles_of(self._piece)

    def patches(self) -> list[Patch]:
        return self._well.patches(self._scene, self._tiles)

    def move_to(self, piece: Piece | None) -> list[Patch]:
        """Its new cells and its old ones. Another piece needs a new scene, so it gets nothing."""
        last, old = self._piece, self._tiles
        if piece is last or not (piece and last and piece.n == last.n) or self._scene.notice:
            return []
        self._piece, self._tiles = piece, self._tiles_of(piece)
        return self._well.patches(self._scene, dict.fromkeys(old) | self._tiles)

    def _tiles_of(self, piece: Piece | None) -> dict[Cell, Tile]:
        view, style = self._scene.view, self._well.style
        if not (piece and piece.shape and piece.cells):
            return {}
        ghost = landed(piece.cells, view.board) * style.shows_ghost
        tiles = dict.fromkeys(ghost, style.ghosts[piece.shape])
        return tiles | dict.fromkeys(piece.cells, style.block(piece.shape, view.glyphs))
