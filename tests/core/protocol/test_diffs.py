from tetris_suite.core.protocol.diffs import diff_between, encode_diff


def test_erasures_come_first_and_each_part_reads_top_down_and_left_to_right():
    before = {(0, 0): "O", (9, 0): "O", (5, 19): "T", (2, 2): "I", (4, 4): "S"}
    after = {(3, 0): "L", (1, 0): "J", (2, 2): "I", (4, 4): "Z", (25, 98): "I"}
    assert encode_diff(diff_between(before, after)) == b"F20 A01 J01 Z99+E05%B01&D01*"


def test_no_change_is_no_records():
    assert diff_between({(0, 0): "O"}, {(0, 0): "O"}).records == ()
