import pytest

from tests.screens.views import solo, versus
from tetris_suite.client import Match, Seats, Status
from tetris_suite.screens.actions import actions_in, may_resume

QUIZ_MOVES = "left right down rotate"
OVER = Status("over")


@pytest.mark.parametrize(
    ("view", "actions"),
    [
        (solo(extended=False), f"{QUIZ_MOVES} menu"),
        (solo(), f"{QUIZ_MOVES} ccw drop restart pause menu"),
        (versus(rules="modern", can_flip=True), f"{QUIZ_MOVES} ccw drop flip hold pause menu"),
        (versus(status=OVER), f"{QUIZ_MOVES} ccw drop restart"),
        (versus(status=OVER, match=Match(rematch=(1,))), f"{QUIZ_MOVES} ccw drop"),
        (versus(role="spectator"), "board menu"),
        (solo(role="spectator", status=OVER, seats=Seats("bot", player_bot="easy")), "restart"),
        (solo(link="reconnecting"), ""),
    ],
)
def test_what_each_person_can_do_besides_help_and_quit(view, actions):
    assert actions_in(view, chooses=False) == {*actions.split(), "help", "quit"}


def test_a_chooser_in_a_side_pane_only_picks_and_only_until_the_end():
    view = solo(role="chooser")
    assert actions_in(view, chooses=True, is_side_pane=True) == {"one", "two", "three"}
    assert not actions_in(solo(role="chooser", status=OVER), chooses=True, is_side_pane=True)


@pytest.mark.parametrize(
    ("seats", "action"),
    [
        (Seats("ann"), "close-chooser"),
        (Seats("ann", "cy"), "remove-chooser"),
        (Seats("ann", chooser_closed=True), "open-chooser"),
    ],
)
def test_a_player_has_one_action_on_the_choosers_seat(seats, action):
    with_seat = actions_in(solo(seats=seats, can_close_chooser=True), chooses=False)
    assert with_seat - actions_in(solo(seats=seats), chooses=False) == {action}


def test_a_chooser_ends_only_their_own_pause():
    assert may_resume(solo(role="chooser", status=Status("paused", "chooser")))
    assert not may_resume(solo(role="chooser", status=Status("paused", "player")))


def test_in_a_duel_in_turns_a_player_either_moves_or_picks():
    own_turn = actions_in(versus(duel="turns"), chooses=True)
    assert own_turn & {"left", "one"} == {"left"}
    rivals_turn = actions_in(
        versus(duel="turns", status=Status("waiting", wait="turn")), chooses=True
    )
    assert rivals_turn & {"left", "one"} == {"one"}
