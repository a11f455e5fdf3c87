"""The console's main loop: keys go to the engine, and its messages go to the screen."""

import math
import time
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.screens.actions import MOVE_ACTIONS, PICK_ACTIONS
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.screens.match_wording import names_of
from tetris_suite.screens.scene import Page, Scene
from tetris_suite.screens.wording import (
    CYRILLIC_HINT,
    NEXT_BOARD_KEY,
    question,
    while_hidden,
)
from tetris_suite.terminal.console import layout
from tetris_suite.terminal.console.controls import Controls
from tetris_suite.terminal.console.keyboard import RELEASE, REPEAT, Key
from tetris_suite.terminal.console.pause_menu import PauseMenu
from tetris_suite.terminal.console.pausing import Pausing
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.quitting import cost_of_quitting
from tetris_suite.terminal.console.repeat import HoldDetector
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.terminal import CONTINUED, SUSPEND, Terminal

_YES = ("y", "н")  # One key, on Latin and on Cyrillic keyboards.
_EXIT_DELAY = 3.0


class Launch(NamedTuple):
    """What a launcher has told the console."""

    pane: int = 0
    """Panes count from 1 and share one keyboard, so only the first acts on pause, help and quit."""
    is_host: bool = False
    fills_all_seats: bool = False
    """Whoever else plays or chooses is at this keyboard, or is a program."""


