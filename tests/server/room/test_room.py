"""Commands in a room, with the small points that the manual settles for other engines' authors."""

import pytest

from tests.support.rooms import FakeServer, journal_into

CLOSED_SEAT = "The player has closed the chooser's seat."


def test_rotating_an_o_sends_piece_and_no_diff():
    player = FakeServer().hello("player").forget()
    assert player.say("rotate\n").heard() == ["PIECE n=1 shape=O cells=E20,F20,E19,F19 turn=1"]


def test_a_piece_that_waits_for_the_pick_comes_even_in_a_pause():
    for word in ("ONE", "BYE"):
        server = FakeServer()
        player, chooser = server.hello("player"), server.hello("chooser")
        assert player.say("DROP\nPAUSE\n").last("PIECE") == {"n": "1"}
        chooser.say(f"{word}\n")
        assert (player.last("PIECE")["n"], server.phase) == ("2", ("paused", "player"))


def test_a_piece_with_no_room_is_counted():
    server = FakeServer(rules="modern", height=5)
    assert server.hello("player").say("DROP\n" * 3).last("PIECE") == {"n": "4"}
    assert server.phase == ("over", "blocked")


def test_quitting_erases_the_piece_and_leaves_the_preview_and_the_offer():
    server = FakeServer()
    player, watcher = server.hello("player"), server.hello("spectator").forget()
    player.say("BYE\n")
    assert watcher.verbs() == "diff PIECE RESULT STATUS SEATS"


def test_a_second_hello_and_a_pause_before_the_game_do_nothing():
    server = FakeServer(players=2)
    player = server.hello("player").forget()
    assert player.say("HELLO 1 role=chooser\nPAUSE\n").heard() == []
    server.hello("chooser")
    assert (player.role, server.phase) == ("player", ("playing", None))


def test_a_new_player_inherits_only_the_choosers_pause():
    server = FakeServer()
    server.hello("player").say("LEFT\nPAUSE\n").vanish()
    server.hello("chooser").say("PAUSE\n")
    assert server.phase == ("paused", "no-player")
    server.hello("player")
    assert server.phase == ("paused", "chooser")


def test_a_displaced_chooser_moves_to_a_free_players_seat():
    server = FakeServer()
    player, chooser = server.silent(2)
    player.vanish()
    server.hello("chooser")
    assert chooser.role == "player"


def test_restart_waits_for_the_chooser_again():
    server = FakeServer(players=2)
    player = server.hello("player")
    server.hello("chooser").vanish()
    assert player.say("RESTART\n").last("PIECE") == {"n": "0"}
    assert server.phase == ("waiting", None)


def test_a_player_removes_the_chooser_and_keeps_the_seat_closed():
    server = FakeServer()
    ann, bob = server.hello("player", keepalive=400), server.hello("chooser", name="bob")
    welcome, token = ann.last("WELCOME"), bob.last("WELCOME")["token"]
    assert "close-chooser" in welcome["features"]
    assert ann.say("CLOSE-CHOOSER\n").last("SEATS")["chooser-closed"] == "1"
    assert bob.refusal() == f"ERROR removed {CLOSED_SEAT}"
    ann.say("DROP\nRESTART\nDROP\n").vanish()
    ann = server.hello("player", token=welcome["token"])
    assert server.hello("chooser", token=token).refusal() == f"ERROR seat-taken {CLOSED_SEAT}"
    assert server.connect("ONE\n").role == "spectator"
    assert ann.say("ROOMS\n").last("ROOM")["chooser-closed"] == "1"
    assert "chooser-closed" not in ann.say("OPEN-CHOOSER\n").last("SEATS")
    assert server.hello("chooser").role == "chooser"


def test_the_seat_is_open_again_for_the_next_player():
    server = FakeServer()
    server.hello("player").say("CLOSE-CHOOSER\nBYE\n")
    assert server.hello("chooser").role == "chooser"


@pytest.mark.parametrize("values", [{"players": 2}, {"duel": "live"}])
def test_a_chooser_that_the_game_needs_cannot_be_removed(values):
    player = FakeServer(**values).hello("player")
    assert "close-chooser" not in player.last("WELCOME")["features"]
    assert player.say("CLOSE-CHOOSER\n").heard() == [
        "ERROR wrong-seat This game needs its chooser."
    ]


@pytest.mark.parametrize(("pick", "kind", "name"), [("", "none", ""), ("ONE\n", "mixed", "bob")])
def test_a_chooser_that_picked_nothing_does_not_move_the_game_to_another_table(pick, kind, name):
    ended = []
    server = FakeServer(open_journal=journal_into(ended))
    ann = server.hello("player").say("DROP\n")
    server.hello("chooser", name="bob").say(pick)
    ann.say("DROP\n")
    server.wait(1)
    ann.say("CLOSE-CHOOSER\nDROP\nBYE\n")
    assert [(who.chooser_kind, who.chooser_label) for who in ended] == [(kind, name)]
