"""The console's main loop: keys go to the engine, and its messages go to the screen."""

import math
import time
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from tetris_suite.client import Client, View
from tetris_suite.client.view import Link
from tetris_suite.protocol.enums import Phase, Role
from tetris_suite.protocol.messages import MAIN_ROOM
from tetris_suite.ui import layout
from tetris_suite.ui.effects import Effects
from tetris_suite.ui.invitations import Invitations
from tetris_suite.ui.keyboard import RELEASE, REPEAT, Key
from tetris_suite.ui.move_sender import MOVES, MoveSender
from tetris_suite.ui.pausing import Pausing
from tetris_suite.ui.preferences import Preferences
from tetris_suite.ui.repeat import HoldDetector
from tetris_suite.ui.scene import Scene
from tetris_suite.ui.style import Style
from tetris_suite.ui.terminal import CONTINUED, SUSPEND, Terminal
from tetris_suite.ui.wording import CYRILLIC_HINT, PICK_ACTIONS, Wording

_YES = ("y", "н")  # One key, on Latin and on Cyrillic keyboards.
_EXIT_DELAY = 3.0


class Console:
    """`clients` has the player's connection first. Panes count from 1 and share one keyboard, so
    only the first acts on the keys for pause, help and quit."""

    def __init__(
        self,
        clients: Sequence[Client],
        preferences: Preferences,
        style: Style,
        invitations: Invitations,
        pane: int = 0,
    ) -> None:
        self._clients = clients
        self._main = self._clients[0]
        self._has_both = len(clients) > 1
        self._is_side_pane = pane > 1
        self._action_of = {k: action for action, ks in preferences.bindings.items() for k in ks}
        # A key that this terminal cannot show makes no hint.
        shown = {
            action: [key for key in keys if style.text(key) == key] or keys
            for action, keys in preferences.bindings.items()
        }
        self._wording = Wording(shown, invitations)
        self._layout = layout.Layout(style, in_pane=pane > 0)
        self._effects = Effects()
        self._holds = HoldDetector()
        self._moves = MoveSender(self._main, preferences)
        self._dialog: str | None = None
        self._pausing = Pausing(self._main)
        self._closes_at: float | None = None
        self._has_quit = self._wrong_layout = False
        self._has_cyrillic_keys = preferences.keys == "cyrillic"

    def open_help(self) -> None:
        if not self._is_side_pane:
            self._dialog = "help"

    def run(self, terminal: Terminal) -> None:
        """Returns when the user quits, or soon after the engine has closed the connection."""
        shown = None
        while not self._has_quit:
            now = time.monotonic()
            if self._main.view.link == Link.CLOSED:
                self._closes_at = self._closes_at or now + _EXIT_DELAY
                if now >= self._closes_at:
                    return
            # A key by itself changes nothing on the screen: the engine's answer will.
            views = self._main.view, self._clients[-1].view
            state = views, self._dialog, self._wrong_layout, terminal.epoch
            if state != shown or now >= (self._effects.deadline or math.inf):
                scene = self._effects.apply(self._scene(), now)
                terminal.show(self._layout.draw(scene, terminal.size))
                self._pause_if_hidden(terminal)
                shown = state

            for key in self._wait(terminal):
                self._on_key(key, terminal)
                self._pause_if_hidden(terminal)
            for client in self._clients:
                client.poll(0)
            self._moves.repeat_held_keys(time.monotonic())

    def _pause_if_hidden(self, terminal: Terminal) -> None:
        too_small = not layout.fits(self._main.view, terminal.size)
        self._pausing.hold_while(too_small or self._dialog is not None)

    def _wait(self, terminal: Terminal) -> list[Key]:
        now = time.monotonic()
        deadlines = (self._effects.deadline, self._moves.repeater.deadline, self._closes_at)
        waits = [max(0, deadline - now) for deadline in deadlines if deadline is not None]
        readers, writers = [], []
        for client in self._clients:
            to_read, to_write, wait = client.wait_set()
            readers += to_read
            writers += to_write
            waits += [] if wait is None else [wait]
        return terminal.wait(min(waits, default=None), readers, writers)

    def _actions(self) -> frozenset[str]:
        view = self._main.view
        actions = set(PICK_ACTIONS) if self._has_both or view.role == Role.CHOOSER else set()
        if view.role == Role.PLAYER:
            actions |= {"left", "right", "down", "rotate"}
            actions |= {"ccw", "drop", "restart"} if view.extended else set()
            actions |= {"hold"} if view.held else set()
        if not self._is_side_pane:
            actions |= {"help", "quit"}
            actions |= {"pause"} if view.extended and view.role != Role.SPECTATOR else set()
        if view.status.phase == Phase.OVER:
            actions -= {*PICK_ACTIONS, "pause"}
            if view.seats and view.seats.player_bot and not self._is_side_pane:
                actions.add("restart")
        if view.link in (Link.RECONNECTING, Link.CLOSED):
            actions &= {"help", "quit"}
        return frozenset(actions)

    def _scene(self) -> Scene:
        view, actions, wording = self._main.view, self._actions(), self._wording
        if self._has_both:
            chooser = self._clients[-1].view
            view = replace(view, offer=chooser.offer, guessed=view.guessed | chooser.guessed)
        is_chooser = self._has_both or view.role == Role.CHOOSER
        watches_a_chooser = view.role == Role.SPECTATOR and view.seats and view.seats.chooser
        return Scene(
            view,
            self._label(view),
            wording.keys(actions),
            wording.hints(actions),
            wording.pick_keys() if is_chooser or watches_a_chooser else None,
            notes=(CYRILLIC_HINT,) * self._wrong_layout,
            notice=(
                wording.restart_question()
                if self._dialog == "restart"
                else wording.notice(view, actions)
            ),
            page=(
                wording.help_page(view, actions)
                if self._dialog == "help"
                else wording.waiting_page(view, actions)
            ),
        )

    def _label(self, view: View) -> str:
        role = "Player and chooser" if self._has_both else view.role.capitalize()
        return role if view.room in (None, MAIN_ROOM) else f"Room {view.room}"

    def _on_key(self, key: Key, terminal: Terminal) -> None:
        now, repeater = time.monotonic(), self._moves.repeater
        if key.kind == RELEASE:
            repeater.release(key.physical or "", now)
        elif key.name in (SUSPEND, CONTINUED) and not self._is_side_pane:
            repeater.release_all()
            if self._main.view.role == Role.PLAYER:
                self._main.send("PAUSE")
            if key.name == SUSPEND:
                terminal.suspend()
        elif key.name == "c-c":
            self._has_quit = not self._is_side_pane
        elif not self._has_quit:
            action = self._action_of.get(key.name) or self._action_of.get(key.base or "")
            is_cyrillic = "CYRILLIC" in unicodedata.name(key.name[0], "")
            self._wrong_layout = is_cyrillic and not (action or key.base or self._has_cyrillic_keys)
            is_repeat = key.kind == REPEAT
            is_repeat |= not key.physical and self._holds.is_repeat(key.name, now)
            self._act(action if action in self._actions() else None, key, is_repeat, now)

    def _act(self, action: str | None, key: Key, is_repeat: bool, now: float) -> None:
        if action in MOVES and action and not self._dialog:
            self._moves.move(action, key, is_repeat, now)
        elif is_repeat:
            return
        elif action == "quit":
            self._has_quit = True
        elif action in PICK_ACTIONS and action and not self._dialog:
            self._clients[-1].send(action.upper())
        elif self._dialog:
            self._answer(key, action)
        elif action == "pause":
            self._pausing.toggle()
        elif action == "restart" and self._main.view.status.phase == Phase.OVER:
            self._main.send("RESTART")
        elif action == "help" or (
            action == "restart" and self._main.view.status.phase != Phase.WAITING
        ):
            self._dialog = action

    def _answer(self, key: Key, action: str | None) -> None:
        if self._dialog == "restart":
            if action == "restart":
                return  # A held key must not answer its own question.
            if key.name in _YES or key.base in _YES:
                self._main.send("RESTART")
        self._dialog = None
