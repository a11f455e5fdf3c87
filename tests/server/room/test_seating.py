import pytest

from tests.support.rooms import MARKER, FakeServer

PLAYING, WAITING = ("playing", None), ("waiting", None)


def roles(*clients):
    return [client.role for client in clients]


def test_silent_connections_are_seated_in_order_after_half_a_second():
    server = FakeServer()
    clients = [server.connect() for _ in range(4)]
    server.wait(0.499999)
    assert (roles(*clients), server.phase) == ([None] * 4, WAITING)
    server.wait(0.000001)
    assert roles(*clients) == ["player", "chooser", "spectator", "spectator"]
    assert server.phase == PLAYING


def test_a_quiz_word_seats_at_once_and_counts():
    assert FakeServer().connect("LEFT").heard() == [MARKER, "E20#F20#E19#F19#", "F20 F19 D20#D19#"]


def test_earlier_arrivals_count_ahead_whoever_types_first():
    server = FakeServer()
    first, second, third = (server.connect() for _ in range(3))
    assert roles(third.say("LEFT"), second.say("LEFT"), first.say("ONE")) == [
        *("spectator", "chooser", "player")
    ]
    assert first.heard() == [MARKER, "E20#F20#E19#F19#"]


def test_a_connection_that_leaves_undecided_uses_no_seat_and_starts_no_game():
    server = FakeServer()
    server.connect().vanish()
    server.wait(5)
    assert (server.phase, server.room.deadline) == (WAITING, None)
    assert server.connect("LEFT").role == "player"


def test_a_vacated_seat_goes_to_the_next_arrival_and_never_to_a_spectator():
    server = FakeServer()
    player, chooser, spectator = server.silent(3)
    player.vanish()
    server.wait(5)
    assert roles(chooser.say("LEFT"), spectator.say("LEFT")) == ["chooser", "spectator"]
    assert (server.connect("DOWN").role, server.room.playfields[1].number) == ("player", 1)


def test_with_two_players_the_game_waits_for_both_but_goes_on_without_the_chooser():
    server = FakeServer(players=2)
    server.connect("LEFT")
    assert server.phase == WAITING
    chooser = server.hello("chooser")
    assert server.phase == PLAYING
    chooser.vanish()
    assert server.phase == PLAYING


def test_a_late_hello_gives_up_the_quiz_seat():
    server = FakeServer()
    client = server.connect("LEFT").say("HELLO 1 role=spectator\n")
    assert client.last("SEATS") == {"player": "", "chooser": "", "spectators": "1"}
    assert server.phase == ("paused", "no-player")


def test_hello_displaces_a_silent_holder_to_the_next_free_seat():
    server = FakeServer()
    (silent,) = server.silent(1)
    silent.say("ONE")  # Not a word of its seat.
    assert roles(server.hello("player"), silent) == ["player", "chooser"]
    assert roles(server.hello("chooser"), silent) == ["chooser", "spectator"]
    assert not silent.closed


@pytest.mark.parametrize(
    ("role", "words"),
    [("player", "LEFT"), ("chooser", "ONE"), ("player", "HELLO 1 role=player\n")],
)
def test_a_holder_that_has_spoken_keeps_its_seat(role, words):
    server = FakeServer()
    holder = dict(zip(("player", "chooser"), server.silent(2), strict=True))[role].say(words)
    refusal = server.hello(role, token="wrong%C3%A9").refusal()
    assert (refusal, holder.role) == (f"ERROR seat-taken The {role}'s seat is taken.", role)


@pytest.mark.parametrize("gone", [True, False])
def test_the_right_token_takes_the_seat_back_paused(gone):
    server = FakeServer()
    old = server.hello("player")
    token = old.last("WELCOME")["token"]
    old.say("DROP\n")
    if gone:
        old.vanish()
    new = server.hello("player", token=token)
    assert (old.closed, new.last("WELCOME")["token"]) == (True, token)
    assert (server.phase, server.game.score) == (("paused", "reconnected"), 2)
    new.say("RESUME\n")
    assert server.phase == PLAYING


def test_a_chooser_that_comes_back_pauses_nothing():
    server = FakeServer()
    server.hello("player")
    old = server.hello("chooser")
    server.hello("chooser", token=old.last("WELCOME")["token"])
    assert (old.closed, server.phase, server.game.chooser_active) == (True, PLAYING, True)


def test_a_token_is_for_its_own_seat():
    server = FakeServer()
    server.hello("player")
    token = server.hello("chooser").last("WELCOME")["token"]
    assert server.hello("player", token=token).refusal().startswith("ERROR seat-taken")


def test_a_wrong_token_counts_as_none():
    server = FakeServer()
    server.hello("player").vanish()
    assert server.hello("player", token="guess").last("WELCOME")["token"] != "guess"
    assert server.phase == PLAYING


@pytest.mark.parametrize("words", ["LEFT", "HELLO 1 role=player\n"])
def test_a_token_dies_when_someone_else_takes_the_seat(words):
    server = FakeServer()
    server.hello("player").vanish()
    server.connect(words)
    assert server.hello("player", token="token1").refusal().startswith("ERROR seat-taken")


def test_a_token_dies_with_bye():
    server = FakeServer()
    server.hello("player").say("BYE\n")
    assert server.hello("player", token="token1").last("WELCOME")["token"] != "token1"


def test_a_silent_quiz_holder_does_not_spoil_a_token():
    server = FakeServer()
    server.hello("player").vanish()
    server.silent(1)
    assert server.hello("player", token="token1").last("WELCOME")["token"] == "token1"


def held_game():
    """A player that will retry has gone, and a silent connection is in its seat."""
    server = FakeServer()
    server.hello("player", keepalive=4).say("DROP\n").vanish()
    (silent,) = server.silent(1)
    server.wait(299)
    assert server.phase == ("paused", "no-player")
    return server, silent


def test_a_retry_whose_hello_is_late_finds_its_game_as_it_was():
    server, retry = held_game()
    retry.say("HELLO 1 role=player token=token1\n")
    server.wait(60)
    assert (server.phase, server.game.now) == (("paused", "reconnected"), 0)


def test_a_move_takes_over_a_game_that_is_held():
    server, newcomer = held_game()
    assert (newcomer.say("LEFT").heard()[-1], server.phase) == ("F20 F19 D20#D19#", PLAYING)


def test_a_game_is_held_for_five_minutes():
    server, _ = held_game()
    server.wait(0.5)
    assert server.phase == PLAYING


@pytest.mark.parametrize(("keepalive", "words"), [(0, ""), (4, "DROP\nDROP\n"), (4, "BYE\n")])
def test_no_game_is_held_without_keepalive_or_once_it_is_over(keepalive, words):
    server = FakeServer(height=4)
    server.hello("player", keepalive=keepalive).say(words).vanish()
    server.silent(1)
    assert server.phase == PLAYING


def test_seats_go_out_at_once_and_a_crowd_is_batched():
    server = FakeServer()
    player = server.hello("player", name="%20").forget()
    server.connect("ONE")
    assert player.heard("SEATS") == ["SEATS player=guest chooser=classic spectators=0"]
    crowd = [server.hello("spectator") for _ in range(30)]
    crowd[0].vanish()
    server.wait(0.2)
    assert player.heard("SEATS") == ["SEATS player=guest chooser=classic spectators=29"]
