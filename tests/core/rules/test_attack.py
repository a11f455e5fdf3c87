"""Each row of the attack table. The falling piece is in lower case."""

import pytest

from tests.support.clears import (
    DOUBLE,
    FOUR,
    MINI_DOUBLE,
    MINI_SINGLE,
    NO_LINE,
    SINGLE,
    SPIN,
    SPIN_DOUBLE,
    SPIN_SINGLE,
    SPIN_TRIPLE,
    TRIPLE,
)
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
        (NO_LINE, 0, 0),
        (SINGLE, 0, 0),
        (DOUBLE, 1, 1),
        (TRIPLE, 2, 2),
        (FOUR, 4, 4),
        (SPIN, 0, 0),
        (SPIN_SINGLE, 0, 2),
        (SPIN_DOUBLE, 1, 4),
        (SPIN_TRIPLE, 2, 6),
        (MINI_SINGLE, 0, 0),
        (MINI_DOUBLE, 1, 1),
        (PERFECT, 1, 10),
        (PERFECT_FOUR, 4, 10),
    ],
)
def test_one_clear(picture, classic, modern):
    assert attacks("classic", picture) + attacks("modern", picture) == [classic, modern]


def test_back_to_back_sends_one_more():
    pictures = FOUR, NO_LINE, SPIN_DOUBLE, NO_LINE, MINI_SINGLE, NO_LINE, DOUBLE, NO_LINE, FOUR
    assert attacks("modern", *pictures) == [4, 0, 5, 0, 1, 0, 1, 0, 4]


def test_a_combo_from_its_first_clear():
    assert attacks("modern", *[SINGLE] * 14) == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5, 5, 5]
    assert attacks("modern", SINGLE, SINGLE, DOUBLE, NO_LINE, DOUBLE) == [0, 0, 2, 0, 1]


def test_a_perfect_clear_replaces_back_to_back_and_combo():
    assert attacks("modern", FOUR, FOUR, FOUR, PERFECT_FOUR) == [4, 5, 6, 10]


def test_classic_rules_have_no_back_to_back_or_combo():
    assert attacks("classic", *[FOUR] * 4) == [4] * 4
