import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tetris_suite.client.quiz_stream import QuizStream
from tetris_suite.core.protocol.dialect import TEXT_LINES, Dialect
from tetris_suite.interop.proxy.connections import visible
from tetris_suite.interop.proxy.translators import ClientTranslator, EngineTranslator

OURS, TEXT = Dialect(), Dialect(lines=TEXT_LINES)
SHOUTED = Dialect(
    "crlf",
    roles={"chooser": "p2"},
    glyphs={"S": "%", "Z": "@"},
    lines={
        "welcome": "YOU ARE {role}",
        "next": "NEXT={shape}",
        "score": "ROWS {rows} POINTS {score} LEVEL {level}",
        "offer": "PICK {one}{two}{three}",
        "over": "THE END {score}",
    },
)
# An S at the floor moves one column left.
SAME_MOVE = [
    (OURS, b"D02 C01 B02@A01@\n"),
    (Dialect("crlf"), b"D02 C01 B02@A01@\r\n"),
    (Dialect("none"), b"D02 C01 B02@A01@"),
    (Dialect(bottom_row=2), b"D03 C02 B03@A02@\n"),
    (Dialect("none", 2, glyphs={"S": "%", "Z": "@"}), b"D03 C02 B03%A02%"),
]


def translate(engine_dialect, client_dialect, data, role="chooser"):
    decoded = QuizStream(engine_dialect, role).receive(data, 0)
    messages = EngineTranslator(engine_dialect).translate(decoded)
    return ClientTranslator(client_dialect).write(role, messages)


@pytest.mark.parametrize(("engine", "client"), list(itertools.product(SAME_MOVE, repeat=2)))
def test_a_diff_passes_between_any_two_dialects(engine, client):
    assert translate(engine[0], client[0], engine[1]) == client[1]


@pytest.mark.parametrize("line", [b"A01# B01\n", b"A01#  B01 \r\n", b"A01#B01.\n", b"A01?B01 \n"])
def test_loose_records_come_out_strict(line):
    assert translate(OURS, OURS, line) == b"A01#B01 \n"


def test_a_row_that_the_client_cannot_number_is_left_out():
    assert translate(Dialect(bottom_row=2), OURS, b"A01#\nA01#A02#\n") == b"A01#\n"
    assert translate(OURS, Dialect(bottom_row=2), b"A99#A98#\n") == b"A99#\n"


def test_lines_pass_both_ways():
    text = b"seat chooser\nnext @\nscore 58 level 2 rows 11\nchoices + @ %\ngame over\n"
    shouted = b"YOU ARE p2\r\nNEXT=%\r\nROWS 11 POINTS 58 LEVEL 2\r\nPICK +%@\r\nTHE END 58\r\n"
    assert translate(TEXT, SHOUTED, text) == shouted
    assert translate(SHOUTED, TEXT, shouted) == text


def test_lines_that_either_dialect_lacks_are_dropped():
    data = b"seat chooser\nnext @\nwell done A01#\nB01#\ngame over\n"
    assert translate(TEXT, OURS, data) == b"B01#\n"
    assert translate(TEXT, Dialect(lines={"over": "bye"}), data) == b"B01#\nbye\n"


def test_a_client_without_line_endings_gets_no_lines():
    assert translate(TEXT, Dialect("none", lines=TEXT_LINES), b"next @\nB01#\n") == b"B01#"


def test_the_common_lines_need_no_engine_dialect():
    heard = translate(OURS, SHOUTED, b"NEXT @\nChoices # + $\n")
    assert heard == b"YOU ARE p2\r\nNEXT=%\r\nPICK #+$\r\n"


def test_one_line_may_become_two():
    engine = Dialect(lines={"score": "{score} then {shape}"})
    client = Dialect(lines={"next": "N {shape}", "score": "S {score}"})
    assert translate(engine, client, b"7 then $\n") == b"N $\nS 7\n"


def test_words_wait_for_the_line_ending():
    stream = QuizStream(OURS, "player")
    stream.words.add("LEFT")
    stream.words.add("DOWN")
    assert stream.output(0) == b"LEFT"
    stream.receive(b"A01#\r\n", 0)
    assert stream.output(0) == b"\r\nDOWN\r\n"


def test_an_engine_that_took_a_greeting_with_lf_takes_words_with_it():
    stream = QuizStream(Dialect(greeting="HI"), "player")
    assert stream.output(0) == b"HI\n"
    stream.words.add("LEFT")
    assert stream.output(0) == b"LEFT\n"


@given(st.lists(st.binary(max_size=9) | st.sampled_from([b"A01", b"K20#", b"\n", b"next ", b"."])))
def test_a_strict_client_gets_nothing_but_records(parts):
    heard = translate(TEXT, Dialect("none"), b"".join(parts))
    records = [heard[at : at + 4] for at in range(0, len(heard), 4)]
    assert all(r[:1].isupper() and r[1:3].isdigit() and r[3] in b" #@%*&+$" for r in records)


def test_the_trace_shows_blanks_and_control_bytes():
    assert visible(b"A01 \\\x1b\xff\t\r\n") == r"A01␣\\\x1b\xff\t\r\n"


def test_lines_that_no_dialect_describes_are_guessed():
    theirs = b"Next block: @\nScore: 12  Level: 2  Rows: 10\nHigh score: 900\nGAME OVER!\n"
    ours = b"seat player\nnext @\nscore 12 level 2 rows 10\ngame over\n"
    assert translate(OURS, TEXT, theirs, "player") == ours
