import re

from tests.terminal.menu.users import User
from tetris_suite.terminal.config.settings_file import load


def test_a_key_is_rebound_by_pressing_it():
    user = User().go_to("Settings", "enter").go_to("Keys", "enter").go_to("Left", "enter Q")
    bindings = load(None, {}).preferences.bindings
    assert (bindings["left"], bindings["quit"]) == (("q", "left"), ("z",))
    assert "Quit now has: Z" in user.text()
    assert "cannot be used" in user.press("enter c-a").text()
    user.press("enter escape").go_to("For", "left").go_to("Hold", "enter m")
    assert load(None, {}).preferences.shared_keyboard["player2.hold"] == ("m",)
    user.go_to("Reset", "enter").go_to("For", "right").go_to("Reset", "enter")
    assert load(None, {}).sources == {}


def test_changing_one_key_keeps_the_other_modern_keys():
    user = User().press("right").go_to("Rules", "right escape").go_to("Settings", "enter")
    assert re.search("Rotate CCW +Z", user.go_to("Keys", "enter").text())
    user.go_to("Hold", "enter v")
    bindings = load(None, {}).preferences.bindings
    assert (bindings["hold"], bindings["ccw"]) == (("v",), ("z",))


def test_a_preset_that_clashes_is_passed_over():
    user = User('keys.preset = "arrows"\nkeys.drop = "w"').go_to("Settings", "enter")
    user.go_to("Keys", "enter").go_to("Preset", "right")
    assert load(None, {}).preferences.keys == "vi"
