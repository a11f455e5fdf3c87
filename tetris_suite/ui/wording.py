"""What a console says in each state of the game, and which keys it offers."""

from functools import cache

from tetris_suite.client import View
from tetris_suite.client.view import Link
from tetris_suite.protocol.enums import Ending, Pause, Phase, Role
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
    "pause": "pause",
    "ccw": "rotate counter-clockwise",
    "restart": "restart",
    "help": "help",
    "quit": "quit",
}
LEAVING_HELP = "or any other key goes back"
CYRILLIC_HINT = "Switch layout, or use --keys cyrillic"
PICK_ACTIONS = ("one", "two", "three")
_ALWAYS_SHOWN = ("help", "quit")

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


def ending_notice(view: View, hints: tuple[Hint, ...]) -> Notice:
    status, rank = view.status, view.rank
    lines = [_ENDINGS.get(status.reason or "", status.reason or "The engine ended the game.")]
    if status.reason == Ending.FINISHED and status.time is not None:
        lines.append(f"Time {format_duration(status.time, exact=True)}")
    if status.score is not None:
        lines.append(f"Score {status.score}")
    if rank:
        best = format_duration(rank.best_time, exact=True) if rank.best_time else rank.best
        whose = "Personal" if view.role == Role.PLAYER else "Player's"
        lines += [f"Rank {rank.place} of {rank.of}", f"{whose} best {best}"]
    return Notice(
        "FINISHED" if status.reason == Ending.FINISHED else "GAME OVER", tuple(lines), hints
    )


def exit_summary(view: View) -> list[str]:
    """What stays in the scrollback. A quiz-protocol engine's own lines may hold the score."""
    status = view.status
    if status.phase == Phase.WAITING:
        return []
    stats = {"score": status.score, "lines": status.rows, "level": status.level}
    told = [f"{name} {'unknown' if n is None else n}" for name, n in stats.items()]
    if status.reason == Ending.FINISHED and status.time is not None:
        told.append(f"time {format_duration(status.time, exact=True)}")
    rank = f" Rank {view.rank.place} of {view.rank.of}." if view.rank else ""
    opening = "Game over" if status.phase == Phase.OVER else "The game so far"
    last_lines = [f"The engine said: {line}" for line in view.messages if not view.extended]
    return [*last_lines, f"{opening}: {', '.join(told)}.{rank}"]


class Wording:
    """`actions` are those that this console can take at present."""

    def __init__(self, bindings: Bindings, invitations: Invitations) -> None:
        self._bindings = bindings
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
            ("The game is paused.",) * (view.status.phase == Phase.PAUSED) + notes,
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
        elif view.status.phase == Phase.WAITING and view.link == Link.CONNECTED:
            missing = Role.CHOOSER if view.seats and view.seats.player else Role.PLAYER
            title = f"Waiting for a {missing}"
            notes = (f"The game starts when a {missing} joins.", *notes)
        else:
            return None
        return Page(
            title, notes, (), self._invitations.to_free_seats(view), self._common_hints(actions)
        )

    def notice(self, view: View, actions: frozenset[str]) -> Notice | None:
        status, leave = view.status, self._hints(actions, "quit")
        if status.phase == Phase.OVER:
            again = (self._hint("restart", "play again"),) * ("restart" in actions)
            notice = ending_notice(view, again + leave)
            gone = ("The engine has gone.",) * (view.link == Link.RECONNECTING)
            return notice._replace(lines=notice.lines + gone)
        if view.link == Link.RECONNECTING:
            return Notice("CONNECTION LOST", ("Reconnecting to the engine...",), leave)
        if view.link == Link.CLOSED:
            return Notice("GAME OVER", ("The engine closed the connection.",), leave)
        if view.stalled:
            return Notice("NO ANSWER", ("The connection has stalled. Waiting...",), leave)
        if status.phase != Phase.PAUSED:
            return None
        why = _PAUSES.get(status.reason or "", status.reason or "")
        if status.reason == Pause.RECONNECTED and view.role == Role.PLAYER:
            why = "Reconnected. Resume when you are ready."
        if "pause" in actions and (view.role == Role.PLAYER or status.reason == Pause.CHOOSER):
            return Notice("PAUSED", (why,), (self._hint("pause", "resume"), *leave))
        return Notice("PAUSED", (why,), self._common_hints(actions))

    def restart_question(self) -> Notice:
        answers = (Hint(("y",), "yes"), Hint(("n",), "no, play on"))
        return Notice("RESTART?", ("This game will end.",), answers)

    def _hints(self, actions: frozenset[str], *wanted: str) -> tuple[Hint, ...]:
        return tuple(self._hint(a, _MEANINGS[a]) for a in wanted if a in actions)

    def _hint(self, action: str, meaning: str) -> Hint:
        return Hint(tuple(self._bindings[action]), meaning)
