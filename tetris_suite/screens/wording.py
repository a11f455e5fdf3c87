"""What a screen says in each state of the game, and which keys it offers."""

from collections.abc import Mapping, Sequence
from functools import cache

from tetris_suite.client import View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Ending, Pause, Phase, Role, Wait
from tetris_suite.screens import match_wording
from tetris_suite.screens.actions import PICK_ACTIONS, may_resume, menu_entries
from tetris_suite.screens.durations import format_duration
from tetris_suite.screens.result_wording import chooser_result, ending_notice
from tetris_suite.screens.scene import Hint, Notice, NoticeKind, Page, abbreviated

# In this order the most needed keys fit the compact layout.
_MEANINGS = {
    "one": "pick 1",
    "two": "pick 2",
    "three": "pick 3",
    "left": "left",
    "right": "right",
    "rotate": "rotate",
    "hold": "hold",
    "down": "soft drop",
    "drop": "hard drop",
    "board": "next board",
    "pause": "pause",
    "ccw": "rotate counter-clockwise",
    "flip": "half turn",
    "restart": "restart",
    "room": "room",
    "menu": "menu",
    "help": "help",
    "quit": "quit",
}
LEAVING_HELP = "or any other key goes back"
CYRILLIC_HINT = "Switch layout, or use --keys cyrillic"
_WITHOUT_KEYS = {"remove-chooser": "remove chooser", "open-chooser": "allow a chooser"}
NEXT_BOARD_KEY = "tab"
_ALWAYS_SHOWN = ("room", "menu", "help", "quit")
_BEFORE_A_MATCH = ("left", "right", "rotate", "down", "drop", "hold")

_PAUSES: dict[str, str] = {
    Pause.PLAYER: "The player paused.",
    Pause.CHOOSER: "The chooser paused.",
    Pause.SPECTATOR: "A spectator paused.",
    Pause.NO_PLAYER: "The player has left.",
    Pause.STALLED: "The player's connection stalled.",
    Pause.RECONNECTED: "The player is back, and not yet ready.",
}
_GOES_ON = "The game goes on!"
_BY_ARRIVAL = "The first to connect is the player, and the second the chooser."


def question(title: str, *lines: str) -> Notice:
    return Notice(title, lines, (Hint(("y",), "yes"), Hint(("n",), "no, play on")))


def while_hidden(view: View) -> tuple[str, ...]:
    """What the game does while something covers the well."""
    if view.status.phase == Phase.PAUSED:
        return "The game is paused.", *(match_wording.pause_lines(view) if view.boards > 1 else ())
    return (_GOES_ON,) * (view.status.pauses is not None)


def exit_summary(view: View) -> list[str]:
    """What stays in the scrollback. A quiz-protocol engine's own lines may hold the score."""
    status = view.status
    if view.boards > 1:
        return [match_wording.result_line(view)] * (status.wait != Wait.PLAYERS)
    if status.phase == Phase.WAITING:
        return []
    stats = {"score": status.score, "lines": status.rows, "level": status.level}
    told = [f"{name} {'unknown' if n is None else n}" for name, n in stats.items()]
    if status.reason == Ending.FINISHED and status.time is not None:
        told.append(f"time {format_duration(status.time, exact=True)}")
    rank = f" Rank {view.rank.place} of {view.rank.of}." if view.rank else ""
    opening = "Game over" if status.phase == Phase.OVER else "The game so far"
    last_lines = [f"The engine said: {line}" for line in view.messages if not view.extended]
    if view.role == Role.CHOOSER and status.phase == Phase.OVER:
        rank = f" As chooser: {', '.join(chooser_result(view)).lower()}."
    return [*last_lines, f"{opening}: {', '.join(told)}.{rank}"]


def _pause_lines(view: View) -> tuple[str, ...]:
    reason = view.status.reason or ""
    if view.boards > 1:
        return match_wording.pause_lines(view)
    if reason == Pause.RECONNECTED and view.role == Role.PLAYER:
        return ("Reconnected. Resume when you are ready.",)
    return (_PAUSES.get(reason, reason),)


def _why_not_paused(view: View) -> tuple[str, ...]:
    if view.status.wait == Wait.COUNTDOWN and view.boards == 1:
        return ()
    if not view.extended:
        return "This engine has no pause.", _GOES_ON
    has_none_left = view.role == Role.PLAYER and view.status.pauses == 0
    return *["You have no pauses left."] * has_none_left, _GOES_ON


