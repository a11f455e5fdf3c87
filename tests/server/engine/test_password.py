"""The password keeps strangers out, and cannot be guessed quickly."""

import logging

from tests.support.processes import error_line, tetris_in_process
from tests.support.rooms import FakeServer
from tests.support.wire import MARKER, Wire
from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.engine.password import PENALTY, PasswordCheck


def server_with_password(password, timeout):
    server = FakeServer(limits=Limits(password_timeout=timeout))
    server.lobby.password = PasswordCheck(password)
    return server


def test_without_the_password_there_is_only_the_marker():
    server = server_with_password("open sesame", timeout=1)
    player = server.hello("player", password="open%20sesame")
    quiz = server.connect("LEFT\nROOMS\nPING x\n")
    wrong = server.connect("HELLO 1 role=spectator password=guess\nROOMS\n")
    player.say("DROP\n")
    server.wait(1)
    assert [client.closed for client in (player, quiz, wrong)] == [False, True, True]
    assert wrong.text().encode() == MARKER + b"ERROR bad-password The password is wrong.\n"
    assert quiz.text().encode() == (
        MARKER + b"ERROR bad-password The password did not come in time.\n"
    )


def test_no_password_or_guess_is_stored_or_logged(engine_thread, home, caplog):
    caplog.set_level(logging.INFO)
    engine = engine_thread(password="open sesame")
    Wire.hello(engine.port, "role=player name=ann password=open%20sesame").sync("DROP")
    assert "TETRIS_PASSWORD" in error_line(tetris_in_process("rooms", "--port", engine.port))
    wrong = Wire.to(engine.port)
    wrong.send("HELLO 1 role=spectator password=guess\n")
    assert b"The password is wrong." in wrong.rest()
    engine.stop()
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"player=ann" in stored
    assert b"sesame" not in stored + caplog.text.encode()
    assert "refused" in caplog.text
    assert "guess" not in caplog.text


def test_a_wrong_guess_delays_the_next_from_that_address_only():
    password = PasswordCheck("right")
    assert not password.admits("a", "wrong", now=10)
    assert [password.wait_for(host, "right", 10) for host in "ab"] == [PENALTY, 0]
    assert password.wait_for("a", "right", 10 + PENALTY) == 0
    assert password.admits("a", "right", now=11)


def test_a_repeated_wrong_guess_delays_no_one_else():
    password = PasswordCheck("right")
    password.admits("a", "old", now=10)
    assert password.wait_for("a", "old", 10) == 0
    assert not password.admits("a", "old", now=20)
    assert password.wait_for("a", "right", 20) == 0


def test_a_password_that_is_kept_waiting_is_not_called_late():
    server = server_with_password("right", timeout=1.2)
    guessers = [server.hello("spectator", password=number) for number in range(8)]
    server.wait(2)
    assert {guesser.refusal() for guesser in guessers} == {
        "ERROR bad-password The password is wrong.",
        "ERROR full Too many wrong passwords are coming from 192.0.2.1. Try again later.",
    }
