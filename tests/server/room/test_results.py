"""RESULT: the counts of a solo game that has ended."""

from tests.support.matches import DOUBLE, TOP_OUT, Picture, match_server, start_match
from tetris_suite.client import Result
from tetris_suite.core.game.results import with_clear
from tetris_suite.core.protocol.extended_codec import decode_engine_line
from tetris_suite.core.rules.scoring import Award


def test_it_comes_at_game_over_and_to_latecomers_and_goes_with_the_next_game():
    server = match_server(boards=1)
    ann = server.hello("player")
    picture = Picture(ann)
    for _ in range(11):
        server.wait(1)
        ann.say(DOUBLE)
    assert picture.view.result is None
    ann.say(TOP_OUT)
    result = Result((0, 11, 0, 0), 0, (5000, 10000))
    assert picture.view.result == Picture(server.hello("spectator")).view.result == result
    ann.say("RESTART\n")
    assert picture.view.result is None
    assert ann.say(TOP_OUT).heard("RESULT") == ["RESULT clears=0,0,0,0 spins=0 splits="]


def test_a_match_has_none():
    _, ann, _ = start_match(first_to=1)
    assert "RESULT" not in ann.say(TOP_OUT).verbs()


def test_t_spins_count_with_or_without_lines():
    result = with_clear(Result(), 0, Award(spin="mini"), 0, 0)
    assert with_clear(result, 3, Award(spin="full"), 3, 0) == Result((0, 0, 1, 0), 2)


def test_an_endless_game_keeps_its_first_hundred_splits():
    result = Result()
    for lines in range(4, 2000, 4):
        result = with_clear(result, 4, Award(), lines, lines * 1000)
    assert (len(result.splits), result.splits[:3]) == (100, (12, 20, 32))


def test_one_without_four_counts_of_clears_is_ignored():
    assert decode_engine_line(b"RESULT clears=1,2,3 spins=0") is None
