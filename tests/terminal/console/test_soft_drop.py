"""The speed of a soft drop, on terminals that report releases and on those that do not."""

import pytest

from tests.support.matches import Picture
from tests.support.rooms import FakeServer
from tetris_suite.client import Piece, View
from tetris_suite.terminal.console.keyboard import Key
from tetris_suite.terminal.console.move_sender import MoveSender
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.soft_drop import SoftDropSpeed

PLAIN_KEY, KITTY_KEY = Key("down"), Key("down", physical="1B")


class Player:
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

    def send(self, *words, piece=None, flush=True):
        self.words += words
        self.peer.say("".join(f"{word} n={piece or ''}\n" for word in words))

    def hold_until(self, end):
        while (due := self.moves.repeater.deadline) <= end:
            self.moves.repeat_held_keys(due)


@pytest.mark.parametrize(("speed", "rows"), [("normal", 2), (4, 1), (20, 5), (70, 14), (1000, 18)])
def test_held_for_a_fifth_of_a_second(speed, rows):
    player = Player(speed)
    player.moves.move("down", KITTY_KEY, False, 0)
    assert player.rows_fallen == 1
    player.hold_until(0.201)
    assert player.rows_fallen == rows


@pytest.mark.parametrize(("speed", "rows"), [("normal", 7), (5, 2), (60, 13)])
def test_a_terminals_own_repeats_are_made_up_to_the_speed(speed, rows):
    player = Player(speed)
    for repeat in range(7):
        player.moves.move("down", PLAIN_KEY, repeat > 0, repeat / 30)
    assert player.rows_fallen == rows


@pytest.mark.parametrize("key", [PLAIN_KEY, KITTY_KEY])
@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_instant_lands_the_piece_and_does_not_lock_it(key, rules):
    player = Player("instant", rules=rules)
    player.moves.move("down", key, False, 0)
    assert (player.rows_fallen, player.server.game.pieces) == (18, 0)


def test_instant_follows_a_ledge_sends_nothing_at_rest_and_spares_the_next_piece():
    player = Player("instant")
    player.send("DROP")
    player.moves.move("down", KITTY_KEY, False, 0)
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
    class QuizPlayer(Player):
        view = View(role="player", board={(0, 2): "O"}, piece=Piece(1, "O", ((0, 8), (1, 8))))
        predicted = view

    player = QuizPlayer("instant")
    player.moves.move("down", PLAIN_KEY, False, 0)
    assert player.words == ["DOWN"] * 5


def test_the_values():
    assert [*map(SoftDropSpeed().parse, ("Instant", "normal", "60"))] == ["instant", "normal", 60]
    for wrong in (0, 1001, True, "nan", "instnat"):
        with pytest.raises(ValueError, match="is not normal, instant, or rows a second"):
            SoftDropSpeed().parse(wrong)
