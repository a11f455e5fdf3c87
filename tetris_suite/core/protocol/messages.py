"""What the two ends say to each other. docs/protocol.md gives the meaning of each field.

Each message is a frozen dataclass, and `extended_codec` derives its line from the class: the verb
is the class's name, and each field that is not None becomes `key=value`. So a new field here is a
new field on the wire. A field without a default is one that the line must have.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from tetris_suite.core.protocol.enums import ROOM_SETTINGS, Duel, Phase, Role, Word

VERSION = 1
MAIN_ROOM = "main"

QUIZ_MOVES: tuple[str, ...] = (Word.LEFT, Word.RIGHT, Word.DOWN, Word.ROTATE)
MOVES = (*QUIZ_MOVES, Word.CCW, Word.FLIP, Word.DROP, Word.HOLD)
PICKS: tuple[str, ...] = (Word.ONE, Word.TWO, Word.THREE)
QUIZ_WORDS = QUIZ_MOVES + PICKS
CHOOSER_SEAT_WORDS = (Word.CLOSE_CHOOSER, Word.OPEN_CHOOSER)
WORDS_OF_ROLE: dict[str, tuple[str, ...]] = {
    Role.PLAYER: (
        *MOVES,
        Word.UNDO,
        Word.PAUSE,
        Word.RESUME,
        Word.RESTART,
        *CHOOSER_SEAT_WORDS,
        Word.BYE,
        Word.ROOMS,
    ),
    Role.CHOOSER: (*PICKS, Word.PAUSE, Word.RESUME, Word.BYE, Word.ROOMS),
    Role.SPECTATOR: (Word.BYE, Word.ROOMS),
}
WORDS = frozenset(Word)
MAX_TOP = 1000
"""SCORES lists at most this many games in one table."""


Cell = tuple[int, int]
"""A cell is a column and a row, both from 0, so A01 is (0, 0)."""
Shape = str
"""A shape is one of the letters OSZLJIT."""


@dataclass(frozen=True)
class Hello:
    """HELLO is a client's first line. It asks for a role, and may give a new room's settings."""

    role: Role
    version: int = VERSION
    name: str | None = None
    room: str | None = None
    password: str | None = None
    token: str | None = None
    keepalive: float | None = None
    bot: str | None = None
    reserve: bool | None = None
    pause_after: float | None = None
    board: int | None = None
    console: str | None = None
    boards: int | None = None
    duel: str | None = None
    rules: str | None = None
    mode: str | None = None
    first_to: int | None = None
    listing: bool | None = None
    admin: str | None = None
    person: str | None = None
    gateway: str | None = None
    address: str | None = None
    dig: int | None = None
    ready: bool | None = None
    new: bool | None = None
    replay: str | None = None
    at: int | None = None
    replay_board: int | None = None

    @property
    def room_settings(self) -> dict[str, object]:
        """The settings that it gives for a new room, by their names on the wire."""
        values = {name: getattr(self, name.replace("-", "_")) for name in ROOM_SETTINGS}
        return {name: value for name, value in values.items() if value is not None}

    def with_room_settings(self, values: Mapping[str, Any]) -> "Hello":
        """Return it with these settings for a new room, which have their names on the wire."""
        fields = {name.replace("-", "_"): value for name, value in values.items()}
        return replace(self, **fields)


@dataclass(frozen=True)
class Greeting:
    """A greeting is a dialect's first words. `role` is None if they name none."""

    role: Role | None


@dataclass(frozen=True)
class Command:
    """A command is one word. `n` and `offer` say which piece or which offer it is meant for."""

    word: str
    n: int | None = None
    offer: int | None = None
    repeat: int | None = None
    """1 marks a move that comes from a held key. 2 says that its last move did so too."""


@dataclass(frozen=True, kw_only=True)
class ScoresRequest:
    """SCORES asks for the stored games."""

    top: int | None = None
    """Each table lists at most this many."""
    since: int | None = None
    """Only games that were started from this Unix time are wanted."""
    best: bool | None = None
    """Only each person's best game is wanted."""
    hosting: bool | None = None
    """Only this hosting's games are wanted, even if the client may see more."""


