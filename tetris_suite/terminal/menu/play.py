"""This module has the two forms for `tetris play`: Play for one board, and Versus for a match.

Each takes a room's fields from `screens.room_form`, with the user's config.toml as their defaults,
and adds the fields that say who else takes part.
"""

from collections.abc import Mapping

from tetris_suite.base.setting_types import spell
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.core.rules.settings import Settings
from tetris_suite.launcher.specs import option_words
from tetris_suite.screens.room_form import (
    SOLO_GAME,
    FormChoice,
    FormField,
    GameKind,
    RoomForm,
    choice_field,
    number_field,
    room_form,
)
from tetris_suite.terminal.config.settings_file import Config
from tetris_suite.terminal.menu.game_form import FormScreen, usual_look

_COUNTDOWN_SECONDS = "3"
_HIGHEST_LEVEL_OFFERED = 20
_NO_GRAVITY = "off"

# `tetris play` takes these for --chooser and --versus.
_NOBODY = "none"
_BOT = "bot"
_KEYBOARD = "keyboard"
_REMOTE = "remote"
_SHARED = "shared"
"""This choice stands for `remote` with --share."""
_BY_LINK = "by a link that you send. It goes through a tunnel service, which can read the game."

_CHOOSER = choice_field(
    "chooser",
    "Chooser",
    [
        FormChoice(
            _NOBODY,
            "nobody",
            "A chooser picks each next piece from three. Without one, it is random.",
        ),
        FormChoice(_BOT, "the computer", "It picks each next piece from three."),
        FormChoice(
            _KEYBOARD, "this keyboard", "Someone beside you picks each next piece from three."
        ),
        FormChoice(_REMOTE, "a friend on this network", "They pick each next piece from three."),
        FormChoice(_SHARED, "a friend far away", f"They pick each next piece, and join {_BY_LINK}"),
    ],
)
_OPPONENT = choice_field(
    "versus",
    "Against",
    [
        FormChoice(_BOT, "the computer", "A match against bots."),
        FormChoice(_KEYBOARD, "this keyboard", "Two people, each with their own keys."),
        FormChoice(_REMOTE, "friends on this network", "The screen will show how they can join."),
        FormChoice(_SHARED, "friends far away", f"They join {_BY_LINK}"),
    ],
)
_USUAL_SKILL = "normal"
_CHOOSER_SKILL = choice_field(
    "skill",
    "Skill",
    [
        FormChoice("easy", "easy", "It gives you the best of the three."),
        FormChoice("normal", "normal", "It sometimes gives you the worst of the three."),
        FormChoice("hard", "hard", "It always gives you the worst of the three."),
    ],
    default=_USUAL_SKILL,
)
_OPPONENT_SKILL = choice_field(
    "skill",
    "Skill",
    [
        FormChoice("easy", "easy", "It is slow, and looks one piece ahead."),
        FormChoice("normal", "normal", "It attacks steadily."),
        FormChoice("hard", "hard", "It is quick, and plans far ahead."),
    ],
    default=_USUAL_SKILL,
)


class PlayForm(FormScreen):
    """This form starts a game on one board."""

    title = "Play"
    about = "Start a game."

    def fields(self) -> list[FormField]:
        level = number_field(
            "level",
            "Level",
            about="The level at the start. Each is faster than the last.",
            lowest=1,
            highest=_HIGHEST_LEVEL_OFFERED,
            default=self.menu.config.settings.level,
        )
        fields = self.applying(_settings_fields(self._solo))
        answers = {field.name: self.answer(field) for field in fields}
        if mode_named(answers["mode"]).is_practice:
            fields.append(_gravity_field(self.menu.config))
        fields += [level, _CHOOSER]
        if self.answer(_CHOOSER) == _BOT:
            fields.append(_CHOOSER_SKILL)
        return fields

    def command(self) -> list[str]:
        config = self.menu.config
        answers = self.answers() | self._solo.settings
        # A game against the clock should not start before the player is ready.
        is_timed = not mode_named(answers["mode"]).is_endless
        if is_timed and config.match.countdown is None:
            answers["countdown"] = _COUNTDOWN_SECONDS
        return _play_command(config, answers)

    @property
    def _solo(self) -> GameKind:
        return _form_for(self.menu.config).kinds[SOLO_GAME]


class VersusForm(FormScreen):
    """This form starts a match."""

    title = "Versus"
    about = "Start a match."

    def fields(self) -> list[FormField]:
        form = _form_for(self.menu.config)
        matches = [choice for choice in form.game.choices if choice.value != SOLO_GAME]
        game = choice_field(form.game.name, form.game.label, matches, default=form.game.default)
        settings = self.applying(_settings_fields(form.kinds[self.answer(game)]))

        opponent = self.answer(_OPPONENT)
        if opponent == _BOT:
            return [_OPPONENT, _OPPONENT_SKILL, game, *settings]
        if opponent == _KEYBOARD:  # One keyboard has room for just two.
            settings = [field for field in settings if field.name != "boards"]
        return [_OPPONENT, game, *settings]

    def command(self) -> list[str]:
        return _play_command(self.menu.config, self.answers())


def _form_for(config: Config) -> RoomForm:
    settings = config.settings
    return room_form(rules=settings.rules, mode=settings.mode, dig=settings.dig, match=config.match)


def _gravity_field(config: Config) -> FormField:
    """Return the question that only practice has. Its answer is the value of --gravity."""
    seconds = config.settings.gravity
    on = FormChoice(spell(seconds or Settings().gravity), "on", "Pieces fall as in any other game.")
    off = FormChoice(_NO_GRAVITY, "off", "A piece stays where it is until you move it.")
    # No option can take back the gravity of a file that is itself set to practice.
    is_in_file = seconds and mode_named(config.settings.mode).is_practice
    return choice_field("gravity", "Gravity", [on] if is_in_file else [off, on])


def _settings_fields(kind: GameKind) -> list[FormField]:
    """Return a kind of game's fields without the role, as whoever starts it here plays."""
    return [field for field in kind.fields if field.name != "role"]


def _play_command(config: Config, answers: Mapping[str, str]) -> list[str]:
    """Return the shortest command for these answers, as the user may learn from it."""
    defaults = _defaults_of_play(config, answers)
    options: dict[str, object] = {}
    for name, value in answers.items():
        if value != str(defaults.get(name)):
            options[name] = value
    for seat in ("versus", "chooser"):
        if answers.get(seat) == _REMOTE:
            options["web"] = True
        elif answers.get(seat) == _SHARED:
            options[seat] = _REMOTE
            options["share"] = True
    options.update(usual_look(config, answers["rules"]))
    return ["play", *option_words(options)]


def _defaults_of_play(config: Config, answers: Mapping[str, str]) -> dict[str, object]:
    """Return what `tetris play` would use for each option that was left out."""
    defaults = config.settings.values() | config.match.values()
    defaults["gravity"] = _NO_GRAVITY
    defaults["chooser"] = _NOBODY
    defaults["skill"] = _USUAL_SKILL
    if "versus" in answers:
        defaults["boards"] = max(2, config.match.boards)
        defaults["first-to"] = config.match._replace(duel=answers["duel"]).wins_needed
    return defaults
