"""Pauses, lost players and forfeits: nobody can keep the others waiting for long."""

import pytest

from tests.support.matches import TOP_OUT, Picture, game, match_server, stages, start_match

PLAYING = ["playing"] * 2


def test_a_pause_stops_every_board_and_anyones_resume_starts_the_countdown():
    server, ann, bob = start_match(countdown=3, gravity=1)
    server.wait(3.5)
    ann.say("PAUSE\n")
    server.wait(10)
    assert (
        bob.last("STATUS").items()
        >= {"reason": "player", "paused-by": "1", "countdown": "20"}.items()
    )
    bob.say("RESUME\nDROP\n")
    assert stages(server) == ["waiting resume"] * 2
    server.wait(3.5)
    assert [(game(server, b).now, game(server, b).pieces) for b in (1, 2)] == [(1_000_000, 0)] * 2


def test_the_offer_is_sent_again_after_the_countdown():
    """A client forgets the offer whenever the phase is `waiting`."""
    server, ann, _ = start_match(countdown=1, rules="modern")
    chooser = server.hello("chooser")
    server.wait(1)
    ann.say("PAUSE\nRESUME\n")
    server.wait(0.5)
    chooser.forget()
    server.wait(0.5)
    assert chooser.verbs().startswith("OFFER STATUS")


def test_against_people_each_player_has_two_pauses_a_round_of_30_seconds():
    server, ann, bob = start_match()
    for _ in range(2):
        ann.say("PAUSE\n")
        server.wait(29.9)
        assert stages(server) == ["paused player"] * 2
        server.wait(0.1)
    assert ann.forget().say("PAUSE\n").heard()[0].startswith("ERROR no-pauses")
    assert stages(server) == PLAYING
    bob.say("PAUSE\nRESUME\n" + TOP_OUT)
    assert ann.say("PAUSE\n").last("STATUS").items() >= {"phase": "paused", "pauses": "1"}.items()


@pytest.mark.parametrize("rival", [{"bot": "easy"}, {"console": "ours"}])
def test_against_a_bot_or_on_one_keyboard_pauses_have_no_limit(rival):
    server = match_server()
    ann = server.hello("player", console="ours")
    server.hello("player", **rival)
    ann.say("PAUSE\nRESUME\n" * 5 + "PAUSE\n")
    server.wait(200)
    assert stages(server) == ["paused player"] * 2
    assert "pauses" not in ann.last("STATUS")


def test_a_suspended_console_does_not_forfeit_to_a_bot():
    server = match_server()
    ann, _ = server.hello("player", keepalive=4), server.hello("player", bot="easy")
    token = ann.last("WELCOME")["token"]
    ann.say("PAUSE\n")
    server.wait(200)
    assert ann.closed
    server.hello("player", token=token).say("RESUME\n")
    assert stages(server) == PLAYING


def test_only_a_standing_player_can_pause():
    server, ann, _, _ = start_match(boards=3)
    ann.say(TOP_OUT + "PAUSE\n")
    server.hello("chooser", board=2).say("PAUSE\n")
    assert stages(server) == ["waiting knocked-out", "playing", "playing"]


def test_a_lost_player_is_waited_for_30_seconds_and_then_forfeits():
    server, ann, bob = start_match()
    bob.vanish()
    server.wait(29.9)
    ann.say("RESUME\n")
    assert stages(server) == ["paused no-player"] * 2
    server.wait(0.1)
    assert ann.heard("ROUND") == ["ROUND n=1 winner=1 wins=1,0 final=1"]
    assert stages(server) == ["over won", "over quit"]


def test_a_token_finds_its_board_and_play_goes_on_by_itself():
    server, _, bob, _ = start_match(boards=3)
    bob.say("DROP\n").vanish()
    server.wait(20)
    view = Picture(server.hello("player", token="token2")).view
    assert (view.board_number, len(view.board), view.status.reason) == (2, 4, "reconnected")
    server.wait(3)
    assert stages(server) == ["playing"] * 3


@pytest.mark.slow
def test_a_player_who_keeps_dropping_out_costs_the_others_30_seconds_in_all():
    server, _, bob = start_match(countdown=3)
    server.wait(3)
    for _ in range(50):
        bob.vanish()
        server.wait(0.5)
        bob = server.hello("player", token="token2")
        server.wait(3.5)
    assert stages(server) == PLAYING
    assert game(server, 1).now >= (200 - 30) * 1_000_000


