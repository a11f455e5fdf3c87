import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.streams import cut, cuts, feed_all, one_by_one, streams_of
from tetris_suite.core.protocol.client_decoder import ClientDecoder
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.messages import Command, Error, Greeting, Hello, Ping

HELLO = b"HELLO 1 role=player\n"
GREETING = Dialect(greeting="I AM {role}", roles={"spectator": "viewer"})
NUMBERED = Dialect(greeting="{role}", roles={"player": "PLAYER", "chooser": "PLAYER2"})


def read(data, dialect=None, **options):
    whole, bytewise = (
        feed_all(ClientDecoder(dialect or Dialect(), **options), chunks)
        for chunks in ([data], one_by_one(data))
    )
    assert whole == bytewise
    return whole


def commands(words):
    return [Command(word) for word in words.split()]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"LEFT\nRIGHT\nDOWN\nROTATE\nONE\nTWO\nTHREE\n", "LEFT RIGHT DOWN ROTATE ONE TWO THREE"),
        (b"LEFT", "LEFT"),
        (b"LEF", ""),
        (b"LEFTLEFTDOWN", "LEFT LEFT DOWN"),
        (b"left\r\nRotate", "LEFT ROTATE"),
        (b"\x00ONE,2;TWO\xffTHREE", "ONE TWO THREE"),
        (b"NONE", ""),
        (b"SHUTDOWNLEFT RIGHT", "RIGHT"),
        (b"LEFTOVERDOWN TWO", "LEFT TWO"),
        (b"LE FT LLEFT", ""),
        (b"DROP CCW HOLD PAUSE BYE\nPING x\n", ""),
        (b"hello there LEFT", "LEFT"),
        (b"hello\nHELLOS HELLO! OTHELLO 1 DOWN", "DOWN"),
        (b"x" * 5000 + b"." * 2000 + b"DOWN", "DOWN"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_classic_words_are_read_from_a_stream(data, words):
    assert read(data) == commands(words)


@pytest.mark.parametrize(
    ("data", "hello"),
    [
        (b"HELLO 1 role=chooser\r\n", Hello("chooser")),
        (b"hello 7 role=Spectator colour=red bare\n", Hello("spectator", 7)),
        (
            b"HELLO 1 name=Zo%C3%AB%20B room=a=b keepalive=2.5 role=player token=t bot=hard\n",
            Hello("player", name="Zoë B", room="a=b", keepalive=2.5, token="t", bot="hard"),
        ),
        (b"HELLO 1 role=player name=%1B[2J%0A%FF\n", Hello("player", name="?[2J?\ufffd")),
        (b"HELLO 1 role=player password=%09%2B+\n", Hello("player", password="\t++")),
    ],
)
def test_hello(data, hello):
    assert read(b"LEFT" + data) == [Command("LEFT"), hello]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"HELLO", "no version"),
        (b"HELLO role=player", "no version"),
        (b"HELLO 0 role=player", "no version"),
        (b"HELLO 1", "no role"),
        (b"HELLO 1 role=king", "a wrong role"),
        (b"HELLO 1 role=player keepalive=soon", "a wrong keepalive"),
    ],
)
def test_a_bad_hello_is_the_end(line, cause):
    (error,) = read(line + b"\nLEFT\n")
    assert error.code == "bad-hello"
    assert cause in error.text


@pytest.mark.parametrize(
    ("data", "messages"),
    [
        (
            b"CCW\nDROP\nHOLD\nPAUSE\nRESUME\nRESTART\n",
            commands("CCW DROP HOLD PAUSE RESUME RESTART"),
        ),
        (b"bye\r\nROOMS\n", commands("BYE ROOMS")),
        (b"LEFT", []),
        (b"LEFTLEFT\n\nWIGGLE n=1\n", []),
        (b"DOWN speed=9 n=17\nTWO offer=3\n", [Command("DOWN", n=17), Command("TWO", offer=3)]),
        (b"DOWN n=x\nDOWN n=-1\nDOWN n=" + b"9" * 500 + b"\nLEFT\n", commands("LEFT")),
        (b"PING\nPING a b=c\nPING \x1b\n", [Ping(""), Ping("a b=c"), Ping("?")]),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_after_hello_come_lines(data, messages):
    assert read(HELLO + data) == [Hello("player"), *messages]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_line_may_be_1024_bytes(ending):
    assert read(HELLO + b"LEFT".ljust(1024) + ending)[1:] == commands("LEFT")
    assert [error.code for error in read(HELLO + b"LEFT".ljust(1025) + ending + HELLO)[1:]] == [
        "too-long"
    ]


def test_an_overlong_line_is_refused_before_it_ends():
    assert read(HELLO + b"x" * 1025)[1].code == "too-long"


@pytest.mark.parametrize(
    ("dialect", "data", "messages"),
    [
        (GREETING, b"I AM chooser\nONE\n", [Greeting("chooser"), Command("ONE")]),
        (GREETING, b"\r\ni am VIEWER", [Greeting("spectator")]),
        (GREETING, b"LEFT\nI AM player\n", commands("LEFT")),
        (GREETING, b"I AM lost\nLEFT", commands("LEFT")),
        (GREETING, b"I AM player\n" + HELLO, [Greeting("player"), Hello("player")]),
        (NUMBERED, b"PLAYER2\n", [Greeting("chooser")]),
        (NUMBERED, b"PLAYER\n", [Greeting("player")]),
        (Dialect("none", greeting="HI"), b"HILEFT", [Greeting(None), Command("LEFT")]),
        (Dialect(greeting="HELLO {role}"), b"HELLO player\n", [Greeting("player")]),
        (Dialect(greeting="HELLO {role}"), HELLO, [Hello("player")]),
        (Dialect(greeting="HELLO"), b"HELLO\nLEFT", [Greeting(None), Command("LEFT")]),
        (Dialect(greeting="HELLO"), HELLO, [Hello("player")]),
        (Dialect(greeting="HELLO {role}", roles={"player": "1"}), HELLO, [Hello("player")]),
    ],
)
def test_a_greeting_counts_only_at_the_start(dialect, data, messages):
    assert read(data, dialect) == messages


def test_a_classic_only_reader_takes_hello_for_junk():
    assert read(b"HELLO all\n" + HELLO + b"DROP\nLEFT", quiz_only=True) == commands("LEFT")


@given(
    streams_of(
        *(b"LEFT", b"one", b"T", b"WO", b"DROP", b"PING", b"HELLO", b"hello ", b"HELLO 1 ", HELLO),
        *(b" ", b"\n", b"\r", b"1", b" n=", b" role=", b"player", b" name=%", b" keepalive=", b"."),
        *(b"I AM ", b"PLAYER", b"2", b"y" * 510),
    ),
    cuts,
    st.sampled_from([Dialect(), GREETING, NUMBERED, Dialect(greeting="HELLO")]),
)
def test_any_split_of_any_bytes_gives_the_same_messages(data, places, dialect):
    messages = ClientDecoder(dialect).feed(data)
    assert feed_all(ClientDecoder(dialect), cut(data, places)) == messages
    assert not any(isinstance(message, Error) for message in messages[:-1])
