"""The numbers of a game, with their defaults and ranges."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from tetris_suite.base.setting_types import Choice, Number, Setting, Switch
from tetris_suite.core.rules.modes import MODES
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.shapes import SHAPES

SECOND = 1_000_000
"""Game time is whole microseconds."""
_SHORTEST_PERIOD = 1000
_FASTEST_CURVE_LEVEL = 20


class _Letters:
    allowed = f"a run of the letters {''.join(SHAPES)}, such as JTO"

    def parse(self, value: object) -> str:
        letters = re.sub(r"[\s,]", "", str(value)).upper()
        if not letters or not set(letters) <= set(SHAPES):
            raise ValueError(f"{value!r} is not {self.allowed}")
        return letters


GAME_SETTINGS = (
    Setting("rules", Choice(tuple(RULE_SETS)), "The rule set"),
    Setting("mode", Choice(tuple(MODES)), "Endless, 40 lines against the clock, or two minutes"),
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


class ShapeSettings(NamedTuple):
    weight: float = 1.0
    score_factor: float = 1.0
    first_level: int = 1


class Settings(NamedTuple):
    rules: str = "classic"
    mode: str = "marathon"
    width: int = 10
    height: int = 20
    gravity: float = 1.0
    lock_delay: float | None = None
    """None is one period."""
    speedup: float | None = 1.3
    """None is the modern curve."""
    level: int = 1
    rows_per_level: int = 10
    preview: int = 1
    kicks: bool = False
    pieces: str | None = None
    max_pps: float | None = None
    shapes: Mapping[str, ShapeSettings] = dict.fromkeys(SHAPES, ShapeSettings())

    @classmethod
    def of(cls, values: Mapping[str, object]) -> "Settings":
        """Settings from names such as `width` and `T.weight`, over the rule set's defaults.

        Raises ValueError for a name or a value that is wrong.
        """
        left = dict(values)

        def take(table: tuple[Setting, ...], prefix: str = "") -> dict[str, Any]:
            return {
                setting.attribute: parsed(setting, name, left.pop(name))
                for setting in table
                if (name := prefix + setting.name) in left
            }

        given = take(GAME_SETTINGS)
        shapes = {shape: ShapeSettings(**take(SHAPE_SETTINGS, f"{shape}.")) for shape in SHAPES}
        if left:
            raise ValueError(f"{next(iter(left))} is not a setting")
        defaults = RULE_SETS[given.get("rules", "classic")].defaults
        settings = cls(**{**defaults, **given, "shapes": shapes})
        if not settings.weights(settings.level):
            raise ValueError(
                f"no shape can fall at level {settings.level}; give one a weight above 0 "
                f"and a first-level of {settings.level} at most"
            )
        return settings

    def values(self) -> dict[str, object]:
        """The inverse of `of`. It leaves out what is unset."""
        values = {setting.name: getattr(self, setting.attribute) for setting in GAME_SETTINGS}
        for shape, own in self.shapes.items():
            values |= {f"{shape}.{s.name}": getattr(own, s.attribute) for s in SHAPE_SETTINGS}
        return {name: value for name, value in values.items() if value is not None}

    def changes(self) -> dict[str, object]:
        """The values that are not the default of this rule set and mode."""
        usual = Settings.of({"rules": self.rules, "mode": self.mode}).values()
        return {name: value for name, value in self.values().items() if usual.get(name) != value}

    def weights(self, level: int) -> dict[str, float]:
        """The shapes that can be dealt at this level."""
        return {
            shape: own.weight
            for shape, own in self.shapes.items()
            if own.weight and own.first_level <= level
        }

    def period(self, level: int) -> int:
        if self.speedup is None:
            steps = min(level, _FASTEST_CURVE_LEVEL) - 1
            factor = (0.8 - 0.007 * steps) ** steps
        else:
            factor = self.speedup ** (1 - level)
        return max(_SHORTEST_PERIOD, round(self.gravity * factor * SECOND))

    def time_to_lock(self, level: int) -> int:
        return self.period(level) if self.lock_delay is None else round(self.lock_delay * SECOND)


def parsed(setting: Setting, name: str, value: object) -> object:
    try:
        return setting.kind.parse(value)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
