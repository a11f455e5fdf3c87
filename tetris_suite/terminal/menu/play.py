"""The choices for `tetris play`, alone or against others."""

from collections.abc import Mapping

from tetris_suite.core.protocol.enums import Duel
from tetris_suite.core.rules.match_settings import MAX_BOARDS
from tetris_suite.terminal.config.settings_file import Config
from tetris_suite.terminal.menu.game_form import (
    MATCHES,
    RULES,
    GameForm,
    Option,
    mode_for,
    modern_look,
    numbers,
)

_COUNTDOWN = "3"
_CHOOSER = Option(
    "chooser",
    "Chooser",
    {
        "none": "nobody: A chooser picks each next piece from three. Without one, it is random.",
        "bot": "the computer: It picks each next piece from three.",
        "keyboard": "this keyboard: Someone beside you picks each next piece from three.",
        "remote": "a friend: Someone on another machine picks each next piece from three.",
    },
)
_CHOOSER_SKILL = {
    "easy": "easy: It gives you the best of the three.",
    "normal": "normal: It sometimes gives you the worst of the three.",
    "hard": "hard: It always gives you the worst of the three.",
}
_OPPONENT = Option(
    "versus",
    "Against",
    {
        "bot": "the computer: A match against bots.",
        "keyboard": "this keyboard: Two people, each with their own keys.",
        "remote": "friends: Host a match. The screen will show how they can join.",
    },
)
_PLAYER_SKILL = {
    "easy": "easy: It is slow, and looks one piece ahead.",
    "normal": "normal: It attacks steadily.",
    "hard": "hard: It is quick, and plans far ahead.",
}


class Play(GameForm):
    title = "Play"
    about = "Start a game."

    def options(self) -> list[Option]:
        settings = self.menu.config.settings
        about_level = "The level at the start. Each is faster than the last."
        return [
            RULES._replace(default=settings.rules),
            mode_for(Duel.NONE, settings.mode),
            numbers("level", "Level", about_level, range(1, 21), settings.level),
            _CHOOSER,
            *[_skill(_CHOOSER_SKILL)] * (self.value(_CHOOSER) == "bot"),
        ]

    def command(self) -> list[str]:
        config, values = self.menu.config, self.values() | {"boards": "1"}
        if values["mode"] != "marathon" and config.match.countdown is None:
            values["countdown"] = _COUNTDOWN
        return _command(config, values)


class Versus(GameForm):
    title = "Versus"
    about = "Start a match."

    def options(self) -> list[Option]:
        settings, match = self.menu.config.settings, self.menu.config.match
        game = Option("duel", "Game", MATCHES, match.duel)
        opponent, duel = self.value(_OPPONENT), self.value(game)
        all_boards, rounds = range(2, MAX_BOARDS + 1), match._replace(duel=duel).wins_needed
        boards = numbers("boards", "Players", "With you.", all_boards, max(2, match.boards))
        return [
            _OPPONENT,
            *[_skill(_PLAYER_SKILL)] * (opponent == "bot"),
            game,
            *[boards] * (duel == Duel.NONE and opponent != "keyboard"),
            RULES._replace(default=settings.rules),
            mode_for(duel, settings.mode),
            numbers("first-to", "First to", "Rounds needed to win.", range(1, 8), rounds),
        ]

    def command(self) -> list[str]:
        return _command(self.menu.config, self.values())


def _skill(values: Mapping[str, str]) -> Option:
    return Option("skill", "Skill", values, "normal")


def _command(config: Config, values: Mapping[str, str]) -> list[str]:
    """It leaves out what `tetris play` would do anyway."""
    match = config.match._replace(duel=values.get("duel", config.match.duel))
    usual = {**config.settings.values(), **config.match.values(), "first-to": match.wins_needed}
    usual |= {"chooser": "none", "skill": "normal"}
    if "versus" in values:
        usual["boards"] = max(2, match.boards)
    changed = {name: value for name, value in values.items() if value != str(usual.get(name))}
    words = [word for name, value in changed.items() for word in (f"--{name}", value)]
    words += ["--web"] * ("remote" in (values.get("versus"), values.get("chooser")))
    return ["play", *words, *modern_look(config, values["rules"])]
