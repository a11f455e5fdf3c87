import pytest

from tetris_suite.interop.check.engine.decoder import BoardDecoder

MOVED_LEFT = {(1, 2), (1, 1), (2, 2), (2, 1)}


def read(data, size):
    stream = BoardDecoder()
    for at in range(0, len(data), size):
        stream.feed(data[at : at + size])
    return stream


@pytest.mark.parametrize("size", [1, 3, 1000])
@pytest.mark.parametrize(
    ("data", "eol", "deviations"),
    [
        (b"C03#D03#C02#D02#\nD03 D02 B03#B02#\n", "lf", set()),
        (b"C10 A10 F10 E10 \r\nC03#D03#C02#D02#\r\nD03 D02 B03#B02#\r\n", "crlf", set()),
        (b"C03#D03#C02#D02#D03 D02 B03#B02#", None, set()),
        (b"C03#D03#C02#D02#B03#B02#D03 D02", None, set()),
        (b"C03#D03#C02#D02#\nB03#B02#D03 D02\n", "lf", {"stripped", "unordered"}),
        (b"C03# D03# C02# D02#\nD03. D02. B03# B02#\n", "lf", {"spaced", "dotted"}),
        (b"C03#D03#C02#D02#\nD03 D02 B03#C03#B02#C02#\n", "lf", {"redundant"}),
        (b"A03 D03 A02 D02 B03#C03#B02#C02#\n", "lf", set()),
        (b"A03 B03#C03#B02#C02#\nA03 \n", "lf", {"redundant"}),
        (b"next &\nB03#C03#B02#C02#\nA10 points\nP1 L1\n", "lf", set()),
        (b"B03#C03#B02#C02#\nD3 D2 B3#B2#\n", "lf", {"malformed"}),
    ],
)
def test_any_split_gives_the_same_board_and_habits(data, eol, deviations, size):
    stream = read(data, size)
    assert (stream.cells, stream.eol, stream.deviations.keys()) == (MOVED_LEFT, eol, deviations)
