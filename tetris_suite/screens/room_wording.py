"""This module says what a lobby shows about a room, and which of its seats can be taken."""

from tetris_suite.client import RoomInfo
from tetris_suite.core.protocol.enums import Duel, Phase, Role
from tetris_suite.core.rules.match_settings import MAX_BOARDS
from tetris_suite.core.rules.modes import DEFAULT_MODE
from tetris_suite.screens.stats import counted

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
    """Say whether someone could come and pick pieces."""
    if is_solo(room):
        return _is_first_chooser_seat_free(room)
    return bool(boards_to_choose_for(room))


def boards_to_choose_for(room: RoomInfo) -> dict[int, str]:
    """Name the boards of a match between which a chooser has to decide. A solo room has none.

    A room's line says nothing of the choosers' seats but board 1's, so the others count as free.
    """
    if is_solo(room) or room.duel:
        return {}
    names = dict(enumerate(room.players or (), start=1))
    first = 1 if _is_first_chooser_seat_free(room) else 2
    last = min(room.boards or 1, MAX_BOARDS)
    return {board: names.get(board) or f"board {board}" for board in range(first, last + 1)}


def _is_first_chooser_seat_free(room: RoomInfo) -> bool:
    return not (room.chooser or room.chooser_closed)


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


def score(room: RoomInfo) -> str:
    """Return a solo game's score, or a match's wins, such as `2-1`. A match may have none yet."""
    if is_solo(room):
        return str(room.score)
    if room.phase == Phase.WAITING:
        return ""
    return "-".join(map(str, room.wins or ()))


def _players_and_figures(room: RoomInfo) -> str:
    if is_solo(room):
        return f"{players(room)}, {counted(room.score, 'point')}"
    if not score(room):
        return players(room)
    seats = zip(room.players or (), room.wins or (), strict=False)
    return ", ".join(f"{name} ({counted(wins, 'win')})" for name, wins in seats if name)


def _chooser_at_work(room: RoomInfo) -> str:
    if is_solo(room):
        return f"{room.chooser} choosing"
    return f"{room.chooser} choosing for {room.player or 'board 1'}"


def about(room: RoomInfo) -> str:
    """Return one sentence on the room's game, and on who is in it."""
    parts = [game(room).capitalize(), room.phase]
    if players(room):
        parts.append(f"with {_players_and_figures(room)}")
    if not is_solo(room) and free_boards(room):
        parts.append(f"{counted(free_boards(room), 'seat')} free")
    for name in room.reserved or ():
        parts.append(f"waiting for {name} to return")
    if room.chooser and not room.duel:  # In a duel that is just the other player.
        parts.append(_chooser_at_work(room))
    parts.append(f"{room.spectators} watching.")
    return ", ".join(parts)
