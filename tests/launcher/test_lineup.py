import pytest

from tetris_suite.launcher.lineup import FilledBy, Lineup
from tetris_suite.launcher.specs import BotSpec


def programs(player, chooser=None, **more):
    lineup = Lineup(FilledBy(player), chooser and FilledBy(chooser), **more)
    return lineup.programs("0.0.0.0", 7023)


def label(program):
    """A star marks a program that is shown."""
    return f"*{program.name}" if program.is_shown else program.name


def value_of(option, program):
    if option not in program.command:
        return None
    return program.command[program.command.index(option) + 1]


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
        ("keyboard", None, "", 2, "*player console, *chooser console"),
        ("keyboard", None, "", 3, "*player console, *chooser console, *spectator console"),
        ("keyboard", "remote", "", 2, "*player console, *spectator console"),
        ("keyboard", None, "chooser", 2, "*player console, *chooser"),
        ("keyboard", None, "spectator", 2, "*player console, *spectator"),
    ],
)
def test_who_is_started_in_which_order_and_who_is_shown(player, chooser, foreign, panes, seated):
    commands = dict.fromkeys(foreign.split(), "theirs")
    started = programs(player, chooser, foreign=commands, panes=panes)
    assert ", ".join(map(label, started)) == seated


@pytest.mark.parametrize(
    ("player", "rivals", "boards", "seated"),
    [
        ("keyboard", "bot", 3, ["*player console 1", "player bot 2", "player bot 3"]),
        ("bot", "bot", 2, ["player bot 1", "player bot 2", "*spectator console 1"]),
        ("keyboard", "remote", 4, ["*player console 1"]),
        ("remote", None, 1, ["*chooser console None"]),
    ],
)
def test_who_is_started_at_which_board(player, rivals, boards, seated):
    started = programs(player, rivals=rivals and FilledBy(rivals), boards=boards)
    assert [f"{label(each)} {value_of('--board', each)}" for each in started] == seated


def test_only_a_bot_that_plays_gets_the_options_for_playing():
    player, chooser, _ = programs("bot", "bot", bot=BotSpec(skill="hard", tbp="theirs"))
    assert [value_of("--skill", bot) for bot in (player, chooser)] == ["hard", "hard"]
    assert [value_of("--tbp", bot) for bot in (player, chooser)] == ["theirs", None]
    assert ["--stay" in bot.command for bot in (player, chooser)] == [True, False]


def test_another_teams_program_gets_only_its_own_words():
    (player,) = programs("keyboard", foreign={"player": "./theirs {host}:{port}"})
    assert player.command == ["./theirs", "127.0.0.1:7023"]
