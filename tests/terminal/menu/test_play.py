import re

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.terminal.menu.users import User, in_lobby
from tetris_suite.base.paths import state_folder
from tetris_suite.cli.main import tetris
from tetris_suite.terminal.config.settings_file import load


def test_the_last_choice_is_remembered():
    User().press("right").go_to("Mode", "right").go_to("Level", "right right")
    assert User().command() == "play --mode sprint --level 3 --countdown 3"


@pytest.mark.parametrize("damage", ["", "[1]", "{", '{"play.mode": "warp", "play.level": [2]}'])
def test_a_damaged_memory_is_no_memory(damage):
    state_folder().mkdir(parents=True)
    (state_folder() / "menu.json").write_text(damage)
    assert User().command() == "play"


def test_a_stored_memory_loads_in_each_form():
    state_folder().mkdir(parents=True)
    (state_folder() / "menu.json").write_text(
        """{"play.rules": "classic", "play.chooser": "bot", "play.skill": "hard",
        "versus.versus": "remote", "versus.duel": "live", "versus.first-to": "7",
        "new room.duel": "none", "new room.boards": "4", "new room.role": "spectator"}"""
    )
    assert User().command() == "play --chooser bot --skill hard"
    versus = User().go_to("Versus", "enter")
    assert versus.command() == "play --versus remote --duel live --first-to 7 --web"
    new_room = in_lobby().press("n").command()
    assert re.match("ui --role spectator .* --duel none --boards 4 ", new_room)


def test_one_keyboard_is_not_asked_how_many_play():
    user = User().go_to("Versus", "enter")
    assert "Players" in user.labels()
    assert "Players" not in user.go_to("Against", "right").labels()


@pytest.mark.parametrize(
    ("config", "look"),
    [
        ("", " --keys arrows --theme modern"),
        ('keys = "quiz"', " --theme modern"),
        ('keys.drop = "enter"', " --keys arrows --theme modern"),
        ('theme = "default"', " --keys arrows"),
        ('shapes.T.colour = "red"\nkeys.player1.left = "g"', " --keys arrows"),
    ],
)
def test_modern_brings_keys_and_colours_unless_the_user_has_some(config, look):
    user = User(config).press("right").go_to("Rules", "right")
    assert user.command() == f"play --rules modern{look}"


def test_the_choices_win_over_the_file():
    user = User('duel = "turns"\nmode = "ultra"\ncountdown = 0\nlevel = 42')
    assert user.command() == "play --boards 1"
    user.go_to("Versus", "enter").go_to("Game", "right")
    assert user.command() == "play --versus bot --duel none"


def test_a_duel_in_turns_has_no_sprint():
    user = User().go_to("Versus", "enter").go_to("Mode", "right").go_to("Game", "left")
    assert user.command() == "play --versus bot --duel turns"


@pytest.mark.slow
@settings(max_examples=25)
@given(
    st.sampled_from(["right", "down enter"]), st.lists(st.sampled_from(["down", "right", "left"]))
)
def test_tetris_play_takes_every_choice(opening, keys):
    command = User().press(opening).press(" ".join(keys)).command()
    # It gets as far as asking for a terminal. Port 0, as hosting would open the usual one.
    outcome = CliRunner().invoke(tetris, [*command.split(), "--listen", "127.0.0.1:0"])
    assert "needs a terminal" in str(outcome.exception), (command, outcome.output)


def test_a_friend_far_away_is_a_shared_game():
    versus = User().go_to("Versus", "enter").go_to("Against", "left")
    assert versus.command() == "play --versus remote --share"
    assert (
        User().press("right").go_to("Chooser", "left").command() == "play --chooser remote --share"
    )


@pytest.mark.parametrize(
    ("open_form", "start"),
    [
        (lambda: User().press("right"), "play"),
        (lambda: User().go_to("Versus", "enter"), "play --versus bot"),
        (lambda: in_lobby().press("n"), "ui"),
    ],
    ids=["play", "versus", "new room"],
)
def test_only_a_dig_asks_for_its_rows(open_form, start):
    user = open_form()
    assert "Rows" not in user.labels()
    user.go_to("Mode", "right right right").go_to("Rows", "right")
    assert re.match(f"{start} .*--dig 11", " ".join(user.menu.screen.selected().command))
    assert "--dig" not in user.go_to("Mode", "left").command()


@pytest.mark.parametrize(("config", "seconds"), [("", "1"), ("gravity = 0.5", "0.5")])
def test_practice_has_gravity_only_if_that_is_chosen(config, seconds):
    user = User(config).press("right").go_to("Mode", "left")
    assert user.command() == "play --mode practice"
    assert load(None, {"mode": "practice"}).settings.gravity is None
    assert user.go_to("Gravity", "right").command() == f"play --mode practice --gravity {seconds}"
