"""List the states of a client's connection, and the triggers that lead from one to the next.

    OPENING --> HELLO_SENT --> WELCOMED --> EXTENDED <-- REJOINING
       |                                       |            ^
       v                                       v            |
      QUIZ                                BACKING_OFF --> REOPENING

The first socket and the later ones have states of their own, because a failure means something else
in each: on the first it is an error, and on a later one it is a reason to try again.
"""

from enum import Enum, auto

from tetris_suite.client.view import Link


class ClientState(Enum):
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
    (ClientState.OPENING, Trigger.QUIZ_DATA): ClientState.QUIZ,
    (ClientState.OPENING, Trigger.MARKER): ClientState.HELLO_SENT,
    (ClientState.HELLO_SENT, Trigger.WELCOME): ClientState.WELCOMED,
    (ClientState.WELCOMED, Trigger.STATUS): ClientState.EXTENDED,
    (ClientState.EXTENDED, Trigger.LOST): ClientState.BACKING_OFF,
    (ClientState.BACKING_OFF, Trigger.RETRY): ClientState.REOPENING,
    (ClientState.REOPENING, Trigger.QUIZ_DATA): ClientState.QUIZ,
    (ClientState.REOPENING, Trigger.MARKER): ClientState.REJOINING,
    (ClientState.REOPENING, Trigger.LOST): ClientState.BACKING_OFF,
    (ClientState.REJOINING, Trigger.STATUS): ClientState.EXTENDED,
    (ClientState.REJOINING, Trigger.LOST): ClientState.BACKING_OFF,
    **{(state, Trigger.CLOSE): ClientState.CLOSED for state in ClientState},
}
"""A trigger that is not listed for a state leaves that state as it is."""

LINK_IN = {
    ClientState.OPENING: Link.CONNECTING,
    ClientState.HELLO_SENT: Link.CONNECTING,
    ClientState.WELCOMED: Link.CONNECTING,
    ClientState.QUIZ: Link.CONNECTED,
    ClientState.EXTENDED: Link.CONNECTED,
    ClientState.BACKING_OFF: Link.RECONNECTING,
    ClientState.REOPENING: Link.RECONNECTING,
    ClientState.REJOINING: Link.RECONNECTING,
    ClientState.CLOSED: Link.CLOSED,
}
"""A view shows each state as one of these."""
