"""A busy machine may slow a verdict, or leave a case unjudged. It must not change one."""

import pytest

from tests.interop.check.engine.simulation import check, example, stalls, toy


@pytest.mark.parametrize(
    ("who", "seconds", "share"),
    [
        ("engine_late", 0.1, 0.2),
        ("engine_late", 0.1, 0.6),
        ("engine_late", 1, 0.3),
        ("checker_late", 0.1, 0.02),
        ("checker_late", 0.1, 0.06),
    ],
)
def test_slow_answers_do_not_hide_a_move_that_also_falls(who, seconds, share):
    results = check(toy("RightAlsoFalls"), only="move-right", **{who: stalls(seconds, share)})
    assert results.having("fail") == {"move-right"}, results.text


@pytest.mark.parametrize("seed", range(5))
def test_a_fall_during_a_slow_answer_is_not_blamed_on_the_move(seed):
    results = check(toy(), only="move-left,move-right", engine_late=stalls(0.2, 0.5, seed))
    assert results.having("pass") == {"move-left", "move-right"}, results.text


def test_an_engine_that_answers_only_at_its_ticks_fails_for_that_alone():
    results = check(toy("AnswersOnlyAtTicks"), only="move-left,move-right,move-rate")
    assert results.having("fail") == {"move-rate"}, results.text
    assert results.having("pass") == {"move-left", "move-right"}, results.text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("who", "seconds", "share"), [("engine_late", 2, 0.01), ("checker_late", 4, 0.002)]
)
def test_an_honest_engine_passes_through_long_stalls(who, seconds, share):
    machine = {who: stalls(seconds, share)}
    only = "gravity,move,cement,stacking,row-clear,preview"
    check(toy("Talkative LinePerRecord"), only=only, **machine).assert_judged_all_but()


@pytest.mark.slow
def test_an_extended_engine_passes_its_exchanges_through_stalls():
    only = "ext-welcome,ext-pause,ext-roles,ext-token,ext-drop"
    engine = example("extended_engine.py")
    check(engine, only=only, engine_late=stalls(0.5, 0.1)).assert_judged_all_but()


@pytest.mark.slow
def test_ticks_that_are_often_late_are_no_wrong_speed():
    machine = {
        "engine_late": stalls(0.04, 0.5, seed=14),
        "checker_late": stalls(0.04, 0.1, seed=15),
    }
    results = check(toy("Talkative", period=0.2, seed=3), only="speed-up", **machine)
    assert results.having("pass") == {"speed-up"}, results.text
