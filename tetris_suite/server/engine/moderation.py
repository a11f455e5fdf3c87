"""The admin lists who is in a room with WHO, removes people with KICK, and ends a room with CLOSE.

A person who is removed loses their seats and stays out for the rest of the hosting. Their name also
leaves all that others can see: the score lists, a match's result, and the name of any room.

KICK deals with both *members*, which are connections, and *people*. One person may be several
members, as a duellist is, or none, having left already. And many members may look like one person,
as all clients without a name or a key do.
"""

import logging
import re
from collections.abc import Collection, Hashable
from typing import NamedTuple

from tetris_suite.base.names import folded
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ROLES, ErrorCode, Role
from tetris_suite.server.engine.hosting import Hosting
from tetris_suite.server.engine.live_room import LiveRoom
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.room.member import Member

log = logging.getLogger(__name__)

KEPT_OUT = "The host has removed you. You cannot join these games again."
_REMOVED = "The host has removed you."
_NOT_ADMIN = m.Error(
    ErrorCode.NOT_ADMIN, "That request needs the admin password, in HELLO's admin field."
)
_INCOMPLETE = m.Error(
    ErrorCode.BAD_REQUEST,
    "Send, for example: WHO room=red, KICK id=7, KICK name=ann, or CLOSE room=red",
)
_SHORTEST_NAME_WITHIN = 3
"""A shorter name, such as `2`, is in the names of many rooms that have nothing to do with it."""
_LETTER = r"[^\W\d_]"


def answer(lobby: Lobby, request: m.AdminRequest, *, is_admin: bool) -> list[m.Answer | m.Error]:
    """Carry out a request, and return the lines of its answer."""
    if not is_admin:
        return [_NOT_ADMIN]
    rooms = _rooms_meant(lobby, request.room)
    match request:
        case m.WhoRequest() if request.room:
            occupants = _list_occupants(rooms[0]) if rooms else []
            return [*occupants, m.Done(len(occupants))]
        case m.CloseRequest() if request.room:
            for live in rooms:
                log.info("the admin closed room %s", live.room.name)
                lobby.close_room(live)
            return [m.Done(len(rooms))]
        case m.KickRequest() if request.id or request.label or request.name:
            count = _kick(lobby, request, rooms)
            return [m.Done(count)]
    return [_INCOMPLETE]


def _rooms_meant(lobby: Lobby, name: str | None) -> list[LiveRoom]:
    """Return the room of this name, if there is one. With no name, return them all."""
    if not name:
        return list(lobby.rooms.values())
    live = lobby.find(name)
    return [live] if live else []


# WHO


def _list_occupants(live: LiveRoom) -> list[m.Occupant]:
    """List who is in a room. A duellist's two connections share a token, and are listed once."""
    lines: dict[Hashable, m.Occupant] = {}
    for member in live.room.occupants:
        is_away = member.role is None
        role = member.role or Role.PLAYER  # Only a player's seat is kept.
        client = member.token or member
        if role is Role.PLAYER or client not in lines:
            lines[client] = m.Occupant(
                id=member.id,
                role=role,
                label=member.label,
                board=member.board,
                away=is_away or None,
            )
    return sorted(lines.values(), key=lambda line: (ROLES.index(line.role), line.id))


# KICK


class _KickTargets(NamedTuple):
    """A KICK means these members and these people."""

    members: list[Member]
    people: list[Person]


def _kick(lobby: Lobby, request: m.KickRequest, rooms: list[LiveRoom]) -> int:
    """Remove whoever is meant. Return how many they are, counting those who had left."""
    members, people = _find_targets(lobby.hosting, request, rooms)
    # Many clients may share the name of a nameless one, so that is hidden only if asked by label.
    to_hide = [person for person in people if request.label or not person.is_anonymous]

    present = {_proven_identity(member) for member in members}
    absent = {person.id for person in to_hide} - {member.person.id for member in members}
    count = len(present) + len(absent - lobby.hosting.removed)

    _send_away(lobby, members, to_hide)
    for person in to_hide:
        _hide_person(lobby, person)
    if count:
        log.info("the admin removed %s", ", ".join(person.label for person in people))
    return count


