import os
import subprocess
import sys

import pytest

from tetris_suite.terminal.console.capabilities import colour_bits


@pytest.mark.parametrize(
    ("env", "bits"),
    [
        ({"COLORTERM": "truecolor"}, 24),
        ({"COLORTERM": "truecolor", "TERM": "screen.xterm-256color"}, 8),
        ({"COLORTERM": "truecolor", "STY": "1.pts-0"}, 8),
        ({"COLORTERM": "truecolor", "TERM": "screen"}, 4),
        ({"COLORTERM": "truecolor", "TERM_PROGRAM": "Apple_Terminal"}, 8),
        ({"TERM": "linux"}, 4),
        ({"TERM": "vt220"}, 1),
    ],
)
def test_how_many_colours_a_terminal_has(monkeypatch, env, bits):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert colour_bits() == bits


@pytest.mark.slow
@pytest.mark.parametrize(
    ("env", "has_utf8"),
    [
        ({"LANG": "C"}, False),
        ({"LANG": "POSIX", "PYTHONUTF8": "1"}, False),
        ({"LC_ALL": "C"}, False),
        ({"LANG": "", "LC_CTYPE": "C.UTF-8", "PYTHONUTF8": "1"}, True),  # As Python 3.15 runs.
        ({"LANG": "xx_XX.UTF-8"}, True),  # A locale that is not installed.
    ],
)
def test_the_users_locale_decides_on_unicode_whatever_python_makes_of_it(env, has_utf8):
    script = "from tetris_suite.terminal.console.capabilities import has_utf8; print(has_utf8())"
    shown = subprocess.check_output([sys.executable, "-c", script], env=os.environ | env, text=True)
    assert shown == f"{has_utf8}\n"
