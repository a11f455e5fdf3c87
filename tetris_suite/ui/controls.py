"""One person at a console: their connections, their keys, and the scene of their board."""

from tetris_suite.client import Client, View
from tetris_suite.client.view import Link, changed
from tetris_suite.protocol.enums import Duel, Phase, Role, Wait
from tetris_suite.protocol.messages import MAIN_ROOM
from tetris_suite.ui.bindings import Bindings
from tetris_suite.ui.effects import Effects
from tetris_suite.ui.invitations import Invitations
from tetris_suite.ui.key_count import KeyCount
from tetris_suite.ui.move_sender import MoveSender
from tetris_suite.ui.panels import SHAPE_TO_COME
from tetris_suite.ui.picks import Picks
from tetris_suite.ui.preferences import Preferences
from tetris_suite.ui.room_switcher import RoomSwitcher
from tetris_suite.ui.scene import Scene
from tetris_suite.ui.style import Style
from tetris_suite.ui.wording import PICK_ACTIONS, Wording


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
        self.key_count = KeyCount()
        self.clients = clients
        self.main = clients[0]
        self.moves = MoveSender(self.main, preferences)
        self.picks = Picks(clients[-1])
        self.action_of = {key: action for action, keys in bindings.items() for key in keys}
        # A key that this terminal cannot show makes no hint.
        shown = {
            action: [key for key in keys if style.text(key) == key] or keys
            for action, keys in bindings.items()
        }
        self.wording = Wording(shown, invitations)
        self._effects = Effects()

    @property
    def chooses(self) -> bool:
        return len(self.clients) > 1 or self.main.view.role == Role.CHOOSER

    @property
    def deadline(self) -> float | None:
        """When the scene last given will change by itself."""
        parts = self._effects, self.picks, self.rooms
        return min((part.deadline for part in parts if part and part.deadline), default=None)

    def actions(self, is_side_pane: bool) -> frozenset[str]:
        view = self.main.view
        is_match, is_player = view.boards > 1, view.role == Role.PLAYER
        actions = set(PICK_ACTIONS) if self.chooses else set()
        if is_player:
            actions |= {"left", "right", "down", "rotate"}
            actions |= {"ccw", "drop"} if view.extended else set()
            actions |= {"flip"} if view.can_flip else set()
            actions |= {"hold"} if view.held or (is_match and view.rules == "modern") else set()
            actions |= {"restart"} if view.extended and not is_match else set()
        elif is_match and view.role == Role.SPECTATOR:
            actions.add("board")
        if self.rooms and view.extended:
            actions.add("room")
        if not is_side_pane:
            actions |= {"help", "quit", *["pause"] * _may_pause(view), *["menu"] * _has_game(view)}
        if view.status.phase == Phase.OVER:
            actions -= {*PICK_ACTIONS, "pause"}
            if (is_match and is_player) or (_has_only_bots(view) and not is_side_pane):
                actions.add("restart")
        if view.link in (Link.RECONNECTING, Link.CLOSED):
            actions &= {"help", "quit"}
        return frozenset(actions)

    def scene(self, actions: frozenset[str], now: float, is_alone: bool) -> Scene:
        view, wording = self.main.predicted, self.wording
        if taken := len(self.main.view.next or ()) - len(view.next or ()):
            view = changed(view, next=(*(view.next or ()), *[SHAPE_TO_COME] * taken))
        if len(self.clients) > 1:
            chooser = self.clients[-1].view
            view = changed(view, offer=chooser.offer, guessed=view.guessed | chooser.guessed)
        watches_chooser = view.role == Role.SPECTATOR and view.seats and view.seats.chooser
        has_offers = self.chooses or watches_chooser
        is_moving = view.duel == Duel.TURNS and view.status.phase == Phase.PLAYING
        role = "Player and chooser" if len(self.clients) > 1 else view.role.capitalize()
        scene = Scene(
            view,
            role if view.room in (None, MAIN_ROOM) else f"Room {view.room}",
            () if view.boards > 1 and view.status.phase == Phase.OVER else wording.keys(actions),
            wording.hints(actions.difference(PICK_ACTIONS) if is_moving else actions),
            wording.pick_keys() if has_offers else None,
            page=wording.waiting_page(view, actions),
            needs_two_boards=bool(view.duel and self.chooses) or not is_alone,
        )
        scene = self._effects.apply(scene, now)
        if self.chooses and view.status.wait != Wait.PLAYERS:
            scene = self.picks.apply(scene, now)
        picked = self.picks.result if view.role == Role.CHOOSER else ()
        if self.rooms:
            scene = self.rooms.apply(scene, now)
        self.key_count.follow(view.status)
        keys_a_piece = self.key_count.per_piece if view.role == Role.PLAYER else None
        return scene._replace(notice=wording.notice(view, actions, picked, is_alone, keys_a_piece))


def _has_game(view: View) -> bool:
    """It is running, paused or about to start."""
    status = view.status
    lacks_people = status.phase == Phase.WAITING and status.wait in (None, Wait.PLAYERS)
    return view.link == Link.CONNECTED and status.phase != Phase.OVER and not lacks_people


def _may_pause(view: View) -> bool:
    if view.role == Role.SPECTATOR:
        return view.can_pause_bots and _has_only_bots(view)
    return view.extended and (view.role == Role.PLAYER or view.boards == 1)


def _has_only_bots(view: View) -> bool:
    return all([view.seats and view.seats.player_bot, *(r.bot for r in view.rivals.values())])
