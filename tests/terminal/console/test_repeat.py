import pytest

from tetris_suite.terminal.console.repeat import HoldDetector, Repeater


def counted(presses):
    detector = HoldDetector()
    return sum(not detector.is_repeat(key, at) for key, at in presses)


@pytest.mark.parametrize(("delay", "gap"), [(0.25, 0.033), (0.5, 0.09), (0.66, 0.04), (0, 0)])
def test_a_held_key_counts_twice_at_most(delay, gap):
    assert counted([("space", 5), *(("space", 5 + delay + n * gap) for n in range(50))]) == 2


def test_taps_always_count():
    assert counted([("space", n * 0.12) for n in range(20)]) == 20
    assert counted([("z "[n % 2], n * 0.01) for n in range(20)]) == 20


def test_one_hasty_tap_does_not_swallow_those_after_it():
    assert counted([("space", at) for at in (0, 0.11, 0.2, 0.31, 0.42, 0.53)]) == 5


def test_a_hiccup_in_a_hold_is_no_tap():
    assert counted([("space", n * 0.03 + 0.15 * (n > 9)) for n in range(20)]) == 2


def test_a_tap_after_a_hold_counts():
    assert counted([*(("space", n * 0.03) for n in range(10)), ("space", 0.5)]) == 3


def test_repeats_start_after_the_delay_and_keep_the_rate():
    repeater = Repeater(delay=10, interval=2)
    repeater.press("z", "left", 0)
    assert [now for now in range(16) if repeater.due(now)] == [10, 12, 14]
    repeater.release("z", 15)
    assert repeater.deadline is None


def test_holding_one_key_survives_tapping_another():
    repeater = Repeater(delay=10, interval=2)
    repeater.press("z", "left", 0)
    repeater.press("up", "rotate", 3)
    repeater.release("up", 4)
    repeater.press("/", "down", 5)
    assert repeater.due(10) == ["left"]
    assert sorted(repeater.due(15)) == ["down", "left"]


def test_the_later_of_left_and_right_wins_until_it_is_released():
    repeater = Repeater(delay=10, interval=2)
    repeater.press("z", "left", 0)
    repeater.press("x", "right", 1)
    assert repeater.due(11) == ["right"]
    repeater.release("x", 12)
    assert (repeater.due(21), repeater.due(22)) == ([], ["left"])


def test_a_rate_of_zero_crosses_the_grid_at_once():
    repeater = Repeater(delay=1, interval=0)
    repeater.press("z", "left", 0)
    assert len(repeater.due(1)) >= 10
