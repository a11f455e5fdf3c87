from unittest import mock

import pytest

from tests.support.rooms import FakeServer
from tetris_suite.room.playfield import Participants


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
    journal.close.assert_called_once_with(Participants("ann", None, "bob", "hard"))


def test_a_checkpoint_comes_every_second_of_play_and_at_a_pause(server, journal):
    player = server.hello("player")
    for step in [*[lambda: server.wait(1)] * 5, lambda: player.say("LEFT\nPAUSE\n")]:
        journal.reset_mock()
        step()
        assert journal.checkpoint.called


def test_a_game_that_a_bot_played_part_of_is_a_bots(server, journal):
    server.hello("player", bot="easy").vanish()
    server.hello("player", name="ann").say("BYE\n")
    journal.close.assert_called_once_with(Participants("ann", "easy"))
