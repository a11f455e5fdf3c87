"""A spectator's way from room to room, in a whole console on a simulated network."""

import pytest

from tests.support.connections import MARKER, Script
from tests.support.terminal import DOWN, UP


@pytest.fixture
def watch(desk):
    def start(**spec):
        route = desk.engine(countdown=0)
        route.server.hello("player", name="fay", room="final")
        return route.server, desk.console(
            route, role="spectator", settings={"ascii": False}, **spec
        )

    return start


def test_the_arrows_step_through_the_rooms_that_are_in_use(watch):
    server, console = watch()
    duo = [server.hello("player", name=name, room="duo", boards=2) for name in "ab"]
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
    assert console.wait_for_exit() is None
    assert "ERROR" not in duo[0].text()


def test_a_mistyped_room_is_told_and_enter_goes_to_the_nearest(watch):
    _, console = watch(room="fnial")
    console.wait_for(r"There is no room fnial Did you mean final\?.*Enter go there")
    console.press("\r")
    console.wait_for("Player fay.*Room final")
    console.press(DOWN)
    console.wait_for("Room main, 2 of 2")


def test_a_spectator_who_comes_first_sees_the_game_when_its_player_does(watch):
    server, console = watch(room="zzz")
    console.wait_for("There is no room zzz If a player.*Q quit")
    server.hello("player", name="zed", room="zzz")
    console.wait_for("Player zed")


def test_a_room_that_a_spectator_makes_on_purpose_is_not_called_missing(watch):
    _, console = watch(room="finals", new_room={"boards": 2})
    console.wait_for("Waiting for 2 more players in room finals")


def test_a_refusal_leaves_the_spectator_where_it_was(desk):
    route = desk.engine()
    route.server.hello("player", name="fay", room="final")
    console = desk.console(route, role="spectator", room="final")
    route.server = Script(MARKER + b"ERROR full Try later.\n")
    console.wait_for("Player fay.*Q quit")
    console.press(DOWN)
    console.wait_for("Player fay.*Cannot join main")
