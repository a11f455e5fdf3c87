import pyte
import pytest

from tetris_suite.check.client.screen import COLUMNS, ROWS, Screen


@pytest.mark.parametrize(
    "output",
    [
        b"abc\r\ndef\x1b[1;2Hx\x1b[B\x1b[2Cy\x1b[A\x1b[3Dz\x1b[5d\x1b[7Gw",
        b"one\r\ntwo\r\nthree\x1b[2;2H\x1b[K\x1b[3;2H\x1b[1K\x1b[H\x1b[2X",
        b"one\r\ntwo\r\nthree\x1b[2;2H\x1b[J",
        b"abcdef\x1b[3G\x1b[2P\x1b[@\x1b7\x1b[9;9H\x1b8!\tx\by",
        b"\x1b]0;title\x07\x1b[?25l\x1b(B\x1b[38;5;9m" + "\u2588".encode() * 150,
        b"".join(b"%d\r\n" % n for n in range(40)),
    ],
)
def test_it_shows_what_a_full_emulator_does(output):
    theirs, screen = pyte.Screen(COLUMNS, ROWS), Screen(print)
    pyte.ByteStream(theirs).feed(output)
    for byte in output:
        screen.feed(bytes([byte]))
    assert "".join(character for character, _, _ in screen.cells()) == "".join(theirs.display)


def test_a_blank_differs_by_its_background_alone():
    screen = Screen(print)
    screen.feed(b" \x1b[31m \x1b[48;2;0;7;0m \x1b[0;7m \x1b[m ")
    plain, red_ink, green, reversed_, plain_again = screen.cells()[:5]
    assert plain == red_ink == plain_again
    assert len({plain, green, reversed_}) == 3
