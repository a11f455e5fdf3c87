"""What a console says in each state of the game, and which keys it offers."""

from functools import cache

from tetris_suite.client import View
from tetris_suite.client.view import Link
from tetris_suite.protocol.enums import Ending, Pause, Phase, Role, Wait
from tetris_suite.ui import match_wording
from tetris_suite.ui.bindings import Bindings
from tetris_suite.ui.durations import format_duration
from tetris_suite.ui.invitations import Invitations
from tetris_suite.ui.scene import Hint, Notice, Page, abbreviated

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
    "restart": "restart",
    "help": "help",
    "quit": "quit",
}
LEAVING_HELP = "or any other key goes back"
CYRILLIC_HINT = "Switch layout, or use --keys cyrillic"
PICK_ACTIONS = ("one", "two", "three")
NEXT_BOARD_KEY = "tab"
_ALWAYS_SHOWN = ("help", "quit")
_BEFORE_A_MATCH = ("left", "right", "rotate", "down", "drop", "hold")

_ENDINGS: dict[str, str] = {
    Ending.TOP_OUT: "The stack reached the top.",
    Ending.BLOCKED: "No room for the next piece.",
    Ending.QUIT: "The player quit.",
    Ending.FINISHED: "The goal is reached.",
    Ending.TIME_UP: "Time is up.",
}
_PAUSES: dict[str, str] = {
    Pause.PLAYER: "The player paused.",
    Pause.CHOOSER: "The chooser paused.",
    Pause.NO_PLAYER: "The player has left.",
    Pause.STALLED: "The player's connection stalled.",
    Pause.RECONNECTED: "The player is back, and not yet ready.",
}
_BY_ARRIVAL = "The first to connect is the player, and the second the chooser."


def question(title: str, *lines: str) -> Notice:
    return Notice(title, lines, (Hint(("y",), "yes"), Hint(("n",), "no, play on")))


def while_hidden(view: View) -> tuple[str, ...]:
    """What the game does while something covers the well."""
    if view.status.phase == Phase.PAUSED:
        return "The game is paused.", *(match_wording.pause_lines(view) if view.boards > 1 else ())
    return ("The game goes on!",) * (view.status.pauses is not None)


def ending_notice(view: View, hints: tuple[Hint, ...], is_alone: bool = True) -> Notice:
    if view.boards > 1:
        return match_wording.result_notice(view, hints, is_alone)
    status, rank = view.status, view.rank
    lines = [_ENDINGS.get(status.reason or "", status.reason or "The engine ended the game.")]
    if status.reason == Ending.FINISHED and status.time is not None:
        lines.append(f"Time {format_duration(status.time, exact=True)}")
    if status.score is not None:
        lines.append(f"Score {status.score}")
    if view.role == Role.CHOOSER:
        lines += ["As chooser:", *_chooser_result(view)]
    elif rank:
        best = format_duration(rank.best_time, exact=True) if rank.best_time else rank.best
        whose = "Personal" if view.role == Role.PLAYER else "Player's"
        lines += [f"Rank {rank.place} of {rank.of}", f"{whose} best {best}"]
    return Notice(
        "FINISHED" if status.reason == Ending.FINISHED else "GAME OVER", tuple(lines), hints
    )


def _chooser_result(view: View) -> list[str]:
    """The lower a game is in its table, the better its chooser did."""
    status, rank, lines = view.status, view.rank, []
    if status.reason in (Ending.TOP_OUT, Ending.BLOCKED) and status.pieces is not None:
        lines.append(f"Ended in {status.pieces} pieces")
    elif status.rows is not None:
        lines.append(f"Allowed {status.rows} line{'s' * (status.rows != 1)}")
    return lines + ([f"Rank {rank.of + 1 - rank.place} of {rank.of}"] if rank else [])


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
        rank = f" As chooser: {', '.join(_chooser_result(view)).lower()}."
    return [*last_lines, f"{opening}: {', '.join(told)}.{rank}"]


