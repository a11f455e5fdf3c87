from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.connections import connection_after, view_after
from tests.support.foreign import Style, frames, lines
from tests.support.games import seeds
from tests.support.pictures import names
from tests.support.streams import one_by_one
from tetris_suite.core.protocol.dialect import TEXT_LINES, Dialect
from tetris_suite.core.protocol.messages import Offer, Status

CHATTER = ("SCORE 10", "cell A01# is nice", "A01# is nice", "LEVEL01 ", "S10 L01 R00")
STYLES = {
    "ours": Style(),
    "crlf": Style(eol="\r\n"),
    "no line ending": Style(eol=""),
    "floor 02": Style(floor=2),
    "other glyphs": Style(glyphs="#%@$*+&"),
    "stripped": Style(strips=True, shuffles=True),
    "spaced": Style(between=" "),
    "dots": Style(blank="."),
    "whole grid": Style(whole="grid", blank=".", floor=2, width=6, height=10),
    "filled cells only": Style(whole="fills"),
    "small": Style(width=6, height=12),
    "large": Style(width=12, height=24),
    "line per record": Style(line_per_record=True, strips=True),
    "write per record": Style(line_per_record=True, eol=""),
    "any order": Style(line_per_record=True, shuffles=True),
    "lingering rows": Style(lingers=True),
    "hidden rows": Style(rules="modern"),
    "chatter": Style(chatter=CHATTER),
}


def watch(style, story, seed):
    """Each frame, with the view of a client that was told nothing of the dialect."""
    connection, before, random = connection_after(), None, Random(seed)
    for frame in story:
        for line in lines(style, before, frame, random):
            connection.receive(line, 0)
        if connection.deadline:
            connection.wake(1)
        before = frame
        if not frame.hidden:
            yield frame, connection.view


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_every_honest_engine_gives_the_true_game(style):
    for frame, view in watch(style, frames(style, seed=3, pieces=16), 1):
        assert dict.fromkeys(view.cells, view.piece and view.piece.shape) == frame.falling
        assert view.board.keys() == frame.locked.keys()
    assert view.piece.n == 16
    assert (view.width, view.width_known, view.height) == (style.width, True, style.height)
    assert view.board == frame.locked


mixed_styles = st.builds(
    Style()._replace,
    eol=st.sampled_from(["\n", "\r\n", ""]),
    floor=st.sampled_from([1, 2]),
    glyphs=st.permutations("#@%*&+$").map("".join),
    blank=st.sampled_from(" ."),
    between=st.sampled_from(["", " "]),
    shuffles=st.booleans(),
    lingers=st.booleans(),
    width=st.sampled_from([6, 10]),
)


@pytest.mark.slow
@settings(max_examples=settings().max_examples // 3)
@given(mixed_styles, seeds, st.integers(0, 120))
def test_in_any_mix_a_late_joiner_has_the_true_piece_from_the_next_one_on(style, seed, start):
    story = list(frames(style, seed, pieces=11))[start:]
    # More than a piece has to stand on the floor to show where that is.
    start = next(at for at, frame in enumerate(story) if len(frame.locked) > 4)
    for frame, view in watch(style, story[start:], seed):
        assert {*view.cells, *view.board} == {*frame.falling, *frame.locked}
        if frame.locked != story[start].locked:
            assert set(view.cells) == set(frame.falling)


def test_an_engine_that_sends_filled_cells_only_may_be_joined_as_a_row_goes():
    full_row = b"".join(b"%c01+" % column for column in b"ABCDEFGHIJ")
    view = view_after(
        b"A02#B02#" + full_row + b"\n", b"E20#F20#E19#F19#A01#B01#\n", b"E19#F19#E18#F18#A01#B01#\n"
    )
    assert (names(view.board), names(view.cells)) == ("A01 B01", "E18 E19 F18 F19")


def test_a_piece_that_is_sent_again_does_not_wipe_the_stack():
    view = view_after(b"E20#F20#E19#F19#A01+B01+C01+D01+\n", b"E20#F20#E19#F19#\n")
    assert names(view.board) == "A01 B01 C01 D01"


def test_the_ghost_rests_on_the_stack():
    view = view_after(*one_by_one(b"E20#F20#E19#F19#F01+F02+F03+F04+\n"))
    assert names(view.shadow) == "E05 E06 F05 F06"


def test_what_was_never_sent_is_unknown():
    view = view_after(b"E20#F20#E19#F19#\n")
    assert (view.next, view.offer, view.seats, view.status) == (None, None, None, Status())
    assert (view.link, view.extended, view.width_known) == ("connected", False, False)


def test_a_guess_at_the_floor_gives_way_to_row_01():
    connection = connection_after(b"E21#F21#E20#F20#\n")
    assert (connection.view.height, names(connection.view.cells)) == (20, "E19 E20 F19 F20")
    connection.receive(b"E21 F21 E20 F20 E02#F02#E01#F01#\n", 0)
    assert (connection.view.height, names(connection.view.cells)) == (21, "E01 E02 F01 F02")


def test_a_stack_shows_the_floor_even_with_no_piece_in_sight():
    assert names(view_after(b"E03*E02*\n").board) == "E01 E02"


def test_a_dialect_settles_the_floor_at_once():
    view = view_after(b"E21#F21#E20#F20#\n", dialect=Dialect(bottom_row=1))
    assert (view.height, names(view.cells)) == (21, "E20 E21 F20 F21")


def test_a_cleared_row_is_reported_from_the_floor():
    view = view_after(
        b"B21#C21#B20#C20#A02*B02*\n",
        b"B21 C21 B20 C20 C03#D03#C02#D02#\n",
        b"C03 D03 A02 B02 B21#C21#B20#C20#\n",
    )
    assert (view.clear.n, view.clear.rows, view.width) == (1, (1,), 4)


def test_a_glyph_is_a_guess_until_it_has_fallen():
    connection = connection_after(b"NEXT @\nChoices # + %\n", role="chooser")
    view = connection.view
    assert (view.next, view.offer, view.guessed) == (("S",), Offer(1, ("O", "I", "Z")), {"S", "Z"})
    connection.receive(b"D20@E20@E19@F19@\n", 0)
    view = connection.view
    assert (view.next, view.offer.shapes, view.guessed) == (("Z",), ("O", "I", "S"), {"S"})


def test_a_dialects_lines_and_glyphs_are_believed():
    dialect = Dialect(glyphs={"S": "%", "Z": "@"}, roles={"spectator": "viewer"}, lines=TEXT_LINES)
    view = view_after(
        b"seat viewer\nnext @\nscore 58 level 2 rows 11\ngame over\n", dialect=dialect
    )
    assert (view.role, view.next, view.guessed, view.messages) == ("spectator", ("Z",), set(), ())
    assert view.status == Status("over", score=58, rows=11, level=2)


def test_other_lines_go_to_the_message_strip():
    view = view_after(b"hi\nbonus 1\nB01# \x1b[2J\nbonus 2\nWELL DONE\n")
    assert (view.messages, view.board) == (("B01# ?[2J", "bonus 2", "WELL DONE"), {})


def test_a_new_game_may_follow_a_game_over_line():
    game = b"A01#E20#F20#\nGame over. Score: 58\n", b"E19#F19#\n"
    assert view_after(*game).status == Status("over", score=58)
    assert view_after(*game, b"A01 \n").status == Status()
