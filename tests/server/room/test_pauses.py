"""Who may pause and resume. A spectator may, in a room in which every player is a bot."""

import pytest

from tests.support.matches import game, match_server, stages
from tests.support.rooms import FakeServer
from tetris_suite.core.protocol.enums import ROLES

PLAYING = ("playing", None)
REFUSAL = ["ERROR wrong-seat A spectator may not send PAUSE."]
solo_and_match = pytest.mark.parametrize("boards", [1, 2])


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ("player:PAUSE", "player"),
        ("chooser:PAUSE", "chooser"),
        ("spectator:PAUSE", None),
        ("chooser:PAUSE chooser:PAUSE chooser:RESUME", None),
        ("chooser:PAUSE player:RESUME", None),
        ("player:PAUSE chooser:RESUME", "player"),
        ("player:PAUSE spectator:RESUME", "player"),
        ("chooser:PAUSE player:PAUSE chooser:RESUME", "player"),
        ("chooser:PAUSE player:PAUSE player:RESUME", None),
        ("chooser:PAUSE chooser:BYE", None),
        ("chooser:PAUSE player:RESTART", None),
    ],
)
def test_who_may_pause_and_resume(steps, reason):
    server = FakeServer()
    clients = {role: server.hello(role) for role in ROLES}
    for step in steps.split():
        role, word = step.split(":")
        clients[role].say(f"{word}\n")
    assert server.phase == (("paused", reason) if reason else PLAYING)


def test_a_pause_stops_moves_but_not_picks():
    server = FakeServer()
    player, chooser = server.hello("player"), server.hello("chooser")
    player.say("PAUSE\n").forget().say("LEFT\nDROP\n")
    server.wait(60)
    assert player.heard() == []
    assert chooser.say("TWO\n").last("OFFER")["pick"] == "2"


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


def watch_bots(boards):
    server = match_server(boards=boards)
    bots = [server.hello("player", name=f"r{n}", bot="hard") for n in range(boards)]
    return server, bots[0], server.hello("spectator").forget()


@solo_and_match
def test_the_clock_stops_until_any_spectator_resumes(boards):
    server, bot, watcher = watch_bots(boards)
    status = watcher.say("PAUSE\n").last("STATUS")
    assert not status.keys() & {"paused-by", "countdown"}
    server.wait(100)
    bot.say("DROP\n")
    assert (set(stages(server)), game(server, 1).now, game(server, 1).pieces) == (
        {"paused spectator"},
        0,
        0,
    )
    server.hello("spectator").say("RESUME\n")
    assert set(stages(server)) == {"playing"}


@solo_and_match
@pytest.mark.parametrize("says_bye", [False, True])
def test_the_pause_ends_when_the_one_who_asked_leaves(boards, says_bye):
    server, _, watcher = watch_bots(boards)
    watcher.say("PAUSE\n")
    server.hello("spectator").say("PAUSE\n").vanish()
    assert set(stages(server)) == {"paused spectator"}
    if says_bye:
        watcher.say("BYE\n")
    else:
        watcher.vanish()
    assert set(stages(server)) == {"playing"}


@solo_and_match
def test_a_spectator_does_not_lift_a_bots_own_pause(boards):
    server, bot, watcher = watch_bots(boards)
    bot.say("PAUSE\n")
    watcher.say("PAUSE\nRESUME\n")
    assert set(stages(server)) == {"paused player"}


@solo_and_match
def test_a_person_who_takes_a_bots_seat_ends_the_pause(boards):
    server, bot, watcher = watch_bots(boards)
    watcher.say("PAUSE\n")
    bot.vanish()
    server.hello("player", name="r0")
    server.wait(3)
    assert set(stages(server)) == {"playing"}
    assert watcher.say("PAUSE\n").heard("ERROR") == REFUSAL


def test_the_chooser_can_lift_it():
    server, _, watcher = watch_bots(1)
    watcher.say("PAUSE\n")
    server.hello("chooser").say("RESUME\n")
    assert set(stages(server)) == {"playing"}


def test_it_is_refused_with_no_player_or_a_person_even_one_who_is_away():
    server = match_server()
    watcher = server.hello("spectator")
    assert watcher.say("PAUSE\n").heard("ERROR") == REFUSAL
    server.hello("player", bot="hard")
    ann = server.hello("player", name="ann")
    assert watcher.say("PAUSE\n").heard("ERROR") == REFUSAL
    ann.vanish()
    assert watcher.say("PAUSE\n").heard("ERROR") == REFUSAL
