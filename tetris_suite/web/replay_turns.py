"""What the gateway and the process that plays the replays say to each other.

They take turns. The gateway says what every page that has a replay open wants, and the process
answers with each page's next message. Both import this module, so it imports neither side.
"""

import time
from enum import StrEnum
from typing import NamedTuple


class Command(StrEnum):
    """Each button under a replay has a command."""

    PAUSE = "pause"
    """This also plays on, or plays again from the end."""
    STOP = "stop"
    """This only pauses, as the visitor has taken over in another tab."""
    BACK = "back"
    FORWARD = "forward"
    SLOWER = "slower"
    FASTER = "faster"
    PREVIOUS_PIECE = "previous-piece"
    NEXT_PIECE = "next-piece"
    WORST = "worst"
    FAULT = "fault"


class Control(NamedTuple):
    """A control does one of three things: a command, a seek, or the choice of a board."""

    command: Command | None = None
    milliseconds: int | None = None
    board: int | None = None


class ReplayFile(NamedTuple):
    """A replay's file has come from the engine."""

    text: str
    may_take_over: bool
    """That engine can start a game of practice from any moment of it."""


class Wish(NamedTuple):
    """A wish is what one page wants of a turn."""

    file: ReplayFile | None
    """The file comes with the page's first wish only."""
    controls: tuple[Control, ...]
    is_behind: bool
    """The page has yet to receive its last message, so it should not be sent another."""


class Turn(NamedTuple):
    """A turn has something for some of the pages, by their numbers."""

    messages: dict[int, str]
    """These are in JSON already."""
    endings: dict[int, str]
    """Each of these replays has been closed, for this reason."""
    wait: float
    """The next turn is due in this many seconds, unless a page wants something sooner."""


def take_turn(wishes: dict[int, Wish]) -> Turn:
    """Serve these pages, and forget any others. Only the thinker's process calls this."""
    from tetris_suite.web.replay_frames import PLAYER

    return PLAYER.take_turn(wishes, time.monotonic)
