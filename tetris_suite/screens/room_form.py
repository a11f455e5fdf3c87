"""This module describes the form on which someone chooses a kind of game, and its settings.

The menu's Play and Versus, the lobby's New room and the page's form are all drawn from this
description, so they offer the same choices in the same words.

The first question is the kind of game. Each `GameKind` then lists the fields that apply to it,
with only the choices that it allows, so whoever draws a form needs no rule of its own, except to
leave out a field whose `only_if` does not hold. To add a field, add it in `_fields_of`.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from tetris_suite.core.protocol.enums import Duel, Role
from tetris_suite.core.rules.match_settings import MAX_BOARDS, SOLO, MatchSettings
from tetris_suite.core.rules.modes import DIG, MODES
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.settings import Settings

if TYPE_CHECKING:  # Building the message classes would delay the menu's first frame.
    from tetris_suite.core.protocol.messages import RoomInfo

SOLO_GAME = "solo"
"""This value of the game field means one board. Each other value is that of the `duel` setting."""
_FEWEST_MATCH_BOARDS = 2
_MOST_ROUNDS_TO_WIN = 99
"""The setting allows more, for matches between programs. No person needs those on a form."""
_MOST_ROWS_TO_DIG = 100


class FormChoice(NamedTuple):
    """A choice is one value that a field can have, with its name and a sentence about it."""

    value: str
    label: str
    about: str


class FormField(NamedTuple):
    """A field is one question on a form."""

    name: str
    """The answer is sent under this name, as an option or in a page's address."""
    label: str
    choices: tuple[FormChoice, ...]
    default: str
    """This is always the value of one of the choices."""
    is_number: bool = False
    """The choices are whole numbers in rising order, so the answer may be typed."""
    is_optional: bool = False
    """An answer that is typed may be left empty. The engine then uses its own setting."""
    only_if: tuple[str, str] | None = None
    """The field is shown and sent only while the field of this name has this answer."""

    def applies_to(self, answers: Mapping[str, str]) -> bool:
        """Say whether the field belongs on a form with these answers."""
        if self.only_if is None:
            return True
        name, answer = self.only_if
        return answers.get(name) == answer

    def choice(self, value: str | None) -> FormChoice:
        """Return the choice that has this value, or the default one if none has."""
        by_value = {choice.value: choice for choice in self.choices}
        return by_value.get(value or "", by_value[self.default])

    def as_json(self) -> dict[str, object]:
        """Return the field as the page reads it. A number has its range in place of choices."""
        data: dict[str, object] = {"name": self.name, "label": self.label, "default": self.default}
        if self.only_if:
            data["onlyIf"] = self.only_if
        if self.is_number:
            data["about"] = self.choices[0].about
            data["min"] = int(self.choices[0].value)
            data["max"] = int(self.choices[-1].value)
            data["isOptional"] = self.is_optional
        else:
            data["choices"] = [choice._asdict() for choice in self.choices]
        return data


def choice_field(
    name: str, label: str, choices: list[FormChoice], *, default: str | None = None
) -> FormField:
    """Return a field with these choices. If `default` is not among them, the first one is."""
    values = [choice.value for choice in choices]
    if default is None or default not in values:
        default = values[0]
    return FormField(name, label, tuple(choices), default)


def number_field(
    name: str, label: str, *, about: str, lowest: int, highest: int, default: int
) -> FormField:
    """Return a field for a whole number. Its default is offered even if it is out of the range."""
    numbers = sorted({*range(lowest, highest + 1), default})
    choices = tuple(FormChoice(str(number), str(number), about) for number in numbers)
    return FormField(name, label, choices, default=str(default), is_number=True)


class BotChoices(NamedTuple):
    """Whoever can start bots offers these, for a match's other boards and for a chooser's seat."""

    rivals: tuple[FormChoice, ...]
    choosers: tuple[FormChoice, ...]


class GameKind(NamedTuple):
    """A kind of game is one answer to the form's first question, with the questions after it."""

    settings: dict[str, str]
    """The kind itself decides these settings, so they have no field."""
    fields: tuple[FormField, ...]


class RoomForm(NamedTuple):
    """A room's form has the game field, and a `GameKind` for each of that field's values."""

    game: FormField
    kinds: dict[str, GameKind]

    def as_json(self) -> dict[str, object]:
        """Return the form as the page reads it."""
        kinds = {}
        for value, kind in self.kinds.items():
            fields = [field.as_json() for field in kind.fields]
            kinds[value] = {"settings": kind.settings, "fields": fields}
        return {"game": self.game.as_json(), "kinds": kinds}


