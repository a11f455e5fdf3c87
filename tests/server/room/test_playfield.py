"""One board's record: its journal, its score table, and the RESULT of a solo game."""

from unittest import mock

import pytest

from tests.support.matches import DOUBLE, TOP_OUT, Picture, match_server, start_match
from tests.support.rooms import FakeServer
from tetris_suite.client import Result
from tetris_suite.core.game.game import with_clear
from tetris_suite.core.game.person import Participants, Person
from tetris_suite.core.protocol.extended_codec import decode_engine_line
from tetris_suite.core.rules.scoring import Award

ANN, BOB = Person.called("ann"), Person.called("bob")


@pytest.fixture
def journal():
    return mock.Mock(spec=["note", "checkpoint", "close"])


@pytest.fixture
def server(journal):
    return FakeServer(gravity=3600, open_journal=lambda *game: journal)


def test_inputs_and_the_choosers_coming_and_going_are_noted_in_game_time(server, journal):
    player = server.hello("player", name="ann")
    server.wait(1)
    chooser = server.hello("chooser", name="bob", bot="hard")
    player.say("LEFT\nPAUSE\nRIGHT\n")
    server.wait(60)
    chooser.say("ONE\nTWO\n")
    player.say("RESUME\n")
    server.wait(0.5)
    chooser.vanish()
    server.room.close()
    assert [call.args for call in journal.note.mock_calls] == [
        (1_000_000, "CHOOSER-IN"),
        (1_000_000, "LEFT"),
        (1_000_000, "ONE"),
        (1_500_000, "CHOOSER-OUT"),
        (1_500_000, "QUIT"),
    ]
    journal.close.assert_called_once_with(
        Participants(ANN, None, BOB, "bot hard"), is_given_up=False
    )


def test_a_checkpoint_comes_every_second_of_play_and_at_a_pause(server, journal):
    player = server.hello("player").say("LEFT\n")
    for step in [*[lambda: server.wait(1)] * 5, lambda: player.say("LEFT\nPAUSE\n")]:
        journal.reset_mock()
        step()
        assert journal.checkpoint.called


def test_a_game_that_a_bot_played_part_of_is_a_bots(server, journal):
    server.hello("player", bot="easy").say("LEFT\n").vanish()
    server.hello("player", name="ann").say("LEFT\nBYE\n")
    journal.close.assert_called_once_with(Participants(ANN, "easy"), is_given_up=False)


def test_a_game_that_nobody_has_moved_in_is_not_recorded(server, journal):
    player = server.hello("player")
    server.hello("chooser").say("ONE\n")
    player.say("PAUSE\nRESUME\nRESTART\nBYE\n")
    assert journal.mock_calls == []


def test_the_score_goes_to_the_last_player_who_moved(server, journal):
    server.hello("player", name="ann").say("DROP\n").vanish()
    server.hello("player", name="bob").say("BYE\n")
    journal.close.assert_called_once_with(Participants(ANN), is_given_up=False)


@pytest.mark.parametrize(
    ("choosers", "table"),
    [
        ("hard hard", "bot hard"),
        ("easy hard", "bot easy"),
        ("hard normal hard", "bot normal"),
        ("nobody hard", "none"),
        ("hard nobody", "none"),
        ("person easy", "bot easy"),
        ("person hard", "mixed"),
        ("nobody person", "mixed"),
        ("person person", "human"),
        ("r2 d2", "bot other"),
    ],
)
def test_a_game_is_filed_under_the_easiest_chooser_that_it_had(server, journal, choosers, table):
    player = server.hello("player")
    for who in choosers.split():
        if who == "nobody":
            player.say("DROP\n")
            continue
        chooser = server.hello("chooser", **({} if who == "person" else {"bot": who}))
        chooser.say("ONE\n")
        player.say("DROP\n")
        chooser.vanish()
    player.say("BYE\n")
    assert journal.close.call_args.args[0].chooser_kind == table


def test_a_chooser_who_comes_after_the_last_piece_changes_no_table(server, journal):
    player = server.hello("player").say("DROP\n")
    server.hello("chooser", bot="hard")
    player.say("BYE\n")
    assert journal.close.call_args.args[0].chooser_kind == "none"


def test_the_result_comes_at_game_over_and_to_latecomers_and_goes_with_the_next_game():
    server = match_server(boards=1)
    ann = server.hello("player")
    picture = Picture(ann)
    for _ in range(11):
        server.wait(1)
        ann.say(DOUBLE)
    assert picture.view.result is None
    ann.say(TOP_OUT)
    result = Result((0, 11, 0, 0), 0, (5000, 10000), keys=48, faults=0)
    assert picture.view.result == Picture(server.hello("spectator")).view.result == result
    ann.say("RESTART\n")
    assert picture.view.result is None
    assert ann.say(TOP_OUT).heard("RESULT") == [
        "RESULT clears=0,0,0,0 spins=0 splits= keys=4 faults=0"
    ]


def test_a_match_has_no_result():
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


def test_a_result_without_four_counts_of_clears_is_ignored():
    assert decode_engine_line(b"RESULT clears=1,2,3 spins=0") is None
