"""Whether quitting would end a game for other people."""

from tetris_suite.client import Client, ClientError
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Phase, Role, Wait


def cost_of_quitting(client: Client, is_host: bool) -> str | None:
    """In words, or None if it harms nobody else. The host's engine ends with its console."""
    if is_host and _others_play_elsewhere(client):
        return "You are the host: the games in other rooms will end too."
    view = client.view
    status, seats = view.status, view.seats
    if not seats or view.link != Link.CONNECTED or status.phase == Phase.OVER:
        return None
    people = [rival.name and not rival.bot for rival in view.rivals.values()]
    if view.role != Role.PLAYER:
        people.append(seats.player and not seats.player_bot)
    if view.role != Role.CHOOSER and not view.duel:
        people.append(seats.chooser and not seats.chooser_bot)
    if not any(people):
        return None
    if is_host:
        return "You are the host: the game will end for everyone."
    is_in_game = status.phase != Phase.WAITING or status.wait not in (
        None,
        Wait.PLAYERS,
        Wait.FORFEITED,
    )
    is_first_countdown = view.match and view.match.winner is None and status.wait == Wait.COUNTDOWN
    if view.role != Role.PLAYER or not is_in_game or is_first_countdown:
        return None
    return "You will lose the match." if view.boards > 1 else "The chooser's game will end too."


def _others_play_elsewhere(client: Client) -> bool:
    try:
        rooms = client.rooms() if client.view.link == Link.CONNECTED else []
    except ClientError:
        return False
    running = (Phase.PLAYING, Phase.PAUSED)
    others = (room for room in rooms if room.name != client.view.room and room.phase in running)
    return any(room.player or any(room.players or ()) for room in others)
