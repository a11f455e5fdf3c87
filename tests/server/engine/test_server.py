"""The engine as a whole: starting, running by itself, and stopping."""

import contextlib
import logging
import shlex
import signal
import socket

import pytest

from tests.support.processes import PATIENCE, STILL, error_line, tetris_in_process
from tests.support.terminal import Terminal
from tests.support.wire import MARKER, Wire
from tetris_suite.client import connect


def has_ipv6():
    with contextlib.suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


def test_it_says_where_it_listens_and_how_to_join(start_engine):
    engine = start_engine(*STILL)
    lines = [engine.process.stdout.readline() for _ in range(2)]
    assert engine.first_line == f"listening on 127.0.0.1:{engine.port}\n"
    assert lines[1] == "Only this machine can connect. --host 0.0.0.0 lets others in.\n"

    with contextlib.closing(Terminal(shlex.split(lines[0].partition(": ")[2]), cwd="/")) as pasted:
        pasted.wait_for("C choose")
        pasted.press("c")
        pasted.wait_for("Chooser ann|Waiting for a player")
        engine.wait_for_log("ann joined as chooser")


@pytest.mark.skipif(not has_ipv6(), reason="no IPv6 loopback")
def test_ipv6(start_engine):
    engine = start_engine("--host", "::1")
    assert engine.first_line == f"listening on [::1]:{engine.port}\n"
    assert Wire.to(engine.port, "::1").take(len(MARKER)) == MARKER


def test_a_quiz_client_gets_the_quizs_bytes_and_is_closed_at_game_over(engine_thread, caplog):
    caplog.set_level(logging.INFO)
    player = Wire.to(engine_thread(settings={"height": 4, "lock_delay": 0.001}).port)
    player.send("left")
    assert player.until(b"D04") == MARKER + b"E04#F04#E03#F03#\nF04 F03 D04#D03#\n"
    player.send("DOWNDOWN")
    assert player.rest() == b"D04 E04 D02#E02#\nD03 E03 D01#E01#\nE04#F04#E03#F03#\n"
    assert "game over (top-out): classic scored 5" in caplog.text


def test_gravity_runs_by_itself(engine_thread):
    player = Wire.hello(engine_thread(settings={"pieces": "I", "gravity": 0.01}).port)
    assert b"cells=D01,E01,F01,G01" in player.until(b"pieces=1")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_with_clients_connected_and_restarts_on_the_same_port(
    start_engine, engine_thread, number
):
    engine = start_engine()
    clients = [Wire.hello(engine.port), Wire.hello(engine.port, "role=spectator")]
    engine.process.send_signal(number)
    assert engine.process.wait(PATIENCE) == 0
    assert "Traceback" not in engine.log
    for client in clients:
        client.rest()
    assert b"WELCOME" in Wire.hello(engine_thread(port=engine.port).port).state


def test_the_log_warns_of_a_grid_that_quiz_clients_cannot_see_and_keeps_names_as_text(start_engine):
    engine = start_engine("--width", 11, "--height", 99, "--bottom-row", 2)
    Wire.hello(engine.port, "role=player name=a%1B%5B2Jb%0Ac%C2%9B%25s")
    engine.wait_for_log("a?[2Jb?c?%s joined as player")
    assert "warning: columns past J" in engine.log
    assert "warning: the top row would be row 100" in engine.log


def test_limits_come_from_the_options_and_passwords_from_the_environment(start_engine, monkeypatch):
    monkeypatch.setenv("TETRIS_PASSWORD", "s3crét")
    monkeypatch.setenv("TETRIS_ADMIN_PASSWORD", "blue key")
    engine = start_engine("--max-name", 9)

    def refusal(fields):
        wire = Wire.to(engine.port)
        wire.send(f"HELLO 1 role=player {fields}\n")
        return wire.rest().removeprefix(MARKER)

    assert refusal("") == b"ERROR bad-password This engine needs a password.\n"
    assert b"9 characters at most" in refusal("password=s3cr%C3%A9t name=Alexandria")
    assert "main" in tetris_in_process("rooms", "--port", engine.port).stdout
    assert tetris_in_process("rooms", "--port", engine.port, "--close", "main").returncode == 0
    with connect(port=engine.port) as client:
        assert client.view.link == "connected"


def test_a_busy_port(engine_thread):
    result = tetris_in_process("engine", "--port", engine_thread().port)
    assert "already in use" in error_line(result)
