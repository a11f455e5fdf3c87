"""Boards, situations and games for the bots' tests."""

from benchmarks.bot_games import view_of
from tests.support.pictures import cells_of, new_game, press
from tetris_suite.bots.chooser import choose_shape
from tetris_suite.bots.key_planner import KeyPlanner
from tetris_suite.bots.situation import situation_in
from tetris_suite.bots.styles import SurviveStyle, random_for
from tetris_suite.client import View
from tetris_suite.core.protocol.messages import PICKS

AN_O = b"E20#F20#E19#F19#\n"
"""A quiz-protocol engine shows its first piece."""


def rough_cells(random, width, height):
    """A stack of any roughness, from solid to mostly holes, with no complete or empty row."""
    top, fill = random.randint(0, height), random.choice((1, 1, 0.9, 0.6))
    heights = [max(0, top - random.randint(0, random.choice((1, 4)))) for _ in range(width)]
    well = random.randrange(width)
    heights[well] //= random.choice((1, 3))
    cells = {(x, y) for x in range(width) for y in range(heights[x]) if random.random() < fill}
    for y in range(max(heights)):
        row = {x for x, row in cells if row == y}
        if len(row) in (0, width):
            cells ^= {(random.choice((well, well, random.randrange(width))), y)}
    return cells


def cells_in(grid, board):
    return set(grid.cells(board))


def between_pieces(picture):
    return situation_in(View(role="chooser", board=cells_of(picture)))


def until(client, condition):
    return next(view for view in client if condition(view))


def play(player, chooser=None, pieces=200, seed=1, **settings):
    """A game between two of our bots, by their skills."""
    game, planner = new_game(seed=seed, **settings), KeyPlanner(SurviveStyle(player, seed))
    while not game.ending and game.pieces < pieces:
        if chooser:
            random = random_for(seed, game.piece_number)
            pick = choose_shape(chooser, situation_in(view_of(game)), game.offer, random)
            press(game, PICKS[pick])
        press(game, " ".join(planner.keys(view_of(game))))
    return game


def total_lines(*skills, **settings):
    return sum(play(*skills, seed=seed, **settings).lines for seed in range(3))
