"""Taking seats and leaving them: on a simulated network, and then whole games on ptys."""

import json
import re

import pytest

from tests.support.processes import STILL, error_line, tetris_in_process
from tests.support.relay import Relay
from tests.support.screens import Size
from tests.support.terminal import LEFT, RIGHT
from tests.support.wire import FakeEngine, Wire
from tetris_suite.base.paths import config_file
from tetris_suite.core.protocol.messages import Error

GAME = ("--width", 6, "--height", 12, "--pieces", "O", "--countdown", 0, *STILL)


def test_a_closed_terminal_keeps_its_seat_for_the_same_user_alone(desk, tmp_path, monkeypatch):
    route = desk.engine(pieces="T")
    console = desk.console(route)
    console.press(" ")
    assert "seat is taken. You have another console" in str(desk.console(route).error)

    console.hang_up()
    with monkeypatch.context() as classmate:
        classmate.setenv("HOME", str(tmp_path / "other"))
        assert "seat is reserved" in str(desk.console(route).error)
    desk.console(route).wait_for("(?=.*Score 1)(?=.*P resume)")


@pytest.mark.parametrize("role", ["player", "both"])
def test_a_console_that_quits_on_a_dead_link_can_come_back(desk, role):
    route = desk.engine(pieces="T")
    console = desk.console(route, role=role)
    console.press(" ")
    route.cut(clients_only=True)
    route.stall()
    console.press("q")
    assert console.wait_for_exit() is None
    route.flow()
    desk.console(route, role=role).wait_for("Score 1")


def test_a_host_who_closes_the_terminal_has_lost_before_a_signal_can_end_the_console(game):
    server, host = game({"listening": "127.0.0.1"}, boards=2, countdown=0)
    bob = server.hello("player", name="bob")
    host.wait_for("round 1")
    host.press("?")
    host.wait_for("Help The game goes on")
    heard = []
    host.on_restore = lambda: heard.append(bob.text())
    host.hang_up()
    assert "phase=over reason=won" in heard[0]


def test_a_room_is_refused_where_there_are_none(desk):
    assert desk.console(desk.script(b"A01#\n"), room="red").error.code == "no-rooms"


def test_two_people_see_their_keys_under_modern_rules_in_the_least_window(game):
    console = {"two_players": True, "size": Size(23, 78), "settings": {"ascii": False}}
    _, screen = game(console, boards=2, rules="modern", countdown=0)
    screen.wait_for("ann.*guest.*A left.*← left.*Space hard drop.*Enter hard drop")


def test_errors_are_one_line(own_room, on_terminal):
    _, port, _, room = own_room
    assert "needs a terminal" in error_line(tetris_in_process("ui", *own_room))
    holder = Wire.hello(port, f"role=player room={room}")
    console = on_terminal("ui", *own_room)
    assert (console.wait_for_exit(), console.raw.count(b"\n")) == (1, 1)
    assert b"seat is taken. Choose" in console.raw
    assert holder.sync() == b""


def test_join_plays_on_its_first_connection_to_a_quiz_protocol_engine(on_terminal):
    with FakeEngine() as engine:
        console = on_terminal("join", f"127.0.0.1:{engine.port}", "--ascii")
        wire = engine.accept()
    wire.send(b"D20$E20$F20$E19$\n")
    console.wait_for_top("...$$$....")
    console.press("zq")
    assert wire.rest() == b"LEFT\n"


def test_a_room_on_a_quiz_protocol_engine_gets_advice(on_terminal):
    with FakeEngine() as engine:
        console = on_terminal("ui", "--port", engine.port, "--room", "red")
        wire = engine.accept()
    wire.send(b"A01#\n")
    assert (console.wait_for_exit(), console.raw.count(b"\n")) == (1, 1)
    assert b"Join it without --room" in console.raw


def test_a_guest_wins_when_the_host_closes_a_real_terminal(on_terminal):
    host = on_terminal("play", "--versus", "remote", "--listen", "127.0.0.1:0", *GAME, columns=200)
    bob = Wire.hello(int(host.wait_for(r"join 127.0.0.1:(\d+) .*quit")[1]), "role=player name=bob")
    host.wait_for("round 1.*█")
    host.hang_up()
    assert bob.until(b"phase=over reason=won")


def test_game_over_shows_the_rank(on_terminal):
    console = on_terminal("play", "--height", 4, "--pieces", "T", *STILL)
    console.wait_for("Score.* quit")
    console.press(" x ")
    console.wait_for("GAME OVER.*Rank 1 of 1.*Personal best 5")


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
    ann.wait_for("YOU WIN.*bob left the match")
    ann.press("q")
    assert (ann.wait_for_exit(), ann.is_restored) == (0, True)
    wins = json.loads(tetris_in_process("scores", "--json").stdout)["versus"]
    assert [(row["name"], row["wins"], row["losses"]) for row in wins] == [
        ("ann", 2, 0),
        ("bob", 0, 2),
    ]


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
    wins = json.loads(tetris_in_process("scores", "--json").stdout)["versus"]
    assert [(row["name"], row["wins"], row["losses"]) for row in wins] == [
        ("ann", 1, 0),
        ("bob", 0, 1),
    ]


@pytest.mark.parametrize(
    ("boards", "figures"), [(1, "Score 2"), (2, "Wins Score Lines.*ann 0 2 0")]
)
def test_a_guest_is_told_that_the_host_has_ended_the_game(desk, boards, figures):
    route = desk.engine(boards=boards, countdown=0, pieces="O")
    console = desk.console(route)
    route.server.hello("spectator" if boards == 1 else "player", name="bob")
    console.wait_for("Level 1")
    console.press(" ")
    route.server.room.tell_everyone(Error("stopped", "The host has stopped the engine."))
    console.wait_for(f"The host ended the game.*{figures}.*Q quit")
    route.replace_server(None)
    desk.wait(10)
    assert console.wait_for_exit() is None
    assert console.scrollback.startswith("The host ended the game.\n")


@pytest.mark.parametrize("key", ["?", "\x1b"])
def test_no_help_or_menu_hides_the_start_of_a_round(desk, key):
    route = desk.engine(boards=3, first_to=2, countdown=3, width=4, height=8, pieces="O")
    console = desk.console(route)
    bob, _ = (route.server.hello("player", name=name) for name in ("bob", "cat"))
    desk.wait(4)
    for _ in range(4):
        console.press(" ", pause=0.7)
    console.wait_for("KNOCKED OUT")
    console.press(key)
    console.wait_for("The game goes on")
    bob.say("DROP\n" * 4)
    console.wait_for("ROUND 2.*cat won")
