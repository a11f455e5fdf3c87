"""The settings of a game, with their defaults and ranges.

The tables of `Setting` say what users may give, as an option, in a config file or in a replay's
header. `Settings` holds the checked values.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any, NamedTuple

from tetris_suite.base.setting_types import Choice, Number, Setting, Switch
from tetris_suite.core.protocol.enums import Rules
from tetris_suite.core.rules.modes import DEFAULT_MODE, MODES, PRACTICE
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.shapes import SHAPES

SECOND = 1_000_000
"""Game time is whole microseconds."""
_SHORTEST_PERIOD = 1000
_FASTEST_CURVE_LEVEL = 20


class _Letters:
    """This kind of setting is a sequence of shapes."""

    allowed = f"a run of the letters {''.join(SHAPES)}, such as JTO"

    def parse(self, value: object) -> str:
        letters = re.sub(r"[\s,]", "", str(value)).upper()
        if not letters or not set(letters) <= set(SHAPES):
            raise ValueError(f"{value!r} is not {self.allowed}")
        return letters


GAME_SETTINGS = (
    Setting("rules", Choice(tuple(RULE_SETS)), "The rule set"),
    Setting("mode", Choice(tuple(MODES)), "What the game is played for"),
    Setting("dig", Number(1, 1000, whole=True), "Rows of garbage to clear, in the mode dig"),
    Setting("width", Number(4, 26, whole=True), "Columns in the grid"),
    Setting("height", Number(4, 99, whole=True), "Rows in the grid"),
    Setting("gravity", Number(0.001, 3600), "Seconds to fall one row, at level 1"),
    Setting("lock-delay", Number(0.001, 3600), "Seconds from landing to locking"),
    Setting("speedup", Number(1, 10), "How many times faster each level is"),
    Setting("level", Number(1, 99, whole=True), "The level at the start"),
    Setting("rows-per-level", Number(1, 1000, whole=True), "Lines to clear for each new level"),
    Setting("preview", Number(0, 6, whole=True), "Next pieces shown"),
    Setting("kicks", Switch(), "Wall kicks: shift a piece that has no room to rotate"),
    Setting("pieces", _Letters(), "Deal these shapes in order, unless a chooser picks"),
    Setting("max-pps", Number(0.1, 1000), "The most pieces that a board gets in a second"),
)
SEED = Setting("seed", Number(-(2**63), 2**63 - 1, whole=True), "Deal the same pieces every game")
SHAPE_SETTINGS = (
    Setting("weight", Number(0, 100), "How often it falls, beside the others; 0 is never"),
    Setting("score-factor", Number(0, 100), "Multiplies what it scores as it locks"),
    Setting("first-level", Number(1, 99, whole=True), "The level from which it is dealt"),
)
_NAMES = {setting.name for setting in GAME_SETTINGS} | {
    f"{shape}.{setting.name}" for shape, setting in product(SHAPES, SHAPE_SETTINGS)
}


class ShapeSettings(NamedTuple):
    """These are the values of SHAPE_SETTINGS for one shape."""

    weight: float = 1.0
    score_factor: float = 1.0
    first_level: int = 1


class Settings(NamedTuple):
    """These are the values of GAME_SETTINGS for one game. The defaults are the quiz's."""

    rules: str = Rules.CLASSIC.value
    mode: str = DEFAULT_MODE.name
    dig: int = 10
    width: int = 10
    height: int = 20
    gravity: float | None = 1.0
    """None means that pieces do not fall by themselves, which is the default in practice."""
    lock_delay: float | None = None
    """None means the time to fall one row."""
    speedup: float | None = 1.3
    """None means the modern rules' own curve."""
    level: int = 1
    rows_per_level: int = 10
    preview: int = 1
    kicks: bool = False
    pieces: str | None = None
    max_pps: float | None = None
    shapes: Mapping[str, ShapeSettings] = dict.fromkeys(SHAPES, ShapeSettings())

    @classmethod
    def of(cls, values: Mapping[str, object]) -> "Settings":
        """Check values that have names such as `width` and `T.weight`.

        What is not given has the rule set's default. Raise ValueError for a wrong name or value.
        """
        given = checked_values(GAME_SETTINGS, values)
        shapes = {}
        for shape in SHAPES:
            shapes[shape] = ShapeSettings(**checked_values(SHAPE_SETTINGS, values, f"{shape}."))
        for name in values:
            if name not in _NAMES:
                raise ValueError(f"{name} is not a setting")
        defaults = RULE_SETS[given.get("rules", Rules.CLASSIC)].defaults
        if MODES[given.get("mode", DEFAULT_MODE.name)].is_practice:
            defaults = {**defaults, "gravity": None}
        settings = cls(**{**defaults, **given, "shapes": shapes})
        if not settings.weights(settings.level):
            raise ValueError(
                f"no shape can fall at level {settings.level}; give one a weight above 0 "
                f"and a first-level of {settings.level} at most"
            )
        return settings

    @property
    def rows_to_dig(self) -> int | None:
        """The rows of garbage that the game has to clear, if its mode is one that digs."""
        return self.dig if MODES[self.mode].digs else None

    def as_practice(self) -> "Settings":
        """Give the settings for playing on from a game with these, at one's own pace."""
        return self._replace(mode=PRACTICE.name, gravity=None, max_pps=None)

    def values(self) -> dict[str, object]:
        """Give the values that are set, by the names that `of` takes."""
        values = named_values(GAME_SETTINGS, self)
        for shape, own in self.shapes.items():
            values |= named_values(SHAPE_SETTINGS, own, f"{shape}.")
        return values

    def values_in_force(self) -> dict[str, object]:
        """Give the values that tell one game from another. `dig` does so only in its own mode."""
        values = self.values()
        if self.rows_to_dig is None:
            del values["dig"]
        return values

    def changes(self) -> dict[str, object]:
        """Give the values that are not the default of this rule set and mode."""
        usual = Settings.of({"rules": self.rules, "mode": self.mode}).values()
        values = self.values_in_force()
        return {name: value for name, value in values.items() if usual.get(name) != value}

    def weights(self, level: int) -> dict[str, float]:
        """Give the weight of each shape that can be dealt at this level."""
        return {
            shape: own.weight
            for shape, own in self.shapes.items()
            if own.weight and own.first_level <= level
        }

    def period(self, level: int) -> int:
        """Return the game time in which a piece falls one row at this level.

        The chooser's time and the classic lock delay go by this too, even without gravity.
        """
        if self.gravity is None:
            return SECOND
        if self.speedup is None:
            steps = min(level, _FASTEST_CURVE_LEVEL) - 1
            factor = (0.8 - 0.007 * steps) ** steps
        else:
            factor = self.speedup ** (1 - level)
        return max(_SHORTEST_PERIOD, round(self.gravity * factor * SECOND))

    def time_to_lock(self, level: int) -> int:
        """Return the game time from a piece's landing to its locking, at this level."""
        if self.lock_delay is None:
            return self.period(level)
        return round(self.lock_delay * SECOND)


def checked_values(
    table: Iterable[Setting], values: Mapping[str, object], prefix: str = ""
) -> dict[str, Any]:
    """Check those of `values` that the table names, and give them by their names in Python."""
    checked = {}
    for setting in table:
        name = prefix + setting.name
        if name in values:
            try:
                checked[setting.attribute] = setting.kind.parse(values[name])
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
    return checked


def named_values(table: Iterable[Setting], holder: object, prefix: str = "") -> dict[str, object]:
    """Give each of the table's settings that `holder` has set, by the name that users know."""
    values = {}
    for setting in table:
        value = getattr(holder, setting.attribute)
        if value is not None:
            values[prefix + setting.name] = value
    return values
