"""The default keys of the newer actions give way, so that older config files stay right."""

import pytest

from tetris_suite.terminal.console.bindings import PRESETS, bind_two_players
from tetris_suite.terminal.console.preferences import Preferences


def two_players(values):
    preferences = Preferences.of(values)
    return bind_two_players(preferences.bindings, preferences.shared_keyboard)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("action", ["flip", "menu", "undo", "hint"])
def test_in_every_preset(preset, action):
    defaults = Preferences.of({"keys": preset}).bindings[action]
    assert defaults
    for key in defaults:
        preferences = Preferences.of({"keys": preset, "keys.hold": (key,)})
        assert (preferences.bindings["hold"], preferences.bindings[action]) == ((key,), ())
        assert f"keys.{action}" not in preferences.values()


@pytest.mark.parametrize("preset", PRESETS)
def test_by_default_both_players_have_every_key(preset):
    assert all(all(own.values()) for own in two_players({"keys": preset}))


@pytest.mark.parametrize("taker", ["player1.hold", "player2.hold", "pause"])
@pytest.mark.parametrize(
    ("key", "player", "action"), [("f", 0, "flip"), (";", 1, "flip"), ("escape", 0, "menu")]
)
def test_on_a_shared_keyboard(taker, key, player, action):
    assert two_players({"keys": "arrows", f"keys.{taker}": (key,)})[player][action] == ()


def test_a_second_players_key_takes_nothing_from_a_solo_game():
    assert Preferences.of({"keys.player2.hold": ("escape",)}).bindings["menu"] == ("escape",)


@pytest.mark.parametrize(
    "values", [{"keys.flip": ("l",), "keys.hold": ("l",)}, {"keys.player1.flip": ("a",)}]
)
def test_keys_that_the_user_gave_may_still_not_clash(values):
    with pytest.raises(ValueError, match="bound to both"):
        Preferences.of(values)
