import pytest

from tests.support.processes import tetris_in_process
from tetris_suite.core.rules.modes import MODES


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ("--kicks", "true"),
        ("--kicks off", "false"),
        ("--no-kicks", "false"),
        ("--kicks --no-kicks", "false"),
        ("--no-kicks --kicks", "true"),
    ],
)
def test_a_switch_stands_alone_or_takes_a_word(options, value):
    rows = map(str.split, tetris_in_process("config", *options.split()).stdout.splitlines())
    assert ["kicks", value, "option"] in rows


def test_an_option_that_is_not_given_overrides_nothing():
    rows = [row.split() for row in tetris_in_process("config").stdout.splitlines()[3:]]
    assert {row[-1] for row in rows} == {"default"}


def test_the_help_describes_every_mode():
    text = " ".join(tetris_in_process("play", "--help").stdout.split())
    assert f"--mode [{'|'.join(MODES)}]" in text
    for mode in MODES.values():
        assert f"{mode.name}: {mode.about}" in text
