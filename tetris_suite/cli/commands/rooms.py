import dataclasses
import json

import click

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.sockets import format_address
from tetris_suite.base.tables import table
from tetris_suite.cli import options
from tetris_suite.cli.advice import advice_on_errors
from tetris_suite.client import RoomInfo
from tetris_suite.client.room_list import RoomList
from tetris_suite.client.transport import Transport


@click.command("rooms")
@options.address_options
@options.password_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(host: str, port: int, password: str | None, as_json: bool) -> None:
    where = format_address(host, port)
    with advice_on_errors(host, port), RoomList(Transport(host, port), password) as room_list:
        rooms = room_list.fetch()
        if not room_list.has_answered:
            raise TetrisError(
                f"the engine at {where} has sent nothing. The link may be stalled, or the engine "
                "another team's, with one game: join that without --room."
            )
    if not rooms:
        raise TetrisError(
            f"the engine at {where} lists no rooms: it is another team's, with one game. "
            "Join it without --room."
        )
    if as_json:
        click.echo(json.dumps({"rooms": [dataclasses.asdict(room) for room in rooms]}, indent=2))
    else:
        headings = ("Room", "Player", "Chooser", "Watching", "Phase", "Score", "Lines", "Level")
        if any(room.boards or room.rules for room in rooms):
            click.echo(table((*headings, "Game"), [(*_row(room), _game(room)) for room in rooms]))
        else:
            click.echo(table(headings, [_row(room) for room in rooms]))


def _row(room: RoomInfo) -> tuple[object, ...]:
    players = ", ".join(filter(None, room.players or [room.player]))
    names = players or "-", room.chooser or "-"
    return room.name, *names, room.spectators, room.phase, room.score, room.rows, room.level


def _game(room: RoomInfo) -> str:
    setup = " ".join(filter(None, (room.rules, None if room.mode == "marathon" else room.mode)))
    if not room.boards:
        return setup or "solo"
    kind = f"duel {room.duel}" if room.duel else f"{room.boards} boards"
    return ", ".join(filter(None, (setup, kind, f"{room.free or 0} free")))
