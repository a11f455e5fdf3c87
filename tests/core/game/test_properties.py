import re

from hypothesis import given
from hypothesis import strategies as st

from tests.support.games import KEYS, game_settings, seeds, timed_inputs
from tests.support.pictures import SECOND, press
from tetris_suite.core.game.game import Game
from tetris_suite.core.game.game_messages import GameMessages
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.core.protocol.messages import Diff

GLYPHS = dict(zip("OSZLJIT", "#@%*&+$", strict=True))


def locked(game):
    rows = enumerate(game.board.rows)
    return {(x, y): shape for y, row in rows for x, shape in enumerate(row) if shape != "."}


def play(settings, seed):
    game = Game(settings, seed)
    for now, action in timed_inputs(seed):
        game.advance(now, action)
        yield game
        if game.ending:
            return


@given(game_settings, seeds)
def test_cells_are_conserved_and_nothing_overlaps(settings, seed):
    for game in play(settings, seed):
        cells = locked(game)
        assert len(cells) == 4 * game.pieces - settings.width * game.lines
        assert all("." in row and len(row) == settings.width for row in game.board.rows)
        for x, y in game.piece.cells if game.piece else ():
            assert (x, y) not in cells
            assert 0 <= x < settings.width
            assert 0 <= y < len(game.board.rows)


@given(game_settings, seeds)
def test_diffs_rebuild_the_board_and_say_nothing_twice(settings, seed):
    narrator, shown = GameMessages(settings, is_solo=True), {}
    for game in play(settings, seed):
        diffs = [m for m in narrator.changes(game, 1, Stage(Phase.PLAYING)) if isinstance(m, Diff)]
        for column, row, glyph in re.findall(r"([A-Z])(\d\d)(.)", encode(diffs).decode()):
            cell = ord(column) - 65, int(row) - 1
            assert shown.pop(cell, " ") != glyph
            if glyph != " ":
                shown[cell] = glyph
        cells = locked(game)
        cells |= dict.fromkeys(game.piece.cells, game.piece.shape) if game.piece else {}
        assert shown == {c: GLYPHS[shape] for c, shape in cells.items() if c[1] < settings.height}


@given(game_settings, seeds)
def test_nothing_locks_in_mid_air(settings, seed):
    game = Game(settings, seed)
    for now, action in timed_inputs(seed):
        while not game.ending and game.deadline <= now:
            board, piece, count = game.board, game.piece, game.pieces
            game.advance(game.deadline)
            if game.pieces > count:
                assert game.board == board.locked(board.dropped(piece))[0]
                assert piece.y - board.dropped(piece).y <= 1  # Its last step may be this one.
        game.advance(now, action)


@given(game_settings, seeds, st.lists(st.sampled_from(KEYS), min_size=1, max_size=8))
def test_no_keys_postpone_locking_for_ever(settings, seed, keys):
    game = Game(settings, seed)
    press(game, "DROP*2 DOWN*20")
    count = game.pieces
    while game.pieces == count and not game.ending:
        game.advance(game.now + SECOND // 4)
        for key in keys:
            game.advance(game.now, key)
        assert game.now < 300 * SECOND


@given(game_settings, seeds, st.integers(0, 6))
def test_the_length_of_the_preview_changes_no_piece(settings, seed, preview):
    other = settings._replace(preview=preview)
    for one, two in zip(play(settings, seed), play(other, seed), strict=True):
        assert (one.piece, one.offer, one.board) == (two.piece, two.offer, two.board)


@given(game_settings, seeds)
def test_how_often_the_clock_is_read_changes_nothing(settings, seed):
    seldom, often = Game(settings, seed), Game(settings, seed)
    for now, action in timed_inputs(seed):
        seldom.advance(now, action)
        often.advance((often.now + now) // 2)
        often.advance(now, action)
        assert (seldom.piece, seldom.board, seldom.score) == (often.piece, often.board, often.score)
