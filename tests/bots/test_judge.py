from dataclasses import replace

import pytest

from benchmarks.bot_games import view_of
from tests.support.pictures import new_game, piece_of
from tetris_suite.bots.judge import judge
from tetris_suite.bots.verdict import BLUNDER, MISTAKE, PlayedMove
from tetris_suite.client import Status


def verdict_on(picture, pieces, mode=None, period=1000, **settings):
    """The piece in lower case is where the player has put it."""
    view = view_of(new_game(pieces, on=picture, **settings))
    view = replace(view, mode=mode, status=Status(period=period))
    played = piece_of(picture)
    return judge(PlayedMove(view, played.shape, tuple(played.cells)))


@pytest.mark.parametrize("rules", ["classic", "modern"])
@pytest.mark.parametrize("mode", ["marathon", "sprint", "ultra"])
def test_closing_a_well_is_a_blunder(mode, rules):
    picture = "........oo ........oo " + "OOOOOOOOO. " * 3
    verdict = verdict_on(picture, "OLJSZO", mode, rules=rules)
    assert verdict.loss >= BLUNDER
    assert verdict.played.new_holes == ((9, 0), (9, 1), (9, 2))
    assert verdict.best.new_holes == ()


@pytest.mark.parametrize("rules", ["classic", "modern"])
@pytest.mark.parametrize("mode", ["marathon", "sprint"])
def test_keeping_a_well_is_sound_though_the_piece_could_clear_lines(mode, rules):
    picture = "j......... jjj....... " + "OOOOOOOOO. " * 5
    assert verdict_on(picture, "JOLTSI", mode, rules=rules).loss < MISTAKE


@pytest.mark.parametrize("mode", ["marathon", "sprint"])
def test_the_roof_of_a_t_slot_is_sound_only_where_there_are_t_spins(mode):
    picture = "oo........ oo........ O...OOOOOO OO.OOOOOOO"
    assert verdict_on(picture, "OLSJZT", mode, rules="modern").loss < MISTAKE
    assert verdict_on(picture, "OLSJZT", mode, rules="classic").loss >= MISTAKE


def test_a_hole_that_every_move_would_make_is_not_blamed():
    verdict = verdict_on(".ss....... ss........", "SO")
    assert verdict.played.new_holes
    assert verdict.loss < MISTAKE


def test_only_the_pieces_that_were_shown_count():
    picture = "oo........ oo........ OOOOO..OOO OOOOO..OO."
    verdicts = [verdict_on(picture, pieces, preview=1) for pieces in ("OIIII", "OISZS")]
    assert verdicts[0] == verdicts[1]


def test_a_dig_blames_a_piece_that_buries_its_holes():
    picture = "iiii...... OOOOOOOOO. O.OOOOOOOO OO.OOOOOOO"
    assert verdict_on(picture, "IO", "dig").loss >= MISTAKE
    assert verdict_on(picture, "IO", "dig").played.buries


def test_a_move_that_tops_out_is_the_worst_unless_all_do():
    tower = "....oo.... ....oo.... " + "....OO.... " * 3
    assert verdict_on(tower, "OI", height=6).is_fatal
    full = "oo.. oo.. " + "OOO. " * 3
    assert verdict_on(full, "O", height=5).loss == 0


def test_a_place_that_gravity_puts_out_of_reach_is_not_held_against_the_player():
    picture = "....i..... " * 2 + "....i..OO. " * 2 + "OOOOOOOOO. " * 10
    assert verdict_on(picture, "IO", period=1000).best.lines == 4
    assert verdict_on(picture, "IO", period=1).best.lines < 4
