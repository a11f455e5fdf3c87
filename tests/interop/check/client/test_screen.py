import pytest
from hypothesis import given
from hypothesis import strategies as st

from tetris_suite.interop.check.client.screen import COLUMNS, ROWS, XtermScreen

FOUR = b"a\r\nb\r\nc\r\nd"


def shown(screen):
    text = "".join(character for character, _, _ in screen.cells())
    lines = (text[at : at + COLUMNS].rstrip() for at in range(0, len(text), COLUMNS))
    return "/".join(lines).rstrip("/")


@pytest.mark.parametrize("clear", [b"\x1b[H\x1b[2J\x1b[3J", b"\x1b[H\x1b[J", b"\x1bc"])
def test_the_last_frame_is_kept_while_the_next_is_drawn(clear):
    screen = XtermScreen(reply=lambda answer: None)
    screen.feed(FOUR)
    whole = screen.cells()
    screen.feed(clear + clear + b"x")
    assert (screen.seems_half_drawn, screen.last_frame) == (True, whole)
    screen.feed(FOUR)
    assert not screen.seems_half_drawn


@pytest.mark.parametrize(
    ("output", "lines"),
    [
        (FOUR + b"\x1b[2;3r\x1b[3H\nx", "a/c/x/d"),
        (FOUR + b"\x1b[1;3r\x1b[2H\x1b[Lx", "a/x/b/d"),
        (b"a\x1b[H\x1b[M", ""),
        (FOUR + b"\x1b[2;4r\x1b[1;2H\x1b[2Sx", "ax/d"),
        (FOUR + b"\x1b[Tx", "/a/b/cx/d"),
        (b"ab\x1b[3bc", "abbbbc"),
        (b"a\x1b[s\x1b[5Hb\x1b[uc\x1b8d\x1bEe", "ad/e///b"),
        (b"a\x1b[?1049h\x1b[2Hb", "/b"),
        (b"a\x1b[?1049h\x1b[2Hb\x1b[?1049l\x1b[3J", "a"),
        (b"\x1b(0lqk\x1b(Bq", "┌─┐q"),
        ("a\ufe0f█:".encode(), "a█:"),
        (b"\x1b[!p\x1b[>4;2m\x1b[=1;1u\x1b[?1m\x1b[?3h\x1b[2 q\x1b[38:5:9m\x1b#8a", "a"),
        (b"\x1b]0;title\x07\x1bP+q54\x1b\\\x1b]R\x07a", "a"),
        (b"\x1b[3Ka\x1b[1;2;3Hb\x1b[9Jc", "abc"),
    ],
)
@pytest.mark.parametrize("size", [1, 1000])
def test_it_takes_what_is_written_to_an_xterm(output, lines, size):
    screen = XtermScreen(print)
    for at in range(0, len(output), size):
        screen.feed(output[at : at + size])
    assert shown(screen) == lines


def test_it_says_where_the_cursor_is():
    replies = []
    XtermScreen(replies.append).feed(b"\x1b[3;7H\x1b[6n\x1b[?6n")
    assert replies == [b"\x1b[3;7R"]


@pytest.mark.slow
@given(
    st.lists(
        st.from_regex(rb"\x1b[][P(#]?[?>]?[0-9;:]{0,9}[ -~]", fullmatch=True) | st.binary(),
        max_size=20,
    )
)
def test_no_output_breaks_it(chunks):
    screen = XtermScreen(lambda reply: None)
    for chunk in chunks:
        screen.feed(chunk)
    assert len(screen.cells()) == ROWS * COLUMNS
    screen.feed(b"\x07\x1bcok")
    assert shown(screen) == "ok"


def test_a_blank_differs_by_its_background_alone():
    screen = XtermScreen(print)
    screen.feed(b" \x1b[31m \x1b[48;2;0;7;0m \x1b[0;7m \x1b[m \x1b[48:2::0:7:0m ")
    plain, red_ink, green, reversed_, plain_again, green_again = screen.cells()[:6]
    assert plain == red_ink == plain_again
    assert green == green_again
    assert len({plain, green, reversed_}) == 3


@pytest.mark.parametrize(
    ("one", "other"),
    [(b"a", b"\x1b[37;40ma "), (b"\x1b[44m\x1b[J", b"\x1b[44m\x1b[2J\x1b[9;9H ")],
    ids=["white on black is the default", "erasing uses the background"],
)
def test_what_curses_takes_for_the_same_picture_is_the_same(one, other):
    first, second = XtermScreen(print), XtermScreen(print)
    first.feed(one)
    second.feed(other)
    assert first.cells() == second.cells()
