"""This module says what a lobby shows about a room, and which of its seats can be taken."""

from tetris_suite.client import RoomInfo
from tetris_suite.core.protocol.enums import Duel, Phase, Role
from tetris_suite.core.rules.modes import DEFAULT_MODE

_DUELS: dict[str | None, str] = {Duel.LIVE: "live duel", Duel.TURNS: "duel in turns"}


def is_solo(room: RoomInfo) -> bool:
    """Say whether the room has one board. An engine without matches does not count them."""
    return (room.boards or 1) == 1


def free_boards(room: RoomInfo) -> int:
    """Return the number of players' seats that are free."""
    if room.free is not None:
        return room.free
    return 0 if room.player else 1


def has_free_chooser_seat(room: RoomInfo) -> bool:
    """Say whether someone could come and pick the pieces of board 1."""
    return not (room.chooser or room.chooser_closed or room.duel)


def is_occupied(room: RoomInfo) -> bool:
    """Say whether someone has a seat in the room, or one is kept for them."""
    has_player = room.player or any(room.players or ())
    return bool(has_player or room.chooser or room.reserved)


def usual_role(room: RoomInfo) -> Role:
    """Return the role that a newcomer most likely wants: one that the game needs, if any."""
    if free_boards(room):
        return Role.PLAYER
    if room.phase == Phase.WAITING and is_solo(room) and not room.chooser:
        return Role.CHOOSER
    return Role.SPECTATOR


def game(room: RoomInfo) -> str:
    """Return the name of the room's game, such as `modern sprint` or `classic live duel`."""
    match_kind = _DUELS.get(room.duel)
    if match_kind is None and (room.boards or 1) > 1:
        match_kind = "versus"
    mode = room.mode
    if match_kind and mode == DEFAULT_MODE.name:
        mode = None
    words = [word for word in (room.rules, mode, match_kind) if word]
    return " ".join(words) or "solo"


def players(room: RoomInfo) -> str:
    """Return the names of the room's players, with commas between them."""
    seats = room.players or (room.player,)
    return ", ".join(name for name in seats if name)


def about(room: RoomInfo) -> str:
    """Return one sentence on the room's game, and on who is in it."""
    parts = [game(room).capitalize(), room.phase]
    if players(room):
        parts.append(f"with {players(room)}, {room.score} points")
    for name in room.reserved or ():
        parts.append(f"waiting for {name} to return")
    if room.chooser:
        parts.append(f"{room.chooser} choosing")
    parts.append(f"{room.spectators} watching.")
    return ", ".join(parts)
