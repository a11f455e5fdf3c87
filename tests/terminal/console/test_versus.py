"""Matches between consoles on ptys."""

import json
import re

import pytest

from tests.support.processes import STILL, eventually, tetris
from tests.support.relay import Relay
from tests.support.terminal import LEFT, RIGHT
from tests.support.wire import Wire
from tetris_suite.base.paths import config_file

GAME = ("--width", 6, "--height", 12, "--pieces", "O", "--countdown", 0, *STILL)


def drop_until(console, pattern, key=" "):
    """One at a time, with a key between, as a run of the same key counts as a held one."""
    for _ in range(6):
        console.press(f"{key}\\")
    console.wait_for(pattern)


def wait_for_round(console, number):
    """The heading changes before the round's pieces spawn, and a key until then is for no piece."""
    console.wait_until(
        lambda: (
            re.search(f"round {number}.*Score 0 .* Score 0", console.words)
            and console.text.count("::::") == 4
        ),
        f"both ghost pieces of round {number}",
    )


def test_two_friends_play_a_best_of_three_through_a_cut_link_and_ask_for_a_rematch(
    on_terminal, home
):
    hosting = ("--versus", "remote", "--listen", "127.0.0.1:0", "--garbage-delay", 0)
    ann = on_terminal("play", *hosting, *GAME, "--ascii", columns=200)
    port = int(
        ann.wait_for(r"Waiting for 1 more player.*Joined so far: ann.*join 127.0.0.1:(\d+) .*quit")[
            1
        ]
    )
    with Relay(port) as relay:
        bob = on_terminal(
            "ui", "--port", relay.port, "--name", "bob", "--ascii", env={"HOME": str(home / "bob")}
        )
        for console in (ann, bob):
            console.wait_for("round 1.*ann.*bob.*#### .*#### |round 1.*bob.*ann.*#### .*#### ")
        ann.press(f"z{LEFT} x{RIGHT} \\ ")
        bob.wait_for("! .*ann sends 1 to bob")
        bob.press(" ")
        for console in (ann, bob):
            console.wait_for("XXXX")

        relay.stall()
        relay.cut()
        ann.wait_for("PAUSED.*bob lost the")
        bob.wait_for("CONNECTION LOST")
        relay.flow()
        bob.wait_for("XXXX.*Reconnected")
        ann.wait_for("bob is back")
        ann.press("p")
        for console in (ann, bob):
            console.wait_until(lambda console=console: "PAUSED" not in console.text)

        bob.press(" \\" * 5)
        wait_for_round(ann, 2)
        ann.wait_for("Wins 1")
        drop_until(ann, "round 3")
        wait_for_round(bob, 3)
        drop_until(bob, "ann WINS.*won the match 2-1.*R rematch")
        ann.wait_for("YOU WIN.*Attack Pieces/s.* ann 2 2 1 .*R rematch")

        bob.press("r")
        ann.wait_for("Ready for a rematch: bob")
        ann.press("r")
        bob.wait_for("round 1")
        bob.press("q")
        bob.wait_for("QUIT.*You will lose.*Y yes")
        bob.press("y")
        assert bob.wait_for_exit() == 0
        assert "ann won the match by forfeit." in bob.scrollback
    ann.wait_for("YOU WIN.*Left: bob")
    ann.press("q")
    assert (ann.wait_for_exit(), ann.is_restored) == (0, True)
    wins = json.loads(tetris("scores", "--json").stdout)["versus"]
    assert [(row["name"], row["wins"], row["losses"]) for row in wins] == [
        ("ann", 2, 0),
        ("bob", 0, 2),
    ]


def test_help_says_that_a_match_goes_on_and_a_host_who_closes_the_terminal_loses(on_terminal):
    host = on_terminal("play", "--versus", "remote", "--listen", "127.0.0.1:0", *GAME, columns=200)
    bob = Wire.hello(int(host.wait_for(r"join 127.0.0.1:(\d+) .*quit")[1]), "role=player name=bob")
    host.wait_for("round 1.*█")
    host.press("?")
    host.wait_for("Help The game goes on")
    host.hang_up()
    assert bob.until(b"phase=over reason=won")


