"""Which keys a view includes, for a front end that numbers its own."""

from tests.support.connections import MARKER, connection_after
from tetris_suite.core.protocol.messages import Command

JOINED = MARKER + b"WELCOME 1 role=player\nSTATUS phase=playing score=0\n"


def after_keys(*numbers):
    connection = connection_after(JOINED)
    for number in numbers:
        connection.send_key(Command("LEFT"), number, 0)
    return connection


def acknowledged(connection):
    number, view = connection.acknowledged
    return number, view.status.score


def test_the_view_is_as_at_the_last_pong_until_every_key_is_answered():
    connection = after_keys(7, 8)
    assert connection.outgoing.endswith(b"LEFT\nPING k0\nLEFT\nPING k1\n")
    connection.receive(b"STATUS score=1\n", 0)
    assert acknowledged(connection) == (0, 0)
    connection.receive(b"PONG k0\nSTATUS score=2\n", 0)
    assert acknowledged(connection) == (7, 1)
    connection.receive(b"PONG k1\nSTATUS score=3\n", 0)
    assert acknowledged(connection) == (8, 3)


def test_any_pong_answers_the_keys_before_its_ping():
    connection = after_keys(1, 2, 3)
    connection.receive(b"PONG k1\n", 0)
    assert connection.acknowledged.number == 2
    connection.wake(2)
    connection.receive(b"PONG 1\n", 2.1)
    assert connection.acknowledged.number == 3


def test_a_pong_that_we_never_asked_for_answers_nothing():
    connection = after_keys(1)
    connection.receive(b"PONG k1\nPONG k\nPONG kk0\nPONG 5\nPONG k%b\n" % (b"0" * 40), 0)
    assert connection.acknowledged.number == 0


def test_keys_that_can_get_no_answer_count_as_answered():
    connection = after_keys(1)
    connection.lost(0)
    assert connection.acknowledged.number == 1
    quiz = connection_after(b"A01#\n")
    quiz.send_key(Command("LEFT"), 5, 0)
    assert (quiz.acknowledged.number, quiz.outgoing) == (5, b"LEFT\n")


def test_a_new_front_end_is_not_told_of_the_last_ones_keys():
    connection = after_keys(41)
    connection.restart_key_numbers()
    connection.receive(b"PONG k0\n", 0)
    assert connection.acknowledged.number == 0
