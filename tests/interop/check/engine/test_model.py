import pytest

from tetris_suite.interop.check.engine import blame
from tetris_suite.interop.check.engine.findings import Findings
from tetris_suite.interop.check.engine.geometry import KnownGrid
from tetris_suite.interop.check.engine.model import Model


def cells(names):
    return frozenset((ord(name[0]) - 65, int(name[1:]) - 1) for name in names.split())


T = "D10 E10 F10 E09"
NEW = "E20 F20 E19 F19"
ROWS = " ".join(f"{column}{row:02}" for column in "ABCDEFGH" for row in (1, 2))


def model_with(piece, stack="", words=""):
    model = Model(cells(stack), KnownGrid(floor=0, width=10, ceiling=19, furthest=9))
    assert model.see(cells(f"{stack} {piece}"))
    model.words += words.split()
    return model


@pytest.mark.parametrize(
    ("piece", "stack", "words", "board"),
    [
        (T, "", "", "D09 E09 F09 E08"),
        (T, "", "LEFT", "C10 D10 E10 D09"),
        (T, "", "LEFT", "D09 E09 F09 E08"),
        (T, "", "LEFT LEFT DOWN", "B08 C08 D08 C07"),
        (T, "", "ROTATE", "E11 E10 E09 D10"),
        (T, "", "ROTATE", "F10 F09 F08 E09"),
        (T, "", "CCW", "E11 E10 E09 F10"),
        ("A10 A09 A08 A07", "", "ROTATE", "A09 B09 C09 D09"),
        (T, "", "DROP", f"D02 E02 F02 E01 {NEW}"),
        ("I02 J02 I01 J01", f"{ROWS} A03", "", f"A01 {NEW}"),
        ("I02 J02 I01 J01", f"{ROWS} A03", "", f"{ROWS} A03 I02 J02 I01 J01 {NEW}"),
        ("A01 B01 C01 D01", "", "", "A01 B01 C01 D01 E20 F20"),
    ],
)
def test_a_board_that_the_rules_allow_is_taken(piece, stack, words, board):
    assert model_with(piece, stack, words).see(cells(board))


@pytest.mark.parametrize(
    ("piece", "stack", "words", "board", "case"),
    [
        (T, "", "", "E09 F09 G09 F08", "gravity"),
        (T, "", "", "D11 E11 F11 E10", "gravity"),
        (T, "", "LEFT", "E10 F10 G10 F09", "move-left"),
        (T, "", "RIGHT", "F10 G10 H10 G09", "move-right"),
        (T, "", "ROTATE", "E11 E10 E09 F10", "rotate-clockwise"),
        (T, "", "ROTATE", "E11 E10 E09 D11", "one-form"),
        (T, "", "", f"{T} {NEW}", "floor"),
        ("A10 A09 A08 B08", "", "LEFT", "A08", "left-wall"),
        ("I02 J02 I01 J01", "H01", "LEFT", "H02 I02 H01 I01", "stack-blocks"),
        ("I02 J02 I01 J01", ROWS, "LEFT DOWN", f"{ROWS} I02 I01", "stack-blocks"),
        ("I02 J02 I01 J01", ROWS, "LEFT RIGHT", f"{ROWS[:-8]} I02 J02 I01 J01", "stack-blocks"),
        (
            "I02 J02 I01 J01",
            f"{ROWS} A03",
            "",
            f"A02 {ROWS.replace('02', '01')} I01 J01 {NEW}",
            "multi-clear",
        ),
        ("A01 B01 C01 D01", "", "", f"A01 B01 C01 D01 {NEW} G20", "shapes"),
        ("D10 E10 F10 E09", "", "ROTATE LEFT", "C10 D10 E10 D09", "rotate"),
    ],
)
def test_any_other_board_is_blamed_on_its_rule(piece, stack, words, board, case):
    model = model_with(piece, stack, words)
    assert not model.see(cells(board), thorough=True)
    assert blame.for_board(model, Findings(), cells(board)).cases[0] == case


def test_a_piece_that_rotates_out_of_sight_comes_back_as_the_same_shape():
    model = model_with("A20 B20 C20 D20", words="ROTATE DOWN")
    assert model.see(cells("C20 D20"))
    assert not model.see(cells("D20 B19 C19 D19"), thorough=True)
    assert model.see(cells("A19 B19 C19 D19"))


def test_a_word_with_room_must_have_moved_the_piece_once_it_has_been_read():
    assert not model_with(T, words="LEFT").see(cells(T), all_read=True)
    assert model_with("A10 A09 A08 A07", words="LEFT").see(cells("A10 A09 A08 A07"), all_read=True)
