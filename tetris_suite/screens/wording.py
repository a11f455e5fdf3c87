"""This module says what a screen shows in each state of a game, and names its keys.

`Wording` is given the keys that are bound to each action, so the same sentences serve any keyboard
and the page's buttons too. It leaves matches to `match_wording`, and results to `result_wording`.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from tetris_suite.client import View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Pause, Phase, Role, Wait
from tetris_suite.screens import match_wording
from tetris_suite.screens.actions import (
    PICK_ACTIONS,
    KeyAction,
    awaits_key,
    is_paused,
    may_resume,
    menu_entries,
)
from tetris_suite.screens.result_wording import ending_notice, stopped_notice
from tetris_suite.screens.scene import Hint, Notice, NoticeKind, Page, abbreviated

LEAVING_HELP = "or any other key goes back"
CYRILLIC_HINT = "Switch layout, or use --keys cyrillic"
NEXT_BOARD_KEY = "tab"

# Keys are listed in this order, so that the most needed ones fit a small window.
_MEANINGS: dict[str, str] = {
    KeyAction.ONE: "pick 1",
    KeyAction.TWO: "pick 2",
    KeyAction.THREE: "pick 3",
    KeyAction.UNDO: "undo",
    KeyAction.HINT: "hint",
    KeyAction.LEFT: "left",
    KeyAction.RIGHT: "right",
    KeyAction.ROTATE: "rotate",
    KeyAction.HOLD: "hold",
    KeyAction.DOWN: "soft drop",
    KeyAction.DROP: "hard drop",
    KeyAction.BOARD: "next board",
    KeyAction.PAUSE: "pause",
    KeyAction.CCW: "rotate counter-clockwise",
    KeyAction.FLIP: "half turn",
    KeyAction.RESTART: "restart",
    KeyAction.ROOM: "room",
    KeyAction.MENU: "menu",
    KeyAction.HELP: "help",
    KeyAction.QUIT: "quit",
}
_MENU_ENTRIES_WITHOUT_KEYS: dict[str, str] = {
    KeyAction.REMOVE_CHOOSER: "remove chooser",
    KeyAction.OPEN_CHOOSER: "allow a chooser",
}
_ON_BOTTOM_LINE = (KeyAction.ROOM, KeyAction.MENU, KeyAction.HELP, KeyAction.QUIT)
_IN_PANEL = [action for action in _MEANINGS if action not in (*PICK_ACTIONS, *_ON_BOTTOM_LINE)]
_BEFORE_A_MATCH = (
    KeyAction.LEFT,
    KeyAction.RIGHT,
    KeyAction.ROTATE,
    KeyAction.DOWN,
    KeyAction.DROP,
    KeyAction.HOLD,
)

_PAUSES: dict[str, str] = {
    Pause.PLAYER: "The player paused.",
    Pause.CHOOSER: "The chooser paused.",
    Pause.SPECTATOR: "A spectator paused.",
    Pause.NO_PLAYER: "The player has left.",
    Pause.STALLED: "The player's connection stalled.",
    Pause.RECONNECTED: "The player is back, and not yet ready.",
}
_NOT_BACK = ("No game could be brought back.", "A new one starts when you are ready.")
_GOES_ON = "The game goes on!"
_BY_ARRIVAL = "The first to connect is the player, and the second the chooser."


class Wording:
    """A wording gives the texts of one person's screens, which name that person's own keys.

    Each method's `actions` are those that the person can take at present, from `actions_in`.
    """

    def __init__(self, bindings: Mapping[str, Sequence[str]]) -> None:
        self._bindings = dict(bindings)
        # The keys for these two cannot be changed.
        self._bindings[KeyAction.BOARD] = (NEXT_BOARD_KEY,)
        self._bindings[KeyAction.ROOM] = ("up down",)

        # Every frame asks for these, and its actions seldom differ from the last one's.
        self.keys = cache(self._panel_hints)
        """Return the hints for the panel beside the well."""
        self.hints = cache(self._bottom_hints)
        """Return the hints for the bottom line."""

    def pick_keys(self) -> tuple[str, ...]:
        """Return one key for each of the three picks."""
        return tuple(self._bindings[action][0] for action in PICK_ACTIONS)

    def help_page(self, view: View, actions: frozenset[str]) -> Page:
        """Return the page that lists every key."""
        lines = while_hidden(view)
        if not view.extended:
            lines = (*lines, _BY_ARRIVAL)
        keys = self._hints_for(_MEANINGS, actions)
        leave = self._hint(KeyAction.HELP, LEAVING_HELP)
        return Page("Help", lines, keys=keys, hints=(leave,))

    def waiting_page(self, view: View, actions: frozenset[str]) -> Page | None:
        """Return the page that is shown until there is a game, or None if there is one."""
        page = _waiting_page(view)
        if page is None:
            return None
        return page._replace(hints=self._hints_for(_ON_BOTTOM_LINE, actions))

    def notice(
        self,
        view: View,
        actions: frozenset[str],
        *,
        picks: tuple[str, ...] = (),
        is_alone: bool = True,
        news: tuple[str, ...] = (),
    ) -> Notice | None:
        """Return the notice over the well, or None if the game is simply running.

        For a result, `picks` has a chooser's own lines, and `is_alone` says that no rival shares
        the screen. `news` is what the engine has said of a paused game since that was last played.
        """
        phase = view.status.phase
        if view.stopped:
            hints = self._hints_for([KeyAction.QUIT], actions)
            return stopped_notice(view, hints, is_alone=is_alone)
        if phase == Phase.OVER:
            hints = self._result_hints(view, actions)
            result = ending_notice(view, hints, is_alone=is_alone)
            lines = [*result.lines, *picks]
            if view.link == Link.RECONNECTING:
                lines.append("The engine has gone.")
            return result._replace(lines=tuple(lines))

        trouble = _connection_notice(view)
        if trouble:
            return trouble._replace(hints=self._hints_for([KeyAction.QUIT], actions))
        if awaits_key(view):
            start = self._hint(KeyAction.PAUSE, "start")
            hints = (start, *self._hints_for([KeyAction.QUIT], actions))
            why = match_wording.ready_lines(view) if view.boards > 1 else _NOT_BACK
            return Notice("READY?", why, hints, kind=NoticeKind.AWAITS_KEY)
        if view.status.wait == Wait.KEY:
            return Notice("WAITING", ("The player is not ready yet.",))
        if is_paused(view):
            hints = self._pause_hints(view, actions)
            return Notice("PAUSED", news or _pause_lines(view), hints, kind=NoticeKind.PAUSED)
        if phase == Phase.WAITING:
            keys = self._hints_for(_BEFORE_A_MATCH, actions) + self._pick_hints(actions)
            return match_wording.waiting_notice(view, keys)
        return None

    def menu(
        self, view: View, actions: frozenset[str], selected: int, *, pauses: bool, resumes: bool
    ) -> Notice:
        """Return the pause menu. `resumes` says that closing it will end the pause.

        `pauses` says that the game is paused, or that the caller has just asked for that.
        """
        entries = [self._closing_hint(actions, resumes)]
        for action in menu_entries(actions)[1:]:
            if action in _MENU_ENTRIES_WITHOUT_KEYS:
                entries.append(Hint(("",), _MENU_ENTRIES_WITHOUT_KEYS[action]))
            else:
                entries.append(self._hint(action, _MEANINGS[action]))
        hints = tuple(entries)
        selected %= len(hints)
        if pauses or (match_wording.is_out(view) and is_paused(view)):
            lines = _pause_lines(view)
            return Notice("PAUSED", lines, hints, selected=selected, kind=NoticeKind.PAUSED)
        return Notice("MENU", _why_not_paused(view), hints, selected=selected)

    def _panel_hints(self, actions: frozenset[str]) -> tuple[Hint, ...]:
        return abbreviated(self._hints_for(_IN_PANEL, actions))

    def _bottom_hints(self, actions: frozenset[str]) -> tuple[Hint, ...]:
        return self._pick_hints(actions) + self._hints_for(_ON_BOTTOM_LINE, actions)

    def _pick_hints(self, actions: frozenset[str]) -> tuple[Hint, ...]:
        """Return one hint for all three picks, if the person can pick."""
        if KeyAction.ONE not in actions:
            return ()
        all_three = " ".join(self.pick_keys())
        return (Hint((all_three,), "pick"),)

    def _result_hints(self, view: View, actions: frozenset[str]) -> tuple[Hint, ...]:
        leave = self._hints_for([KeyAction.QUIT], actions)
        if KeyAction.RESTART not in actions:
            return leave
        has_same_rivals = view.boards > 1 and all(match_wording.seated(view).values())
        meaning = "rematch" if has_same_rivals else "play again"
        return self._hint(KeyAction.RESTART, meaning), *leave

    def _pause_hints(self, view: View, actions: frozenset[str]) -> tuple[Hint, ...]:
        others = self._hints_for([KeyAction.MENU, KeyAction.QUIT], actions)
        if KeyAction.PAUSE in actions and may_resume(view):
            return self._hint(KeyAction.PAUSE, "resume"), *others
        return others

    def _closing_hint(self, actions: frozenset[str], resumes: bool) -> Hint:
        """Return the pause menu's first entry."""
        if KeyAction.PAUSE in actions and resumes:
            return self._hint(KeyAction.PAUSE, "resume")
        if self._bindings[KeyAction.MENU]:
            return self._hint(KeyAction.MENU, "back")
        return self._hint(KeyAction.PAUSE, "back")

    def _hints_for(self, wanted: Iterable[str], actions: frozenset[str]) -> tuple[Hint, ...]:
        """Return a hint for each wanted action that can be taken now, and has a key."""
        return tuple(
            self._hint(action, _MEANINGS[action])
            for action in wanted
            if action in actions and self._bindings.get(action)
        )

    def _hint(self, action: str, meaning: str) -> Hint:
        return Hint(tuple(self._bindings[action]), meaning)


