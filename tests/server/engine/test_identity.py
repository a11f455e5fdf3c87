"""A person is a key with a name, and has a label that is theirs alone."""

import pytest

from tests.support.matches import match_server
from tests.support.rooms import HOME, FakeServer, journal_into
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.core.game.person import Origin

SAM, OTHER_SAM = {"name": "Sam", "person": "one"}, {"name": "Sam", "person": "two"}


@pytest.fixture
def server():
    return FakeServer()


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


@pytest.mark.parametrize(("host", "origin"), [(HOME, Origin.HOST), ("192.0.2.1", Origin.GUEST)])
def test_the_hosts_key_counts_only_on_the_hosts_machine(host, origin):
    ended = []
    server = FakeServer(open_journal=journal_into(ended))
    key = key_for(Purpose.PERSON, HOME, 7023)
    server.hello("player", host=host, name="ann", person=key).say("DROP\nBYE\n")
    assert [who.player.origin for who in ended] == [origin]
