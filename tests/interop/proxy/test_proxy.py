import contextlib
import re
import signal
import socket
import subprocess

import pytest

from tests.support.processes import PATIENCE, STILL, TETRIS, error_line, tetris_in_process
from tests.support.wire import FakeEngine, Wire, unused_port
from tetris_suite.client import connect

pytestmark = pytest.mark.slow

GREETS = 'greeting = "I AM {role}"\n[roles]\nspectator = "viewer"\n'


def expect(wire, data):
    assert wire.take(len(data)) == data


class Rig:
    """A proxy between a scripted engine and scripted clients."""

    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        self.engine = stack.enter_context(FakeEngine())

    def start(self, *options, engine=None, client=None, port=None):
        for side, text in (("engine", engine), ("client", client)):
            if text:
                path = self._folder / f"{side}.toml"
                path.write_text(text)
                options += (f"--{side}-dialect", path)
        to = f"127.0.0.1:{port or self.engine.port}"
        self.process = self._stack.enter_context(
            subprocess.Popen(
                [*TETRIS, "proxy", "--port", "0", "--to", to, *options],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
            )
        )
        self._stack.callback(self.process.kill)
        first_line = self.process.stdout.readline()
        self.port = int(re.fullmatch(r"listening on 127\.0\.0\.1:(\d+)\n", first_line)[1])

    def client(self, first_words=b""):
        client = self._keep(Wire.to(self.port))
        client.send(first_words)
        return client

    def line(self):
        return self._keep(self.engine.accept())

    def pair(self, first_words=b""):
        return self.client(first_words), self.line()

    def _keep(self, closable):
        return self._stack.enter_context(contextlib.closing(closable))


