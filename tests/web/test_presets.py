"""The console's presets, as the page gets them."""

import json
import re

from tetris_suite.terminal.console.bindings import PRESETS
from tetris_suite.terminal.console.themes import THEMES
from tetris_suite.web.presets import presets_script


def tables():
    exports = re.findall(r"export const (\w+) = (.*);", presets_script().decode())
    return {name: json.loads(table) for name, table in exports}


def test_the_page_has_each_of_the_consoles_presets_and_themes():
    assert tuple(tables()["PRESETS"]) == PRESETS
    assert tables()["THEMES"] == {name: theme.shapes for name, theme in THEMES.items()}


def test_a_preset_names_places_unless_it_is_for_one_layout():
    presets = tables()["PRESETS"]
    assert tables()["DEFAULT_KEYS"]["down"] == ["Slash", "ArrowDown"]
    assert presets["arrows"]["rotate"] == ["ArrowUp", "KeyX"]
    assert presets["qwertz"]["rotate"] == ["ä", "ArrowUp"]


def test_every_key_is_a_character_or_a_code_that_browsers_have():
    code = "Key[A-Z]|Digit[0-9]|Arrow(Left|Right|Up|Down)|Space|Escape|Slash|Quote|Semicolon"
    for bindings in (tables()["DEFAULT_KEYS"], *tables()["PRESETS"].values()):
        for keys in bindings.values():
            assert [key for key in keys if not re.fullmatch(f".|{code}", key)] == []
