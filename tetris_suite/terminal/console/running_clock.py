"""Keep the tenths of a race's clock running, without making a new scene for each.

A whole frame costs about ten times as much as one digit, and a key that came meanwhile would wait
for it. So a scene is laid out only for whole seconds, and the panels leave a mark where the tenths
go. This module finds that mark on the canvas, and writes the digit there as time passes.
"""

from tetris_suite.screens.scene import Scene
from tetris_suite.screens.stats import SECOND_IN_MS, TENTH_IN_MS
from tetris_suite.terminal.console.canvas import Canvas, Patch
from tetris_suite.terminal.console.panels import TENTHS_MARK, has_running_tenths

_LAST_TENTH = 9


class RunningClock:
    """A running clock is given each scene before it is laid out, and then the canvas."""

    def __init__(self) -> None:
        self._second_began_at: float | None = None
        """This is None unless the last scene had tenths that run."""
        self._places: list[tuple[int, int]] = []
        self._tenth = 0

    @property
    def deadline(self) -> float | None:
        """Say when to write `patches` next. The next whole second comes with a scene."""
        if self._second_began_at is None or not self._places or self._tenth == _LAST_TENTH:
            return None
        # The extra millisecond keeps rounding from waking us just before the next tenth.
        return self._second_began_at + ((self._tenth + 1) * TENTH_IN_MS + 1) / SECOND_IN_MS

    def take_tenths(self, scene: Scene, now: float) -> Scene:
        """Note the time in a scene that was made just now, and return it with whole seconds."""
        self._second_began_at = None
        if scene.milliseconds is None or not has_running_tenths(scene):
            return scene
        self._second_began_at = now - scene.milliseconds % SECOND_IN_MS / SECOND_IN_MS
        others = tuple(_in_whole_seconds(other) for other in scene.others)
        return _in_whole_seconds(scene)._replace(others=others)

    def with_tenths(self, canvas: Canvas, now: float) -> Canvas:
        """Return that scene's canvas with the tenths written in."""
        if self._second_began_at is None:
            return canvas
        self._places = [
            (x, y)
            for y, row in enumerate(canvas.rows)
            if TENTHS_MARK in row
            for x, span in enumerate(row)
            if span == TENTHS_MARK
        ]
        canvas = canvas.copy()
        canvas.patch(self.patches(now))
        return canvas

    def patches(self, now: float) -> list[Patch]:
        """Return the patches that bring the tenths up to this time."""
        milliseconds = round((now - (self._second_began_at or 0)) * SECOND_IN_MS)
        self._tenth = min(milliseconds // TENTH_IN_MS, _LAST_TENTH)
        return [(x, y, [("bold", str(self._tenth))]) for x, y in self._places]


def _in_whole_seconds(scene: Scene) -> Scene:
    if scene.milliseconds is None:
        return scene
    return scene._replace(milliseconds=scene.milliseconds - scene.milliseconds % SECOND_IN_MS)