def test_a_stall_pauses_until_the_player_is_heard_again_or_forfeits():
    server = match_server()
    ann, bob = server.hello("player"), server.hello("player", **{"pause-after": 2})
    server.wait(5)
    assert stages(server) == ["paused stalled"] * 2
    bob.say("PING 1\n")
    ann.say("RESUME\n")
    assert stages(server) == PLAYING
    server.wait(33)
    assert stages(server) == ["over won", "over quit"]


def test_a_lost_player_who_is_out_of_the_round_is_waited_for_only_in_the_next():
    server, ann, bob, _ = start_match(boards=3)
    ann.say(TOP_OUT).vanish()
    server.wait(100)
    assert stages(server) == ["waiting knocked-out", *PLAYING]
    bob.say(TOP_OUT)
    server.wait(29.9)
    assert stages(server) == ["paused no-player"] * 3
    server.wait(0.1)
    assert stages(server) == ["waiting forfeited", *PLAYING]


def test_bye_forfeits_at_once_and_the_others_play_on():
    server, ann, bob, cat = start_match(boards=3)
    bob.say("PAUSE\nBYE\n")
    assert stages(server) == ["playing", "waiting forfeited", "playing"]
    ann.say(TOP_OUT * 2)
    assert cat.heard("ROUND")[-1] == "ROUND n=2 winner=3 wins=0,0,2 final=1"


def test_bye_between_rounds_gives_the_match_to_the_other_whatever_the_wins():
    server, ann, bob = start_match(countdown=3, first_to=3)
    server.wait(3)
    bob.say(TOP_OUT)
    ann.say("BYE\n")
    assert bob.heard("ROUND")[-1] == "ROUND n=2 winner=2 wins=1,1 final=1"


def test_if_all_vanish_together_nobody_wins():
    server, ann, bob = start_match()
    watcher = server.hello("spectator")
    ann.vanish()
    server.wait(5)
    bob.vanish()
    server.wait(299)
    assert stages(server) == ["paused no-player"] * 2
    server.wait(1)
    assert watcher.heard("ROUND") == ["ROUND n=1 winner=0 wins=0,0 final=1"]


@pytest.mark.parametrize("returns", [1, 2])
@pytest.mark.parametrize("after", [1, 26, 200])
def test_of_two_lost_players_the_one_who_returns_wins(returns, after):
    server, ann, bob = start_match(gravity=0.5)
    ann.vanish()
    server.wait(5)
    bob.vanish()
    server.wait(after)
    back = server.hello("player", token=f"token{returns}")
    server.wait(30)
    assert back.last("STATUS")["reason"] == "won"


def test_nobody_plays_on_while_all_are_away_even_when_their_waits_are_used_up():
    server, *players = start_match()
    for board in (1, 2, 1, 2):
        players[board - 1].vanish()
        server.wait(20)
        players[board - 1] = server.hello("player", token=f"token{board}").say("RESUME\n")
    players[0].vanish()
    assert stages(server) == PLAYING
    players[1].vanish()
    assert stages(server) == ["paused no-player"] * 2


def test_a_player_who_is_out_waits_30_seconds_for_the_rest_and_none_of_those_wins():
    server, ann, bob, cat = start_match(boards=3, first_to=1)
    cat.say(TOP_OUT)
    ann.vanish()
    server.wait(5)
    bob.vanish()
    server.wait(30)
    assert stages(server) == ["over quit", "over quit", "over won"]


def test_a_player_who_is_out_and_away_does_not_win_when_the_rest_never_return():
    server, *players = start_match(boards=3)
    watcher = server.hello("spectator")
    players[2].say(TOP_OUT)
    for player in players:
        player.vanish()
    server.wait(300)
    assert watcher.heard("ROUND") == ["ROUND n=1 winner=0 wins=0,0,0 final=1"]


@pytest.mark.parametrize(("returns", "winner"), [(True, "1"), (False, "0")])
def test_a_lost_player_whose_rival_quits_wins_only_by_returning(returns, winner):
    server, ann, bob = start_match()
    watcher = server.hello("spectator")
    ann.vanish()
    bob.say("BYE\n")
    server.wait(29)
    assert watcher.heard("ROUND") == []
    if returns:
        server.hello("player", token="token1")
    server.wait(1)
    assert watcher.last("ROUND")["winner"] == winner


def test_a_reload_in_the_first_countdown_does_not_turn_leaving_into_a_forfeit():
    server, ann, bob = start_match(countdown=3)
    bob.vanish()
    server.wait(5)
    server.hello("player", token="token2").vanish()
    server.wait(60)
    assert (ann.heard("ROUND"), stages(server)) == ([], ["waiting players"] * 2)
