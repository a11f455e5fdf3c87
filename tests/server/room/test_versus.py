"""Who sits at which board, in matches and duels, and the rooms that a HELLO creates."""

import pytest

from tests.support.matches import DOUBLE, TOP_OUT, game, match_server, stages, start_match


def test_a_client_gets_the_board_it_asks_for_or_else_the_first_that_is_free():
    server = match_server(boards=3)
    clients = [server.hello("player", board=2), server.hello("player"), server.hello("player")]
    clients += [server.hello("spectator"), server.hello("spectator", board=3)]
    clients += [server.hello("chooser"), server.hello("chooser")]
    assert [client.last("WELCOME")["board"] for client in clients] == list("2131312")


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({}, "seat-taken The room is full: all 2 players' seats are taken."),
        ({"board": 2}, "seat-taken The player's seat at board 2 is taken."),
        ({"board": 3}, "bad-hello There is no board 3: this room has 2 boards."),
        ({"board": 0}, "bad-hello HELLO has a wrong board."),
        ({"room": "red", "boards": 9}, "boards: 9 is not a whole number from 1 to 8."),
        ({"room": "red", "boards": 3, "duel": "live"}, "a duel has 2 boards, not 3"),
        ({"room": "red", "duel": "turns", "mode": "sprint"}, "won by score"),
        ({"room": "red", "rules": "mdern"}, "did you mean modern?"),
        ({"room": "red", "boards": 1, "board": 2}, "this room has only one."),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_no_room(fields, refusal):
    server, *_ = start_match()
    assert refusal in server.hello("player", **fields).refusal()
    assert list(server.lobby.rooms) == ["main"]


def test_a_hello_sets_up_the_room_that_it_creates_and_no_other():
    server = match_server(boards=1)
    first = server.hello("player", room="red", duel="live", rules="modern", **{"first-to": 3})
    second = server.hello("player", room="red", boards=5, duel="turns", rules="classic")
    expected = {"boards": "2", "duel": "live", "first-to": "3", "rules": "modern", "preview": "5"}
    for client in (first, second):
        assert client.last("WELCOME").items() >= (expected | {"width": "4"}).items()
    assert server.hello("player", boards=2).last("WELCOME")["boards"] == "1"
    assert "boards" not in server.hello("spectator").last("WELCOME")


def test_a_room_that_nobody_used_is_made_again_for_new_settings():
    server = match_server()
    server.hello("player", room="red", boards=3).say("BYE\n")
    assert server.hello("player", room="red", boards=4).last("WELCOME")["boards"] == "4"


def test_the_list_of_rooms_has_the_settings_and_the_free_seats():
    server = match_server(boards=3)
    room = server.hello("player", name="a%2Cb", board=2).say("ROOMS\n").heard("ROOM ")[0]
    assert room.endswith("boards=3 first-to=2 free=2 players=,a%2Cb, rules=classic mode=marathon")


def test_a_lost_players_seat_opens_only_to_that_player():
    server = match_server()
    server.hello("player", name="ann", reserve=1).vanish()
    players = server.hello("player", name="ann", reserve=1), server.hello("player", name="bob")
    for player in players:
        player.vanish()
    assert "ann lost the connection, and has 300 s" in server.hello("player", name="eve").refusal()
    assert server.hello("player", name="ann").closed
    assert server.connect("LEFT").role == "spectator"
    assert server.hello("player", name="bob").last("WELCOME")["board"] == "2"


def test_a_forfeited_seat_stays_closed_until_the_match_ends():
    server, ann, bob, _ = start_match(boards=3, first_to=1)
    bob.say("BYE\n")
    assert "A match is being played here" in server.hello("player").refusal()
    ann.say(TOP_OUT)
    assert server.hello("player").last("WELCOME")["board"] == "2"


def test_a_quiz_client_that_comes_back_is_shown_its_own_board():
    server = match_server()
    ann, quiz = server.hello("player"), server.connect("LEFT")
    ann.say("DROP\n")
    quiz.vanish()
    back = server.connect("x")
    server.wait(0.5)
    assert back.heard()[1:] == [
        "B08#C08#B07#C07#B02#C02#B01#C01#",
        "C08 C07 B02 C02 B01 C01 A08#A07#",
    ]


@pytest.mark.parametrize("hello", ["role=spectator", "role=player room=other"])
def test_a_slow_hello_costs_nobody_a_match(hello):
    server = match_server()
    ann, (slow,) = server.hello("player"), server.silent(1)
    assert stages(server) == ["playing"] * 2
    slow.say(f"HELLO 1 {hello}\n")
    assert (stages(server), ann.heard("ROUND")) == (["waiting players"] * 2, [])


def test_a_hello_takes_a_silent_connections_seat_in_the_first_round_only():
    server = match_server()
    first, second = server.silent(2)
    ann = server.hello("player")
    assert (ann.role, first.role, second.role) == ("player", "spectator", "player")
    ann.say(TOP_OUT)
    assert server.hello("player").closed


def duel(kind, **values):
    """Each player, and then each one's chooser."""
    server, ann, bob = start_match(duel=kind, **values)
    choosers = (server.hello("chooser", token=f"token{number}") for number in (1, 2))
    return server, ann, bob, *choosers