_GAMES = (
    FormChoice(SOLO_GAME, "solo", "One board, with a seat for a chooser."),
    FormChoice(
        Duel.NONE, "versus", "Clear lines to send rows to a rival. The last board standing wins."
    ),
    FormChoice(Duel.LIVE, "live duel", "Pick your rival's pieces while you both play."),
    FormChoice(
        Duel.TURNS,
        "duel in turns",
        "One plays while the other picks the pieces. The higher score wins.",
    ),
)
_PLAY = FormChoice(Role.PLAYER, "play", "You take a board.")
_CHOOSE = FormChoice(Role.CHOOSER, "choose", "You pick the pieces, and someone else plays.")
_WATCH = FormChoice(Role.SPECTATOR, "watch", "You leave the seats to others.")
_NO_CHOOSER = FormChoice("", "nobody yet", "The pieces are random, until someone comes to choose.")
_PEOPLE = FormChoice("", "people", "You get a link to send. A bot can still fill a seat.")


def room_form(
    *,
    rules: str | None = None,
    mode: str | None = None,
    dig: int | None = None,
    match: MatchSettings = SOLO,
    bots: BotChoices | None = None,
) -> RoomForm:
    """Return the form, with these settings as its defaults wherever they are allowed."""
    kinds = {}
    for game in _GAMES:
        if game.value == SOLO_GAME:
            own_match = SOLO
            settings = {"boards": "1"}
        else:
            boards = max(match.boards, _FEWEST_MATCH_BOARDS)
            own_match = match._replace(duel=game.value, boards=boards)
            settings = {"duel": game.value}
        kinds[game.value] = GameKind(settings, _fields_of(own_match, rules, mode, dig, bots))
    default_game = match.duel if match.boards > 1 else SOLO_GAME
    return RoomForm(choice_field("duel", "Game", list(_GAMES), default=default_game), kinds)


def form_like(room: "RoomInfo", bots: BotChoices | None = None) -> RoomForm:
    """Return the form, with the settings of a room that exists as its defaults."""
    match = MatchSettings(boards=min(room.boards or 1, MAX_BOARDS), duel=room.duel or Duel.NONE)
    # An engine names the rounds even if nobody chose them. Only a choice suits every kind of game.
    if room.first_to != match.wins_needed:
        match = match._replace(first_to=room.first_to)
    return room_form(rules=room.rules, mode=room.mode, match=match, bots=bots)


def _fields_of(
    match: MatchSettings,
    rules: str | None,
    mode: str | None,
    dig: int | None,
    bots: BotChoices | None,
) -> tuple[FormField, ...]:
    """Return the fields that apply to this kind of match, in the order in which they are shown."""
    is_solo = match.boards == 1
    fields = []
    if not is_solo and not match.is_duel:
        fields.append(_boards_field(match))
    if bots:
        fields.append(_bots_field(bots, is_solo=is_solo))
    fields.append(_rules_field(rules))
    fields.append(_mode_field(match, mode))
    if match.allows(DIG):
        fields.append(_dig_field(dig))
    if is_solo:
        fields.append(choice_field("role", "You", [_PLAY, _CHOOSE, _WATCH]))
    else:
        fields.append(_first_to_field(match))
        fields.append(choice_field("role", "You", [_PLAY, _WATCH]))
    return tuple(fields)


def _boards_field(match: MatchSettings) -> FormField:
    return number_field(
        "boards",
        "Players",
        about="The number of boards.",
        lowest=_FEWEST_MATCH_BOARDS,
        highest=MAX_BOARDS,
        default=match.boards,
    )


def _bots_field(bots: BotChoices, *, is_solo: bool) -> FormField:
    if is_solo:
        field = choice_field("bots", "Chooser", [_NO_CHOOSER, *bots.choosers])
    else:
        field = choice_field("bots", "Against", [_PEOPLE, *bots.rivals])
    return field._replace(only_if=("role", Role.PLAYER))


def _rules_field(default: str | None) -> FormField:
    choices = [FormChoice(name, name, rules.about) for name, rules in RULE_SETS.items()]
    return choice_field("rules", "Rules", choices, default=default)


def _mode_field(match: MatchSettings, default: str | None) -> FormField:
    modes = [mode for mode in MODES.values() if match.allows(mode)]
    choices = [FormChoice(mode.name, mode.name, mode.about) for mode in modes]
    return choice_field("mode", "Mode", choices, default=default)


def _dig_field(default: int | None) -> FormField:
    field = number_field(
        "dig",
        "Rows",
        about="The rows of garbage to clear.",
        lowest=1,
        highest=_MOST_ROWS_TO_DIG,
        default=default or Settings().dig,
    )
    return field._replace(only_if=("mode", DIG.name))


def _first_to_field(match: MatchSettings) -> FormField:
    field = number_field(
        "first-to",
        "First to",
        about="Rounds needed to win.",
        lowest=1,
        highest=_MOST_ROUNDS_TO_WIN,
        default=match.wins_needed,
    )
    return field._replace(is_optional=True)