class Wording:
    """`actions` are those that the person can take at present."""

    def __init__(self, bindings: Mapping[str, Sequence[str]]) -> None:
        self._bindings = {**bindings, "board": (NEXT_BOARD_KEY,), "room": ("up down",)}
        # Asked for at every key, and seldom different.
        self.keys = cache(self._keys)
        self.hints = cache(self._bottom_hints)

    def _keys(self, actions: frozenset[str]) -> tuple[Hint, ...]:
        """For the panel: those that the bottom line lacks."""
        others = [a for a in _MEANINGS if a not in (*PICK_ACTIONS, *_ALWAYS_SHOWN)]
        return abbreviated(self._hints(actions, *others))

    def _common_hints(self, actions: frozenset[str]) -> tuple[Hint, ...]:
        return self._hints(actions, *_ALWAYS_SHOWN)

    def _bottom_hints(self, actions: frozenset[str]) -> tuple[Hint, ...]:
        return self._pick_hints(actions) + self._common_hints(actions)

    def _pick_hints(self, actions: frozenset[str]) -> tuple[Hint, ...]:
        return (Hint((" ".join(self.pick_keys()),), "pick"),) * ("one" in actions)

    def pick_keys(self) -> tuple[str, ...]:
        return tuple(self._bindings[action][0] for action in PICK_ACTIONS)

    def help_page(self, view: View, actions: frozenset[str]) -> Page:
        lines = while_hidden(view) + (_BY_ARRIVAL,) * (not view.extended)
        keys = self._hints(actions, *_MEANINGS)
        return Page("Help", lines, keys, hints=(self._hint("help", LEAVING_HELP),))

    def waiting_page(self, view: View, actions: frozenset[str]) -> Page | None:
        notes: tuple[str, ...]
        if view.link == Link.CONNECTING:
            title = "Waiting for the engine"
            notes = (
                f"It has sent nothing yet, and may be waiting for a second client. {_BY_ARRIVAL}",
            )
        elif view.link != Link.CONNECTED or view.status.phase != Phase.WAITING:
            return None
        elif view.status.wait == Wait.PLAYERS:
            title, lines = match_wording.gathering(view)
            notes = (*lines, *view.messages)
        elif view.status.wait is None:
            missing = Role.CHOOSER if view.seats and view.seats.player else Role.PLAYER
            title = f"Waiting for a {missing}"
            notes = (f"The game starts when a {missing} joins.",)
        else:
            return None
        return Page(title, notes, hints=self._common_hints(actions))

    def notice(
        self,
        view: View,
        actions: frozenset[str],
        picks: tuple[str, ...] = (),
        is_alone: bool = True,
        keys_a_piece: float | None = None,
    ) -> Notice | None:
        """`picks` is a chooser's own count. `is_alone`: no rival shares the keyboard."""
        status, leave = view.status, self._hints(actions, "quit")
        if status.phase == Phase.OVER:
            again = self._hint("restart", "rematch" if view.boards > 1 else "play again")
            hints = (again,) * ("restart" in actions) + leave
            notice = ending_notice(view, hints, is_alone, keys_a_piece)
            gone = ("The engine has gone.",) * (view.link == Link.RECONNECTING)
            return notice._replace(lines=notice.lines + picks + gone)
        if view.link == Link.RECONNECTING:
            lines = "Reconnecting to the engine...", "Its host may have quit."
            return Notice("CONNECTION LOST", lines, leave, kind=NoticeKind.RECONNECTING)
        if view.link == Link.CLOSED:
            return Notice(
                "GAME OVER", ("The engine closed the connection.",), leave, kind=NoticeKind.CLOSED
            )
        if view.stalled:
            return Notice(
                "NO ANSWER",
                ("The connection has stalled. Waiting...",),
                leave,
                kind=NoticeKind.STALLED,
            )
        if status.phase == Phase.WAITING:
            keys = self._hints(actions, *_BEFORE_A_MATCH) + self._pick_hints(actions)
            return match_wording.waiting_notice(view, keys)
        if status.phase != Phase.PAUSED:
            return None
        resume = (self._hint("pause", "resume"),) * ("pause" in actions and may_resume(view))
        return Notice(
            "PAUSED",
            _pause_lines(view),
            resume + self._hints(actions, "menu", "quit"),
            kind=NoticeKind.PAUSED,
        )

    def menu(
        self, view: View, actions: frozenset[str], selected: int, is_paused: bool, resumes: bool
    ) -> Notice:
        """`is_paused` and `resumes` may be ahead of the view."""
        if "pause" in actions and resumes:
            first = self._hint("pause", "resume")
        else:
            first = self._hint("menu" if self._bindings["menu"] else "pause", "back")
        hints = (
            first,
            *(
                Hint(("",), _WITHOUT_KEYS[a]) if a in _WITHOUT_KEYS else self._hint(a, _MEANINGS[a])
                for a in menu_entries(actions)[1:]
            ),
        )
        if is_paused:
            title, lines = "PAUSED", _pause_lines(view)
        else:
            title, lines = "MENU", _why_not_paused(view)
        return Notice(title, lines, hints, selected=selected % len(hints))

    def _hints(self, actions: frozenset[str], *wanted: str) -> tuple[Hint, ...]:
        """An action may have no key."""
        keyed = (action for action in wanted if action in actions and self._bindings.get(action))
        return tuple(self._hint(action, _MEANINGS[action]) for action in keyed)

    def _hint(self, action: str, meaning: str) -> Hint:
        return Hint(tuple(self._bindings[action]), meaning)
