from tetris_suite.cli.fitted_table import fitted_table


def lines_of(*row, optional=None):
    headings = ["Name", "Ending", "File"]
    return fitted_table(headings, [row], ["Name", "Ending"], optional).splitlines()


def test_a_table_that_fits_is_left_alone():
    assert lines_of("ann", "ann won", "a.replay", optional="File") == [
        "Name  Ending   File",
        "ann   ann won  a.replay",
    ]


def test_the_optional_column_goes_before_anything_is_cut():
    assert lines_of("a" * 60, "quit", "f" * 20, optional="File")[1] == "a" * 60 + "  quit"


def test_the_widest_columns_are_cut_and_keep_a_short_last_word():
    _, row = lines_of("a" * 1000, "b" * 50 + " won", "file")
    assert row == f"{'a' * 35}…  {'b' * 31}… won  file"
