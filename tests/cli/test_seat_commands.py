import pytest

from tetris_suite.cli.seat_commands import SeatCommands
from tetris_suite.cli.versus_options import opponents
from tetris_suite.core.rules.match_settings import SOLO


@pytest.mark.parametrize(
    ("player", "chooser", "foreign", "panes", "seated"),
    [
        ("keyboard", None, "", 0, "*player console"),
        ("keyboard", "keyboard", "", 0, "*both console"),
        ("keyboard", "bot", "", 0, "*player console, chooser bot"),
        ("bot", None, "", 0, "player bot, *spectator console"),
        ("bot", "keyboard", "", 0, "player bot, *chooser console"),
        ("bot", None, "chooser spectator", 0, "player bot, chooser, spectator, *spectator console"),
        ("keyboard", None, "player chooser", 0, "*player, chooser"),
        ("keyboard", None, "", 1, "*both console"),
        ("keyboard", None, "", 3, "*player console, *chooser console, *spectator console"),
        ("keyboard", "remote", "", 2, "*player console, *spectator console"),
        ("keyboard", None, "chooser", 2, "*player console, *chooser"),
        ("keyboard", None, "spectator", 2, "*player console, *spectator"),
    ],
)
def test_who_is_started_in_which_order_and_who_is_shown(player, chooser, foreign, panes, seated):
    seating = SeatCommands(player, chooser, dict.fromkeys(foreign.split(), "theirs"), panes, [], [])
    seats = seating.seats("0.0.0.0", 7023)
    assert ", ".join("*" * seat.shown + seat.name for seat in seats) == seated


@pytest.mark.parametrize(
    ("player", "versus", "boards", "seated"),
    [
        ("keyboard", "bot", 3, "*player console 1, player bot 2, player bot 3"),
        ("bot", "bot", 2, "player bot 1, player bot 2, *spectator console 1"),
        ("keyboard", "remote", 4, "*player console 1"),
        ("remote", None, 1, "*chooser console"),
    ],
)
def test_who_is_started_at_which_board(player, versus, boards, seated):
    seats = SeatCommands(player, None, {}, 0, [], [], versus, boards).seats("0.0.0.0", 7023)
    asked = [
        "".join(f" {w[8:]}" for w in seat.command if w.startswith("--board=")) for seat in seats
    ]
    assert (
        ", ".join("*" * s.shown + s.name + b for s, b in zip(seats, asked, strict=True)) == seated
    )


@pytest.mark.parametrize(
    ("versus", "given", "in_file", "solo", "expected"),
    [
        (None, {}, {}, [], (None, 1)),
        (None, {"duel": "live"}, {}, [], ("bot", 2)),
        (None, {"boards": 5}, {"duel": "live"}, [], ("bot", 5)),
        ("remote", {}, {"boards": 1}, [], ("remote", 2)),
        ("keyboard", {}, {"boards": 4}, [], ("keyboard", 2)),
        (None, {}, {"boards": 4}, [], ("bot", 4)),
        (None, {}, {"boards": 4}, ["--panes"], (None, 1)),
        (None, {}, {"first-to": 5}, [], (None, 1)),
    ],
)
def test_options_override_the_files_match(versus, given, in_file, solo, expected):
    assert opponents(versus, given, SOLO.updated(in_file).updated(given), solo) == expected
