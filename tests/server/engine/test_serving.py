import contextlib
import shlex
import signal
import socket
import struct
import threading

import pytest

from tests.support.processes import PATIENCE, STILL, error_line, tetris
from tests.support.terminal import Terminal
from tests.support.wire import MARKER, Wire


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


def test_a_quiz_client_gets_the_quizs_bytes_and_is_closed_at_game_over(start_engine):
    engine = start_engine("--pieces", "O", "--height", 4, "--lock-delay", 0.001, *STILL)
    player = Wire.to(engine.port)
    player.send("left")
    assert player.until(b"D04") == MARKER + b"E04#F04#E03#F03#\nF04 F03 D04#D03#\n"
    player.send("DOWNDOWN")
    assert player.rest() == b"D04 E04 D02#E02#\nD03 E03 D01#E01#\nE04#F04#E03#F03#\n"
    engine.wait_for_log("game over (top-out): classic scored 5")


def test_gravity_runs_by_itself(start_engine):
    player = Wire.hello(start_engine("--pieces", "I", "--gravity", 0.01).port)
    assert b"cells=D01,E01,F01,G01" in player.until(b"pieces=1")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_with_clients_connected_and_restarts_on_the_same_port(start_engine, number):
    engine = start_engine()
    clients = [Wire.hello(engine.port), Wire.hello(engine.port, "role=spectator")]
    engine.process.send_signal(number)
    assert engine.process.wait(PATIENCE) == 0
    assert "Traceback" not in engine.log
    for client in clients:
        client.rest()
    assert start_engine(port=engine.port).port == engine.port


def test_junk_long_lines_and_resets_hurt_only_their_sender(start_engine):
    engine = start_engine("--pieces", "O", *STILL)
    player = Wire.hello(engine.port)
    junk = Wire.to(engine.port)
    junk.send(bytes(range(256)) * 100 + b"HELLO 1 role=spectator\n")
    junk.until(b"WELCOME")
    junk.send(b"x" * 5000)
    assert junk.rest().endswith(b"ERROR too-long A line may be 1024 bytes at most.\n")
    vanisher = Wire.hello(engine.port, "role=spectator")
    vanisher.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    vanisher.close()
    assert b"F20 F19 D20#D19#\n" in player.sync("LEFT")
    assert "Traceback" not in engine.log


def test_a_spectator_that_never_reads_is_dropped(start_engine):
    engine = start_engine("--max-backlog", 16384, "--max-rate", 10**6, *STILL)
    player = Wire.hello(engine.port)
    deaf = socket.socket()
    deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    deaf.connect(("127.0.0.1", engine.port))
    deaf.sendall(b"HELLO 1 role=spectator\n")
    for _ in range(500):
        assert player.sync("LEFT\nRIGHT\n" * 100).count(b"PIECE") == 200
        if "it is not reading" in engine.log:
            break
    assert "it is not reading" in engine.log
    deaf.close()


def test_a_flood_loses_no_command_and_stops_no_other_room(start_engine):
    engine = start_engine("--max-rate", 500, *STILL)
    flooder = Wire.hello(engine.port)
    other = Wire.hello(engine.port, "role=player room=other")
    flood = "LEFT\nRIGHT\n" * 500 + "PING end\n"
    threading.Thread(target=flooder.send, args=[flood]).start()
    assert b"PIECE" in other.sync("LEFT")
    assert flooder.until(b"PONG end").count(b"PIECE") == 1000


def test_names_stay_text_in_the_log(start_engine):
    engine = start_engine()
    Wire.hello(engine.port, "role=player name=a%1B%5B2Jb%0Ac%C2%9B%25s")
    engine.wait_for_log("a?[2Jb?c?%s joined as player")


def test_a_grid_that_quiz_clients_cannot_see_whole_is_warned_of(start_engine):
    engine = start_engine("--width", 11, "--height", 99, "--bottom-row", 2)
    engine.wait_for_log("warning: columns past J")
    engine.wait_for_log("warning: the top row would be row 100")


def test_a_busy_port(start_engine):
    assert "already in use" in error_line(tetris("engine", "--port", start_engine().port))
