"""`tetris rooms` lists an engine's rooms, and lets its admin close one or remove someone."""

import dataclasses
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from tetris_suite.base.destination import Destination
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.names import find_name
from tetris_suite.base.setting_types import did_you_mean
from tetris_suite.base.sockets import ADMIN_PASSWORD_VARIABLE
from tetris_suite.base.tables import table
from tetris_suite.cli.option_groups import destination_options
from tetris_suite.cli.output import advice_on_errors, say
from tetris_suite.client import RoomInfo
from tetris_suite.client.room_list import RoomList
from tetris_suite.client.transport import Transport
from tetris_suite.core.protocol.enums import Feature
from tetris_suite.core.protocol.messages import CloseRequest, KickRequest
from tetris_suite.core.rules.modes import DEFAULT_MODE
from tetris_suite.screens import room_wording

_HEADINGS = ("Room", "Player", "Chooser", "Watching", "Phase", "Score", "Lines", "Level")


@click.command("rooms")
@destination_options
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
    destination: Destination,
    as_json: bool,
    kick: str | None,
    room: str | None,
    close: str | None,
) -> None:
    """Do the one thing that the options ask, which by default is to print the rooms."""
    actions = [kick is not None, close is not None, as_json]
    if actions.count(True) > 1:
        raise click.UsageError("--kick, --close and --json cannot be combined; give one.")
    if room is not None and kick is None:
        raise click.UsageError("--room is for --kick. To close a room, use --close ROOM.")
    if "" in (kick, room, close):
        raise click.UsageError("the name is empty; give one that `tetris rooms` lists.")

    if kick:
        with _as_admin(destination) as engine:
            _kick(engine, kick, room)
    elif close:
        with _as_admin(destination) as engine:
            _close(engine, close)
    elif as_json:
        rooms = [dataclasses.asdict(info) for info in _fetch(destination)]
        click.echo(json.dumps({"rooms": rooms}, indent=2))
    else:
        click.echo(_table(_fetch(destination)))


# Moderating


@contextmanager
def _as_admin(destination: Destination) -> Iterator[RoomList]:
    admin_password = os.environ.get(ADMIN_PASSWORD_VARIABLE)
    if not admin_password:
        raise TetrisError(
            f"this needs the admin password. Set {ADMIN_PASSWORD_VARIABLE} to the engine's, "
            "which `tetris host` prints."
        )
    with (
        advice_on_errors(destination),
        RoomList(Transport(destination), admin_password) as engine,
    ):
        if not engine.has(Feature.ADMIN):
            raise TetrisError(
                f"the engine at {destination.address} cannot be moderated: it lacks that "
                "feature, as another team's may."
            )
        yield engine


def _kick(engine: RoomList, name: str, room: str | None) -> None:
    removed = engine.ask(KickRequest(name=name, room=room)).total
    if removed > 1:
        say(f"Removed {name} ({removed} people of that name).")
    elif removed:
        say(f"Removed {name}.")
    else:
        raise _nobody_called(name, room, engine.fetch())


def _close(engine: RoomList, room: str) -> None:
    if not engine.ask(CloseRequest(room=room)).total:
        raise _no_room_called(room, engine.fetch())
    say(f"Closed room {room}.")


def _nobody_called(name: str, room: str | None, rooms: Sequence[RoomInfo]) -> TetrisError:
    if room and not find_name(room, [info.name for info in rooms]):
        return _no_room_called(room, rooms)
    seated = []
    for info in rooms:
        seated += [info.player, info.chooser, *(info.players or ())]
    others = [person for person in seated if person and person != name]
    place = f"in room {room}" if room else "here"
    return TetrisError(f"nobody {place} is called {name}{_hint(name, others)}")


def _no_room_called(room: str, rooms: Sequence[RoomInfo]) -> TetrisError:
    names = [info.name for info in rooms]
    return TetrisError(f"there is no room {room}{_hint(room, names)}")


def _hint(wrong_name: str, names: Iterable[str]) -> str:
    return did_you_mean(wrong_name, names) or ". `tetris rooms` lists the names."


# Listing


def _fetch(destination: Destination) -> list[RoomInfo]:
    address = destination.address
    with advice_on_errors(destination), RoomList(Transport(destination)) as engine:
        rooms = engine.fetch()
        if not engine.has_answered:
            raise TetrisError(
                f"the engine at {address} has sent nothing. The link may be stalled, or the engine "
                "another team's, with one game: join that without --room."
            )
    if not rooms:
        raise TetrisError(
            f"the engine at {address} lists no rooms: it is another team's, with one game. "
            "Join it without --room."
        )
    return rooms


def _table(rooms: Sequence[RoomInfo]) -> str:
    if any(room.boards or room.rules for room in rooms):
        return table([*_HEADINGS, "Game"], [[*_row(room), _game(room)] for room in rooms])
    return table(_HEADINGS, [_row(room) for room in rooms])


def _row(room: RoomInfo) -> list[object]:
    players = [name for name in room.players or [room.player] if name]
    players += [f"{name} (away)" for name in room.reserved or ()]
    return [
        room.name,
        ", ".join(players) or "-",
        room.chooser or "-",
        room.spectators,
        room.phase,
        room_wording.score(room) or "-",
        # A match's line has only board 1's figures.
        room.rows if room_wording.is_solo(room) else "-",
        room.level if room_wording.is_solo(room) else "-",
    ]


def _game(room: RoomInfo) -> str:
    """Describe what a room plays, as in "modern, 4 boards, 1 free"."""
    setup = []
    if room.rules:
        setup.append(room.rules)
    if room.mode and room.mode != DEFAULT_MODE.name:
        setup.append(room.mode)
    if not room.boards:
        return " ".join(setup) or "solo"

    parts = []
    if setup:
        parts.append(" ".join(setup))
    if room.duel:
        parts.append(f"duel {room.duel}")
    else:
        parts.append(f"{room.boards} boards")
    parts.append(f"{room.free or 0} free")
    return ", ".join(parts)
