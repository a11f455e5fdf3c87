import re

from tests.support.processes import error_line, tetris_in_process
from tests.support.wire import Wire
from tetris_suite.base.paths import config_file
from tetris_suite.core.rules.match_settings import SOLO
from tetris_suite.core.rules.settings import Settings
from tetris_suite.terminal.config.settings_file import SETTINGS
from tetris_suite.terminal.config.template import template
from tetris_suite.terminal.console.preferences import Preferences


def test_the_template_changes_nothing_and_offers_every_setting(read):
    assert read(template())[1:] == (Settings(), SOLO, Preferences(), {})
    uncommented = read(re.sub(r"(?m)^# (?=\S+ = )", "", template()))
    assert set(uncommented.sources) == set(SETTINGS)
    assert uncommented.settings._replace(lock_delay=None, pieces=None, max_pps=None) == Settings()
    assert read(template() + "width = 12\n").settings.width == 12


def test_init_then_show_then_play(start_engine, home):
    assert tetris_in_process("config", "--init").stdout == f"Wrote {config_file()}\n"
    assert config_file().is_relative_to(home)
    config_file().write_text("width = 8\n")
    assert "already exists" in error_line(tetris_in_process("config", "--init"))

    shown = tetris_in_process("config", "--height", 12).stdout
    assert str(config_file()) in shown
    for row in ("width 8 file", "height 12 option", "level 1 default"):
        assert row.split() in map(str.split, shown.splitlines())
    assert b"width=8 " in Wire.hello(start_engine().port).state
