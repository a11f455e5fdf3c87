"""A key that comes just after what it was meant for has gone."""

import pytest

from tests.support.distance import DistantPlayer
from tests.support.matches import Picture
from tests.support.rooms import FakeServer
from tests.support.screens import Screen
from tetris_suite.terminal.console.keyboard import Key
from tetris_suite.terminal.console.move_sender import MoveSender
from tetris_suite.terminal.console.preferences import Preferences


class Player(Picture):
    """A console's controls on a simulated clock. With `in_flight`, its keys arrive only later."""

    def __init__(self, predict=True, **values):
        self.server = FakeServer(**{"gravity": 3600, "lock_delay": 0.5} | values)
        super().__init__(self.server.hello("player"))
        self.in_flight = None
        self.screen = Screen(self, predict=predict)
        self.wait(0)

    @property
    def now(self):
        return self.server.lobby.loop.time()

    def send(self, word, piece=None, flush=True):
        line = f"{word} n={piece or ''}\n"
        if self.in_flight is None:
            self.client.say(line)
        else:
            self.in_flight.append(line)

    def wait(self, seconds):
        self.server.wait(seconds)
        self.screen.controls.moves.drop_guard.follow(self.view, self.now)

    def press(self, *actions):
        for action in actions:
            self.screen.controls.moves.move(action, Key("x"), False, self.now)
            self.wait(0)

    def let_it_lock(self):
        self.press(*["down"] * 20)
        self.wait(0.5)


@pytest.mark.parametrize(("late", "pieces"), [(0.03, 1), (0.11, 1), (0.16, 2)])
def test_a_hard_drop_just_after_the_timers_lock_spares_the_next_piece(late, pieces):
    player = Player()
    player.let_it_lock()
    player.wait(late)
    player.press("drop")
    assert player.server.game.pieces == pieces


def test_quick_drops_and_a_drop_straight_after_a_hold_all_count():
    player = Player(rules="modern")
    player.press("hold", "drop", "drop", "hold", "drop")
    assert player.server.game.pieces == 3
    player.let_it_lock()
    player.press("drop")
    assert player.server.game.pieces == 4


def test_drops_that_run_ahead_of_the_preview_are_not_taken_for_the_timers_locks():
    console = DistantPlayer(FakeServer(gravity=3600), round_trip=0.2)
    moves = MoveSender(console, Preferences())
    for _ in range(4):
        moves.drop_guard.follow(console.view, 0)
        moves.move("drop", Key("x"), False, 0)
    console.wait(0.5)
    moves.drop_guard.follow(console.view, 0.5)
    assert (console.view.piece.n, moves.drop_guard.allows_drop(0.5)) == (5, True)


def test_without_prediction_a_drop_that_crosses_with_the_lock_is_ignored_and_two_drops_are_not():
    player = Player(predict=False)
    for drops, pieces in ((1, 1), (2, 3)):
        player.press(*["down"] * 20 * (drops == 1))
        player.in_flight = []
        player.press(*["drop"] * drops)
        player.wait(0.5)
        lines, player.in_flight = player.in_flight, None
        player.client.say("".join(lines))
        player.wait(1)
        assert player.server.game.pieces == pieces


def test_a_new_result_cannot_be_replaced_for_a_second():
    player = Player(height=4)
    controls = player.screen.controls

    def can_restart():
        return "restart" in controls.actions_at(player.now, False)

    assert can_restart()
    player.press("drop", "drop")
    assert (player.view.status.phase, can_restart()) == ("over", False)
    assert controls.deadline == player.now + 1
    player.wait(1)
    assert can_restart()


@pytest.mark.parametrize(
    ("values", "seconds"),
    [({}, 19), ({"lock_delay": 10}, 28), ({"lock_delay": 5, "rules": "modern"}, 24)],
)
def test_the_choosers_time_includes_the_lock_delay(values, seconds):
    server = FakeServer(**values)
    server.hello("player")
    assert f" {seconds} s" in Screen(Picture(server.hello("chooser"))).words()
