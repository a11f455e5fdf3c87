from contextlib import ExitStack

import pytest

from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.messages import Hello
from tetris_suite.web.known_people import KnownPeople
from tetris_suite.web.limits import Visitor
from tetris_suite.web.returning import ReturningVisitors


@pytest.fixture
def gateway(share_file, tmp_path):
    class Gateway:
        def restart(self):
            self.known = KnownPeople(tmp_path)
            self.people = ReturningVisitors(share_file, self.known)

        def visit(self, key, name="Bob", address="192.0.2.1", token=None):
            hello = Hello(Role.PLAYER, name=name, person=key, token=token)
            return self.people.recognised(hello, Visitor(address, None))

        def key_of(self, *facts, **more_facts):
            with self.visit(*facts, **more_facts) as hello:
                return hello.person

        def rename(self):
            share_file.write(share_file.read()._replace(url=f"{share_file.read().url}new/"))

    made = Gateway()
    made.restart()
    yield made
    made.known.close()


def test_a_person_keeps_their_first_key_over_each_new_name(gateway):
    assert gateway.key_of("first") == "first"
    gateway.rename()
    assert gateway.key_of("second", name=" BOB") == "first"
    assert gateway.key_of("second", address="192.0.2.2", token="t") == "first"
    gateway.rename()
    assert gateway.key_of("third", address="192.0.2.2") == "first"


def test_a_person_is_known_to_the_next_gateway_of_the_hosting(gateway, tmp_path):
    for key in "first", "second", "third":
        assert gateway.key_of(key) == "first"
        gateway.known.close()
        gateway.restart()
        gateway.rename()
    file = tmp_path / "known-people.json"
    assert file.stat().st_mode & 0o777 == 0o600
    file.write_text("[[1, 2")
    gateway.restart()
    assert gateway.key_of("fourth") == "fourth"


def test_nobody_else_is_taken_for_them(gateway):
    gateway.key_of("first")
    assert gateway.key_of("before", name="Ann") == "before"
    assert gateway.key_of("same link") == "same link"
    gateway.rename()
    assert gateway.key_of("elsewhere", address="192.0.2.2") == "elsewhere"
    assert gateway.key_of("other name", name="Cy") == "other name"
    assert gateway.key_of("has a seat", token="t") == "has a seat"
    assert gateway.key_of(None) is None


def test_a_person_who_is_still_connected_keeps_their_seat_until_they_are_gone(gateway):
    with ExitStack() as connection:
        connection.enter_context(gateway.visit("first"))
        gateway.rename()
        assert gateway.key_of("second") == "second"
    assert gateway.key_of("second") == "first"
    assert gateway.key_of("third") == "third"


def test_a_browser_that_has_lost_its_name_gets_it_back_unless_it_could_be_another(gateway):
    gateway.key_of("zoe's", name="Zoe")
    for key in "ann's", "cy's":
        gateway.key_of(key, name=key, address="192.0.2.2")
    gateway.rename()
    for _ in range(2):
        with gateway.visit("new", name=None) as hello:
            assert (hello.name, hello.person) == ("Zoe", "zoe's")
    assert gateway.key_of("which?", name=None, address="192.0.2.2") == "which?"
    assert gateway.key_of("which?", name="cy's", address="192.0.2.2") == "cy's"
