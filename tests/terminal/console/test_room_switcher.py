"""A spectator's way from room to room, on a pty."""

import contextlib

import pytest

from tests.support.processes import STILL
from tests.support.terminal import DOWN, UP
from tests.support.wire import Wire


@pytest.fixture
def watch(start_engine, on_terminal):
    def start(*options, engine_options=()):
        port = start_engine(*STILL, "--countdown", 0, *engine_options).port
        wires.append(Wire.hello(port, "role=player name=fay room=final"))
        return port, on_terminal("ui", "--role", "spectator", "--port", port, *options)

    wires = []
    return start


def test_the_arrows_step_through_the_rooms_that_are_in_use(watch):
    port, console = watch()
    duo = [Wire.hello(port, f"role=player name={name} room=duo boards=2") for name in "ab"]
    console.wait_for("Waiting for a player.*↑ ↓ room")
    for key, shown in (
        (DOWN, "Classic versus.*Room duo, 1 of 3"),
        (DOWN, "Player fay.*Room final, 2 of 3"),
        (UP, "Room duo, 1 of 3"),
        (UP, "Waiting for a player.*Room main, 3 of 3"),
    ):
        console.press(key)
        console.wait_for(shown)
    console.press("q")
    assert (console.wait_for_exit(), console.is_restored) == (0, True)
    assert b"ERROR" not in duo[0].sync()


def test_a_mistyped_room_is_told_and_enter_goes_to_the_nearest(watch):
    _, console = watch("--room", "fnial")
    console.wait_for(r"There is no room fnial Did you mean final\?.*Enter go there")
    console.press("\r")
    console.wait_for("Player fay.*Room final")
    console.press(DOWN)
    console.wait_for("Room main, 2 of 2")


def test_a_spectator_who_comes_first_sees_the_game_when_its_player_does(watch):
    port, console = watch("--room", "zzz")
    console.wait_for("There is no room zzz If a player.*Q quit")
    with contextlib.closing(Wire.hello(port, "role=player name=zed room=zzz")):
        console.wait_for("Player zed")


def test_a_room_that_a_spectator_makes_on_purpose_is_not_called_missing(watch):
    _, console = watch("--room", "finals", "--boards", 2)
    console.wait_for("Waiting for 2 more players in room finals")


def test_a_refusal_leaves_the_spectator_where_it_was(watch):
    _, console = watch("--room", "final", engine_options=("--max-connections", 2))
    console.wait_for("Player fay.*Q quit")
    console.press(DOWN)
    console.wait_for("Player fay.*Cannot join main")
