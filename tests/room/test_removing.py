"""The admin removes people and closes rooms, and a player closes the chooser's seat."""

from types import SimpleNamespace

import pytest

from tests.support.matches import match_server, stages, start_match
from tests.support.rooms import FakeServer
from tetris_suite.engine.password import PasswordCheck

REMOVED = "ERROR removed The host has removed you."
CLOSED_SEAT = "The player has closed the chooser's seat."


def admin_of(server):
    server.lobby.admin_password = PasswordCheck("key")
    admin = server.hello("spectator", listing=1, admin="key")
    assert "admin" in admin.last("WELCOME")["features"].split(",")
    return admin


def test_a_kick_ends_the_game_and_the_token_does_not_reconnect():
    server = FakeServer()
    ann, bob = server.hello("player", name="ann", reserve=1), server.hello("chooser", name="bob")
    token = ann.say("DROP\n").last("WELCOME")["token"]
    assert admin_of(server).say("KICK name=ann\n").heard() == ["DONE count=1"]
    assert (ann.refusal(), bob.last("STATUS")["reason"]) == (REMOVED, "quit")
    assert server.hello("player", name="ann", token=token).refusal() == REMOVED
    server.wait(10)
    assert server.hello("player", name="ann", token=token).last("WELCOME")["token"] != token


def test_a_kick_is_for_every_room_unless_it_names_one():
    server = FakeServer()
    guests = [server.hello("spectator", room=room) for room in ("red", "blue", "blue")]
    admin = admin_of(server)
    assert admin.say("KICK name=guest room=red\nKICK name=Guest\n").heard() == [
        "DONE count=1",
        "DONE count=0",
    ]
    assert [guest.closed for guest in guests] == [True, False, False]
    assert admin.say("KICK name=guest\n").heard() == ["DONE count=2"]


def test_a_kick_frees_a_seat_that_is_kept_for_a_lost_player():
    server = FakeServer()
    server.hello("player", name="ann", reserve=1).say("DROP\n").vanish()
    assert "reserved" in server.hello("player", name="bob").refusal()
    admin = admin_of(server)
    assert admin.say("ROOMS\n").last("ROOM")["reserved"] == "ann"
    assert admin.say("KICK name=ann\n").heard() == ["DONE count=1"]
    assert server.hello("player", name="bob").last("STATUS")["pieces"] == "0"


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_kicked_player_forfeits_the_match(is_lost):
    server, ann, _ = start_match()
    if is_lost:
        ann.vanish()
    assert admin_of(server).say("KICK name=ann\n").heard() == ["DONE count=1"]
    assert stages(server) == ["over quit", "over won"]


def test_both_of_a_duellists_connections_are_one_person():
    server = match_server(duel="live")
    ann = server.hello("player", name="ann")
    second = server.hello("chooser", name="ann", token=ann.last("WELCOME")["token"])
    assert admin_of(server).say("KICK name=ann\n").heard() == ["DONE count=1"]
    assert [REMOVED in each.heard() for each in (ann, second)] == [True, True]


def test_closing_a_room_removes_everyone_and_they_do_not_make_it_again():
    server = FakeServer()
    people = [server.hello(role, room="red") for role in ("player", "spectator")]
    tokens = [person.last("WELCOME")["token"] for person in people]
    admin = admin_of(server)
    assert admin.say("CLOSE room=red\nCLOSE room=red\n").heard() == ["DONE count=1", "DONE count=0"]
    people += [server.hello("spectator", room="red", token=token) for token in tokens]
    assert {each.refusal() for each in people} == {"ERROR removed The host has closed the room."}
    assert list(server.lobby.rooms) == ["main"]


def test_only_a_listing_connection_with_the_admin_password_may():
    server = FakeServer()
    ann = server.hello("player", name="ann")
    assert "no admin password" in server.hello("spectator", listing=1, admin="key").refusal()
    admin = admin_of(server)
    lister = server.hello("spectator", listing=1).forget()
    assert lister.say("KICK name=ann\n").heard()[0].startswith("ERROR not-admin")
    assert server.hello("spectator", admin="key").forget().say("CLOSE room=main\n").heard() == []
    guesser = server.hello("spectator", listing=1, admin="guess").say("KICK name=ann\n")
    server.wait(0.5)
    assert guesser.refusal() == "ERROR bad-admin The admin password is wrong."
    assert admin.say("KICK\n").heard()[0].startswith("ERROR bad-request")
    assert not ann.closed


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
    journal = SimpleNamespace(note=lambda *_: None, checkpoint=lambda: None, close=ended.append)
    server = FakeServer(open_journal=lambda *_: journal)
    ann = server.hello("player").say("DROP\n")
    server.hello("chooser", name="bob").say(pick)
    ann.say("DROP\n")
    server.wait(1)
    ann.say("CLOSE-CHOOSER\nDROP\nBYE\n")
    assert [(who.chooser_kind, who.chooser) for who in ended] == [(kind, name)]
