"""Each row of the attack table. The falling piece is in lower case."""

import pytest

from tests.support import clears
from tests.support.pictures import board_of, piece_of
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.scoring import Award, Landing, attack_of

PERFECT = """ooLL
             ooLL"""
PERFECT_FOUR = """iLLL
                  iLLL
                  iLLL
                  iLLL"""


def attacks(rules, *pictures):
    """Of these landings, one after another. A T has been rotated into its place."""
    award, rows = Award(), []
    for picture in pictures:
        before, piece = board_of(picture), piece_of(picture)
        after, cleared = before.locked(piece)
        award = RULE_SETS[rules].award(Landing(before, after, piece, len(cleared), 1, 0), award)
        rows.append(attack_of(len(cleared), award))
    return rows


@pytest.mark.parametrize(
    ("picture", "classic", "modern"),
    [
        (clears.NO_LINE, 0, 0),
        (clears.SINGLE, 0, 0),
        (clears.DOUBLE, 1, 1),
        (clears.TRIPLE, 2, 2),
        (clears.FOUR, 4, 4),
        (clears.SPIN, 0, 0),
        (clears.SPIN_SINGLE, 0, 2),
        (clears.SPIN_DOUBLE, 1, 4),
        (clears.SPIN_TRIPLE, 2, 6),
        (clears.MINI_SINGLE, 0, 0),
        (clears.MINI_DOUBLE, 1, 1),
        (PERFECT, 1, 10),
        (PERFECT_FOUR, 4, 10),
    ],
)
def test_one_clear(picture, classic, modern):
    assert attacks("classic", picture) + attacks("modern", picture) == [classic, modern]


def test_back_to_back_sends_one_more():
    pictures = (
        clears.FOUR,
        clears.NO_LINE,
        clears.SPIN_DOUBLE,
        clears.NO_LINE,
        clears.MINI_SINGLE,
        clears.NO_LINE,
        clears.DOUBLE,
        clears.NO_LINE,
        clears.FOUR,
    )
    assert attacks("modern", *pictures) == [4, 0, 5, 0, 1, 0, 1, 0, 4]


def test_a_combo_from_its_first_clear():
    assert attacks("modern", *[clears.SINGLE] * 14) == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5, 5, 5]
    assert attacks(
        "modern", clears.SINGLE, clears.SINGLE, clears.DOUBLE, clears.NO_LINE, clears.DOUBLE
    ) == [0, 0, 2, 0, 1]


def test_a_perfect_clear_replaces_back_to_back_and_combo():
    assert attacks("modern", clears.FOUR, clears.FOUR, clears.FOUR, PERFECT_FOUR) == [4, 5, 6, 10]


def test_classic_rules_have_no_back_to_back_or_combo():
    assert attacks("classic", *[clears.FOUR] * 4) == [4] * 4
