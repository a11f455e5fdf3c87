"""A spectator may pause a room in which every player is a bot."""

import pytest

from tests.support.matches import game, match_server, stages

PAUSED, PLAYING = {"paused spectator"}, {"playing"}
REFUSAL = ["ERROR wrong-seat A spectator may not send PAUSE."]
solo_and_match = pytest.mark.parametrize("boards", [1, 2])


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
    assert (set(stages(server)), game(server, 1).now, game(server, 1).pieces) == (PAUSED, 0, 0)
    server.hello("spectator").say("RESUME\n")
    assert set(stages(server)) == PLAYING


@solo_and_match
@pytest.mark.parametrize("says_bye", [False, True])
def test_the_pause_ends_when_the_one_who_asked_leaves(boards, says_bye):
    server, _, watcher = watch_bots(boards)
    watcher.say("PAUSE\n")
    server.hello("spectator").say("PAUSE\n").vanish()
    assert set(stages(server)) == PAUSED
    watcher.say("BYE\n") if says_bye else watcher.vanish()
    assert set(stages(server)) == PLAYING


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
    assert set(stages(server)) == PLAYING
    assert watcher.say("PAUSE\n").heard("ERROR") == REFUSAL


def test_the_chooser_can_lift_it():
    server, _, watcher = watch_bots(1)
    watcher.say("PAUSE\n")
    server.hello("chooser").say("RESUME\n")
    assert set(stages(server)) == PLAYING


def test_it_is_refused_with_no_player_or_a_person_even_one_who_is_away():
    server = match_server()
    watcher = server.hello("spectator")
    assert watcher.say("PAUSE\n").heard("ERROR") == REFUSAL
    server.hello("player", bot="hard")
    ann = server.hello("player", name="ann")
    assert watcher.say("PAUSE\n").heard("ERROR") == REFUSAL
    ann.vanish()
    assert watcher.say("PAUSE\n").heard("ERROR") == REFUSAL
