"""Connections past a limit are refused with a reason."""

import resource
import socket
from unittest import mock

import pytest

from tests.support.processes import STILL, error_line, tetris_in_process
from tests.support.rooms import FakeServer
from tests.support.wire import Wire
from tetris_suite.server.engine.acceptor import Acceptor
from tetris_suite.server.engine.limits import Limits


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        (Limits(max_connections=1), "limit of 1 connections. Try again"),
        (Limits(max_per_address=1), "limit of 1 connections from 127.0.0.1"),
    ],
)
def test_limits_on_connections(engine_thread, limits, words):
    port = engine_thread(limits=limits).port
    first = Wire.hello(port)
    assert words in error_line(tetris_in_process("rooms", "--port", port))
    first.socket.shutdown(socket.SHUT_WR)
    first.rest()  # The engine frees the place before it closes its own side.
    assert tetris_in_process("rooms", "--port", port).returncode == 0


def test_running_out_of_descriptors_stops_no_game_and_loses_no_score(start_engine):
    engine = start_engine(
        *STILL, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))
    )
    player = Wire.hello(engine.port)
    crowd = [Wire.to(engine.port) for _ in range(150)]
    assert b"ERROR full This engine is out of file descriptors." in crowd[-1].rest()
    assert b"pieces=1" in player.sync("DROP")
    player.send("DROP\n" * 30)
    assert b"RANK place=1 of=1" in player.until(b"RANK")
    assert engine.log.count("out of file descriptors") < 50


def test_a_client_for_which_macos_gives_no_address_is_ignored():
    client, listener, lobby = mock.Mock(), mock.Mock(), FakeServer().lobby
    listener.accept.side_effect = [(client, None), BlockingIOError]
    lobby.loop = mock.Mock()
    Acceptor(listener, lobby)
    _, on_readable = lobby.loop.add_reader.call_args.args
    on_readable()
    client.close.assert_called_once()
