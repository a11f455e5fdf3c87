import pytest
from hypothesis import given
from hypothesis import strategies as st

from tetris_suite.base.names import distinct_labels, folded


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Red", "red "),
        ("Zo\xeb", "ZOE\u0308"),
        ("Sam\u2019s  room", "sam's\xa0room"),
        ("ＲＥＤ", "red"),
        ("Straße", "STRASSE"),
        ("İpek", "ipek"),
        ("Ilık", "ılık"),
        ("\u2764\ufe0f", "\u2764"),
    ],
)
def test_a_name_is_the_same_however_a_device_spells_it(one, other):
    assert folded(one) == folded(other)


def test_accents_and_spaces_still_tell_names_apart():
    assert len({folded(name) for name in ("Zoe", "Zoë", "Zo e")}) == 3


def test_a_label_that_is_free_is_kept_and_the_rest_are_numbered():
    people = [("Sam", "Sam"), ("sam", "sam"), ("Sam", "Sam (2)"), ("Ann", "Ann (3)")]
    assert distinct_labels(people) == ["Sam", "sam (3)", "Sam (2)", "Ann (3)"]


NAMES = st.sampled_from(["a", "A", "a (2)", "a (3)", "b"])


@given(st.lists(st.tuples(NAMES, NAMES)))
def test_no_two_labels_are_alike(people):
    assert len({folded(label) for label in distinct_labels(people)}) == len(people)
