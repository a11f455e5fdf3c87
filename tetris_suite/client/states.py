"""The states of a client's connection, and the events that lead from one to the next."""

from enum import Enum, auto

from tetris_suite.client.view import Link


class State(Enum):
    """What the client is waiting for."""

    OPENING = auto()  # The engine's first bytes, which show its protocol.
    QUIZ = auto()  # More diffs.
    HELLO_SENT = auto()  # WELCOME.
    WELCOMED = auto()  # The rest of the game's state, up to STATUS.
    EXTENDED = auto()  # More lines, or the time to ping.
    BACKING_OFF = auto()  # The time to connect again. There is no socket.
    REOPENING = auto()  # The first bytes on a new socket.
    REJOINING = auto()  # WELCOME and the state, on a new socket.
    CLOSED = auto()


class Event(Enum):
    QUIZ_DATA = auto()
    MARKER = auto()
    WELCOME = auto()
    STATUS = auto()
    LOST = auto()  # And worth another try. Any other end is CLOSE.
    RETRY = auto()
    CLOSE = auto()


TRANSITIONS = {
    (State.OPENING, Event.QUIZ_DATA): State.QUIZ,
    (State.OPENING, Event.MARKER): State.HELLO_SENT,
    (State.HELLO_SENT, Event.WELCOME): State.WELCOMED,
    (State.WELCOMED, Event.STATUS): State.EXTENDED,
    (State.EXTENDED, Event.LOST): State.BACKING_OFF,
    (State.BACKING_OFF, Event.RETRY): State.REOPENING,
    (State.REOPENING, Event.QUIZ_DATA): State.QUIZ,
    (State.REOPENING, Event.MARKER): State.REJOINING,
    (State.REOPENING, Event.LOST): State.BACKING_OFF,
    (State.REJOINING, Event.STATUS): State.EXTENDED,
    (State.REJOINING, Event.LOST): State.BACKING_OFF,
    **{(state, Event.CLOSE): State.CLOSED for state in State},
}
"""An event that is not listed for a state leaves it as it is."""

LINK_IN = {
    **dict.fromkeys((State.OPENING, State.HELLO_SENT, State.WELCOMED), Link.CONNECTING),
    **dict.fromkeys((State.QUIZ, State.EXTENDED), Link.CONNECTED),
    **dict.fromkeys((State.BACKING_OFF, State.REOPENING, State.REJOINING), Link.RECONNECTING),
    State.CLOSED: Link.CLOSED,
}
