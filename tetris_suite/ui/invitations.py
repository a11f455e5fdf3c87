"""The commands that let others join this game."""

from collections.abc import Sequence
from functools import cached_property

from tetris_suite.base import command_hints, sockets
from tetris_suite.client import View
from tetris_suite.protocol.enums import Phase, Role, Wait
from tetris_suite.ui.match_wording import seated
from tetris_suite.ui.scene import Invitation

_VERBS = {Role.PLAYER: "play", Role.CHOOSER: "choose the pieces", Role.SPECTATOR: "watch"}


class Invitations:
    """`listening` is the engine's own address, where the launcher has told us."""

    def __init__(
        self, host: str, port: int, options: Sequence[str], listening: str | None, locked: bool
    ) -> None:
        self._host = host
        self._port = port
        self._options = options
        self._listening = listening
        self._locked = locked

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self._listening and sockets.is_wildcard(self._listening):
            notes.append("Listening on all interfaces: other machines can join.")
        if self._locked:
            notes.append(f"Joining needs the password, in {sockets.PASSWORD_VARIABLE}.")
        return tuple(notes)

    def to_free_seats(self, view: View) -> tuple[Invitation, ...]:
        if view.boards > 1:
            is_open = view.status.wait == Wait.PLAYERS or view.status.phase == Phase.OVER
            roles = [Role.PLAYER] * (is_open and not all(seated(view).values())) + [Role.SPECTATOR]
        elif view.seats:
            roles = [role for role in _VERBS if not getattr(view.seats, role, "")]
        else:
            roles = [role for role in _VERBS if role != view.role or role == Role.SPECTATOR]
        if view.extended:  # The lobby offers every free seat.
            offers = {" or ".join(_VERBS[role] for role in roles): list(self._options)}
        else:
            offers = {_VERBS[role]: [f"--role={role}", *self._options] for role in roles}
        elsewhere = self._public_host
        here = self._host if self._listening or not elsewhere else None
        return tuple(
            Invitation(
                f"To {verbs}{where if elsewhere else ''}:",
                command_hints.join_command(host, self._port, options, is_far),
            )
            for host, where, is_far in (
                (elsewhere, ", from another machine", True),
                (here, ", on this machine", False),
            )
            if host
            for verbs, options in offers.items()
        )

    @cached_property
    def _public_host(self) -> str | None:
        return sockets.public_host(self._listening or self._host)
