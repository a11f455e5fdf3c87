"""This module decides what a person can do at present.

The console and the page both ask `actions_in` for a set of actions. They show keys or buttons
for those, and ignore the rest.
"""

from enum import StrEnum

from tetris_suite.client import View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Duel, Pause, Phase, Role, Wait, Word
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.core.rules.rule_sets import rule_set_named
from tetris_suite.screens.match_wording import has_asked_for_rematch, is_out


class KeyAction(StrEnum):
    """An action is what a key or a button does. config.toml and the page use these names."""

    LEFT = "left"
    RIGHT = "right"
    DOWN = "down"
    ROTATE = "rotate"
    CCW = "ccw"
    FLIP = "flip"
    DROP = "drop"
    HOLD = "hold"
    UNDO = "undo"
    HINT = "hint"
    ONE = "one"
    TWO = "two"
    THREE = "three"
    PAUSE = "pause"
    RESUME = "resume"
    RESTART = "restart"
    REMOVE_CHOOSER = "remove-chooser"
    CLOSE_CHOOSER = "close-chooser"
    OPEN_CHOOSER = "open-chooser"
    BOARD = "board"
    """A spectator, or a player who is out, sees the next board of a match large."""
    ROOM = "room"
    """A spectator goes to another room."""
    MENU = "menu"
    HELP = "help"
    QUIT = "quit"


_QUIZ_MOVES: tuple[str, ...] = (KeyAction.LEFT, KeyAction.RIGHT, KeyAction.DOWN, KeyAction.ROTATE)
MOVE_ACTIONS: tuple[str, ...] = (
    *_QUIZ_MOVES,
    KeyAction.CCW,
    KeyAction.FLIP,
    KeyAction.DROP,
    KeyAction.HOLD,
)
PICK_ACTIONS: tuple[str, ...] = (KeyAction.ONE, KeyAction.TWO, KeyAction.THREE)
CHOOSER_SEAT_WORD: dict[str, str] = {
    KeyAction.REMOVE_CHOOSER: Word.CLOSE_CHOOSER,
    KeyAction.CLOSE_CHOOSER: Word.CLOSE_CHOOSER,
    KeyAction.OPEN_CHOOSER: Word.OPEN_CHOOSER,
}
"""Each action on the chooser's seat sends this word. Closing the seat removes whoever is in it."""
_IN_MENU = (
    KeyAction.RESTART,
    KeyAction.REMOVE_CHOOSER,
    KeyAction.OPEN_CHOOSER,
    KeyAction.HELP,
    KeyAction.QUIT,
)
_WITHOUT_ENGINE = frozenset({KeyAction.HELP, KeyAction.QUIT})


def actions_in(view: View, *, chooses: bool, is_side_pane: bool = False) -> frozenset[str]:
    """Return the actions that the person with this view can take now.

    `chooses` says that they have a chooser's seat, perhaps as a second one. A side pane shares a
    window with the main console, which has the keys for pausing, help and quitting.
    """
    actions: set[str] = set()
    if view.role == Role.PLAYER and not is_out(view) and view.status.wait != Wait.TURN:
        actions |= _moves(view) | _aids(view)
    if is_out(view) or (view.role == Role.SPECTATOR and view.boards > 1):
        actions.add(KeyAction.BOARD)

    is_over = view.status.phase == Phase.OVER
    if chooses and not is_over and not is_out(view) and not is_own_turn(view):
        actions.update(PICK_ACTIONS)
    if not chooses:
        actions |= _chooser_seat_actions(view)
    if _may_restart(view, is_side_pane):
        actions.add(KeyAction.RESTART)

    if not is_side_pane:
        actions |= _WITHOUT_ENGINE
        if not is_over and _may_pause(view):
            actions.add(KeyAction.PAUSE)
        if _has_game(view):
            actions.add(KeyAction.MENU)

    if view.stopped or view.link in (Link.RECONNECTING, Link.CLOSED):
        actions &= _WITHOUT_ENGINE
    return frozenset(actions)


def menu_entries(actions: frozenset[str]) -> tuple[str, ...]:
    """Return the entries of a console's pause menu, from the top. The first closes the menu."""
    possible = [action for action in _IN_MENU if action in actions]
    return KeyAction.RESUME, *possible


