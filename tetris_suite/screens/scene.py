"""A scene is all that one frame shows, as plain data.

The rest of this package makes scenes. The console draws them in a terminal, and the gateway sends
them to the page. Neither should decide anything by a scene's words, which may change: where they
need to know what a text means, the scene has a fact beside it, such as a notice's `kind`.
"""

from enum import StrEnum
from typing import NamedTuple

from tetris_suite.client import View
from tetris_suite.core.protocol.messages import Cell


class Hint(NamedTuple):
    """A hint names some keys, and says what they do."""

    keys: tuple[str, ...]
    meaning: str


def abbreviated(hints: tuple[Hint, ...]) -> tuple[Hint, ...]:
    """Return the hints in shorter words, for a narrow panel."""
    return tuple(Hint(keys, text.replace("counter-clockwise", "CCW")) for keys, text in hints)


Figures = tuple[tuple[str, str], ...]
"""A group of figures has a label and a value for each."""
TextTable = tuple[tuple[str, ...], ...]
"""A table has a tuple of cells for each row. The first row holds the headings."""


class NoticeKind(StrEnum):
    """A notice's kind says why it is shown, for code that must not depend on its words."""

    PLAIN = "plain"
    WAITING = "waiting"
    """The game cannot start until someone joins. A console shows this as a `Page`."""
    COUNTDOWN = "countdown"
    AWAITS_KEY = "awaits-key"
    """No game starts until the player is ready, as after a restart or for a new rival."""
    RIVALS_TURN = "rivals-turn"
    PAUSED = "paused"
    RESULT = "result"
    RECONNECTING = "reconnecting"
    STALLED = "stalled"
    CLOSED = "closed"
    """The engine closed the connection before the game was over."""
    STOPPED = "stopped"
    """The host has stopped the engine, and may start it again."""


class Notice(NamedTuple):
    """A notice is a box over the well that says what has happened, why, and what to press."""

    title: str
    lines: tuple[str, ...] = ()
    hints: tuple[Hint, ...] = ()
    number: int | None = None
    """The seconds of a countdown are drawn large."""
    table: TextTable = ()
    selected: int | None = None
    """If this is set, the hints are a menu, and the one at this index is chosen."""
    caption: str = ""
    """A result names its rules and mode here."""
    banner: str = ""
    """A result announces a new best here."""
    headline: str = ""
    """A result's main figure is repeated large, where there is room."""
    figures: tuple[Figures, ...] = ()
    kind: NoticeKind = NoticeKind.PLAIN

    @property
    def number_in_words(self) -> str:
        """A countdown says this too, on a screen that may lack the room for a large number."""
        return f"Starts in {self.number}" if self.number else ""

    @property
    def is_result(self) -> bool:
        """The notice has a result's table or figures, which are too wide for one well."""
        return bool(self.table or self.figures)


class BoardNotice(NamedTuple):
    """A board's notice says why that one board of a match is idle. It must fit a small board."""

    title: str
    line: str = ""


class PickTime(NamedTuple):
    """A chooser has this much time left to pick."""

    share: float
    """The bar is filled this far, from 0 to 1."""
    text: str
    """The seconds are given in words. The text is empty once the pick is made."""
    is_short: bool


class Invitation(NamedTuple):
    """An invitation tells someone else how to join."""

    heading: str
    command: str


class Page(NamedTuple):
    """A page is text in place of the game. Nothing is beside it, so its commands can be copied."""

    title: str
    lines: tuple[str, ...] = ()
    keys: tuple[Hint, ...] = ()
    """The page lists these keys, as help does."""
    invitations: tuple[Invitation, ...] = ()
    hints: tuple[Hint, ...] = ()
    """The foot of the page names the keys that work on the page itself."""
    link: str = ""
    """The page shows this address as a QR code."""
    link_heading: str = ""
    """With this heading, the page also writes the link out, to be copied."""


class Scene(NamedTuple):
    """A scene is one board's view, with all the words and effects that go round it."""

    view: View
    label: str
    """The label says whose console this is or, in a match, whose board."""
    keys: tuple[Hint, ...] = ()
    """The panel beside the well lists these keys."""
    hints: tuple[Hint, ...] = ()
    """The bottom line shows these few keys when it has nothing else to say."""
    pick_keys: tuple[str, ...] | None = None
    """Each offered shape is labelled with its key. With None, the offer is not shown."""
    milliseconds: int | None = None
    """The game's clock shows this time."""
    is_clock_running: bool = False
    """The time goes on from `milliseconds`, for a screen that shows fractions of a second."""
    figures: Figures = ()
    """These are shown after the score and the other counts."""
    suggestion: tuple[Cell, ...] = ()
    """The hard bot would put a piece in these cells."""
    flash: tuple[int, ...] = ()
    """The lines in these rows have just been cleared."""
    notes: tuple[str, ...] = ()
    """The most important note comes last, as a narrow window drops the first."""
    round_trip: str = ""
    notice: Notice | None = None
    """This concerns the whole room, or asks something of the person at this screen."""
    page: Page | None = None
    heading: str = ""
    """The heading gives the kind of match and its round, or a chooser's goal."""
    pick_time: PickTime | None = None
    wins: int = 0
    board_notice: BoardNotice | None = None
    place: str = ""
    """A board that is out, or whose round is decided, has a place such as `3rd`."""
    is_hit: bool = False
    """An attack has just been sent to this board."""
    others: tuple["Scene", ...] = ()
    """A match has a scene for each of its other boards."""
    needs_two_boards: bool = False
    """Two boards must be drawn at full size, as the people at this screen act on both."""
