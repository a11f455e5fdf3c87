import pytest

from tests.support.pictures import board_of, draw, piece_of
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.shapes import Tetromino


@pytest.mark.parametrize(
    ("x", "y", "fits"),
    [(0, 0, True), (8, 18, True), (-1, 0, False), (9, 0, False), (0, -1, False), (0, 19, False)],
)
def test_a_piece_fits_only_within_the_edges(x, y, fits):
    assert Board.empty(10, 20).fits(Tetromino("O", 0, x, y)) is fits


def test_a_drop_stops_on_an_overhang():
    picture = """
        oo..
        oo..
        ....
        .LL.
        ..L.
        ..L."""
    board = board_of(picture)
    assert draw(board, board.dropped(piece_of(picture))) == ["oo..", "oo..", ".LL.", "..L.", "..L."]


def test_rows_above_drop_as_they_are_when_rows_apart_go():
    picture = """
        S...
        JJJi
        .T.i
        LLLi
        Z.Zi"""
    board, rows = board_of(picture).locked(piece_of(picture))
    assert (draw(board), rows, len(board.rows)) == (["S...", ".T.I", "Z.ZI"], (1, 3), 20)


def test_hidden_cells_are_not_visible():
    board = board_of("T... S... .... .... ...Z", height=4, hidden_rows=2)
    assert board.visible_cells() == {(0, 3): "S", (3, 0): "Z"}
