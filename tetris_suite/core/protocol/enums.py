"""The fixed sets of names on the wire.

Each member is a string, and equals its name on the wire. Another team's engine may send a name that
is not listed here, so a message's field holds a plain string: compare it with `==`, not `is`.

This module imports nothing of the suite. Commands need these names as they start, and importing
the message classes would delay them.
"""

from enum import StrEnum


class Role(StrEnum):
    """A role is what a client does in a room."""

    PLAYER = "player"
    CHOOSER = "chooser"
    SPECTATOR = "spectator"


ROLES = tuple(Role)
SEATS = (Role.PLAYER, Role.CHOOSER)
"""These are the roles of which a board has only one."""


class Word(StrEnum):
    """A word is a command that a client can send. The first seven are the quiz protocol's."""

    LEFT = "LEFT"
    RIGHT = "RIGHT"
    DOWN = "DOWN"
    ROTATE = "ROTATE"
    ONE = "ONE"
    TWO = "TWO"
    THREE = "THREE"
    CCW = "CCW"
    FLIP = "FLIP"
    DROP = "DROP"
    HOLD = "HOLD"
    UNDO = "UNDO"
    PAUSE = "PAUSE"
    RESUME = "RESUME"
    RESTART = "RESTART"
    CLOSE_CHOOSER = "CLOSE-CHOOSER"
    OPEN_CHOOSER = "OPEN-CHOOSER"
    BYE = "BYE"
    ROOMS = "ROOMS"


class Rules(StrEnum):
    """These are the names of the rule sets. `core.rules.rule_sets` has what each one means."""

    CLASSIC = "classic"
    MODERN = "modern"


class Phase(StrEnum):
    """A board's game is always in one of these phases."""

    WAITING = "waiting"
    PLAYING = "playing"
    PAUSED = "paused"
    OVER = "over"


class Pause(StrEnum):
    """These are the reasons for a pause. Where several hold, STATUS gives the first."""

    NO_PLAYER = "no-player"
    RECONNECTED = "reconnected"
    STALLED = "stalled"
    PLAYER = "player"
    CHOOSER = "chooser"
    SPECTATOR = "spectator"


class Ending(StrEnum):
    """These are the reasons for which a game is over."""

    TOP_OUT = "top-out"
    BLOCKED = "blocked"
    QUIT = "quit"
    FINISHED = "finished"
    TIME_UP = "time-up"
    STOPPED = "stopped"
    """The round was decided while this board still stood."""


class Outcome(StrEnum):
    """An outcome is how a round or a match ended for one player."""

    WON = "won"
    LOST = "lost"
    DRAW = "draw"


class Wait(StrEnum):
    """These are the reasons for which a board waits."""

    PLAYERS = "players"
    COUNTDOWN = "countdown"
    RESUME = "resume"
    TURN = "turn"
    KNOCKED_OUT = "knocked-out"
    FORFEITED = "forfeited"
    KEY = "key"
    """The player has said that they are not ready, and has yet to send RESUME."""


OUT_WAITS = (Wait.KNOCKED_OUT, Wait.FORFEITED)
"""A board that waits for one of these reasons is out, while the others play on."""


class WallMove(StrEnum):
    """In a shorter way to place a piece, these stand for holding a key until the piece stops."""

    LEFT = "WALL-LEFT"
    RIGHT = "WALL-RIGHT"


class Spin(StrEnum):
    """These are the kinds of T-spin."""

    MINI = "mini"
    FULL = "full"


class Dealing(StrEnum):
    """A dealing is how shapes come while nobody picks them."""

    UNIFORM = "uniform"
    """Each shape is drawn afresh, and all seven are equally likely."""
    SEVEN_BAG = "seven-bag"
    """Each seven pieces, from the first of a game, have every shape once."""


class Duel(StrEnum):
    """In a duel, each of two players picks the other's pieces."""

    TURNS = "turns"
    LIVE = "live"
    NONE = "none"
    """A setting or a HELLO says this for a room without a duel. The engine's lines leave it out."""


class Feature(StrEnum):
    """A feature is an optional part of the protocol. An engine names its own in WELCOME."""

    FLIP = "flip"
    LISTING = "listing"
    BOT_PAUSE = "bot-pause"
    CLOSE_CHOOSER = "close-chooser"
    UNDO = "undo"
    SCORES = "scores"
    REPLAYS = "replays"
    PLAY_ON = "play-on"
    ADMIN = "admin"


class ErrorCode(StrEnum):
    """An ERROR line starts with one of these codes. docs/protocol.md gives each one's cause."""

    SEAT_TAKEN = "seat-taken"
    BAD_HELLO = "bad-hello"
    BAD_PASSWORD = "bad-password"
    BAD_ADMIN = "bad-admin"
    REMOVED = "removed"
    FULL = "full"
    TOO_LONG = "too-long"
    NOT_HTTP = "not-http"
    WRONG_SEAT = "wrong-seat"
    NO_PAUSES = "no-pauses"
    NOT_ADMIN = "not-admin"
    BAD_REQUEST = "bad-request"
    NO_SCORES = "no-scores"
    NO_REPLAY = "no-replay"
    ROOM_EXISTS = "room-exists"
    DAMAGED = "damaged"
    STOPPED = "stopped"
    BAD_ROOM = "bad-room"
    """No engine sends this or the next. Our decoder gives them for a line that it cannot read."""
    BAD_WELCOME = "bad-welcome"


ROOM_SETTINGS = ("boards", "duel", "rules", "mode", "dig", "first-to")
"""A HELLO can give these settings for a room that it creates."""

# The quiz draws each shape with a glyph of its own, and an empty cell with a blank.
GLYPHS = {"O": "#", "S": "@", "Z": "%", "L": "*", "J": "&", "I": "+", "T": "$"}
BLANK = " "
