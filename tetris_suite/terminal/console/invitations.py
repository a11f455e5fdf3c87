"""The commands and the link that let others join this game."""

from collections.abc import Sequence
from functools import cached_property

from tetris_suite.base import command_hints, sockets
from tetris_suite.client import View
from tetris_suite.core.protocol.enums import Phase, Role, Wait
from tetris_suite.screens.links import invitation_link
from tetris_suite.screens.match_wording import seated
from tetris_suite.screens.scene import Invitation, Page

_VERBS = {Role.PLAYER: "play", Role.CHOOSER: "choose the pieces", Role.SPECTATOR: "watch"}


class Invitations:
    """The launcher tells us `listening`, the engine's own address, and `web`, the gateway's URL."""

    def __init__(
        self,
        host: str,
        port: int,
        options: Sequence[str],
        listening: str | None = None,
        password: str | None = None,
        web: str | None = None,
    ) -> None:
        self._host = host
        self._port = port
        self._options = options
        self._listening = listening
        self._password = password
        self._web = web

    def added_to(self, page: Page, view: View) -> Page:
        in_browser = [Invitation("From a phone or a browser:", self._web)] if self._web else []
        return page._replace(
            lines=page.lines + self._notes,
            invitations=(*in_browser, *self._to_free_seats(view)),
            link=invitation_link(self._web, self._password) if self._web else "",
        )

    @cached_property
    def _notes(self) -> tuple[str, ...]:
        notes = []
        if self._listening and sockets.is_wildcard(self._listening):
            notes.append("Listening on all interfaces: other machines can join.")
            notes += sockets.other_hosts_note(self._listening)
        if self._password:
            notes.append(f"Joining needs the password, in {sockets.PASSWORD_VARIABLE}.")
        return tuple(notes)

    def _to_free_seats(self, view: View) -> tuple[Invitation, ...]:
        if view.boards > 1:
            is_open = view.status.wait == Wait.PLAYERS or view.status.phase == Phase.OVER
            roles = [Role.PLAYER] * (is_open and not all(seated(view).values())) + [Role.SPECTATOR]
        elif view.seats:
            roles = [role for role in _VERBS if not getattr(view.seats, role, "")]
            roles = [r for r in roles if not (r is Role.CHOOSER and view.seats.chooser_closed)]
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
