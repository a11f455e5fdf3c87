"""A person is a key with a name: their label, their game and their seat."""

from types import SimpleNamespace

import pytest

from tests.support.matches import match_server, stages
from tests.support.rooms import HOME, FakeServer
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.core.game.person import Origin

SAM, OTHER_SAM = {"name": "Sam", "person": "one"}, {"name": "Sam", "person": "two"}
SIBLING = {"name": "Sue", "person": "one"}


@pytest.fixture
def ended():
    """Who played each game that has been stored."""
    return []


@pytest.fixture
def server(ended):
    journal = SimpleNamespace(note=lambda *_: None, checkpoint=lambda: None, close=ended.append)
    return FakeServer(open_journal=lambda *_: journal, gravity=3600)


def test_namesakes_keep_their_labels_from_room_to_room():
    server = match_server()
    first, second = server.hello("player", **SAM), server.hello("player", **OTHER_SAM)
    assert first.last("MATCH")["names"] == "Sam,Sam%20%282%29"
    second.say("BYE\n")
    again = server.hello("player", name="sam", person="two", room="red", boards=1)
    assert again.last("SEATS")["player"] == "sam%20%282%29"


def test_nobody_can_take_anothers_label_by_typing_it(server):
    server.hello("spectator", **SAM)
    server.hello("spectator", name="Sam%20(2)", person="three")
    assert server.hello("player", **OTHER_SAM).last("SEATS")["player"] == "Sam%20%283%29"
    mimic = server.hello("chooser", name="Sam%20(3)", person="four")
    assert mimic.last("SEATS")["chooser"] == "Sam%20%283%29%20%282%29"


def test_a_refused_join_uses_up_no_number(server):
    server.hello("player", name="ann")
    assert "seat-taken" in server.hello("player", **SAM).refusal()
    assert server.hello("chooser", **OTHER_SAM).last("SEATS")["chooser"] == "Sam"


def test_a_crowd_of_made_up_people_does_not_free_the_label_of_one_who_is_here(server, monkeypatch):
    monkeypatch.setattr("tetris_suite.server.engine.hosting._MOST_PEOPLE", 20)
    server.hello("player", **SAM)
    for number in range(50):
        server.hello("spectator", name=f"n{number}").vanish()
    assert len(server.lobby.hosting.people) <= 20
    assert server.hello("chooser", **OTHER_SAM).last("SEATS")["chooser"] == "Sam%20%282%29"


@pytest.mark.parametrize("typed", ["Sam%E2%80%8E%20B", "Sam%E2%80%AFB", "%E2%80%8BSam%E2%80%89B"])
def test_marks_and_spaces_that_cannot_be_seen_make_no_other_name(server, typed):
    assert server.hello("player", name=typed).last("SEATS")["player"] == "Sam%20B"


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


@pytest.mark.parametrize(("host", "origin"), [(HOME, Origin.HOST), ("192.0.2.1", Origin.GUEST)])
def test_the_hosts_key_counts_only_on_the_hosts_machine(server, ended, host, origin):
    key = key_for(Purpose.PERSON, HOME, 7023)
    server.hello("player", host=host, name="ann", person=key).say("DROP\nBYE\n")
    assert [who.player.origin for who in ended] == [origin]


def test_a_room_is_the_same_however_its_name_is_typed(server):
    server.hello("player", room="Caf%C3%A9")
    chooser = server.hello("chooser", room="cafe%CC%81%20")
    assert chooser.last("WELCOME")["room"] == "Caf%C3%A9"
    assert server.hello("player", room="Main").last("WELCOME")["room"] == "main"
    assert len(server.lobby.rooms) == 2
