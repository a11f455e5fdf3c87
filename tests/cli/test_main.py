import os
import re
import subprocess

import pytest

from tests.support.processes import TETRIS, error_line, tetris_in_process
from tetris_suite.launcher import reports


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("engine --width 3", "'3' is not a whole number from 4 to 26. See: "),
        ("engine --gravity inf", "from 0.001 to 3600"),
        ("engine --pieces JTX", "OSZLJIT"),
        ("engine --port 70000", "0 to 65535"),
        ("engine --players 3", "1 to 2"),
        ("engine --rules mdern", "did you mean modern?"),
        ("engine --host 192.0.2.1", "not an address of this machine"),
        ("engine --dialect nowhere.toml", "cannot read it"),
        ("engine --kicks maybe", "'maybe' is not on or off"),
        ("engine --record a --no-record", "drop one"),
        ("engine --record /no/such/folder/a", "cannot write /no/such/folder/a"),
        ("play --listen 127.0.0.1:x", "not a port"),
        ("play --listen 7023", "'--listen': '7023' is not HOST[:PORT]"),
        ("proxy --to 7023", "'--to': '7023' is not HOST:PORT"),
        ("check client --listen [::1]", "is not [HOST:]PORT"),
        ("play --player bot --pace fast", "0.1 to 10000, or max"),
        ("play --skill hard", "add --chooser bot"),
        ("engine --boards 9", "from 1 to 8"),
        ("engine --duel live --boards 3", "a duel has 2 boards, not 3"),
        ("engine --duel turns --mode sprint", "won by score"),
        ("engine --boards 2 --players 2", "a match waits for its players"),
        ("play --versus bot --boards 1", "needs 2 boards or more"),
        ("play --versus keyboard --boards 3", "is for 2 boards"),
        ("play --versus keyboard --player bot", "is for two people"),
        ("play --versus remote --skill hard", "need a bot"),
        (
            "play --duel live --chooser bot",
            "--chooser bot is for a game with one board, not --duel live",
        ),
        ("play --boards 3 --player remote", "--player remote is for a game with one board"),
        ("play --versus bot --panes", "--panes is for a game with one board"),
        ("play --first-to 3", "--first-to needs a match"),
        ("play --chooser bot --chooser-cmd x", "both fill that seat; drop one"),
        ("play --web-port 0", "--web-port is for the page"),
        ("play", "needs a terminal"),
        ("ui --boards 2", "add --room NAME"),
        ("bot --room red --duel live --boards 4", "a duel has 2 boards"),
        ("bot --board 9", "from 1 to 8"),
        ("ui --role \x1b[2J", "--role"),
        ("replay", "no replays yet"),
        ("plya", "No such command"),
    ],
)
def test_bad_input_is_one_plain_line(arguments, words):
    line = error_line(tetris_in_process(*arguments.split(" ")))
    assert line.startswith("tetris: ")
    assert line.isprintable()
    assert words in line


def test_help_lists_every_command():
    sections = tetris_in_process().stdout.partition("Playing:\n")[2]
    assert " ".join(re.findall(r"(?m)^(?:  )?([\w:]+)", sections)) == (
        "play join ui scores replay config "
        "Hosting: host engine web rooms bot Testing: example check match tournament proxy"
    )


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device that is always full")
def test_output_that_cannot_be_written_is_one_line():
    with open("/dev/full", "w") as full:
        result = subprocess.run([*TETRIS, "scores"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert "No space left on device" in error_line(result)


def test_a_parent_that_asks_is_sent_each_warning_and_the_error():
    twice = ["--engine-cmd", "a", "--engine-cmd", "b"]
    stderr = tetris_in_process(reports.OPTION, "play", *twice, "--first-to", 3).stderr
    heard = reports.Reports()
    for_people = heard.take_from(stderr.encode()).decode()
    assert heard.warnings == ["--engine-cmd takes one program, so only the last one given is used."]
    assert str(heard.error).startswith("--first-to needs a match")
    assert for_people == f"tetris: warning: {heard.warnings[0]}\ntetris: {heard.error}\n"
