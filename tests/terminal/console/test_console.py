"""What keys do, in a whole console on a simulated network."""

import pytest

from tests.support.connections import MARKER
from tests.support.rooms import FakeServer
from tests.support.screens import HALF, Size
from tests.support.terminal import DOWN, LEFT, RIGHT, UP

KITTY = "\x1b[?31u"
T_AT_TOP = b"D20$E20$F20$E19$"


def test_the_keys(game):
    _, console = game()
    for keys, picture in [
        ("z", "..$$$..... ...$......"),
        ("XX", "....$$$... .....$...."),
        (LEFT * 2 + RIGHT + "/", ".......... ...$$$.... ....$....."),
        ("'", "....$..... ...$$..... ....$....."),
        (UP + DOWN, ".......... ....$..... ...$$$...."),
        (";", ".......... ....$..... ...$$..... ....$....."),
    ]:
        console.press(keys)
        console.wait_for_top(*picture.split())
    console.press(" ")
    console.wait_for_floor("....$.....", "...$$.....", "....$.....")
    console.press("Q")
    assert console.wait_for_exit() is None
    assert "Game over: score 1, lines 0, level 1." in console.scrollback


def test_a_held_space_drops_two_pieces_and_pastes_do_nothing(game):
    server, console = game()
    console.press(" " * 30 + "\x1b[200~ xq \x1b[201~\x1b[1;2;3 q" + "z")
    console.wait_for_top("..$$$.....")
    assert server.game.pieces == 2


def test_a_held_space_whose_repeats_are_not_marked_drops_one_piece(game):
    server, console = game()
    console.press(KITTY + "\x1b[32;;32u" * 11 + "\x1b[32;1:3u\x1b[1103::122u\x1b[1103::122;1:3u")
    console.wait_for_top("..$$$.....")
    assert server.game.pieces == 1


def test_a_terminal_that_ignores_the_push_is_not_taken_to_report_releases(game, desk):
    _, console = game({"settings": {"das": 0, "arr": 0}})
    console.press("\x1b[?0u" + LEFT)
    desk.wait(1)
    assert console.well()[0] == "..$$$....."


def test_a_held_down_stays_with_its_piece(game, desk):
    server, console = game(height=6, pieces="I", lock_delay=0.001)
    console.press(KITTY + "\x1b[47u")
    desk.wait(2)
    assert server.game.pieces == 1
    assert console.well() == ["...++++...", *[".........."] * 4, "...++++..."]


@pytest.mark.parametrize(("predict", "of_taps"), [(True, " n=7"), (False, "")])
def test_without_prediction_only_repeats_name_their_piece(desk, predict, of_taps):
    piece = b"PIECE n=7 shape=I cells=D20,E20,F20,G20\n"
    route = desk.script(MARKER + b"WELCOME 1 role=player\n" + piece + b"STATUS phase=playing\n")
    desk.console(route, settings={"predict": predict}).press("////z")
    assert route.server.commands == [*["DOWN" + of_taps] * 2, *["DOWN n=7"] * 2, "LEFT" + of_taps]


def test_pause_help_and_restart(game):
    server, console = game()
    console.press(" p")
    console.wait_for("PAUSED.*The player paused.*P resume")
    console.press("p")
    assert server.phase == ("playing", None)
    console.press("?")
    console.wait_for(r"Help.*To choose.* join 127.0.0.1:\d+")
    assert server.phase == ("paused", "player")
    console.press("xr")
    console.wait_for("RESTART")
    console.press("nz")
    console.wait_for_top("..$$$.....")
    assert console.well()[-1] == "....$....."
    console.press("ry")
    console.wait_for_floor("..........")
    assert (server.phase, server.game.score) == (("playing", None), 0)


def test_keys_that_were_meant_for_a_piece_leave_the_result_up_and_then_r_plays_again(game):
    _, console = game(height=4)
    console.press(" x ")
    console.wait_for("GAME OVER.*Singles 0.*Keys/piece 1.50")
    console.press(f" \rzcr{UP}{DOWN}{LEFT}p?")
    console.wait_for("Help")
    console.press("?")
    console.wait_for("GAME OVER.*Keys/piece 1.50.*R play again")
    console.press("r")
    assert ("GAME OVER" in console.text, "Score 0" in console.words) == (False, True)


