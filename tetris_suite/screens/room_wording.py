"""What a lobby says about a room."""

from tetris_suite.client import RoomInfo
from tetris_suite.core.protocol.enums import Duel, Phase, Role

_DUELS: dict[str | None, str] = {Duel.LIVE: "live duel", Duel.TURNS: "duel in turns"}


def free_boards(room: RoomInfo) -> int:
    return int(not room.player) if room.free is None else room.free


def has_free_chooser_seat(room: RoomInfo) -> bool:
    """At board 1."""
    return not (room.chooser or room.chooser_closed or room.duel)


def usual_role(room: RoomInfo) -> Role:
    if free_boards(room):
        return Role.PLAYER
    awaits_chooser = room.phase == Phase.WAITING and (room.boards or 1) == 1 and not room.chooser
    return Role.CHOOSER if awaits_chooser else Role.SPECTATOR


def game(room: RoomInfo) -> str:
    kind = _DUELS.get(room.duel, "versus" if (room.boards or 1) > 1 else "")
    mode = room.mode if room.mode != "marathon" or not kind else ""
    return " ".join(filter(None, [room.rules, mode, kind])) or "solo"


def is_occupied(room: RoomInfo) -> bool:
    """Someone has a seat in it, or one is kept for them."""
    return any((room.player, room.chooser, *(room.players or ()), room.reserved))


def players(room: RoomInfo) -> str:
    return ", ".join(filter(None, room.players or [room.player]))


def about(room: RoomInfo) -> str:
    parts = [game(room).capitalize(), room.phase]
    parts += [f"with {players(room)}, {room.score} points"] * bool(players(room))
    parts += [f"waiting for {name} to return" for name in room.reserved or ()]
    parts += [f"{room.chooser} choosing"] * bool(room.chooser)
    return f"{', '.join(parts)}, {room.spectators} watching."