class Console:
    """`people` are one, or two who play each other on this keyboard."""

    def __init__(
        self, people: Sequence[Controls], preferences: Preferences, style: Style, launch: Launch
    ) -> None:
        self._people = people
        self._clients = [client for person in people for client in person.clients]
        self._main = self._clients[0]
        self._launch = launch
        self._is_side_pane = launch.pane > 1
        self._layout = layout.Layout(style, in_pane=launch.pane > 0)
        self._match = MatchScenes()
        self._holds = HoldDetector()
        self._shown: object = None
        self._offered: dict[Controls, frozenset[str]] = {}
        self._dialog: str | None = None
        self._quit_cost = ""
        self._pausing = Pausing(self._main)
        self._menu = PauseMenu(self._main, self._pausing)
        self._rooms = people[0].rooms
        self._closes_at: float | None = None
        self._has_quit = self._wrong_layout = self._is_too_small = False
        self._has_cyrillic_keys = preferences.keys == "cyrillic"

    def open_help(self) -> None:
        if not self._is_side_pane:
            self._dialog = "help"

    def run(self, terminal: Terminal) -> None:
        """Returns when the user quits or changes rooms, or soon after the engine has closed."""
        while not self._is_done:
            if self._main.view.link == Link.CLOSED:
                now = time.monotonic()
                self._closes_at = self._closes_at or now + _EXIT_DELAY
                if now >= self._closes_at:
                    return
            for person in self._people:
                person.moves.drop_guard.follow(person.main.view, time.monotonic())
            self._draw(terminal)
            for key in self._wait(terminal):
                self._on_key(key, terminal)
                self._pause_if_hidden()
            for person in self._people:
                person.moves.repeat_held_keys(time.monotonic())
            # Moves are drawn before `poll` sends them, as the engine may then take this core.
            if not self._is_done:
                self._draw(terminal)
            for client in self._clients:
                client.poll(0)
            if self._menu.is_open:
                self._menu.follow(self._actions)

    def _draw(self, terminal: Terminal) -> None:
        now, views = time.monotonic(), [client.predicted for client in self._clients]
        own = self._dialog, self._menu.selected, self._match.steps, self._wrong_layout
        state = views, own, self._rooms and self._rooms.note, terminal.epoch
        if state != self._shown or now >= (self._scene_deadline or math.inf):
            scene = self._scene(now)
            self._is_too_small = not layout.fits(scene, terminal.size)
            terminal.show(self._layout.draw(scene, terminal.size))
            self._pause_if_hidden()
            self._shown = state

    @property
    def _is_done(self) -> bool:
        return self._has_quit or bool(self._rooms and self._rooms.client is not self._main)

    @property
    def _actions(self) -> frozenset[str]:
        return self._people[0].actions(self._is_side_pane)

    @property
    def _scene_deadline(self) -> float | None:
        times = self._match.deadline, *(person.deadline for person in self._people)
        return min(filter(None, times), default=None)

    def _pause_if_hidden(self) -> None:
        """Against other people pauses are few, and a glance at the help must not use one up."""
        pauses = self._main.view.status.pauses
        has_dialog = (self._dialog is not None or self._menu.is_open) and pauses is None
        self._pausing.hold_while(has_dialog or self._is_too_small, may_pause=pauses != 0)

    def _wait(self, terminal: Terminal) -> list[Key]:
        now = time.monotonic()
        repeats = (person.moves.repeater.deadline for person in self._people)
        deadlines = (self._scene_deadline, self._closes_at, *repeats)
        waits = [max(0, deadline - now) for deadline in deadlines if deadline is not None]
        readers, writers = [], []
        for client in self._clients:
            to_read, to_write, wait = client.wait_set()
            readers += to_read
            writers += to_write
            waits += [] if wait is None else [wait]
        return terminal.wait(min(waits, default=None), readers, writers)

    def _scene(self, now: float) -> Scene:
        self._offered = {
            person: person.actions_at(now, self._is_side_pane) for person in self._people
        }
        scene, *others = (
            person.scene(actions, now, len(self._people) == 1)
            for person, actions in self._offered.items()
        )
        wording = self._people[0].wording
        ours = {other.view.board_number: other for other in others}
        if scene.view.duel and not others:
            ours = {c.view.board_number: Scene(c.view, "") for c in self._clients[1:]}
        notes = (*scene.notes, *(note for other in others for note in other.notes))
        scene = scene._replace(notes=notes + (CYRILLIC_HINT,) * self._wrong_layout)
        if others:
            scene = scene._replace(hints=wording.hints(self._actions.difference(PICK_ACTIONS)))
        if self._menu.selected is not None:
            pause = self._pausing.is_paused, self._pausing.may_resume
            menu = wording.menu(scene.view, self._actions, self._menu.selected, *pause)
            scene = scene._replace(notice=menu)
            ours = {board: other._replace(notice=None) for board, other in ours.items()}
        if self._dialog == "help":
            scene = scene._replace(page=self._help_page())
        elif self._dialog == "restart":
            scene = scene._replace(notice=question("RESTART?", "This game will end."))
        elif self._dialog == "quit":
            running = while_hidden(scene.view) * (scene.view.status.phase != Phase.PAUSED)
            scene = scene._replace(notice=question("QUIT?", self._quit_cost, *running))
            ours = {board: other._replace(notice=None) for board, other in ours.items()}
            if scene.page and scene.notice:
                scene = scene._replace(
                    page=Page("Quit?", scene.notice.lines, hints=scene.notice.hints)
                )
        return self._match.apply(scene, ours, now)

    def _help_page(self) -> Page:
        page, *others = (
            person.help_page(person.actions(self._is_side_pane)) for person in self._people
        )
        if not others:
            return page
        whose = "On the left, {}'s keys; on the right, {}'s.".format(
            *names_of(self._main.view).values()
        )
        return page._replace(lines=(*page.lines, whose), keys=page.keys + others[0].keys)

    def _on_key(self, key: Key, terminal: Terminal) -> None:
        now, repeaters = time.monotonic(), [person.moves.repeater for person in self._people]
        if key.kind == RELEASE:
            for repeater in repeaters:
                repeater.release(key.physical or "", now)
        elif key.name in (SUSPEND, CONTINUED) and not self._is_side_pane:
            for repeater in repeaters:
                repeater.release_all()
            if self._main.view.role == Role.PLAYER:
                self._main.send("PAUSE")
            if key.name == SUSPEND:
                terminal.suspend()
        elif key.name == "c-c":
            self._has_quit = not self._is_side_pane
        elif not self._is_done:
            person, action = self._owner_of(key)
            is_known = action or key.base or self._has_cyrillic_keys
            self._wrong_layout = not is_known and "CYRILLIC" in unicodedata.name(key.name[0], "")
            is_repeat = key.kind == REPEAT
            is_repeat |= not key.physical and self._holds.is_repeat(key.name, now)
            actions = self._offered[person]
            usable = action if action in actions else None
            if self._menu.is_open and not self._dialog:
                usable = self._menu.on_key(key.name, usable, is_repeat, actions)
                if not usable:
                    return
            if usable or self._dialog:
                self._act(person, usable, key, is_repeat, now)
                # A moved piece does not wait for the rest of the scene.
                terminal.patch(self._layout.move_piece(person.main.predicted))
            elif "board" in actions and action in ("left", "right"):
                self._match.steps += -1 if action == "left" else 1
            elif "board" in actions and key.name == NEXT_BOARD_KEY:
                self._match.steps += 1
            elif self._rooms and "room" in actions and not is_repeat:
                self._rooms.on_key(key.name)

    def _owner_of(self, key: Key) -> tuple[Controls, str | None]:
        for name in (key.name, key.base or ""):
            for person in self._people:
                if action := person.action_of.get(name):
                    return person, action
        return self._people[0], None

    def _act(
        self, person: Controls, action: str | None, key: Key, is_repeat: bool, now: float
    ) -> None:
        phase = self._main.view.status.phase
        if action in MOVE_ACTIONS and action and not self._dialog:
            person.moves.move(action, key, is_repeat, now)
            person.key_count.count(is_repeat, bool(key.physical))
        elif is_repeat:
            return
        elif action == "quit" and self._dialog != "quit":
            self._quit_or_ask()
        elif action in PICK_ACTIONS and action and not self._dialog:
            person.pick(action.upper())
        elif self._dialog:
            self._answer(key, action)
        elif action == "pause" and self._pausing.may_resume:
            self._pausing.resume()
        elif action in ("pause", "menu"):
            self._menu.open(self._actions)
        elif action == "restart" and phase == Phase.OVER:
            for each in self._people:
                each.main.send("RESTART")
        elif action == "help" or (action == "restart" and phase != Phase.WAITING):
            self._dialog = action

    def _quit_or_ask(self) -> None:
        view = self._main.view
        is_both = self._people[0].chooses and view.role == Role.PLAYER and view.boards == 1
        is_alone = self._launch.fills_all_seats or is_both
        cost = None if is_alone else cost_of_quitting(self._main, self._launch.is_host)
        if (
            len(self._people) > 1
            and view.link == Link.CONNECTED
            and view.status.phase != Phase.OVER
        ):
            cost = "The match will end for you both."
        if cost:
            self._dialog, self._quit_cost = "quit", cost
        else:
            self._has_quit = True

    def _answer(self, key: Key, action: str | None) -> None:
        if self._dialog != "help":
            if action == self._dialog:
                return  # A held key must not answer its own question.
            if key.name in _YES or key.base in _YES:
                if self._dialog == "quit":
                    self._has_quit = True
                    return
                self._main.send("RESTART")
        self._dialog = None
