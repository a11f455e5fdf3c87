import pytest

from tests.support.connections import connection_after
from tetris_suite.arena.referee import Referee

BOTH = "SEATS player=ann chooser=bob"
NO_CHOOSER = "SEATS player=ann chooser="


def status(pieces, phase="playing", game=1):
    return f"STATUS phase={phase} score={10 * pieces} rows=0 pieces={pieces} game={game}"


def after(*lines, chunk=4096):
    referee = Referee(max_pieces=5, has_chooser=True)
    data = "".join(f"{line}\n" for line in (status(0, "waiting", 0), BOTH, *lines)).encode()
    connection = connection_after(b"C10 A10 F10 E10 \nWELCOME 1 role=spectator\n")
    for start in range(0, len(data), chunk):
        for message in connection.receive(data[start : start + chunk], 0):
            referee.note(message)
    return referee


@pytest.mark.parametrize("chunk", [1, 4096])
def test_the_score_is_that_at_the_last_piece_however_far_the_game_ran_on(chunk):
    referee = after(*map(status, range(9)), status(9, "over reason=top-out"), chunk=chunk)
    assert (referee.ending, referee.status.score) == ("max-pieces", 50)


@pytest.mark.parametrize(
    ("last", "ending"),
    [
        (status(4, "over reason=blocked"), "blocked"),
        (status(5, "over reason=blocked"), "max-pieces"),
        (status(5, "over reason=top-out"), "top-out"),
        (status(0, game=2), "quit"),
        (status(4), None),
    ],
)
def test_how_a_game_ends(last, ending):
    assert after(status(3), last).ending == ending


def test_play_without_the_chooser_counts_only_if_it_comes_back():
    lines = status(1), NO_CHOOSER, status(5)
    assert (after(*lines).ending, after(*lines).status.pieces) == (None, 1)
    assert after(*lines, BOTH).ending == "max-pieces"


@pytest.mark.parametrize(
    ("lines", "player_is_ours", "culprit"),
    [
        (["OFFER id=2 shapes=O,S,T"], False, "player"),
        (["OFFER id=2 shapes=O,S,T"], True, "chooser"),
        (["OFFER id=2 shapes=O,S,T", status(2)], False, "chooser"),
        (["OFFER id=2 shapes=O,S,T pick=1"], True, "player"),
        ([status(1, "paused reason=chooser")], False, "chooser"),
        ([status(1, "paused reason=player")], False, "player"),
        ([NO_CHOOSER], False, "chooser"),
        (["SEATS player= chooser=bob"], False, "player"),
    ],
)
def test_who_is_holding_the_game_up(lines, player_is_ours, culprit):
    assert after(status(1), *lines).culprit(player_is_ours) == culprit