def question(title: str, *lines: str) -> Notice:
    """Return a notice that asks for yes or no."""
    return Notice(title, lines, hints=(Hint(("y",), "yes"), Hint(("n",), "no, play on")))


def while_hidden(view: View) -> tuple[str, ...]:
    """Return what the game is doing while something covers the well."""
    if is_paused(view):
        details = match_wording.pause_lines(view) if view.boards > 1 else ()
        return "The game is paused.", *details
    # Where pauses are counted, covering the well does not use one up, so the game runs.
    if view.status.pauses is not None:
        return (_GOES_ON,)
    return ()


def _waiting_page(view: View) -> Page | None:
    if view.link == Link.CONNECTING:
        why = f"It has sent nothing yet, and may be waiting for a second client. {_BY_ARRIVAL}"
        return Page("Waiting for the engine", (why,))
    if view.link != Link.CONNECTED or view.stopped or view.status.phase != Phase.WAITING:
        return None
    awaits_others = view.status.wait == Wait.KEY and view.boards > 1 and not awaits_key(view)
    if view.status.wait == Wait.PLAYERS or awaits_others:
        return match_wording.gathering_page(view)
    if view.status.wait is None:
        has_player = view.seats and view.seats.player
        missing = Role.CHOOSER if has_player else Role.PLAYER
        return Page(f"Waiting for a {missing}", (f"The game starts when a {missing} joins.",))
    return None


