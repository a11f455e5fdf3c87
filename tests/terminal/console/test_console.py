"""The console on a pty, against a real engine."""

import pytest

from tests.support.processes import STILL, error_line, tetris
from tests.support.relay import Relay
from tests.support.terminal import DOWN, LEFT, RIGHT, UP
from tests.support.wire import MARKER, FakeEngine, Wire, unused_port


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
    assert console.wait_for_exit() == 0
    assert console.is_restored
    assert "Game over: score 1, lines 0, level 1." in console.scrollback
    assert console.raw.isascii()
    assert console.raw.count(b"\x1b[2J") == 1


def test_a_held_space_drops_two_pieces_and_pastes_do_nothing(game):
    engine, console = game()
    console.press(" " * 30 + "\x1b[200~ xq \x1b[201~\x1b[1;2;3 q" + "z")
    console.wait_for_top("..$$$.....")
    console.wait_until(lambda: "".join(console.well()).count("$") == 12)
    assert b"pieces=2" in Wire.hello(engine.port, "role=spectator").state.split()


def test_a_held_down_stays_with_its_piece(game):
    _, console = game("--height", 6, "--pieces", "I", "--lock-delay", 0.001, "--max-rate", 10)
    console.press("/" * 12)
    console.wait_for("Score 4")  # Until it has locked, Z would slide the first piece.
    console.press("z")
    console.wait_for_top("..++++....")
    assert console.well()[-1] == "...++++..."


@pytest.mark.parametrize(("option", "of_taps"), [("--predict", b" n=7"), ("--no-predict", b"")])
def test_without_prediction_only_repeats_name_their_piece(on_terminal, option, of_taps):
    with FakeEngine() as engine:
        console = on_terminal("ui", "--port", engine.port, option)
        wire = engine.accept()
    wire.send(MARKER + b"WELCOME 1 role=player\nPIECE n=7 shape=I cells=D20,E20,F20,G20\n")
    wire.send("STATUS phase=playing score=0\n")
    console.wait_for("Score 0")
    console.press("////z")
    lines = wire.until(b"LEFT" + of_taps).splitlines()[1:]
    sent = [line for line in lines if b"PING" not in line]
    assert sent == [*[b"DOWN" + of_taps] * 2, *[b"DOWN n=7"] * 2, b"LEFT" + of_taps]


def test_pause_help_and_restart(game):
    engine, console = game()
    watcher = Wire.hello(engine.port, "role=spectator")
    console.press(" p")
    console.wait_for("PAUSED.*The player paused.*P resume")
    console.press("p?")
    console.wait_for(f"Help.*To choose.* join 127.0.0.1:{engine.port}")
    watcher.until(b"phase=paused")
    watcher.until(b"phase=paused")
    console.press("xr")
    console.wait_for("RESTART")
    console.press("nz")
    console.wait_for_top("..$$$.....")
    assert console.well()[-1] == "....$....."
    console.press("ry")
    console.wait_for_floor("..........")
    assert b"phase=playing score=0" in watcher.until(b"game=2")


def test_game_over_shows_the_rank_and_r_plays_again(game):
    _, console = game("--height", 4)
    console.press(" x ")
    console.wait_for("GAME OVER.*Rank 1 of 1.*Personal best 5.*R play again")
    console.press("r")
    console.wait_until(lambda: "GAME OVER" not in console.text)
    console.wait_for("Score 0")


def test_the_chooser_sees_offers_and_the_player_only_the_pick(game, on_terminal):
    engine, player = game("--players", 2, "--seed", 1)
    player.wait_for(f"Waiting for a chooser.*To choose.* join 127.0.0.1:{engine.port}")
    chooser = on_terminal("ui", "--port", engine.port, "--role", "chooser", "--name", "bob")
    chooser.wait_for("Offers")
    player.wait_for("being chosen.*Chooser bob")
    chooser.press("z2")
    chooser.wait_for("Offers: 2 picked")
    player.wait_until(lambda: "being chosen" not in player.text)
    assert "Offers" not in player.text
    assert player.well()[0] == "...$$$...."


def test_both_roles_share_a_keyboard(game):
    _, console = game(options=("--role", "both", "--ascii"), columns=39, rows=23)
    console.press("3z")
    console.wait_for("Offers: 3 picked")
    console.wait_for_top("..$$$.....")


def test_a_small_window_pauses_and_recovers(game):
    engine, console = game()
    watcher = Wire.hello(engine.port, "role=spectator")
    console.resize(30, 10)
    console.wait_for("It needs 39x23")
    watcher.until(b"phase=paused")
    console.resize(39, 23)
    watcher.until(b"phase=playing")
    console.wait_for_top("...$$$....")


def test_rebound_keys_work_and_are_hinted(game, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text('[keys]\npreset = "cyrillic"\ndrop = "enter"\n')
    _, console = game(options=("--ascii", "--config", config))
    console.wait_for("Я <- Z left.*Enter hard drop")
    console.press("Я \r")
    console.wait_for_floor("..$$$.....", "...$......")


def test_hold_under_modern_rules(game):
    _, console = game("--rules", "modern", "--pieces", "TI")
    console.wait_for("C hold")
    console.press("c")
    console.wait_for_top("...++++...")
    console.wait_for(r"Hold \(used\)")


def test_a_closed_terminal_keeps_its_seat_for_the_same_user_alone(game, on_terminal, tmp_path):
    engine, console = game()
    console.press(" ")
    console.wait_for("Score 1")
    command = ("ui", "--port", engine.port)
    second = on_terminal(*command)
    assert second.wait_for_exit() == 1
    assert b"seat is taken. You have another console" in second.raw

    console.hang_up()
    engine.wait_for_log("ann (player) left")
    classmate = on_terminal(*command, "--name", "ann", env={"HOME": str(tmp_path / "other")})
    assert classmate.wait_for_exit() == 1
    assert b"seat is reserved" in classmate.raw
    console.wait_for_exit()
    on_terminal(*command).wait_for("(?=.*Score 1)(?=.*P resume)")


def test_a_cyrillic_letter_that_is_not_bound_gets_a_hint(game):
    _, console = game(options=())
    console.press("я")
    console.wait_for("use --keys cyrillic")


def test_errors_are_one_line(start_engine, on_terminal):
    engine = start_engine(*STILL)
    assert "needs a terminal" in error_line(tetris("ui", "--port", engine.port))
    holder = Wire.hello(engine.port)
    for port, words in ((engine.port, "seat is taken. Choose"), (unused_port(), "no engine at")):
        console = on_terminal("ui", "--port", port)
        assert console.wait_for_exit() == 1
        assert console.raw.count(b"\n") == 1
        assert words in console.raw.decode()
    assert holder.sync() == b""


@pytest.mark.parametrize("role", ["player", "both"])
def test_a_console_that_quits_on_a_dead_link_can_come_back(start_engine, on_terminal, role):
    with Relay(start_engine(*STILL, "--pieces", "T").port) as relay:
        command = ("ui", "--port", relay.port, "--role", role)
        console = on_terminal(*command)
        console.wait_for("Score")
        console.press(" ")
        console.wait_for("Score 1")
        relay.stall()
        relay.cut(clients_only=True)
        console.press("q")
        console.wait_for_exit()
        relay.flow()
        on_terminal(*command).wait_for("Score 1")