@dataclass(frozen=True, kw_only=True)
class ReplayRequest:
    """REPLAY asks for the file of a stored game or round."""

    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class WhoRequest:
    """WHO asks who is in a room. Only the admin may ask."""

    room: str | None = None


@dataclass(frozen=True, kw_only=True)
class KickRequest:
    """KICK asks to remove an occupant by id, a person by label, or everyone who has a name."""

    name: str | None = None
    room: str | None = None
    label: str | None = None
    id: int | None = None


@dataclass(frozen=True, kw_only=True)
class CloseRequest:
    """CLOSE asks to end a room's games, and to remove everyone in it."""

    room: str | None = None


AdminRequest = WhoRequest | KickRequest | CloseRequest
StoreRequest = ScoresRequest | ReplayRequest
Request = StoreRequest | AdminRequest
"""A listing connection sends a request, and the answer ends with Done or an Error."""


@dataclass(frozen=True)
class Done:
    """DONE ends the answer to a request, with a count of what it listed or changed."""

    count: int = 0


@dataclass(frozen=True)
class Ping:
    """PING asks for a PONG with the same text, after the answers to all that was sent before."""

    text: str


@dataclass(frozen=True)
class Pong:
    """PONG answers a PING."""

    text: str


@dataclass(frozen=True)
class Error:
    """ERROR refuses something. A decoder also gives one for a stream that it cannot go on with."""

    code: str
    text: str


@dataclass(frozen=True)
class Marker:
    """The capability marker says that an engine has the extended protocol."""


@dataclass(frozen=True)
class Diff:
    """A diff is cells and their new glyphs, in the order in which they were sent."""

    records: tuple[tuple[Cell, str], ...]


@dataclass(frozen=True)
class TextLine:
    """A text line is a line of a quiz-protocol engine's own, among its diffs."""

    text: str


@dataclass(frozen=True)
class Welcome:
    """WELCOME answers HELLO, with the role that was given and the settings of the game."""

    role: Role
    width: int = 10
    height: int = 20
    version: int = VERSION
    room: str = MAIN_ROOM
    rules: str = "classic"
    token: str | None = None
    mode: str | None = None
    preview: int | None = None
    kicks: bool | None = None
    engine: str | None = None
    board: int | None = None
    boards: int | None = None
    duel: str | None = None
    first_to: int | None = None
    features: tuple[str, ...] | None = None
    lock_delay: float | None = None
    max_pps: float | None = None
    dig: int | None = None
    dealing: str | None = None

    @property
    def room_settings(self) -> dict[str, object]:
        """The settings with which a HELLO would make a room like this one."""
        values = {name: getattr(self, name.replace("-", "_")) for name in ROOM_SETTINGS}
        values |= {"boards": self.boards or 1, "duel": self.duel or Duel.NONE.value}
        return {name: value for name, value in values.items() if value is not None}


@dataclass(frozen=True)
class Piece:
    """PIECE is the falling piece: its number in the game, its shape, its cells and its rotation."""

    n: int = 0
    shape: Shape | None = None
    cells: tuple[Cell, ...] | None = None
    turn: int | None = None


@dataclass(frozen=True)
class Next:
    """NEXT is the preview: the shapes that will come, soonest first."""

    shapes: tuple[Shape, ...] = ()


@dataclass(frozen=True)
class Offer:
    """OFFER is the chooser's three shapes, and which of them (1 to 3) has been picked."""

    id: int
    shapes: tuple[Shape, ...]
    pick: int | None = None


@dataclass(frozen=True)
class Held:
    """HELD is the shape in the hold, and whether this piece may still be swapped for it."""

    shape: Shape | None = None
    ready: bool = True


@dataclass(frozen=True)
class Clear:
    """CLEAR says that piece `n` cleared lines, or scored a T-spin. Rows count from 1."""

    n: int
    rows: tuple[int, ...] = ()
    points: int | None = None
    spin: str | None = None
    combo: int | None = None
    b2b: bool | None = None
    perfect: bool | None = None


