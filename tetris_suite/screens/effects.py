"""The parts of a scene that come and go with time: the clock, the flash and brief notes."""

from tetris_suite.client import Clear, Status, View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.screens.scene import Scene

_FLASH_TIME = 0.12
_CLEAR_TEXT_TIME = 2.0
_MESSAGE_TIME = 20.0
_NEW_CHOOSER_TIME = 8.0
_LEAST_ROUND_TRIP_SHOWN = 0.05
_CLEAR_NAMES = ("", "Single", "Double", "Triple", "Tetris")


class Effects:
    def __init__(self) -> None:
        self.deadline: float | None = None
        """When the scene last given will change by itself."""
        self._status: Status | None = None
        self._clear: object = None
        self._messages: tuple[str, ...] = ()
        self._chooser = ""
        self._status_at = self._clear_at = self._messages_at = self._connected_at = 0.0
        self._chooser_at = 0.0

    def apply(self, scene: Scene, now: float, may_remove_chooser: bool = False) -> Scene:
        view = scene.view
        self._notice_changes(view, now)
        ends = []

        def lasts(since: float, seconds: float) -> bool:
            if now < since + seconds:
                ends.append(since + seconds)
            return now < since + seconds

        time = view.status.time if scene.milliseconds is None else scene.milliseconds
        if time is not None and scene.milliseconds is None and view.status.phase == Phase.PLAYING:
            time += int((self._connected_at - self._status_at) * 1000)
            if view.link == Link.CONNECTED:
                lasts(now, (1001 - time % 1000) / 1000)
            time -= time % 1000

        flash = view.clear.rows if view.clear and lasts(self._clear_at, _FLASH_TIME) else ()
        notes = scene.notes
        if self._chooser and may_remove_chooser and lasts(self._chooser_at, _NEW_CHOOSER_TIME):
            notes = (f"{self._chooser} picks for you now. The menu can remove them.",)
        if view.messages and (not view.extended or lasts(self._messages_at, _MESSAGE_TIME)):
            notes = view.messages
        if view.clear and lasts(self._clear_at, _CLEAR_TEXT_TIME) and _clear_text(view.clear):
            notes = (*_clear_text(view.clear), *scene.notes)
        seconds = (view.round_trip or 0) * (view.link == Link.CONNECTED)
        round_trip = f"{seconds * 1000:.0f} ms" * (seconds >= _LEAST_ROUND_TRIP_SHOWN)
        self.deadline = min(ends, default=None)
        return scene._replace(milliseconds=time, flash=flash, notes=notes, round_trip=round_trip)

    def _notice_changes(self, view: View, now: float) -> None:
        if (view.link == Link.CONNECTED and not view.stalled) or view.status is not self._status:
            self._connected_at = now
        if view.status is not self._status:
            self._status, self._status_at = view.status, now
        # A predicted clear gets its points later, and must not flash again then.
        if (clear := view.clear and (view.clear.n, view.clear.rows)) != self._clear:
            self._clear, self._clear_at = clear, now
        if view.seats and view.seats.chooser != self._chooser:
            self._chooser, self._chooser_at = view.seats.chooser, now
        if view.messages is not self._messages:
            self._messages, self._messages_at = view.messages, now


def _clear_text(clear: Clear) -> tuple[str, ...]:
    """The most important comes last, as a narrow window drops the first."""
    rows = _CLEAR_NAMES[min(4, len(clear.rows))]
    if clear.spin:
        rows = f"{'Mini ' * (clear.spin == 'mini')}T-spin {rows.lower()}".strip()
    parts = (
        f"{clear.points} points" if clear.points else "",
        "Perfect clear" if clear.perfect else "",
        f"Combo {clear.combo}" if clear.combo else "",
        "Back-to-back" if clear.b2b else "",
        rows if clear.points else "",
    )
    return tuple(part for part in parts if part)
