"""Connect to any Tetris engine, and get its game as a series of views.

    from tetris_suite.client import connect

    with connect("127.0.0.1", 7023, name="ann") as game:
        game.send("LEFT", "DROP")
        print(game.sync().status.score)

The names in `__all__` are the suite's whole public Python surface, which docs/reference/client.md
describes. The submodules are private.

Start reading at `blocking`, for the API, and then `connection`, which is the state machine under
it and under the gateway. Only `blocking`, `room_list` and the last row here touch a socket or a
clock.

    Protocol     connection, states, quiz_stream, liveness, listing, key_pings
    Views        view, extended_model, quiz_model, piece_tracker
    Prediction   prediction, follower, simulation
    Sockets      transport, link_bridge, link_dialling

This package may import `core.protocol`, `core.rules` and `base`. A class's bots may run on Windows,
so it must use nothing that only POSIX has.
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
    Finesse,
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
    "Finesse",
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