@dataclass(frozen=True)
class Status:
    """STATUS is the state of the game. Whatever the engine has not sent is None."""

    phase: str | None = None
    reason: str | None = None
    score: int | None = None
    rows: int | None = None
    level: int | None = None
    pieces: int | None = None
    period: float | None = None
    time: int | None = None
    game: int | None = None
    wait: str | None = None
    countdown: int | None = None
    paused_by: int | None = None
    pauses: int | None = None
    dig: int | None = None
    """This many rows of garbage are still to be dug out."""
    place: int | None = None


@dataclass(frozen=True)
class Seats:
    """SEATS says who sits at this board, and how many are watching."""

    player: str = ""
    chooser: str = ""
    spectators: int = 0
    player_bot: str | None = None
    chooser_bot: str | None = None
    chooser_closed: bool | None = None
    room: str | None = None
    """Only the line that announces a room's new name has this."""


@dataclass(frozen=True)
class Result:
    """RESULT has the counts of a solo game that has ended."""

    clears: tuple[int, ...] = (0, 0, 0, 0)
    """These count the singles, doubles, triples and tetrises."""
    spins: int = 0
    splits: tuple[int, ...] = ()
    """A split is the game time in milliseconds at which another ten lines were cleared."""
    keys: int | None = None
    """This counts the key presses. A held key is one."""
    faults: int | None = None
    """This many pieces were placed with more key presses than they needed."""


@dataclass(frozen=True)
class Finesse:
    """FINESSE counts the faults so far. If the last piece was one, it gives the shorter way."""

    faults: int = 0
    extra: int | None = None
    """The last piece took this many key presses too many."""
    shorter: tuple[str, ...] | None = None
    """Each step is a move's word or a WallMove, and the last is DROP."""


@dataclass(frozen=True)
class Rank:
    """RANK is a finished game's place in its score table, and its player's best there."""

    place: int
    of: int
    best: int
    best_time: int | None = None
    new_best: bool | None = None
    best_splits: tuple[int, ...] | None = None
    """These are the splits of the player's best game before this one."""


@dataclass(frozen=True)
class Saved:
    """SAVED names the replay of the game or the round that has just ended, which is now stored."""

    replay: str


@dataclass(frozen=True)
class RoomInfo:
    """ROOM describes one room, in the answer to ROOMS."""

    name: str
    player: str = ""
    chooser: str = ""
    spectators: int = 0
    phase: str = Phase.WAITING
    score: int = 0
    rows: int = 0
    level: int = 1
    boards: int | None = None
    duel: str | None = None
    first_to: int | None = None
    free: int | None = None
    players: tuple[str, ...] | None = None
    rules: str | None = None
    mode: str | None = None
    chooser_closed: bool | None = None
    reserved: tuple[str, ...] | None = None
    """These players have lost their connections, and their seats are kept for them."""
    wins: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Table:
    """TABLE starts a score table, in the answer to SCORES. `settings` is a JSON object."""

    title: str
    rules: str
    mode: str
    chooser: str
    settings: str = "{}"


@dataclass(frozen=True)
class Score:
    """SCORE is a stored game of the last TABLE. `seed` is text, as it may be negative."""

    date: str
    score: int
    rows: int
    level: int
    pieces: int
    time_ms: int
    reason: str
    seed: str
    name: str = ""
    bot: str | None = None
    replay: str | None = None
    chooser: str | None = None
    clears: tuple[int, ...] | None = None
    spins: int | None = None
    splits: tuple[int, ...] | None = None
    label: str | None = None


@dataclass(frozen=True)
class Standing:
    """STANDING counts one player's matches and rounds, in the answer to SCORES."""

    wins: int
    losses: int
    rounds_won: int
    rounds_lost: int
    rounds_drawn: int
    name: str = ""
    bot: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class Ranking:
    """RANKING starts a tournament's standings, which its relay sends in answer to SCORES."""

    title: str
    final: bool = False