class Wording:
    """`actions` are those that this console can take at present."""

    def __init__(self, bindings: Bindings, invitations: Invitations) -> None:
        self._bindings = {**bindings, "board": (NEXT_BOARD_KEY,)}
        self._invitations = invitations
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
        picks = Hint((" ".join(self.pick_keys()),), "pick")
        return (picks,) * ("one" in actions) + self._common_hints(actions)

    def pick_keys(self) -> tuple[str, ...]:
        return tuple(self._bindings[action][0] for action in PICK_ACTIONS)

    def help_page(self, view: View, actions: frozenset[str]) -> Page:
        notes = self._invitations.notes + (_BY_ARRIVAL,) * (not view.extended)
        return Page(
            "Help",
            while_hidden(view) + notes,
            self._hints(actions, *_MEANINGS),
            self._invitations.to_free_seats(view),
            (self._hint("help", LEAVING_HELP),),
        )

    def waiting_page(self, view: View, actions: frozenset[str]) -> Page | None:
        notes = self._invitations.notes
        if view.link == Link.CONNECTING:
            title = "Waiting for the engine"
            notes = (
                f"It has sent nothing yet, and may be waiting for a second client. {_BY_ARRIVAL}",
            )
        elif view.link != Link.CONNECTED or view.status.phase != Phase.WAITING:
            return None
        elif view.status.wait == Wait.PLAYERS:
            title, lines = match_wording.gathering(view)
            notes = (*lines, *view.messages, *notes)
        elif view.status.wait is None:
            missing = Role.CHOOSER if view.seats and view.seats.player else Role.PLAYER
            title = f"Waiting for a {missing}"
            notes = (f"The game starts when a {missing} joins.", *notes)
        else:
            return None
        return Page(
            title, notes, (), self._invitations.to_free_seats(view), self._common_hints(actions)
        )

    def notice(
        self,
        view: View,
        actions: frozenset[str],
        picks: tuple[str, ...] = (),
        is_alone: bool = True,
    ) -> Notice | None:
        """`picks` is a chooser's own count. `is_alone`: no rival shares the keyboard."""
        status, leave = view.status, self._hints(actions, "quit")
        if status.phase == Phase.OVER:
            again = self._hint("restart", "rematch" if view.boards > 1 else "play again")
            notice = ending_notice(view, (again,) * ("restart" in actions) + leave, is_alone)
            gone = ("The engine has gone.",) * (view.link == Link.RECONNECTING)
            return notice._replace(lines=notice.lines + picks + gone)
        if view.link == Link.RECONNECTING:
            lines = "Reconnecting to the engine...", "Its host may have quit."
            return Notice("CONNECTION LOST", lines, leave)
        if view.link == Link.CLOSED:
            return Notice("GAME OVER", ("The engine closed the connection.",), leave)
        if view.stalled:
            return Notice("NO ANSWER", ("The connection has stalled. Waiting...",), leave)
        if status.phase == Phase.WAITING:
            keys = self._hints(actions, *_BEFORE_A_MATCH) + self._bottom_hints(actions)[:-2]
            return match_wording.waiting_notice(view, keys)
        if status.phase != Phase.PAUSED:
            return None
        if view.boards > 1:
            may_resume = "pause" in actions and status.reason in (Pause.PLAYER, Pause.RECONNECTED)
            resume = (self._hint("pause", "resume"),) * may_resume
            return Notice("PAUSED", match_wording.pause_lines(view), resume + leave)
        why = _PAUSES.get(status.reason or "", status.reason or "")
        if status.reason == Pause.RECONNECTED and view.role == Role.PLAYER:
            why = "Reconnected. Resume when you are ready."
        if "pause" in actions and (view.role == Role.PLAYER or status.reason == Pause.CHOOSER):
            return Notice("PAUSED", (why,), (self._hint("pause", "resume"), *leave))
        return Notice("PAUSED", (why,), self._common_hints(actions))

    def _hints(self, actions: frozenset[str], *wanted: str) -> tuple[Hint, ...]:
        return tuple(self._hint(a, _MEANINGS[a]) for a in wanted if a in actions)

    def _hint(self, action: str, meaning: str) -> Hint:
        return Hint(tuple(self._bindings[action]), meaning)
