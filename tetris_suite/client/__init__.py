"""A connection to any Tetris engine, as a stream of views. See docs/client.md.

The names in `__all__` are the suite's whole public Python surface; the submodules are private.
"""

from tetris_suite.client.blocking import Client, connect
from tetris_suite.client.errors import (
    ClientError,
    ConnectionLostError,
    RefusedError,
    UnreachableError,
)
from tetris_suite.client.view import View
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.messages import (
    Attack,
    Clear,
    Held,
    Match,
    Offer,
    Piece,
    Rank,
    Result,
    Rival,
    RoomInfo,
    Round,
    Seats,
    Status,
)

__all__ = [
    "Attack",
    "Clear",
    "Client",
    "ClientError",
    "ConnectionLostError",
    "Dialect",
    "Held",
    "Match",
    "Offer",
    "Piece",
    "Rank",
    "RefusedError",
    "Result",
    "Rival",
    "RoomInfo",
    "Round",
    "Seats",
    "Status",
    "UnreachableError",
    "View",
    "connect",
]
