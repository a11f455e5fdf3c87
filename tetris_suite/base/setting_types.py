"""What a setting may hold: one check for options, config files and replay headers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

_SWITCH = {"on": True, "true": True, "yes": True, "1": True}
_SWITCH |= {"off": False, "false": False, "no": False, "0": False}


class Kind(Protocol):
    """The type of a setting: checks a value, and describes the values allowed."""

    @property
    def allowed(self) -> str:
        """The values it takes, in words."""

    def parse(self, value: object) -> object:
        """The value in its proper type. Raises ValueError, saying what is allowed."""


class Setting(NamedTuple):
    name: str
    kind: Kind
    help: str

    @property
    def attribute(self) -> str:
        return self.name.replace("-", "_")


class Number(NamedTuple):
    low: float
    high: float
    whole: bool = False

    @property
    def allowed(self) -> str:
        return f"a {'whole ' if self.whole else ''}number from {self.low} to {self.high}"

    def parse(self, value: object) -> float:
        try:
            number = _number(str(value))
        except ValueError:
            raise _refusal(value, self) from None
        if not self.low <= number <= self.high or (self.whole and number != int(number)):
            raise _refusal(value, self)
        return int(number) if self.whole else float(number)


class Choice(NamedTuple):
    names: Sequence[str]

    @property
    def allowed(self) -> str:
        return "one of " + ", ".join(self.names)

    def parse(self, value: object) -> str:
        name = plain_name(str(value))
        if name not in self.names:
            raise ValueError(f"{value!r} is not {self.allowed}{did_you_mean(name, self.names)}")
        return name


class Switch:
    allowed = "on or off"

    def parse(self, value: object) -> bool:
        if (name := plain_name(str(value))) not in _SWITCH:
            raise _refusal(value, self)
        return _SWITCH[name]


class Text:
    allowed = "text in quotes"

    def parse(self, value: object) -> str:
        if type(value) not in (str, int):
            raise _refusal(value, self)
        return str(value)


def plain_name(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def nearest(name: str, names: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(name, list(names), n=1, cutoff=0.5)), None)


def did_you_mean(name: str, names: Iterable[str]) -> str:
    return f"; did you mean {other}?" if (other := nearest(name, names)) else ""


def spell(value: object) -> str:
    """A value as a user would type it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _number(text: str) -> float:
    try:
        return int(text)  # A float would round a long seed.
    except ValueError:
        return float(text)


def _refusal(value: object, kind: Kind) -> ValueError:
    return ValueError(f"{value!r} is not {kind.allowed}")