def test_in_a_duel_only_a_players_token_opens_the_other_boards_chooser_seat():
    server, *_ = start_match(duel="live")
    for fields in ({}, {"name": "ann"}, {"token": "token1", "board": 1}, {"token": "wrong"}):
        assert "seat-taken In a duel" in server.hello("chooser", **fields).refusal()
    assert server.connect("ONE").role == "spectator"
    welcome = server.hello("chooser", token="token1").last("WELCOME")
    assert (welcome["board"], welcome["token"]) == ("2", "token1")


def test_a_player_who_leaves_a_duel_gives_up_both_seats():
    server, ann, _, anns_chooser, bobs_chooser = duel("live")
    ann.say("BYE\n")
    assert (anns_chooser.closed, bobs_chooser.closed) == (True, False)
    assert server.hello("chooser", token="token1").closed


def test_a_live_duel_has_garbage_and_picks():
    server, ann, bob, anns_chooser, _ = duel("live")
    ann.say(DOUBLE)
    shape = anns_chooser.last("OFFER")["shapes"].split(",")[0]
    anns_chooser.say("ONE offer=1\n")
    assert not any(line.startswith("OFFER") for line in bob.heard())
    bob.say("DROP\n")
    assert (game(server, 2).preview, game(server, 2).garbage.waiting) == ((shape,), 1)


def test_in_turns_the_second_game_ends_as_soon_as_it_is_ahead():
    server, ann, bob = start_match(duel="turns")
    assert (stages(server), game(server, 2)) == (["playing", "waiting turn"], None)
    ann.say(DOUBLE + TOP_OUT)
    assert stages(server) == ["waiting turn", "playing"]
    bob.say(DOUBLE)
    assert stages(server) == ["waiting turn", "playing"]
    bob.say(DOUBLE)
    assert bob.heard(("ATTACK", "ROUND")) == ["ROUND n=1 winner=2 wins=0,1 final=1"]


@pytest.mark.parametrize(
    ("first", "result"),
    [(DOUBLE, "ROUND n=1 winner=1 wins=1,0 final=1"), ("", "ROUND n=1 winner=0 wins=0,0 final=0")],
)
def test_in_turns_the_first_score_stands_unless_it_is_beaten(first, result):
    _, ann, bob = start_match(duel="turns")
    ann.say(first + TOP_OUT)
    assert bob.say(TOP_OUT).heard("ROUND") == [result]


def test_both_turns_have_the_same_seed_and_their_own_chooser():
    server = match_server(duel="turns", width=10, height=4, seed=None)
    ann, _ = server.hello("player"), server.hello("player")
    choosers = [server.hello("chooser", token=f"token{number}") for number in (1, 2)]
    ann.say("DROP\n")
    choosers[1].say("BYE\n")
    ann.say("DROP\n" * 3)
    assert stages(server) == ["waiting turn", "playing"]
    assert choosers[0].heard("OFFER")[0] == choosers[1].heard("OFFER")[0]
    assert game(server, 2).chooser_active


def test_a_newcomer_starts_no_match_for_someone_who_has_not_asked():
    server, ann, bob, cat = start_match(boards=3, first_to=1)
    ann.say(TOP_OUT)
    bob.say(TOP_OUT + "BYE\n")
    cat.say("RESTART\n")
    server.hello("player", name="dan")
    server.wait(600)
    assert stages(server) == ["waiting key", "waiting players", "waiting players"]
    ann.say("RESTART\n")
    assert stages(server) == ["playing"] * 3


def test_boards_get_their_places_as_they_go_out_and_equals_share_one():
    server, ann, bob, cat, dan = start_match(boards=4, first_to=1)
    ann.say(TOP_OUT)
    assert ann.last("STATUS")["place"] == "4"
    server.wait(1)
    assert [line for line in dan.heard("RIVAL board=1") if "place=4" in line]
    bob.say(TOP_OUT)
    cat.say(TOP_OUT)
    assert dan.last("MATCH")["places"] == "4,2,2,1"
    assert (ann.last("STATUS")["place"], cat.last("STATUS")["place"]) == ("4", "2")


def test_in_a_race_those_who_still_stand_are_placed_by_its_figure():
    server, ann, bob, cat, dan = start_match(boards=4, first_to=1, mode="ultra")
    dan.say(DOUBLE * 3 + TOP_OUT)
    bob.say(DOUBLE * 2)
    cat.say(DOUBLE)
    server.wait(120)
    assert ann.last("MATCH")["places"] == "3,1,2,4"


def test_a_player_who_is_out_is_told_of_a_pause():
    _, ann, bob, _ = start_match(boards=3)
    ann.say(TOP_OUT)
    bob.say("PAUSE\n")
    status = ann.last("STATUS")
    told = [status[name] for name in ("wait", "reason", "paused-by", "countdown")]
    assert told == ["knocked-out", "player", "2", "30"]
    bob.say("RESUME\n")
    assert "reason" not in ann.last("STATUS")


def test_only_a_spectator_sees_the_other_boards_offers():
    server, ann, bob = start_match(duel="live")
    picking = [server.hello("chooser", token=f"token{number}") for number in (1, 2)]
    watcher = server.hello("spectator")
    assert watcher.last("OFFERED")["board"] == "2"
    picking[0].say("TWO\n")
    assert watcher.last("OFFERED")["pick"] == "2"
    assert not any(client.heard("OFFERED") for client in (ann, bob, *picking))


def test_the_list_of_rooms_has_a_matchs_wins():
    _, ann, _ = start_match()
    assert ann.say(TOP_OUT + "ROOMS\n").last("ROOM ")["wins"] == "0,1"
