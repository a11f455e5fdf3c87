"""A mode that is added to MODES, and nowhere else, is offered and rightly worded."""

from dataclasses import replace

import pytest

from tests.screens.views import solo, versus
from tests.terminal.menu.users import User, in_lobby
from tetris_suite.client import Match, Result, RoomInfo
from tetris_suite.core.rules.modes import MODES, Mode
from tetris_suite.screens import match_wording, room_wording, standings
from tetris_suite.screens.picks import Picks
from tetris_suite.screens.result_wording import ending_notice
from tetris_suite.screens.room_form import room_form
from tetris_suite.screens.scene import Scene
from tetris_suite.screens.stats import game_name, stats_of

NEW_MODES = (
    Mode("dash", about="Clear 20 lines.", goal_lines=20),
    Mode("blitz", about="Score for 30 seconds.", seconds=30),
    Mode("rush", about="Clear 20 lines in 30 seconds.", goal_lines=20, seconds=30),
)


@pytest.fixture(autouse=True)
def new_modes(monkeypatch):
    for mode in NEW_MODES:
        monkeypatch.setitem(MODES, mode.name, mode)


def ended(view, reason):
    return replace(view, status=replace(view.status, phase="over", reason=reason))


@pytest.mark.parametrize(
    "open_form",
    [
        lambda: User().press("right"),
        lambda: User().go_to("Versus", "enter"),
        lambda: in_lobby().press("n"),
    ],
    ids=["play", "versus", "new room"],
)
def test_each_form_in_the_terminal_offers_it(open_form):
    user = open_form().go_to("Mode")
    for mode in reversed(NEW_MODES):
        row = user.press("left").menu.screen.selected()
        assert (row.cells[1], row.about) == (mode.name, mode.about)
        assert f"--mode {mode.name}" in " ".join(row.command)


def test_play_counts_down_to_it():
    assert User().press("right").go_to("Mode", "left").command().endswith("--countdown 3")


def test_the_pages_form_offers_it_wherever_it_can_be_played():
    offered = {}
    for game, kind in room_form().as_json()["kinds"].items():
        (mode,) = [field for field in kind["fields"] if field["name"] == "mode"]
        offered[game] = [choice["value"] for choice in mode["choices"]]
    assert offered["solo"] == list(MODES)
    assert offered["none"] == offered["live"] == [name for name in MODES if name != "practice"]
    assert offered["turns"] == ["marathon", "ultra", "blitz"]


@pytest.mark.parametrize(
    ("mode", "lines", "time"),
    [("dash", "7/20", "0:12.3"), ("blitz", "7", "0:18"), ("rush", "7/20", "0:18")],
)
def test_the_stats(mode, lines, time):
    stats = stats_of(Scene(solo(mode=mode), "", milliseconds=12_340))
    assert (stats["Lines"], stats["Time"]) == (lines, time)


@pytest.mark.parametrize("mode", ["dash", "rush"])
def test_the_clock_of_a_finished_game_shows_the_time_taken(mode):
    scene = Scene(ended(solo(mode=mode), "finished"), "", milliseconds=12_340)
    assert stats_of(scene)["Time"] == "0:12.34"


@pytest.mark.parametrize(
    ("mode", "goal"), [("dash", "slow the player down"), ("blitz", "keep the player's score low")]
)
def test_the_choosers_goal(mode, goal):
    view = solo(role="chooser", mode=mode)
    assert Picks().apply(Scene(view, ""), view, now=0).heading == f"Goal: {goal}"


@pytest.mark.parametrize(
    ("mode", "kind", "standing"),
    [("dash", "Race to 20 lines", "7 lines"), ("blitz", "Race for score", "120 pts")],
)
def test_the_texts_of_a_match(mode, kind, standing):
    view = versus(mode=mode)
    assert game_name(view) == f"Classic {mode}"
    assert match_wording.heading(view) == f"{kind}, round 1"
    assert match_wording.gathering_page(view).lines[0] == f"{kind}, classic rules, first to 2."
    assert standings.standing(view, wins=1) == standing
    assert room_wording.game(RoomInfo("red", boards=2, mode=mode)) == f"{mode} versus"


def test_the_result_of_a_game_that_is_won_by_time():
    view = solo(mode="dash", result=Result(splits=(5000, 12_340, 12_340)))
    notice = ending_notice(ended(view, "finished"), hints=())
    assert (notice.title, notice.caption) == ("FINISHED", "Classic dash")
    assert notice.headline == "0:12.34"
    assert notice.table == (("Lines", "Time"), ("10", "0:05.00"), ("20", "0:12.34"))


def test_the_result_of_a_game_that_is_won_by_score():
    notice = ending_notice(ended(solo(mode="blitz"), "time-up"), hints=())
    assert (notice.lines, notice.headline, notice.table) == (("Time is up.",), "120", ())


@pytest.mark.parametrize(
    ("mode", "order", "lists_scores"),
    [("dash", ["ann", "bob"], False), ("blitz", ["bob", "ann"], True)],
)
def test_the_result_of_a_race_goes_by_the_figure_that_decides(mode, order, lists_scores):
    view = versus(mode=mode, match=Match(wins=(0, 0), rows=(7, 4), winner=0))
    notice = ending_notice(ended(view, "time-up"), hints=())
    headings, *rows = notice.table
    assert "Attack" not in headings
    assert [row[0] for row in rows] == order
    assert ("Score" in headings) == lists_scores
