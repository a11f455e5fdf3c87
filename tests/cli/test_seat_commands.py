import pytest

from tetris_suite.cli.seat_commands import SeatCommands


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
