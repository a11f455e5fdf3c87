import pytest
from hypothesis import given
from hypothesis import strategies as st

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import TEXT_LINES, Dialect, fill
from tetris_suite.core.protocol.quiz_encoder import QuizEncoder

TEXT = Dialect(lines=TEXT_LINES, roles={"spectator": "viewer"})
DIFF = m.Diff((((0, 0), " "), ((1, 19), "@")))
STATE = [
    m.Welcome("chooser"),
    DIFF,
    m.Piece(1),
    m.Next(("S", "O")),
    m.Offer(1, ("I", "S", "Z")),
    m.Status("playing", None, 58, 2, 1),
    m.Seats("ann"),
]


@pytest.mark.parametrize(
    ("line", "name", "fields"),
    [
        ("seat viewer", "welcome", {"role": "spectator"}),
        ("SEAT Player ", "welcome", {"role": "player"}),
        ("next  &", "next", {"shape": "&"}),
        ("score 58 level 1 rows 2", "score", {"score": "58", "level": "1", "rows": "2"}),
        ("choices + @ %", "offer", {"one": "+", "two": "@", "three": "%"}),
        ("Game Over", "over", {}),
    ],
)
def test_the_text_dialect_is_read(line, name, fields):
    assert TEXT.read_line(line) == (name, fields)


@pytest.mark.parametrize("line", ["seat king", "next time", "next", "game over soon", "score x"])
def test_other_lines_are_not(line):
    assert TEXT.read_line(line) is None


def test_a_template_comes_before_the_guess():
    dialect = Dialect(lines={"score": "Points {rows}"})
    assert dialect.read_line("points 4") == ("score", {"rows": "4"})
    assert dialect.read_line("Level: 2") == ("score", {"level": "2"})


def test_the_common_lines_are_read_with_any_glyph():
    assert Dialect().read_line("NEXT =") == ("next", {"shape": "="})


def test_a_template_is_no_regex_and_may_repeat_a_field():
    dialect = Dialect(lines={"score": "[{rows}] (+{score}?) {score}"})
    assert dialect.read_line("[2] (+58?) 58") == ("score", {"rows": "2", "score": "58"})


@given(
    st.permutations(["{role}", "{shape}", "{score}", "{level}", "{rows}"]), st.integers(0, 10**9)
)
def test_a_template_serves_both_ways_with_its_fields_in_any_order(fields, score):
    values = {"role": "chooser", "shape": "$", "score": str(score), "level": "3", "rows": "21"}
    template = "|".join(fields)
    assert Dialect(lines={"over": template}).read_line(fill(template, values)) == ("over", values)


def test_a_greeting_uses_the_dialects_word_for_the_role():
    dialect = Dialect(greeting="I AM {role}", roles={"spectator": "viewer"})
    assert [dialect.greeting_for(role) for role in ("player", "spectator")] == [
        b"I AM player",
        b"I AM viewer",
    ]


@pytest.mark.parametrize(
    ("dialect", "data"),
    [
        (Dialect(), b"A01 B20@\n"),
        (Dialect("crlf", 2), b"A02 B21@\r\n"),
        (Dialect("none", lines=TEXT_LINES), b"A01 B20@"),
        (TEXT, b"seat chooser\nA01 B20@\nnext @\nchoices + @ %\nscore 58 level 1 rows 2\n"),
        (
            Dialect(glyphs={"S": "%", "Z": "@"}, lines={"offer": "{three}{two}{one} at {score}"}),
            b"A01 B20%\n@%+ at 58\n",
        ),
    ],
)
def test_what_a_quiz_client_is_sent(dialect, data):
    assert QuizEncoder(dialect, "chooser").write(STATE) == data


def test_a_line_is_written_only_when_it_has_news():
    writer = QuizEncoder(TEXT, "chooser")
    writer.write(STATE)
    paused = m.Status("paused", "player", 58, 2, 1)
    assert writer.write([m.Next(), m.Offer(1, ("I", "S", "Z"), 2), paused]) == b""
    over = m.Status("over", "top-out", 60, 2, 1)
    assert writer.write([over]) == b"score 60 level 1 rows 2\ngame over\n"
    assert writer.write([over]) == b""


def test_a_client_without_a_role_gets_diffs_alone():
    assert QuizEncoder(TEXT, None).write(STATE) == b"A01 B20@\n"


def test_no_row_is_written_in_three_digits():
    diff = m.Diff((((0, 98), "#"), ((0, 97), "#")))
    assert QuizEncoder(Dialect(bottom_row=2), "player").write([diff]) == b"A99#\n"
