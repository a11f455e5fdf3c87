"""The admin's requests: WHO, KICK and CLOSE.

A person who is removed loses their seats and stays out for the rest of the hosting. Their name also
leaves all that others can see: the score lists, a match's result, and the name of any room.
"""

import logging
import re

from tetris_suite.base.names import folded
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Role
from tetris_suite.server.engine.live_room import LiveRoom
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.room.member import Member

log = logging.getLogger(__name__)

KEPT_OUT = "The host has removed you. You cannot join these games again."
_REMOVED = "The host has removed you."
_SHORTEST_NAME_WITHIN = 3
"""A shorter one, such as `2`, is in the names of many rooms that have nothing to do with it."""
_EXAMPLES = "Send, for example: WHO room=red, KICK id=7, KICK name=ann, or CLOSE room=red"


def moderate(lobby: Lobby, request: m.AdminRequest, is_admin: bool) -> list[m.Answer | m.Error]:
    if not is_admin:
        why = "That request needs the admin password, in HELLO's admin field."
        return [m.Error("not-admin", why)]
    rooms = list(lobby.rooms.values())
    if request.room:
        rooms = [live] if (live := lobby.find(request.room)) else []
    match request:
        case m.WhoRequest() if request.room:
            lines = [line for live in rooms for line in _occupants(live)]
            return [*lines, m.Done(len(lines))]
        case m.CloseRequest() if request.room:
            for live in rooms:
                log.info("the admin closed room %s", live.room.name)
                lobby.close_room(live)
            return [m.Done(len(rooms))]
        case m.KickRequest() if request.id or request.label or request.name:
            return [m.Done(_kick(lobby, request, rooms))]
    return [m.Error("bad-request", _EXAMPLES)]


def _occupants(live: LiveRoom) -> list[m.Occupant]:
    """A duellist's two connections share a token, and are listed as the player's."""
    found: dict[object, m.Occupant] = {}
    for member in live.room.occupants:
        role, is_away = member.role or Role.PLAYER, member.role is None
        if role is Role.PLAYER or (member.token or member) not in found:
            line = m.Occupant(member.id, role, member.label, member.board, is_away or None)
            found[member.token or member] = line
    return sorted(found.values(), key=lambda line: (list(Role).index(line.role), line.id))


def _kick(lobby: Lobby, request: m.KickRequest, rooms: list[LiveRoom]) -> int:
    """Returns how many were removed, counting those who had left."""
    present = [member for live in rooms for member in live.room.occupants]
    if request.id:
        chosen = [member for member in present if member.id == request.id]
        people = {member.person.id: member.person for member in chosen}
    else:
        people = {person.id: person for person in _named(lobby, request)}
        chosen = [member for member in present if member.person.id in people]
        if request.room:
            people = {member.person.id: member.person for member in chosen}
    # Many may share the name of a nameless client, so its line goes only when that is asked for.
    to_hide = [person for person in people.values() if request.label or not person.is_anonymous]
    have_left = {person.id for person in to_hide} - {member.person.id for member in chosen}
    count = len({_who_holds(member) for member in chosen})
    count += len(have_left - lobby.hosting.removed)

    _send_away(lobby, chosen, to_hide)
    for person in to_hide:
        named_after = [live for live in lobby.rooms.values() if _is_named_after(live, person)]
        lobby.hosting.remove(person, [live.room.name for live in named_after])
        if lobby.recorder:
            lobby.recorder.note_removal(person)
        for live in named_after:
            _hide_room(lobby, live, person)
    if count:
        log.info("the admin removed %s", ", ".join(person.label for person in people.values()))
    return count


def _who_holds(member: Member) -> object:
    """Give a value that is the same for seats that are provably one person's."""
    return member.person.id if member.person.has_key else member.token or member


def _named(lobby: Lobby, request: m.KickRequest) -> list[Person]:
    """A name is everyone's who has it, unless it is a label with a number, such as `Sam (2)`."""
    hosting = lobby.hosting
    if request.label:
        return [person] if (person := hosting.labelled(request.label)) else []
    everyone, name = hosting.people.values(), folded(request.name or "")
    if (person := hosting.labelled(name)) and person.number > 1:
        return [person]
    if people := [person for person in everyone if folded(person.name) == name]:
        return people
    return [person for person in everyone if folded(f"{person.name} ({person.number})") == name]


def _send_away(lobby: Lobby, chosen: list[Member], to_hide: list[Person]) -> None:
    """Remove these members, with any other seat that is provably the same person's."""
    tokens = {member.token for member in chosen if member.token}
    keyed = {person.id for person in to_hide if person.has_key}
    hidden = {person.id for person in to_hide}
    for live in list(lobby.rooms.values()):
        members = [
            member
            for member in live.room.occupants
            if member in chosen or member.token in tokens or member.person.id in keyed
        ]
        is_for_good = not any(member.person.is_anonymous for member in members)
        why = KEPT_OUT if is_for_good else _REMOVED
        lobby.refuse_tokens(members, why)
        live.run(lambda room: room.hide_names(hidden))
        live.run(lambda room: room.remove(members, why))  # noqa: B023 (it is called at once)


def _is_named_after(live: LiveRoom, person: Person) -> bool:
    name, room_name, maker = folded(person.name), folded(live.room.name), live.maker
    if person.is_anonymous or room_name == m.MAIN_ROOM:
        return False
    if not _is_made_by(live, person):
        if maker and folded(maker.name) == name:
            return False  # It is a namesake's.
        if len(name) < _SHORTEST_NAME_WITHIN:
            return room_name == name
    no_letter_before, no_letter_after = r"(?<![^\W\d_])", r"(?![^\W\d_])"
    return bool(re.search(f"{no_letter_before}{re.escape(name)}s?{no_letter_after}", room_name))


def _is_made_by(live: LiveRoom, person: Person) -> bool:
    return live.maker is not None and live.maker.id == person.id


def _hide_room(lobby: Lobby, live: LiveRoom, person: Person) -> None:
    """Close it if it is this person's alone, and otherwise rename it."""
    room = live.room
    if _is_made_by(live, person) and not (room.seating.holders or room.expects_return):
        lobby.close_room(live)
    else:
        lobby.rename(live)
