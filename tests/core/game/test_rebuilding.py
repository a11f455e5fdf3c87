"""Rebuilding a game from its replay: to continue it, or to play on from some moment."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.games import game_settings, seeds, timed_inputs
from tests.support.pictures import SECOND, press, settings_of
from tetris_suite.core.game import replay_format
from tetris_suite.core.game.game import Action, Game, RepeatedMove
from tetris_suite.core.game.playhead import Playhead
from tetris_suite.core.game.rebuilding import play_on, rebuild
from tetris_suite.core.game.replay_format import ReplayError, input_line, parse, tally_line

FIXTURES = Path(__file__).parents[2] / "fixtures"


def state(game):
    counts = (game.score, game.lines, game.pieces, game.keys, game.faults)
    return game.now, game.board, game.piece, game.held, game.preview, game.offer, counts


def recorded(settings, seed, inputs):
    """A game, and its replay with a tally after every input."""
    game = Game(settings, seed)
    text = replay_format.header_lines(replay_format.Header(settings, seed))
    for time, action in inputs:
        if game.ending:
            break
        game.advance(time)
        if action and not game.ending:
            game.advance(time, action)
            text += input_line(time, action)
        text += tally_line(game)
    return game, text


def five_drops():
    inputs = [(number * 100_000, Action.DROP) for number in range(1, 6)]
    return recorded(settings_of(pieces="O"), 1, inputs)[1]


@given(game_settings, seeds, st.booleans())
def test_a_game_comes_back_as_it_stood_whether_it_was_quit_or_cut_off(settings, seed, is_quit):
    game, text = recorded(settings, seed, timed_inputs(seed, count=25))
    before = state(game)
    if is_quit and not game.ending:
        game.advance(game.now, Action.QUIT)
        text += input_line(game.now, Action.QUIT) + tally_line(game)
    rebuilt = rebuild(text)
    assert (state(rebuilt.game), rebuilt.damage) == (before, None)
    if not rebuilt.game.ending:
        assert state(rebuild(replay_format.unfinished_lines(rebuilt.replay)).game) == before


def test_a_held_keys_marks_are_kept():
    inputs = [(1, Action.LEFT), (2, Action.LEFT), (3, RepeatedMove(Action.LEFT, repeat=2))]
    _, text = recorded(settings_of(), 1, inputs)
    assert "3 LEFT repeat=2\n" in text
    assert rebuild(text).game.keys == 1


@pytest.mark.parametrize("tail", ["6000", "600000 DR", "\0" * 4096])
def test_a_last_line_that_a_crash_tore_is_no_damage(tail):
    game, _, damage = rebuild(five_drops() + tail)
    assert (game.pieces, damage) == (5, None)


@pytest.mark.parametrize(
    ("line", "damaged", "says"),
    [
        ("400000 DROP", "400000 DR?P", "is damaged at line"),
        ("400000 DROP", "400000 DROP 450000 DROP", "is damaged at line"),
        ("400000 DROP", "\0\0\0\0", "is damaged at line"),
        ("400000 DROP", "400000 LEFT", "do not give the score"),
        ("400000 DROP", "99400000 DROP", "is damaged at line"),
        ("400000 DROP", "400000 QUIT", "do not give the score"),
        ("400000 DROP\n", "", "do not give the score"),
    ],
)
def test_damage_gives_the_game_up_to_there(line, damaged, says):
    game, replay, damage = rebuild(five_drops().replace(line, damaged))
    assert (game.pieces, game.now, game.ending) == (3, 300_000, None)
    assert says in damage
    assert rebuild(replay_format.unfinished_lines(replay)).damage is None


def test_a_damaged_header_gives_nothing():
    with pytest.raises(ReplayError, match="damaged in its header"):
        rebuild(five_drops().replace("seed=1", "seed=x"))


def replays_of_every_kind():
    for path in sorted(FIXTURES.glob("format-*/*.replay")):
        replay = parse(path.read_text())
        boards = getattr(replay, "boards", {1: replay})
        for board, own in boards.items():
            yield pytest.param(own, id=f"{path.parent.name}-{path.stem}-{board}")


@pytest.mark.parametrize("replay", list(replays_of_every_kind()))
def test_playing_on_starts_from_that_moment_and_makes_a_replay_of_its_own(replay):
    time = replay.length * 2 // 3
    playhead = Playhead(replay)
    playhead.advance(time)
    watched = playhead.game

    game, start, _ = play_on(replay, time)
    assert (game.board, game.score, game.held) == (watched.board, watched.score, watched.held)
    assert game.piece == watched.piece or watched.piece is None
    assert game.is_practice

    press(game, "DROP DROP UNDO")
    moves = [input_line(time, Action(word)) for word in ("DROP", "DROP", "UNDO")]
    text = replay_format.unfinished_lines(start) + "".join(moves) + tally_line(game)
    again, _, damage = rebuild(text)
    assert (state(again), damage) == (state(game), None)


def test_playing_on_from_the_end_takes_the_last_piece():
    inputs = [(number * SECOND, Action.DROP) for number in range(1, 20)]
    over, text = recorded(settings_of(pieces="O"), 1, inputs)
    game = play_on(parse(text), 99 * SECOND).game
    assert (over.ending, game.ending, game.pieces) == ("top-out", None, over.pieces - 1)
