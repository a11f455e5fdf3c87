"""A seat and its game belong to their player, whatever the others or the link do."""

import pytest

from tests.support.matches import match_server, stages
from tests.support.rooms import FakeServer, journal_into

SAM, OTHER_SAM = {"name": "Sam", "person": "one"}, {"name": "Sam", "person": "two"}
SIBLING = {"name": "Sue", "person": "one"}


@pytest.fixture
def ended():
    """Who played each game that has been stored."""
    return []


@pytest.fixture
def server(ended):
    return FakeServer(open_journal=journal_into(ended), gravity=3600)


@pytest.mark.parametrize("stranger", [OTHER_SAM, SIBLING, {"name": "Sam"}, None])
def test_a_stranger_gets_a_new_game_and_the_owners_is_stored(server, ended, stranger):
    server.hello("player", **SAM).say("DROP\n").vanish()
    newcomer = server.hello("player", **stranger) if stranger else server.connect("LEFT\n")
    assert (newcomer.role, server.phase, server.game.pieces) == ("player", ("playing", None), 0)
    assert [(who.player.name, who.player.has_key) for who in ended] == [("Sam", True)]


def test_a_connection_that_says_nothing_does_not_end_the_owners_game(server, ended):
    server.hello("player", **SAM).say("DROP\n").vanish()
    server.silent(1)[0].vanish()
    assert (server.hello("player", **SAM).last("STATUS")["pieces"], ended) == ("1", [])


@pytest.mark.parametrize("wait", [1, 400])
def test_the_owner_needs_no_token_to_go_on(server, wait):
    server.hello("player", reserve=1, **SAM).say("DROP\n").vanish()
    server.wait(wait)
    server.hello("player", name="SAM", person="one")
    assert (server.phase, server.game.pieces) == (("paused", "reconnected"), 1)


@pytest.mark.parametrize("fields", [{}, {"name": "sam"}])
def test_a_game_that_is_resumed_by_its_token_alone_stays_its_owners(server, ended, fields):
    server.hello("player", **SAM).say("DROP\n").vanish()
    back = server.hello("player", token="token1", **fields).say("RESUME\nDROP\n")
    assert back.last("STATUS")["pieces"] == "2"
    back.say("BYE\n")
    assert [(who.player.name, who.player.has_key) for who in ended] == [("Sam", True)]


@pytest.mark.parametrize("other", [SIBLING, {"name": "Sue"}])
def test_a_token_is_no_good_to_the_next_child_on_a_tablet(server, other):
    sam = server.hello("player", reserve=1, **SAM)
    token = sam.last("WELCOME")["token"]
    sam.say("DROP\n").vanish()
    assert "reserved: Sam lost" in server.hello("player", token=token, **other).refusal()


def test_a_game_without_a_key_goes_to_the_next_player_as_in_the_quiz(server, ended):
    server.hello("player", name="Sam").say("DROP\n").vanish()
    assert (server.hello("player", **OTHER_SAM).last("STATUS")["pieces"], ended) == ("1", [])


def test_in_a_match_a_lost_seat_opens_to_its_person_and_not_to_their_name():
    server = match_server()
    server.hello("player", name="ann")
    server.hello("player", **SAM).vanish()
    for stranger in (OTHER_SAM, SIBLING, {"name": "Sam"}):
        assert "reserved" in server.hello("player", **stranger).refusal()
    server.hello("player", **SAM).say("RESUME\n")
    assert stages(server) == ["playing"] * 2


def lost_player(server, **fields):
    """The token of a player whose link has dropped in mid-game."""
    player = server.hello("player", name="ann", **fields)
    token = player.last("WELCOME")["token"]
    player.say("DROP\n").vanish()
    return token


@pytest.mark.parametrize("fields", [{"name": "ann"}, {"name": "bob", "token": "guess"}])
def test_a_reserved_seat_opens_only_to_its_token(fields):
    server = FakeServer()
    token = lost_player(server, reserve=1)
    server.wait(100)
    assert server.hello("player", **fields).refusal() == (
        "ERROR seat-taken The player's seat is reserved: "
        "ann lost the connection, and has 200 s to return."
    )
    assert server.connect("LEFT").role == "chooser"
    status = server.hello("player", token=token).last("STATUS")
    assert (status["reason"], status["pieces"]) == ("reconnected", "1")


def test_a_reservation_ends_with_the_hold_time():
    server = FakeServer()
    lost_player(server, reserve=1)
    server.wait(299.9)
    assert server.hello("player").closed
    server.wait(0.1)
    assert server.hello("player").role == "player"


def test_a_seat_is_not_reserved_unasked_nor_after_bye():
    server = FakeServer()
    lost_player(server, keepalive=4)
    assert server.hello("player", reserve=1).last("STATUS")["pieces"] == "1"
    server = FakeServer()
    server.hello("player", reserve=1).say("DROP\nBYE\n")
    assert server.hello("player").role == "player"


def test_a_room_outlasts_its_timeout_while_its_seat_is_reserved():
    server = FakeServer()
    server.lobby.limits = server.lobby.limits._replace(room_timeout=1)
    token = lost_player(server, reserve=1, room="den")
    server.wait(200)
    assert server.hello("player", room="den", token=token).last("STATUS")["pieces"] == "1"


def test_a_game_that_a_slow_spectator_started_begins_afresh_for_the_player():
    server = FakeServer()
    (spectator,) = server.silent(1)
    server.wait(3)
    spectator.say("HELLO 1 role=spectator\n")
    status = server.hello("player").last("STATUS")
    assert (status["phase"], status["time"], status["game"]) == ("playing", "0", "1")
