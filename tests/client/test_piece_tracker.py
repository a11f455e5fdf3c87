from tests.support.pictures import cells_of
from tetris_suite.client.piece_tracker import PieceTracker


def follow(strip):
    """Show it these boards, left to right. It must find the lower-case cells, and no others."""
    rows = [line.split() for line in strip.strip().splitlines()]
    tracker, before, numbers = PieceTracker(), {}, []
    for step, picture in enumerate(zip(*rows, strict=True)):
        cells = cells_of(" ".join(picture))
        filled = {cell: letter.upper() for cell, letter in cells.items()}
        tracker.update(filled, {cell for cell, _ in filled.items() ^ before.items()})
        assert (tracker.piece or set()) == {c for c in cells if cells[c].islower()}, f"board {step}"
        before = filled
        numbers.append(tracker.number)
    return tracker, numbers


def test_a_piece_is_told_from_a_stack_of_its_own_glyph():
    _, numbers = follow("""
        .oo.. ..... .oo.. ..... .oo..
        .oo.. ..... .oo.. ..... .oo..
        ..... ..... ..... ..... .....
        ..... ..... ..... ..... .....
        ..... .oo.. .OO.. .OOoo .OOOO
        ..... .oo.. .OO.. .OOoo .OOOO""")
    assert numbers == [1, 1, 2, 2, 3]


def test_a_drop_and_the_next_piece_in_one_diff():
    _, numbers = follow("""
        .ttt. ..... .ttt.
        ..t.. .ttt. ..t..
        ..... ..t.. .....
        ..... ..... .....
        ..... ..... .TTT.
        ..... ..... ..T..""")
    assert numbers == [1, 1, 2]


def test_rows_that_linger_go_before_the_next_piece_comes():
    tracker, numbers = follow("""
        .oo. .... .... .ttt
        .oo. .... .... ..t.
        .... .... .... ....
        .... .... .... ....
        L... L.oo .... ....
        LL.. LLoo L.OO L.OO""")
    assert (numbers, tracker.cleared) == ([1, 1, 1, 2], (1, (0,), 4))


def test_the_next_piece_may_come_before_the_rows_go():
    tracker, numbers = follow("""
        .oo. .... .ttt .ttt .ttt ....
        .oo. .... ..t. ..t. ..t. .ttt
        .... .... .... .... .... ..t.
        .... .... .... .... .... ....
        L... L.oo L.OO .... .... ....
        LL.. LLoo LLOO LLOO L.OO L.OO""")
    assert (numbers, tracker.cleared) == ([1, 1, 2, 2, 2, 2], (1, (0,), 4))


def test_a_move_whose_fills_come_before_its_erasures_is_no_new_piece():
    _, numbers = follow("""
        iiii IIII .... .... ....
        .... IIII iiii IIII ....
        .... .... .... IIII iiii
        .... .... .... .... ....
        .... .... .... .... ....""")
    assert numbers == [1] * 5


def test_a_piece_that_rotates_out_of_the_top_is_found_again():
    _, numbers = follow("""
        iiii .I.. .I.. .i..
        .... .I.. .I.. .i..
        .... .... .I.. .i..
        .... .... .... .i..
        .... .... .... ....""")
    assert numbers == [1] * 4


def test_on_joining_late_the_piece_that_hangs_is_the_one():
    _, numbers = follow("""
        ....T ....T
        ...TT ...TT
        ....T ....T
        zz..I ....I
        .zz.I zz..I
        ....I .zz.I
        OO..I OO..I
        OO.LL OO.LL""")
    assert numbers == [1, 1]


def test_on_joining_late_a_landed_piece_counts_as_stack():
    _, numbers = follow("""
        ..... .ttt.
        ..... ..t..
        ..... .....
        OO.SS OO.SS
        OOSS. OOSS.""")
    assert numbers == [0, 1]


def test_half_a_move_is_not_taken_for_another_shape():
    _, numbers = follow("""
        .oo. .OO. oo..
        .oo. OO.. oo..
        .... .... ....
        .... .... ....""")
    assert numbers == [1] * 3
