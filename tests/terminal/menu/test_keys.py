import re

import pytest

from tests.terminal.menu.users import User
from tetris_suite.terminal.config.settings_file import load
from tetris_suite.terminal.menu.game_form import usual_look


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


def keys_screen(rules):
    user = User(f'rules = "{rules}"')
    return user.go_to("Settings", "enter").go_to("Keys", "enter")


def keys_under(rules):
    """Returns the keys of a game that the menu starts."""
    options = usual_look(load(None, {}), rules)
    return load(None, options).preferences.bindings


@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_changing_one_key_keeps_the_other_keys_of_both_rule_sets(rules):
    before = {each: keys_under(each) for each in ("classic", "modern")}
    keys_screen(rules).go_to("Hold", "enter v")
    for each, keys in before.items():
        assert keys_under(each) == keys | {"hold": ("v",)}


@pytest.mark.parametrize("rules", ["classic", "modern"])
@pytest.mark.parametrize("key", "zx;/alu")
def test_a_key_that_either_preset_uses_can_be_taken(rules, key):
    user = keys_screen(rules).go_to("Hold", f"enter {key}")
    assert re.search(f"Hold +{key.upper()}", user.text())
    for each in ("classic", "modern"):
        keys = keys_under(each)
        assert keys["hold"] == (key,)
        assert all(keys[action] for action in ("left", "right", "down", "rotate", "ccw"))


def test_modern_keys_give_way_to_those_in_the_file():
    User('keys.left = "z"\nkeys.right = "x"')
    keys = keys_under("modern")
    assert (keys["left"], keys["rotate"], keys["ccw"]) == (("z",), ("up",), (";",))
    assert keys["flip"] == ("a",)


def test_a_preset_that_clashes_is_passed_over():
    user = User('keys.preset = "arrows"\nkeys.drop = "w"').go_to("Settings", "enter")
    user.go_to("Keys", "enter").go_to("Preset", "right")
    assert load(None, {}).preferences.keys == "vi"
