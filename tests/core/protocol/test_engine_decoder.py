import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.streams import cut, cuts, feed_all, one_by_one, streams_of
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.engine_decoder import EngineDecoder

MARKER = b"C10 A10 F10 E10 "
WELCOME = b"WELCOME 1 role=player\n"
MOVE = [((3, 2), " "), ((3, 1), " "), ((1, 2), "#"), ((1, 1), "#")]


def flat(messages):
    """Where one diff ends and the next begins depends on the split, if no line ending says."""
    return [part for it in messages for part in (it.records if isinstance(it, m.Diff) else [it])]


def read(data, eol=None):
    whole = flat(EngineDecoder(eol).feed(data))
    assert flat(feed_all(EngineDecoder(eol), one_by_one(data))) == whole
    return whole


@pytest.mark.parametrize(
    "data",
    [
        b"D03 D02 B03#B02#\n",
        b"D03 D02 B03#B02#\r\n",
        b"D03  D02  B03# B02# \n",
        b"D03.D02.B03#B02#\n",
        b"D03D02B03#B02#\n",
        b"\nD03\nD02\r\n\n B03#\nB02#\n",
    ],
)
def test_the_quizs_diff_however_it_is_written(data):
    assert read(data) == MOVE


@pytest.mark.parametrize("data", [b"B02#A01 \n", b"B02#A01\n", b"B02#A01\r\n"])
def test_a_last_blank_may_be_stripped(data):
    assert read(data) == [((1, 1), "#"), ((0, 0), " ")]


@pytest.mark.parametrize(
    "line",
    [
        "A01# is taken",
        "cell A01#",
        "LEVEL01 ",
        "A100",
        "P01 wins",
        "a01#",
        "A1#",
        "A01##",
        "NEXT #",
    ],
)
def test_text_that_looks_like_records_is_text(line):
    assert read(f"{line}\n".encode()) == [m.TextLine(line)]


def test_text_cannot_act_on_a_terminal():
    assert read(b"\x1b[2Jhi\x07\xc2\x9b\xff\n") == [m.TextLine("?[2Jhi??\ufffd")]


@pytest.mark.parametrize(
    ("data", "eol"), [(b"A01#\n", "lf"), (b"hi\r\n", "crlf"), (b"A01#\r", None)]
)
def test_the_line_ending_is_learnt(data, eol):
    decoder = EngineDecoder()
    decoder.feed(data)
    assert decoder.eol == eol


def test_a_line_ending_that_was_given_is_kept():
    assert read(b"Welcome!\nD03 D02 B03#B02#", "none") == [m.TextLine("Welcome!"), *MOVE]


@pytest.mark.parametrize(("opening", "text"), [(b"", []), (b"READY ", [m.TextLine("READY")])])
def test_records_wait_until_it_is_decided_that_no_line_ending_comes(opening, text):
    decoder = EngineDecoder()
    assert decoder.feed(opening + b"D03 D02 B03#B0") == []
    assert decoder.undecided
    assert flat(decoder.assume_no_line_endings()) == text + MOVE[:3]
    assert flat(decoder.feed(b"2#")) == MOVE[3:]


def test_without_line_endings_text_does_not_stop_the_records():
    assert read(b"D03 ;LEVEL01 ;D02 NEXT#B03#B02#", "none") == [
        MOVE[0],
        m.TextLine(";LEVEL01 ;"),
        MOVE[1],
        m.TextLine("NEXT#"),
        *MOVE[2:],
    ]


def test_a_long_run_of_records_needs_no_line_ending():
    assert len(flat(EngineDecoder().feed(b"A01#" * 5000))) == 5000


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b""])
def test_the_marker_counts_only_at_the_start(ending):
    assert read(MARKER + ending + b"A01#" + ending) == [m.Marker(), ((0, 0), "#")]
    assert m.Marker() not in read(b"A01#\n" + MARKER + ending)


def test_without_the_marker_extended_lines_are_text():
    assert read(WELCOME + b"ERROR full No.\n") == [
        m.TextLine("WELCOME 1 role=player"),
        m.TextLine("ERROR full No."),
    ]


def test_before_welcome_only_an_error_is_an_extended_line():
    assert read(MARKER + b"\nNEXT shapes=J\nERROR full Try later.\n") == [
        m.Marker(),
        m.TextLine("NEXT shapes=J"),
        m.Error("full", "Try later."),
    ]


def test_after_welcome_what_is_unknown_or_malformed_is_ignored():
    lines = b"SONG tune=A01#\nPIECE n=x\nPIECE n=1 shape=Q\nOFFER id=1\nNEXT mood=good shapes=J\r\n"
    assert read(MARKER + b"A01#\n" + WELCOME + lines + b"B01 \n")[2:] == [
        m.Welcome("player"),
        m.Next(("J",)),
        ((1, 0), " "),
    ]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_line_may_be_16_kib(ending):
    assert EngineDecoder().feed(b"x" * 16384 + ending) == [m.TextLine("x" * 16384)]
    for chunks in ([b"x" * 16385 + ending + b"A01#\n"], [b"x" * 16385, b"\nA01#\n"]):
        assert [error.code for error in feed_all(EngineDecoder(), chunks)] == ["too-long"]


RECORDS = (b"A01", b"J20#", b"C10 ", b"B0", b"2", b".", b" ", b"\t", b"$", b"next ", b"LEVEL")
LINES = (
    *(b"\n", b"\n", b"\r", WELCOME, b"WELCOME ", b"\nPIECE n=1", b" cells=", b"A100", b","),
    *(b"\nSTATUS period=", b"\nOFFER id=1 shapes=O", b" pick=", b"\nSEATS player=%", b"\nERROR "),
)


@given(st.sampled_from([b"", MARKER + b"\n" + WELCOME]), streams_of(*RECORDS, *LINES), cuts)
def test_any_split_of_any_lines_gives_the_same_messages(opening, data, places):
    chunks = cut(opening + data, places)
    assert feed_all(EngineDecoder(), chunks) == EngineDecoder().feed(opening + data)


@given(streams_of(*RECORDS), cuts)
def test_any_split_of_a_stream_without_line_endings_gives_the_same_messages(data, places):
    data = data.replace(b"\n", b"")
    chunks = cut(data, places)
    assert flat(feed_all(EngineDecoder("none"), chunks)) == flat(EngineDecoder("none").feed(data))


def test_lines_after_welcome_can_be_skipped_unread():
    data = b"C10 A10 F10 E10 \nWELCOME 1 role=spectator\nA01#\nNEXT shapes=O\nPONG 1\n"
    kinds = [type(message) for message in EngineDecoder(only=(b"PONG",)).feed(data)]
    assert kinds == [m.Marker, m.Welcome, m.Pong]
