import pytest

from tests.support.pictures import only, settings_of
from tetris_suite.core.rules.settings import Settings


def test_the_defaults():
    values = Settings.of({}).values()
    assert {name: value for name, value in values.items() if "." not in name} == {
        "rules": "classic",
        "mode": "marathon",
        "dig": 10,
        "width": 10,
        "height": 20,
        "gravity": 1,
        "speedup": 1.3,
        "level": 1,
        "rows-per-level": 10,
        "preview": 1,
        "kicks": False,
    }
    assert [value for name, value in values.items() if "." in name] == [1] * 21


def test_modern_has_its_own_defaults_which_can_be_overridden():
    modern = settings_of(rules="modern")
    assert (modern.preview, modern.kicks, modern.time_to_lock(9)) == (5, True, 500_000)
    changed = settings_of(rules="modern", preview=2, speedup=2)
    assert (changed.preview, changed.period(3)) == (2, 250_000)


@pytest.mark.parametrize(
    ("name", "below", "low", "high", "above"),
    [
        ("width", 3, 4, 26, 27),
        ("height", 3, 4, 99, 100),
        ("gravity", 0.0009, 0.001, 3600, 3601),
        ("lock-delay", 0, 0.001, 3600, 3601),
        ("speedup", 0.99, 1, 10, 10.1),
        ("level", 0, 1, 99, 100),
        ("rows-per-level", 0, 1, 1000, 1001),
        ("preview", -1, 0, 6, 7),
    ],
)
def test_the_ranges(name, below, low, high, above):
    for value in (low, high):
        assert Settings.of({name: value}).values()[name] == value
    for value in (below, above, "nan", "inf", "ten"):
        with pytest.raises(ValueError, match=f"^{name}: .* from {low} to {high}$"):
            Settings.of({name: value})


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"width": 4.5}, "whole number"),
        ({"pieces": "JTX"}, "letters"),
        ({"pieces": ""}, "letters"),
        ({"colour": 1}, "not a setting"),
        (only(""), "no shape can fall"),
        ({**only("T"), "T.first-level": 2}, "no shape can fall at level 1"),
    ],
)
def test_other_wrong_values(values, cause):
    with pytest.raises(ValueError, match=cause):
        Settings.of(values)


@pytest.mark.parametrize(
    "values", [{}, {"rules": "modern"}, {"pieces": "j, t", "lock-delay": 2, "I.weight": 0.5}]
)
def test_values_read_back_the_same(values):
    settings = Settings.of(values)
    assert Settings.of(settings.values()) == settings


@pytest.mark.parametrize(
    ("values", "level", "microseconds"),
    [
        ({}, 1, 1_000_000),
        ({}, 2, 769_231),
        ({}, 3, 591_716),
        ({}, 10, 94_300),
        ({}, 99, 1000),
        ({"speedup": 10}, 100_000, 1000),
        ({"speedup": 1}, 50, 1_000_000),
        ({"gravity": 3, "speedup": 2}, 3, 750_000),
        ({"rules": "modern"}, 1, 1_000_000),
        ({"rules": "modern"}, 2, 793_000),
        ({"rules": "modern"}, 3, 617_796),
        ({"rules": "modern"}, 20, 1000),
    ],
)
def test_the_gravity_period(values, level, microseconds):
    assert Settings.of(values).period(level) == microseconds


def test_the_modern_curve_stops_at_level_20():
    period = settings_of(rules="modern", gravity=3600).period
    assert period(19) > period(20) == period(21) == period(500)
