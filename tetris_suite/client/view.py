"""All that a client knows at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from tetris_suite.core.protocol import messages as m


class Link(StrEnum):
    """The state of the connection, as far as a user needs to know it."""

    CONNECTING = "connecting"
    CONNECTED = "connected"
    RECONNECTING = "reconnecting"
    CLOSED = "closed"


@dataclass(frozen=True, kw_only=True)
class View:
    """Cells are (column, row), from (0, 0) at the bottom left. What was never sent is None."""

    role: str
    link: str = Link.CONNECTING
    extended: bool = False
    """False on a quiz-protocol engine, which takes only the quiz's seven words."""
    width: int = 10
    height: int = 20
    width_known: bool = False
    """In the quiz protocol `width` is a guess, until a line clears or a whole board is sent."""
    room: str | None = None
    rules: str | None = None
    mode: str | None = None
    preview: int | None = None
    kicks: bool | None = None
    lock_delay: float | None = None
    """In seconds, if the engine has said."""
    can_flip: bool = False
    """The engine takes FLIP."""
    can_pause_bots: bool = False
    """The engine takes a spectator's PAUSE and RESUME while every player is a bot."""
    can_close_chooser: bool = False
    """The engine takes this player's CLOSE-CHOOSER and OPEN-CHOOSER."""

    board: Mapping[m.Cell, str] = field(default_factory=dict)
    """The shape letter in each filled cell, without the falling piece."""
    piece: m.Piece | None = None
    next: tuple[str, ...] | None = None
    offer: m.Offer | None = None
    at_offer: tuple[Mapping[m.Cell, str], m.Piece | None] | None = None
    """The board and the piece as they were when an extended engine made the latest offer."""
    held: m.Held | None = None
    status: m.Status = field(default_factory=m.Status)
    seats: m.Seats | None = None
    clear: m.Clear | None = None
    """The latest line clear. Its rows count from 1."""
    result: m.Result | None = None
    rank: m.Rank | None = None

    glyphs: Mapping[str, str] = field(default_factory=lambda: m.GLYPHS)
    """The engine's glyph for each shape."""
    guessed: frozenset[str] = frozenset()
    """Shapes in `next` or `offer` that are guesses, as no piece with their glyph has fallen yet."""
    messages: tuple[str, ...] = ()
    """The latest lines of text from the engine, and notes about the connection."""
    round_trip: float | None = None
    """In seconds."""
    stalled: bool = False
    """The engine's answer is overdue. Only a player's console and prediction watch for this."""

    boards: int = 1
    board_number: int = 1
    """Which of the room's boards this view shows, from 1."""
    duel: str | None = None
    first_to: int | None = None
    rivals: Mapping[int, m.Rival] = field(default_factory=dict)
    """The other boards, by number."""
    incoming: int = 0
    """The garbage rows that are waiting to enter this board."""
    garbage: int = 0
    """This many rows at the bottom of `board` are garbage."""
    attacks: tuple[m.Attack, ...] = ()
    """The latest few in the room, oldest first."""
    round: m.Round | None = None
    """The latest round of this match that ended while we were connected."""
    match: m.Match | None = None

    @property
    def cells(self) -> tuple[m.Cell, ...]:
        """The falling piece's cells; empty if none is falling."""
        return (self.piece and self.piece.cells) or ()

    @property
    def shadow(self) -> tuple[m.Cell, ...]:
        """The ghost piece: where the falling piece would land."""
        return landed(self.cells, self.board)


def landed(cells: tuple[m.Cell, ...], board: Mapping[m.Cell, str]) -> tuple[m.Cell, ...]:
    fall = min([y for _, y in cells], default=0)
    for x, y in cells:
        for step in range(fall):
            if (x, y - step - 1) in board:
                fall = step
                break
    return tuple([(x, y - fall) for x, y in cells])


def changed(view: View, **changes: object) -> View:
    """As `dataclasses.replace`, in under a tenth of the time: every key waits for this."""
    twin, values = object.__new__(View), vars(view) | changes
    if len(values) > len(vars(view)):
        raise TypeError(f"a View has no {min(changes.keys() - vars(view).keys())}")
    object.__setattr__(twin, "__dict__", values)
    return twin
