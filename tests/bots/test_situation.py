from benchmarks.bot_games import view_of
from tests.support.pictures import new_game
from tetris_suite.bots.situation import situation_in


def test_a_cell_where_the_next_piece_spawns_is_as_fatal_as_one_in_the_top_row():
    grid = situation_in(view_of(new_game(height=10))).grid
    top_row = [(x, 9) for x in range(10)]
    assert grid.fatal == grid.board([*top_row, (3, 8), (4, 8), (5, 8)])