def _connection_notice(view: View) -> Notice | None:
    if view.link == Link.RECONNECTING:
        lines = ("Reconnecting to the engine...",)
        return Notice("CONNECTION LOST", lines, kind=NoticeKind.RECONNECTING)
    if view.link == Link.CLOSED:
        return Notice("GAME OVER", ("The engine closed the connection.",), kind=NoticeKind.CLOSED)
    if view.stalled:
        why = "The connection has stalled. Waiting..."
        return Notice("NO ANSWER", (why,), kind=NoticeKind.STALLED)
    return None


def _pause_lines(view: View) -> tuple[str, ...]:
    if view.boards > 1:
        return match_wording.pause_lines(view)
    reason = view.status.reason or ""
    if reason == Pause.RECONNECTED and view.role == Role.PLAYER:
        return ("Reconnected. Resume when you are ready.",)
    return (_PAUSES.get(reason, reason),)


def _why_not_paused(view: View) -> tuple[str, ...]:
    """Return the lines of a menu that has not paused the game."""
    if view.status.wait == Wait.COUNTDOWN and view.boards == 1:
        return ()
    if not view.extended:
        return "This engine has no pause.", _GOES_ON
    if view.role == Role.PLAYER and view.status.pauses == 0 and not match_wording.is_out(view):
        return "You have no pauses left.", _GOES_ON
    return (_GOES_ON,)
