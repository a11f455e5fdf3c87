import dataclasses
import json
import os

import click

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.names import find_name
from tetris_suite.base.setting_types import did_you_mean
from tetris_suite.base.sockets import ADMIN_PASSWORD_VARIABLE, format_address
from tetris_suite.base.tables import table
from tetris_suite.cli import options
from tetris_suite.cli.advice import advice_on_errors
from tetris_suite.cli.output import say
from tetris_suite.client import RoomInfo
from tetris_suite.client.room_list import RoomList
from tetris_suite.client.transport import Transport
from tetris_suite.core.protocol.enums import Feature
from tetris_suite.core.protocol.messages import AdminRequest, CloseRequest, KickRequest

_SEE_LIST = ". `tetris rooms` lists the names."


@click.command("rooms")
@options.address_options
@options.password_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--kick",
    metavar="NAME",
    help="Remove everyone of this name for good, or only 'Sam (1)' or 'Sam (2)'. "
    f"It needs {ADMIN_PASSWORD_VARIABLE}.",
)
@click.option("--room", metavar="ROOM", help="With --kick: only those in this room.")
@click.option("--close", metavar="ROOM", help="End a room's games, and remove everyone in it.")
def command(
    host: str,
    port: int,
    password: str | None,
    as_json: bool,
    kick: str | None,
    room: str | None,
    close: str | None,
) -> None:
    if (kick is not None) + (close is not None) + as_json > 1:
        raise click.UsageError("--kick, --close and --json cannot be combined; give one.")
    if room is not None and kick is None:
        raise click.UsageError("--room is for --kick. To close a room, use --close ROOM.")
    if "" in (kick, room, close):
        raise click.UsageError("the name is empty; give one that `tetris rooms` lists.")
    if kick or close:
        request = KickRequest(name=kick, room=room) if kick else CloseRequest(room=close)
        _moderate(host, port, password, request)
    else:
        _list(host, port, password, as_json)


def _moderate(host: str, port: int, password: str | None, request: AdminRequest) -> None:
    if not (admin := os.environ.get(ADMIN_PASSWORD_VARIABLE)):
        raise TetrisError(
            f"this needs the admin password. Set {ADMIN_PASSWORD_VARIABLE} to the engine's, "
            "which `tetris host` prints."
        )
    with advice_on_errors(host, port), RoomList(Transport(host, port), password, admin) as engine:
        if not engine.has(Feature.ADMIN):
            raise TetrisError(
                f"the engine at {format_address(host, port)} cannot be moderated: it is an older "
                "release, or another team's."
            )
        count, rooms = engine.ask(request)[1], engine.fetch()
    name = request.name if isinstance(request, KickRequest) else None
    room = request.room or ""
    if count > 1:
        say(f"Removed {name} ({count} people of that name).")
    elif count:
        say(f"Removed {name}." if name else f"Closed room {room}.")
    elif room and not find_name(room, names := [each.name for each in rooms]):
        raise TetrisError(f"there is no room {room}{did_you_mean(room, names) or _SEE_LIST}")
    else:
        people = [n for r in rooms for n in (r.player, r.chooser, *(r.players or ())) if n != name]
        hint = did_you_mean(name or "", [*filter(None, people)]) or _SEE_LIST
        raise TetrisError(f"nobody {f'in room {room}' if room else 'here'} is called {name}{hint}")


def _list(host: str, port: int, password: str | None, as_json: bool) -> None:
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
    lost = [f"{name} (away)" for name in room.reserved or ()]
    players = ", ".join(filter(None, [*(room.players or [room.player]), *lost]))
    names = players or "-", room.chooser or "-"
    return room.name, *names, room.spectators, room.phase, room.score, room.rows, room.level


def _game(room: RoomInfo) -> str:
    setup = " ".join(filter(None, (room.rules, None if room.mode == "marathon" else room.mode)))
    if not room.boards:
        return setup or "solo"
    kind = f"duel {room.duel}" if room.duel else f"{room.boards} boards"
    return ", ".join(filter(None, (setup, kind, f"{room.free or 0} free")))
