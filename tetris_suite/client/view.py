"""A view is all that a client knows at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from tetris_suite.base.frozen import from_fields
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import GLYPHS


class Link(StrEnum):
    """A link's state is as much as a user needs to know of the connection."""

    CONNECTING = "connecting"
    CONNECTED = "connected"
    RECONNECTING = "reconnecting"
    CLOSED = "closed"


@dataclass(frozen=True, kw_only=True)
class View:
    """A view is a snapshot of the game. It never changes: each change makes a new one.

    A cell is `(column, row)`, from `(0, 0)` at the bottom left, whatever the engine's dialect. A
    shape is one of the letters `OSZLJIT`. What the engine has never sent is None. Some strings,
    such as `link` and `role`, are members of a `StrEnum`: compare them with `==`.

    >>> from tetris_suite.client import Piece
    >>> square = Piece(n=2, shape="O", cells=((0, 9), (1, 9), (0, 8), (1, 8)))
    >>> view = View(role="player", board={(0, 0): "I"}, piece=square)
    >>> view.shadow
    ((0, 2), (1, 2), (0, 1), (1, 1))

    In a match, `boards` and the fields after it are about the whole room, and the others are about
    one board. `status.phase` is `"over"` only when the whole match is.
    """

    role: str
    """`"player"`, `"chooser"` or `"spectator"`."""
    link: str = Link.CONNECTING
    """`"connecting"`, `"connected"`, `"reconnecting"` or `"closed"`."""
    extended: bool = False
    """False on a quiz-protocol engine, which takes only the quiz's seven words."""
    width: int = 10
    height: int = 20
    width_known: bool = False
    """In the quiz protocol the size is a guess, until a line clears or a whole board is sent."""
    room: str | None = None
    rules: str | None = None
    """The name of the rule set."""
    mode: str | None = None
    preview: int | None = None
    """How many coming pieces the engine shows."""
    kicks: bool | None = None
    """Whether a rotation that does not fit is tried again nearby."""
    lock_delay: float | None = None
    """The seconds for which a piece that has landed can still move."""
    max_pps: float | None = None
    """The most pieces that the board gets in a second, if there is a limit."""
    dig: int | None = None
    """How many rows of garbage the game has to clear, in the mode dig. `status.dig` are left."""
    dealing: str | None = None
    """`"uniform"` or `"seven-bag"`, if shapes that nobody picks come in one of those ways."""
    can_flip: bool = False
    """Whether the engine takes FLIP."""
    can_undo: bool = False
    """Whether the engine takes UNDO, as it does in practice."""
    can_pause_bots: bool = False
    """Whether the engine takes a spectator's PAUSE and RESUME while every player is a bot."""
    can_close_chooser: bool = False
    """Whether the engine takes this player's CLOSE-CHOOSER and OPEN-CHOOSER."""

    board: Mapping[m.Cell, str] = field(default_factory=dict)
    """The shape in each locked cell. The falling piece is not in it."""
    piece: m.Piece | None = None
    """The falling piece, or None while there is none."""
    next: tuple[str, ...] | None = None
    """The shapes of the coming pieces."""
    offer: m.Offer | None = None
    """The three shapes from which the chooser picks."""
    at_offer: tuple[Mapping[m.Cell, str], m.Piece | None] | None = None
    """The board and the piece as they were when an extended engine made the latest offer."""
    held: m.Held | None = None
    """The held shape. This is None under rules that have no hold."""
    status: m.Status = field(default_factory=m.Status)
    """The phase, the score and the other counts. `status.rows` is the lines cleared."""
    seats: m.Seats | None = None
    """Who plays, chooses and watches."""
    clear: m.Clear | None = None
    """The latest line clear. Its rows count from 1."""
    finesse: m.Finesse | None = None
    """In practice, the faults so far, and the shorter way if the last piece was one."""
    result: m.Result | None = None
    """The counts of a game on one board, once it is over."""
    rank: m.Rank | None = None
    """That game's place in its score table, once it is saved."""
    replay: str | None = None
    """The name of the replay of the game or the round that has just ended, once it is saved."""

    glyphs: Mapping[str, str] = field(default_factory=lambda: GLYPHS)
    """The engine's glyph for each shape."""
    guessed: frozenset[str] = frozenset()
    """Shapes in `next` or `offer` that are guesses, as no piece with their glyph has fallen yet."""
    messages: tuple[str, ...] = ()
    """The latest lines of text from the engine, or a note about the connection. Safe to print."""
    round_trip: float | None = None
    """The seconds that the engine takes to answer, to the nearest hundredth."""
    stalled: bool = False
    """Whether the engine's answer is overdue. Only a console and prediction watch for this."""
    stopped: bool = False
    """Whether the engine has said that its host is stopping it. This ends if it comes back."""

    boards: int = 1
    """How many boards the room has."""
    board_number: int = 1
    """Which of the room's boards this view shows, from 1."""
    duel: str | None = None
    """`"turns"` or `"live"`, if the two players pick each other's pieces."""
    first_to: int | None = None
    """How many rounds win the match."""
    rivals: Mapping[int, m.Rival] = field(default_factory=dict)
    """The other boards, by number."""
    rival_offers: Mapping[int, m.Offer] = field(default_factory=dict)
    """The latest offer at each other board that has had a chooser. Only spectators are told."""
    incoming: int = 0
    """The garbage rows that are waiting to enter this board."""
    garbage: int = 0
    """This many rows at the bottom of `board` are garbage."""
    attacks: tuple[m.Attack, ...] = ()
    """The latest few attacks in the room, oldest first."""
    round: m.Round | None = None
    """The latest round of this match that ended while we were connected."""
    match: m.Match | None = None
    """The match so far."""

    @property
    def cells(self) -> tuple[m.Cell, ...]:
        """Return the falling piece's cells. The tuple is empty while none is falling."""
        if self.piece and self.piece.cells:
            return self.piece.cells
        return ()

    @property
    def shadow(self) -> tuple[m.Cell, ...]:
        """Return the ghost piece's cells: where the falling piece would land."""
        return landed(self.cells, self.board)


def landed(cells: tuple[m.Cell, ...], board: Mapping[m.Cell, str]) -> tuple[m.Cell, ...]:
    """Return these cells as they would be after a hard drop on this board."""
    distance = min([y for _, y in cells], default=0)  # To the floor.
    for x, y in cells:
        for free_rows in range(distance):
            if (x, y - free_rows - 1) in board:
                distance = free_rows
                break
    return tuple([(x, y - distance) for x, y in cells])


def is_undone(before: m.Status, after: m.Status) -> bool:
    """Say whether a piece has been taken back between two statuses of one game."""
    return after.game == before.game and (after.pieces or 0) < (before.pieces or 0)


def changed(view: View, **changes: object) -> View:
    """Return a copy of the view with these fields changed.

    This does what `dataclasses.replace` does in under a tenth of the time, by skipping `__init__`.
    Every key waits for it.
    """
    values = vars(view) | changes
    if len(values) > len(vars(view)):
        raise TypeError(f"a View has no {min(changes.keys() - vars(view).keys())}")
    return from_fields(View, values)
