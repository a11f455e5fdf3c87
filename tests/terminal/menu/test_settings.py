import re

from tests.terminal.menu.users import User
from tetris_suite.base.paths import config_file


def test_each_setting_is_saved():
    user = User().go_to("Settings", "enter").press("enter Z o q backspace e enter")
    for label in ("Repeat delay", "Repeat rate", "Soft drop", "Ghost piece", "Grid"):
        user.go_to(label, "right")
    user.go_to("Theme", "left")
    assert config_file().read_text().splitlines() == [
        *('name = "Zoe"', "das = 180", "arr = 40", "soft-drop = 10"),
        *("shadow = false", "grid = false", 'theme = "mono"'),
    ]
    assert "[]" in user.text()  # The preview has mono's patterns, and no ghost piece.
    assert "░" not in user.text()
    user.press("right")
    assert "theme" not in config_file().read_text()


def test_a_file_that_cannot_be_read_is_named_and_kept():
    user = User("theme = [")
    assert "not valid TOML" in re.sub(r"\s+", " ", user.text())
    user.go_to("Settings", "enter").go_to("Grid", "right")
    assert "not valid TOML" in user.menu.message
    assert config_file().read_text() == "theme = ["


def test_settings_are_saved_beside_the_users_comment():
    user = User("# mine\ngravity = 3600\n").go_to("Settings", "enter").go_to("Theme", "right right")
    user.go_to("Keys", "enter").go_to("Left", "enter a")
    assert re.search("Left +A +Left arrow", user.text())
    assert config_file().read_text().splitlines() == [
        "# mine",
        "gravity = 3600",
        'theme = "modern"',
        'keys.left = ["a", "left"]',
    ]