def test_the_chooser_sees_offers_and_the_player_only_the_pick(desk):
    route = desk.engine(players=2, pieces="T")
    player = desk.console(route)
    player.wait_for(f"Waiting for a chooser.*To choose.* join 127.0.0.1:{route.port}")
    chooser = desk.console(route, role="chooser", settings={"name": "bob"})
    chooser.wait_for("Offers")
    player.wait_for("being chosen.*Chooser bob")
    chooser.press("z2")
    chooser.wait_for("Offers: 2 picked")
    assert ("being chosen" in player.text, "Offers" in player.text) == (False, False)
    assert player.well()[0] == "...$$$...."


def test_both_roles_share_a_keyboard(game):
    _, console = game({"role": "both", "size": HALF})
    console.press("3z")
    console.wait_for("Offers: 3 picked")
    console.wait_for_top("..$$$.....")


def test_a_small_window_pauses_and_recovers(game):
    server, console = game()
    console.resize(Size(10, 30))
    console.wait_for("It needs 39x23")
    assert server.phase == ("paused", "player")
    console.resize(HALF)
    console.wait_for_top("...$$$....")
    assert server.phase == ("playing", None)


def test_rebound_keys_work_and_are_hinted(game):
    _, console = game({"settings": {"keys": "cyrillic", "keys.drop": ("enter",)}})
    console.wait_for("Я <- Z left.*Enter hard drop")
    console.press("Я \r")
    console.wait_for_floor("..$$$.....", "...$......")


def test_hold_under_modern_rules(game):
    _, console = game(rules="modern", pieces="TI")
    console.wait_for("C hold")
    console.press("c")
    console.wait_for_top("...++++...")
    console.wait_for(r"Hold \(used\)")


def test_a_cyrillic_letter_that_is_not_bound_gets_a_hint(game):
    _, console = game()
    console.press("я")
    console.wait_for("use --keys cyrillic")


def test_a_spectator_changes_the_large_board(desk):
    route = desk.engine(boards=3, countdown=0, width=6, height=12)
    for name in ("ann", "bob", "cat"):
        route.server.hello("player", name=name)
    watcher = desk.console(route, role="spectator", board=2, settings={"ascii": False})
    for key, name in (("", "bob"), ("\t", "cat"), (RIGHT, "ann"), (LEFT, "cat")):
        watcher.press(key)
        watcher.wait_for(f"─ {name} ─")


def test_an_idle_game_wakes_the_console_a_few_times_a_second(game, desk):
    _, console = game(gravity=1)
    before = console.wakes
    desk.wait(10)
    # For a fall, for the clock, and to send a PING and read its PONG.
    assert 10 <= console.wakes - before <= 41


# Quitting.


@pytest.mark.parametrize(
    ("role", "fields", "asks"),
    [("chooser", {}, True), ("chooser", {"bot": "easy"}, False), ("spectator", {}, False)],
)
def test_quitting_asks_only_if_it_ends_another_persons_game(game, role, fields, asks):
    server, console = game()
    other = server.hello(role, name="bob", **fields)
    console.wait_for("bob|1 watching")
    console.press("q")
    if asks:
        console.wait_for("QUIT.*Y yes")
        console.press("y")
    assert console.wait_for_exit() is None
    assert "reason=quit" in other.text()


def test_the_host_is_asked_before_ending_a_game_in_another_room(game):
    server, host = game({"listening": "127.0.0.1"}, boards=2)
    server.hello("player", room="own", boards=1)
    host.press("q")
    host.wait_for("other rooms will end")


def test_a_host_who_chooses_is_asked_before_ending_the_game(game):
    server, host = game({"listening": "127.0.0.1", "role": "chooser"})
    host.wait_for("Waiting for a player.*To play.* join 127.0.0.1")
    player = server.hello("player")
    host.wait_for("Goal:.*Offers")
    host.press("q")
    host.wait_for("QUIT.*You are the host.*N no")
    player.forget()
    host.press("n2")
    host.wait_for("2 picked")
    assert "NEXT shapes=" in player.text()


# A bad network.


