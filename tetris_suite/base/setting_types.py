"""What a setting may hold. Options, config files and replay headers all get this one check."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

_WORDS_FOR_ON = ("on", "true", "yes", "1")
_WORDS_FOR_OFF = ("off", "false", "no", "0")


class Kind(Protocol):
    """A kind is the type of a setting. It checks a value, and describes the values allowed."""

    @property
    def allowed(self) -> str:
        """Describe the allowed values, in words that can follow "is not"."""

    def parse(self, value: object) -> object:
        """Return the value in its proper type, or raise a ValueError that says what is allowed."""


class Setting(NamedTuple):
    """A setting has one name, which is both an option and a key of the config file."""

    name: str
    kind: Kind
    help: str

    @property
    def attribute(self) -> str:
        """The name as it is spelled in Python."""
        return self.name.replace("-", "_")


class Number(NamedTuple):
    """This kind is a number from `low` to `high`, both included."""

    low: float
    high: float
    whole: bool = False

    @property
    def allowed(self) -> str:
        noun = "whole number" if self.whole else "number"
        return f"a {noun} from {self.low} to {self.high}"

    def parse(self, value: object) -> float:
        try:
            number = _number(str(value))
        except ValueError:
            raise _refusal(value, self) from None
        if not self.low <= number <= self.high:
            raise _refusal(value, self)
        if not self.whole:
            return float(number)
        if number != int(number):
            raise _refusal(value, self)
        return int(number)


class Choice(NamedTuple):
    """This kind is one of a few names, in any letter case."""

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
    """This kind is on or off, in any of the usual spellings."""

    allowed = "on or off"

    def parse(self, value: object) -> bool:
        word = plain_name(str(value))
        if word in _WORDS_FOR_ON:
            return True
        if word in _WORDS_FOR_OFF:
            return False
        raise _refusal(value, self)


class Text:
    """This kind is any text. A whole number counts, as a name such as 42 may lack its quotes."""

    allowed = "text in quotes"

    def parse(self, value: object) -> str:
        # `isinstance` would take true and false for whole numbers.
        if type(value) not in (str, int):
            raise _refusal(value, self)
        return str(value)


def plain_name(name: str) -> str:
    """Reduce a name to our spelling, so that `Lock_Delay` means `lock-delay`."""
    return name.strip().lower().replace("_", "-")


def nearest(name: str, names: Iterable[str]) -> str | None:
    """Find the one of these names that a mistyped name is most like, if any is close."""
    from difflib import get_close_matches

    matches = get_close_matches(name, list(names), n=1, cutoff=0.5)
    return matches[0] if matches else None


def did_you_mean(name: str, names: Iterable[str]) -> str:
    """Return a suggestion to end an error's message with, or "" if no name is close."""
    meant = nearest(name, names)
    if not meant:
        return ""
    return f"; did you mean {meant}?"


def spell(value: object) -> str:
    """Write a value as a user would type it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return str(value)


def _number(text: str) -> float:
    try:
        return int(text)  # A float would round a long seed.
    except ValueError:
        return float(text)


def _refusal(value: object, kind: Kind) -> ValueError:
    return ValueError(f"{value!r} is not {kind.allowed}")
