"""Whatever an engine sends, a client ends with one line that names the cause, or plays on."""

import socket
import subprocess

import pytest

from tests.support.connections import connection_after
from tests.support.processes import PATIENCE, TETRIS
from tests.support.wire import MARKER, FakeEngine
from tetris_suite.client import ConnectionLostError, Dialect, connect
from tetris_suite.client import connection as connection_module
from tetris_suite.client.connection import ClientCore
from tetris_suite.core.protocol import messages as m

WELCOME = MARKER + b"WELCOME 1 role=player\n"
JOINED = WELCOME + b"STATUS phase=playing\n"


def keep_sending(connection, line, seconds):
    for tenth in range(seconds * 10):
        connection.receive(line, tenth / 10)
        connection.wake(tenth / 10)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (MARKER + b"WELCOME 1 role=player width=30\n", "Its WELCOME has .*width"),
        (MARKER + b"WELCOME 1 role=referee\n", "Its WELCOME has .*role"),
        (MARKER + b"WELCOME role=player\n", "Its WELCOME has .*version"),
        (JOINED + b"x" * 17_000 + b"\n", "a line of more than 16384 bytes"),
        (WELCOME + b"x" * 17_000, "a line of more than 16384 bytes"),
    ],
    ids=range(5),
)
def test_a_line_that_cannot_be_used_is_named_at_once(data, cause):
    with pytest.raises(ConnectionLostError, match=cause):
        connection_after(data)


@pytest.mark.parametrize(("start", "missing"), [(MARKER, "WELCOME"), (WELCOME, "STATUS")])
def test_an_engine_that_keeps_sending_but_never_finishes_the_join(start, missing):
    with pytest.raises(ConnectionLostError, match=f"It sent no {missing}.* in 15 s"):
        keep_sending(connection_after(start), b"A01#\n", 16)


def test_an_engine_that_never_reads_is_given_up():
    connection = connection_after(JOINED)
    connection.outgoing += bytes(5 * 2**20)
    with pytest.raises(ConnectionLostError, match="stopped reading"):
        connection.send(m.Command("LEFT"), 0)


def test_lists_from_an_engine_are_bounded():
    cells = b",".join([b"A01"] * 3000)
    shapes = b",".join([b"O"] * 3000)
    view = connection_after(
        JOINED, b"NEXT shapes=%b\nPIECE n=1 shape=O cells=%b\n" % (shapes, cells)
    ).view
    assert (len(view.next), view.piece) == (32, None)


def test_a_stall_shows_within_two_seconds_and_ends_with_the_next_byte():
    connection = ClientCore("host:7023", m.Hello("player", pause_after=1.8), Dialect(), True, 0)
    connection.receive(JOINED, 0)
    while not connection.view.stalled:
        connection.wake(now := connection.deadline)
    assert 1 < now < 2
    connection.receive(b"PONG 1\n", now)
    assert not connection.view.stalled


@pytest.mark.parametrize("call", ["sync", "rooms"])
def test_an_engine_that_never_answers_ping(monkeypatch, call):
    monkeypatch.setattr(connection_module, "_FIRST_PONG_TIME", 0.1)
    with FakeEngine() as engine:
        client = connect(port=engine.port)
        wire = engine.accept()
    wire.send(JOINED + b"ROOM name=main\n")
    client.poll(PATIENCE)
    with pytest.raises(ConnectionLostError, match="does not answer PING"):
        getattr(client, call)()


@pytest.mark.parametrize(
    "rest", ["", "ROOM name=a score=zz\nPONG 1\n", "ERROR full Busy.\nPONG 1\n"]
)
def test_a_list_of_rooms_that_is_not_whole_says_so(rest):
    with FakeEngine() as engine:
        command = [*TETRIS, "rooms", "--port", str(engine.port)]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        wire = engine.accept()
        wire.send(JOINED)
        wire.until(b"PING")
        wire.send(f"ROOM name=main\n{rest}")
        wire.socket.shutdown(socket.SHUT_WR)
        out, error = process.communicate(timeout=PATIENCE)
    assert (process.returncode, out, error.count(b"\n")) == (1, b"", 1)
    assert b"is not whole" in error


def test_an_engine_that_closes_after_every_welcome_is_given_up():
    def try_again_and_again():
        for _ in range(200):
            connection.wake(now := connection.deadline)
            connection.receive(JOINED, now)
            connection.lost(now + 0.05)

    connection = connection_after(JOINED)
    connection.lost(0)
    with pytest.raises(ConnectionLostError, match="lost the engine"):
        try_again_and_again()
