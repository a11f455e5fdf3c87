"""The limits say how much one engine lets its clients take.

Each limit is an option of `tetris engine`. The commands import this module as they start, so it
must stay free of the engine's heavier imports.
"""

from typing import NamedTuple

from tetris_suite.base.setting_types import Number, Setting


class Limits(NamedTuple):
    """An engine has these limits and defaults. `LIMIT_SETTINGS` says what each one means."""

    max_connections: int = 5000
    # A class behind one router, or one ssh tunnel, is a single address.
    max_per_address: int = 2000
    max_rooms: int = 500
    max_rooms_per_address: int = 300
    max_name: int = 64
    max_backlog: int = 256 * 1024
    max_rate: int = 5000
    max_rate_per_address: int = 20_000
    password_timeout: float = 10
    room_timeout: float = 300


_CONNECTIONS = Number(1, 1_000_000, whole=True)
_ROOMS = Number(1, 100_000, whole=True)
_CHARACTERS = Number(1, 256, whole=True)
_BYTES = Number(16384, 2**30, whole=True)
_RATE = Number(10, 10_000_000, whole=True)

LIMIT_SETTINGS = (
    Setting("max-connections", _CONNECTIONS, "Connections at once"),
    Setting("max-per-address", _CONNECTIONS, "Connections from one address"),
    Setting("max-rooms", _ROOMS, "Rooms at once, counting main"),
    Setting("max-rooms-per-address", _ROOMS, "Rooms of one address"),
    Setting("max-name", _CHARACTERS, "Characters in a name, a room or a bot's skill"),
    Setting("max-backlog", _BYTES, "Bytes waiting for one client"),
    Setting("max-rate", _RATE, "Commands a second from one client"),
    Setting("max-rate-per-address", _RATE, "Commands a second from one address"),
    Setting("password-timeout", Number(0.1, 3600), "Seconds in which to give the password"),
    Setting("room-timeout", Number(0.1, 86400), "Seconds for which an empty room is kept"),
)
