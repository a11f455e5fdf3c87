"""Run the console's main loop: keys go to the engine, and its messages go to the screen.

One thread does everything. Each turn of the loop draws the scene if it has changed, and waits for a
key, a socket or the next deadline. It then acts on the keys, draws again, and only after that polls
the connections. The order is for speed: a move is on the screen before it is sent, because sending
wakes the engine, which may take this processor core. The moved piece does not even wait for its
scene: `prepared_moves` has drawn it before the key came.

A key goes to the first of these that wants it: an open dialog, the pause menu, the game.
"""

import socket
import time
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from tetris_suite.client import Client, ClientError, View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Phase, Role, Word
from tetris_suite.screens.actions import (
    MOVE_ACTIONS,
    PICK_ACTIONS,
    KeyAction,
    awaits_key,
    is_paused,
    is_starting,
    leaving_loses,
    restarts_at_once,
)
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.screens.match_wording import names_of
from tetris_suite.screens.scene import Notice, Page, Scene
from tetris_suite.screens.wording import CYRILLIC_HINT, NEXT_BOARD_KEY, question, while_hidden
from tetris_suite.terminal.console.controls import Controls, earliest
from tetris_suite.terminal.console.hold_detector import HoldDetector
from tetris_suite.terminal.console.keyboard import Key, KeyKind
from tetris_suite.terminal.console.layout import Layout, fits
from tetris_suite.terminal.console.pausing import PauseMenu, Pausing
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.running_clock import RunningClock
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.terminal import CONTINUED, SUSPEND, Terminal

_YES = ("y", "н")  # One key, on Latin and on Cyrillic keyboards.
_INTERRUPT = "c-c"
_EXIT_DELAY = 3.0
"""The last screen stays up for this many seconds after the engine has closed the connection."""
_PREPARING_TIME = 0.005
"""Moves are not prepared this close to a deadline, such as a held key's, which would be late."""


class Launch(NamedTuple):
    """A launcher tells the console these facts."""

    pane: int = 0
    """Panes count from 1 and share one keyboard, so only the first acts on pause, help and quit."""
    is_host: bool = False
    """The engine ends with this console."""
    fills_all_seats: bool = False
    """Whoever else plays or chooses is at this keyboard, or is a program."""