@dataclass(frozen=True)
class Placing:
    """PLACING is the next team of the RANKING. `figure` is its result, in words for people."""

    rank: int
    name: str
    figure: str


@dataclass(frozen=True)
class Part:
    """PART is the next stretch of a file, in the answer to REPLAY. It may have any characters."""

    text: str = ""


@dataclass(frozen=True)
class Occupant:
    """OCCUPANT is someone in a room, in the answer to WHO. `away` means that the seat is kept."""

    id: int
    role: Role
    label: str = ""
    board: int = 1
    away: bool | None = None


@dataclass(frozen=True)
class Garbage:
    """GARBAGE says that this many rows at the bottom of the board are garbage."""

    rows: int


@dataclass(frozen=True)
class Incoming:
    """INCOMING says that this many rows of garbage are waiting to enter the board."""

    rows: int


@dataclass(frozen=True)
class Attack:
    """ATTACK says that one board has sent rows of garbage to another."""

    from_: int
    to: int
    rows: int


@dataclass(frozen=True)
class Round:
    """ROUND says that a round has ended. `winner` is a board, or 0 for a draw."""

    n: int
    winner: int
    wins: tuple[int, ...]
    final: bool = False


@dataclass(frozen=True)
class Match:
    """MATCH is the match so far. A tuple has a value for each board, over the finished rounds."""

    round: int = 0
    names: tuple[str, ...] = ()
    wins: tuple[int, ...] = ()
    rows: tuple[int, ...] = ()
    attack: tuple[int, ...] = ()
    pieces: tuple[int, ...] = ()
    times: tuple[int, ...] = ()
    winner: int | None = None
    """This board won the last finished round."""
    rematch: tuple[int, ...] | None = None
    """The players of these boards have agreed to a rematch."""
    forfeited: tuple[int, ...] | None = None
    """The players of these boards had forfeited by the end of the last finished round."""
    keys: tuple[int, ...] | None = None
    faults: tuple[int, ...] | None = None
    places: tuple[int, ...] | None = None
    """Each board came in this place in the last finished round."""


@dataclass(frozen=True)
class Offered:
    """OFFERED shows a spectator the OFFER of another board."""

    board: int
    id: int
    shapes: tuple[Shape, ...]
    pick: int | None = None


@dataclass(frozen=True)
class Rival:
    """RIVAL is another board in the room. `shape` and `cells` are its falling piece."""

    board: int
    name: str = ""
    bot: str | None = None
    chooser: str | None = None
    phase: str | None = None
    wait: str | None = None
    score: int = 0
    rows: int = 0
    level: int = 1
    wins: int = 0
    incoming: int = 0
    garbage: int = 0
    shape: Shape | None = None
    cells: tuple[Cell, ...] | None = None
    next: tuple[Shape, ...] | None = None
    held: Shape | None = None
    dig: int | None = field(default=None, kw_only=True)
    place: int | None = field(default=None, kw_only=True)
    """These two come before `stack`, which is last on the wire, and leave its position alone."""
    stack: tuple[str, ...] | None = None
    """These are the rows of locked cells, bottom first. On the wire, None means unchanged."""

    @cached_property
    def locked(self) -> Mapping[Cell, Shape]:
        """The shape in each of its locked cells."""
        cells = {}
        for y, row in enumerate(self.stack or ()):
            for x, shape in enumerate(row):
                if shape != ".":
                    cells[x, y] = shape
        return cells


ClientMessage = Hello | Greeting | Command | Request | Ping | Error
MatchMessage = Garbage | Incoming | Attack | Round | Match | Rival | Offered
BoardMessage = Piece | Next | Offer | Held | Clear | Finesse | Result | Status
GameMessage = BoardMessage | Seats | Rank | Saved | MatchMessage
Answer = Table | Score | Standing | Ranking | Placing | Part | Occupant | Done
"""An answer is one line of what an engine replies to a Request."""
EngineMessage = Marker | Diff | TextLine | Welcome | GameMessage | Answer | RoomInfo | Pong | Error
