"""What a person can do at present, by the names that keys are bound to."""

from tetris_suite.client import View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Pause, Phase, Role, Wait

MOVE_ACTIONS = ("left", "right", "down", "rotate", "ccw", "flip", "drop", "hold")
PICK_ACTIONS = ("one", "two", "three")
CHOOSER_SEAT_WORD = {
    "remove-chooser": "CLOSE-CHOOSER",
    "close-chooser": "CLOSE-CHOOSER",
    "open-chooser": "OPEN-CHOOSER",
}
RESUME = "resume"
_IN_MENU = ("restart", "remove-chooser", "open-chooser", "help", "quit")


def actions_in(view: View, chooses: bool, is_side_pane: bool = False) -> frozenset[str]:
    """`chooses`: this person has a chooser's seat, perhaps as a second one."""
    is_match, is_player = view.boards > 1, view.role == Role.PLAYER
    actions = set(PICK_ACTIONS) if chooses else set()
    if is_player:
        actions |= {"left", "right", "down", "rotate"}
        actions |= {"ccw", "drop"} if view.extended else set()
        actions |= {"flip"} if view.can_flip else set()
        actions |= {"hold"} if view.held or (is_match and view.rules == "modern") else set()
        actions |= {"restart"} if view.extended and not is_match else set()
    elif is_match and view.role == Role.SPECTATOR:
        actions.add("board")
    if view.can_close_chooser and (seats := view.seats) and not chooses:
        verb = "remove" if seats.chooser else "open" if seats.chooser_closed else "close"
        actions.add(f"{verb}-chooser")
    if not is_side_pane:
        actions |= {"help", "quit", *["pause"] * _may_pause(view), *["menu"] * _has_game(view)}
    if view.status.phase == Phase.OVER:
        actions -= {*PICK_ACTIONS, "pause"}
        if (is_match and is_player) or (_has_only_bots(view) and not is_side_pane):
            actions.add("restart")
    if view.link in (Link.RECONNECTING, Link.CLOSED):
        actions &= {"help", "quit"}
    return frozenset(actions)


def menu_entries(actions: frozenset[str]) -> tuple[str, ...]:
    """Of a console's pause menu."""
    return RESUME, *(action for action in _IN_MENU if action in actions)


def may_resume(view: View) -> bool:
    """Whether this role can lift the present pause."""
    reason = view.status.reason
    if view.role != Role.PLAYER:
        return reason == view.role
    return view.boards == 1 or reason in (Pause.PLAYER, Pause.RECONNECTED)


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