def _find_targets(hosting: Hosting, request: m.KickRequest, rooms: list[LiveRoom]) -> _KickTargets:
    occupants: list[Member] = []
    for live in rooms:
        occupants += live.room.occupants

    if request.id:
        members = [member for member in occupants if member.id == request.id]
        return _KickTargets(members, _people_among(members))

    people = _people_named(hosting, request)
    ids = {person.id for person in people}
    members = [member for member in occupants if member.person.id in ids]
    if request.room:  # Namesakes who are not in that room are not meant.
        return _KickTargets(members, _people_among(members))
    return _KickTargets(members, people)


def _people_among(members: list[Member]) -> list[Person]:
    by_id = {member.person.id: member.person for member in members}
    return list(by_id.values())


def _people_named(hosting: Hosting, request: m.KickRequest) -> list[Person]:
    """Return the people whom a label or a name means. A name means everyone who has it."""
    if request.label:
        person = hosting.labelled(request.label)
        return [person] if person else []

    name = folded(request.name or "")
    person = hosting.labelled(name)
    if person and person.number > 1:  # The name is a label with a number, such as `Sam (2)`.
        return [person]
    everyone = hosting.people.values()
    if namesakes := [person for person in everyone if folded(person.name) == name]:
        return namesakes
    # The first Sam's label has no number, so `Sam (1)` is the way to mean that one alone.
    return [person for person in everyone if folded(f"{person.name} ({person.number})") == name]


def _proven_identity(member: Member) -> Hashable:
    """Return a value that is the same for members who are provably one person."""
    if member.person.has_key:
        return member.person.id
    return member.token or member


def _send_away(lobby: Lobby, members: list[Member], to_hide: list[Person]) -> None:
    """Remove these members, with any other in any room who is provably the same person."""
    tokens = {member.token for member in members if member.token}
    ids_with_keys = {person.id for person in to_hide if person.has_key}
    hidden_ids = {person.id for person in to_hide}
    for live in list(lobby.rooms.values()):
        leaving = [
            member
            for member in live.room.occupants
            if member in members or member.token in tokens or member.person.id in ids_with_keys
        ]
        _remove_from_room(lobby, live, leaving, hidden_ids)


def _remove_from_room(
    lobby: Lobby, live: LiveRoom, members: list[Member], hidden_ids: Collection[str]
) -> None:
    can_come_back = any(member.person.is_anonymous for member in members)
    why = _REMOVED if can_come_back else KEPT_OUT
    lobby.refuse_tokens(members, why)
    # The names go first, as a player's removal can end a match and so send its result.
    live.run(lambda room: room.contest.hide_names(hidden_ids))
    live.run(lambda room: room.remove(members, why))


def _hide_person(lobby: Lobby, person: Person) -> None:
    """Keep a person out, and take their name off the score lists and the rooms."""
    named_after = [live for live in lobby.rooms.values() if _is_named_after(live, person)]
    lobby.hosting.remove(person, room_names=[live.room.name for live in named_after])
    if lobby.recorder:
        lobby.recorder.note_removal(person)
    for live in named_after:
        is_used_by_others = live.room.seating.holders or live.room.expects_return
        if _is_made_by(live, person) and not is_used_by_others:
            lobby.close_room(live)
        else:
            lobby.rename(live)


def _is_named_after(live: LiveRoom, person: Person) -> bool:
    name = folded(person.name)
    room_name = folded(live.room.name)
    if person.is_anonymous or room_name == m.MAIN_ROOM:
        return False
    if not _is_made_by(live, person):
        is_namesakes_room = live.maker is not None and folded(live.maker.name) == name
        if is_namesakes_room:
            return False
        if len(name) < _SHORTEST_NAME_WITHIN:
            return room_name == name
    # For Sam, this finds `sam's room`, `sams` and `sam2`, but not `same`.
    as_a_word = f"(?<!{_LETTER}){re.escape(name)}s?(?!{_LETTER})"
    return re.search(as_a_word, room_name) is not None


def _is_made_by(live: LiveRoom, person: Person) -> bool:
    return live.maker is not None and live.maker.id == person.id