def is_paused(view: View) -> bool:
    """Say whether the room's game is paused. A board that is out gets only the pause's reason."""
    return view.status.phase == Phase.PAUSED or (is_out(view) and bool(view.status.reason))


def is_own_turn(view: View) -> bool:
    """Say whether this person is playing their turn of a duel, and so has nothing to pick."""
    is_in_play = view.status.phase in (Phase.PLAYING, Phase.PAUSED) and view.status.wait is None
    return view.duel == Duel.TURNS and view.role == Role.PLAYER and is_in_play


def is_starting(view: View) -> bool:
    """Say whether a countdown is running, after which this person is needed."""
    if view.status.wait == Wait.TURN:
        return bool(view.status.countdown)
    return view.status.wait in (Wait.COUNTDOWN, Wait.RESUME)


def leaving_loses(view: View) -> bool:
    """Say whether this person is playing in a game or a match that leaving would lose."""
    status = view.status
    if view.role != Role.PLAYER or status.phase == Phase.OVER or view.stopped:
        return False
    is_first_round = view.match is not None and view.match.winner is None
    if is_first_round and status.wait == Wait.COUNTDOWN:
        return False
    if status.phase == Phase.WAITING:
        return status.wait not in (None, Wait.PLAYERS, Wait.KEY, Wait.FORFEITED)
    return True


def may_resume(view: View) -> bool:
    """Say whether the person with this view can end the present pause, or the wait for a key."""
    if awaits_key(view):
        return True
    reason = view.status.reason
    if view.role != Role.PLAYER:
        # A pause that someone asked for has their role as its reason.
        return reason == view.role
    return view.boards == 1 or reason in (Pause.PLAYER, Pause.RECONNECTED)


def awaits_key(view: View) -> bool:
    """Say whether no game will start until the person with this view sends RESUME."""
    is_player = view.role == Role.PLAYER
    return is_player and view.status.wait == Wait.KEY and view.link == Link.CONNECTED


def restarts_at_once(view: View) -> bool:
    """Say whether a restart needs no question, as the game is a short one or does not count."""
    mode = mode_named(view.mode)
    return mode.is_practice or not mode.is_endless


def _aids(view: View) -> set[str]:
    """Return the help that a player gets in practice."""
    aids: set[str] = set()
    if view.can_undo:
        aids.add(KeyAction.UNDO)
    if mode_named(view.mode).is_practice:
        aids.add(KeyAction.HINT)
    return aids


def _moves(view: View) -> set[str]:
    """Return the moves that this engine takes from a player."""
    moves = set(_QUIZ_MOVES)
    if view.extended:
        moves |= {KeyAction.CCW, KeyAction.DROP}
    if view.can_flip:
        moves.add(KeyAction.FLIP)
    # A match lists its keys during the first countdown, before the engine has sent any HELD.
    will_have_hold = view.boards > 1 and rule_set_named(view.rules).hold
    if view.held or will_have_hold:
        moves.add(KeyAction.HOLD)
    return moves


def _chooser_seat_actions(view: View) -> set[str]:
    if not (view.can_close_chooser and view.seats):
        return set()
    if view.seats.chooser:
        return {KeyAction.REMOVE_CHOOSER}
    if view.seats.chooser_closed:
        return {KeyAction.OPEN_CHOOSER}
    return {KeyAction.CLOSE_CHOOSER}


def _may_restart(view: View, is_side_pane: bool) -> bool:
    is_player = view.role == Role.PLAYER
    if is_player and view.extended and view.boards == 1:
        return not awaits_key(view)
    if view.status.phase != Phase.OVER:
        return False
    if is_player and view.boards > 1:
        return not has_asked_for_rematch(view)
    return _has_only_bots(view) and not is_side_pane


def _may_pause(view: View) -> bool:
    if view.role == Role.SPECTATOR:
        return view.can_pause_bots and _has_only_bots(view)
    return view.extended and not is_out(view) and (view.role == Role.PLAYER or view.boards == 1)


def _has_game(view: View) -> bool:
    """Say whether a game is running, paused or about to start."""
    status = view.status
    lacks_people = status.phase == Phase.WAITING and status.wait in (None, Wait.PLAYERS, Wait.KEY)
    return view.link == Link.CONNECTED and status.phase != Phase.OVER and not lacks_people


def _has_only_bots(view: View) -> bool:
    if not (view.seats and view.seats.player_bot):
        return False
    return all(rival.bot for rival in view.rivals.values())
