"""Keep one person's connections and keys, and make the scene of their board."""

from tetris_suite.client import Client, View
from tetris_suite.client.view import Link, changed
from tetris_suite.core.protocol.enums import Role
from tetris_suite.screens.actions import KeyAction, actions_in
from tetris_suite.screens.result_wording import is_unfinished_race
from tetris_suite.screens.scene import Page, Scene
from tetris_suite.screens.seat_scenes import SeatScenes
from tetris_suite.screens.wording import Wording
from tetris_suite.terminal.console.bindings import Bindings
from tetris_suite.terminal.console.hint_asker import HintAsker
from tetris_suite.terminal.console.invitations import Invitations
from tetris_suite.terminal.console.move_sender import MoveSender
from tetris_suite.terminal.console.panels import SHAPE_TO_COME
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.prepared_moves import PreparedMoves
from tetris_suite.terminal.console.room_switcher import RoomSwitcher
from tetris_suite.terminal.console.style import Style


class Controls:
    """Controls are all that a console keeps for one person.

    `clients` are one connection of any role, or a player's and then a chooser's. `rooms` is for a
    spectator who may go from room to room.
    """

    def __init__(
        self,
        clients: list[Client],
        bindings: Bindings,
        preferences: Preferences,
        style: Style,
        invitations: Invitations,
        rooms: RoomSwitcher | None = None,
    ) -> None:
        self.clients = clients
        self.main = clients[0]
        self.rooms = rooms
        self.moves = MoveSender(self.main, preferences)
        self.prepared_moves = PreparedMoves(self.main)
        self.action_of = {key: action for action, keys in bindings.items() for key in keys}
        self.wording = Wording(_showable(bindings, style))
        self._invitations = invitations
        self._scenes = SeatScenes(self.wording)
        self._style = style
        for action, keys in bindings.items():
            for key in keys[:1]:
                self.note_key(action, key)
        self.hints = HintAsker(self._scenes.hint)

    @property
    def chooses(self) -> bool:
        """Say whether this person has a chooser's seat, perhaps as a second one."""
        return len(self.clients) > 1 or self.main.view.role == Role.CHOOSER

    @property
    def deadline(self) -> float | None:
        """Say when the scene last given will change by itself."""
        of_rooms = self.rooms.deadline if self.rooms else None
        return earliest(self._scenes.deadline, self._invitations.deadline, of_rooms)

    def actions(self, *, is_side_pane: bool = False) -> frozenset[str]:
        """Return the actions that the game offers this person."""
        view = self.main.view
        actions = actions_in(view, chooses=self.chooses, is_side_pane=is_side_pane)
        if self.rooms and view.extended and view.link == Link.CONNECTED:
            return actions | {KeyAction.ROOM}
        return actions

    def actions_at(self, now: float, *, is_side_pane: bool = False) -> frozenset[str]:
        """Return those actions, less any that would replace a result not yet seen.

        Quitting needs no such guard, as it leaves the result in the scrollback. Nor does a race
        that was not finished, whose player wants only to try again.
        """
        actions = self.actions(is_side_pane=is_side_pane)
        view = self.main.view
        is_lost_race = view.boards == 1 and is_unfinished_race(view)
        if self._scenes.result_guard.holds(view, now) and not is_lost_race:
            return actions - {KeyAction.RESTART, KeyAction.BOARD}
        return actions

    def note_key(self, action: str, key: str) -> None:
        """Note which of an action's keys this person uses, so that advice can name that one."""
        self._scenes.key_names[action] = self._style.text(self._style.key(key))

    def pick(self, word: str) -> None:
        """Send a pick. It names its offer, so that a late one cannot pick an unseen shape."""
        chooser = self.clients[-1]
        view = chooser.view
        self._scenes.picks.note(view, word)
        offer_id = view.offer.id if view.offer else None
        chooser.send(word, offer=offer_id)

    def scene(self, actions: frozenset[str], now: float, *, is_alone: bool = True) -> Scene:
        """Return the scene of this person's board. `is_alone`: no rival shares the keyboard."""
        view = self._predicted_view()
        chooser = self.clients[-1].view if self.chooses else None
        scene = self._scenes.scene(view, chooser, actions, now, is_alone=is_alone)
        scene = self._invitations.apply(scene, now)
        if self.rooms:
            scene = self.rooms.apply(scene, now)
        return scene

    def help_page(self, actions: frozenset[str]) -> Page:
        """Return the page that lists this person's keys, and how others can join."""
        view = self.main.view
        return self._invitations.added_to(self.wording.help_page(view, actions), view)

    def _predicted_view(self) -> View:
        """Return the predicted view, with its preview kept at full length so that nothing jumps."""
        view = self.main.predicted
        shapes = view.next or ()
        missing = len(self.main.view.next or ()) - len(shapes)
        if missing:
            return changed(view, next=shapes + (SHAPE_TO_COME,) * missing)
        return view


def earliest(*times: float | None) -> float | None:
    """Return the earliest of the times that are not None."""
    return min((time for time in times if time is not None), default=None)


def _showable(bindings: Bindings, style: Style) -> Bindings:
    """Leave out the keys that this terminal cannot show, unless an action has no others."""
    shown = {}
    for action, keys in bindings.items():
        showable = [key for key in keys if style.text(key) == key]
        shown[action] = showable or keys
    return shown