class Console:
    """A console shows one room to `people`: one person, or two who play on one keyboard."""

    def __init__(
        self, people: Sequence[Controls], preferences: Preferences, style: Style, launch: Launch
    ) -> None:
        self._people = people
        self._clients = [client for person in people for client in person.clients]
        self._main = self._clients[0]
        self._rooms = people[0].rooms
        self._launch = launch
        self._is_side_pane = launch.pane > 1
        self._has_cyrillic_keys = preferences.keys == "cyrillic"

        self._layout = Layout(style, in_pane=launch.pane > 0)
        self._match = MatchScenes()
        self._clock = RunningClock()
        self._holds = HoldDetector()
        self._pausing = Pausing(self._main)
        self._menu = PauseMenu(self._main, self._pausing)

        self._dialog: KeyAction | None = None
        """HELP, RESTART or QUIT, while that action's page or question is up."""
        self._quit_cost = ""
        self._offered: dict[Controls, frozenset[str]] = {}
        """Each person's actions in the last frame. A key does only what the screen has offered."""
        self._drawn_from: object = None
        self._is_starting = is_starting(self._main.view)
        self._is_too_small = False
        self._typed_cyrillic = False
        self._has_quit = False
        self._closes_at: float | None = None

    def open_help(self) -> None:
        """Start with the help page up."""
        if not self._is_side_pane:
            self._dialog = KeyAction.HELP

    def run(self, terminal: Terminal) -> None:
        """Run until the user quits or changes rooms, or soon after the engine has closed."""
        while not self._is_done and not self._has_timed_out():
            for person in self._people:
                person.moves.drop_guard.follow(person.main.view, time.monotonic())
            self._draw(terminal)
            for key in self._wait(terminal):
                self._on_key(key, terminal)
                self._pause_if_hidden()
            for person in self._people:
                person.moves.repeat_held_keys(time.monotonic())
                if person.hints.take_answer():
                    self._drawn_from = None
            if not self._is_done:
                self._draw(terminal)
            for client in self._clients:
                client.poll(0)
            if self._menu.is_open:
                self._menu.follow(self._actions)
            self._uncover_for_new_round()

    @property
    def _is_done(self) -> bool:
        has_changed_rooms = self._rooms is not None and self._rooms.client is not self._main
        return self._has_quit or has_changed_rooms

    @property
    def _actions(self) -> frozenset[str]:
        return self._people[0].actions(is_side_pane=self._is_side_pane)

    @property
    def _scene_deadline(self) -> float | None:
        """Say when the last frame will be out of date, even if nothing happens."""
        return earliest(self._match.deadline, *[person.deadline for person in self._people])

    def _has_timed_out(self) -> bool:
        if self._main.view.link != Link.CLOSED:
            return False
        now = time.monotonic()
        if self._closes_at is None:
            self._closes_at = now + _EXIT_DELAY
        return now >= self._closes_at

    def _wait(self, terminal: Terminal) -> list[Key]:
        """Sleep until there is something to do, and return any keys."""
        repeats = [person.moves.repeater.deadline for person in self._people]
        deadline = earliest(self._scene_deadline, self._closes_at, *repeats)
        timeout = None if deadline is None else max(0, deadline - time.monotonic())
        readers = []
        writers = []
        for client in self._clients:
            to_read, to_write, client_timeout = client.wait_set()
            readers += to_read
            writers += to_write
            timeout = earliest(timeout, client_timeout)
        for person in self._people:
            if KeyAction.HINT in self._offered[person]:
                person.hints.get_ready()
            readers += person.hints.readers

        started = time.monotonic()
        self._prepare_moves(terminal, readers, timeout)
        return self._sleep(
            terminal, None if timeout is None else started + timeout, readers, writers
        )

    def _sleep(
        self,
        terminal: Terminal,
        end: float | None,
        readers: list[socket.socket],
        writers: list[socket.socket],
    ) -> list[Key]:
        """Wait until `end` at most, and keep the clock's tenths running meanwhile."""
        epoch = terminal.epoch
        while True:
            tick = self._clock.deadline
            until = earliest(end, tick)
            timeout = None if until is None else max(0, until - time.monotonic())
            keys = terminal.wait(timeout, readers, writers)
            now = time.monotonic()
            if keys or tick is None or now < tick or terminal.epoch != epoch:
                return keys
            terminal.patch(terminal.encode(self._clock.patches(now)))

    def _prepare_moves(
        self, terminal: Terminal, readers: list[socket.socket], seconds: float | None
    ) -> None:
        """Draw the players' next moves, if that can be done in these seconds."""
        has_time = seconds is None or seconds > _PREPARING_TIME
        for person in self._people:
            moves = person.prepared_moves
            moves.start_from(self._layout.boards.get(person.main.view.board_number), terminal)
            if has_time:
                moves.prepare(self._offered[person], terminal, readers, time.monotonic())

    def _uncover_for_new_round(self) -> None:
        """Close the menu and any dialog as a match's countdown begins, and as it ends."""
        view = self._main.view
        was_starting = self._is_starting
        self._is_starting = is_starting(view)
        if view.boards > 1 and self._is_starting != was_starting and not is_paused(view):
            self._menu.selected = None
            self._dialog = None

    def _pause_if_hidden(self) -> None:
        pauses_left = self._main.view.status.pauses
        # Against other people pauses are counted, and a glance at the help must not use one up.
        is_covered = pauses_left is None and (self._dialog is not None or self._menu.is_open)
        self._pausing.hold_while(is_covered or self._is_too_small, may_pause=pauses_left != 0)

    # Drawing.

    def _draw(self, terminal: Terminal) -> None:
        """Draw a frame, unless it would be the same as the last."""
        now = time.monotonic()
        sources = (
            [client.predicted for client in self._clients],
            self._dialog,
            self._menu.selected,
            self._match.chosen_board,
            self._typed_cyrillic,
            self._rooms.note if self._rooms else "",
            terminal.epoch,
        )
        if sources == self._drawn_from:
            deadline = self._scene_deadline
            if deadline is None or now < deadline:
                return
        scene = self._clock.take_tenths(self._scene(now), now)
        self._is_too_small = not fits(scene, terminal.size)
        terminal.show(self._clock.with_tenths(self._layout.draw(scene, terminal.size), now))
        self._pause_if_hidden()
        self._drawn_from = sources

    def _scene(self, now: float) -> Scene:
        """Put the people's scenes together, with any menu or dialog over them."""
        is_alone = len(self._people) == 1
        scenes = []
        for person in self._people:
            actions = person.actions_at(now, is_side_pane=self._is_side_pane)
            self._offered[person] = actions
            scenes.append(person.scene(actions, now, is_alone=is_alone))
        scene, *others = scenes

        # Another board that we have a connection to is shown from that, as RIVAL lines come later.
        if others:
            scene = self._shared_with(scene, others)
        elif scene.view.duel:
            others = [Scene(client.view, label="") for client in self._clients[1:]]
        if self._typed_cyrillic:
            scene = scene._replace(notes=(*scene.notes, CYRILLIC_HINT))
        if self._menu.selected is not None:
            scene = scene._replace(notice=self._menu_notice(scene.view, self._menu.selected))
        if self._dialog:
            scene = self._with_dialog(scene)
        if self._menu.is_open or self._dialog is KeyAction.QUIT:
            others = [other._replace(notice=None) for other in others]
        own_boards = {other.view.board_number: other for other in others}
        return self._match.apply(scene, own_boards, now)

    def _shared_with(self, scene: Scene, others: list[Scene]) -> Scene:
        """Make the bottom line speak for everyone at the keyboard."""
        notes = scene.notes
        for other in others:
            notes += other.notes
        hints = self._people[0].wording.hints(self._actions.difference(PICK_ACTIONS))
        return scene._replace(notes=notes, hints=hints)

    def _menu_notice(self, view: View, selected: int) -> Notice:
        return self._people[0].wording.menu(
            view,
            self._actions,
            selected,
            pauses=self._pausing.is_paused,
            resumes=self._pausing.may_resume,
        )

    def _with_dialog(self, scene: Scene) -> Scene:
        if self._dialog is KeyAction.HELP:
            return scene._replace(page=self._help_page())
        if self._dialog is KeyAction.RESTART:
            return scene._replace(notice=question("RESTART?", "This game will end."))
        lines = [self._quit_cost]
        if scene.view.status.phase != Phase.PAUSED:
            lines += while_hidden(scene.view)
        notice = question("QUIT?", *lines)
        if scene.page:  # A page has no well for the notice to go over.
            scene = scene._replace(page=Page("Quit?", notice.lines, hints=notice.hints))
        return scene._replace(notice=notice)

    def _help_page(self) -> Page:
        page, *others = [
            person.help_page(person.actions(is_side_pane=self._is_side_pane))
            for person in self._people
        ]
        if not others:
            return page
        left, right, *_ = names_of(self._main.view).values()
        whose = f"On the left, {left}'s keys; on the right, {right}'s."
        return page._replace(lines=(*page.lines, whose), keys=page.keys + others[0].keys)

    # Keys.

    def _on_key(self, key: Key, terminal: Terminal) -> None:
        now = time.monotonic()
        if key.kind is KeyKind.RELEASE:
            for person in self._people:
                person.moves.repeater.release(key.physical or "", now)
        elif key.name in (SUSPEND, CONTINUED) and not self._is_side_pane:
            self._on_job_control(key, terminal)
        elif key.name == _INTERRUPT:
            self._has_quit = not self._is_side_pane
        elif not self._is_done:
            self._on_press(key, terminal, now)
        if key.kind is not KeyKind.RELEASE:
            # Further keys of the same read wait for the scene, as this one may have changed it.
            for person in self._people:
                person.prepared_moves.start_from(None, terminal)

    def _on_job_control(self, key: Key, terminal: Terminal) -> None:
        """Pause the game, as this process is about to stop or has been stopped."""
        for person in self._people:
            person.moves.repeater.release_all()
        if self._main.view.role == Role.PLAYER:
            self._main.send(Word.PAUSE)
        if key.name == SUSPEND:
            terminal.suspend()

    def _on_press(self, key: Key, terminal: Terminal, now: float) -> None:
        person, bound_to = self._binding_of(key)
        self._typed_cyrillic = bound_to is None and self._needs_cyrillic_preset(key)
        is_repeat = key.kind is KeyKind.REPEAT
        if not key.physical and self._holds.is_repeat(key.name, now):
            is_repeat = True
        offered = self._offered[person]
        action = bound_to if bound_to in offered else None

        if self._dialog:
            if not is_repeat:
                self._on_dialog_key(key, action)
            return
        if self._menu.is_open:
            action = self._menu.on_key(key.name, action, offered, is_repeat=is_repeat)
            if action is None:
                return
        if awaits_key(self._main.view) and action not in (KeyAction.HELP, KeyAction.QUIT):
            self._start_on_key(action, is_repeat=is_repeat)
        elif action is None:
            self._on_spectators_key(key, bound_to, offered, is_repeat=is_repeat)
        elif action in MOVE_ACTIONS:
            is_single = person.moves.is_single_move(action, key, now, is_repeat=is_repeat)
            if is_single and person.prepared_moves.show(action, terminal, now):
                self._drawn_from = None
            person.moves.move(action, key, now, is_repeat=is_repeat, mark=self._holds.mark)
            person.note_key(action, key.name)
        elif not is_repeat or action == KeyAction.UNDO:
            self._act(person, action)

    def _start_on_key(self, action: str | None, *, is_repeat: bool) -> None:
        """Say that we are ready, unless the key may have been meant for the game that was lost."""
        if is_repeat or action in MOVE_ACTIONS:
            return
        for person in self._people:
            person.main.send(Word.RESUME)

    def _binding_of(self, key: Key) -> tuple[Controls, str | None]:
        """Return whose key this is, and its action if it has one."""
        for name in (key.name, key.base or ""):
            for person in self._people:
                if action := person.action_of.get(name):
                    return person, action
        return self._people[0], None

    def _needs_cyrillic_preset(self, key: Key) -> bool:
        if key.base or self._has_cyrillic_keys:
            return False
        return "CYRILLIC" in unicodedata.name(key.name[0], "")

    def _on_spectators_key(
        self, key: Key, bound_to: str | None, offered: frozenset[str], *, is_repeat: bool
    ) -> None:
        """Go to another board or room. These actions have no bindings of their own."""
        # Another player at this keyboard may still need their own board.
        has_boards = KeyAction.BOARD in offered and len(self._people) == 1 and not is_repeat
        if has_boards and bound_to == KeyAction.LEFT:
            self._match.step(self._main.view, -1)
        elif has_boards and (bound_to == KeyAction.RIGHT or key.name == NEXT_BOARD_KEY):
            self._match.step(self._main.view, 1)
        elif KeyAction.ROOM in offered and self._rooms and not is_repeat:
            self._rooms.on_key(key.name)

    def _act(self, person: Controls, action: str) -> None:
        phase = self._main.view.status.phase
        if action in PICK_ACTIONS:
            person.pick(action.upper())
        elif action == KeyAction.UNDO:
            person.main.send(Word.UNDO)
        elif action == KeyAction.HINT:
            person.hints.ask(person.main.predicted)
            self._drawn_from = None
        elif action == KeyAction.QUIT:
            self._quit_or_ask()
        elif action == KeyAction.HELP:
            self._dialog = KeyAction.HELP
        elif action == KeyAction.PAUSE and self._pausing.may_resume:
            self._pausing.resume()
        elif action in (KeyAction.PAUSE, KeyAction.MENU):
            self._menu.open(self._actions)
        elif action == KeyAction.RESTART and phase == Phase.OVER:
            for each in self._people:
                each.main.send(Word.RESTART)
        elif action == KeyAction.RESTART and restarts_at_once(self._main.view):
            self._main.send(Word.RESTART)
        elif action == KeyAction.RESTART and phase != Phase.WAITING:
            self._dialog = KeyAction.RESTART

    def _on_dialog_key(self, key: Key, action: str | None) -> None:
        """Any key closes the help, and any key but Y answers a question with no."""
        if action == KeyAction.QUIT and self._dialog is not KeyAction.QUIT:
            self._quit_or_ask()
            return
        if self._dialog is not KeyAction.HELP and action == self._dialog:
            return  # A held key must not answer its own question.
        is_yes = key.name in _YES or key.base in _YES
        if is_yes and self._dialog is KeyAction.QUIT:
            self._has_quit = True
            return  # The question stays up, or the game that it has paused would resume.
        if is_yes and self._dialog is KeyAction.RESTART:
            self._main.send(Word.RESTART)
        self._dialog = None

    # Quitting.

    def _quit_or_ask(self) -> None:
        """Quit at once, unless that would end a game for someone else."""
        if cost := self._cost_of_quitting():
            self._dialog = KeyAction.QUIT
            self._quit_cost = cost
        else:
            self._has_quit = True

    def _cost_of_quitting(self) -> str | None:
        view = self._main.view
        is_running = view.link == Link.CONNECTED and view.status.phase != Phase.OVER
        if len(self._people) > 1 and is_running:
            return "The match will end for you both."
        has_both_seats = self._people[0].chooses and view.role == Role.PLAYER and view.boards == 1
        if self._launch.fills_all_seats or has_both_seats:
            return None
        if self._launch.is_host and _others_play_elsewhere(self._main):
            return "You are the host: the games in other rooms will end too."
        if not is_running or not _has_other_people(view):
            return None
        if self._launch.is_host:
            return "You are the host: the game will end for everyone."
        if not leaving_loses(view):
            return None
        if view.boards > 1:
            return "You will lose the match."
        return "The chooser's game will end too."


def _others_play_elsewhere(client: Client) -> bool:
    """Ask the engine whether a game is going on in any other room."""
    if client.view.link != Link.CONNECTED:
        return False
    try:
        rooms = client.rooms()
    except ClientError:
        return False
    for room in rooms:
        is_running = room.phase in (Phase.PLAYING, Phase.PAUSED)
        has_players = bool(room.player) or any(room.players or ())
        if room.name != client.view.room and is_running and has_players:
            return True
    return False


def _has_other_people(view: View) -> bool:
    """Tell whether another person plays or chooses in this room. Bots do not count."""
    seats = view.seats
    if seats is None:
        return False
    if view.role != Role.PLAYER and seats.player and not seats.player_bot:
        return True
    # In a duel the chooser is the rival.
    if view.role != Role.CHOOSER and not view.duel and seats.chooser and not seats.chooser_bot:
        return True
    return any(rival.name and not rival.bot for rival in view.rivals.values())