@pytest.fixture
def rig(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Rig(tmp_path, stack)


def test_two_strict_programs_get_only_their_own_bytes(rig):
    rig.start(engine='eol = "none"\nbottom-row = 2', client='eol = "crlf"')
    client, line = rig.pair(b"left\r\nHELLO 1 role=player\r\n\x1bDROP\r\nONE\r\nROTATE\r\n")
    expect(line, b"LEFTROTATE")
    line.send(b"D03 D02 B03#B02#")
    line.close()
    assert client.rest() == b"D02 D01 B02#B01#\r\n"


def test_words_that_have_to_go_one_at_a_time_outlast_their_client(rig):
    rig.start(engine='eol = "none"')
    client, line = rig.pair(b"LEFT\n" * 40)
    client.socket.shutdown(socket.SHUT_WR)
    assert line.rest() == b"LEFT" * 40


@pytest.mark.parametrize("ending", [b"\r\n", b""])
def test_with_no_dialect_it_learns_the_engines_line_ending(rig, ending):
    rig.start()
    client, line = rig.pair(b"LEFTDOWN")
    expect(line, b"LEFT")
    line.send(b"A01#" + ending)
    expect(client, b"A01#\n")
    client.close()
    assert line.rest() == ending + b"DOWN" + ending


def test_it_greets_by_order_of_arrival_and_refills_a_vacated_seat(rig):
    rig.start("--client-dialect", "text", engine=GREETS)
    clients = [rig.client() for _ in range(3)]
    lines = [rig.line() for _ in clients]
    for number, (word, role) in enumerate(
        [(b"player", b"player"), (b"chooser", b"chooser"), (b"viewer", b"spectator")], 1
    ):
        expect(lines[number - 1], b"I AM %s\n" % word)
        lines[number - 1].send(b"A0%d#\n" % number)
        expect(clients[number - 1], b"seat %s\nA0%d#\n" % (role, number))

    clients[0].close()
    assert lines[0].rest() == b""
    rig.client()
    lines[0].close()
    expect(rig.line(), b"I AM player\n")


def test_a_greeting_is_translated_whatever_the_order(rig):
    rig.start(engine=GREETS, client='greeting = "{role}!"\n[roles]\nchooser = "two"')
    _, line = rig.pair(b"two!\nLEFT\nONE\n")
    expect(line, b"I AM chooser\nONE\n")
    _, line = rig.pair(b"spectator!\n")
    expect(line, b"I AM viewer\n")


def test_a_greeting_gets_its_seat_from_an_engine_that_goes_by_order(rig):
    rig.start(engine='eol = "lf"', client=GREETS + '[lines]\nwelcome = "as {role}"')
    chooser, first = rig.pair(b"I AM chooser\n")
    first.send(b"A01#\n")
    expect(chooser, b"as chooser\nA01#\n")

    player, second = rig.pair(b"I AM player\nLEFT\n")
    second.send(b"A01#B01#\n")
    expect(player, b"as player\nA01#\n")
    expect(chooser, b"A01 \nA01#B01#\n")
    expect(first, b"LEFT\n")
    chooser.send(b"TWO\n")
    expect(second, b"TWO\n")


def test_another_seats_words_never_reach_the_engine(rig):
    rig.start(engine='eol = "lf"')
    pairs = [rig.pair() for _ in range(3)]
    for (client, line), expected in zip(pairs[::-1], [b"", b"ONE\n", b"LEFT\n"], strict=True):
        client.send(b"LEFT\nONE\n")
        client.close()
        assert line.rest() == expected
        line.close()


def test_a_lone_client_may_be_the_chooser_of_a_player_that_joined_directly(rig):
    rig.start(engine='eol = "lf"')
    _, line = rig.pair(b"TWO\n")
    expect(line, b"TWO\n")


def test_the_engines_own_word_on_a_seat_is_believed(rig):
    rig.start("--engine-dialect", "text", client='[lines]\nwelcome = "as {role}"')
    client, line = rig.pair()
    line.send(b"seat spectator\n")
    expect(client, b"as spectator\n")
    client.send(b"LEFT\nONE\n")
    client.close()
    assert line.rest() == b""


def test_the_marker_is_kept_from_the_client(rig, start_engine):
    rig.start(port=start_engine(*STILL, "--pieces", "O").port)
    with connect(port=rig.port) as client:
        client.send("LEFT")
        view = next(view for view in client if (3, 19) in view.cells)
    assert not view.extended
    assert set(view.cells) == {(3, 19), (4, 19), (3, 18), (4, 18)}


def test_an_engines_refusal_is_logged_and_not_passed_on(rig):
    rig.start()
    client, line = rig.pair()
    line.send(b"C10 A10 F10 E10 \nERROR full No \x1b[2Jroom.\n")
    line.close()
    assert client.rest() == b""
    rig.process.terminate()
    assert "#1 cannot go on with the engine: No ?[2Jroom.\n" in rig.process.stderr.read()


def test_a_missing_engine_costs_only_that_client(rig):
    rig.start(port=unused_port())
    for number in (1, 2):
        assert rig.client().rest() == b""
        assert rig.process.stderr.readline().startswith(f"#{number} refused: no engine at 127.")


def test_the_trace_shows_all_four_ways_and_ctrl_c_is_quiet(rig):
    rig.start("--trace", engine='eol = "crlf"')
    client, line = rig.pair(b"left\n")
    expect(line, b"LEFT\r\n")
    line.send(b"A01 \r\n")
    expect(client, b"A01 \n")
    rig.process.send_signal(signal.SIGINT)
    trace, log = rig.process.communicate(timeout=PATIENCE)
    assert re.findall(r"(?m)^ +\d+\.\d{3} (.*)", trace) == [
        r"#1 client -> proxy left\n",
        r"#1 proxy -> engine LEFT\r\n",
        r"#1 engine -> proxy A01␣\r\n",
        r"#1 proxy -> client A01␣\n",
    ]
    assert rig.process.returncode == 0
    assert "Traceback" not in log


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "Missing option '--to'"),
        (["--to", "7023"], "is not HOST:PORT"),
        (["--to", "127.0.0.1:x"], "is not a port"),
        (["--to", "a..b:1"], "cannot find the host"),
        (["--to", "127.0.0.1:1", "--client-dialect", "nowhere.toml"], "nowhere.toml"),
    ],
)
def test_bad_input_gets_one_line(options, cause):
    assert cause in error_line(tetris_in_process("proxy", "--port", 0, *options))


def test_it_refuses_a_busy_port_and_a_loop(rig):
    for port, cause in [(rig.engine.port, "already in use"), (unused_port(), "the proxy itself")]:
        assert cause in error_line(
            tetris_in_process("proxy", "--port", port, "--to", f"127.0.0.1:{port}")
        )


def test_it_plays_on_and_stops_when_nobody_reads_its_output(rig):
    rig.start("--trace")
    client, line = rig.pair(b"LEFT\n")
    for _ in range(300):  # Far more notes and trace than a pipe holds.
        line.send(b"\x1b" + b"x" * 1000 + b"\nA01#\n")
        client.until(b"A01#")
    rig.process.terminate()
    assert rig.process.wait(PATIENCE) == 0


def test_a_web_request_is_told_so(rig):
    rig.start()
    assert b"ERROR not-http" in rig.client(b"GET / HTTP/1.1\r\n\r\n").rest()
