"""All that one frame shows."""

from typing import NamedTuple

from tetris_suite.client import View


class Hint(NamedTuple):
    """Keys, and what they do."""

    keys: tuple[str, ...]
    meaning: str


def abbreviated(hints: tuple[Hint, ...]) -> tuple[Hint, ...]:
    return tuple(Hint(keys, text.replace("counter-clockwise", "CCW")) for keys, text in hints)


Figures = tuple[tuple[str, str], ...]
"""Labels and their values."""


class Notice(NamedTuple):
    """A box over the well: what has happened, why, and what to press."""

    title: str
    lines: tuple[str, ...] = ()
    hints: tuple[Hint, ...] = ()
    number: int | None = None
    """Drawn large."""
    table: tuple[tuple[str, ...], ...] = ()
    selected: int | None = None
    """The hints are a menu, and this one is chosen."""
    caption: str = ""
    banner: str = ""
    headline: str = ""
    """A figure that is repeated large, where there is room."""
    figures: tuple[Figures, ...] = ()

    @property
    def is_result(self) -> bool:
        """It is too wide for one well."""
        return bool(self.table or self.figures)


class PickTime(NamedTuple):
    """The time left to pick: as a share of what there was, and in words. No words: picked."""

    share: float
    text: str
    is_short: bool


class Invitation(NamedTuple):
    heading: str
    command: str


class Page(NamedTuple):
    """Text in place of the game, with nothing beside it, so that its commands can be copied."""

    title: str
    lines: tuple[str, ...] = ()
    keys: tuple[Hint, ...] = ()
    invitations: tuple[Invitation, ...] = ()
    hints: tuple[Hint, ...] = ()
    link: str = ""
    """For a QR code."""


class Scene(NamedTuple):
    view: View
    label: str
    """Whose console this is; in a match, whose board."""
    keys: tuple[Hint, ...] = ()
    hints: tuple[Hint, ...] = ()
    """The few keys that the bottom line shows when it has nothing else to say."""
    pick_keys: tuple[str, ...] | None = None
    """None if the offers are not shown."""
    milliseconds: int | None = None
    flash: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    round_trip: str = ""
    notice: Notice | None = None
    page: Page | None = None
    heading: str = ""
    pick_time: PickTime | None = None
    wins: int = 0
    is_hit: bool = False
    """An attack has just been sent to this board."""
    others: tuple["Scene", ...] = ()
    """The other boards of a match."""
    needs_two_boards: bool = False
    """At full size."""