def test_it_says_that_the_link_is_lost_and_resumes(desk):
    route = desk.engine()
    console = desk.console(route)
    console.press(" ")
    route.stall()
    route.cut()
    console.wait_for("CONNECTION LOST")
    route.flow()
    console.wait_for("Resume when you")
    console.press("pz")
    console.wait_for_top("...##.....")
    assert console.well()[-1] == "....##...."


def test_it_says_when_the_engine_was_restarted(desk):
    first = MARKER + b"WELCOME 1 role=player engine=other\nSTATUS phase=playing\n"
    route = desk.script(first)
    console = desk.console(route)
    route.replace_server(None)
    console.wait_for("CONNECTION LOST")
    route.server = FakeServer()
    console.wait_for("The engine was restarted")


def test_an_engine_that_goes_after_the_game_leaves_the_result_up(desk):
    route = desk.engine()
    player = route.server.hello("player")
    console = desk.console(route, role="chooser")
    console.wait_for("1 2 3 pick")
    player.say("BYE\n")
    console.wait_for("The player quit")
    route.replace_server(None)
    console.wait_for("GAME OVER.*The engine has")
    assert "pick" not in console.text


def test_it_shows_a_high_round_trip(desk):
    route = desk.engine()
    route.delay = 0.08
    assert int(desk.console(route).wait_for(r"round trip (\d+) ms")[1]) >= 160


def test_in_a_stall_keys_still_show_until_it_says_so_and_the_game_is_paused(desk):
    route = desk.engine(pieces="T")
    console = desk.console(route)
    route.stall()
    console.press("z x")
    console.wait_for_floor("..$$$.....", "...$......")
    console.wait_for("NO ANSWER.*stalled")
    assert "Score 0" in console.words
    console.wait_until(lambda: route.server.phase == ("paused", "stalled"))
    route.flow()
    console.wait_for("PAUSED.*P resume")
    console.press("p")
    assert route.server.phase == ("playing", None)


# An engine that knows only the quiz protocol.


@pytest.mark.parametrize("eol", [b"\n", b"\r\n", b""])
def test_it_sends_only_the_quizs_words_in_the_engines_line_ending(desk, eol):
    route = desk.script(T_AT_TOP + eol)
    console = desk.console(route)
    console.wait_for_top("...$$$....", "....$.....")
    console.press("z ;pc1rx/'q")
    words = (b"LEFT", b"RIGHT", b"DOWN", b"ROTATE")
    assert route.server.received == b"".join(word + eol for word in words)


def test_what_was_never_sent_is_unknown(desk):
    console = desk.console(desk.script(b"score 5 \x1b[2J A01#\n" + T_AT_TOP + b"\n"))
    console.wait_for(r"Score \?")
    console.wait_for_text("unknown", "The first to connect", "::::::", "score 5 ?[2J A01#")
    assert not any(hint in console.text for hint in ("hard drop", "pause", "restart", "CCW"))
    assert console.well()[-1] == ".........."


def test_an_authors_own_lines_fill_the_panels(desk):
    route = desk.script(T_AT_TOP + b"\nNext block: +\nScore: 12  Level: 1  Rows: 0\n")
    console = desk.console(route)
    for shown in (r"Score +12", r"Lines +0", r"Level +1", r" \+{8} "):
        console.wait_for(shown)
    route.server.send(b"GAME OVER!\n")
    console.wait_for("The engine ended")


def test_a_chooser_is_shown_offers_if_they_are_sent(desk):
    route = desk.script(T_AT_TOP + b"\n")
    console = desk.console(route, role="chooser")
    console.wait_for("pick blind")
    route.server.send(b"CHOICES + # $\n")
    console.wait_for(r"1 \+{8}")
    console.press("2")
    assert route.server.received == b"TWO\n"
    console.wait_for("2 picked")


def test_a_silent_engine_is_waited_for_and_its_end_is_shown(desk):
    route = desk.script()
    console = desk.console(route, role="spectator")
    console.wait_for("Waiting for the engine")
    route.server.send(T_AT_TOP + b"\nbonus: 12\n")
    route.server.close()
    console.wait_for("The engine closed")
    assert console.wait_for_exit() is None
    assert "The engine said: bonus: 12" in console.scrollback
    assert "score unknown" in console.scrollback
