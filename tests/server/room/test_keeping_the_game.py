"""A seat and its game belong to their player, whatever the others, the link or the clock do."""

import pytest

from tests.support.rooms import FakeServer

PLAYING = ("playing", None)


def lost_player(server, **fields):
    """The token of a player whose link has dropped in mid-game."""
    player = server.hello("player", name="ann", **fields)
    token = player.last("WELCOME")["token"]
    player.say("DROP\n").vanish()
    return token


@pytest.mark.parametrize("fields", [{"name": "ann"}, {"name": "bob", "token": "guess"}])
def test_a_reserved_seat_opens_only_to_its_token(fields):
    server = FakeServer()
    token = lost_player(server, reserve=1)
    server.wait(100)
    assert server.hello("player", **fields).refusal() == (
        "ERROR seat-taken The player's seat is reserved: "
        "ann lost the connection, and has 201 s to return."
    )
    assert server.connect("LEFT").role == "chooser"
    status = server.hello("player", token=token).last("STATUS")
    assert (status["reason"], status["pieces"]) == ("reconnected", "1")


def test_a_reservation_ends_with_the_hold_time():
    server = FakeServer()
    lost_player(server, reserve=1)
    server.wait(299.9)
    assert server.hello("player").closed
    server.wait(0.1)
    assert server.hello("player").role == "player"


def test_a_seat_is_not_reserved_unasked_nor_after_bye():
    server = FakeServer()
    lost_player(server, keepalive=4)
    assert server.hello("player", reserve=1).last("STATUS")["pieces"] == "1"
    server = FakeServer()
    server.hello("player", reserve=1).say("DROP\nBYE\n")
    assert server.hello("player").role == "player"


def test_a_room_outlasts_its_timeout_while_its_seat_is_reserved():
    server = FakeServer()
    server.lobby.limits = server.lobby.limits._replace(room_timeout=1)
    token = lost_player(server, reserve=1, room="den")
    server.wait(200)
    assert server.hello("player", room="den", token=token).last("STATUS")["pieces"] == "1"


def test_a_player_who_asked_is_paused_when_silent_and_until_it_resumes():
    server = FakeServer()
    player = server.hello("player", **{"pause-after": 1.5})
    for _ in range(5):
        server.wait(1.4)
        player.say("PING\n")
    assert server.phase == PLAYING
    server.wait(1.6)
    assert server.phase == ("paused", "stalled")
    player.say("PING\nLEFT\n")
    assert server.phase == ("paused", "stalled")
    player.say("RESUME\n")
    assert server.phase == PLAYING
    server.wait(1.6)
    assert server.phase == ("paused", "stalled")


def test_other_silences_pause_nothing():
    server = FakeServer()
    server.hello("player")
    server.hello("chooser", **{"pause-after": 1})
    server.wait(5)
    assert server.phase == PLAYING


@pytest.mark.parametrize("gravity", [0.05, 1, 20])
def test_game_time_skips_the_time_that_the_engine_was_stopped(gravity):
    server = FakeServer(gravity=gravity)
    player = server.hello("player")
    server.freeze(30)
    player.say("LEFT\n")
    skipped_to = server.game.now
    assert skipped_to <= 1_000_000
    server.wait(0.5)
    player.say("RIGHT\n")
    assert server.game.now == skipped_to + 500_000


def test_the_chooser_may_pause_until_the_player_has_lifted_three_in_a_game():
    server = FakeServer()
    player, chooser = server.hello("player"), server.hello("chooser")
    chooser.say("PAUSE\nRESUME\n" * 5)
    for _ in range(3):
        chooser.say("PAUSE\n")
        assert server.phase == ("paused", "chooser")
        player.say("RESUME\n")
    chooser.vanish()
    chooser = server.hello("chooser").say("PAUSE\n")
    assert server.phase == PLAYING
    player.say("RESTART\n")
    chooser.say("PAUSE\n")
    assert server.phase == ("paused", "chooser")


def test_a_quiz_players_move_lifts_the_choosers_pause():
    server = FakeServer()
    player = server.connect("LEFT ")
    server.hello("chooser").say("PAUSE\n")
    player.say("LEFT ")
    assert server.phase == PLAYING


def test_rooms_with_no_client_and_no_move_give_way():
    server = FakeServer()
    server.hello("player", room="played").say("LEFT\n").vanish()
    for number in range(600):
        visitor = server.hello("player", room=f"r{number}", keepalive=4, reserve=1)
        assert visitor.role == "player"
        visitor.vanish()
    assert "played" in server.lobby.rooms
    assert len(server.lobby.rooms) == 201


def test_a_game_that_a_slow_spectator_started_begins_afresh_for_the_player():
    server = FakeServer()
    (spectator,) = server.silent(1)
    server.wait(3)
    spectator.say("HELLO 1 role=spectator\n")
    status = server.hello("player").last("STATUS")
    assert (status["phase"], status["time"], status["game"]) == ("playing", "0", "1")


@pytest.mark.parametrize(
    "request_line",
    ["GET / HTTP/1.1", "POST /left HTTP/1.1", "CONNECT a:1 HTTP/1.1", "\x16\x03\x01"],
)
def test_a_web_request_takes_no_seat(request_line):
    server = FakeServer()
    browser = server.connect()
    for character in f"{request_line}\r\nHost: one.example\r\n\r\n":
        browser.say(character)
    assert browser.refusal().startswith("ERROR not-http This is a Tetris engine")
    server.wait(1)
    assert server.phase == ("waiting", None)
