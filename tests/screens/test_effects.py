from dataclasses import replace

import pytest

from tests.screens.views import solo
from tetris_suite.client import Clear
from tetris_suite.screens.effects import Effects
from tetris_suite.screens.scene import Scene
from tetris_suite.screens.stats import stats_of


def test_the_clock_runs_on_in_whole_seconds_while_the_engine_is_heard():
    effects, view = Effects(), solo()
    assert effects.apply(Scene(view, ""), now=100).milliseconds == 12_000
    assert effects.deadline == pytest.approx(100.661)
    assert effects.apply(Scene(view, ""), now=effects.deadline).milliseconds == 13_000
    assert effects.apply(Scene(replace(view, stalled=True), ""), now=200).milliseconds == 13_000


def test_a_message_that_a_clear_hid_comes_back_and_then_goes():
    clear = Clear(1, rows=(1,), points=200, spin="mini")
    view = solo(clear=clear, messages=("Welcome",), status=replace(solo().status, time=None))
    effects, now, shown = Effects(), 100, []
    while now:
        scene = effects.apply(Scene(view, ""), now)
        shown.append((now, scene.flash, scene.notes))
        now = effects.deadline
    assert shown == [
        (100, (1,), ("200 points", "Mini T-spin single")),
        (100.12, (), ("200 points", "Mini T-spin single")),
        (102, (), ("Welcome",)),
        (120, (), ()),
    ]


def test_a_races_clock_has_tenths_and_asks_for_no_more_scenes():
    effects, view = Effects(), solo(mode="sprint")
    scene = effects.apply(Scene(view, ""), now=100)
    assert (stats_of(scene)["Time"], scene.is_clock_running) == ("0:12.3", True)
    assert effects.deadline == pytest.approx(100.661)
    later = effects.apply(Scene(view, ""), now=100.125)
    assert stats_of(later) == stats_of(scene) | {"Time": "0:12.4"}
    paused = replace(view, status=replace(view.status, phase="paused"))
    assert not effects.apply(Scene(paused, ""), now=101).is_clock_running
