"""How much one engine lets its clients take."""

from typing import NamedTuple

from tetris_suite.base.setting_types import Number, Setting


class Limits(NamedTuple):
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


LIMIT_SETTINGS = (
    Setting("max-connections", Number(1, 1_000_000, whole=True), "Connections at once"),
    Setting("max-per-address", Number(1, 1_000_000, whole=True), "Connections from one address"),
    Setting("max-rooms", Number(1, 100_000, whole=True), "Rooms at once, counting main"),
    Setting("max-rooms-per-address", Number(1, 100_000, whole=True), "Rooms of one address"),
    Setting(
        "max-name", Number(1, 256, whole=True), "Characters in a name, a room or a bot's skill"
    ),
    Setting("max-backlog", Number(16384, 2**30, whole=True), "Bytes waiting for one client"),
    Setting("max-rate", Number(10, 10_000_000, whole=True), "Commands a second from one client"),
    Setting(
        "max-rate-per-address",
        Number(10, 10_000_000, whole=True),
        "Commands a second from one address",
    ),
    Setting("password-timeout", Number(0.1, 3600), "Seconds in which to give the password"),
    Setting("room-timeout", Number(0.1, 86400), "Seconds for which an empty room is kept"),
)
