import pytest

from tests.support.rooms import MARKER, Stage
from tetris_suite.room.member import RefusalError

PLAYING, WAITING = ("playing", None), ("waiting", None)


def roles(*visitors):
    return [visitor.role for visitor in visitors]


def test_silent_connections_are_seated_in_order_after_half_a_second():
    stage = Stage()
    visitors = [stage.connect() for _ in range(4)]
    stage.wait(0.499999)
    assert (roles(*visitors), stage.phase) == ([None] * 4, WAITING)
    stage.wait(0.000001)
    assert roles(*visitors) == ["player", "chooser", "spectator", "spectator"]
    assert stage.phase == PLAYING


def test_a_classic_word_seats_at_once_and_counts():
    assert Stage().connect("LEFT").heard() == [MARKER, "E20#F20#E19#F19#", "F20 F19 D20#D19#"]


def test_earlier_arrivals_count_ahead_whoever_types_first():
    stage = Stage()
    first, second, third = (stage.connect() for _ in range(3))
    assert roles(third.say("LEFT"), second.say("LEFT"), first.say("ONE")) == [
        *("spectator", "chooser", "player")
    ]
    assert first.heard() == [MARKER, "E20#F20#E19#F19#"]


def test_a_connection_that_leaves_undecided_uses_no_seat_and_starts_no_game():
    stage = Stage()
    stage.connect().vanish()
    stage.wait(5)
    assert (stage.phase, stage.room.deadline) == (WAITING, None)
    assert stage.connect("LEFT").role == "player"


def test_a_vacated_seat_goes_to_the_next_arrival_and_never_to_a_spectator():
    stage = Stage()
    player, chooser, spectator = stage.classic(3)
    player.vanish()
    stage.wait(5)
    assert roles(chooser.say("LEFT"), spectator.say("LEFT")) == ["chooser", "spectator"]
    assert (stage.connect("DOWN").role, stage.room.playfield.number) == ("player", 1)


def test_with_two_players_the_game_waits_for_both_but_goes_on_without_the_chooser():
    stage = Stage(players=2)
    stage.connect("LEFT")
    assert stage.phase == WAITING
    chooser = stage.hello("chooser")
    assert stage.phase == PLAYING
    chooser.vanish()
    assert stage.phase == PLAYING


def test_a_late_hello_gives_up_the_classic_seat():
    stage = Stage()
    visitor = stage.connect("LEFT").say("HELLO 1 role=spectator\n")
    assert visitor.last("SEATS") == {"player": "", "chooser": "", "spectators": "1"}
    assert stage.phase == ("paused", "no-player")


def test_hello_displaces_a_silent_holder_to_the_next_free_seat():
    stage = Stage()
    (silent,) = stage.classic(1)
    silent.say("ONE")  # Not a word of its seat.
    assert roles(stage.hello("player"), silent) == ["player", "chooser"]
    assert roles(stage.hello("chooser"), silent) == ["chooser", "spectator"]
    assert not silent.closed


@pytest.mark.parametrize(
    ("role", "words"),
    [("player", "LEFT"), ("chooser", "ONE"), ("player", "HELLO 1 role=player\n")],
)
def test_a_holder_that_has_spoken_keeps_its_seat(role, words):
    stage = Stage()
    holder = dict(zip(("player", "chooser"), stage.classic(2), strict=True))[role].say(words)
    with pytest.raises(RefusalError, match=f"The {role}'s seat is taken.") as refusal:
        stage.hello(role, token="wrong%C3%A9")
    assert (refusal.value.code, holder.role) == ("seat-taken", role)


@pytest.mark.parametrize("gone", [True, False])
def test_the_right_token_takes_the_seat_back_paused(gone):
    stage = Stage()
    old = stage.hello("player")
    token = old.last("WELCOME")["token"]
    old.say("DROP\n")
    if gone:
        old.vanish()
    new = stage.hello("player", token=token)
    assert (old.closed, new.last("WELCOME")["token"]) == (True, token)
    assert (stage.phase, stage.game.score) == (("paused", "reconnected"), 2)
    new.say("RESUME\n")
    assert stage.phase == PLAYING


def test_a_chooser_that_comes_back_pauses_nothing():
    stage = Stage()
    stage.hello("player")
    old = stage.hello("chooser")
    stage.hello("chooser", token=old.last("WELCOME")["token"])
    assert (old.closed, stage.phase, stage.game.chooser_active) == (True, PLAYING, True)


def test_a_token_is_for_its_own_seat():
    stage = Stage()
    stage.hello("player")
    token = stage.hello("chooser").last("WELCOME")["token"]
    with pytest.raises(RefusalError):
        stage.hello("player", token=token)


def test_a_wrong_token_counts_as_none():
    stage = Stage()
    stage.hello("player").vanish()
    assert stage.hello("player", token="guess").last("WELCOME")["token"] != "guess"
    assert stage.phase == PLAYING


@pytest.mark.parametrize("words", ["LEFT", "HELLO 1 role=player\n"])
def test_a_token_dies_when_someone_else_takes_the_seat(words):
    stage = Stage()
    stage.hello("player").vanish()
    stage.connect(words)
    with pytest.raises(RefusalError):
        stage.hello("player", token="token1")


def test_a_token_dies_with_bye():
    stage = Stage()
    stage.hello("player").say("BYE\n")
    assert stage.hello("player", token="token1").last("WELCOME")["token"] != "token1"


def test_a_silent_classic_holder_does_not_spoil_a_token():
    stage = Stage()
    stage.hello("player").vanish()
    stage.classic(1)
    assert stage.hello("player", token="token1").last("WELCOME")["token"] == "token1"


def held_game():
    """A player that will retry has gone, and a silent connection is in its seat."""
    stage = Stage()
    stage.hello("player", keepalive=4).say("DROP\n").vanish()
    (silent,) = stage.classic(1)
    stage.wait(299)
    assert stage.phase == ("paused", "no-player")
    return stage, silent


def test_a_retry_whose_hello_is_late_finds_its_game_as_it_was():
    stage, retry = held_game()
    retry.say("HELLO 1 role=player token=token1\n")
    stage.wait(60)
    assert (stage.phase, stage.game.now) == (("paused", "reconnected"), 0)


def test_a_move_takes_over_a_game_that_is_held():
    stage, newcomer = held_game()
    assert (newcomer.say("LEFT").heard()[-1], stage.phase) == ("F20 F19 D20#D19#", PLAYING)


def test_a_game_is_held_for_five_minutes():
    stage, _ = held_game()
    stage.wait(0.5)
    assert stage.phase == PLAYING


@pytest.mark.parametrize(("keepalive", "words"), [(0, ""), (4, "DROP\nDROP\n"), (4, "BYE\n")])
def test_no_game_is_held_without_keepalive_or_once_it_is_over(keepalive, words):
    stage = Stage(height=4)
    stage.hello("player", keepalive=keepalive).say(words).vanish()
    stage.classic(1)
    assert stage.phase == PLAYING


def test_seats_go_out_at_once_and_a_crowd_is_batched():
    stage = Stage()
    player = stage.hello("player", name="%20").forget()
    stage.connect("ONE")
    assert player.heard("SEATS") == ["SEATS player=guest chooser=classic spectators=0"]
    crowd = [stage.hello("spectator") for _ in range(30)]
    crowd[0].vanish()
    stage.wait(0.2)
    assert player.heard("SEATS") == ["SEATS player=guest chooser=classic spectators=29"]
