"""One person at a console: their connections, their keys, and the scene of their board."""

from tetris_suite.client import Client
from tetris_suite.client.view import Link, changed
from tetris_suite.core.protocol.enums import Role
from tetris_suite.screens.actions import actions_in
from tetris_suite.screens.scene import Page, Scene
from tetris_suite.screens.seat_scenes import SeatScenes
from tetris_suite.screens.wording import Wording
from tetris_suite.terminal.console.bindings import Bindings
from tetris_suite.terminal.console.invitations import Invitations
from tetris_suite.terminal.console.move_sender import MoveSender
from tetris_suite.terminal.console.panels import SHAPE_TO_COME
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.room_switcher import RoomSwitcher
from tetris_suite.terminal.console.style import Style


class Controls:
    """`clients` are a player's and a chooser's connection, or one of any role."""

    def __init__(
        self,
        clients: list[Client],
        bindings: Bindings,
        preferences: Preferences,
        style: Style,
        invitations: Invitations,
        rooms: RoomSwitcher | None = None,
    ) -> None:
        self.rooms = rooms
        self.clients = clients
        self.main = clients[0]
        self.moves = MoveSender(self.main, preferences)
        self.action_of = {key: action for action, keys in bindings.items() for key in keys}
        # A key that this terminal cannot show makes no hint.
        shown = {
            action: [key for key in keys if style.text(key) == key] or keys
            for action, keys in bindings.items()
        }
        self.wording = Wording(shown)
        self._invitations = invitations
        self._scenes = SeatScenes(self.wording)
        self.key_count = self._scenes.key_count

    @property
    def chooses(self) -> bool:
        return len(self.clients) > 1 or self.main.view.role == Role.CHOOSER

    @property
    def deadline(self) -> float | None:
        """When the scene last given will change by itself."""
        parts = self._scenes, self.rooms
        return min((part.deadline for part in parts if part and part.deadline), default=None)

    def actions(self, is_side_pane: bool) -> frozenset[str]:
        view = self.main.view
        actions = actions_in(view, self.chooses, is_side_pane)
        switches_rooms = self.rooms and view.extended and view.link == Link.CONNECTED
        return actions | {"room"} if switches_rooms else actions

    def actions_at(self, now: float, is_side_pane: bool) -> frozenset[str]:
        """A new result cannot be replaced at once. Quitting leaves it in the scrollback."""
        actions = self.actions(is_side_pane)
        is_new_result = self._scenes.result_guard.holds(self.main.view, now)
        return actions - {"restart"} if is_new_result else actions

    def pick(self, word: str) -> None:
        """The pick names its offer, so that a late one cannot pick from shapes not yet seen."""
        chooser = self.clients[-1]
        self._scenes.picks.note(view := chooser.view, word)
        chooser.send(word, offer=view.offer.id if view.offer else None)

    def scene(self, actions: frozenset[str], now: float, is_alone: bool) -> Scene:
        view = self.main.predicted
        if taken := len(self.main.view.next or ()) - len(view.next or ()):
            view = changed(view, next=(*(view.next or ()), *[SHAPE_TO_COME] * taken))
        chooser = self.clients[-1].view if self.chooses else None
        scene = self._scenes.scene(view, chooser, actions, now, is_alone)
        if scene.page:
            scene = scene._replace(page=self._invitations.added_to(scene.page, view))
        return self.rooms.apply(scene, now) if self.rooms else scene

    def help_page(self, actions: frozenset[str]) -> Page:
        view = self.main.view
        return self._invitations.added_to(self.wording.help_page(view, actions), view)
