"""The fixed sets of names on the wire. Another engine may send others, so compare with `==`."""

from enum import StrEnum

ROOM_SETTINGS = ("boards", "duel", "rules", "mode", "first-to")
"""What a HELLO can set in a room that it creates. It is here, as the launcher needs it, and
importing the messages would delay every start."""


class PlainEnum(StrEnum):
    """Equals its string and prints like it, as the public library promises strings."""

    def __repr__(self) -> str:
        return repr(self.value)


class Role(PlainEnum):
    PLAYER = "player"
    CHOOSER = "chooser"
    SPECTATOR = "spectator"


class Phase(PlainEnum):
    WAITING = "waiting"
    PLAYING = "playing"
    PAUSED = "paused"
    OVER = "over"


class Pause(PlainEnum):
    """Why a game is paused. Where several hold, STATUS gives the first."""

    NO_PLAYER = "no-player"
    RECONNECTED = "reconnected"
    STALLED = "stalled"
    PLAYER = "player"
    CHOOSER = "chooser"
    SPECTATOR = "spectator"


class Ending(PlainEnum):
    """Why a game is over."""

    TOP_OUT = "top-out"
    BLOCKED = "blocked"
    QUIT = "quit"
    FINISHED = "finished"
    TIME_UP = "time-up"
    STOPPED = "stopped"
    """The round was decided while this board still stood."""


class Outcome(PlainEnum):
    """How a round or a match ended for one player."""

    WON = "won"
    LOST = "lost"
    DRAW = "draw"


class Wait(PlainEnum):
    """Why a board is waiting."""

    PLAYERS = "players"
    COUNTDOWN = "countdown"
    RESUME = "resume"
    TURN = "turn"
    KNOCKED_OUT = "knocked-out"
    FORFEITED = "forfeited"


class Duel(PlainEnum):
    TURNS = "turns"
    LIVE = "live"


class Feature(PlainEnum):
    """An optional part of the protocol, which an engine that has it names in WELCOME."""

    FLIP = "flip"
    LISTING = "listing"
    BOT_PAUSE = "bot-pause"
    CLOSE_CHOOSER = "close-chooser"
    SCORES = "scores"
    ADMIN = "admin"


ROLES = tuple(Role)
SEATS = (Role.PLAYER, Role.CHOOSER)
