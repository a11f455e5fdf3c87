"""This module adds what comes and goes with time: the clock, the flash and brief notes.

A view says what is so, but not since when. `Effects` therefore compares each view with the one
before, notes the time of each change, and shows its effect until that has lasted long enough.
"""

from tetris_suite.client import Clear, Status, View
from tetris_suite.client.view import Link, is_undone
from tetris_suite.core.protocol.enums import Phase, Spin
from tetris_suite.screens.scene import Scene
from tetris_suite.screens.stats import SECOND_IN_MS, clock_step, mode_of

# Each of these times is in seconds.
_FLASH_TIME = 0.12
_CLEAR_TEXT_TIME = 2.0
_MESSAGE_TIME = 20.0
_NEW_CHOOSER_TIME = 8.0
_EMPTIED_TIME = 4.0
_LEAST_ROUND_TRIP_SHOWN = 0.05

_CLEAR_NAMES = ("", "Single", "Double", "Triple", "Tetris")
_MOST_LINES_AT_ONCE = 4


class Effects:
    """`Effects` adds passing effects to the scenes of one board."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        """The scene that was last returned will change by itself at this time."""
        self._status: Status | None = None
        self._status_at = 0.0
        self._last_connected_at = 0.0
        self._clear_id: tuple[int, tuple[int, ...]] | None = None
        self._clear_at = 0.0
        self._chooser = ""
        self._chooser_at = 0.0
        self._messages: tuple[str, ...] = ()
        self._messages_at = 0.0
        self._view: View | None = None
        self._emptied_at: float | None = None

    def apply(self, scene: Scene, now: float, *, may_remove_chooser: bool = False) -> Scene:
        """Return the scene with the effects that show at this time."""
        view = scene.view
        self._note_changes(view, now)
        self.deadline = None

        if scene.milliseconds is None:
            scene = self._with_clock(scene, now)
        flash: tuple[int, ...] = ()
        if view.clear and self._show_until(self._clear_at + _FLASH_TIME, now):
            flash = view.clear.rows
        notes = self._notes(scene, now, may_remove_chooser)
        return scene._replace(flash=flash, notes=notes, round_trip=_round_trip_text(view))

    def _note_changes(self, view: View, now: float) -> None:
        if self._view and _has_been_emptied(self._view, view):
            self._emptied_at = now
        elif view.board:
            self._emptied_at = None
        self._view = view

        if view.status is not self._status:
            self._status = view.status
            self._status_at = now
            self._last_connected_at = now
        elif view.link == Link.CONNECTED and not view.stalled:
            self._last_connected_at = now

        # A predicted clear gets its points later, and must not flash again then.
        clear_id = (view.clear.n, view.clear.rows) if view.clear else None
        if clear_id != self._clear_id:
            self._clear_id = clear_id
            self._clear_at = now
        if view.seats and view.seats.chooser != self._chooser:
            self._chooser = view.seats.chooser
            self._chooser_at = now
        if view.messages is not self._messages:
            self._messages = view.messages
            self._messages_at = now

    def _show_until(self, end: float, now: float) -> bool:
        """Say whether an effect that ends then still shows. If so, the deadline allows for it."""
        if now >= end:
            return False
        if self.deadline is None or end < self.deadline:
            self.deadline = end
        return True

    def _with_clock(self, scene: Scene, now: float) -> Scene:
        """Return the scene with the time on the game's clock.

        The engine sends the time only with other news, so the clock runs on here in between. It
        stops while the engine is not heard, as the game may have been paused. The deadline allows
        only for whole seconds: a screen runs any tenths on by itself.
        """
        view = scene.view
        time = view.status.time
        if time is None or view.status.phase != Phase.PLAYING:
            return scene._replace(milliseconds=time)
        time += int((self._last_connected_at - self._status_at) * 1000)
        into_second = time % 1000
        if view.link == Link.CONNECTED:
            # The extra millisecond keeps rounding from waking us just before the next second.
            self._show_until(now + (1001 - into_second) / 1000, now)
        if clock_step(mode_of(view)) == SECOND_IN_MS:
            time -= into_second
        is_running = view.link == Link.CONNECTED and not view.stalled
        return scene._replace(milliseconds=time, is_clock_running=is_running)

    def _notes(self, scene: Scene, now: float, may_remove_chooser: bool) -> tuple[str, ...]:
        """Return the notes of the most important effect, or else the scene's own."""
        view = scene.view
        if self._emptied_at is not None and self._show_until(self._emptied_at + _EMPTIED_TIME, now):
            return "The stack reached the top", "Playing on with an empty board"
        if view.clear and self._show_until(self._clear_at + _CLEAR_TEXT_TIME, now):
            clear_notes = _clear_notes(view.clear)
            if clear_notes:
                return *clear_notes, *scene.notes
        # A quiz-protocol engine's own lines may hold the score, so they stay.
        if view.messages and not view.extended:
            return view.messages
        if view.messages and self._show_until(self._messages_at + _MESSAGE_TIME, now):
            return view.messages
        has_removable_chooser = self._chooser and may_remove_chooser
        if has_removable_chooser and self._show_until(self._chooser_at + _NEW_CHOOSER_TIME, now):
            return (f"{self._chooser} picks for you now. The menu can remove them.",)
        return scene.notes


def earliest(*deadlines: float | None) -> float | None:
    """Return the first of these deadlines to come, or None if none is set."""
    return min((deadline for deadline in deadlines if deadline is not None), default=None)


def _has_been_emptied(before: View, after: View) -> bool:
    """Say whether a stack has gone that was too high to be cleared, as at a top-out in practice."""
    if after.board or not mode_of(after).is_practice:
        return False
    if after.status.game != before.status.game or is_undone(before.status, after.status):
        return False
    return any(y >= _MOST_LINES_AT_ONCE for _, y in before.board)


def _round_trip_text(view: View) -> str:
    """Return the round trip in words, if it is long enough for a player to feel."""
    seconds = view.round_trip or 0
    if view.link != Link.CONNECTED or seconds < _LEAST_ROUND_TRIP_SHOWN:
        return ""
    return f"{seconds * 1000:.0f} ms"


def _clear_notes(clear: Clear) -> list[str]:
    """Return what a clear has earned. The most important note comes last."""
    notes = []
    if clear.points:
        notes.append(f"{clear.points} points")
    if clear.perfect:
        notes.append("Perfect clear")
    if clear.combo:
        notes.append(f"Combo {clear.combo}")
    if clear.b2b:
        notes.append("Back-to-back")
    name = _clear_name(clear)
    if clear.points and name:
        notes.append(name)
    return notes


def _clear_name(clear: Clear) -> str:
    """Return a name such as `Double` or `Mini T-spin single`."""
    lines = min(len(clear.rows), len(_CLEAR_NAMES) - 1)
    name = _CLEAR_NAMES[lines]
    if not clear.spin:
        return name
    spin = "Mini T-spin" if clear.spin == Spin.MINI else "T-spin"
    return f"{spin} {name.lower()}".strip()
