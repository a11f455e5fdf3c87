"""The public WebSocket, `/engine`."""

import random

import pytest
from websockets.exceptions import InvalidStatus

from tests.support.processes import STILL
from tests.support.web import PUBLIC_URL, fetch, with_password
from tests.support.wire import MARKER, FakeEngine, unused_port

HELLO = b"HELLO 1 role=player  password=lemon later=field\r\n"


@pytest.fixture
def engine():
    with FakeEngine() as fake:
        yield fake


def test_any_bytes_pass_unchanged_both_ways(engine, start_gateway, program):
    client = program(start_gateway(engine.port))
    wire = engine.accept()
    data = MARKER + HELLO + random.Random(1).randbytes(600_000)
    for start in range(0, len(data), 50_000):
        client.send(data[start : start + 50_000])
        assert wire.take(len(data[start : start + 50_000])) == data[start : start + 50_000]
    wire.send(data)
    wire.close()
    assert client.rest() == data


def test_a_programs_last_word_arrives_before_its_end(engine, start_gateway, program):
    client = program(start_gateway(engine.port))
    client.send("LEFT")
    client.close()
    assert engine.accept().rest() == b"LEFT"


def test_the_seat_that_a_lobby_has_kept_goes_to_a_program(engine, start_gateway, visit, program):
    gateway = start_gateway(engine.port)
    lobby = visit(gateway, type="lobby", look=1)
    first = engine.accept()
    first.send("A01#\n")
    lobby.has("rooms")
    assert program(gateway).take(5) == b"A01#\n"


def test_it_refuses_another_origin_a_plain_request_and_text(engine, start_gateway, program):
    gateway = start_gateway(engine.port)
    with pytest.raises(InvalidStatus, match="403"):
        program(gateway, {"Origin": "https://example.com"})
    assert fetch(gateway.port, "/engine")[0] == 400

    client = program(gateway)
    client.send("LEFT")
    client.websocket.send("RIGHT")
    assert (client.rest(), client.websocket.close_code) == (b"", 1003)
    assert engine.accept().rest() == b"LEFT"  # So neither of the others took a seat.


def test_a_message_past_the_limit_ends_the_connection(engine, start_gateway, program):
    client = program(start_gateway(engine.port))
    client.send(bytes(70_000))
    assert (client.rest(), engine.accept().rest()) == (b"", b"")


def test_without_an_engine_it_is_unavailable(start_gateway, program):
    with pytest.raises(InvalidStatus, match="503"):
        program(start_gateway(unused_port()))


def test_programs_and_pages_share_the_limit_on_an_address(engine, start_gateway, visit, program):
    gateway = start_gateway(engine.port, public_url=PUBLIC_URL, max_visitors_per_address=1)
    here, there = {"X-Forwarded-For": "192.0.2.1"}, {"X-Forwarded-For": "192.0.2.2"}
    program(gateway, here)
    first = engine.accept()
    assert program(gateway, here).rest().startswith(MARKER + b"ERROR full The host's limit is 1")
    assert visit(gateway, type="lobby", headers=here).refusal().startswith("full")
    program(gateway, there).send("DOWN")
    assert engine.accept().take(4) == b"DOWN"
    first.close()


def test_a_program_that_sends_too_fast_waits_and_loses_nothing(engine, start_gateway, program):
    client = program(start_gateway(engine.port))
    wire = engine.accept()
    for _ in range(520):
        client.send("LEFT")
    assert wire.take(4 * 520) == b"LEFT" * 520


# The password


def test_the_password_in_a_header_opens_any_engine(engine, start_gateway, program):
    gateway = start_gateway(engine.port, password="lé:mon")
    refusal = program(gateway, with_password("lime")).rest()
    assert refusal == MARKER + b"ERROR bad-password The password is wrong.\n"
    program(gateway, with_password("lé:mon")).send("LEFT")
    assert engine.accept().take(4) == b"LEFT"


def test_without_the_header_it_is_asked_for_as_by_an_engine(engine, start_gateway, program):
    gateway = start_gateway(engine.port, password="lemon")
    for first_words, error in [
        (b"HELLO 1 role=player\n", b"bad-password This game needs"),
        (b"HELLO 1 role=player password=lime\n", b"bad-password The password is wrong"),
        (b"LEFT\n" * 500, b"bad-password This game needs"),
        (b"HELLO 1\n", b"bad-hello"),
    ]:
        stranger = program(gateway, {"Authorization": "Basic a"})
        stranger.send(first_words)
        assert stranger.rest().startswith(MARKER + b"ERROR " + error)

    client = program(gateway)
    client.send(HELLO[:9])
    client.send(HELLO[9:] + b"PING 1\n")
    wire = engine.accept()
    wire.send(MARKER + b"WELCOME 1 role=player\n")
    assert wire.until(b"PING") == HELLO + b"PING 1\n"
    assert client.until(b"WELCOME") == MARKER + b"WELCOME 1 role=player\n"


def test_a_quiz_protocol_engine_is_sent_no_hello(engine, start_gateway, program):
    client = program(start_gateway(engine.port, password="lemon"))
    client.send(HELLO)
    wire = engine.accept()
    wire.send("A01#\n")
    assert b"Authorization header" in client.rest()
    assert wire.rest() == b""


def test_wrong_passwords_are_limited(engine, start_gateway, program):
    gateway = start_gateway(engine.port, password="lemon")
    answers = [program(gateway, with_password(f"{number}")).rest() for number in range(6)]
    assert [b"ERROR full Too many" in answer for answer in answers] == [False] * 5 + [True]


# Our own engine


@pytest.mark.parametrize(
    "pieces",
    [
        [b"HELLO 1 role=player\n"],
        [
            b"xHELLO 1 role=chooser\nLEFThel",
            b"lo 1 role=player gateway=x address=192.0.2.66\r",
            b"\n",
        ],
    ],
)
def test_our_engine_counts_a_program_at_its_own_address(
    start_engine, start_gateway, program, pieces
):
    engine = start_engine("--max-per-address", 2, *STILL)
    gateway = start_gateway(engine.port, public_url=PUBLIC_URL, has_own_engine=True)
    client = program(gateway, {"X-Forwarded-For": "192.0.2.1"})
    for piece in pieces:
        client.send(piece)
    assert b"role=player" in client.until(b"WELCOME")
    assert client.sync("HELLO 1 role=chooser\nPING hello 1").endswith(b"PONG hello 1\n")
    engine.wait_for_log("192.0.2.1")
    assert "192.0.2.66" not in engine.log


def test_a_quiz_protocol_client_plays_on_our_engine(start_engine, start_gateway, program):
    engine = start_engine("--pieces", "O", *STILL)
    client = program(start_gateway(engine.port, has_own_engine=True))
    client.until(b"E20#")
    client.send("left")
    assert client.until(b"D20#") == b"F20 F19 D20#D19#\n"
