"""The admin removes people and closes rooms."""

import logging

import pytest

from tests.support.matches import Picture, match_server, stages, start_match
from tests.support.processes import error_line, tetris_in_process
from tests.support.rooms import FakeServer
from tests.support.wire import Wire
from tetris_suite.client import RefusedError, connect
from tetris_suite.server.engine.password import PasswordCheck

REMOVED = "ERROR removed The host has removed you. You cannot join these games again."


def admin_of(server):
    server.lobby.admin_password = PasswordCheck("key")
    admin = server.hello("spectator", listing=1, admin="key")
    assert "admin" in admin.last("WELCOME")["features"].split(",")
    return admin


def test_a_kick_ends_the_game_and_keeps_the_person_out():
    server = FakeServer()
    ann, bob = server.hello("player", name="ann", reserve=1), server.hello("chooser", name="bob")
    token = ann.say("DROP\n").last("WELCOME")["token"]
    assert admin_of(server).say("KICK name=ann\n").heard() == ["DONE count=1"]
    assert (ann.refusal(), bob.last("STATUS")["reason"]) == (REMOVED, "quit")
    assert server.hello("player", name="ann", token=token).refusal() == REMOVED
    server.wait(3600)
    assert server.hello("spectator", name="ANN", room="red").refusal() == REMOVED
    assert server.hello("player", name="ann", person="another").role == "player"


def test_of_two_namesakes_only_the_chosen_seat_is_removed():
    server = FakeServer()
    first = server.hello("player", name="Sam", person="one")
    rude, rudes_other = (
        server.hello("spectator", name="Sam", person="two", room=room) for room in ("main", "red")
    )
    admin = admin_of(server)
    assert admin.say("WHO room=Main\n").heard() == [
        "OCCUPANT id=1 role=player label=Sam board=1",
        "OCCUPANT id=2 role=spectator label=Sam%20%282%29 board=1",
        "DONE count=2",
    ]
    assert admin.say("KICK id=2\nKICK id=2\n").heard() == ["DONE count=1", "DONE count=0"]
    assert [each.closed for each in (first, rude, rudes_other)] == [False, True, True]
    assert server.hello("chooser", name="Sam", person="two").refusal() == REMOVED
    assert server.hello("chooser", name="Sue", person="two").role == "chooser"


@pytest.mark.parametrize(
    ("field", "removed"),
    [
        ("name=sam", [True, True]),
        ("name=Sam%20(1)", [True, False]),
        ("name=Sam%20(2)", [False, True]),
        ("label=Sam", [True, False]),
    ],
)
def test_a_name_is_everyones_who_has_it_and_a_label_is_one_persons(field, removed):
    server = FakeServer()
    sams = [server.hello("spectator", name="Sam", person=key) for key in ("one", "two")]
    assert admin_of(server).say(f"KICK {field}\n").heard() == [f"DONE count={sum(removed)}"]
    assert [sam.closed for sam in sams] == removed


def test_removing_a_nameless_client_keeps_no_other_out():
    server = FakeServer()
    quiz, guest, other = server.connect("LEFT\n"), *(server.hello("spectator") for _ in range(2))
    token = guest.last("WELCOME")["token"]
    admin_of(server).say("KICK id=1\nKICK id=2\n")
    assert [each.closed for each in (quiz, guest, other)] == [True, True, False]
    assert server.hello("spectator", token=token).refusal().endswith("has removed you.")
    assert (server.hello("spectator").role, server.connect("LEFT\n").role) == (
        "spectator",
        "player",
    )


def test_a_removed_name_leaves_the_rooms_and_the_match_but_a_namesakes_room_stays():
    server = FakeServer()
    rude = {"name": "Rude", "person": "one"}
    server.hello("player", room="rude%202", **rude).say("DROP\n").vanish()
    server.hello("player", name="Rude", person="two", room="Rude%203")
    server.hello("player", name="pat", room="prudence")
    server.hello("player", room="Rude’s%20game", boards=3, **rude)
    ann, _ = (server.hello("player", name=name, room="rude's%20game") for name in ("ann", "bob"))
    token = ann.last("WELCOME")["token"]
    server.wait(3)
    admin = admin_of(server).say("KICK label=Rude\n")
    assert ann.last("MATCH")["names"] == ",ann,bob"
    listed = [line.split()[1] for line in admin.forget().say("ROOMS\n").heard()]
    assert listed == ["name=main", "name=Rude%203", "name=prudence", "name=room%201"]
    ann.vanish()
    back = server.hello("player", name="ann", room="rude's%20game", token=token)
    assert back.last("WELCOME").items() >= {"token": token, "room": "room%201"}.items()
    assert server.hello("spectator", room="room%201").last("WELCOME")["boards"] == "3"


