"""The states of a client's connection, and the triggers that lead from one to the next.

    OPENING --> HELLO_SENT --> WELCOMED --> EXTENDED <-- REJOINING
       |                                       |            ^
       v                                       v            |
      QUIZ                                BACKING_OFF --> REOPENING

The first socket and the later ones have states of their own, because a failure means something else
in each: on the first it is an error, and on a later one it is a reason to try again.
"""

from enum import Enum, auto

from tetris_suite.client.view import Link


class State(Enum):
    """A state says what the client is waiting for."""

    OPENING = auto()  # The engine's first bytes, which show its protocol.
    QUIZ = auto()  # More diffs.
    HELLO_SENT = auto()  # WELCOME.
    WELCOMED = auto()  # The rest of the game, up to STATUS.
    EXTENDED = auto()  # More lines, or the time to ping.
    BACKING_OFF = auto()  # The time to connect again. There is no socket.
    REOPENING = auto()  # The first bytes on a new socket.
    REJOINING = auto()  # WELCOME and the game, on a new socket.
    CLOSED = auto()  # Nothing.


class Trigger(Enum):
    """A trigger is something that has happened to the connection."""

    QUIZ_DATA = auto()  # The first bytes were not the marker.
    MARKER = auto()
    WELCOME = auto()
    STATUS = auto()  # The game has come, whole.
    LOST = auto()  # The socket has ended, and another is worth a try.
    RETRY = auto()
    CLOSE = auto()


TRANSITIONS = {
    (State.OPENING, Trigger.QUIZ_DATA): State.QUIZ,
    (State.OPENING, Trigger.MARKER): State.HELLO_SENT,
    (State.HELLO_SENT, Trigger.WELCOME): State.WELCOMED,
    (State.WELCOMED, Trigger.STATUS): State.EXTENDED,
    (State.EXTENDED, Trigger.LOST): State.BACKING_OFF,
    (State.BACKING_OFF, Trigger.RETRY): State.REOPENING,
    (State.REOPENING, Trigger.QUIZ_DATA): State.QUIZ,
    (State.REOPENING, Trigger.MARKER): State.REJOINING,
    (State.REOPENING, Trigger.LOST): State.BACKING_OFF,
    (State.REJOINING, Trigger.STATUS): State.EXTENDED,
    (State.REJOINING, Trigger.LOST): State.BACKING_OFF,
    **{(state, Trigger.CLOSE): State.CLOSED for state in State},
}
"""A trigger that is not listed for a state leaves that state as it is."""

LINK_IN = {
    State.OPENING: Link.CONNECTING,
    State.HELLO_SENT: Link.CONNECTING,
    State.WELCOMED: Link.CONNECTING,
    State.QUIZ: Link.CONNECTED,
    State.EXTENDED: Link.CONNECTED,
    State.BACKING_OFF: Link.RECONNECTING,
    State.REOPENING: Link.RECONNECTING,
    State.REJOINING: Link.RECONNECTING,
    State.CLOSED: Link.CLOSED,
}
"""A view shows each state as one of these."""
