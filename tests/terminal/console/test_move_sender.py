"""Held keys, the speed of a soft drop, and keys that come too late."""

from itertools import accumulate, count

import pytest

from tests.support.distance import DistantPlayer
from tests.support.matches import Picture
from tests.support.rooms import FakeServer
from tests.support.screens import Screen
from tetris_suite.client import Piece, View
from tetris_suite.terminal.console.hold_detector import HoldDetector
from tetris_suite.terminal.console.keyboard import Key
from tetris_suite.terminal.console.move_sender import MoveSender, Repeater
from tetris_suite.terminal.console.preferences import Preferences, SoftDropSpeed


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


STARTS = count(100, step=100)


def marks(*gaps, detector=None):
    """Returns the mark of each key of a run with these gaps, with a dot for a tap."""
    detector = detector or HoldDetector()
    result = ""
    for now in accumulate((next(STARTS), *gaps)):
        detector.is_repeat("z", now)
        result += str(detector.mark or ".")
    return result


@pytest.mark.parametrize(
    ("gaps", "expected"),
    [
        ((0.25, 0.033, 0.033), "..21"),
        ((0.5, 0.09, 0.09), "..21"),
        ((0.12, 0.02, 0.02, 0.02, 0.15, 0.02), "..21111"),
        ((0.2, 0.5, 0.03, 0.03), "...21"),
        ((0.5, 0, 0), "..21"),
        ((0.03, 0.03, 0.03), "..21"),
        ((0.08, 0.08, 0.08, 0.08), "....."),
        ((0.13, 0.08, 0.12), "...."),
        ((0, 0, 0), "...."),
        ((0.25, 0.03, 0.03, 0.4), "..21."),
    ],
)
def test_a_hold_is_marked_from_its_second_repeat_and_quick_taps_are_not(gaps, expected):
    assert marks(*gaps) == expected


def test_once_the_terminals_rate_is_known_a_slower_pair_of_keys_is_two_taps():
    detector = HoldDetector()
    assert marks(0.3, 0.08, detector=detector) == "..2"
    marks(0.3, 0.03, 0.03, 0.03, 0.03, detector=detector)
    assert marks(0.3, 0.08, detector=detector) == "..."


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


# The speed of a soft drop, on terminals that report releases and on those that do not.


PLAIN_KEY, KITTY_KEY = Key("down"), Key("down", physical="1B")


class SoftDropper:
    """A client of a room with a fake clock. Its O spawns 18 rows above the floor."""

    def __init__(self, speed, **settings):
        self.server = FakeServer(gravity=3600, **settings)
        self.peer = self.server.hello("player")
        self._picture = Picture(self.peer)
        self.moves = MoveSender(self, Preferences(soft_drop=speed))
        self.words = []

    @property
    def view(self):
        return self._picture.view

    predicted = view

    @property
    def rows_fallen(self):
        return 18 - self.server.game.piece.bottom

    def send(self, *words, piece=None, repeat=None, flush=True):
        self.words += words
        fields = f"n={piece or ''} repeat={repeat or ''}"
        self.peer.say("".join(f"{word} {fields}\n" for word in words))

    def hold_until(self, end):
        while (due := self.moves.repeater.deadline) <= end:
            self.moves.repeat_held_keys(due)


@pytest.mark.parametrize(("speed", "rows"), [("normal", 2), (4, 1), (20, 5), (70, 14), (1000, 18)])
def test_held_for_a_fifth_of_a_second(speed, rows):
    player = SoftDropper(speed)
    player.moves.move("down", KITTY_KEY, 0, is_repeat=False)
    assert player.rows_fallen == 1
    player.hold_until(0.201)
    assert player.rows_fallen == rows


@pytest.mark.parametrize(("speed", "rows"), [("normal", 7), (5, 2), (60, 13)])
def test_a_terminals_own_repeats_are_made_up_to_the_speed(speed, rows):
    player = SoftDropper(speed)
    for repeat in range(7):
        player.moves.move("down", PLAIN_KEY, repeat / 30, is_repeat=repeat > 0)
    assert player.rows_fallen == rows


@pytest.mark.parametrize("key", [PLAIN_KEY, KITTY_KEY])
@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_instant_lands_the_piece_and_does_not_lock_it(key, rules):
    player = SoftDropper("instant", rules=rules)
    player.moves.move("down", key, 0, is_repeat=False)
    assert (player.rows_fallen, player.server.game.pieces) == (18, 0)


def test_instant_follows_a_ledge_sends_nothing_at_rest_and_spares_the_next_piece():
    player = SoftDropper("instant")
    player.send("DROP")
    player.moves.move("down", KITTY_KEY, 0, is_repeat=False)
    player.words.clear()
    player.hold_until(0.1)
    assert (player.rows_fallen, player.words) == (16, [])
    player.send("LEFT", "LEFT")
    player.hold_until(0.2)
    assert player.rows_fallen == 18
    player.send("DROP")
    player.hold_until(0.3)
    assert player.rows_fallen == 0


def test_a_quiz_protocol_engine_is_sent_no_spare_words():
    class QuizSoftDropper(SoftDropper):
        view = View(role="player", board={(0, 2): "O"}, piece=Piece(1, "O", ((0, 8), (1, 8))))
        predicted = view

    player = QuizSoftDropper("instant")
    player.moves.move("down", PLAIN_KEY, 0, is_repeat=False)
    assert player.words == ["DOWN"] * 5


def test_the_values():
    assert [*map(SoftDropSpeed().parse, ("Instant", "normal", "60"))] == ["instant", "normal", 60]
    for wrong in (0, 1001, True, "nan", "instnat"):
        with pytest.raises(ValueError, match="is not normal, instant, or rows a second"):
            SoftDropSpeed().parse(wrong)


# A key that comes just after what it was meant for has gone.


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

    def send(self, word, piece=None, repeat=None, flush=True):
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
            self.screen.controls.moves.move(action, Key("x"), self.now, is_repeat=False)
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
        moves.move("drop", Key("x"), 0, is_repeat=False)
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
        return "restart" in controls.actions_at(player.now)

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
