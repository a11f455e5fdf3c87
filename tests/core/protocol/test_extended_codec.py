import pytest
from hypothesis import given
from hypothesis import strategies as st

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.extended_codec import decode_client_line, decode_engine_line, encode

FROM_ENGINE = {
    b"WELCOME 1 role=player room=main width=10 height=20 rules=classic token=ab": m.Welcome(
        "player", token="ab"
    ),
    b"D03 D02 B03#B02#": m.Diff((((3, 2), " "), ((3, 1), " "), ((1, 2), "#"), ((1, 1), "#"))),
    b"PIECE n=17 shape=T cells=D20,E20,F20,E19": m.Piece(
        17, "T", ((3, 19), (4, 19), (5, 19), (4, 18))
    ),
    b"PIECE n=1 shape=I cells=Z100 turn=3": m.Piece(1, "I", ((25, 99),), 3),
    b"PIECE n=17": m.Piece(17),
    b"NEXT shapes=J,O": m.Next(("J", "O")),
    b"NEXT shapes=": m.Next(),
    b"OFFER id=17 shapes=O,S,T": m.Offer(17, ("O", "S", "T")),
    b"OFFER id=17 shapes=O,S,T pick=2": m.Offer(17, ("O", "S", "T"), 2),
    b"HELD shape=T ready=0": m.Held("T", False),
    b"CLEAR n=17 rows=1,2 points=45 spin=mini b2b=1": m.Clear(17, (1, 2), 45, "mini", b2b=True),
    b"STATUS phase=playing score=8 rows=0 level=1 pieces=2 period=1000": m.Status(
        "playing", None, 8, 0, 1, 2, 1000
    ),
    b"STATUS phase=over reason=quit period=3600000": m.Status("over", "quit", period=3_600_000),
    b"SEATS player=Zo%C3%AB%20%25 chooser= spectators=3": m.Seats("Zoë %", "", 3),
    b"RANK place=3 of=12 best=1520 best-time=9": m.Rank(3, 12, 1520, 9),
    b"ROOM name=main player=ann chooser= spectators=0 phase=playing score=8 rows=0 level=1": (
        m.RoomInfo("main", "ann", phase="playing", score=8)
    ),
    b"PONG x": m.Pong("x"),
    b"PONG": m.Pong(""),
    b"ERROR seat-taken The player's seat is taken.": m.Error(
        "seat-taken", "The player's seat is taken."
    ),
}


@pytest.mark.parametrize(("line", "message"), FROM_ENGINE.items())
def test_an_engines_line_both_ways(line, message):
    assert decode_engine_line(line) == message
    verb, *fields = line.split(b" ")
    written_verb, *written = encode([message]).removesuffix(b"\n").split(b" ")
    assert (written_verb, sorted(written)) == (verb, sorted(fields))


def test_a_clients_lines_are_written():
    messages = [
        m.Hello("chooser", name="Ann B", keepalive=4),
        m.Command("LEFT"),
        m.Command("DROP", n=17),
        m.Command("TWO", offer=0),
        m.Ping("x"),
    ]
    assert encode(messages) == (
        b"HELLO 1 role=chooser name=Ann%20B keepalive=4\nLEFT\nDROP n=17\nTWO offer=0\nPING x\n"
    )


def test_an_errors_text_stays_on_its_line():
    assert encode([m.Error("full", "a\nBYE")]) == b"ERROR full a?BYE\n"


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_password_survives_and_any_name_arrives_printable(name, password):
    line = encode([m.Hello("player", name=name, password=password)])
    hello = decode_client_line(line)
    assert (line.count(b"\n"), line.isascii(), hello.password) == (1, True, password)
    assert hello.name == name if name.isprintable() else hello.name.isprintable()