def test_a_match_against_bots_and_its_replay(on_terminal):
    game = on_terminal("play", "--boards", 3, "--skill", "easy", "--first-to", 1, *GAME)
    game.wait_for(r"round 1.*easy-bot─.*easy-bot \(2\).*█")
    drop_until(game, "KNOCKED OUT")
    game.press("q")
    assert game.wait_for_exit() == 0
    replay = on_terminal("replay")
    replay.wait_for(r"ann.*easy-bot─.*easy-bot \(2\).*help")
    replay.press("\t")
    replay.wait_for("Next ╭─ easy-bot ─╮")


def test_two_people_duel_on_one_keyboard_with_a_rebound_key(on_terminal):
    config_file().parent.mkdir(parents=True)
    config_file().write_text('[keys.player2]\ndrop = "m"\n')
    game = on_terminal("play", "--versus", "keyboard", "--duel", "live", "--name2", "bob", *GAME)
    game.wait_for("ann.*bob.*Pick for rival.*Pick for rival.* 0 .*quit")
    assert [game.text.count(f" {key}  ") for key in "2389"] == [1] * 4
    game.press("19")
    game.wait_until(lambda: game.text.count("◀") == 2)
    game.press("?")
    game.wait_for("ann's keys.*bob's.*Space hard drop M hard drop")
    game.press("?")
    game.wait_until(lambda: "Help" not in game.text and "PAUSED" not in game.text)
    game.wait_until(lambda: game.press("m\\") or ("bob" in game.text and "WINS" in game.text))
    game.wait_for("ann WINS.*R rematch")
    game.press("r")
    game.wait_for("round 1")
    game.press("q")
    game.wait_for("QUIT.*for you both")
    game.press("y")
    assert game.wait_for_exit() == 0
    wins = json.loads(tetris("scores", "--json").stdout)["versus"]
    assert [(row["name"], row["wins"], row["losses"]) for row in wins] == [
        ("ann", 1, 0),
        ("bob", 0, 1),
    ]


def test_two_people_see_their_keys_under_modern_rules_in_the_least_window(on_terminal):
    options = ("--versus", "keyboard", "--rules", "modern", "--countdown", 0, *STILL)
    game = on_terminal("play", *options, columns=78, rows=23)
    game.wait_for("ann.*guest.*A left.*← left.*Space hard drop.*Enter hard drop")


def test_the_host_is_asked_before_ending_a_game_in_another_room(on_terminal):
    host = on_terminal("play", "--versus", "remote", "--listen", "127.0.0.1:0", *STILL, columns=200)
    port = int(host.wait_for(r"join 127.0.0.1:(\d+) .*quit")[1])
    guest = Wire.hello(port, "role=player room=own boards=1")
    guest.sync()
    host.press("q")
    host.wait_for("other rooms will end")


def test_the_host_can_be_the_chooser_and_is_asked_before_ending_the_game(on_terminal):
    host = on_terminal("play", "--player", "remote", "--listen", "127.0.0.1:0", *STILL, columns=200)
    port = int(host.wait_for(r"Waiting for a player.*To play.* join 127.0.0.1:(\d+) .*quit")[1])
    player = Wire.hello(port)
    host.wait_for("Goal:.*Offers")
    host.press("q")
    host.wait_for("QUIT.*You are the host.*N no")
    host.press("n2")
    host.wait_for("2 picked")
    assert b"NEXT shapes=" in eventually(player.sync)


@pytest.mark.parametrize(
    ("chooser", "asks"),
    [("role=chooser", True), ("role=chooser bot=easy", False), ("role=spectator", False)],
)
def test_quitting_asks_only_if_it_ends_another_persons_game(game, chooser, asks):
    engine, console = game()
    other = Wire.hello(engine.port, f"{chooser} name=bob")
    console.wait_for("bob|1 watching")
    console.press("q")
    if asks:
        console.wait_for("QUIT.*Y yes")
        console.press("y")
    assert console.wait_for_exit() == 0
    assert other.until(b"reason=quit")


def test_a_spectator_changes_the_large_board(start_engine, on_terminal):
    port = start_engine("--boards", 3, *GAME).port
    players = [Wire.hello(port, f"role=player name={name}") for name in ("ann", "bob", "cat")]
    watcher = on_terminal("ui", "--role", "spectator", "--port", port, "--board", 2)
    for key, name in (("", "bob"), ("\t", "cat"), (RIGHT, "ann"), (LEFT, "cat")):
        watcher.press(key)
        watcher.wait_for(f"─ {name} ─")
    assert b"pauses=2" in players[2].state