def test_a_kick_is_for_every_room_unless_it_names_one():
    server = FakeServer()
    guests = [server.hello("spectator", room=room) for room in ("red", "blue", "blue")]
    admin = admin_of(server)
    assert admin.say("KICK name=guest room=red\nKICK name=nobody\n").heard() == [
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
    assert admin.say("WHO room=main\n").heard()[0].endswith("role=player label=ann board=1 away=1")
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


def room_names(server):
    return [live.room.name for live in server.lobby.rooms.values()]


def test_a_room_named_after_a_removed_person_does_not_come_back_and_its_people_are_told():
    server = FakeServer()
    server.hello("player", name="Rude", person="one", room="Rude")
    friend = Picture(server.hello("chooser", name="ann", room="Rude"))
    admin_of(server).say("KICK name=Rude\n")
    assert friend.view.room == "room 1"
    friend.client.say("BYE\n")
    server.wait(301)
    assert server.hello("spectator", room="rude").last("WELCOME")["room"] == "room%201"
    assert room_names(server) == ["main", "room 1"]


@pytest.mark.parametrize("name", ["s", "2", "Al"])
def test_removing_a_short_name_leaves_other_peoples_rooms_alone(name):
    server = FakeServer()
    rooms = ["Ann's", "table 2", "Als Lounge"]
    for room in rooms:
        server.hello("spectator", name="ann", room=room.replace(" ", "%20"))
    server.hello("player", name=name, person="one")
    admin_of(server).say(f"KICK name={name}\n")
    assert room_names(server) == ["main", *rooms]


def test_a_label_means_the_person_who_is_shown_with_it_who_counts_once():
    server = FakeServer()
    seats = [
        server.hello("player", name=name, person=key, room=f"r{number}")
        for number, (name, key) in enumerate([("Sam", 1), ("Sam", 2), ("Sam", 2), ("Sam%20(2)", 3)])
    ]
    assert admin_of(server).say("KICK name=Sam%20(2)\n").heard() == ["DONE count=1"]
    assert [seat.closed for seat in seats] == [False, True, True, False]


def test_a_kick_forfeits_the_board_that_is_kept_for_a_player_who_has_moved_elsewhere():
    server = match_server()
    server.hello("player", name="ann")
    server.connect("LEFT ").say("HELLO 1 role=spectator name=bob\n")
    admin_of(server).say("KICK name=bob\n")
    assert stages(server) == ["over won", "over quit"]


def test_the_command_removes_a_person_and_closes_a_room(engine_thread, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    port = engine_thread(password="lemon", admin_password="blue key").port

    def rooms(*options, password="blue key"):
        monkeypatch.setenv("TETRIS_ADMIN_PASSWORD", password)
        return tetris_in_process("rooms", "--port", port, *options)

    ann = connect(port=port, name="ann b", room="red", password="lemon")
    bob = Wire.hello(port, "role=player name=bob password=lemon")
    assert "password is wrong" in error_line(rooms("--kick", "bob", password="lemon"))
    assert "nobody here is called bobb; did you mean bob?" in error_line(rooms("--kick", "bobb"))
    assert rooms("--kick", "ann b").stdout == "Removed ann b.\n"
    with pytest.raises(RefusedError, match="The host has removed you"):
        list(ann)
    assert rooms("--close", "main").stdout == "Closed room main.\n"
    assert bob.rest().endswith(b"ERROR removed The host has closed the room.\n")
    assert b"WELCOME" in Wire.hello(port, "role=player password=lemon").state
    assert "the admin closed room main" in caplog.text
    assert "blue" not in caplog.text


def test_without_the_admin_password_it_says_where_that_goes():
    assert "Set TETRIS_ADMIN_PASSWORD" in error_line(tetris_in_process("rooms", "--close", "red"))
