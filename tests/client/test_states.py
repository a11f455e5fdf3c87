"""The connection's state machine through an outage, with no socket and no clock."""

import pytest

from tests.support.connections import connection_after
from tetris_suite.client import ConnectionLostError, RefusedError
from tetris_suite.client.states import LINK_IN, ClientState
from tetris_suite.core.protocol.messages import Command

MARKER = b"C10 A10 F10 E10 \n"


WELCOME = b"WELCOME 1 role=player token=t1 engine=e1\n"


STATUS = b"STATUS phase=playing score=8\n"


def retrying():
    connection = connection_after(MARKER, WELCOME, STATUS)
    connection.lost(1)
    connection.wake(connection.deadline)
    return connection


def test_each_step_of_joining_and_rejoining():
    connection, seen = connection_after(), []
    for step in (MARKER, WELCOME, STATUS, "lost", "wake", MARKER, WELCOME, STATUS):
        if step == "lost":
            connection.lost(1)
        elif step == "wake":
            connection.wake(1.1)
        else:
            connection.receive(step, 1)
        seen.append((connection.state.name, connection.view.link, connection.wants_socket))
    assert seen == [
        ("HELLO_SENT", "connecting", True),
        ("WELCOMED", "connecting", True),
        ("EXTENDED", "connected", True),
        ("BACKING_OFF", "reconnecting", False),
        ("REOPENING", "reconnecting", True),
        ("REJOINING", "reconnecting", True),
        ("REJOINING", "reconnecting", True),
        ("EXTENDED", "connected", True),
    ]
    assert connection.outgoing == b"HELLO 1 role=player token=t1\n"
    assert connection.view.messages == ("Reconnected.",)
    assert LINK_IN.keys() == set(ClientState)


def test_nothing_is_sent_while_reconnecting():
    connection = retrying()
    connection.send(Command("LEFT"), 2)
    connection.ping(2)
    assert connection.outgoing == b""


def test_silence_gets_a_ping_and_then_counts_as_a_loss():
    connection = connection_after(MARKER, WELCOME, STATUS)
    connection.wake(2)
    assert connection.outgoing.endswith(b"PING 1\n")
    connection.wake(7.9)
    assert connection.state is ClientState.EXTENDED
    connection.wake(8)
    assert connection.state is ClientState.BACKING_OFF


def test_after_bye_the_end_of_the_stream_is_final():
    connection = connection_after(MARKER, WELCOME, STATUS)
    connection.send(Command("BYE"), 0)
    connection.lost(1)
    assert (connection.view.link, connection.deadline) == ("closed", None)


def test_a_full_engine_is_tried_again_but_a_taken_seat_is_not():
    connection = retrying()
    connection.receive(MARKER + b"ERROR full Later.\n", 2)
    assert connection.state is ClientState.BACKING_OFF
    connection.wake(connection.deadline)
    with pytest.raises(RefusedError):
        connection.receive(MARKER + b"ERROR seat-taken No.\n", 3)
    assert connection.view.link == "closed"


def test_it_gives_up_after_five_minutes():
    connection = retrying()
    with pytest.raises(ConnectionLostError, match="lost the engine at host:7023"):
        connection.lost(301)
    assert not connection.wants_socket


def test_a_quiz_protocol_engine_in_its_place_shows_nothing_of_the_old_game():
    connection = retrying()
    connection.receive(b"E20#F20#E19#F19#\n", 2)
    view = connection.view
    assert (view.link, view.extended, view.status.score) == ("connected", False, None)
    assert view.messages == ("The engine was restarted: the old game is gone.",)


def test_the_enums_print_as_the_released_strings():
    view = connection_after(MARKER, WELCOME, STATUS).view
    assert f"{view.link} {view.role}" == "connected player"


@pytest.mark.parametrize(
    "data",
    [b"x" * 20_000, *(MARKER + b"ERROR %s No.\n" % c for c in (b"seat-taken", b"bad-password"))],
)
def test_the_library_names_no_command_line_option(data):
    with pytest.raises((RefusedError, ConnectionLostError)) as error:
        connection_after(data)
    assert "--" not in str(error.value)


def test_an_engine_that_closes_after_every_welcome_is_given_up():
    def try_again_and_again():
        for _ in range(200):
            connection.wake(now := connection.deadline)
            connection.receive(MARKER + WELCOME + STATUS, now)
            connection.lost(now + 0.05)

    connection = connection_after(MARKER + WELCOME + STATUS)
    connection.lost(0)
    with pytest.raises(ConnectionLostError, match="lost the engine"):
        try_again_and_again()
