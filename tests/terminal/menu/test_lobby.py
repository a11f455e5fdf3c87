import dataclasses
import re

from tests.support.processes import (
    error_line,
    tetris_in_process,
)
from tests.terminal.menu.users import ROOMS, in_lobby
from tetris_suite.base.destination import Destination
from tetris_suite.client import RoomInfo


def test_the_lobby_shows_each_room_and_offers_its_best_seat():
    user, where = in_lobby(), "--host h --port 1"
    assert re.search(r"main +choose +ann +modern sprint +1520", user.text())
    assert re.search(r"red +2 of 3 +bob +classic versus +-", user.text())
    assert re.search(r"\?\[2J李+ ?… +- +x+… +solo +77", user.text())
    assert user.command() == f"ui --role spectator {where} --keys arrows --theme modern"
    assert user.press("down").command() == f"ui --role player {where} --room red"
    assert user.command("W") == f"ui --role spectator {where} --room red"
    assert user.press("end").command() == f"ui --role chooser {where} --room quiz"


def test_the_cursor_stays_on_its_room():
    user = in_lobby(wanted="quiz")
    user.menu.screen.watcher.rooms = ROOMS[::-1]
    assert user.command().endswith("--room quiz")


def test_without_rooms_it_says_why():
    user = in_lobby()
    user.menu.screen.watcher.rooms = []
    user.menu.screen.watcher.problem = "It has gone."
    assert "It has gone. Trying again" in user.text()


def test_a_room_that_does_not_exist_is_named_with_the_nearest():
    user = in_lobby(wanted="rde")
    assert "There is no room rde; did you mean red?" in user.text()
    assert user.command().endswith("--room red")


def test_a_new_room_needs_a_new_name():
    user = in_lobby().press("n r e d enter")
    assert "There is a room red already" in user.text()
    command = user.press("2").go_to("Game", "right right").command()
    settings = "--duel live --rules classic --mode marathon --first-to 2"
    assert command.endswith(f"--room red2 {settings} --new")


def test_a_new_room_without_a_name_gets_a_free_one():
    user = in_lobby([ROOMS[0], dataclasses.replace(ROOMS[1], name="ROOM1")]).press("n")
    assert user.command().endswith("--room room2 --boards 1 --rules classic --mode marathon --new")


def test_the_users_own_options_reach_each_console_and_win():
    user = in_lobby(settings={"name": "cy", "theme": "mono"})
    assert user.command().endswith("--keys arrows --theme mono --name cy")


def test_join_names_what_is_wrong():
    assert "is not HOST[:PORT]" in error_line(tetris_in_process("join", "7023"))
    assert "needs a terminal" in error_line(tetris_in_process("join", "127.0.0.1:1"))


def test_enter_takes_back_a_seat_that_is_kept_for_this_user():
    match = {"phase": "paused", "boards": 2, "free": 0}
    rooms = [RoomInfo(name, reserved=(name,), **match) for name in ("Ann", "bob")]
    user = in_lobby(rooms, destination=Destination.of("https://example.org/#password=lemon"))
    assert user.command() == "ui --role player --host https://example.org/ --room Ann"
    assert user.press("down").command().startswith("ui --role spectator")


def test_a_match_shows_its_wins_and_asks_a_chooser_whose_pieces_to_pick():
    match = {"boards": 3, "players": ("ann", "bob", ""), "wins": (2, 1, 0), "free": 0}
    user = in_lobby([RoomInfo("red", "ann", phase="playing", score=4321, **match)])
    assert "2-1-0" in user.text()
    assert "with ann (2 wins), bob (1 win), 0 watching" in user.text()
    assert "4321" not in user.text()
    assert re.search("(?s)Whose pieces.*ann.*bob.*board 3", user.press("c").text())
    assert user.press("down").command().endswith("--room red --board 2")
