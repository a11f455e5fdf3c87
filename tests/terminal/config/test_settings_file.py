import codecs
import errno
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.processes import error_line, tetris_in_process
from tetris_suite.base.errors import TetrisError
from tetris_suite.terminal.config.settings_file import SETTINGS, key_in_file, load
from tetris_suite.terminal.console.bindings import ACTIONS, PRESETS, bind_two_players

CLEAN = """\
name = "Zoë"
lock-delay = 0.25
rows-per-level = 5
kicks = true
theme = "colour-blind"

[keys]
preset = "vi"
drop = ["enter", "space"]

[shapes.T]
score-factor = 2
colour = "#ff8800"
"""


def test_a_clean_file(read):
    _, settings, _, preferences, _ = read(CLEAN)
    assert (settings.lock_delay, settings.rows_per_level, settings.kicks) == (0.25, 5, True)
    assert settings.shapes["T"].score_factor == 2
    assert (preferences.name, preferences.palette.shapes["T"]) == ("Zoë", "#ff8800")
    assert preferences.bindings["left"] == ("h", "left")
    assert preferences.bindings["drop"] == ("enter", "space")


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        codecs.BOM_UTF8 * 2 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-32"),
        CLEAN.encode("utf-16-be"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace('"#ff8800"', "#ff8800"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.upper().replace("ZOË", "Zoë"),
        CLEAN.replace("-", "_").replace("shapes.T", "shapes.t"),
        CLEAN.replace("0.25", '"0.25"').replace("= 5", '= " 5 "').replace("true", '"on"'),
        CLEAN.replace('"vi"', "vi").replace("colour =", "color =").replace("= 5", "= 5.0"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(read, saved):
    assert read(saved) == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("widht = 12", "unknown key widht; did you mean width?"),
        ("width = 30", "width: 30 is not a whole number from 4 to 26"),
        ("width = 10.5", "10.5 is not a whole number"),
        ("gravity = nan", "'nan' is not a number from 0.001 to 3600"),
        ('gravity = "0,5"', "'0,5' is not a number"),
        ("level = true", "level: 'true' is not a whole number"),
        ('theme = "lihgt"', "did you mean light?"),
        ("[keys]\nwidth = 12", "did you mean width? It belongs above the first [table]"),
        ("[kyes]\nleft = 'a'", "did you mean keys.left?"),
        ("gravity=0,5", "end of document after a statement (at line 1,"),
        ("seed = 3", "only as the option --seed"),
        ("shapes = 3", "it is a table, for keys such as shapes.O.weight"),
        ("[colours]", "unknown key colours"),
        ("[width]", "width is not a table"),
        ("[shapes.T]\nwieght = 1", "did you mean weight?"),
        ("[keys]\nleft = 'x'", "the key 'x' is bound to both left and right"),
        ("[keys]\nleft = 'lfet'", "did you mean left?"),
        ('keys = "vi"\n[keys]\ndrop = "enter"', "Move keys = ... into [keys], as preset = ..."),
        ("lock-delay = 1\nlock_delay = 2", "lock-delay is set twice"),
        ("\n\nwidth 12", "line 3"),
        ("name = 'Zoë'".encode("latin-1"), "line 1 is not utf-8"),
        ("".join(f"shapes.{s}.weight = 0\n" for s in "OSZLJIT"), "no shape can fall"),
    ],
)
def test_anything_else_is_one_line_with_the_file_and_the_key(read, content, words):
    with pytest.raises(TetrisError, match=r"^\S*config\.toml: ") as error:
        read(content)
    assert words in str(error.value)
    assert "\n" not in str(error.value)


def test_options_override_the_file_and_the_file_overrides_the_rule_set(read):
    config = read('rules = "modern"\npreview = 2\nwidth = 8', width=12)
    assert (config.settings.width, config.settings.preview, config.settings.kicks) == (12, 2, True)
    assert config.sources == {"rules": "file", "preview": "file", "width": "option"}


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_binds_every_action(read, preset):
    bindings = read(f'keys = "{preset}"').preferences.bindings
    assert all(bindings[action] for action in ACTIONS)


def test_a_home_folder_that_may_not_be_entered_holds_no_config():
    with mock.patch("os.stat", side_effect=PermissionError(errno.EACCES, "Permission denied")):
        assert load(None, {}).sources == {}


def test_a_named_file_has_to_exist():
    assert "nope.toml: cannot read it" in error_line(
        tetris_in_process("config", "--config", "nope.toml")
    )


KEYS = st.sampled_from([*map(key_in_file, SETTINGS), "keys", "shapes", "shapes.T", "x"])
VALUES = st.sampled_from(
    [
        *[
            "1",
            "0",
            "-1",
            "1e999",
            "inf",
            "0x1f",
            "true",
            "[]",
            "[1]",
            "[[]]",
            "{}",
            "{a=1}",
            "''",
            "'z'",
            "'on'",
            "1979-05-27",
            "07:32:00",
        ],
        "9" * 5000,
    ]
)
LINES = (
    st.builds("{} = {}".format, KEYS, VALUES) | st.builds("[{}]".format, KEYS) | st.text(max_size=9)
)


@pytest.mark.slow
@given(content=st.lists(LINES, max_size=4).map("\n".join) | st.binary(max_size=30))
def test_any_file_is_read_or_refused(read, content):
    try:
        outcome = read(content).settings.period(1)
    except TetrisError as error:
        outcome = "config.toml: " in str(error)
    assert outcome


def test_a_file_that_contradicts_itself_about_a_match_is_refused(read):
    with pytest.raises(TetrisError, match=r"config\.toml: a duel has 2 boards, not 4"):
        read('boards = 4\nduel = "live"\n')


def test_a_shared_keyboards_default_keys_break_no_file_but_rebound_ones_may_not_clash(read):
    assert read('keys.pause = "enter"').preferences.bindings["pause"] == ("enter",)
    with pytest.raises(TetrisError, match=r"both player1\.left and player2\.hold"):
        read('keys.player2.hold = "a"')


@pytest.mark.parametrize("preset", PRESETS)
def test_no_preset_clashes_with_a_shared_keyboard(read, preset):
    preferences = read(f'keys = "{preset}"').preferences
    first, second = bind_two_players(preferences.bindings, preferences.shared_keyboard)
    assert first.keys() == second.keys() == set(ACTIONS) - {"undo", "hint"}
